"""A segment's term dictionary, laid out as Whoosh's W3 codec reads it.

First come the entries in order, then hash tables of their places, then a list of those places.
"""

import pickle
import struct
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import repeat
from mmap import mmap
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engines.whoosh.interleaving import Ragged, interleaved, size_of
from chuisou.index.engines.whoosh.postings_file import PostingLists

_HEADER = b"HSH3\1" + bytes(8)  # The 1 says that keys are hashed with CRC-32.
_TABLES = 256
_PROTOCOL = 3
_NUMBER = struct.Struct("!I")
_KEY_START = 2 * _NUMBER.size  # After the sizes of the key and of what follows it.
_TABLE_PLACE = struct.Struct("!qi")
_SLOT = np.dtype([("hash", ">u4"), ("place", ">i8")])
_ONE_SLOT = struct.Struct("!Iq")
_HOLDERS_AND_OFFSET = struct.Struct("!5xI14xq")


def key_of(field: int, term: bytes) -> bytes:
    return field.to_bytes(2) + term


class TermsWriter:
    """Takes the fields in the order of their numbers."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._hashes: list[NDArray[Any]] = []
        self._places: list[NDArray[Any]] = []
        file.write(_HEADER)

    def add(self, field: int, lists: PostingLists, offset: int, sizes: NDArray[Any]) -> None:
        """The lists start at this offset in their own file, and have these sizes."""
        count, prefix = len(lists.terms), key_of(field, b"")
        terms = np.frombuffer(b"".join(lists.terms), np.uint8)
        lengths = np.fromiter(map(len, lists.terms), np.intp, count)
        info = (
            b"\0",
            np.add.reduceat(lists.counts, lists.bounds[:-1]).astype(">f4"),
            np.diff(lists.bounds).astype(">u4"),
            b"\0\0",
            lists.highest_counts.astype(">f4"),
            lists.firsts.astype(">u4"),
            lists.lasts.astype(">u4"),
            (offset + sizes.cumsum() - sizes).astype(">i8"),
            sizes.astype(">i4"),
        )
        head = (lengths + len(prefix)).astype(">u4"), _NUMBER.pack(size_of(*info))
        entry = *head, prefix, Ragged(terms, lengths), *info
        hashes = map(zlib.crc32, lists.terms, repeat(zlib.crc32(prefix)))
        self._hashes.append(np.fromiter(hashes, np.uint32, count))
        self._places.append(self._file.tell() + size_of(*entry).cumsum() - size_of(*entry))
        self._file.write(interleaved(count, *entry).data)

    def finish(self, fields: Sequence[str]) -> None:
        places = np.concatenate(self._places)
        _write_tables(self._file, np.concatenate(self._hashes), places)
        numbers = {name: number for number, name in enumerate(fields)}
        extras = {"fieldmap": numbers, "indextype": "I", "indexlen": len(places)}
        ending = pickle.dumps(extras, _PROTOCOL) + places.astype(">u4").tobytes()
        self._file.write(ending + _NUMBER.pack(len(ending)))


class TermsReader:
    """Threads may share one."""

    def __init__(self, file: mmap) -> None:
        self._file, end = file, len(file) - _NUMBER.size
        extras = end - _NUMBER.unpack_from(file, end)[0]
        self._tables = list(
            _TABLE_PLACE.iter_unpack(file[extras - _TABLES * _TABLE_PLACE.size : extras])
        )
        count = sum(size for _, size in self._tables) // 2
        self._places = np.frombuffer(file, ">u4", count, end - count * _NUMBER.size)

    def offset(self, key: bytes) -> int | None:
        """Of the term's posting list."""
        wanted = zlib.crc32(key)
        start, size = self._tables[wanted % _TABLES]
        for probe in range(wanted // _TABLES, wanted // _TABLES + size):
            found, place = _ONE_SLOT.unpack_from(self._file, start + probe % size * _ONE_SLOT.size)
            if not place:
                break
            if found == wanted and self._key_at(place) == key:
                return self._info(place, key)[1]
        return None

    def starting(self, prefix: bytes) -> Iterator[tuple[bytes, int]]:
        """Each key that starts so, with the number of its documents."""
        first = bisect_left(self._places, prefix, key=lambda place: self._key_at(int(place)))
        for place in map(int, self._places[first:]):
            if not (key := self._key_at(place)).startswith(prefix):
                break
            yield key, self._info(place, key)[0]

    def _key_at(self, place: int) -> bytes:
        start = place + _KEY_START
        return self._file[start : start + _NUMBER.unpack_from(self._file, place)[0]]

    def _info(self, place: int, key: bytes) -> tuple[int, int]:
        return _HOLDERS_AND_OFFSET.unpack_from(self._file, place + _KEY_START + len(key))


def _write_tables(file: BinaryIO, hashes: NDArray[Any], places: NDArray[Any]) -> None:
    """A hash's low byte chooses a table, which is half full and probed linearly."""
    tables = (hashes % _TABLES).astype(np.intp)
    sizes = 2 * np.bincount(tables, minlength=_TABLES)
    ends = sizes.cumsum()
    starts = ends - sizes
    wanted = starts[tables] + hashes // _TABLES % sizes[tables]
    slots = np.zeros(ends[-1], _SLOT)
    waiting = np.arange(len(hashes))
    while len(waiting):  # Of those that want one free slot, one gets it and the others move on.
        takers = waiting[slots["place"][wanted[waiting]] == 0]
        slots["place"][wanted[takers]] = places[takers]
        waiting = waiting[slots["place"][wanted[waiting]] != places[waiting]]
        table, following = tables[waiting], wanted[waiting] + 1
        wanted[waiting] = np.where(following == ends[table], starts[table], following)
    slots["hash"][wanted] = hashes
    directory = b"".join(map(_TABLE_PLACE.pack, file.tell() + starts * _SLOT.itemsize, sizes))
    file.writelines([slots.tobytes(), directory])
