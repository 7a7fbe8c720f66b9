"""Finding the fingerprints near a given one without looking at them all.

A fingerprint is eight blocks of 16 bits. Two that differ in at most 23 bits differ in at most two
bits of some block, so probing each block's neighbours finds them all, and most that lie further.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

EXACT_WITHIN = 23

_BLOCKS = 8
_BLOCK_VALUES = 1 << 16
_NEIGHBOURS = np.flatnonzero(np.bitwise_count(np.arange(_BLOCK_VALUES)) <= 2)
_BLOCK_STARTS = np.arange(_BLOCKS)[:, None] * _BLOCK_VALUES
_SCANNED = 8192  # Up to this many, a scan is quicker than the probes.
_REMOVED = -1


class FingerprintIndex:
    """Older fingerprints are sorted into buckets by block. Recent ones are scanned."""

    def __init__(self, entries: Iterable[tuple[int, bytes]] = ()) -> None:
        self._halves = np.zeros((2, _SCANNED), np.uint64)
        self._keys = np.zeros(_SCANNED, np.int64)
        self._size = self._sorted = 0
        self._rows = self._bucket_starts = np.zeros(0, np.int32)
        for key, fingerprint in entries:
            self.add(key, fingerprint)

    def add(self, key: int, fingerprint: bytes) -> None:
        if self._size == len(self._keys):
            self._halves = np.hstack([self._halves, self._halves])
            self._keys = np.hstack([self._keys, self._keys])
        self._halves[:, self._size] = np.frombuffer(fingerprint, np.uint64)
        self._keys[self._size] = key
        self._size += 1

    def remove(self, key: int, fingerprint: bytes) -> None:
        rows, _ = self._near(fingerprint, 0)
        self._keys[rows[self._keys[rows] == key]] = _REMOVED

    def nearest(self, fingerprint: bytes, within: int, count: int) -> list[int]:
        """Up to `count` keys, nearest first, and among equals the earliest added."""
        rows, distances = self._near(fingerprint, within)
        if not len(rows):
            return []
        rows, firsts = np.unique(rows, return_index=True)
        keys = self._keys[rows[np.argsort(distances[firsts], kind="stable")]]
        nearest: list[int] = keys[keys != _REMOVED][:count].tolist()
        return nearest

    def _near(self, fingerprint: bytes, within: int) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        if self._size - self._sorted > max(_SCANNED, self._sorted // 16):
            self._sort()
        rows = np.arange(self._sorted, self._size)
        low, high = self._halves[:, self._sorted : self._size]
        if self._sorted:
            probed = self._probe(fingerprint)
            rows = np.concatenate([probed, rows])
            low = np.concatenate([self._halves[0].take(probed), low])
            high = np.concatenate([self._halves[1].take(probed), high])
        wanted = np.frombuffer(fingerprint, np.uint64)
        distances = np.bitwise_count(low ^ wanted[0]) + np.bitwise_count(high ^ wanted[1])
        close = np.flatnonzero(distances <= within)
        return rows[close], distances[close]

    def _probe(self, fingerprint: bytes) -> NDArray[np.int32]:
        blocks = np.frombuffer(fingerprint, np.uint16)[:, None]
        buckets = ((blocks ^ _NEIGHBOURS) + _BLOCK_STARTS).ravel()
        starts = self._bucket_starts[buckets]
        sizes = self._bucket_starts[buckets + 1] - starts
        ends = np.cumsum(sizes)
        places: NDArray[np.intp] = np.repeat(starts - ends + sizes, sizes) + np.arange(ends[-1])
        return self._rows[places]

    def _sort(self) -> None:
        blocks = np.ascontiguousarray(self._halves[:, : self._size].T).view(np.uint16).T
        self._rows = np.argsort(blocks, kind="stable").astype(np.int32).ravel()
        sizes = [np.bincount(block, minlength=_BLOCK_VALUES) for block in blocks]
        self._bucket_starts = np.cumsum(np.concatenate([[0], *sizes]), dtype=np.int32)
        self._sorted = self._size
