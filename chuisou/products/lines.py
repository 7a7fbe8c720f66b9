"""Entries from lines of text: `名称：值`, and lists that put a label before each value."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from chuisou.extract.blocks import Table
from chuisou.products.entries import Entry, is_evidence
from chuisou.products.labels import Label, Role, read_label
from chuisou.products.names import LONGEST_NAME, name_in
from chuisou.products.records import Spec
from chuisou.products.values import specs_of

_NAME = r"[^\s:：,，;；。!！?？、]"
_FIRST_LABEL = re.compile(
    rf"\s*((?:\d\d?、)?{_NAME}(?:{_NAME}| ){{0,30}})(?:(?<!\d)[:：]|[:：](?!\d))\s*"
)
_LATER_LABEL = re.compile(rf"[\s,，;；。]+(?=[一-鿿])({_NAME}{{1,14}})[:：]\s*")
_UNPUNCTUATED = re.compile(
    r"(\W{0,3}[^\W\d](?:[^\d(（,，;；。、:：≤≥<>±Φφ]|[(（][^()（）]{1,20}[)）]){1,30}?)(?<![A-Za-z-])\s*"
    r"((?:[-+≤≥<>±Φφ]\s?)?\d.*)"
)
_IS_PROSE = re.compile(
    "(?:[为為是有在了于於到至]|(?<![马馬雷])[达達])$|采用|採用|具有|可以|我们|搭载|搭載"
)
_ENDS_IN_WORDS = re.compile("[一-鿿]{4}$|[A-Za-z] [一-鿿]{2,}$")
_BETWEEN_CLAUSES = re.compile(r"[，；;。、\n]|,(?!\d)|(?<=[!-9;-~³℃]) (?=[一-鿿]{2,8}[\d:：])")
_DIGIT = re.compile(r"\d")
_LONGEST_UNPUNCTUATED = 80
_SHORTEST_LIST, _WIDEST_GAP = 3, 4
_LONGEST_TEXT_VALUE = 60
_LONGEST_LINE = 600
_MOST_CELLS = 200


class _Fact(NamedTuple):
    label: Label
    value: str
    specs: list[Spec]
    is_sure: bool
    """It has a colon. Others count only in a list."""


def read_lines(lines: Sequence[str]) -> Iterator[tuple[int, Entry]]:
    """Each with the place of its first line. A second model or name starts another entry."""
    facts = list(_facts(lines))
    if not any(found for _, found in facts):
        return
    measures = [at for at, found in facts for fact in found if _is_measure(fact)]
    alone = {found[0].label.name for _, found in facts if len(found) == 1}
    for _, numbered in groupby(facts, lambda each: bool(each[1])):
        run = [
            (at, fact)
            for at, found in numbered
            for fact in found
            # A summary that runs several together may have cut them short.
            if len(found) == 1 or fact.label.name not in alone
        ]
        reach = (run[0][0] - _WIDEST_GAP, run[-1][0] + _WIDEST_GAP) if run else (0, 0)
        nearby = bisect_right(measures, reach[1]) - bisect_left(measures, reach[0])
        is_list = nearby >= _SHORTEST_LIST and sum(_is_measure(it) for _, it in run) > 1
        entry, start = Entry(), run[0][0] if run else 0
        for at, (label, value, specs, is_sure) in run:
            field = {Role.MODEL: "model", Role.NAME: "name"}.get(label.role)
            if field and len(value) <= LONGEST_NAME:
                if getattr(entry, field):
                    yield start, entry
                    entry, start = Entry(), at
                setattr(entry, field, value)
            elif specs and (is_list or (is_sure and _is_known(label, specs[0]))):
                entry.specs += specs
                entry.evidence += is_evidence(label, specs[0])
        if entry != Entry():
            yield start, entry


def specs_in(text: str) -> list[Spec]:
    """The known attributes in a description, such as 功率56kW，孔径90-130mm."""
    clauses = _BETWEEN_CLAUSES.split(text) if len(text) <= _LONGEST_LINE else []
    facts = (fact for clause in clauses for fact in _line_facts(clause.strip()))
    return [spec for fact in facts if fact.label.is_listed for spec in fact.specs]


def as_lines(table: Table) -> list[str]:
    """Its cells, if most hold both a label and a value. Then the grid is only layout."""
    texts = [cell.text for cell in table.cells[:_MOST_CELLS]]
    labelled = sum(
        bool((it := _FIRST_LABEL.match(text)) and it.end() < len(text)) for text in texts
    )
    return (
        texts
        if 2 * labelled > len(table.cells) or not any(it.column for it in table.cells[:_MOST_CELLS])
        else []
    )


def _is_measure(fact: _Fact) -> bool:
    return bool(fact.specs) and is_evidence(fact.label, fact.specs[0])


def _is_known(label: Label, spec: Spec) -> bool:
    return label.is_listed or (is_evidence(label, spec) and spec.text[-1].isascii())


def _facts(lines: Sequence[str]) -> Iterator[tuple[int, list[_Fact]]]:
    """A label may have its value on the next line."""
    at = 0
    while at < len(lines):
        line, following = lines[at], lines[at + 1] if at + 1 < len(lines) else ""
        found = list(_line_facts(line)) if len(line) <= _LONGEST_LINE else []
        if not found and (fact := _across_lines(line, following)):
            yield at, [fact]
            at += 2
        else:
            yield at, found
            at += 1


def _line_facts(line: str) -> Iterator[_Fact]:
    if not (first := ("：" in line or ":" in line) and _FIRST_LABEL.match(line)):
        is_short = len(line) <= _LONGEST_UNPUNCTUATED and line[-1:] != "。" and _DIGIT.search(line)
        match = _UNPUNCTUATED.fullmatch(line) if is_short else None
        fact = match and _fact(match[1], match[2], is_sure=False)
        if fact and _is_measure(fact):
            yield fact
        return
    subject, _, last = first[1].strip().rpartition(" ")
    name, start = last if name_in(subject) and not last.isascii() else first[1], first.end()
    for later in _LATER_LABEL.finditer(line, start - 1):
        if _starts_a_fact(read_label(later[1])):
            yield from filter(None, [_fact(name, line[start : max(later.start(), start)])])
            name, start = later[1], later.end()
    yield from filter(None, [_fact(name, line[start:])])


def _starts_a_fact(label: Label) -> bool:
    """Otherwise it is part of the value, as 双线 is in 直径：单线：8mm，双线：6mm."""
    return label.is_attribute or label.role is not Role.SPEC


def _across_lines(line: str, following: str) -> _Fact | None:
    has_colon = line.endswith((":", "："))
    may_be_value = following and (has_colon or following[0] in "0123456789-+≤≥<>±Φφ")
    if not may_be_value or len(line) > 20 or _FIRST_LABEL.match(following):
        return None
    fact = _fact(line, following, is_sure=has_colon)
    is_short = len(following) <= _LONGEST_TEXT_VALUE
    is_known = fact and (fact.label.is_attribute or fact.label.role is Role.MODEL)
    return fact if fact and is_known and is_short and (has_colon or _is_measure(fact)) else None


def _fact(name: str, text: str, *, is_sure: bool = True) -> _Fact | None:
    label, value = read_label(name), text.strip(" ,，;；。")
    if not value or _IS_PROSE.search(label.name) or (label.is_symbol and not label.is_listed):
        return None
    if label.role in (Role.MODEL, Role.NAME):
        return _Fact(label, value, [], is_sure) if is_sure else None
    if label.role not in (Role.SPEC, Role.CODE) or label.name[:1].isdecimal():
        return None
    specs = specs_of(label, value)
    if not label.is_listed and _ENDS_IN_WORDS.search(value) and specs and specs[0].is_numeric:
        return None  # The number is of something else, as in 23 mm 扳手.
    is_wordy = specs and not specs[0].is_numeric and len(value) > _LONGEST_TEXT_VALUE
    return _Fact(label, value, [] if is_wordy else specs, is_sure)
