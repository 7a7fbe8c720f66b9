"""From the words in each box of a grid to a table, however that grid was found."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from chuisou.extract.blocks import Cell, Table
from chuisou.extract.geometry.lines import line_of, rows_of, unwrap
from chuisou.extract.geometry.words import Word

_VALUE = re.compile(r"[-−+±≤≥<>~Φφø⌀Ø¥￥$ ]*\d[^，。；、]{0,20}(?<![-~～/×*,])|[-—–/]+")
_LIST_ITEM = re.compile(r"\d\d?[.)、）] ?[^\d ]")
_MOST_ROWS_UNDER_A_LABEL = 3


class Box(NamedTuple):
    """A place in a grid, and the words that lie in it."""

    row: int
    column: int
    rows: int
    columns: int
    words: list[Word]


def is_value(text: str) -> bool:
    """Whether it is a whole quantity, or the dash that stands for none."""
    return bool(_VALUE.fullmatch(text)) and not _LIST_ITEM.match(text)


def table_of(boxes: list[Box], height: int) -> Table:
    """Where rulings part only groups of rows, each line of values becomes a row of its own."""
    filled = [(box, list(map(line_of, rows_of(box.words)))) for box in boxes if box.words]
    stacks: defaultdict[int, list[list[Word]]] = defaultdict(list)
    for box, lines in filled:
        if box.rows == 1:
            stacks[box.row].append(lines)
    baselines = [_inner_rows(stacks[row]) for row in range(height)]
    starts = [0, *accumulate(len(inner) or 1 for inner in baselines)]
    cells = []
    for box, lines in filled:
        start, end = starts[box.row], starts[box.row + box.rows]
        inner = baselines[box.row] if box.rows == 1 else []
        for row, rows, part in _shared_out(lines, inner) or [(0, end - start, lines)]:
            text = unwrap(line.text for line in part)
            cells.append(Cell(start + row, box.column, text, rows, box.columns))
    return Table.of(cells)


def _inner_rows(stacks: list[list[Word]]) -> list[float]:
    """The baselines of the rows within one band of the grid. None if its cells only wrap."""
    of_values = [
        lines for lines in stacks if len(lines) > 1 and all(is_value(it.text) for it in lines)
    ]
    counts = Counter(map(len, stacks))
    tallest = max(of_values, key=len, default=[])
    # One column of values is evidence only if every other has as many lines.
    is_sure = len(of_values) > 1 or (len(stacks) > 1 and counts[len(tallest)] == len(stacks))
    if not (tallest and is_sure):
        return []
    return [row[0].baseline for row in rows_of(line for lines in of_values for line in lines)]


def _shared_out(lines: list[Word], baselines: list[float]) -> list[tuple[int, int, list[Word]]]:
    """Each line goes to the nearest row. Empty if the lines are one label for all the rows."""
    if not baselines:
        return []
    nearest = [_nearest(baselines, line.baseline) for line in lines]
    is_level = all(
        abs(baselines[row] - line.baseline) < 0.3 * line.size
        for row, line in zip(nearest, lines, strict=True)
    )
    is_label = len(lines) == 1 and len(baselines) <= _MOST_ROWS_UNDER_A_LABEL
    if is_label or (not is_level and len(lines) < len(baselines) and len(lines) <= 2):
        return []
    return list(_by_row(nearest, lines))


def _by_row(rows: list[int], lines: list[Word]) -> Iterator[tuple[int, int, list[Word]]]:
    parts: defaultdict[int, list[Word]] = defaultdict(list)
    for row, line in zip(rows, lines, strict=True):
        parts[row].append(line)
    return ((row, 1, part) for row, part in parts.items())


def _nearest(positions: list[float], position: float) -> int:
    after = min(bisect_left(positions, position), len(positions) - 1)
    return min(max(after - 1, 0), after, key=lambda at: abs(positions[at] - position))
