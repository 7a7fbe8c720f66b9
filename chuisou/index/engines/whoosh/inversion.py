"""Turning documents' terms into posting lists, with a string made only for each distinct term."""

from array import array

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engines.whoosh.postings_file import PostingLists, steps_of
from chuisou.kernels import Ints, Kernel, new_ints, step

_BLANK = ord(" ")
_BYTES_PER_SLOT = 64  # Enough for prose. A price list has more distinct terms, and tries again.
_BYTES_PER_WORK = 8  # As against segmenting a character.
_EMPTY = -1


@step
def _is_same(data: bytearray, start: int, end: int, other: int) -> bool:
    while start < end and data[start] == data[other]:
        start, other = start + 1, other + 1
    return start == end and data[other] <= _BLANK


@Kernel
def _number_terms(data: bytearray, ends: Ints, slots: int) -> tuple[Ints, Ints, Ints]:
    """Each term's number, each document's length, and where each number's term starts and ends.

    It gives up, with no lengths, if a hash table of so many slots would be over half full.
    """
    numbers, lengths = new_ints(len(data) // 2), new_ints(len(ends))
    table, spans = new_ints(slots), new_ints(slots)
    for slot in range(slots):
        table[slot] = _EMPTY
    size = used = start = hashed = 0
    for document in range(len(ends)):
        before = size
        for i in range(start, ends[document]):
            if data[i] > _BLANK:
                hashed = (hashed * 257 + data[i]) & 0x7FFFFFFF
                continue
            if start < i:
                slot = hashed * 0x9E3779B1 >> 28 & slots - 1
                while table[slot] != _EMPTY and not _is_same(data, start, i, spans[table[slot]]):
                    slot = (slot + 1) & slots - 1
                if table[slot] == _EMPTY:
                    if used == slots:
                        return numbers, lengths[:0], spans
                    table[slot], spans[used], spans[used + 1] = used, start, i
                    used += 2
                numbers[size] = table[slot] >> 1
                size += 1
            start, hashed = i + 1, 0
        lengths[document] = size - before
    return numbers[:size], lengths, spans[:used]


@Kernel
def _distribute(numbers: Ints, lengths: Ints, slots: Ints) -> tuple[Ints, Ints]:
    """A counting sort: the document and place of each occurrence, by term.

    Places count through all the documents, and skip one after each so that no phrase spans two.
    `slots` says where each term's occurrences start, and is used up.
    """
    documents, places, at = new_ints(len(numbers)), new_ints(len(numbers)), 0
    for document in range(len(lengths)):
        for _ in range(lengths[document]):
            slot = slots[numbers[at]]
            slots[numbers[at]] = slot + 1
            documents[slot], places[slot] = document, at + document
            at += 1
    return documents, places


class Inverter:
    """Gathers one field's terms document by document, and gives them back term by term."""

    def __init__(self, *, positions: bool) -> None:
        self._positions = positions
        self._data = bytearray()
        self._ends = array("i")

    @property
    def size(self) -> int:
        """About how many terms it holds."""
        return int(np.count_nonzero(np.frombuffer(self._data, np.uint8) == _BLANK))

    def add(self, text: str) -> None:
        self._data += text.encode()
        self._data.append(_BLANK)
        self._ends.append(len(self._data))

    def invert(self) -> tuple[PostingLists, NDArray[np.int32]]:
        """With each document's length. There must be a document."""
        numbers, lengths, terms = self._numbered()
        order = np.array(sorted(range(len(terms)), key=terms.__getitem__), np.intp)
        firsts = np.append(0, np.bincount(numbers)[order].cumsum())
        slots = np.empty(len(terms), np.int32)
        slots[order] = firsts[:-1]
        distribute = _distribute.sized(len(numbers) // _BYTES_PER_WORK)
        documents, places = map(np.asarray, distribute(numbers.data, lengths.data, slots.data))
        is_first = np.ones(len(documents) + 1, bool)
        is_first[1:-1] = documents[1:] != documents[:-1]
        is_first[firsts] = True
        starts = np.flatnonzero(is_first)
        lists = PostingLists(
            terms=[terms[number] for number in order.tolist()],
            bounds=np.searchsorted(starts, firsts),
            documents=documents[starts[:-1]],
            counts=np.diff(starts),
            payload=steps_of(places, firsts) if self._positions else places[:0],
            payload_bounds=firsts * self._positions,
        )
        return lists, lengths

    def _numbered(self) -> tuple[NDArray[np.int32], NDArray[np.int32], list[bytes]]:
        data, ends = self._data, memoryview(self._ends)
        number = _number_terms.sized(len(data) // _BYTES_PER_WORK)
        slots = 2 << (len(data) // _BYTES_PER_SLOT).bit_length()
        while not len((found := number(data, ends, slots))[1]):
            slots *= 8
        numbers, lengths, spans = map(np.asarray, found)
        pairs = zip(spans[::2].data, spans[1::2].data, strict=True)
        frozen = bytes(data)
        return numbers, lengths, [frozen[start:end] for start, end in pairs]
