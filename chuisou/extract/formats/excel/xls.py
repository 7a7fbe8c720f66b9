"""The appearance of the sheets in an Excel 97-2003 workbook."""

from io import StringIO
from itertools import pairwise

import xlrd

from chuisou.extract.formats.excel.appearance import Appearance
from chuisou.extract.formats.runs import join_runs
from chuisou.extract.formats.unpacking import needs_password

_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")  # An .xlsx or .docx with a password.
_ESCAPEMENTS = {1: "superscript", 2: "subscript"}


def appearances(body: bytes) -> dict[str, Appearance]:
    """By sheet name."""
    try:
        book = xlrd.open_workbook(
            file_contents=body,
            logfile=StringIO(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
        return {sheet.name: _appearance(book, sheet) for sheet in book.sheets()}
    except Exception as error:
        # Calamine takes an encrypted file for one of no known format.
        if "encrypted" in str(error) or _ENCRYPTED_PACKAGE in body:
            raise needs_password() from error
        return {}  # xlrd is stricter than Calamine, which will read the values or say why not.


def _appearance(book: xlrd.Book, sheet: xlrd.sheet.Sheet) -> Appearance:
    look = Appearance(notes=[note.text for note in sheet.cell_note_map.values()])
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_NUMBER:
                key = book.xf_list[sheet.cell_xf_index(row, column)].format_key
                look.number_formats[row, column] = book.format_map[key].format_str or ""
    for place, runs in sheet.rich_text_runlist_map.items():
        text = str(sheet.cell_value(*place))
        starts = [(0, book.xf_list[sheet.cell_xf_index(*place)].font_index), *runs, (len(text), 0)]
        look.texts[place] = join_runs(
            (text[start:end], _ESCAPEMENTS.get(book.font_list[font].escapement))
            for (start, font), (end, _) in pairwise(starts)
        )
    look.links = {(it.frowx, it.fcolx): str(it.url_or_path) for it in sheet.hyperlink_list}
    return look
