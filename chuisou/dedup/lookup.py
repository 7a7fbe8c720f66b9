"""Finding the fingerprints near a given one without looking at them all.

The 128 bits are eight blocks of 16. Two fingerprints that differ in at most 23 bits differ in at
most two bits of some block, so probing each block's neighbours finds them all, and most that lie
further. For one such block, the next two differ in at most 8 bits as well (go round the blocks from
where the running surplus of differences peaks). Those two are stored in the bucket, so nearly all
of its entries are ruled out without a look at the rest.
"""

from array import array
from collections.abc import Iterable

import numpy as np

from chuisou.dedup.simhash import BITS, PARTS, SIMHASH_BYTES
from chuisou.kernels import Ints, Kernel, as_ints, bit_count, new_ints, step

EXACT_WITHIN = 23

_BLOCKS = BITS // 16
_BLOCK_VALUES = 1 << 16
_NEIGHBOURS = 1 + 16 * 17 // 2  # The values within two bits of a block.
_FEWEST_SORTED = 8192  # Up to this many, a scan is as quick as the probes.
_MOST_IN_NEXT_BLOCKS = 10
_REMOVED = -1
_SCANNED_AT_ONCE = 128


@step
def _distance(simhashes: Ints, row: int, wanted: Ints) -> int:
    bits = 0
    for part in range(PARTS):
        bits += bit_count(simhashes[row * PARTS + part] ^ wanted[part])
    return bits


@step
def _any_within(simhashes: Ints, wanted: Ints, within: int) -> bool:
    """It has no branch, so the compiler can take several rows at a time."""
    found = False
    for row in range(len(simhashes) // PARTS):
        found |= _distance(simhashes, row, wanted) & 0xFF <= within
    return found


@step
def _consider(
    row: int, prints: tuple[Ints, Ints], wanted: Ints, within: int, best: Ints, ranks: Ints
) -> None:
    """Insert a row among the best, if it belongs there."""
    simhashes, figures = prints
    rank = _distance(simhashes, row, wanted)
    if rank > within or figures[row] == _REMOVED:
        return
    rank += BITS * (figures[row] != wanted[PARTS])
    place = len(best)
    while place > 0 and (rank, row) <= (ranks[place - 1], best[place - 1]):
        place -= 1
    if place < len(best) and best[place] != row:
        for i in range(len(best) - 1, place, -1):
            best[i], ranks[i] = best[i - 1], ranks[i - 1]
        best[place], ranks[place] = row, rank


@step
def _block(wanted: Ints, block: int) -> int:
    block %= _BLOCKS
    return int(wanted[block >> 1] >> 16 * (block & 1) & 0xFFFF)


@step
def _probe(wanted: Ints, block: int, starts: Ints, rows: Ints) -> Ints:
    """The rows in a block's neighbouring buckets whose next two blocks are close as well.

    Each loop is a stage with no branch on its data, so that its cache misses overlap.
    """
    firsts, ends = new_ints(_NEIGHBOURS), new_ints(_NEIGHBOURS)
    firsts[0], at = block * _BLOCK_VALUES + _block(wanted, block), 1
    for a in range(16):
        for b in range(a + 1):
            firsts[at] = firsts[0] ^ (1 << a | 1 << b)
            at += 1
    total = 0
    for at in range(_NEIGHBOURS):
        firsts[at], ends[at] = starts[firsts[at]], starts[firsts[at] + 1]
        total += ends[at] - firsts[at]
    found, size = new_ints(max(total, _NEIGHBOURS)), 0
    for at in range(_NEIGHBOURS):  # Only to fetch the buckets.
        found[at] = (
            rows[2 * firsts[at] - 1] ^ rows[firsts[at] + ends[at] - 1] ^ rows[2 * ends[at] - 1]
        )
    following = _block(wanted, block + 1) | _block(wanted, block + 2) << 16
    for at in range(_NEIGHBOURS):
        bucket = rows[2 * firsts[at] : 2 * ends[at]]
        for i in range(len(bucket) >> 1):
            found[size] = bucket[2 * i]
            size += bit_count(bucket[2 * i + 1] ^ following) <= _MOST_IN_NEXT_BLOCKS
    return found[:size]


@Kernel
def _nearest(
    fingerprint: bytes,
    within: int,
    count: int,
    simhash_data: bytearray,
    figure_data: bytearray,
    starts: Ints,
    rows: Ints,
) -> Ints:
    wanted = as_ints(fingerprint)
    simhashes, figures = prints = as_ints(simhash_data), as_ints(figure_data)
    best, ranks = new_ints(count), new_ints(count)
    for i in range(count):
        best[i], ranks[i] = -1, 3 * BITS
    scan_from, crowd = len(rows) // _BLOCKS // 2, 0
    for block in range(_BLOCKS if scan_from else 0):
        own = block * _BLOCK_VALUES + _block(wanted, block)
        crowd += starts[own + 1] - starts[own]
    if crowd > scan_from // 2:  # Pages on one template fill the same buckets; a scan is quicker.
        scan_from = 0
    for block in range(_BLOCKS if scan_from else 0):
        found, size = _probe(wanted, block, starts, rows), 0
        for row in found:
            found[size] = row
            size += _distance(simhashes, row, wanted) <= within
        for row in found[:size]:
            _consider(row, prints, wanted, within, best, ranks)
    for start in range(scan_from, len(figures), _SCANNED_AT_ONCE):
        end = min(start + _SCANNED_AT_ONCE, len(figures))
        if _any_within(simhashes[start * PARTS : end * PARTS], wanted, within):
            for row in range(start, end):
                _consider(row, prints, wanted, within, best, ranks)
    while count > 0 and best[count - 1] < 0:
        count -= 1
    return best[:count]


class FingerprintIndex:
    """Older fingerprints are sorted into buckets by block. Recent ones are scanned."""

    def __init__(self, entries: Iterable[tuple[int, bytes]] = ()) -> None:
        self._simhashes, self._figures, self._keys = bytearray(), bytearray(), array("q")
        self._starts = self._rows = memoryview(array("i"))
        self._highest_key = -1
        for key, fingerprint in entries:
            self.add(key, fingerprint)

    def add(self, key: int, fingerprint: bytes) -> None:
        self._simhashes += fingerprint[:SIMHASH_BYTES]
        self._figures += fingerprint[SIMHASH_BYTES:]
        self._keys.append(key)
        self._highest_key = max(self._highest_key, key)

    def remove(self, key: int) -> None:
        if key > self._highest_key:
            return
        for row in np.flatnonzero(np.frombuffer(self._keys, np.int64) == key).tolist():
            as_ints(self._figures)[row] = _REMOVED

    def nearest(self, fingerprint: bytes, within: int, count: int) -> list[int]:
        """Up to `count` keys: the same figures first, then the nearer, then the older."""
        sorted_rows = len(self._rows) // _BLOCKS // 2
        if len(self._keys) - sorted_rows > max(_FEWEST_SORTED, sorted_rows // 32):
            self._sort()
        find = _nearest.sized(len(self._keys))
        rows = find(
            fingerprint, within, count, self._simhashes, self._figures, self._starts, self._rows
        )
        return [self._keys[row] for row in rows.tolist()]

    def _sort(self) -> None:
        table = np.frombuffer(self._simhashes, "<u2").reshape(len(self._keys), -1)
        rows = np.empty((_BLOCKS, len(table), 2), np.int32)  # A row, and its next two blocks.
        starts = np.zeros(_BLOCKS * _BLOCK_VALUES + 1, np.int32)
        for block, sizes in enumerate(starts[1:].reshape(_BLOCKS, -1)):
            values = table[:, block].copy()
            rows[block, :, 0] = order = np.argsort(values, kind="stable")
            following = table.take([(block + 1) % _BLOCKS, (block + 2) % _BLOCKS], axis=1)
            rows[block, :, 1] = following.view("<i4").ravel()[order]
            sizes[:] = np.bincount(values, minlength=_BLOCK_VALUES)
        self._starts, self._rows = starts.cumsum(dtype=np.int32).data, rows.ravel().data
