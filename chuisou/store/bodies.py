"""The archive's bodies: each stored once, and compressed with Zstandard (RFC 8878).

A site's pages share their template. So the first HTML body of a host is a base, which serves as the
dictionary for the later ones. That saves two fifths of the space on the test web.
"""

import hashlib
import sys
from functools import lru_cache

import sqlalchemy as sa

from chuisou.errors import WorkspaceError
from chuisou.store.schema import bodies, responses
from chuisou.store.session import Session

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DIGEST_BYTES = (
    16  # Of SHA-256, since a site chooses its bodies and could make a weak hash collide.
)
_BASE_SIZES = range(512, 1 << 20)

_ID = sa.bindparam("key", type_=sa.Integer)
_base = bodies.alias()
_BY_DIGEST = sa.select(bodies.c.id).where(bodies.c.digest == sa.bindparam("digest"))
_BASE = sa.select(bodies.c.id, bodies.c.data).where(bodies.c.family == sa.bindparam("family"))
_WITH_BASE = (
    sa.select(bodies.c.data, _base.c.data)
    .outerjoin_from(bodies, _base, _base.c.id == bodies.c.base)
    .where(bodies.c.id == _ID)
)
_IS_ARCHIVED = sa.exists().where(responses.c.body == bodies.c.id)
_IS_BASE = sa.exists().where(_base.c.base == bodies.c.id)
_UNUSED = sa.select(bodies.c.base).where(bodies.c.id == _ID, ~_IS_ARCHIVED, ~_IS_BASE)
_INSERT = bodies.insert()
_UPDATE = bodies.update().where(bodies.c.id == _ID)
_DELETE = bodies.delete().where(bodies.c.id == _ID)


class Bodies:
    def __init__(self, session: Session) -> None:
        self._sql = session

    def find(self, body: bytes) -> int | None:
        key: int | None = self._sql.value(_BY_DIGEST, {"digest": _digest(body)})
        return key

    def put(self, body: bytes, family: str | None) -> int:
        """Returns its id. Bodies of one family are expected to be alike."""
        digest = _digest(body)
        if (key := self._sql.value(_BY_DIGEST, {"digest": digest})) is None:
            key = self._sql.next_id(bodies)
            row = {"id": key, "digest": digest, "size": len(body)}
            self._sql.run(_INSERT, row | self._compressed(body, family))
        return int(key)

    def get(self, key: int) -> bytes:
        try:
            ((data, base),) = self._sql.rows(_WITH_BASE, {"key": key})
            return zstd.decompress(data, zstd_dict=base and _dictionary(base))
        except (ValueError, zstd.ZstdError) as error:
            raise WorkspaceError(
                f"Body {key} of the archive is damaged. Restore the store from a backup."
            ) from error

    def release(self, key: int | None) -> None:
        """Delete a body unless something needs it, and then likewise its base."""
        while key is not None and (unused := self._sql.column(_UNUSED, {"key": key})):
            self._sql.run(_DELETE, {"key": key})
            (key,) = unused

    def purge(self) -> None:
        """Delete the bases that no response has any more, and compress their families afresh."""
        bases = sa.select(bodies.c.id, bodies.c.family).where(bodies.c.family.is_not(None))
        for base, family in self._sql.rows(bases.where(~_IS_ARCHIVED)):
            self._sql.run(_UPDATE, {"key": base, "family": None})
            for key in self._sql.column(sa.select(bodies.c.id).where(bodies.c.base == base)):
                self._sql.run(_UPDATE, {"key": key, **self._compressed(self.get(key), family)})
            self.release(base)

    def _compressed(self, body: bytes, family: str | None) -> dict[str, object]:
        if family is not None and (found := self._sql.rows(_BASE, {"family": family})):
            base, data = found[0]
            data = zstd.compress(body, zstd_dict=_dictionary(data).as_digested_dict)
            return {"base": base, "family": None, "data": data}
        family = family if len(body) in _BASE_SIZES else None
        return {"base": None, "family": family, "data": zstd.compress(body)}


def _digest(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:_DIGEST_BYTES]


@lru_cache(maxsize=64)
def _dictionary(base: bytes) -> zstd.ZstdDict:
    # The first byte keeps a page from passing for a trained dictionary, with tables of its own.
    return zstd.ZstdDict(b"\0" + zstd.decompress(base), is_raw=True)
