"""Finding a query's matches in the original text, and the stretch that shows them best."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import TypeAlias

from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.skeletons import LIGATURES, fold_page
from chuisou.index.analysis import is_model_number
from chuisou.search.query.ranking import Marks

Span: TypeAlias = tuple[int, int]

SNIPPET_LENGTH = 100
_LEAD = 16
_END = itemgetter(1)
_SPACES = re.compile(r"[^\S ]")
_FRAGMENT = re.compile(r"[^。！？；\n]*[。！？；\n]\s*|[!-~]+ ?")
_JOINT = r"[-/_# ]?"
_LETTER = r"[a-z\u00c0-\u052f]"


@cache
def _signs() -> dict[str, str]:
    """The single characters that may stand for an atom."""
    return {normalize(each): each for each in LIGATURES} | {"x": "×*"}


def code_pattern(atoms: Sequence[str]) -> str:
    """Matches a Latin word or model number wherever the index would."""
    is_long_number = is_model_number(atoms[0]) and atoms[0][0].isdigit()
    gap = (
        f"(?:{_JOINT}|\\.)"
        if is_long_number and atoms[0].isdecimal() and len(atoms[0]) > 6
        else _JOINT * (is_long_number or len(atoms) > 1)
    )
    spellings = []
    for atom in atoms:
        spelling = gap.join(map(re.escape, atom))
        if atom[0].isdecimal():
            spelling += "0*" if "." in atom else r"(?:\.0+)?"
        elif atom in _signs():
            spelling = f"(?:{spelling}|[{_signs()[atom]}])"
        spellings.append(spelling)
    before = r"(?<!\d)(?<!\d\.)" if atoms[0][0].isdecimal() else f"(?<!{_LETTER})"
    after = r"(?!\.?\d)" if atoms[-1][0].isdecimal() else f"(?!{_LETTER})"
    return before + _JOINT.join(spellings) + after


class _Codes:
    """Finds Latin words and model numbers, the longest first."""

    def __init__(self, codes: Collection[Sequence[str]]) -> None:
        longest_first = sorted(codes, key=lambda atoms: -len("".join(atoms)))
        firsts = {atoms[0][0] + _signs().get(atoms[0], "") for atoms in codes}
        # `re` skips quickly to a pattern's first character, but not if a look-behind precedes it.
        first, whole = (
            re.escape("".join(sorted(firsts))),
            "|".join(map(code_pattern, longest_first)),
        )
        self._pattern = re.compile(f"[{first}](?<=(?=({whole})).)")

    def spans(self, folded: str) -> Iterator[Span]:
        end = 0
        for found in self._pattern.finditer(folded):
            if found.start() >= end:
                yield found.start(), (end := found.end(1))


class Highlighter:
    """Marks one query's matches. Its offsets are those of the original text."""

    def __init__(self, marks: Marks) -> None:
        self._words = [each for each in marks.chinese if len(each) > 1]
        self._lone = [each for each in marks.chinese if len(each) == 1]
        self._characters = marks.characters
        self._codes = _Codes(marks.codes) if marks.codes else None

    def highlights(self, text: str, *, or_characters: bool = False) -> list[Span]:
        """Ascending and apart. A lone character counts only where no word of the query has it."""
        folded = fold_page(text)
        needles = [word for word in self._words if word in folded]
        if self._lone:
            needles += [each for each in self._lone if each not in "".join(needles)]
        spans = _occurrences(needles, folded)
        if self._codes:
            spans += self._codes.spans(folded)
        if or_characters and not spans:
            spans = _occurrences(self._characters, folded)
        return _merged(spans) if len(spans) > 1 else spans

    def snippet(self, text: str, title: str, *, or_characters: bool) -> tuple[str, list[Span], int]:
        """One line of the text, the places of the matches in it, and the first's in the text."""
        spans = self.highlights(text, or_characters=or_characters)
        shown = len(title) if text.startswith(title) else 0  # Many a text starts with its title.
        fresh = spans[bisect_right(spans, shown, key=_END) :] if shown else spans
        first = _best_start(text, fresh or spans)
        start = _tidy_start(text, min(first - _LEAD, len(text) - SNIPPET_LENGTH), first)
        end = start + SNIPPET_LENGTH
        line = text[start:end].replace("\n", " ")
        if not line.isprintable():
            line = _SPACES.sub(" ", line)
        lead, marks = "…" if start else "", []
        shift = len(lead) - start
        for a, b in spans:
            if a >= end:
                break
            if b > start:
                marks.append(((a if a > start else start) + shift, (b if b < end else end) + shift))
        return lead + line + ("…" if end < len(text) else ""), marks, first


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    reach = -1
    for span in sorted(spans):
        start, end = span
        if start > reach:
            merged.append(span)
            reach = end
        elif end > reach:
            merged[-1] = merged[-1][0], (reach := end)
    return merged


def _tidy_start(text: str, start: int, first_match: int) -> int:
    """At a sentence if one starts just after, and otherwise not inside a model number."""
    if start <= 0:
        return 0
    cut = _FRAGMENT.match(text, start - 1, min(first_match, start + _LEAD))
    return max(cut.end(), start) if cut else start


def _occurrences(needles: Collection[str], text: str) -> list[Span]:
    spans = []
    for needle in needles:
        at, size = text.find(needle), len(needle)
        while at >= 0:
            spans.append((at, at + size))
            at = text.find(needle, at + 1)
    return spans


def _best_start(text: str, spans: list[Span]) -> int:
    """Where a window shows the most different matches, and the longest."""
    matches = [text[start:end] for start, end in spans]
    if len(different := set(matches)) == 1:
        return spans[0][0]
    utmost = sum(len(match) ** 2 for match in different)
    best, best_worth, last = 0, 0, 0
    for first, (start, _) in enumerate(spans):
        last = max(last, first + 1)
        while last < len(spans) and spans[last][1] <= start + SNIPPET_LENGTH - _LEAD:
            last += 1
        if (worth := sum([len(match) ** 2 for match in set(matches[first:last])])) > best_worth:
            best, best_worth = start, worth
            if worth == utmost:
                break
    return best
