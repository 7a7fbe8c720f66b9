"""Results as an Excel workbook: numbers as numbers, links as links, and all else as text."""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO
from urllib.parse import quote

from chuisou.errors import InputError
from chuisou.messages import Message
from chuisou.sanitize import cell_text, width_of

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# Excel's own limits.
_MOST_ROWS = 1_048_575
_MOST_LINKS = 65_530
_LONGEST_LINK = 2_079

_ROWS_MEASURED = 200
_NARROWEST, _WIDEST = 8, 50


def write_workbook(file: BinaryIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """One sheet, with its header frozen. No cell is ever a formula."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, links, widths = book.add_worksheet(), 0, list(map(width_of, header))
        # A text format keeps a phone's first 0, and a cell that is edited from becoming a formula.
        text, bold = (book.add_format({"num_format": "@", "bold": it}) for it in (False, True))
        for column, name in enumerate(header):
            sheet.write_string(0, column, cell_text(name), bold)
        number = 0
        for number, row in enumerate(rows, 1):
            if number > _MOST_ROWS:
                raise InputError(Message("sheet_has_too_many_rows", n=_MOST_ROWS))
            for column, value in enumerate(row):
                if isinstance(value, int | float):
                    sheet.write_number(number, column, value)
                elif _is_link(value) and (links := links + 1) <= _MOST_LINKS:
                    sheet.write_url(number, column, value)
                elif value:
                    sheet.write_string(number, column, cell_text(value), text)
                if number <= _ROWS_MEASURED:
                    widths[column] = max(widths[column], width_of(str(value)[:_WIDEST]))
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(max(width + 3, _NARROWEST), _WIDEST))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(header) - 1)


def _is_link(value: Any) -> bool:
    """Only to the web, since a record's id may name any program."""
    is_web = isinstance(value, str) and value.startswith(("http://", "https://"))
    return (
        is_web
        and value.isprintable()
        and len(quote(value, safe="%/:")) <= _LONGEST_LINK
        and " " not in value
    )
