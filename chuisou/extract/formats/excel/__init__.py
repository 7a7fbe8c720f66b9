"""Excel workbooks. Calamine reads the stored values; it runs no macro and computes no formula.

It leaves out how they look, by which 0.13 is 13% and 106 is 10⁶. `xlsx` and `xls` add that.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import cast

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from chuisou.extract.blocks import Cell
from chuisou.extract.document import Document, NotReadable, one_line
from chuisou.extract.formats.excel import xls, xlsx
from chuisou.extract.formats.excel.appearance import Appearance
from chuisou.extract.formats.excel.values import shown
from chuisou.extract.formats.registry import ZIP_SIGNATURES
from chuisou.extract.formats.sheets import Sheet, document_of, filled
from chuisou.extract.formats.unpacking import needs_password
from chuisou.extract.tidying import tidy
from chuisou.messages import english
from chuisou.reasons import Reason

MOST_PLACES = 20_000_000
"""Between a sheet's first value and its last. Calamine takes 32 bytes for each, blank or not."""


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    return document_of(sheets(body), url)


def sheets(body: bytes) -> Iterator[Sheet]:
    """Hidden ones too."""
    appearances = (xlsx if body.startswith(ZIP_SIGNATURES) else xls).appearances(body)
    name = ""
    try:
        with CalamineWorkbook.from_filelike(BytesIO(body)) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                if sheet.height * sheet.width > MOST_PLACES:
                    raise _too_wide(name)
                look = appearances.pop(name, Appearance())
                yield Sheet(name, filled(_cells(sheet, look)), look.links, look.notes)
    except PasswordError as error:
        raise needs_password() from error
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise _too_wide(name) from error
        detail = english("not_an_excel_workbook", cause=one_line(str(error), 200))
        raise NotReadable(Reason.UNREADABLE_FILE, detail) from error


def _too_wide(name: str) -> NotReadable:
    detail = english("sheet_spreads_too_far", sheet=one_line(name), most=MOST_PLACES)
    return NotReadable(Reason.TOO_LARGE, detail)


def _cells(sheet: CalamineSheet, look: Appearance) -> Iterator[Cell]:
    top, left = sheet.start or (0, 0)
    spans = {
        first: (last[0] - first[0] + 1, last[1] - first[1] + 1)
        for first, last in sheet.merged_cell_ranges
    }
    covered: dict[int, int] = {}  # By column, the first row below a merged cell.
    grid = sheet.to_python(preserve_errors=True)
    for row, values in enumerate(cast("list[list[object]]", grid), top):
        is_header = any(row in rows for rows in look.header_rows)
        for column, value in enumerate(values, left):
            # A merged cell may hide values under it, which its author cannot see.
            if value == "" or covered.get(column, 0) > row:
                continue
            place = row, column
            text = look.texts.get(place) or shown(value, look.number_formats.get(place, ""))
            if span := spans.get(place):
                right = min(column + span[1], left + len(values))
                covered.update(dict.fromkeys(range(column, right), row + span[0]))
            yield Cell(row, column, tidy(text), *(span or (1, 1)), is_header)
