"""A quotation's items, apart from the letterhead above them and the totals and terms below."""

import re
from collections.abc import Iterable

from chuisou.extract.blocks import Cell
from chuisou.products.attributes import TEXT
from chuisou.products.grids import BLANK, LINES_SAMPLED, Grid, Line, cells_of, is_title
from chuisou.products.labels import LONGEST_LABEL, Label, Role, read_label
from chuisou.products.units import Unit, clean, unit_named

_TOTAL_OR_TERM = re.compile(r"(?i)[合小总總] *[计計]|total\b|[^\d:：]{2,8}[:：]")
_CURRENCY = re.compile(r"(?:单位|币种|货币) ?: ?(?:人民币)?[ (]?(万元|元|美元|欧元|USD|EUR)")


def without_letterhead(grid: Grid) -> Grid:
    """Its titles stay. A table with no prices, or with specifications above them, is left whole."""
    headers = (at for at, row in enumerate(grid[:LINES_SAMPLED]) if _goods_column(row) is not None)
    above = grid[: next(headers, 0)]
    if any(_names_goods(cell) or _is_measured(cell) for row in above for cell in row):
        return grid
    return [*filter(is_title, above), *grid[len(above) :]]


def is_one_price_list(grid: Grid) -> bool:
    """And not several side by side."""
    header = next((row for row in grid if not is_title(row)), [])
    texts = [cell.text for cell in cells_of(header)]
    return len(set(texts)) == len(texts) and _goods_column(header) is not None


def without_terms(grid: Grid) -> Grid:
    """If its first row is the header of a price list."""
    if not grid or (column := _goods_column(grid[0])) is None:
        return grid
    return [row for row in grid if not _is_term(row, grid[0], column)]


def stated_currency(lines: Iterable[str]) -> list[Unit]:
    """That of the prices which state none, as by 单位：万元."""
    found = (_CURRENCY.search(clean(line)) for line in lines if ":" in line or "：" in line)
    return [unit for match in found if match and (unit := unit_named(match[1]))][:1]


def _goods_column(row: Line) -> int | None:
    """Where a header has the model or name, if it has a price too and no values."""
    if len(row) > LINES_SAMPLED or not any("价" in it.text or "價" in it.text for it in row):
        return None
    if any(cell.text[:1].isdecimal() for cell in row) or not any(_label(it).is_price for it in row):
        return None
    return next((at for at, cell in enumerate(row) if _names_goods(cell)), None)


def _label(cell: Cell) -> Label:
    return read_label(cell.text[:LONGEST_LABEL])


def _names_goods(cell: Cell) -> bool:
    return _label(cell).role in (Role.MODEL, Role.NAME)


def _is_measured(cell: Cell) -> bool:
    """It labels a quantity, other than the prices and periods that a letterhead speaks of."""
    label = _label(cell)
    return label.is_attribute and label.usual.dimension not in ("", TEXT.dimension, "time", "price")


def _is_term(row: Line, header: Line, column: int) -> bool:
    first = row[0]
    if first is BLANK or first is header[0] or is_title(row):
        return False
    lacks_a_number = header[0].text == "序号" and not re.search(r"\d", first.text)
    is_wide = row[column].columns > header[column].columns
    is_header = first.text == header[0].text
    return not is_header and bool(lacks_a_number or is_wide or _TOTAL_OR_TERM.match(first.text))
