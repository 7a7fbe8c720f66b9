"""The pages of a site that were checked together, and which places in them are restless."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from chuisou.ingest.changes.diff import Hunk, Line, hunks

FEWEST_ALIKE = 3
"""A place is restless if it differs on so many pages, and on this share of those that have it."""
RESTLESS_SHARE = 0.4

_START = 4


@dataclass(eq=False)
class Compared:
    """A page's two texts, which may be the same."""

    before: list[Line]
    after: list[Line]

    @cached_property
    def hunks(self) -> list[Hunk]:
        return [] if self.before is self.after else hunks(self.before, self.after)

    @cached_property
    def outline(self) -> str:
        """Its earlier text without numbers, in which any mark can be looked for."""
        return "\n".join(["", *(line.shape for line in self.before), ""])


class Restlessness:
    """`differing` gives the marks of the places that differ on a page."""

    def __init__(
        self, pages: Sequence[Compared], differing: Callable[[Compared], Iterable[str]]
    ) -> None:
        self._differing = Counter(mark for page in pages for mark in set(differing(page)))
        self._holders = cache(lambda mark: sum(mark.strip("\0") in it.outline for it in pages))

    def is_restless(self, mark: str) -> bool:
        differing = self._differing[mark]
        return differing >= FEWEST_ALIKE and differing >= RESTLESS_SHARE * self._holders(mark)

    def restless(self, marks: Sequence[str]) -> str:
        """The first mark that is, unless a more telling one is known to be calm. Or empty."""
        for at, mark in enumerate(marks):
            if self.is_restless(mark):
                return "" if any(map(self._is_calm, marks[:at])) else mark
        return ""

    def _is_calm(self, mark: str) -> bool:
        holders = self._holders(mark)
        return holders >= FEWEST_ALIKE and self._differing[mark] < RESTLESS_SHARE * holders


def start_of(line: Line) -> str:
    """As a mark. Empty if it has too few letters to be a label."""
    start = line.shape[:_START]
    return f"\n{start}" if sum(map(str.isalpha, start)) > 1 else ""
