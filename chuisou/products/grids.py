"""A table as a grid that can be turned on its side, and cut into the tables that it holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import TypeAlias

from chuisou.extract.blocks import Cell, Table
from chuisou.products.labels import LONGEST_LABEL, Role, is_unit, read_label
from chuisou.products.names import looks_like_model
from chuisou.products.values import quantities_of

Line: TypeAlias = Sequence[Cell]
Grid: TypeAlias = Sequence[Line]
"""Rows or columns, all of one length. A cell is in each place that it spans."""

BLANK = Cell(-1, -1, "")
LINES_SAMPLED = 30
_CODE = re.compile(r"(?!DN|[AD]C|H[RBV])[A-Z]+-?\d[-\d][-A-Z\d./]*")  # Quick, for the commonest.
_MOST_PLACES = 20_000_000
_DEEPEST_HEADER = 5
_CELLS_SAMPLED = 60
_LONGEST_NAME = 14  # In Chinese characters. More make a sentence.


class Look(Enum):
    NUMBER = auto()
    LABEL = auto()
    """A known attribute, or a word such as 型号."""
    SYMBOL = auto()
    """A unit, or the letter of a dimension in a drawing."""
    TEXT = auto()


@lru_cache(maxsize=1 << 14)
def look_of(text: str) -> Look:
    if text.replace(".", "", 1).isdecimal():
        return Look.NUMBER
    if len(text) > LONGEST_LABEL or _CODE.fullmatch(text):
        return Look.TEXT
    if is_unit(text):
        return Look.SYMBOL
    label = read_label(text)
    is_known = label.is_attribute or label.role is not Role.SPEC
    if is_model_with_words(text):
        return Look.TEXT
    if text[0].isalpha() and label.is_symbol and not is_known:
        return Look.SYMBOL
    if quantities_of(text) and not (is_known and text[0] > "\u4dff"):
        return Look.NUMBER
    is_short = sum(map("\u4dff".__lt__, label.name)) <= _LONGEST_NAME
    return Look.LABEL if (is_known or text[-1] in ":：") and is_short else Look.TEXT


def is_model_with_words(text: str) -> bool:
    """KD-12大功率 ends as an attribute does."""
    return bool(_CODE.match(text)) and not (text.isascii() or read_label(text).units)


def grid_of(table: Table) -> Grid:
    height = table.cells[-1].row + 1 if table.cells else 0
    width = max((cell.column + cell.columns for cell in table.cells), default=0)
    if height * width > _MOST_PLACES:
        return []
    grid = [[BLANK] * width for _ in range(height)]
    for cell in table.cells:
        for row in grid[cell.row : cell.row + cell.rows]:
            row[cell.column : cell.column + cell.columns] = [cell] * cell.columns
    return grid


def turned(grid: Grid) -> Grid:
    return list(zip(*grid, strict=True))


def cells_of(line: Line) -> list[Cell]:
    """Each once, and no blanks."""
    return [cell for cell in dict.fromkeys(line) if cell is not BLANK]


def looks(line: Line) -> Counter[Look]:
    return Counter(look_of(cell.text) for cell in cells_of(line[:_CELLS_SAMPLED]))


def is_title(line: Line) -> bool:
    """One cell across the table, or alone at its start."""
    first = line[0]
    is_alone = first is not BLANK and all(cell is first or cell is BLANK for cell in line)
    return is_alone and len(line) > 1 and (first is line[1] or first.rows == 1)


def is_aside(line: Line) -> bool:
    """A line of serial numbers, remarks or test methods. A header may start with 序号 too."""
    text = line[0].text
    return (
        0 < len(text) < LONGEST_LABEL
        and read_label(text).role is Role.ASIDE
        and 2 * _known(counts := looks(line[1:])) < counts.total()
    )


def header_depth(grid: Grid) -> int:
    """How many lines are labels and units, before the first of values."""
    if 3 * looks(grid[0])[Look.NUMBER] > len(cells_of(grid[0])):
        return 0
    for depth in range(1, min(len(grid) - 1, _DEEPEST_HEADER) + 1):
        if depth == len(grid) - 1 or not _is_subheader(*grid[depth - 1 : depth + 2]):
            return depth
    return 1


def _is_subheader(above: Line, line: Line, below: Line) -> bool:
    """By its own cells: they are labels or units, or words under cells that span."""
    own = [
        it
        for over, it, under in zip(above, line, below, strict=True)
        if over is not it is not under
    ]
    counts, spanning = (
        looks(own),
        sum(over is it is not BLANK for over, it in zip(above, line, strict=True)),
    )
    if is_title(line) or not counts:
        return bool(spanning) and not is_title(line)
    if 2 * _known(counts) > counts.total() and 3 * counts[Look.NUMBER] <= _known(counts):
        return True
    has_values = counts[Look.NUMBER] or any(looks_like_model(cell.text) for cell in own)
    is_under_corner = line[0] is above[0] is not BLANK and look_of(line[0].text) is Look.LABEL
    return is_under_corner or (bool(spanning) and not has_values)


def _known(counts: Counter[Look]) -> int:
    return counts[Look.LABEL] + counts[Look.SYMBOL]


def parts(grid: Grid, is_one: Callable[[Grid], bool]) -> Iterator[Grid]:
    """The tables that stand above or beside each other in one. Some rows are known to be one."""
    for rows in chain.from_iterable(_cut(half, fewest_labels=3) for half in _halves(grid)):
        columns = turned([row for row in rows if not is_title(row)])
        blocks = list(_cut(columns, fewest_labels=2)) if columns and not is_one(rows) else []
        yield from map(turned, blocks) if len(blocks) > 1 else [rows]


def _halves(grid: Grid) -> list[Grid]:
    """A long list may be set in two, each half under the same header and with its own titles."""
    header = [cell.text for cell in grid[0]] if grid else []
    half = len(header) // 2
    is_repeated = half > 1 and header[:half] == header[half:] and len(set(header)) > 1
    if not (is_repeated and look_of(header[0] or "-") is Look.LABEL):
        return [grid]
    return [[row[:half] for row in grid], [row[half:] for row in grid]]


def _cut(lines: Grid, fewest_labels: int) -> Iterator[Grid]:
    """Before each header that follows values, and each repeat of the first two labels."""
    places = [at for at, line in enumerate(lines) if not is_title(line)]
    starts, opening, first_values = [0], [lines[at][0].text for at in places[:2]], -1
    for number, (at, after) in enumerate(pairwise(places)):
        line, following = lines[at], lines[after]
        is_repeat = number > 1 and [line[0].text, following[0].text] == opening
        is_new = (
            0 <= first_values < number
            and line[0] is not lines[at - 1][0]
            and (
                (is_repeat and look_of(opening[0] or "-") is Look.LABEL)
                or _is_header(lines[at - 1], line, following, fewest_labels)
            )
        )
        if is_new:
            starts.append(at - is_title(lines[at - 1]))
        if is_new or (first_values < 0 and not is_aside(line)):
            ahead = places[number : number + _DEEPEST_HEADER + 2]
            first_values = number + header_depth([lines[each] for each in ahead])
    yield from (lines[start:end] for start, end in pairwise([*starts, len(lines)]) if end > start)


def _is_header(before: Line, line: Line, after: Line, fewest_labels: int) -> bool:
    """Different labels and no numbers, unless the lines beside it start with labels too."""
    if any(cell.text[:1].isdecimal() for cell in islice(line, _CELLS_SAMPLED)):
        return False
    counts, texts = looks(line), {cell.text for cell in cells_of(line[:_CELLS_SAMPLED])}
    is_labels = min(_known(counts), len(texts)) >= fewest_labels and not counts[Look.NUMBER]
    is_corner = read_label(line[0].text[:LONGEST_LABEL]).role not in (Role.SPEC, Role.UNIT)
    if not is_labels or 5 * _known(counts) < 3 * counts.total():
        return False
    is_among_labels = Look.LABEL in (look_of(each[0].text or "-") for each in (before, after))
    return is_corner or (counts[Look.LABEL] > 1 and not is_among_labels)
