"""The archive's bodies: each stored once, and compressed with Zstandard (RFC 8878).

A site's pages share their template and much of their wording. So a few of a host's bodies are
bases, which together are the dictionary for the later ones. Each base is half as likely to be drawn
as the one before, so they are spread over the site and grow with the logarithm of its size.
"""

import hashlib
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import sqlalchemy as sa

from chuisou.errors import WorkspaceError
from chuisou.store.schema import bodies, responses
from chuisou.store.session import Session, among
from chuisou.zstandard import zstd

_DIGEST_BYTES = (
    16  # Of SHA-256, since a site chooses its bodies and could make a weak hash collide.
)
_LEVEL = 5
_SMALLEST_BASE, _LARGEST_DICTIONARY = 512, 1 << 18

_ID = sa.bindparam("key", type_=sa.Integer)
_base = bodies.alias()
_BY_DIGEST = sa.select(bodies.c.id).where(bodies.c.digest == sa.bindparam("digest"))
_BASES = (
    sa.select(*bodies.c["id", "size", "data"])
    .where(bodies.c.family == sa.bindparam("family"))
    .order_by(bodies.c.id)
)
_WITH_FAMILY = (
    sa.select(bodies.c.data, bodies.c.base, _base.c.family)
    .outerjoin_from(bodies, _base, _base.c.id == bodies.c.base)
    .where(bodies.c.id == _ID)
)
_IS_ARCHIVED = sa.exists().where(responses.c.body == bodies.c.id)
_IS_BASE = sa.exists().where(_base.c.base == bodies.c.id)
_UNUSED = sa.select(bodies.c.base).where(bodies.c.id == _ID, ~_IS_ARCHIVED, ~_IS_BASE)
_INSERT = bodies.insert()
_UPDATE = bodies.update().where(bodies.c.id == _ID)
_DELETE = bodies.delete().where(bodies.c.id == _ID)


class _Base(NamedTuple):
    id: int
    size: int
    data: bytes


_Bases: TypeAlias = tuple[_Base, ...]


class Bodies:
    """A body names the last base of its dictionary, and so does each base but the first."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def find(self, body: bytes) -> int | None:
        key: int | None = self._sql.value(_BY_DIGEST, {"digest": digest_of(body)})
        return key

    def put(self, body: bytes, family: str | None) -> int:
        """Returns its id. Bodies of one family are expected to be alike."""
        digest = digest_of(body)
        if (key := self._sql.value(_BY_DIGEST, {"digest": digest})) is None:
            key = self._sql.next_id(bodies)
            row = {"id": key, "digest": digest, "size": len(body)}
            self._sql.run(_INSERT, row | self._compressed(body, digest, family))
        return int(key)

    def get(self, key: int) -> bytes:
        try:
            ((data, base, family),) = self._sql.rows(_WITH_FAMILY, {"key": key})
            return _decompress(data, self._bases(family), base)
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
        unused = sa.select(bodies.c.family).where(bodies.c.family.is_not(None), ~_IS_ARCHIVED)
        for family in self._sql.column(unused.distinct()):
            bases, is_base = self._bases(family), bodies.c.family == family
            is_member = is_base | among(bodies.c.base, [each.id for each in bases])
            self._sql.run(bodies.delete().where(is_base, ~_IS_ARCHIVED))
            members = self._sql.column(sa.select(bodies.c.id).where(is_member))
            self._sql.run(bodies.update().where(is_base).values(family=None))
            for key in sorted(members):
                ((data, base, _),) = self._sql.rows(_WITH_FAMILY, {"key": key})
                body = _decompress(data, bases, base)
                self._sql.run(
                    _UPDATE, {"key": key, **self._compressed(body, digest_of(body), family)}
                )

    def _bases(self, family: str | None) -> _Bases:
        return tuple(map(_Base._make, self._sql.rows(_BASES, {"family": family}) if family else ()))

    def _compressed(self, body: bytes, digest: bytes, family: str | None) -> dict[str, object]:
        bases = self._bases(family)
        room = _LARGEST_DICTIONARY - sum(each.size for each in bases)
        is_drawn = int.from_bytes(digest) % 2 ** len(bases) == 0
        dictionary = _dictionary(bases).as_digested_dict if bases else None
        level = _LEVEL if family else None  # Records come by the million, and gain little from it.
        return {
            "base": bases[-1].id if bases else None,
            "family": family if is_drawn and _SMALLEST_BASE <= len(body) <= room else None,
            "data": zstd.compress(body, level, zstd_dict=dictionary),
        }


def digest_of(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:_DIGEST_BYTES]


def _decompress(data: bytes, bases: _Bases, last: int | None) -> bytes:
    bases = tuple(each for each in bases if last is not None and each.id <= last)
    return zstd.decompress(data, zstd_dict=_dictionary(bases) if bases else None)


@lru_cache(maxsize=128)
def _dictionary(bases: _Bases) -> zstd.ZstdDict:
    # The first byte keeps a page from passing for a trained dictionary, with tables of its own.
    content = b"\0"
    for number, base in enumerate(bases):
        earlier = zstd.ZstdDict(content, is_raw=True) if number else None
        content += zstd.decompress(base.data, zstd_dict=earlier)
    return zstd.ZstdDict(content, is_raw=True)
