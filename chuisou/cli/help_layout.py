"""Laying out help. Click counts characters, but a Chinese one takes two columns and no spaces."""

import re
from collections.abc import Iterable

import click

from chuisou.cli.language import t
from chuisou.cli.output import padded
from chuisou.sanitize import width_of

_NARROWEST_TERMS = 12
# A line may break after a space or a Chinese character, but not inside [a note] or `a command`, nor
# between a word and its punctuation.
_UNBREAKABLE = r"[（“《]*(?:\[[^\]]*\]|`[^`]*`|[!-~]+|\S)[，。、；：？！）”》,.]*\s*"


def wrap(text: str, width: int) -> list[str]:
    """As in Click, a line that starts with a backspace is left whole."""
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        whole = paragraph.startswith("\b")
        for piece in [paragraph[1:]] if whole else re.findall(_UNBREAKABLE, paragraph):
            if lines[-1] and width_of(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]


class HelpLayout(click.HelpFormatter):
    def write_heading(self, heading: str) -> None:
        self.write(t("heading_line", heading=heading) + "\n")

    def write_text(self, text: str) -> None:
        self._write_beside(" " * self.current_indent, text)

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 26, col_spacing: int = 2
    ) -> None:
        rows, indent = list(rows), " " * self.current_indent
        widths = (width_of(term) for term, _ in rows)
        column = max([_NARROWEST_TERMS, *(width for width in widths if width <= col_max)])
        for term, text in rows:
            if is_long := width_of(term) > column:
                self.write(f"{indent}{term}\n")
            self._write_beside(indent + padded("" if is_long else term, column + col_spacing), text)

    def _write_beside(self, margin: str, text: str) -> None:
        for line in wrap(text, self.width - width_of(margin)):
            self.write(f"{margin}{line}\n")
            margin = " " * width_of(margin)
