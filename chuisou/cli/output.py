"""Printing. Text from pages passes through here, and can neither steer a terminal nor compute."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click
import msgspec

from chuisou.cli.language import t
from chuisou.cli.wording import for_this_workspace
from chuisou.files import replacing
from chuisou.sanitize import CONTROLS, plain, width_of, write_csv


@contextmanager
def results_to(path: Path | None) -> Iterator[None]:
    """Standard output goes to this file meanwhile. An earlier file stays until all is written."""
    if path is None:
        yield
        return
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "replace", write_through=True)
        try:
            with redirect_stdout(text):
                yield
        finally:
            text.detach()


def show(text: str = "") -> None:
    """A line of results."""
    sys.stdout.write(plain(text) + "\n")


def say(text: str) -> None:
    """A line of progress or advice, which may be a `Message` from the library."""
    click.echo(plain(for_this_workspace(t.translate(text))), err=True)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def show_fields(fields: Iterable[tuple[str, str]]) -> None:
    """A label and its value on each line."""
    rows = list(fields)
    width = max(width_of(label) for label, _ in rows) + 2
    for label, value in rows:
        show(padded(label, width) + value)


def show_json(value: Any, indent: int | None = None) -> None:
    text = json.dumps(value, ensure_ascii=False)
    if indent:  # Asked to indent, `json` encodes in Python, and takes five times as long.
        text = msgspec.json.format(text.encode(errors="replace"), indent=indent).decode()
    sys.stdout.write(CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text) + "\n")


def show_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    write_csv(sys.stdout, header, rows)


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Cells that are not strings are aligned right. Nothing is cut short or wrapped."""
    body = list(rows)
    is_right = [any(not isinstance(row[i], str) for row in body) for i in range(len(header))]
    lines = [
        header,
        *([f"{cell:,}" if type(cell) is int else plain(str(cell)) for cell in row] for row in body),
    ]
    widths = [max(width_of(line[i]) for line in lines) for i in range(len(header))]
    for line in lines:
        paddings = (
            " " * (width - width_of(cell)) for cell, width in zip(line, widths, strict=True)
        )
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
