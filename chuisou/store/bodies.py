"""The archive's bodies: each stored once, and compressed with Zstandard (RFC 8878).

A site's pages share their template and much of their wording. So a few of a host's bodies are
bases, which together are the dictionary for the later ones. Each base is half as likely to be drawn
as the one before, so they are spread over the site and grow with the logarithm of its size.
"""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple, TypeAlias

import sqlalchemy as sa

from chuisou.errors import WorkspaceError
from chuisou.messages import Message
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
_DIGESTS = [f"digest{number}" for number in range(16)]  # `among` takes no bytes.
_BY_DIGESTS = sa.select(*bodies.c["digest", "id"]).where(
    sa.or_(*(bodies.c.digest == sa.bindparam(name) for name in _DIGESTS))
)
_BY_DIGEST = sa.select(bodies.c.id).where(bodies.c.digest == sa.bindparam("digest"))
_BASES = (
    sa.select(*bodies.c["family", "id", "size", "digest"])
    .where(among(bodies.c.family, "families"))
    .order_by(bodies.c.id)
)
_DATA = sa.select(bodies.c.data).where(among(bodies.c.id, "ids")).order_by(bodies.c.id)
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
    digest: bytes


_Bases: TypeAlias = tuple[_Base, ...]


class Packed(NamedTuple):
    """A body, compressed against the bases that its family had at the time."""

    body: bytes
    digest: bytes
    family: str | None
    bases: _Bases
    data: bytes
    """Empty if the body was stored already, or its family is about to gain a base."""


class Bodies:
    """A body names the last base of its dictionary, and so does each base but the first."""

    def __init__(self, session: Session) -> None:
        self._sql = session
        self._packed: dict[bytes, Packed] = {}

    def find(self, body: bytes) -> int | None:
        return self._key(digest_of(body))

    def pack(self, coming: Sequence[tuple[bytes, str | None]]) -> list[Packed]:
        """Of bodies with their families."""
        digests = [digest_of(body) for body, _ in coming]
        self._read_ahead(digests, [family for _, family in coming])
        found, outdated = [], set[str | None]()
        for (body, family), digest in zip(coming, digests, strict=True):
            if self._key(digest) or family in outdated:
                found.append(Packed(body, digest, family, (), b""))
                continue
            found.append(packed := self._pack(body, digest, family))
            if _is_base(packed):
                outdated.add(family)
        return found

    def expect(self, packed: Sequence[Packed]) -> None:
        self._packed = {each.body: each for each in packed}
        self._read_ahead([each.digest for each in packed], [each.family for each in packed])

    def put(self, body: bytes, family: str | None) -> int:
        """Returns its id. Bodies of one family are expected to be alike."""
        packed = self._packed.get(body) if self._packed else None
        digest = packed.digest if packed else digest_of(body)
        if key := self._key(digest):
            return key
        if not (packed and packed.data and packed[2:4] == (family, self._bases(family))):
            packed = self._pack(body, digest, family)
        key, columns, memo = self._sql.next_id(bodies), _columns(packed), self._sql.memo(bodies)
        self._sql.defer(_INSERT, {"id": key, "digest": digest, "size": len(body), **columns})
        memo[digest] = key
        if columns["family"]:
            memo[family] = (*packed.bases, _Base(key, len(body), digest))
        return key

    def get(self, key: int) -> bytes:
        try:
            ((data, last, family),) = self._sql.rows(_WITH_FAMILY, {"key": key})
            bases = _up_to(self._bases(family), last)
            return zstd.decompress(data, zstd_dict=self._dictionary(bases))
        except (ValueError, zstd.ZstdError) as error:
            raise WorkspaceError(Message("archived_body_is_damaged", number=key)) from error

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
            dictionaries = {each.id: self._dictionary(_up_to(bases, each.id)) for each in bases}
            self._sql.run(bodies.delete().where(is_base, ~_IS_ARCHIVED))
            members = self._sql.column(sa.select(bodies.c.id).where(is_member))
            self._sql.run(bodies.update().where(is_base).values(family=None))
            for key in sorted(members):
                ((data, base, _),) = self._sql.rows(_WITH_FAMILY, {"key": key})
                body = zstd.decompress(data, zstd_dict=dictionaries.get(base))
                packed = self._pack(body, digest_of(body), family)
                self._sql.run(_UPDATE, {"key": key, **_columns(packed)})

    def _read_ahead(self, digests: list[bytes], families: Iterable[str | None]) -> None:
        """The memo has the id of each digest, and the bases of each family."""
        keys = dict.fromkeys(digests)
        for start in range(0, len(digests), len(_DIGESTS)):
            some = dict(zip(_DIGESTS, cycle(digests[start:]), strict=False))
            keys.update(self._sql.rows(_BY_DIGESTS, some))
        self._sql.memo(bodies).update(keys)
        self._read_bases(set(filter(None, families)))

    def _read_bases(self, families: set[str]) -> None:
        found: dict[str, _Bases] = dict.fromkeys(families, ())
        for family, *base in self._sql.rows(_BASES, {"families": list(families)}):
            found[family] += (_Base(*base),)
        self._sql.memo(bodies).update(found)

    def _key(self, digest: bytes) -> int | None:
        memo = self._sql.memo(bodies)
        key = memo[digest] if digest in memo else self._sql.value(_BY_DIGEST, {"digest": digest})
        return key and int(key)

    def _bases(self, family: str | None) -> _Bases:
        if family and family not in self._sql.memo(bodies):
            self._read_bases({family})
        return tuple(self._sql.memo(bodies).get(family, ()))

    def _pack(self, body: bytes, digest: bytes, family: str | None) -> Packed:
        dictionary = self._dictionary(bases := self._bases(family))
        level = _LEVEL if family else None  # Records come by the million, and gain little from it.
        digested = dictionary.as_digested_dict if dictionary else None
        return Packed(body, digest, family, bases, zstd.compress(body, level, zstd_dict=digested))

    def _dictionary(self, bases: _Bases) -> zstd.ZstdDict | None:
        if not bases:
            return None
        if not (cached := _cache_slot(bases)):
            cached.append(_joined(self._sql.column(_DATA, {"ids": [each.id for each in bases]})))
        return cached[0]


def digest_of(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:_DIGEST_BYTES]


def _is_base(packed: Packed) -> bool:
    body, digest, family, bases, _ = packed
    if not family or int.from_bytes(digest) % 2 ** len(bases):
        return False
    return _SMALLEST_BASE <= len(body) <= _LARGEST_DICTIONARY - sum(each.size for each in bases)


def _columns(packed: Packed) -> dict[str, object]:
    return {
        "base": packed.bases[-1].id if packed.bases else None,
        "family": packed.family if _is_base(packed) else None,
        "data": packed.data,
    }


def _up_to(bases: _Bases, last: int | None) -> _Bases:
    return tuple(each for each in bases if last is not None and each.id <= last)


@lru_cache(maxsize=128)
def _cache_slot(bases: _Bases) -> list[zstd.ZstdDict]:
    """Their digests decide a dictionary, so it holds in any transaction and any store."""
    return []


def _joined(compressed_bases: Iterable[bytes]) -> zstd.ZstdDict:
    # The first byte keeps a page from passing for a trained dictionary, with tables of its own.
    content = b"\0"
    for number, data in enumerate(compressed_bases):
        earlier = zstd.ZstdDict(content, is_raw=True) if number else None
        content += zstd.decompress(data, zstd_dict=earlier)
    return zstd.ZstdDict(content, is_raw=True)
