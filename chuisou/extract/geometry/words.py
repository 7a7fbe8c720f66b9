"""Text at its place on a page. Lengths are in points, with y growing downwards."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from chuisou.extract.blocks import Table


@dataclass(slots=True)
class Word:
    """Glyphs with no gap between them. Words join into a phrase or a line of this same type."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    """Its em."""
    order: int
    """Rises with the time at which it was drawn."""
    follows_space: bool = False
    is_turned: bool = False
    """It runs in another direction than the rest of its page."""

    # Fonts declare ascents and descents too freely for those to be of use.
    @property
    def top(self) -> float:
        return self.baseline - 0.8 * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + 0.15 * self.size

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return self.baseline - 0.35 * self.size


class PlacedTable(NamedTuple):
    """A table, and the box that it takes up."""

    table: Table
    left: float
    right: float
    top: float
    bottom: float
    order: int


Region: TypeAlias = list[Word | PlacedTable]
"""Lines and tables from the top down, between the same margins."""


class Frame(NamedTuple):
    """The coordinates in which text of one direction runs to the right."""

    cos: float
    sin: float

    @classmethod
    def at(cls, degrees: int) -> "Frame":
        angle = math.radians(degrees)
        return cls(round(math.cos(angle), 9), round(math.sin(angle), 9))

    @property
    def is_square(self) -> bool:
        return not (self.cos and self.sin)

    def from_page(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin, x * self.sin - y * self.cos

    def to_page(self, x: float, y: float) -> tuple[float, float]:
        return self.from_page(x, y)  # A reflection is its own inverse.


def body_size(words: Iterable[Word]) -> float:
    sizes: Counter[float] = Counter()
    for word in words:
        sizes[round(word.size, 1)] += len(word.text)
    return sizes.most_common(1)[0][0]


def is_wide(character: str) -> bool:
    """Whether it is of a script that is written without spaces."""
    return "\u2e80" <= character <= "\u9fff" or "\uff01" <= character <= "\uff60"
