"""Runs of formatted text as plain text, in which 10⁶ does not become 106."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

_PLAIN = "0123456789+-−()n"
_SCRIPTS = {
    "superscript": ("^", str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ")),
    "subscript": ("_", str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎ₙ")),
}


def join_runs(runs: Iterable[tuple[str, str | None]]) -> str:
    """Each run is a text and its vertical alignment, as Office Open XML names it."""
    return "".join(
        _aligned("".join(text for text, _ in group), alignment)
        for alignment, group in groupby(runs, itemgetter(1))
    )


def _aligned(text: str, alignment: str | None) -> str:
    if alignment not in _SCRIPTS or not any(map(str.isdecimal, text)):
        return text  # People type Qmax and SKF® on one level.
    mark, characters = _SCRIPTS[alignment]
    if set(core := text.strip()) <= set(_PLAIN):
        return text.translate(characters)
    return text.replace(core, f"{mark}({core})")  # Unicode has no raised decimal point.
