"""Sets of hashes: shingles, their Jaccard coefficient, and finding the sets that overlap one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Hashes: TypeAlias = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LATEST_HOLDERS = 64  # An item that every set holds would make each look-up a scan.


def shingles(items: Sequence[int], size: int) -> Hashes:
    """The hash of each run of `size` items, in order. Too few items make one short run."""
    values = np.array(items, np.uint64)
    size = max(min(size, len(values)), 1)
    runs = np.zeros(len(values) - size + 1, np.uint64)
    for offset in range(size):
        runs = (runs ^ values[offset : offset + len(runs)]) * _MULTIPLIER
        runs ^= runs >> np.uint64(29)
    return runs


def jaccard(a: Hashes, b: Hashes) -> float:
    """Of two arrays without repeats."""
    shared = len(np.intersect1d(a, b, assume_unique=True))
    return shared / (len(a) + len(b) - shared) if shared else 0.0


class SetIndex:
    """Finds the earlier sets that hold the most of some items."""

    def __init__(self) -> None:
        self._holders: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, key: int, items: Iterable[int]) -> None:
        for item in items:
            self._holders[item].append(key)

    def overlapping(self, items: Iterable[int], count: int) -> list[int]:
        found = Counter(
            key for item in items for key in self._holders.get(item, ())[-_LATEST_HOLDERS:]
        )
        return [key for key, _ in found.most_common(count)]
