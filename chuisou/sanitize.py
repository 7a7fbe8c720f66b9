"""Text from pages, made so that it can neither steer a terminal nor compute in a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

# Formulas, and phone numbers whose first 0 Excel would drop.
_NOT_TAKEN_AS_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|0\d{9,11}\Z")
_LONGEST_CELL = 32_700


def plain(text: str) -> str:
    return CONTROLS.sub("", text)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """The file must not translate line ends."""
    file.write("\ufeff")  # Without it Excel reads the local code page.
    writer = csv.writer(file)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def cell_text(value: str) -> str:
    """Excel spills a longer cell into the rows below, where a piece could start a formula."""
    text = plain(value)
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        return units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return text


def width_of(text: str) -> int:
    """In a terminal's or a sheet's columns."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value if 2 * len(value) < _LONGEST_CELL and value.isprintable() else cell_text(value)
    return f"'{text}" if text and _NOT_TAKEN_AS_TEXT.match(text) else text
