"""The pages of a site that were checked together, and which places in them are restless."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from chuisou.ingest.changes.diff import Hunk, Line, hunks
from chuisou.ingest.changes.edits import DATE, NUMBER
from chuisou.ingest.templates import LEAST_SHARE

FEWEST_ALIKE = 3
"""A place is restless if it differs on so many pages, and on this share of those that have it."""
RESTLESS_SHARE = 0.4

_MANY = 12  # Then half that share is no chance: a slow counter does not move on every page.
_CALM_SHARE = 0.15
_LETTERS = 4
_DATED = re.compile(rf"\W?(?:{DATE}|{NUMBER}[-/]{NUMBER}\W)")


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
    """A place is known by a mark: some of the text at it, without numbers.

    One edit that was made on each page of a series leaves its place calm.
    """

    def __init__(
        self,
        pages: Sequence[Compared],
        differing: Callable[[Compared], Iterable[tuple[str, Hashable]]],
    ) -> None:
        """`differing` gives the mark of each place that differs on a page, and how it does."""
        self._pages, self._differing = len(pages), Counter[str]()
        self._ways: dict[str, set[Hashable]] = defaultdict(set)
        self._holders = cache(lambda mark: sum(mark.strip("\0") in it.outline for it in pages))
        for page in pages:
            self._differing.update((ways := dict(differing(page))).keys())
            for mark, way in ways.items():
                self._ways[mark].add(way)

    def is_restless(self, mark: str) -> bool:
        if (differing := self._differing[mark]) < FEWEST_ALIKE:
            return False
        is_varied = self.is_varied(mark)
        share = RESTLESS_SHARE / 2 if is_varied and differing >= _MANY else RESTLESS_SHARE
        is_no_edit = is_varied or differing >= LEAST_SHARE * self._pages
        return is_no_edit and differing >= share * self._holders(mark)

    def is_varied(self, mark: str) -> bool:
        return len(self._ways.get(mark, ())) >= FEWEST_ALIKE

    def restless(self, marks: Sequence[str]) -> str:
        """The first mark that is, unless a more telling one is known to be calm. Or empty."""
        for at, mark in enumerate(marks):
            if self.is_restless(mark):
                return "" if any(map(self._is_calm, marks[:at])) else mark
        return ""

    def _is_calm(self, mark: str) -> bool:
        holders = self._holders(mark)
        return holders >= FEWEST_ALIKE and self._differing[mark] < _CALM_SHARE * holders


def ends_of(line: Line) -> list[str]:
    """How it starts and ends, as marks. A row has none, nor has an undated end of few letters."""
    ends = f"\n{line.shape[:_LETTERS]}", f"{line.shape[-_LETTERS:]}\n"
    dated = [f"\n{found[0]}"] if (found := _DATED.match(line.shape)) else []
    return [] if line.header else dated + [it for it in ends if sum(map(str.isalpha, it)) > 1]
