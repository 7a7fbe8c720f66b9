"""The parts of a document in any format: paragraphs, tables, and where pages or sheets start."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct

_LONGEST_REPEATED = 100


class Paragraph(Struct, frozen=True, array_like=True, tag=0):
    """One line of text, with no tab or line break."""

    text: str
    is_heading: bool = False


class Cell(NamedTuple):
    row: int
    column: int
    """These two count from 0."""
    text: str
    """With no tab or line break."""
    rows: int = 1
    columns: int = 1
    """What it spans."""
    is_header: bool = False


class Table(Struct, frozen=True, array_like=True, tag=1):
    """A grid. Make one with `Table.of`, so that the same table is equal from any format."""

    cells: tuple[Cell, ...]
    """In reading order. A place that none covers is blank."""
    caption: str = ""

    @classmethod
    def of(cls, cells: Iterable[Cell], caption: str = "") -> "Table":
        """Blank cells are dropped, and so are rows and columns in which no text starts."""
        filled = sorted(cell for cell in cells if cell.text)
        rows, columns = (sorted({cell[axis] for cell in filled}) for axis in (0, 1))
        row_of, column_of = ({old: new for new, old in enumerate(it)} for it in (rows, columns))

        def moved(cell: Cell) -> Cell:
            row, column = row_of[cell.row], column_of[cell.column]
            height = 1 if cell.rows == 1 else bisect_left(rows, cell.row + cell.rows) - row
            width = (
                1
                if cell.columns == 1
                else bisect_left(columns, cell.column + cell.columns) - column
            )
            return Cell(row, column, cell.text, height, width, cell.is_header)

        return cls(tuple(map(moved, filled)), caption)

    def grid(self) -> list[list[str]]:
        """Each value in its own column, and again in each row that it spans, if it is short."""
        grid: list[list[str]] = [[] for _ in range(self.cells[-1].row + 1 if self.cells else 0)]
        for cell in self.cells:
            height = cell.rows if len(cell.text) <= _LONGEST_REPEATED else 1
            for row in grid[cell.row : cell.row + height]:
                row += [""] * (cell.column + 1 - len(row))
                row[cell.column] = cell.text
        return grid

    @property
    def text(self) -> str:
        """A line for each row, with tabs between its cells."""
        return "\n".join([*filter(None, [self.caption]), *map("\t".join, self.grid())])


class Location(Struct, frozen=True, array_like=True, tag=2):
    """The blocks from here to the next of these are on this page or sheet, of this packed file."""

    page: int = 0
    """From 1."""
    sheet: str = ""
    file: str = ""

    @property
    def text(self) -> str:
        return ""


Block: TypeAlias = Paragraph | Table | Location


def text_of(blocks: Iterable[Block]) -> str:
    return "\n".join(filter(None, (block.text for block in blocks)))


def locations_in(blocks: Iterable[Block]) -> Iterator[tuple[int, Location]]:
    """Each with its offset in the blocks' text."""
    offset = 0
    for block in blocks:
        if isinstance(block, Location):
            yield offset, block
        elif text := block.text:
            offset += len(text) + 1
