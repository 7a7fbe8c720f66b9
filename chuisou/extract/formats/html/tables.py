"""Placing a table's cells as a browser does, and telling a table of values from a page layout."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from chuisou.extract.blocks import Cell, Table

if TYPE_CHECKING:
    from chuisou.extract.formats.html.layout import TextBlock

_WIDEST = 1000  # As in browsers.
_LONGEST_VALUE, _LONGEST_REMARK = 60, 600
_MENU_LINKS = 3
_NUMBER = re.compile(r"\s*(\d{1,6})")
_DATE = re.compile(r"\W*(?:\d{2,4}[-/.年])?\d\d?[-/月]\d\d?\W*(?:\d\d?:[\d:]+)?")


class Grid(NamedTuple):
    """A table of values, which `blocks[start:end]` make up."""

    start: int
    end: int
    table: Table


class _Placed(NamedTuple):
    cell: Cell
    start: int
    end: int
    links: int
    """How many of its blocks are links."""
    holds_layout: bool


class TableBuilder:
    """Is told of one <table>'s rows and cells as the walk passes them."""

    def __init__(self) -> None:
        self.holds_layout = False
        """Set when the present cell turns out to hold a table of values or the page's heading."""
        self.caption = 0, 0
        self._placed: list[_Placed] = []
        self._row, self._column = -1, 0
        self._taken_until: dict[int, int] = {}  # By column, the first row that no span covers.

    def start_row(self) -> None:
        self._row, self._column = self._row + 1, 0

    def end_section(self) -> None:
        """No cell spans beyond its <thead> or <tbody>."""
        for i, placed in enumerate(self._placed if self._taken_until else ()):
            if placed.cell.rows > (left := self._row + 1 - placed.cell.row):
                self._placed[i] = placed._replace(cell=placed.cell._replace(rows=left))
        self._taken_until.clear()

    def add_cell(
        self,
        attributes: Mapping[str, str | None],
        blocks: Sequence["TextBlock"],
        start: int,
        *,
        is_header: bool,
    ) -> None:
        """The cell's text is `blocks[start:]`."""
        while self._taken_until.get(self._column, 0) > self._row:
            self._column += 1
        columns = min(_span(attributes.get("colspan")) or 1, _WIDEST)
        rows = _span(attributes.get("rowspan")) or _WIDEST**2  # 0 means all that follow.
        if rows > 1:
            covered = range(self._column, min(self._column + columns, _WIDEST))
            self._taken_until |= dict.fromkeys(covered, self._row + rows)
        if own := blocks[start : start + _LONGEST_REMARK]:
            text = own[0].text if len(own) == 1 else " ".join(block.text for block in own)
            cell = Cell(self._row, self._column, text, rows, columns, is_header)
            is_layout = self.holds_layout or len(text) > _LONGEST_REMARK
            links = sum(block.is_link for block in own)
            self._placed.append(_Placed(cell, start, len(blocks), links, is_layout))
        self._column += columns
        self.holds_layout = False

    def grids(self, blocks: Sequence["TextBlock"]) -> Iterator[Grid]:
        """Old pages put their rows of values in the same table as their prose and menus."""
        rows = [list(row) for _, row in groupby(self._placed, lambda placed: placed.cell.row)]
        for is_layout, group in groupby(rows, _is_layout):
            if is_layout or not _holds_values(run := list(group)):
                continue
            start, caption = run[0][0].start, ""
            if self.caption[1] == start:
                start = self.caption[0]
                caption = " ".join(block.text for block in blocks[start : self.caption[1]])
            table = Table.of((placed.cell for row in run for placed in row), caption)
            yield Grid(start, run[-1][-1].end, table)


def _span(value: str | None) -> int:
    return int(found[1]) if value and (found := _NUMBER.match(value)) else 1


def _is_layout(row: list[_Placed]) -> bool:
    return any(placed.holds_layout or placed.links >= _MENU_LINKS > len(row) for placed in row)


def _holds_values(rows: list[list[_Placed]]) -> bool:
    """As against one column of text, a menu, or a list of headlines and their dates."""
    cells = [placed for row in rows for placed in row]
    if len({placed.cell.column for placed in cells}) < 2:
        return False
    if max(map(len, rows)) < 2:  # Its other cells are blank values, or only a margin.
        return all(not each.links and len(each.cell.text) <= _LONGEST_VALUE for each in cells)
    values = [each.cell.text for each in cells if not each.links]
    if len(values) < len(cells):
        values = [
            text for text in values if any(map(str.isalnum, text)) and not _DATE.fullmatch(text)
        ]
    if len(rows) == 1:
        return 2 * len(values) >= len(cells) and all(
            each.end - each.start == 1 or len(each.cell.text) <= _LONGEST_VALUE for each in cells
        )
    return 3 * len(values) >= len(cells)
