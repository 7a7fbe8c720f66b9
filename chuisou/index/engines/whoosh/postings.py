"""A term's postings as arrays, the phrases that they make, and keeping the latest in memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_BYTES_OF_AN_ENTRY = 1000
_SEARCHED_BELOW = 0.06  # The share of a list up to which a binary search beats a pass over it.
_DENSE_ABOVE = 0.1
_STEPS, _COUNTS, _PLACES = range(3)

Numbers: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Block: TypeAlias = tuple[int, list[Numbers]]
"""A segment's number, and the arrays of a term's list there."""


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


def read_counts(blocks: Sequence[Block], bases: Sequence[int], size: int) -> Counts:
    """`bases` are the numbers of the segments' first documents."""
    counts = SparseCounts(_ascending(blocks, _STEPS, bases, np.intp), _joined(blocks, _COUNTS))
    is_common = len(counts.documents) > _DENSE_ABOVE * size
    return DenseCounts(counts.spread(size)) if is_common else counts


def read_places(blocks: Sequence[Block], bases: Sequence[int], starts: Numbers) -> Numbers:
    """Where a term stands, in all the documents laid end to end. They begin at `starts`."""
    return _ascending(blocks, _PLACES, starts.take(bases).tolist(), starts.dtype)


def side_by_side(
    terms: Sequence[Numbers], starts: Numbers, among: Numbers | None = None
) -> SparseCounts:
    """Of terms by their places: how often each document, or each of these, has them in a row."""
    (at, found), *others = sorted(enumerate(terms), key=lambda it: len(it[1]))
    if among is not None:
        firsts, ends = (found.searchsorted(starts.take(among + side)) for side in (0, 1))
        lengths = ends - firsts
        found = found.take(np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum()))
    for offset, places in others:
        found, at = found + (offset - at), offset
        if len(found) < _SEARCHED_BELOW * len(places):
            found = found.take(_search(found, places)[0])
        else:
            both = np.concatenate([found, places])
            both.sort(kind="stable")  # It merges the two runs in one pass.
            found = both[1:].compress(both[1:] == both[:-1])
    documents = starts.searchsorted(found, "right") - 1
    firsts = np.flatnonzero(np.diff(documents, prepend=-1))
    return SparseCounts(documents.take(firsts), np.diff(firsts, append=len(documents)))


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Entry = TypeVar("_Entry", bound=_Sized)


class PostingsCache:
    """The most recently used, up to a size. Threads may share it."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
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
            while self._size > self._most_bytes:
                self._size -= self._entries.popitem(last=False)[1].nbytes + _BYTES_OF_AN_ENTRY
        return entry


def _search(few: Numbers, many: Numbers) -> tuple[Numbers, Numbers]:
    """The places, in each, of the documents that both have."""
    if not len(many):
        return many, many
    at = many.searchsorted(few)
    found = np.flatnonzero(many.take(at, mode="clip") == few)
    return found, at.take(found)


def _ascending(blocks: Sequence[Block], which: int, bases: Sequence[int], kind: Any) -> Numbers:
    """Numbers that are stored as steps, which start again in each segment."""
    numbers, start = _joined(blocks, which, kind), 0
    for segment, arrays in blocks:
        part = numbers[start : (start := start + len(arrays[which]))]
        part[0] += bases[segment]
        np.add.accumulate(part, out=part)
    return numbers


def _joined(blocks: Sequence[Block], which: int, kind: Any = None) -> Numbers:
    """Without a kind, as narrow as the parts are."""
    parts = [arrays[which] for _, arrays in blocks] or [np.zeros(0, np.uint8)]
    return np.concatenate(parts, dtype=kind, casting="unsafe")
