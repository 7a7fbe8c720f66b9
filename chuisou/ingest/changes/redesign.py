"""What a site changes on many pages at once, in the same words: that is its template."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from chuisou.ingest.changes.diff import Hunk, Line, Pair
from chuisou.ingest.changes.edits import Edit, shape_of
from chuisou.ingest.changes.meaning import tells_availability
from chuisou.ingest.changes.site import FEWEST_ALIKE, Compared, ends_of
from chuisou.ingest.templates import FEWEST_PAGES, LEAST_SHARE


class Redesign:
    """Learned from pages of one site that were checked together."""

    def __init__(self, pages: Sequence[Compared]) -> None:
        fewest = FEWEST_ALIKE if len(pages) == FEWEST_ALIKE else FEWEST_PAGES
        self._least = max(fewest, LEAST_SHARE * len(pages))
        self._added = _count(pages, lambda hunk: _all_signs(hunk, hunk.added, "new"))
        self._removed = _count(pages, lambda hunk: _all_signs(hunk, hunk.removed, "old"))
        self._edits = _count(
            pages, lambda hunk: (_wording(it) for pair in hunk.pairs for it in pair.edits)
        )
        before = {line.shape for page in pages for line in page.before}
        after = {line.shape for page in pages for line in page.after}
        self.is_whole = any(self._removed[it] >= self._least for it in before - after) and any(
            self._added[it] >= self._least for it in after - before
        )
        """Lines that many pages had are now on none, and others are new to many."""

    def has_edit(self, edit: Edit) -> bool:
        return self._edits[_wording(edit)] >= self._least

    def has_pair(self, pair: Pair) -> bool:
        return pair.is_reworded and self._added[pair.new.shape] >= self._least

    def take_out(self, hunk: Hunk) -> None:
        """The lines that came to many pages or left many. Those that did both are rotating."""
        hunk.removed = [it for it in hunk.removed if not self._has(it, self._removed, self._added)]
        hunk.added = [it for it in hunk.added if not self._has(it, self._added, self._removed)]

    def _has(self, line: Line, alike: Counter[Hashable], opposite: Counter[Hashable]) -> bool:
        if line.is_own and tells_availability(line.text):
            return False
        least = FEWEST_ALIKE if self.is_whole and line.is_aside else self._least
        return any(alike[it] >= max(least, 4 * opposite[it]) for it in _signs([line]))


def _count(
    pages: Sequence[Compared], signs: Callable[[Hunk], Iterable[Hashable]]
) -> Counter[Hashable]:
    """On how many pages each is found."""
    return Counter(it for page in pages for it in {s for hunk in page.hunks for s in signs(hunk)})


def _all_signs(hunk: Hunk, lines: Iterable[Line], side: str) -> Iterator[Hashable]:
    """Whether two lines are found to be one that was reworded is partly chance."""
    yield from _signs(lines)
    yield from (getattr(pair, side).shape for pair in hunk.pairs if pair.is_reworded)


def _signs(lines: Iterable[Line]) -> Iterator[Hashable]:
    """A template may put its words before or after something of the page's own."""
    for line in lines:
        yield line.shape
        yield from ends_of(line)


def _wording(edit: Edit) -> Hashable:
    return (edit.old, edit.new) if edit.kind else (shape_of(edit.old), shape_of(edit.new))
