"""The tables of the first release."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = None

_LINK_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "facts", sa.Column("name", sa.Text, primary_key=True), *_required(sa.Text, "value")
    )
    op.execute("INSERT INTO facts VALUES ('rules', '')")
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
        sa.Column("published", sa.Text, nullable=False, server_default=""),
    )
    op.create_table(
        "imprints",
        sa.Column("page", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("site", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "lines"),
    )
    op.create_table(
        "links",
        sa.Column("id", _LINK_ID, primary_key=True),
        sa.Column("url", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "host", "pattern", "anchor"),
        *_required(sa.SmallInteger, "state", "redirects"),
        *_required(sa.Double, "priority", "promise", "parent_cosine"),
        *_required(sa.Integer, "depth", "idle"),
        sa.Column("parent", _LINK_ID),
        sa.Column("reward", sa.Double),
    )
    op.create_index(
        "ix_links_lane", "links", ["state", "host", "pattern", sa.text("priority DESC")]
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, primary_key=True),
        *_required(sa.Double, "alive_until"),
    )
    op.create_table(
        "hosts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("waiting", sa.Double, index=True),
        sa.Column("worker", sa.Text, index=True),
        *_required(sa.Double, "free_at", "delay"),
    )
