"""Sheets of cells, from a workbook or a CSV file, as a document."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from chuisou.extract.blocks import Block, Cell, Location, Paragraph, Table
from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats.assembly import LONGEST_HEADING, assemble
from chuisou.extract.tidying import tidy
from chuisou.messages import english
from chuisou.reasons import Reason

MOST_CELLS = 3_000_000
"""That hold a value, in one sheet."""

Place: TypeAlias = tuple[int, int]
"""A row and a column, from 0."""


class Sheet(NamedTuple):
    """Its cells are in reading order, at the rows and columns where its author sees them."""

    name: str
    cells: list[Cell]
    links: Mapping[Place, str] = {}
    notes: Sequence[str] = ()
    """The text outside its cells: text boxes, comments, and what is printed in its margins."""


def filled(cells: Iterable[Cell]) -> list[Cell]:
    found = list(islice((cell for cell in cells if cell.text), MOST_CELLS + 1))
    if len(found) > MOST_CELLS:
        raise NotReadable(Reason.TOO_LARGE, english("sheet_has_too_many_values", most=MOST_CELLS))
    return found


def document_of(sheets: Iterable[Sheet], url: str) -> Document:
    blocks: list[Block] = []
    for sheet in sheets:
        content: list[Block] = [Table.of(sheet.cells)] if sheet.cells else []
        content += map(Paragraph, filter(None, map(tidy, sheet.notes)))
        if content and sheet.name:
            blocks.append(Location(sheet=tidy(sheet.name)))
        blocks += content
    tables = (block for block in blocks if isinstance(block, Table))
    return assemble(next(map(_heading, tables), ""), blocks, url)


def _heading(table: Table) -> str:
    """A line that stands alone above the columns."""
    first, *rest = table.cells
    stands_alone = any(cell.column for cell in rest) and rest[0].row > first.row
    return first.text if stands_alone and len(first.text) <= LONGEST_HEADING else ""
