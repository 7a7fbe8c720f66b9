"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "facts", sa.Column("name", sa.Text, primary_key=True), *_required(sa.Text, "value")
    )
    op.create_table(
        "pages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "host", "status", "reason", "detail"),
        sa.Column("cosine", sa.Double),
        sa.Column("duplicate_of", sa.Text, index=True),
        sa.Column("fingerprint", sa.LargeBinary),
        sa.Column("title_key", sa.BigInteger, index=True),
        sa.Column("etag", sa.Text),
        sa.Column("last_modified", sa.Text),
        *_required(sa.Double, "fetched_at"),
        sa.Column("revision", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "texts",
        sa.Column("page", sa.Integer, primary_key=True, autoincrement=False),
        *_required(sa.Text, "title", "headline"),
        *_required(sa.LargeBinary, "items"),
        *_required(sa.Text, "text"),
    )
    op.create_table(
        "links",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "host", "pattern", "anchor"),
        *_required(sa.SmallInteger, "state", "redirects"),
        *_required(sa.Double, "priority", "promise", "parent_cosine"),
        *_required(sa.Integer, "depth", "idle"),
        sa.Column("parent", sa.Integer),
        sa.Column("reward", sa.Double),
    )
    op.create_index(
        "ix_links_lane", "links", ["state", "host", "pattern", sa.text("priority DESC")]
    )
