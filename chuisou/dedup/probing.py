"""Finding the fingerprints near a given one without looking at them all.

The 128 bits are eight blocks of 16. Two fingerprints that differ in at most 23 bits differ in at
most two bits of some block, so probing each block's neighbours finds them all, and most that lie
further. For one such block, the next two differ in at most 8 bits as well (go round the blocks from
where the running surplus of differences peaks). Those two are stored in the bucket, so nearly all
of its entries are ruled out without a look at the rest.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chuisou.dedup.simhash import BITS, PARTS
from chuisou.kernels import Ints, Kernel, as_ints, bit_count, new_bytes, new_ints, step

EXACT_WITHIN = 23

_BLOCKS = BITS // 16
_BLOCK_VALUES = 1 << 16
_NEIGHBOURS = 1 + 16 * 17 // 2  # The values within two bits of a block.
_MOST_IN_NEXT_BLOCKS = 10
_SCANNED_AT_ONCE = 128
NO_RANK = 3 * BITS


class Table(NamedTuple):
    """A row for each fingerprint. Without buckets, it is scanned."""

    keys: Ints
    simhashes: Ints
    figures: Ints
    starts: Ints
    """Where each block's buckets start among the `entries`."""
    entries: Ints
    """Each is a row, and its next two blocks."""


def buckets(simhashes: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A table's `starts` and `entries`."""
    table = simhashes.view("<u2").reshape(-1, _BLOCKS)
    entries = np.empty((_BLOCKS, len(table), 2), np.int32)
    starts = np.zeros(_BLOCKS * _BLOCK_VALUES + 1, np.int32)
    for block, sizes in enumerate(starts[1:].reshape(_BLOCKS, -1)):
        values = table[:, block].copy()
        entries[block, :, 0] = order = np.argsort(values, kind="stable")
        following = table.take([(block + 1) % _BLOCKS, (block + 2) % _BLOCKS], axis=1)
        entries[block, :, 1] = following.view("<i4").ravel().take(order)
        sizes[:] = np.bincount(values, minlength=_BLOCK_VALUES)
    return starts.cumsum(dtype=np.int32), entries.ravel()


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
    row: int, rows: tuple[Ints, Ints, Ints, Ints], wanted: Ints, within: int, best: Ints
) -> None:
    """Insert a row among the best, if it belongs there. They are ranks, each before its key."""
    keys, simhashes, figures, removed = rows
    rank, key = _distance(simhashes, row, wanted), keys[row]
    if rank > within or removed[row]:
        return
    rank += BITS * (figures[row] != wanted[PARTS])
    place = len(best)
    while place > 0 and (rank, key) <= (best[place - 2], best[place - 1]):
        place -= 2
    if place < len(best) and best[place + 1] != key:
        for i in range(len(best) - 1, place + 1, -1):
            best[i] = best[i - 2]
        best[place], best[place + 1] = rank, key


@step
def _block(wanted: Ints, block: int) -> int:
    block %= _BLOCKS
    return int(wanted[block >> 1] >> 16 * (block & 1) & 0xFFFF)


@step
def _probe(wanted: Ints, block: int, starts: Ints, entries: Ints) -> Ints:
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
            entries[2 * firsts[at] - 1]
            ^ entries[firsts[at] + ends[at] - 1]
            ^ entries[2 * ends[at] - 1]
        )
    following = _block(wanted, block + 1) | _block(wanted, block + 2) << 16
    for at in range(_NEIGHBOURS):
        bucket = entries[2 * firsts[at] : 2 * ends[at]]
        for i in range(len(bucket) >> 1):
            found[size] = bucket[2 * i]
            size += bit_count(bucket[2 * i + 1] ^ following) <= _MOST_IN_NEXT_BLOCKS
    return found[:size]


@step
def _is_worth_probing(wanted: Ints, starts: Ints, rows: int) -> bool:
    """Pages on one template fill the same buckets, and then a scan is quicker."""
    crowd = 0
    for block in range(_BLOCKS if len(starts) else 0):
        own = block * _BLOCK_VALUES + _block(wanted, block)
        crowd += starts[own + 1] - starts[own]
    return len(starts) > 0 and crowd <= rows // 2


@Kernel
def nearest(
    fingerprints: bytes,
    distances: bytes,
    count: int,
    first_row: int,
    end_row: int,
    removed: bytearray,
    keys: Ints,
    simhashes: Ints,
    figures: Ints,
    starts: Ints,
    entries: Ints,
) -> Ints:
    """For each fingerprint, so many ranks with their keys. The last arguments are a `Table`.

    Rows with the same figures rank first, then the nearer, then the lower keys.
    """
    prints, rows = as_ints(fingerprints), (keys, simhashes, figures, removed)
    found, is_probed = new_ints(2 * count * len(distances)), new_bytes(len(distances))
    for i in range(0, len(found), 2):
        found[i], found[i + 1] = NO_RANK, -1
    for i in range(len(distances)):
        wanted, best = prints[i * (PARTS + 1) :], found[2 * count * i : 2 * count * (i + 1)]
        is_probed[i] = _is_worth_probing(wanted, starts, end_row)
        for start in range(end_row if is_probed[i] else first_row, end_row, _SCANNED_AT_ONCE):
            end = min(start + _SCANNED_AT_ONCE, end_row)
            if _any_within(simhashes[start * PARTS : end * PARTS], wanted, distances[i]):
                for row in range(start, end):
                    _consider(row, rows, wanted, distances[i], best)
    for block in range(_BLOCKS):  # A block at a time keeps its buckets in the processor's caches.
        for i in range(len(distances)):
            if is_probed[i]:
                wanted, best = prints[i * (PARTS + 1) :], found[2 * count * i : 2 * count * (i + 1)]
                near, size = _probe(wanted, block, starts, entries), 0
                for row in near:
                    near[size] = row
                    size += _distance(simhashes, row, wanted) <= distances[i]
                for row in near[:size]:
                    _consider(row, rows, wanted, distances[i], best)
    return found
