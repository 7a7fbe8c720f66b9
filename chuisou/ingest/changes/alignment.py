"""Aligning two sequences by patience diff (Bram Cohen's).

`difflib` takes time in the square of a price list's rows if every other row has changed.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

Match: TypeAlias = tuple[int, int]

_DEEPEST = 20


def matches(old: Sequence[Hashable], new: Sequence[Hashable], depth: int = 0) -> list[Match]:
    """The places of equal items, ascending on both sides."""
    head, tail = common_ends(old, new)
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    inner = _rising(_candidates(left, right)) if depth < _DEEPEST else []
    for before, after in list(between(inner, len(left), len(right))) if inner else ():
        if before and after:
            parts = left[before.start : before.stop], right[after.start : after.stop]
            inner += ((before[i], after[j]) for i, j in matches(*parts, depth + 1))
    return [
        *((at, at) for at in range(head)),
        *sorted((head + i, head + j) for i, j in inner),
        *((len(old) - at, len(new) - at) for at in range(tail, 0, -1)),
    ]


def common_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """How many items they share at the start, and how many others at the end."""
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    return head, next((at for at in range(shorter - head) if old[~at] != new[~at]), shorter - head)


def between(found: Iterable[Match], old: int, new: int) -> Iterator[tuple[range, range]]:
    """The stretches that are not matched, in sequences of these lengths."""
    last_i = last_j = -1
    for i, j in (*found, (old, new)):
        if i > last_i + 1 or j > last_j + 1:
            yield range(last_i + 1, i), range(last_j + 1, j)
        last_i, last_j = i, j


def _candidates(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    """The items that each side has once. Failing any, each item's first place."""
    counts, others = Counter(old), Counter(new)
    shared = [item for item in counts if item in others]
    unique = [item for item in shared if counts[item] == others[item] == 1]
    left, right = ({it: at for at, it in reversed(list(enumerate(side)))} for side in (old, new))
    return [(left[item], right[item]) for item in unique or shared]


def _rising(candidates: list[Match]) -> list[Match]:
    """The longest run of them that ascends on the right too."""
    tops: list[Match] = []
    previous: dict[Match, Match | None] = {}
    for match in candidates:
        pile = bisect_left(tops, match[1], key=lambda top: top[1])
        previous[match] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [match]
    run, last = [], tops[-1] if tops else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
