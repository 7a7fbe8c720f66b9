"""How two pages differ: the Jaccard coefficient of their shingles, and the words themselves.

Copies share most of their clauses, and those would give both the same words. So only the other
clauses are segmented.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from chuisou.dedup.features import COUNTERS, features_of
from chuisou.dedup.hashing import chain, new_counter, slot_of
from chuisou.dedup.sample import Sample
from chuisou.dictionaries.characters import (
    CODE_MASK,
    DIGIT,
    KIND_SHIFT,
    LETTER,
    SPACE,
    SYMBOL,
    character_table,
)
from chuisou.kernels import Ints, Kernel, as_ints, from_utf32, new_ints, step
from chuisou.segmenter import Segmenter, is_word
from chuisou.segmenter.atoms import classify, kind_at

_LINE_END = ord("\n")
_STOPS = tuple(map(ord, "\n,.;!?。、"))
_NOTHING = 0
_DIGIT = re.compile(r"\d")
_COUNTER = "|".join("\0?".join(label) for label in COUNTERS)
_COUNT_OR_YEAR = re.compile(rf"\0(?:(?:{_COUNTER})\W+\d[^\0]*|\d+(?=[\0 ]+年[度底初]?\0))")


class Difference(NamedTuple):
    """Folded words."""

    jaccard: float
    added: list[str]
    dropped: list[str]
    added_to_title: list[str]
    dropped_from_title: list[str]


@step
def _jaccard(ours: Ints, theirs: Ints) -> float:
    """A shingle is two features: three Chinese characters, or two other words."""
    counter = new_counter(len(ours) + len(theirs))
    shared = either = 0
    for side, features in ((1, ours), (2, theirs)):
        previous = 0
        for feature in features:
            slot, previous = slot_of(counter, chain(previous, feature)), feature
            either += counter[slot] == 0
            shared += counter[slot] == 3 - side
            counter[slot] |= side
    return shared / max(either, 1)


@step
def _is_stop(codes: Ints, i: int) -> bool:
    code = codes[i] & CODE_MASK
    before, after = kind_at(codes, i - 1), kind_at(codes, i + 1)
    is_inside_a_name = code != _LINE_END and LETTER <= before <= DIGIT and after == LETTER
    return code in _STOPS and after != DIGIT and not is_inside_a_name  # A number needs its label.


@step
def _clauses(codes: Ints) -> Ints:
    """Two numbers for each: where it ends, and a hash that leaves out its stop and indent."""
    clauses, size, value = new_ints(2 * len(codes) + 2), 0, _NOTHING
    for i in range(len(codes)):
        kind = codes[i] >> KIND_SHIFT
        if kind >= SYMBOL and _is_stop(codes, i):
            clauses[size], clauses[size + 1] = i + 1, value
            size, value = size + 2, _NOTHING
        elif kind != SPACE or value != _NOTHING:
            value = chain(value, codes[i] & CODE_MASK)
    clauses[size], clauses[size + 1] = len(codes), value
    return clauses[: size + 2]


@step
def _own_text(text: Ints, ours: Ints, theirs: Ints, by_count: bool) -> Ints:
    """The clauses that the other side lacks, or with `by_count` has less often."""
    counter = new_counter((len(ours) + len(theirs)) // 2)
    for at in range(0, len(theirs), 2):
        counter[slot_of(counter, theirs[at + 1])] += 1
    own, size, start = new_ints(len(text)), 0, 0
    for at in range(0, len(ours), 2):
        slot = slot_of(counter, ours[at + 1])
        if counter[slot]:
            counter[slot] -= by_count
        elif ours[at + 1] != _NOTHING:
            for i in range(start, ours[at]):
                own[size] = text[i]
                size += 1
        start = ours[at]
    return own[:size]


@Kernel
def _differ(
    page: bytes,
    first: int,
    other: bytes,
    other_first: int,
    characters: Ints,
    by_count: bool,
    least: float,
) -> tuple[float, Ints, Ints]:
    text, other_text = as_ints(page), as_ints(other)
    codes, other_codes = classify(text, characters), classify(other_text, characters)
    jaccard = _jaccard(features_of(codes[first:]), features_of(other_codes[other_first:]))
    if jaccard < least:
        return jaccard, codes[:0], codes[:0]
    ours, theirs = _clauses(codes), _clauses(other_codes)
    own = _own_text(text, ours, theirs, by_count)
    return jaccard, own, _own_text(other_text, theirs, ours, by_count)


def _own_texts(page: Sample, other: Sample, by_count: bool, least: float) -> tuple[float, str, str]:
    jaccard, ours, theirs = _differ.sized(len(page.text) + len(other.text))(
        page.data, len(page.title), other.data, len(other.title), character_table(), by_count, least
    )
    return jaccard, from_utf32(ours), from_utf32(theirs)


def overlap(page: Sample, other: Sample) -> float:
    """The Jaccard coefficient alone."""
    return _own_texts(page, other, False, math.inf)[0]


def difference(
    page: Sample, other: Sample, segmenter: Segmenter, *, by_count: bool, least: float
) -> Difference:
    """The words are listed only if the coefficient reaches `least` and the page adds something."""
    jaccard, ours, theirs = _own_texts(page, other, by_count, float(least))
    if jaccard < least or (not ours and page.title == other.title):
        return Difference(jaccard, [], [], [], [])
    return Difference(
        jaccard,
        *_surplus(ours, theirs, segmenter, by_count),
        *_surplus(page.title, other.title, segmenter, False),
    )


def _surplus(a: str, b: str, segmenter: Segmenter, by_count: bool) -> tuple[list[str], list[str]]:
    """The words that each text has and the other lacks, or with `by_count` has less often."""
    if a == b:
        return [], []
    ours, theirs = _lasting_terms(a, segmenter), _lasting_terms(b, segmenter)
    if by_count:
        counts, others = Counter(ours), Counter(theirs)
        return _words(counts - others), _words(others - counts)
    return _words(set(ours).difference(theirs)), _words(set(theirs).difference(ours))


def _words(terms: Iterable[str]) -> list[str]:
    return [term for term in terms if term.isalnum() or is_word(term)]


def _lasting_terms(text: str, segmenter: Segmenter) -> list[str]:
    """Without visit counts and years."""
    terms = segmenter.terms(text) if text else []
    if not _DIGIT.search(text):
        return terms
    return _COUNT_OR_YEAR.sub("", "\0".join(["", *terms, ""])).split("\0")
