"""Segmenting a stream line by line, in memory that does not grow with it."""

from collections.abc import Callable, Iterator
from typing import TextIO

from chuisou.segmenter.segmenter import Segmenter

_PIECE = 1 << 20
_OVERLAP = 1000
"""A longer line is cut in pieces, each at a boundary this far from its end. That changes a word
only within a date, or where overlapping words form a chain of this length."""


def spaced_lines(
    stream: TextIO, segmenter: Segmenter, is_wanted: Callable[[str], bool] | None = None
) -> Iterator[str]:
    """Output to write as it comes: each line's words with a space between, and its line end."""
    carried, gap = "", ""
    while (piece := stream.readline(_PIECE)) or carried:
        text, carried = carried + piece, ""
        ends_line = len(piece) < _PIECE or piece.endswith("\n")
        if not ends_line:
            last = len(text) - _OVERLAP
            split = next(at for at in reversed(segmenter.offsets(text)) if at <= last) or last
            text, carried = text[:split], text[split:]
        words = filter(None, map(str.strip, segmenter.cut(text)))
        line = " ".join(filter(is_wanted, words))
        yield (line and gap + line) + ("\n" if ends_line else "")
        gap = "" if ends_line else gap or (line and " ")
