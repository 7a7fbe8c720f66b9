"""Knowing an entry of a rotating list by itself, wherever on the page it stands."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from chuisou.ingest.changes.diff import Line, Pair
from chuisou.ingest.changes.site import FEWEST_ALIKE, Compared, Restlessness, ends_of

_CLAUSE = re.compile(r"[^\W_]{2,}")
_CLAUSE_KEY, _LINE_KEY = 8, 20  # A teaser is cut off anywhere, but starts where a clause does.
_LONGEST_ENTRY = 60


class Entries:
    """Learned from pages of one site that were checked together."""

    def __init__(self, pages: Sequence[Compared]) -> None:
        self._pages = pages
        self._marks = Restlessness(pages, _marks_turned_over)
        self._swaps = Counter(
            pair.old.label
            for page in pages
            for hunk in page.hunks
            for pair in hunk.pairs
            if pair.old.label and pair.is_reworded and self.is_swap(page, pair)
        )

    def has_mark(self, line: Line) -> bool:
        """It starts or ends as lines do that are replaced on many pages, such as 上一篇：."""
        is_swapped = self._swaps[line.label] >= FEWEST_ALIKE
        return is_swapped or any(map(self._marks.is_restless, _marks(line)))

    def is_a_title(self, page: Compared, line: Line) -> bool:
        return self._titles.has(_start(line), but=page)

    def is_swap(self, page: Compared, pair: Pair) -> bool:
        """One line that other pages have has made way for another."""
        key = _whole if _start(pair.old) == _start(pair.new) else _start
        return self._before.has(key(pair.new), page) and self._after.has(key(pair.old), page)

    def is_borrowed(self, page: Compared, line: Line, *, is_new: bool) -> bool:
        """Other pages say most of it. If it is new, they did so before."""
        sources = [self._before] if is_new else [self._before, self._after]
        known = [any(it.has(key, page) for it in sources) for key in _clauses(line)]
        return 2 * sum(known) >= len(known)

    @cached_property
    def _before(self) -> "_Sayings":
        return _Sayings([(page, page.before) for page in self._pages])

    @cached_property
    def _after(self) -> "_Sayings":
        return _Sayings([(page, page.after) for page in self._pages])

    @cached_property
    def _titles(self) -> "_Sayings":
        return _Sayings([(page, page.after[:1]) for page in self._pages])


class _Sayings:
    """Which of some pages have a line, the start of one, or the start of a clause."""

    def __init__(self, texts: Sequence[tuple[Compared, list[Line]]]) -> None:
        self._pages: dict[str, Compared | None] = {}  # None if several do.
        for page, lines in texts:
            for key in {key for it in lines for key in (_whole(it), _start(it), *_clauses(it))}:
                self._pages[key] = None if key in self._pages else page

    def has(self, key: str, but: Compared) -> bool:
        return self._pages.get(key, but) is not but


def _marks_turned_over(page: Compared) -> Iterator[tuple[str, Hashable]]:
    """Not those that the page also has on lines that stay."""
    gone = [line for hunk in page.hunks for line in hunk.removed]
    gone += (pair.old for hunk in page.hunks for pair in hunk.pairs if pair.is_reworded)
    turned = Counter(mark for line in gone for mark in _marks(line))
    held = Counter(mark for line in page.before for mark in _marks(line)) if gone else turned
    return ((it, line.key) for line in gone for it in _marks(line) if 2 * turned[it] >= held[it])


def _marks(line: Line) -> list[str]:
    label = [f"\n{line.label}"] * bool(line.label)
    return label + (ends_of(line) if len(line.key) <= _LONGEST_ENTRY else [])


def _whole(line: Line) -> str:
    return f"\n{line.key}"


def _start(line: Line) -> str:
    return f"\t{line.key[:_LINE_KEY]}"


def _clauses(line: Line) -> list[str]:
    return [clause[:_CLAUSE_KEY] for clause in _CLAUSE.findall(line.text)]
