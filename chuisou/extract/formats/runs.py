"""Runs of formatted text as plain text, in which 10⁶ does not become 106."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from chuisou.extract.tidying import scripts

_SCRIPTS = ("superscript", "subscript")


def join_runs(runs: Iterable[tuple[str, str | None]]) -> str:
    """Each run is a text and its vertical alignment, as Office Open XML names it."""
    parts = [""]
    for is_script, group in groupby(runs, lambda run: run[1] in _SCRIPTS):
        texts: defaultdict[str | None, str] = defaultdict(str)
        for text, alignment in group:
            texts[alignment if is_script else None] += text
        parts.append(
            scripts(parts[-1], *(texts[it] for it in _SCRIPTS)) if is_script else texts[None]
        )
    return "".join(parts)
