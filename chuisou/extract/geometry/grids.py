"""The grids that a page's rulings make, before any text is put in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from chuisou.extract.geometry.cells import Box
from chuisou.extract.geometry.rulings import SNAP, Ruling, Rulings

# In points.
_NARROWEST_CELL, _NARROWEST_OPEN_CELL = 4.5, 8
_TALLEST_OPEN_ROW = 30


class Grid:
    """Rows and columns between the edges `ys` and `xs`."""

    def __init__(self, rulings: Rulings) -> None:
        self.rulings = rulings
        self.xs = _edges(rulings.vertical, rulings.horizontal)
        self.ys = _edges(rulings.horizontal, rulings.vertical)
        self.width, self.height = len(self.xs) - 1, len(self.ys) - 1
        self.area = (self.xs[-1] - self.xs[0]) * (self.ys[-1] - self.ys[0])

    def column_at(self, x: float) -> int:
        return min(max(bisect_right(self.xs, x) - 1, 0), self.width - 1)

    def row_at(self, y: float) -> int:
        return min(max(bisect_right(self.ys, y) - 1, 0), self.height - 1)

    def boxes(self) -> dict[tuple[int, int], Box]:
        """For each place. A box grows to the right, then downwards, until it meets a ruling."""
        walls = _drawn(self.rulings.vertical, self.xs, self.ys)
        floors = _drawn(self.rulings.horizontal, self.ys, self.xs)
        box_at: dict[tuple[int, int], Box] = {}
        for row, column in product(range(self.height), range(self.width)):
            if (row, column) in box_at:
                continue
            right, bottom = column + 1, row + 1
            while right < self.width and (right, row) not in walls and (row, right) not in box_at:
                right += 1
            while bottom < self.height and not any(
                (bottom, at) in floors or (at > column and (at, bottom) in walls)
                for at in range(column, right)
            ):
                bottom += 1
            box = Box(row, column, bottom - row, right - column, [])
            box_at |= dict.fromkeys(product(range(row, bottom), range(column, right)), box)
        return box_at

    def continues(self, above: "Grid") -> bool:
        """Rows of units and subheadings often have no vertical rulings, which parts a table."""
        gap = self.ys[0] - above.ys[-1]
        shared = sum(
            any(abs(x - other) <= _NARROWEST_CELL for other in above.xs) for x in self.xs[1:-1]
        )
        return (
            -SNAP < gap < _TALLEST_OPEN_ROW
            and max(abs(self.xs[0] - above.xs[0]), abs(self.xs[-1] - above.xs[-1])) < 2 * SNAP
            and shared >= max(2, 0.75 * (min(self.width, above.width) - 1))
        )


def grids_of(rulings: Rulings) -> list[Grid]:
    stacks: list[list[Grid]] = []
    for grid in map(Grid, _connected(rulings)):  # From the top down.
        if stack := next((it for it in stacks[-4:] if grid.continues(it[-1])), None):
            stack.append(grid)
        else:
            stacks.append([grid])
    return [stack[0] if len(stack) == 1 else _joined(stack) for stack in stacks]


def _joined(stack: list[Grid]) -> Grid:
    horizontal = [ruling for grid in stack for ruling in grid.rulings.horizontal]
    for above, below in pairwise(stack):
        horizontal += (Ruling(y, above.xs[0], above.xs[-1]) for y in (above.ys[-1], below.ys[0]))
    return Grid(Rulings(horizontal, [it for grid in stack for it in grid.rulings.vertical]))


def _connected(rulings: Rulings) -> Iterator[Rulings]:
    """The groups of rulings that touch each other."""
    horizontal, vertical = rulings
    if not (horizontal and vertical):
        return
    y, left, right = np.array(horizontal).T[:, :, None]
    x, top, bottom = np.array(vertical).T
    meets = (left - SNAP <= x) & (x <= right + SNAP) & (top - SNAP <= y) & (y <= bottom + SNAP)
    unvisited = meets.any(axis=1)
    while unvisited.any():
        rows = np.arange(len(horizontal)) == unvisited.argmax()
        columns, fresh = np.zeros(len(vertical), bool), rows
        while fresh.any():  # Breadth first.
            reached = meets[fresh].any(axis=0) & ~columns
            fresh = meets[:, reached].any(axis=1) & ~rows
            rows, columns = rows | fresh, columns | reached
        unvisited &= ~rows
        yield Rulings(
            [horizontal[at] for at in np.flatnonzero(rows)],
            [vertical[at] for at in np.flatnonzero(columns)],
        )


def _edges(along: list[Ruling], across: list[Ruling]) -> list[float]:
    """A table that is open at a side ends where the rulings across it do."""
    positions = {ruling.position for ruling in along}
    first, last = min(positions) - _NARROWEST_OPEN_CELL, max(positions) + _NARROWEST_OPEN_CELL
    ends = min(it.start for it in across), max(it.end for it in across)
    edges: list[float] = []
    for position in sorted(positions.union(end for end in ends if not first < end < last)):
        if not edges or position - edges[-1] > _NARROWEST_CELL:
            edges.append(position)
    return edges


def _drawn(rulings: list[Ruling], edges: list[float], others: list[float]) -> set[tuple[int, int]]:
    """For each stretch of the grid that is drawn, its edge and its place along that edge."""
    middles = [(start + end) / 2 for start, end in pairwise(others)]
    return {
        (bisect_right(edges, ruling.position) - 1, at)
        for ruling in rulings
        for at in range(bisect_left(middles, ruling.start), bisect_right(middles, ruling.end))
    }
