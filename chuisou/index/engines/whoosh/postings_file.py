"""A segment's posting lists, laid out as Whoosh's W3 codec reads them.

Each list is one block: a pickled head, and a pickle of three arrays. These are the steps between
documents, the counts, and a payload, which is the steps between places. The pickles are written
opcode by opcode, so each array is read where it lies, with no unpickling.
"""

import struct
from collections.abc import Sequence
from mmap import mmap
from pickle import (
    BINBYTES,
    BINGET,
    BININT,
    BININT1,
    BINPUT,
    GLOBAL,
    MARK,
    POP,
    REDUCE,
    SHORT_BINUNICODE,
    STOP,
    TUPLE,
    TUPLE2,
)
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engines.whoosh.interleaving import Part, Ragged, interleaved, size_of

_TYPES = {code: np.dtype(chr(code)) for code in b"BHI"}

_LIST_HEADER = b"W3Bl"
_HEAD_END = (BININT1 + b"\0") * 3 + TUPLE + STOP  # No compression, and no lengths of documents.
_DATA_START = GLOBAL + b"array\narray\n" + BINPUT + b"\0" + POP + MARK
_ARRAY_START, _ARRAY_END = BINGET + b"\0" + SHORT_BINUNICODE + b"\1", TUPLE2 + REDUCE

_ARRAY = struct.Struct(f"<{len(_ARRAY_START)}xBxI")  # Its type, and its size in bytes.
_FIRST_ARRAY = struct.calcsize("!4si" + "x" + "xi" * 3) + len(_HEAD_END + _DATA_START)


class PostingLists(NamedTuple):
    """Those of one field, end to end."""

    terms: Sequence[bytes]
    """In ascending order."""
    bounds: NDArray[Any]
    """Where each term's postings start, and where the last end."""
    documents: NDArray[Any]
    counts: NDArray[Any]
    payload: NDArray[Any]
    payload_bounds: NDArray[Any]
    """Likewise."""

    @property
    def firsts(self) -> NDArray[Any]:
        return np.asarray(self.documents[self.bounds[:-1]])

    @property
    def lasts(self) -> NDArray[Any]:
        return np.asarray(self.documents[self.bounds[1:] - 1])

    @property
    def highest_counts(self) -> NDArray[Any]:
        return np.maximum.reduceat(self.counts, self.bounds[:-1])


def steps_of(numbers: NDArray[Any], bounds: NDArray[Any]) -> NDArray[Any]:
    """Each term's first number, and then how far each lies from the last."""
    steps = np.diff(numbers, prepend=np.int32(0))
    steps[bounds[:-1]] = numbers[bounds[:-1]]
    return steps


def encode_lists(lists: PostingLists) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """With the size of each."""
    figures = np.diff(lists.bounds), lists.lasts, lists.highest_counts
    block = [
        MARK,
        *(part for each in figures for part in (BININT, each.astype("<i4"))),
        _HEAD_END + _DATA_START,
        *_pickled_arrays(steps_of(lists.documents, lists.bounds), lists.bounds),
        *_pickled_arrays(lists.counts, lists.bounds),
        *_pickled_arrays(lists.payload, lists.payload_bounds),
        TUPLE + STOP,
    ]
    parts = _LIST_HEADER, (-size_of(*block)).astype(">i4"), *block  # The minus marks a last block.
    return interleaved(len(lists.terms), *parts), size_of(*parts)


def read_arrays(file: mmap, offset: int, count: int) -> list[NDArray[Any]]:
    """Views of the first so many of a list's arrays."""
    arrays, start = [], offset + _FIRST_ARRAY
    for _ in range(count):
        code, size = _ARRAY.unpack_from(file, start)
        kind, start = _TYPES[code], start + _ARRAY.size
        arrays.append(np.frombuffer(file, kind, size // kind.itemsize, start))
        start += size + len(_ARRAY_END)
    return arrays


def _pickled_arrays(values: NDArray[Any], bounds: NDArray[Any]) -> list[Part]:
    """One for each term, as narrow as its own values allow."""
    lengths = np.diff(bounds)
    highest = np.maximum.reduceat(values, bounds[:-1]) if len(values) else lengths
    choices = np.searchsorted([np.iinfo(kind).max for kind in _TYPES.values()], highest)
    data = [
        Ragged(values[chosen.repeat(lengths)].astype(kind), chosen * lengths * kind.itemsize)
        for choice, kind in enumerate(_TYPES.values())
        if (chosen := choices == choice).any()
    ]
    codes = np.array(list(_TYPES), np.uint8)[choices]
    return [_ARRAY_START, codes, BINBYTES, size_of(*data).astype("<u4"), *data, _ARRAY_END]
