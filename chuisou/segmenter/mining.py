"""Finding terms that the dictionary lacks.

A run of words is a term when its parts seldom occur without each other (cohesion), and the words
on either side of it vary (so it is no fragment of something longer).
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from chuisou.dictionaries.characters import fold
from chuisou.segmenter.segmenter import Segmenter

_MOST_WORDS = 4
_LONGEST_TERM = 8
_LEAST_COHESION = 0.12
_MOST_FROM_ONE_NEIGHBOUR = 0.67
_EXAMPLE_MARGIN = 12
_GRAMMAR = frozenset("一两几多较所要仅可已需能将让使由用出到时后前内来去说会再才则即均")
"""Words that, at either end of a run, make it a phrase."""

_Numbers: TypeAlias = NDArray[np.integer[Any]]


class Proposal(NamedTuple):
    term: str
    occurrences: int
    example: str


class _Run(NamedTuple):
    place: int
    """Of its first occurrence, among all the words."""
    size: int
    occurrences: int
    cohesion: float


def mine(
    read_texts: Callable[[], Iterable[str]],
    segmenter: Segmenter,
    stop_words: Container[str],
    least_count: int,
) -> list[Proposal]:
    """The likeliest first. `read_texts` is called twice."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    stream, line_ends = array("i", [numbers[""]]), []
    for line in _distinct_lines(read_texts()):
        stream.extend(map(numbers.__getitem__, [*segmenter.terms(line), ""]))
        line_ends.append(len(stream))
    spellings = list(numbers)
    may_be_part = [
        bool(word) and word not in stop_words and "一" <= min(word) <= max(word) <= "鿿"
        for word in spellings
    ]
    words = np.frombuffer(stream, np.int32)
    worth: dict[tuple[str, _Run], float] = {}
    for run in sorted(_free_runs(words * np.array(may_be_part)[words], least_count)):
        parts = [spellings[number] for number in stream[run.place : run.place + run.size]]
        term, is_phrase = "".join(parts), not _GRAMMAR.isdisjoint((parts[0], parts[-1]))
        if not is_phrase and len(term) <= _LONGEST_TERM and term not in segmenter.dictionary:
            # A lone character within a run shows that the dictionary has no word for it.
            lack = 2 if min(map(len, parts)) == 1 else 1
            worth[term, run] = run.cohesion * math.log(run.occurrences + 1) ** 2 * lack
    terms = sorted(worth, key=lambda each: -worth[each])
    firsts = np.searchsorted(line_ends, [run.place for _, run in terms], "right").tolist()
    wanted = set(firsts)
    lines = {n: line for n, line in enumerate(_distinct_lines(read_texts())) if n in wanted}
    return [
        Proposal(term, run.occurrences, _example(lines.get(number, ""), term))
        for (term, run), number in zip(terms, firsts, strict=True)
    ]


def _free_runs(words: _Numbers, least_count: int) -> Iterator[_Run]:
    """The cohesive runs whose neighbours vary. 0 stands at both ends, and for any unfit word."""
    runs = words
    counts = {1: np.bincount(words).astype(np.int32)[words] * (words > 0)}
    for size in range(2, _MOST_WORDS + 1):
        is_frequent = counts[size - 1] >= least_count  # Or no longer run there can be.
        places = np.flatnonzero(is_frequent[:-1] & is_frequent[1:])
        keys = runs[places].astype(np.int64) << 32 | words[places + size - 1]
        _, firsts, numbers, totals = np.unique(keys, True, True, True)
        runs, counts[size] = np.zeros_like(words), np.zeros_like(words)
        runs[places], counts[size][places] = numbers, totals[numbers]
        starts = places[firsts]
        halves = (counts[i][starts] * 1.0 * counts[size - i][starts + i] for i in range(1, size))
        cohesion = totals / np.sqrt(np.max(list(halves), axis=0))
        is_term = (totals >= least_count) & (cohesion >= _LEAST_COHESION)
        for neighbours in (words[places - 1], words[places + size]):
            pairs = (numbers << 32 | neighbours)[(neighbours > 0) & is_term[numbers]]
            pairs, times = np.unique(pairs, return_counts=True)
            is_term[pairs[times > _MOST_FROM_ONE_NEIGHBOUR * totals[pairs >> 32]] >> 32] = False
        found = zip(*(each[is_term].tolist() for each in (starts, totals, cohesion)), strict=True)
        yield from (_Run(start, size, total, cohesive) for start, total, cohesive in found)


def _distinct_lines(texts: Iterable[str]) -> Iterator[str]:
    """A line that a template repeats on every page counts once."""
    seen: set[int] = set()
    for text in texts:
        for line in text.splitlines():
            if (digest := xxh3_64_intdigest(line.encode())) not in seen:
                seen.add(digest)
                yield line


def _example(line: str, term: str) -> str:
    at = fold(line).find(term)
    return line[max(at - _EXAMPLE_MARGIN, 0) : at + len(term) + _EXAMPLE_MARGIN]
