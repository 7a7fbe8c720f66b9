"""What differs within a line: a number, a date or some words, each with the text around it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from chuisou.ingest.changes.alignment import between, common_ends, matches

NUMBER, DATE = "\x01", "\x02"
"""What stands for each in a line's shape."""

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_HAN_DIGIT = "[〇零一二三四五六七八九十]"
_PART_OF_A_DATE = (
    r"(?:19|20)\d\d ?[-/.年] ?\d\d? ?(?:[-/.月] ?\d\d?(?!\d)[日号T]?|月)"
    r"|\d\d?[-/.]\d\d?[-/.]20\d\d|\d\d?月\d\d?[日号]"
    r"|\d\d?:\d\d(?::\d\d)?(?!\d)(?: ?[AaPp][Mm])?|\d\d?[时点]\d\d?分(?:\d\d?秒)?"
    rf"|{_MONTH}\.? \d\d?,? \d{{4}}|\d\d? {_MONTH},? \d{{4}}"
    rf"|(?:{_HAN_DIGIT}{{4}}年)?{_HAN_DIGIT}{{1,2}}月{_HAN_DIGIT}{{1,3}}日"
    r"|(?:星期|周)[一二三四五六日天]|(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"
    r"|\d{1,3} ?(?:秒|分钟|小时|天|周|个月)前|\d{1,3} [a-z]{3,7} ago|刚刚|[昨前]天"
)
_VALUE = re.compile(
    rf"(?P<date>(?:{_PART_OF_A_DATE})(?:[ ,]{{0,2}}(?:[上下]午 ?)?(?:{_PART_OF_A_DATE})){{0,3}})"
    rf"|[{NUMBER}{DATE}]"
    r"|\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:万|(?:[kK]|(?<=\.\d)w)(?![A-Za-z]))?"
)
_CLAUSE = re.compile(r"[^\s，。；！？、|（）()]*(?:[\s，。；！？、|（）()]|$)")
_CONTEXT, _LONGEST_VALUE = 24, 24


class Edit(NamedTuple):
    """One stretch of a line. The text on its two sides is that of the new line."""

    old: str
    new: str
    kind: str
    """NUMBER, DATE, or empty for words."""
    start: int
    old_start: int
    left: str
    right: str
    heads: str = ""
    """In a short cell, the first cell of its row and that of its column, a line each."""
    lead: str = ""
    """Of words, the text before the clause in which they start."""


def shape_of(text: str) -> str:
    """What stays of a line when its numbers and dates change."""
    return _VALUE.sub(_placeholder, text)


def edits_between(old: str, new: str, header: Sequence[str] = ()) -> list[Edit]:
    """Clause by clause, so that a counter does not hide the word that changed beside it."""
    before, after = _Clauses(old), _Clauses(new)
    ends = [*(tab.start() for tab in re.finditer("\t", new)), len(new)]

    def edit(was: range, now: range, kind: str = "", clause: int = 0) -> Edit:
        column = bisect_left(ends, now.start)
        is_cell = column and ends[column] - ends[column - 1] <= _LONGEST_VALUE
        heads = [new[: ends[0]], *header[column : column + 1]] if is_cell else []
        return Edit(
            old[was.start : was.stop],
            new[now.start : now.stop],
            kind,
            now.start,
            was.start,
            new[max(now.start - _CONTEXT, 0) : now.start],
            new[now.stop : now.stop + _CONTEXT],
            "\n".join(heads),
            new[max(clause - _CONTEXT, 0) : clause],
        )

    same, found = matches(before.shapes, after.shapes), []
    for i, j in same:
        for was, now in zip(before.values[i], after.values[j], strict=True):
            if was[0] != now[0]:
                found.append(edit(range(*was.span()), range(*now.span()), _placeholder(now)))
    for gone, come in between(same, len(before.shapes), len(after.shapes)):
        lost, gained = before.span(gone), after.span(come)
        head, tail = common_ends(old[lost.start : lost.stop], new[gained.start : gained.stop])
        spans = (span[head : len(span) - tail] for span in (lost, gained))
        words = edit(next(spans), next(spans), clause=gained.start)
        found += [words] * (_letters(words.old) != _letters(words.new))
    return sorted(found, key=lambda each: each.start)


class _Clauses:
    """A line in clauses, none of which ends within a number or a date."""

    def __init__(self, text: str) -> None:
        self.shapes: list[str] = []
        self.values: list[list[re.Match[str]]] = []
        self._starts = [0]
        values = _VALUE.finditer(text)
        for shape in filter(None, _CLAUSE.findall(shape_of(text))):
            own = list(islice(values, shape.count(NUMBER) + shape.count(DATE)))
            self.shapes.append(shape)
            self.values.append(own)
            self._starts.append(self._starts[-1] + len(shape) + sum(len(v[0]) - 1 for v in own))

    def span(self, clauses: range) -> range:
        return range(self._starts[clauses.start], self._starts[clauses.stop])


def _placeholder(value: re.Match[str]) -> str:
    return DATE if value["date"] else NUMBER


def _letters(text: str) -> str:
    """Spaces and a sentence's punctuation say nothing. A sign such as ≤ does."""
    return re.sub(r"[\s，。；：！？、,;:!?|]", "", text)
