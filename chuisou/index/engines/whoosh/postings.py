"""A term's postings as arrays, the phrases that they make, and keeping the latest in memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_CACHED_BYTES = 100_000_000
_BYTES_OF_AN_ENTRY = 1000
_SEARCHED_BELOW = 0.06  # The share of a list up to which a binary search beats a pass over it.
_DENSE_ABOVE = 0.1

Numbers: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Block: TypeAlias = tuple[int, list[Numbers]]
"""The number of a segment's first document, and the arrays of a term's list in that segment."""


class SparseCounts(NamedTuple):
    """How often each document has a term or phrase. Documents always ascend."""

    documents: Numbers
    counts: Numbers

    @property
    def nbytes(self) -> int:
        return self.documents.nbytes + self.counts.nbytes

    def holders(self, live: Mask | None = None) -> int:
        return len(self.documents) if live is None else int(live.take(self.documents).sum())

    def mark(self, found: Mask) -> None:
        found[self.documents] = True

    def among(self, wanted: Numbers, size: int) -> tuple[Numbers | slice, Numbers]:
        """Places in `wanted`, which take in all that have the term, and the counts there."""
        if len(self.documents) < _SEARCHED_BELOW * len(wanted):
            mine, theirs = _search(self.documents, wanted)
        elif len(wanted) < _SEARCHED_BELOW * len(self.documents) + _SEARCHED_BELOW**2 * size:
            theirs, mine = _search(wanted, self.documents)
        else:
            counts = self.spread(size).take(wanted)
            return (theirs := np.flatnonzero(counts > 0)), counts.take(theirs)
        return theirs, self.counts.take(mine)

    def spread(self, size: int) -> Numbers:
        counts = np.zeros(size, self.counts.dtype)
        counts[self.documents] = self.counts
        return counts


class DenseCounts:
    """As `SparseCounts`, for a common term: a count for every document, which needs no search."""

    def __init__(self, counts: Numbers) -> None:
        self._counts, self._holders = counts, int(np.count_nonzero(counts))
        self.nbytes = counts.nbytes

    def holders(self, live: Mask | None = None) -> int:
        return self._holders if live is None else int(np.count_nonzero(self._counts * live))

    def mark(self, found: Mask) -> None:
        found |= self._counts > 0

    def among(self, wanted: Numbers, size: int) -> tuple[Numbers | slice, Numbers]:
        return slice(None), self._counts.take(wanted)


Counts: TypeAlias = SparseCounts | DenseCounts


def read_counts(blocks: Sequence[Block], size: int) -> Counts:
    counts = _sparse_counts(blocks)
    is_common = len(counts.documents) > _DENSE_ABOVE * size
    return DenseCounts(counts.spread(size)) if is_common else counts


class Positions:
    """Where in each document a term stands."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.documents, self._counts = counts = _sparse_counts(blocks)
        self._ends = self._counts.cumsum(dtype=np.uint32)
        self._positions = _joined(blocks, 2)
        self.nbytes = counts.nbytes + self._ends.nbytes + self._positions.nbytes

    def places(self, documents: Numbers, size: int) -> NDArray[np.int64]:
        """Each occurrence in these, which have the term, as one ascending number."""
        if len(documents) < _SEARCHED_BELOW * len(self.documents):
            chosen = self.documents.searchsorted(documents)
        else:
            is_wanted = np.zeros(size, bool)
            is_wanted[documents] = True
            chosen = is_wanted.take(self.documents).nonzero()[0]
        counts = self._counts.take(chosen).astype(np.intp)
        at = np.repeat(self._ends.take(chosen) - counts.cumsum(), counts)
        at += np.arange(len(at))
        places: NDArray[np.int64] = np.repeat(documents.astype(np.int64) << 32, counts)
        places += self._positions.take(at)
        return places


def side_by_side(terms: Sequence[Positions], holders: Numbers, size: int) -> SparseCounts:
    """How often each of these documents, which have all the terms, has them in a row."""
    starts = terms[0].places(holders, size)
    for offset, term in enumerate(terms[1:], 1):
        both = np.concatenate([starts, term.places(holders, size) - offset])
        both.sort(kind="stable")  # It merges the two runs in one pass.
        starts = both[1:][both[1:] == both[:-1]]
        holders, counts = np.unique(starts >> 32, return_counts=True)
        if not len(holders):
            break
    return SparseCounts(holders, counts)


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Entry = TypeVar("_Entry", bound=_Sized)


class PostingsCache:
    """The most recently used, up to a size. Threads may share it."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, read: Callable[[], _Entry]) -> _Entry:
        entry: _Entry
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                entry = self._entries[key]
                return entry
        entry = read()
        with self._lock:
            if self._entries.setdefault(key, entry) is entry:
                self._size += entry.nbytes + _BYTES_OF_AN_ENTRY
            while self._size > _CACHED_BYTES:
                self._size -= self._entries.popitem(last=False)[1].nbytes + _BYTES_OF_AN_ENTRY
        return entry


def _search(few: Numbers, many: Numbers) -> tuple[Numbers, Numbers]:
    """The places, in each, of the documents that both have."""
    if not len(many):
        return many, many
    at = many.searchsorted(few)
    found = np.flatnonzero(many.take(at, mode="clip") == few)
    return found, at.take(found)


def _sparse_counts(blocks: Sequence[Block]) -> SparseCounts:
    documents, start = _joined(blocks, 0).astype(np.intp), 0
    for base, (steps, *_) in blocks:
        numbers = documents[start : (start := start + len(steps))]
        numbers[0] += base
        numbers.cumsum(out=numbers)
    return SparseCounts(documents, _joined(blocks, 1))


def _joined(blocks: Sequence[Block], which: int) -> Numbers:
    """As narrow as the parts are."""
    return np.concatenate([arrays[which] for _, arrays in blocks] or [np.zeros(0, np.uint8)])
