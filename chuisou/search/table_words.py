"""A table of results in its reader's language, for a workbook. CSV is for programs, and stays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from chuisou.messages import Catalogue, Message

# Their cells are our own words. All other cells are the pages' words, or numbers.
_OUR_COLUMNS = ("attribute", "item", "kind", "match", "reason", "status")


def translated(
    t: Catalogue, header: Sequence[str], rows: Iterable[Iterable[Any]]
) -> tuple[list[str], Iterator[list[Any]]]:
    def said(word: str) -> str:
        if isinstance(word, Message):
            return t.translate(word)
        return getattr(t, f"table_{word.replace(' ', '_')}", None) or t.reason(word)

    def translate(row: Iterable[Any]) -> list[Any]:
        cells = zip(header, row, strict=True)
        return [said(cell) if name in _OUR_COLUMNS else cell for name, cell in cells]

    return list(map(said, header)), map(translate, rows)
