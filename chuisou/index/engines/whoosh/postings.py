"""A term's postings as arrays, the phrases that they make, and keeping the latest in memory."""

import threading
from array import array
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_CACHED_BYTES = 100_000_000
_BYTES_OF_AN_ENTRY = 1000
_SEARCHED_BELOW = 0.06  # The share of a list up to which a binary search beats a pass over it.


class ReadBlock(NamedTuple):
    base: int
    """The number of its segment's first document."""
    steps: Sequence[int]
    counts: Sequence[int]
    payload: Sequence[int]


class Frequencies(NamedTuple):
    documents: NDArray[Any]
    """Ascending."""
    counts: NDArray[Any]


class Postings:
    """One term's documents, counts and positions, over all segments."""

    def __init__(self, blocks: Sequence[ReadBlock]) -> None:
        self._payloads = [block.payload for block in blocks]
        self.counts = _joined([block.counts for block in blocks])
        self.documents = _joined([block.steps for block in blocks]).astype(np.int32)
        start = 0
        for block in blocks:
            numbers = self.documents[start : (start := start + len(block.steps))]
            numbers[0] += block.base
            numbers.cumsum(out=numbers)
        self.size = 10 * start + 4 * sum(map(len, self._payloads))
        """In bytes, once its positions have been used."""

    def places(self, documents: NDArray[Any], size: int) -> NDArray[np.int64]:
        """Each occurrence in these, which have the term, as one ascending number."""
        positions, ends = self._positions
        chosen = shared(self.documents, documents, size)
        counts = self.counts.take(chosen).astype(np.intp)
        at = np.repeat(ends.take(chosen) - counts.cumsum(), counts)
        at += np.arange(len(at))
        places: NDArray[np.int64] = np.repeat(documents.astype(np.int64) << 32, counts)
        places += positions.take(at)
        return places

    @cached_property
    def _positions(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """With where each document's end."""
        return _joined(self._payloads), self.counts.cumsum(dtype=np.uint32)


def shared(documents: NDArray[Any], wanted: NDArray[Any], size: int) -> NDArray[np.intp]:
    """The places in `documents` of those that are wanted. Both ascend, and are below `size`."""
    if len(wanted) < _SEARCHED_BELOW * len(documents):
        at = documents.searchsorted(wanted)
        return np.compress(documents.take(at, mode="clip") == wanted, at)
    is_wanted = np.zeros(size, bool)
    is_wanted[wanted] = True
    return is_wanted.take(documents).nonzero()[0]


def side_by_side(terms: Sequence[Postings], among: NDArray[Any], size: int) -> Frequencies:
    """How often each of these documents has these terms in a row."""
    for term in sorted(terms, key=lambda it: len(it.documents)):
        among = term.documents.take(shared(term.documents, among, size))
    starts = terms[0].places(among, size)
    for offset, term in enumerate(terms[1:], 1):
        if not len(starts):
            break
        both = np.concatenate([starts, term.places(among, size) - offset])
        both.sort(kind="stable")  # It merges the two runs in one pass.
        starts = both[1:][both[1:] == both[:-1]]
    documents, counts = np.unique(starts >> 32, return_counts=True)
    return Frequencies(documents.astype(np.int32), counts)


class PostingsCache:
    """The most recently used, up to a size. Threads may share it."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Postings] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, read: Callable[[], Postings]) -> Postings:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key]
        postings = read()
        with self._lock:
            if self._entries.setdefault(key, postings) is postings:
                self._size += postings.size + _BYTES_OF_AN_ENTRY
            while self._size > _CACHED_BYTES:
                self._size -= self._entries.popitem(last=False)[1].size + _BYTES_OF_AN_ENTRY
        return postings


def _joined(parts: list[Sequence[int]]) -> NDArray[Any]:
    """As narrow as the parts are."""
    return np.concatenate([np.zeros(0, np.uint8), *map(_as_array, parts)])


def _as_array(part: Sequence[int]) -> Sequence[int]:
    return (
        array("H" if max(part, default=0) < 1 << 16 else "I", part)
        if isinstance(part, tuple)
        else part
    )
