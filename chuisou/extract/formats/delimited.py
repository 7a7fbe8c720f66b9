"""CSV and TSV, with whichever separator the spreadsheet that saved them uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from chuisou.extract.blocks import Cell
from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats.sheets import Sheet, document_of, filled
from chuisou.extract.tidying import tidy
from chuisou.files import as_text
from chuisou.messages import english
from chuisou.reasons import Reason

_SEPARATORS = "\t;,|"  # Of two that fit equally, the first is less likely to be part of a value.
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?\W*?\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="(.*)"')  # How exports stop Excel from dropping the zeros of 0012.
_SAMPLE_ROWS = 200
_END = "\uffff"


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    return document_of(sheets(body), url)


def sheets(body: bytes) -> list[Sheet]:
    text = as_text(io.BytesIO(body)).read().lstrip("\ufeff")
    if stated := _STATED_SEPARATOR.match(text):
        text, separator = "\n" + text[stated.end() :], stated[1]
    else:
        sample = list(islice(io.StringIO(text), _SAMPLE_ROWS))
        separator = max(_SEPARATORS, key=lambda each: _even_rows(sample, each))
    cells = (
        Cell(row, column, tidy(kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(value)) else value))
        for row, values in enumerate(_rows(io.StringIO(text), separator))
        for column, value in enumerate(values)
    )
    return [Sheet("", filled(cells))]


def _even_rows(lines: list[str], separator: str) -> tuple[int, int]:
    """How many rows it splits into the same number of columns, and that number.

    `csv.Sniffer` gives up at a title or note above the table.
    """
    widths: Counter[int] = Counter()
    with suppress(NotReadable):
        for row in _rows(lines, separator):
            widths[len(row)] += len(row) > 1
    return max(((rows, width) for width, rows in widths.items() if rows), default=(0, 0))


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """An open quotation mark would make one cell of all that follows, which the end mark shows."""
    reader, start = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            start = reader.line_num + 1
            yield row
    detail = english("csv_quote_is_never_closed", line=start, most=csv.field_size_limit())
    raise NotReadable(Reason.UNREADABLE_FILE, detail)
