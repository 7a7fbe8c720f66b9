"""The kept pages' fingerprints: most in a sorted table, and the latest in a list."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from chuisou.dedup.probing import NO_RANK, Table, buckets, nearest
from chuisou.dedup.simhash import PARTS, SIMHASH_BYTES
from chuisou.kernels import Ints, as_ints

_FEWEST_SORTED = 8192  # Up to this many, a scan is as quick as the probes.
_NOTHING = as_ints(b"")


def most_unsorted(sorted_rows: int) -> int:
    """Sorting takes time in proportion to the table, so a large one waits for more."""
    return max(_FEWEST_SORTED, sorted_rows // 32)


class _Rows(NamedTuple):
    table: Table
    removed: bytearray

    def nearest(
        self, fingerprints: Sequence[bytes], distances: bytes, count: int, first_row: int = 0
    ) -> list[list[tuple[int, int]]]:
        """For each, the ranks and keys that were found."""
        found: list[list[tuple[int, int]]] = [[] for _ in fingerprints]
        if rows := len(self.removed) - first_row:
            given = b"".join(fingerprints), distances, count, first_row, self.removed
            best = nearest.sized(rows * len(found))(*given, *self.table).tolist()
            for at in range(0, len(best), 2):
                if best[at] != NO_RANK:
                    found[at // 2 // count].append((best[at], best[at + 1]))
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
        state = self.generation, len(self.recent.removed)
        return [Lookup(older + newer, *state) for older, newer in zip(*both, strict=True)]


class FingerprintIndex:
    """It never writes to its sorted table, so processes can share that."""

    def __init__(self, table: Table | None = None) -> None:
        self._start_from(table or Table(*[_NOTHING] * len(Table._fields)))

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
        for (table, _), row in self._places_of(key):
            simhash = table.simhashes[row * PARTS : (row + 1) * PARTS]
            return bytes(simhash) + bytes(table.figures[row : row + 1])
        return None

    def add(self, key: int, fingerprint: bytes) -> None:
        self._rows_by_key[key] = len(self._removed)
        self._append(key, fingerprint)

    def remove(self, key: int) -> None:
        for rows, row in self._places_of(key):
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
        (later,) = self._recent().nearest(*wanted, earlier.recent_rows)
        return Lookup(earlier.found + later, self._generation, len(self._removed))

    def frozen(self) -> FrozenIndex:
        self._sort_if_due()
        table, removed = self._recent()
        copy = Table(*(as_ints(bytes(column)) for column in table))
        return FrozenIndex(self._sorted, _Rows(copy, removed.copy()), self._generation)

    def sort(self) -> None:
        """Make a new table of all the fingerprints."""
        old, new = self._sorted, self._recent()
        keys, simhashes, figures = (np.append(old.table[i], new.table[i]) for i in range(3))
        live = np.flatnonzero(np.frombuffer(old.removed + new.removed, np.uint8) == 0)
        order = live.take(keys.take(live).argsort(kind="stable"))
        simhashes = simhashes.reshape(-1, PARTS).take(order, axis=0).ravel()
        columns = keys.take(order), simhashes, figures.take(order)
        empty = np.zeros(0, np.int32)
        indexes = buckets(simhashes) if len(order) > _FEWEST_SORTED else (empty, empty)
        self._start_from(Table(*(each.data.toreadonly() for each in (*columns, *indexes))))

    def _start_from(self, table: Table) -> None:
        self._sorted, self._generation = _Rows(table, bytearray(len(table.keys))), object()
        self._keys, self._simhashes, self._figures = bytearray(), bytearray(), bytearray()
        self._removed = bytearray()
        self._rows_by_key: dict[int, int] = {}

    def _append(self, key: int, fingerprint: bytes) -> None:
        self._keys += key.to_bytes(4, "little")
        self._simhashes += fingerprint[:SIMHASH_BYTES]
        self._figures += fingerprint[SIMHASH_BYTES:]
        self._removed.append(0)

    def _sort_if_due(self) -> None:
        if len(self._removed) > most_unsorted(len(self._sorted.removed)):
            self.sort()

    def _recent(self) -> _Rows:
        """Nothing can be added for as long as this is held."""
        columns = _view(self._keys), _view(self._simhashes), _view(self._figures)
        return _Rows(Table(*columns, _NOTHING, _NOTHING), self._removed)

    def _places_of(self, key: int) -> list[tuple[_Rows, int]]:
        """The one row that has this key, if any has."""
        if (row := self._rows_by_key.get(key)) is not None and not self._removed[row]:
            return [(self._recent(), row)]
        (table, removed), row = self._sorted, bisect_left(self.table.keys, key)
        is_held = row < len(removed) and table.keys[row] == key and not removed[row]
        return [(self._sorted, row)] * is_held


def _view(column: bytearray) -> Ints:
    """Read-only like a table's own, so that one compiled kernel serves both."""
    return as_ints(column).toreadonly()
