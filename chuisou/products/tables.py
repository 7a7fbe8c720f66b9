"""Entries from tables.

Every table is read as a header above a line for each product. One with a column for each model is
first turned on its side, and a table of labels and values is such a one with a single column.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from chuisou.extract.blocks import Cell, Table
from chuisou.products.entries import Entry
from chuisou.products.grids import (
    BLANK,
    LINES_SAMPLED,
    Grid,
    Look,
    cells_of,
    grid_of,
    header_depth,
    is_aside,
    is_model_with_words,
    is_title,
    look_of,
    parts,
    turned,
)
from chuisou.products.labels import LONGEST_LABEL, Label, Role, read_label
from chuisou.products.names import name_in
from chuisou.products.quotations import (
    is_one_price_list,
    stated_currency,
    without_letterhead,
    without_terms,
)
from chuisou.products.rows import Fields
from chuisou.products.units import Unit

_LEAST_SCORE = 0.25
_MOST_FIELDS = 500
_LONGEST_GROUP = 6
_LETTERHEAD = 40  # Cells.
_EITHER_WAY = (Role.CORNER, Role.UNIT, Role.ASIDE)
_DECIMAL_COMMA = re.compile(r"\d+,\d")
_GENERIC = re.compile("[参參][数數]|[规規]格|尺寸|性能|指[标標]|[数數][据據]|其[他它]|基本|[:：]")


class _Reading(NamedTuple):
    """One way round."""

    header: Grid
    body: Grid
    labels: list[Label]
    score: float
    """The share of its labels that look like labels."""


class TableReader:
    """Reads a document's tables in order, since one may go on under the header of the last."""

    def __init__(self) -> None:
        self._header: Grid = []

    def forget_header(self) -> None:
        self._header = []

    def read(self, table: Table, units: Sequence[Unit]) -> Iterator[Entry]:
        """`units` are those that the text above states for its lengths, weights and prices."""
        has_commas = any(_DECIMAL_COMMA.fullmatch(cell.text) for cell in table.cells[:2000])
        units = [*units, *stated_currency(cell.text for cell in table.cells[:_LETTERHEAD])]
        for part in parts(without_letterhead(grid_of(table)), is_one_price_list):
            titles = list(takewhile(is_title, part))
            grid = _without_margin(without_terms(part[len(titles) :]))
            if grid and len(grid[0]) > 1:
                caption = next(filter(None, (name_in(row[0].text) for row in titles)), "")
                _, body, labels, score = self._best_reading(grid)
                is_foreign = 2 * sum(label.role is Role.FOREIGN for label in labels) > len(labels)
                if score < _LEAST_SCORE or is_foreign or any(map(_is_misplaced, labels)):
                    continue
                for entry in list(Fields(labels, body, units, has_commas).entries()):
                    entry.caption = entry.caption or caption
                    yield entry

    def _best_reading(self, grid: Grid) -> _Reading:
        across, down = _read(grid), _read(turned(grid))
        has_labels = any(label.is_attribute for label in (*across.labels, *down.labels))
        if not has_labels and self._goes_on(grid):
            return _read([*self._header, *grid])
        self._header = across.header if across.score > down.score else []
        return across if across.score > down.score else down

    def _goes_on(self, grid: Grid) -> bool:
        return bool(self._header) and len(self._header[0]) == len(grid[0])


def _without_margin(grid: Grid) -> Grid:
    """A title may start in a column that is blank below it."""
    return [row[1:] for row in grid] if all(row[0] is BLANK for row in grid) else grid


def _read(grid: Grid) -> _Reading:
    if len(grid[0]) > _MOST_FIELDS:
        return _Reading([], [], [], 0)
    if len(grid) <= _MOST_FIELDS:
        grid = [line for line in grid if not is_aside(line)] or grid
    depth = header_depth(grid)
    header, body = grid[:depth], grid[depth:]
    below = set(body[0] if body else ())  # A cell that reaches the values is no label.
    fields = [[cell for cell in cells_of(it) if cell not in below] for it in turned(header)]
    labels = _labels(fields, header, body) if depth else []
    named = {
        cells[-1]: (cells, label) for cells, label in zip(fields, labels, strict=False) if cells
    }
    merits = [_merit(cells) for cells, label in named.values() if label.role not in _EITHER_WAY]
    # Values do not start with labels. A header alone may have its rows in the next table.
    starts = (line[0].text[:LONGEST_LABEL] for line in body[:LINES_SAMPLED])
    firsts = [read_label(it).is_attribute and not is_model_with_words(it) for it in starts]
    score = sum(merits) / (len(merits) + 0.5) - sum(firsts) / (2 * len(firsts) + 1)
    return _Reading(header, body, labels, score if body or len(named) > 2 else 0)


def _is_misplaced(label: Label) -> bool:
    """A drawing's B under 重量 shows that the header's rows are out of step."""
    return label.usual.dimension == "mass" and bool(re.search(r"[一-鿿] [A-F]$", label.name))


def _merit(cells: list[Cell]) -> float:
    kinds = {look_of(cell.text) for cell in cells}
    return 1 if Look.LABEL in kinds else 0.8 * (Look.SYMBOL in kinds)


def _labels(fields: list[list[Cell]], header: Grid, body: Grid) -> list[Label]:
    """A blank label is the one before it. A title, such as 发动机, heads those after it."""
    labels: list[Label] = []
    group: list[str] = []
    for at, cells in enumerate(fields):
        texts = [cell.text for cell in cells]
        if is_title(whole := [line[at] for line in (*header, *body[:LINES_SAMPLED])]) and body:
            title = whole[0].text
            group = [title] * (len(title) <= _LONGEST_GROUP and not _GENERIC.search(title))
            labels.append(Label("", Role.ASIDE))
        elif any(len(text) > LONGEST_LABEL for text in texts):
            labels.append(Label("", Role.ASIDE))
        elif cells:
            labels.append(read_label(*group, *texts))
        else:
            is_spec = labels and labels[-1].role is Role.SPEC and labels[-1].name
            labels.append(labels[-1] if is_spec else Label("", Role.CORNER))
    return labels
