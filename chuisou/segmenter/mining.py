"""Finding terms that the dictionary lacks.

A run of words is a term when its parts seldom occur without each other (cohesion), and the words
on either side of it vary (so it is no fragment of something longer).
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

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

Run = tuple[str, ...]


class Proposal(NamedTuple):
    term: str
    occurrences: int
    example: str


@dataclass(slots=True)
class _Surroundings:
    before: Counter[str] = field(default_factory=Counter)
    after: Counter[str] = field(default_factory=Counter)
    example: str = ""


def mine(
    read_texts: Callable[[], Iterable[str]],
    segmenter: Segmenter,
    stop_words: Container[str],
    least_count: int,
) -> list[Proposal]:
    """The likeliest first. `read_texts` is called once for each length, and once more."""

    @lru_cache(maxsize=1 << 17)
    def may_be_part(word: str) -> bool:
        return word not in stop_words and all("一" <= character <= "鿿" for character in word)

    def stretches() -> Iterator[tuple[str, Run]]:
        for line in _distinct_lines(read_texts()):
            for usable, words in groupby(segmenter.terms(line), may_be_part):
                if usable:
                    yield line, tuple(words)

    counts: dict[Run, int] = {}
    for size in range(1, _MOST_WORDS + 1):  # Only a frequent run can be part of a frequent one.
        runs = (
            words[i : i + size] for _, words in stretches() for i in range(len(words) - size + 1)
        )
        found = Counter(
            run for run in runs if size == 1 or (run[1:] in counts and run[:-1] in counts)
        )
        counts |= {run: count for run, count in found.items() if count >= least_count}

    def cohesion(run: Run) -> float:
        halves = (counts[run[:i]] * counts[run[i:]] for i in range(1, len(run)))
        return counts[run] / math.sqrt(max(halves))

    candidates = {
        run
        for run in counts
        if len(run) > 1
        and _GRAMMAR.isdisjoint((run[0], run[-1]))
        and len("".join(run)) <= _LONGEST_TERM
        and cohesion(run) >= _LEAST_COHESION
    }
    around = _surroundings(stretches(), candidates)
    terms = [
        run
        for run, seen in around.items()
        if max([0, *seen.before.values(), *seen.after.values()])
        <= _MOST_FROM_ONE_NEIGHBOUR * counts[run]
        and "".join(run) not in segmenter.dictionary
    ]
    # A lone character within a run shows that the dictionary has no word for it.
    terms.sort(
        key=lambda run: (
            -cohesion(run) * math.log(counts[run] + 1) ** 2 * (2 if min(map(len, run)) == 1 else 1)
        )
    )
    return [Proposal("".join(run), counts[run], around[run].example) for run in terms]


def _distinct_lines(texts: Iterable[str]) -> Iterator[str]:
    """A line that a template repeats on every page counts once."""
    seen: set[int] = set()
    for text in texts:
        for line in text.splitlines():
            if (digest := xxh3_64_intdigest(line.encode())) not in seen:
                seen.add(digest)
                yield line


def _surroundings(
    stretches: Iterable[tuple[str, Run]], candidates: set[Run]
) -> dict[Run, _Surroundings]:
    around: defaultdict[Run, _Surroundings] = defaultdict(_Surroundings)
    for line, words in stretches:
        for start in range(len(words) - 1):
            for end in range(start + 2, min(start + _MOST_WORDS, len(words)) + 1):
                if (run := words[start:end]) in candidates:
                    seen = around[run]
                    seen.before.update(words[max(start - 1, 0) : start])
                    seen.after.update(words[end : end + 1])
                    if not seen.example:
                        at = fold(line).find(term := "".join(run))
                        seen.example = line[
                            max(at - _EXAMPLE_MARGIN, 0) : at + len(term) + _EXAMPLE_MARGIN
                        ]
    return around
