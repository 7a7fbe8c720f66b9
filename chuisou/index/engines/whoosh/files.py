"""The two files of a segment, laid out as Whoosh's W3 codec reads them.

The codec's own writer makes some fifty calls for each distinct term and keeps several objects for
it, and a price list can have millions. It also syncs nothing to the disk. Where it would pickle and
compress a long tuple of numbers, this pickles a narrow array, which loads at the speed of a copy.
"""

import os
import pickle
import struct
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engines.whoosh.unpickling import DataUnpickler

_BLOCK_POSTINGS = 8192
_FEWEST_IN_AN_ARRAY = 48  # Most terms are rare, and a pickled array has a long preamble.
_PROTOCOL = 3

_LIST_HEADER = b"W3Bl"
_TERMS_HEADER = b"HSH3\1" + bytes(8)  # The 1 says that keys are hashed with CRC-32.
_TABLES = 256
_LENGTH = struct.Struct("!i")
_TERM_HEAD = struct.Struct("!iiH")
_TERM_INFO = struct.Struct("!xfIxxfIIqi")
_TABLE_PLACE = struct.Struct("!qi")
_SLOT = np.dtype([("hash", ">u4"), ("place", ">i8")])
_ONE_SLOT = struct.Struct("!Iq")


class PostingLists(NamedTuple):
    """Those of one field, end to end."""

    terms: Sequence[str]
    """In ascending order."""
    bounds: NDArray[Any]
    """Where each term's postings start, and where the last end."""
    documents: NDArray[Any]
    counts: NDArray[Any]
    payload: NDArray[Any]
    payload_bounds: NDArray[Any]
    """Where each posting's part of the payload starts, and where the last ends."""


def write_files(
    terms_path: Path, postings_path: Path, fields: Iterable[tuple[str, PostingLists]]
) -> None:
    numbers: dict[str, int] = {}
    hashes, places = array("I"), array("I")
    with terms_path.open("xb") as terms, postings_path.open("xb") as postings:
        place, offset = terms.write(_TERMS_HEADER), 0
        for name, lists in fields:
            number = numbers[name] = len(numbers)
            field_hash = zlib.crc32(number.to_bytes(2))
            for term, summary, blocks in _encoded(lists):
                length = postings.write(blocks)
                head = _TERM_HEAD.pack(2 + len(term), _TERM_INFO.size, number)
                hashes.append(zlib.crc32(term, field_hash))
                places.append(place)
                place += terms.write(head + term + _TERM_INFO.pack(*summary, offset, length))
                offset += length
        _write_tables(terms, np.array(hashes), np.array(places))
        extras = {"fieldmap": numbers, "indextype": "I", "indexlen": len(places)}
        ending = pickle.dumps(extras, _PROTOCOL) + np.array(places, ">u4").tobytes()
        terms.write(ending + _LENGTH.pack(len(ending)))
        for file in (terms, postings):
            file.flush()
            os.fsync(file.fileno())


def find_term(file: BinaryIO, tables: Sequence[tuple[int, int]], key: bytes) -> bytes | None:
    """Its entry. `tables` are the place and size of each. Whoosh takes four times as long."""
    wanted = zlib.crc32(key)
    start, size = tables[wanted % _TABLES]
    for probe in range(size):
        file.seek(start + (wanted // _TABLES + probe) % size * _SLOT.itemsize)
        found, place = _ONE_SLOT.unpack(file.read(_ONE_SLOT.size))
        if not place:
            break
        if found == wanted:
            head = _LENGTH.pack(len(key)) + _LENGTH.pack(_TERM_INFO.size) + key
            file.seek(place)
            if (entry := file.read(len(head) + _TERM_INFO.size)).startswith(head):
                return entry[len(head) :]
    return None


def term_summary(info: bytes) -> tuple[int, int, int]:
    """From a term's entry: the number of its documents, and the offset and length of its list."""
    _, documents, *_, offset, length = _TERM_INFO.unpack(info)
    return documents, offset, length


def read_blocks(posting_list: bytes) -> Iterator[tuple[Any, Any, tuple[Any]]]:
    """Each block's steps between documents, weights and payload."""
    stream, start = BytesIO(posting_list), len(_LIST_HEADER)
    while start < len(posting_list):
        stream.seek(start + _LENGTH.size)
        load = DataUnpickler(stream).load
        load()  # Its head.
        yield load()
        start += _LENGTH.size + abs(*_LENGTH.unpack_from(posting_list, start))


def _encoded(lists: PostingLists) -> Iterator[tuple[bytes, tuple[int, ...], bytes]]:
    """Each term, with the figures that Whoosh keeps about it and its blocks."""
    documents, counts, cuts = lists.documents.data, lists.counts.data, lists.payload_bounds.data
    steps, payload = np.diff(lists.documents, prepend=0).data, lists.payload.data
    for term, (first, end) in zip(lists.terms, pairwise(lists.bounds.data), strict=True):
        blocks, total, highest = _LIST_HEADER, 0, 0
        for low in range(first, end, _BLOCK_POSTINGS):
            is_last = end - low <= _BLOCK_POSTINGS
            high = end if is_last else low + _BLOCK_POSTINGS
            each, steps[low] = counts[low:high], documents[low]
            most, occurrences = max(each), sum(each)
            weights = None if most == 1 else _packed(each)
            data = _packed(steps[low:high]), weights, (_packed(payload[cuts[low] : cuts[high]]),)
            head = high - low, documents[high - 1], most, 0, 0, 0
            block = pickle.dumps(head, _PROTOCOL) + pickle.dumps(data, _PROTOCOL)
            blocks += _LENGTH.pack(len(block) * (-1 if is_last else 1)) + block
            total, highest = total + occurrences, most if most > highest else highest
        summary = total, end - first, highest, documents[first], documents[end - 1]
        yield term.encode(), summary, blocks


def _packed(numbers: memoryview) -> Sequence[int]:
    if len(numbers) < _FEWEST_IN_AN_ARRAY:
        return tuple(numbers)
    wide = np.asarray(numbers)
    narrow = wide.astype(np.min_scalar_type(wide.max()))
    return array(narrow.dtype.char, narrow.tobytes())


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
