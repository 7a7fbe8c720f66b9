"""Printing. Text from pages passes through here, and can neither steer a terminal nor compute."""

import csv
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import click

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_LONGEST_CELL = 32_700


def plain(text: str) -> str:
    return _CONTROLS.sub("", text)


def show(text: str = "") -> None:
    """A line of results."""
    sys.stdout.write(plain(text) + "\n")


def say(text: str) -> None:
    """A line of progress or advice."""
    click.echo(plain(text), err=True)


def show_json(value: Any, indent: int | None = None) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    sys.stdout.write(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text) + "\n")


def show_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    sys.stdout.write("\ufeff")  # Without it Excel reads the local code page.
    writer = csv.writer(sys.stdout)
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = plain(value)
    # Excel spills a longer cell into the rows below, where a piece could start a formula.
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return f"'{text}" if _FORMULA.match(text) else text


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells that are not strings are aligned right. Nothing is cut short or wrapped."""
    body = list(rows)
    is_right = [any(not isinstance(row[i], str) for row in body) for i in range(len(header))]
    lines = [
        header,
        *([f"{cell:,}" if type(cell) is int else plain(str(cell)) for cell in row] for row in body),
    ]
    widths = [max(_width(line[i]) for line in lines) for i in range(len(header))]
    for line in lines:
        paddings = (" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            pad + cell if right else cell + pad
            for cell, pad, right in zip(line, paddings, is_right, strict=True)
        )
        show("  ".join(cells).rstrip())


class Figure:
    """A formatted number for a table."""

    def __init__(self, value: float, style: str) -> None:
        self._text = format(value, style)

    def __str__(self) -> str:
        return self._text


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
