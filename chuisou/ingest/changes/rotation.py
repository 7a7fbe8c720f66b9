"""Lists that turn over: related products, latest news, the previous and next page.

They are known by their place, where lines come and go on many pages, and by their lines, which are
mostly borrowed from other pages of the site. An edit right beside one must still be found.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse

from chuisou.ingest.changes.diff import Hunk, Line, Pair
from chuisou.ingest.changes.meaning import is_of_an_offer
from chuisou.ingest.changes.site import FEWEST_ALIKE, Compared, Restlessness, start_of

_CLAUSE = re.compile(r"[^\W_]{2,}")
_CLAUSE_KEY = 8  # A teaser is cut off anywhere, but starts where a clause does.
_LINE_KEY = 20
_MOST_UNEXPLAINED = 0.2
_LEAST_KEPT = 0.7


class _Sayings:
    """Which of some pages say a thing."""

    def __init__(self, texts: Sequence[tuple[Compared, list[Line]]]) -> None:
        self._pages: dict[str, Compared | None] = {}  # None if several do.
        for page, lines in texts:
            for key in {
                key for line in lines for key in (f"\n{line.key}", _start(line), *_clauses(line))
            }:
                self._pages[key] = None if key in self._pages else page

    def has_line(self, line: Line, but: Compared) -> bool:
        return self._pages.get(f"\n{line.key}", but) is not but

    def has_start(self, line: Line, but: Compared) -> bool:
        """One of them starts with this line, which may be cut short."""
        return self._pages.get(_start(line), but) is not but

    def has_most_of(self, line: Line, but: Compared) -> bool:
        known = [self._pages.get(key, but) is not but for key in _clauses(line)]
        return 2 * sum(known) >= len(known)


class Rotation:
    """Learned from pages of one site that were checked together."""

    def __init__(self, pages: Sequence[Compared]) -> None:
        self._pages = pages
        self._places = Restlessness(
            pages, lambda page: (m for it in page.hunks if _turns_over(it) for m in _marks(it))
        )
        self._labels = Restlessness(pages, lambda page: chain(*map(_entry_labels, page.hunks)))
        self._swaps = Counter(
            pair.old.label
            for page in pages
            for pair in chain(*(hunk.pairs for hunk in page.hunks))
            if pair.old.label and pair.is_reworded and self._is_swap(page, pair)
        )
        self._pool: set[str] = set()
        self._hunks = Counter[str]()
        self._unexplained: dict[str, Counter[str]] = defaultdict(Counter)
        for page in pages:
            for hunk in page.hunks:
                if marks := self._rotating_marks(hunk):
                    self._learn(page, hunk, marks)

    def without_rotating(self, page: Compared, hunk: Hunk) -> Hunk:
        if hunk.is_title:
            return hunk
        whole, hunk, marks = hunk, self._without_entries(page, hunk), self._rotating_marks(hunk)
        if not self._is_in_a_list(whole):
            return hunk
        removed, added = self._novel(page, hunk)
        pairs = [pair for pair in hunk.pairs if self._may_be_edited(page, pair, marks)]
        if self._is_usual(marks, "novel") or (removed and added):
            # The list shows what no page that we have says. Only its length can tell.
            excess = min(_excess(whole), _excess(hunk), key=abs) * (
                not self._is_usual(marks, "uneven")
            )
            is_at_the_end = any(mark.endswith("\0") for mark in marks)
            removed, added = (
                _outermost(lines, count, is_at_the_end)
                for lines, count in ((removed, -excess), (added, excess))
            )
        return replace(hunk, pairs=pairs, removed=removed, added=added)

    def lists(self, page: Compared, hunk: Hunk, pair: Pair) -> bool:
        """Whether the two lines may be entries of a list, such as the prices of two others."""
        alike = sum(each.old.shape == pair.old.shape for each in hunk.pairs)
        is_among_entries = alike > 1 or any(line.is_link for line in hunk.lines)
        return self._is_swap(page, pair) or (is_among_entries and self._is_in_a_list(hunk))

    def _is_swap(self, page: Compared, pair: Pair) -> bool:
        """One line that other pages have has made way for another."""
        has = _Sayings.has_line if _start(pair.old) == _start(pair.new) else _Sayings.has_start
        return has(self._before, pair.new, page) and has(self._after, pair.old, page)

    @cached_property
    def _before(self) -> _Sayings:
        return _Sayings([(page, page.before) for page in self._pages])

    @cached_property
    def _after(self) -> _Sayings:
        return _Sayings([(page, page.after) for page in self._pages])

    @cached_property
    def _titles(self) -> _Sayings:
        return _Sayings([(page, page.after[:1]) for page in self._pages])

    def _without_entries(self, page: Compared, hunk: Hunk) -> Hunk:
        """Wherever it stands, an entry is known by its label, or by being another page's title."""

        def is_labelled(line: Line) -> bool:
            is_swapped = self._swaps[line.label] >= FEWEST_ALIKE
            return is_swapped or self._labels.is_restless(f"\n{line.label}")

        def is_entry(line: Line) -> bool:
            return not line.is_link and (is_labelled(line) or self._titles.has_start(line, page))

        return replace(
            hunk,
            pairs=[
                pair
                for pair in hunk.pairs
                if not (is_labelled(pair.old) or is_labelled(pair.new))
                or (pair.old.label == pair.new.label and all(map(is_of_an_offer, pair.edits)))
            ],
            removed=list(filterfalse(is_entry, hunk.removed)),
            added=list(filterfalse(is_entry, hunk.added)),
        )

    def _rotating_marks(self, hunk: Hunk) -> list[str]:
        return list(filter(self._places.is_restless, _marks(hunk)))

    def _learn(self, page: Compared, hunk: Hunk, marks: list[str]) -> None:
        self._pool.update(line.key for line in (*hunk.removed, *hunk.added))
        removed, added = self._novel(page, hunk := self._without_entries(page, hunk))
        self._hunks.update(marks)
        is_reworded = any(it.is_reworded and not self._is_swap(page, it) for it in hunk.pairs)
        for trait, holds in (
            ("novel", removed or added),
            ("uneven", _excess(hunk)),
            ("reworded", is_reworded),
        ):
            self._unexplained[trait].update(marks if holds else ())

    def _is_usual(self, marks: list[str], trait: str) -> bool:
        counts = self._unexplained[trait]
        return any(counts[mark] > max(_MOST_UNEXPLAINED * self._hunks[mark], 1) for mark in marks)

    def _is_in_a_list(self, hunk: Hunk) -> bool:
        """An entry that stays by chance parts a list into hunks, some far from its marks."""
        has_links = any(line.is_link for line in (*hunk.removed, *hunk.added))
        is_by_entry = hunk.above.key in self._pool or hunk.below.key in self._pool
        return has_links or is_by_entry or bool(self._rotating_marks(hunk))

    def _novel(self, page: Compared, hunk: Hunk) -> tuple[list[Line], list[Line]]:
        """The lines of the main text that went and came, and are neither links nor borrowed."""

        def novel(lines: list[Line], others: _Sayings) -> list[Line]:
            plain = (line for line in lines if not (line.is_link or line.is_aside))
            return [line for line in plain if not others.has_most_of(line, page)]

        return novel(hunk.removed, self._after), novel(hunk.added, self._before)

    def _may_be_edited(self, page: Compared, pair: Pair, marks: list[str]) -> bool:
        """As against two entries that happen to be alike."""
        if pair.old.is_link or pair.new.is_link:
            return False
        if self._is_swap(page, pair):
            return pair.new.is_own and all(map(is_of_an_offer, pair.edits))
        if not (self._is_usual(marks, "novel") or self._is_usual(marks, "reworded")):
            return True
        return any(map(is_of_an_offer, pair.edits)) or _is_mostly_kept(pair)


def _turns_over(hunk: Hunk) -> bool:
    is_beside = any(line.is_aside or line.is_link for line in (*hunk.removed, *hunk.added))
    return (
        is_beside or bool(hunk.removed and hunk.added) or any(it.is_reworded for it in hunk.pairs)
    )


def _entry_labels(hunk: Hunk) -> Iterator[str]:
    lines = [*hunk.removed, *(pair.old for pair in hunk.pairs if pair.is_reworded)]
    return (f"\n{line.label}" for line in lines if line.label)


def _marks(hunk: Hunk) -> Iterator[str]:
    """The line above it, the line below it, and how its own lines start. NUL tells which side."""
    if hunk.is_title:
        return
    if hunk.above.text:
        yield f"\n{hunk.above.shape}\n\0"
    yield f"\0\n{hunk.below.shape}\n" if hunk.below.text else "\0"
    yield from filter(None, {start_of(line) for line in hunk.lines})


def _start(line: Line) -> str:
    return f"\t{line.key[:_LINE_KEY]}"


def _clauses(line: Line) -> list[str]:
    return [clause[:_CLAUSE_KEY] for clause in _CLAUSE.findall(line.text)]


def _excess(hunk: Hunk) -> int:
    return sum(not it.is_link for it in hunk.added) - sum(not it.is_link for it in hunk.removed)


def _outermost(lines: list[Line], count: int, is_at_the_end: bool) -> list[Line]:
    """A list that follows its heading ends where the page's own text may start."""
    chosen = lines[::-1] if is_at_the_end else lines
    return chosen[: max(count, 0)]


def _is_mostly_kept(pair: Pair) -> bool:
    lost, gained = (sum(len(getattr(it, side)) for it in pair.edits) for side in ("old", "new"))
    return min(lost, gained) <= (1 - _LEAST_KEPT) * min(len(pair.old.text), len(pair.new.text))
