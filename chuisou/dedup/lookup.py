"""The kept pages' fingerprints: most in a sorted table, and the latest in a list."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chuisou.dedup.probing import NO_RANK, Table, buckets, nearest
from chuisou.dedup.simhash import PARTS, SIMHASH_BYTES
from chuisou.kernels import as_ints

_FEWEST_SORTED = 8192  # Up to this many, a scan is as quick as the probes.
_FIRST_ROOM = 256
_COLUMN_BYTES = 4, SIMHASH_BYTES, 4
_EMPTY = Table(*[as_ints(b"")] * len(Table._fields))


def most_unsorted(sorted_rows: int) -> int:
    """Sorting takes time in proportion to the table, so a large one waits for more."""
    return max(_FEWEST_SORTED, sorted_rows // 32)


class _Rows(NamedTuple):
    table: Table
    removed: bytearray
    size: int
    """The table may have room for more."""

    def nearest(
        self, fingerprints: Sequence[bytes], distances: bytes, count: int, first_row: int = 0
    ) -> list[list[tuple[int, int]]]:
        """For each, the ranks and keys that were found."""
        found: list[list[tuple[int, int]]] = [[] for _ in fingerprints]
        if rows := self.size - first_row:
            given = b"".join(fingerprints), distances, count, first_row, self.size, self.removed
            best = nearest.sized(rows * len(found))(*given, *self.table).tolist()
            for number, each in enumerate(found):
                at = 2 * count * number
                while len(each) < count and best[at] != NO_RANK:
                    each.append((best[at], best[at + 1]))
                    at += 2
        return found


class Lookup(NamedTuple):
    """What was near a fingerprint when a `FingerprintIndex` was in some state."""

    found: list[tuple[int, int]]
    """Ranks with their keys."""
    generation: object
    """It is another after each removal or sort, which outdates the look-up."""
    recent_rows: int


class FrozenIndex(NamedTuple):
    """A state of a `FingerprintIndex`. Another thread may use it while the index changes."""

    sorted: _Rows
    recent: _Rows
    generation: object

    def look_up(self, fingerprints: Sequence[bytes], distances: bytes, count: int) -> list[Lookup]:
        both = (rows.nearest(fingerprints, distances, count) for rows in (self.sorted, self.recent))
        state = self.generation, self.recent.size
        return [Lookup(older + newer, *state) for older, newer in zip(*both, strict=True)]


class FingerprintIndex:
    """It never writes to its sorted table, so processes can share that."""

    def __init__(self, table: Table = _EMPTY) -> None:
        self._start_from(table)

    @classmethod
    def of(cls, entries: Iterable[tuple[int, bytes]]) -> "FingerprintIndex":
        index = cls()
        for key, fingerprint in entries:
            index._append(key, fingerprint)
        index.sort()
        return index

    @property
    def table(self) -> Table:
        """As of the last `sort`."""
        return self._sorted.table

    def get(self, key: int) -> bytes | None:
        if (place := self._place_of(key)) is None:
            return None
        (table, *_), row = place
        simhash = table.simhashes[row * PARTS : (row + 1) * PARTS]
        return bytes(simhash) + bytes(table.figures[row : row + 1])

    def add(self, key: int, fingerprint: bytes) -> None:
        self._rows_by_key[key] = self._recent.size
        self._append(key, fingerprint)

    def remove(self, key: int) -> None:
        if place := self._place_of(key):
            rows, row = place
            rows.removed[row], self._generation = 1, object()

    def nearest(
        self, fingerprint: bytes, within: int, count: int, earlier: Lookup | None = None
    ) -> list[int]:
        """Up to `count` keys: the same figures first, then the nearer, then the lower."""
        found = self.look_up(fingerprint, within, count, earlier).found
        return [key for _, key in sorted(found)[:count]]

    def look_up(
        self, fingerprint: bytes, within: int, count: int, earlier: Lookup | None = None
    ) -> Lookup:
        """After an `earlier` look-up, only what has been added since is searched."""
        wanted = [fingerprint], bytes([within]), count
        if earlier is None or earlier.generation is not self._generation:
            self._sort_if_due()
            earlier = Lookup(self._sorted.nearest(*wanted)[0], self._generation, 0)
        (later,) = self._recent.nearest(*wanted, earlier.recent_rows)
        return Lookup(earlier.found + later, self._generation, self._recent.size)

    def frozen(self) -> FrozenIndex:
        self._sort_if_due()
        return FrozenIndex(self._sorted, self._recent, self._generation)

    def sort(self) -> None:
        """Make a new table of all the fingerprints."""
        old, new = self._sorted, self._recent
        if not (new.size or 1 in old.removed):
            return
        keys, simhashes, figures = (np.append(old.table[i], new.table[i]) for i in range(3))
        live = np.flatnonzero(np.frombuffer(old.removed + new.removed[: new.size], np.uint8) == 0)
        order = live.take(keys.take(live).argsort(kind="stable"))
        simhashes = simhashes.reshape(-1, PARTS).take(order, axis=0).ravel()
        columns = keys.take(order), simhashes, figures.take(order)
        empty = np.zeros(0, np.int32)
        indexes = buckets(simhashes) if len(order) > _FEWEST_SORTED else (empty, empty)
        self._start_from(Table(*(each.data.toreadonly() for each in (*columns, *indexes))))

    def _start_from(self, table: Table) -> None:
        size = len(table.keys)
        self._sorted, self._generation = _Rows(table, bytearray(size), size), object()
        self._columns = [bytearray() for _ in _COLUMN_BYTES]
        self._recent = _Rows(_EMPTY, bytearray(), 0)
        self._rows_by_key: dict[int, int] = {}

    def _append(self, key: int, fingerprint: bytes) -> None:
        table, removed, row = self._recent
        if row == len(removed):  # A `FrozenIndex` may hold the full columns, so these are new.
            room = max(row, _FIRST_ROOM)
            pairs = zip(self._columns, _COLUMN_BYTES, strict=True)
            self._columns = [column + bytes(room * width) for column, width in pairs]
            # Read-only like a sorted table's, so that one compiled kernel serves both.
            views = [as_ints(column).toreadonly() for column in self._columns]
            table = Table._make([*views, _EMPTY.starts, _EMPTY.entries])
            removed = removed + bytes(room)
        keys, simhashes, figures = self._columns
        keys[4 * row : 4 * row + 4] = key.to_bytes(4, "little")
        simhashes[SIMHASH_BYTES * row : SIMHASH_BYTES * (row + 1)] = fingerprint[:SIMHASH_BYTES]
        figures[4 * row : 4 * row + 4] = fingerprint[SIMHASH_BYTES:]
        self._recent = _Rows(table, removed, row + 1)

    def _sort_if_due(self) -> None:
        if self._recent.size > most_unsorted(self._sorted.size):
            self.sort()

    def _place_of(self, key: int) -> tuple[_Rows, int] | None:
        if (row := self._rows_by_key.get(key)) is not None and not self._recent.removed[row]:
            return self._recent, row
        (table, removed, size), row = self._sorted, bisect_left(self.table.keys, key)
        is_held = row < size and table.keys[row] == key and not removed[row]
        return (self._sorted, row) if is_held else None
