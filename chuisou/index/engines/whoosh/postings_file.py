"""A segment's posting lists, laid out as Whoosh's W3 codec reads them.

Each list is one block: a pickled head, and a pickle of three things. These are the steps between
documents, the counts, and a payload, which is the steps between places. The pickles are written
opcode by opcode, so each sequence is read where it lies, with no unpickling.
"""

import pickle
import struct
from collections.abc import Iterator, Sequence
from mmap import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engines.whoosh.interleaving import Part, Ragged, interleaved, only, size_of

_TYPES = [np.dtype(code) for code in "BHi"]
_CODES = np.array([ord(kind.char) for kind in _TYPES], np.uint8)
_OPCODES = pickle.BININT1 + pickle.BININT2 + pickle.BININT
_TYPE_OF = dict(zip([*_CODES.tolist(), *_OPCODES], _TYPES * 2, strict=True))
_ONE = np.ones(1, np.uint8)
_FEWEST_IN_AN_ARRAY = 24  # Most terms are rare, and a tuple needs no name of a class.

_LIST_HEADER = b"W3Bl"
# No compression, and no lengths of documents.
_HEAD_END = pickle.BININT1 + b"\0" + pickle.DUP * 2 + pickle.TUPLE + pickle.STOP
_ARRAY_START, _ARRAY_END = pickle.SHORT_BINUNICODE + b"\1", pickle.INST + b"array\narray\n"

_HEAD = struct.Struct(f"<10xi8x{len(_HEAD_END)}x")  # Up to the data, with its number of postings.
_ARRAY = struct.Struct(f"<{len(_ARRAY_START)}xB5x")  # Up to its numbers, with their type.
_PAYLOAD = struct.Struct("<xIB")  # Its size, and the type of its numbers.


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
    highest = lists.highest_counts
    block = [
        pickle.MARK,
        *(pickle.BININT, np.diff(lists.bounds).astype("<i4")),
        *(pickle.BININT, lists.lasts.astype("<i4")),
        *(pickle.BININT2, highest.clip(max=0xFFFF).astype("<u2")),  # Only a hint for skipping.
        _HEAD_END,
        *_pickled_numbers(steps_of(lists.documents, lists.bounds), lists.bounds),
        *_pickled_numbers(lists.counts, lists.bounds, is_omitted=highest == 1),
        *_pickled_payload(lists.payload, lists.payload_bounds),
        pickle.TUPLE3 + pickle.STOP,
    ]
    parts = _LIST_HEADER, (-size_of(*block)).astype(">i4"), *block  # The minus marks a last block.
    return interleaved(len(lists.terms), *parts), size_of(*parts)


def read_arrays(file: mmap, offset: int, *, with_payload: bool) -> list[NDArray[Any]]:
    """Views of a list's steps, its counts, and perhaps its payload."""
    (length,), start = _HEAD.unpack_from(file, offset), offset + _HEAD.size
    arrays: list[NDArray[Any]] = []
    for _ in ("steps", "counts"):
        start += 1
        if file[start - 1] != ord(pickle.MARK):  # Counts that are all 1 are left out.
            arrays.append(_ONE.repeat(length))
        elif length < _FEWEST_IN_AN_ARRAY:  # Each number follows an opcode.
            kind = _TYPE_OF[file[start]]
            arrays.append(np.ndarray(length, kind, file, start + 1, kind.itemsize + 1))
            start += length * (kind.itemsize + 1) + len(pickle.TUPLE)
        else:
            kind, start = _TYPE_OF[_ARRAY.unpack_from(file, start)[0]], start + _ARRAY.size
            arrays.append(np.frombuffer(file, kind, length, start))
            start += length * kind.itemsize + len(_ARRAY_END)
    if with_payload:
        size, code = _PAYLOAD.unpack_from(file, start)
        kind = _TYPE_OF[code]
        arrays.append(np.frombuffer(file, kind, (size - 1) // kind.itemsize, start + _PAYLOAD.size))
    return arrays


def _pickled_numbers(
    values: NDArray[Any], bounds: NDArray[Any], is_omitted: Any = np.False_
) -> list[Part]:
    """For each term a tuple, an array if they are many, or None."""
    lengths, choices = np.diff(bounds), _narrowest(values, bounds)
    is_long = ~is_omitted & (lengths >= _FEWEST_IN_AN_ARRAY)
    is_short = ~is_omitted & ~is_long
    opening = np.where(is_long | is_short, ord(pickle.MARK), ord(pickle.NONE)).astype(np.uint8)
    arrays = list(_by_type(values, lengths, choices, is_long))
    tuples = map(_after_opcodes, _by_type(values, lengths, choices, is_short))
    sizes = (size_of(*arrays) * is_long).astype("<u4")
    start = only(is_long, _ARRAY_START, _CODES[choices], pickle.BINBYTES, sizes)
    ends = only(is_long, _ARRAY_END), only(is_short, pickle.TUPLE)
    return [opening, start, *arrays, *tuples, *ends]


def _after_opcodes(numbers: Ragged) -> Ragged:
    data, sizes = numbers
    opcode = bytes([_OPCODES[_TYPES.index(data.dtype)]])
    return Ragged(interleaved(len(data), opcode, data), sizes + sizes // data.itemsize)


def _pickled_payload(values: NDArray[Any], bounds: NDArray[Any]) -> list[Part]:
    """Whoosh makes nothing of it, so it is plain bytes after one for their type."""
    if not len(values):
        return [pickle.NONE]
    choices = _narrowest(values, bounds)
    data = list(_by_type(values, np.diff(bounds), choices, choices >= 0))
    return [pickle.BINBYTES, (size_of(*data) + 1).astype("<u4"), _CODES[choices], *data]


def _narrowest(values: NDArray[Any], bounds: NDArray[Any]) -> NDArray[np.intp]:
    """For each term, which of the types holds its values."""
    highest = np.maximum.reduceat(values, bounds[:-1])
    return np.searchsorted([np.iinfo(kind).max for kind in _TYPES], highest)


def _by_type(
    values: NDArray[Any], lengths: NDArray[Any], choices: NDArray[np.intp], is_wanted: NDArray[Any]
) -> Iterator[Ragged]:
    for choice, kind in enumerate(_TYPES):
        if (chosen := is_wanted & (choices == choice)).any():
            narrow = values[chosen.repeat(lengths)].astype(kind)
            yield Ragged(narrow, chosen * lengths * kind.itemsize)
