"""Fingerprints over pairs of characters, where they were over words."""

import sqlalchemy as sa
from alembic import op

from chuisou.dedup import Sample

revision = "3"
down_revision = "2"

_NEXT_TEXTS = sa.text(
    "SELECT id, title, text FROM pages JOIN texts ON page = id "
    "WHERE id > :after AND fingerprint IS NOT NULL ORDER BY id LIMIT 200"
)
_UPDATE = sa.text("UPDATE pages SET fingerprint = :bits WHERE id = :id")


def upgrade() -> None:
    connection, after = op.get_bind(), 0
    while rows := connection.execute(_NEXT_TEXTS, {"after": after}).all():
        computed = [
            {"id": key, "bits": Sample(title, text).fingerprint} for key, title, text in rows
        ]
        connection.execute(_UPDATE, computed)
        after = rows[-1].id
