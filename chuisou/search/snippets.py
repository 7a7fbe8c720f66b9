"""Finding a query's matches in the original text, and the stretch that shows them best."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from chuisou.index.analysis import CODE, LATIN_ATOM, atom_term, prepare
from chuisou.search.query import Query

Span: TypeAlias = tuple[int, int]

SNIPPET_LENGTH = 100
_LEAD = 16
_MOST_ATOMS = 16
_LATIN_RUN = re.compile(f"{CODE.pattern}(?: {CODE.pattern})*+")  # `4 KW` answers to 4kW.
_SPACES = re.compile(r"\s")


def highlights(text: str, query: Query) -> list[Span]:
    """Ascending and apart. A lone character counts only where no pair of the query has it."""
    prepared = prepare(text)
    pairs = [pair for pair in query.chinese if len(pair) == 2 and pair in prepared]
    lone = [each for each in query.chinese if len(each) == 1 and each not in "".join(pairs)]
    spans = [(at, at + len(each)) for each in pairs + lone for at in _occurrences(each, prepared)]
    if query.codes:
        spans += _code_spans(prepared, query.codes)
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def _occurrences(needle: str, text: str) -> Iterator[int]:
    at = text.find(needle)
    while at >= 0:
        yield at
        at = text.find(needle, at + 1)


def _code_spans(prepared: str, wanted: set[str]) -> Iterator[Span]:
    beginnings = {code[:size] for code in wanted for size in range(len(code))}
    for code in _LATIN_RUN.finditer(prepared):
        found = list(LATIN_ATOM.finditer(prepared, *code.span()))
        for first, start in enumerate(found):
            joined = ""
            for end in found[first : first + _MOST_ATOMS]:
                joined += atom_term(end[0])
                if joined in wanted:
                    yield start.start(), end.end()
                elif joined not in beginnings:
                    break


def snippet(text: str, query: Query) -> tuple[str, list[Span]]:
    """One line of the text, with the places of the matches in that line."""
    spans = highlights(text, query) or highlights(text, Query(chinese=query.characters))
    start = max(min(_best_start(text, spans) - _LEAD, len(text) - SNIPPET_LENGTH), 0)
    end = start + SNIPPET_LENGTH
    inside = [(max(a, start), min(b, end)) for a, b in spans if a < end and b > start]
    lead = "…" if start else ""
    line = lead + _SPACES.sub(" ", text[start:end]) + ("…" if end < len(text) else "")
    return line, [(a - start + len(lead), b - start + len(lead)) for a, b in inside]


def _best_start(text: str, spans: list[Span]) -> int:
    """Where a window shows the most different matches, and the longest."""
    shown: Counter[str] = Counter()
    best, best_worth, last = 0, 0, 0
    for first, (start, end) in enumerate(spans):
        while last < len(spans) and (
            last <= first or spans[last][1] <= start + SNIPPET_LENGTH - _LEAD
        ):
            shown[text[slice(*spans[last])]] += 1
            last += 1
        worth = sum(len(match) ** 2 for match in shown)
        if worth > best_worth:
            best, best_worth = start, worth
        shown[text[start:end]] -= 1
        if not shown[text[start:end]]:
            del shown[text[start:end]]
    return best
