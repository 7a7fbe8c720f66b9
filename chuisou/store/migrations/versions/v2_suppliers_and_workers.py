"""Pages' dates and imprints, and the tables through which workers share a crawl."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("texts", sa.Column("published", sa.Text, nullable=False, server_default=""))
    op.create_table(
        "imprints",
        sa.Column("page", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("site", sa.Text, nullable=False, index=True),
        sa.Column("lines", sa.Text, nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("alive_until", sa.Double, nullable=False),
    )
    op.create_table(
        "hosts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("waiting", sa.Double, index=True),
        sa.Column("worker", sa.Text, index=True),
        sa.Column("free_at", sa.Double, nullable=False),
        sa.Column("delay", sa.Double, nullable=False),
    )
    op.execute(
        "INSERT INTO facts SELECT 'rules', '' "
        "WHERE NOT EXISTS (SELECT 1 FROM facts WHERE name = 'rules')"
    )
    if op.get_context().dialect.name == "postgresql":  # SQLite's integers have 64 bits already.
        op.alter_column("links", "id", type_=sa.BigInteger)
        op.alter_column("links", "parent", type_=sa.BigInteger)
        op.execute("ALTER SEQUENCE links_id_seq AS bigint")
