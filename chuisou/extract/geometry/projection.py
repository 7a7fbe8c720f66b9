"""Projection profiles: where a page is blank from side to side, or from top to bottom."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter, itemgetter
from typing import TypeAlias, TypeVar

from chuisou.extract.geometry.words import PlacedTable, Word

Span: TypeAlias = tuple[float, float]
Part = TypeVar("Part", bound=Word | PlacedTable)

_NARROWEST_GUTTER = 3


def spans_of(parts: Iterable[Word | PlacedTable], known: Iterable[Span] = ()) -> list[Span]:
    """The stretches of the x axis that these cover. Gutters lie between them."""
    spans: list[Span] = []
    for left, right in sorted([*known, *((part.left, part.right) for part in parts)]):
        if not spans or left - spans[-1][1] >= _NARROWEST_GUTTER:
            spans.append((left, right))
        elif right > spans[-1][1]:
            spans[-1] = spans[-1][0], right
    return spans


def overlapped(left: float, right: float, spans: list[Span]) -> range:
    """The numbers of the spans that a stretch touches. If none, it starts at the next one."""
    first = bisect_right(spans, left, key=itemgetter(1))
    return range(first, bisect_left(spans, right, key=itemgetter(0)))


def columns_of(parts: Sequence[Part]) -> list[list[Part]]:
    lefts = [left for left, _ in spans_of(parts)]
    columns: list[list[Part]] = [[] for _ in lefts]
    for part in parts:
        columns[bisect_right(lefts, part.left) - 1].append(part)
    return columns


def bands_of(parts: Iterable[Part]) -> list[list[Part]]:
    """From the top down, the groups that blank space parts from side to side."""
    bands: list[list[Part]] = []
    bottom = 0.0
    for part in sorted(parts, key=attrgetter("top")):
        if bands and part.top < bottom - 1:
            bands[-1].append(part)
            bottom = max(bottom, part.bottom)
        else:
            bands.append([part])
            bottom = part.bottom
    return bands
