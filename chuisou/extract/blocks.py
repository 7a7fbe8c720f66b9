"""The parts of a document in any format: paragraphs, tables, and where pages or sheets start."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from msgspec import Struct, msgpack

from chuisou.zstandard import zstd

UNSURE = "〓"
"""Stands for what could not be read with confidence from a picture. Printers use it so."""

_LONGEST_REPEATED = 100


class Paragraph(Struct, frozen=True, array_like=True, tag=0):
    """One line of text, with no tab or line break."""

    text: str
    is_heading: bool = False
    is_aside: bool = False
    """By the look of its page, it is boilerplate. It is no part of the document's text."""
    is_link: bool = False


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

    def rows(self) -> list[list[Cell]]:
        """As HTML lists them: each cell in its first row, with blank ones for the gaps."""
        rows: list[list[Cell]] = [[] for _ in range(self.cells[-1].row + 1 if self.cells else 0)]
        taken_until: dict[int, int] = {}  # By column, the first row that no cell covers.
        for cell in self.cells:
            row = rows[cell.row]
            gap = range(row[-1].column + row[-1].columns if row else 0, cell.column)
            row += (Cell(cell.row, at, "") for at in gap if taken_until.get(at, 0) <= cell.row)
            row.append(cell)
            covered = range(cell.column, cell.column + cell.columns)
            taken_until |= dict.fromkeys(covered, cell.row + cell.rows)
        return rows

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
    picture: int = 0
    """The id of the stored picture that they were read from, if they were."""

    @property
    def text(self) -> str:
        return ""


Block: TypeAlias = Paragraph | Table | Location

_DECODER = msgpack.Decoder(tuple[Block, ...])
_LOCATIONS_DECODER = msgpack.Decoder(list[tuple[int, Location]])


def own_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    return (block for block in blocks if not (isinstance(block, Paragraph) and block.is_aside))


def text_of(blocks: Iterable[Block]) -> str:
    return "\n".join(filter(None, (block.text for block in own_blocks(blocks))))


def pack(blocks: Sequence[Block]) -> bytes:
    """As they pass between processes and lie in the store."""
    return zstd.compress(msgpack.encode(blocks), 1)


def unpack(packed: bytes) -> tuple[Block, ...]:
    return _DECODER.decode(zstd.decompress(packed)) if packed else ()


def pack_locations(blocks: Iterable[Block]) -> bytes:
    """Each with its offset in the blocks' text. A hit needs these, and none of the rest."""
    found, offset = [], 0
    for block in blocks:
        if isinstance(block, Location):
            found.append((offset, block))
        elif text := block.text:
            offset += len(text) + 1
    return msgpack.encode(found) if found else b""


def unpack_locations(packed: bytes) -> list[tuple[int, Location]]:
    return _LOCATIONS_DECODER.decode(packed) if packed else []


def whole_text(blocks: Iterable[Block]) -> str:
    """With the boilerplate, which is where a page names its seller."""
    return "\n".join([block.text for block in blocks])
