"""Lists that turn over: related products, latest news, the previous and next page.

They are known by their place, where lines come and go on many pages, and by their entries. An edit
right beside one must still be found.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import filterfalse

from chuisou.extract.formats.html.lines import SENTENCE
from chuisou.ingest.changes.diff import Hunk, Line, Pair
from chuisou.ingest.changes.entries import Entries
from chuisou.ingest.changes.meaning import is_of_an_offer, is_surely_of_an_offer
from chuisou.ingest.changes.site import Compared, Restlessness, ends_of

_LONGEST_LIST, _MOST_UNEQUAL = 10, 3
_USUAL_SHARE = 0.2
_MOST_REPLACED = 0.3


class _Trait(Enum):
    """Of one list on one page. If it is usual for that list, it is no sign of an edit."""

    ANY = auto()
    NOVEL = auto()
    """It shows what no page that we have says."""
    UNEVEN = auto()
    """Its length has changed."""
    REWORDED = auto()
    """An entry has made way for one that is much like it."""


class Rotation:
    """Learned from pages of one site that were checked together. It rearranges their hunks."""

    def __init__(self, pages: Sequence[Compared], take_out: Callable[[Hunk], None]) -> None:
        """`take_out` removes the lines that belong to the template, which may be entries too."""
        _join_lists(pages)
        self._places, self._entries = Restlessness(pages, _places_turned_over), Entries(pages)
        self._pool: set[str] = set()
        self._even: set[int] = set()
        self._traits = Counter[tuple[_Trait, str]]()
        for page in pages:
            for hunk in page.hunks:
                if not _excess(hunk):
                    self._even.add(id(hunk))
                take_out(hunk)
                if marks := self._rotating_marks(hunk):
                    self._pool.update(line.key for line in hunk.unpaired)
                    traits = self._traits_of(page, self._without_entries(page, hunk))
                    self._traits.update((trait, mark) for trait in traits for mark in marks)

    def without_rotating(self, page: Compared, whole: Hunk) -> Hunk:
        if whole.is_title:
            return whole
        hunk, marks = self._without_entries(page, whole), self._rotating_marks(whole)
        if not self._is_in_a_list(whole):
            return hunk
        usual = {trait for trait in _Trait for mark in marks if self._is_usual(trait, mark)}
        removed, added = self._novel(page, hunk)
        is_even = (
            marks and _Trait.UNEVEN not in usual and not _is_prose_among(removed + added, whole)
        )
        if is_even or _Trait.NOVEL in usual or (removed and added):
            # Only by its length can the list be told from a line that came or went beside it.
            is_silent = _Trait.UNEVEN in usual or id(whole) in self._even
            excess = 0 if is_silent else min(_excess(whole), _excess(hunk), key=abs)
            order = -1 if any(mark.endswith("\0") for mark in marks) else 1
            removed, added = removed[::order][: max(-excess, 0)], added[::order][: max(excess, 0)]
        pairs = [pair for pair in hunk.pairs if self._may_be_edited(page, whole, pair, usual)]
        return replace(hunk, pairs=pairs, removed=removed, added=added)

    def lists(self, page: Compared, hunk: Hunk, pair: Pair) -> bool:
        """Whether the two lines may be entries of a list, such as the prices of two others."""
        alike = sum(each.old.shape == pair.old.shape for each in hunk.pairs[:_LONGEST_LIST])
        is_bare = not any(map(str.isalpha, pair.old.shape))
        is_among_entries = (
            alike > 1 or is_bare or pair.old.header or any(it.is_link for it in hunk.lines)
        )
        is_listed = bool(is_among_entries) and self._is_in_a_list(hunk)
        return is_listed or self._entries.is_swap(page, pair)

    def _without_entries(self, page: Compared, hunk: Hunk) -> Hunk:
        entries = self._entries

        def is_entry(line: Line) -> bool:
            return entries.has_mark(line) or entries.is_a_title(page, line)

        def are_entries(pair: Pair) -> bool:
            is_restated = pair.old.label == pair.new.label and _is_offer(pair, all)
            if pair.old.is_link and entries.is_swap(page, pair):
                return True
            return (entries.has_mark(pair.old) or entries.has_mark(pair.new)) and not is_restated

        return replace(
            hunk,
            pairs=list(filterfalse(are_entries, hunk.pairs)),
            removed=list(filterfalse(is_entry, hunk.removed)),
            added=list(filterfalse(is_entry, hunk.added)),
        )

    def _rotating_marks(self, hunk: Hunk) -> list[str]:
        return list(filter(self._places.is_restless, _marks(hunk)))

    def _traits_of(self, page: Compared, hunk: Hunk) -> Iterator[_Trait]:
        yield _Trait.ANY
        if any(self._novel(page, hunk)):
            yield _Trait.NOVEL
        if _excess(hunk):
            yield _Trait.UNEVEN
        if any(pair.is_reworded and not self._entries.is_swap(page, pair) for pair in hunk.pairs):
            yield _Trait.REWORDED

    def _is_usual(self, trait: _Trait, mark: str) -> bool:
        return self._traits[trait, mark] > max(_USUAL_SHARE * self._traits[_Trait.ANY, mark], 1)

    def _is_in_a_list(self, hunk: Hunk) -> bool:
        is_by_entry = hunk.above.key in self._pool or hunk.below.key in self._pool
        has_links = len(hunk.unpaired) > 1 and any(line.is_link for line in hunk.unpaired)
        return has_links or is_by_entry or bool(self._rotating_marks(hunk))

    def _novel(self, page: Compared, hunk: Hunk) -> tuple[list[Line], list[Line]]:
        """The lines of the main text that went and came, and are neither links nor borrowed."""

        def novel(lines: list[Line], *, is_new: bool) -> list[Line]:
            plain = (line for line in lines if not (line.is_link or line.is_aside))
            return [it for it in plain if not self._entries.is_borrowed(page, it, is_new=is_new)]

        return novel(hunk.removed, is_new=False), novel(hunk.added, is_new=True)

    def _may_be_edited(self, page: Compared, hunk: Hunk, pair: Pair, usual: set[_Trait]) -> bool:
        """As against two entries that happen to be alike."""
        if pair.old.is_link or pair.new.is_link:
            return False
        if self._entries.is_swap(page, pair):
            return pair.new.is_own and all(map(is_of_an_offer, pair.edits))
        if usual.isdisjoint((_Trait.NOVEL, _Trait.REWORDED)):
            return True
        if pair.old.header and _Trait.REWORDED in usual:  # The table itself may be the list.
            rows = (it for it in hunk.pairs[:_LONGEST_LIST] if it.old.header == pair.old.header)
            return not any(row.is_reworded for row in rows)
        return _is_offer(pair, any) or _is_mostly_kept(pair)


def _join_lists(pages: Sequence[Compared]) -> None:
    """Entries that stay part a list into hunks. They come and go elsewhere, or the list slides."""
    churning = {line.key for page in pages for hunk in page.hunks for line in hunk.unpaired}
    for page in pages:
        joined = page.hunks[:1]
        for hunk in page.hunks[1:]:
            last = joined[-1]
            staying = page.before[last.place.stop : hunk.place.start]
            is_one = _slides(last, hunk, staying) or all(it.key in churning for it in staying)
            if is_one and not last.is_title:
                last.join(hunk)
            else:
                joined.append(hunk)
        page.hunks[:] = joined


def _slides(first: Hunk, second: Hunk, staying: list[Line]) -> bool:
    """As many lines come at one end as go at the other, and those between are like them."""
    if len(staying) > _LONGEST_LIST or not _excess(second) or _excess(first) != -_excess(second):
        return False
    lines = [*first.unpaired, *staying, *second.unpaired]
    lengths = [len(line.key) for line in lines if not line.is_link]
    is_one_kind = len({(line.is_aside, bool(line.header)) for line in lines}) == 1
    return is_one_kind and max(lengths) <= _MOST_UNEQUAL * min(lengths)


def _places_turned_over(page: Compared) -> Iterator[tuple[str, Hashable]]:
    for hunk in page.hunks:
        come = [*hunk.added, *(pair.new for pair in hunk.pairs if pair.is_reworded)]
        is_beside = any(line.is_aside or line.is_link for line in hunk.unpaired)
        if is_beside or len(come) > len(hunk.added) or (hunk.removed and hunk.added):
            way = come[0].key if len(come) == 1 and not is_beside else id(hunk)
            yield from ((mark, way) for mark in _marks(hunk))


def _marks(hunk: Hunk) -> Iterator[str]:
    """The line above it, the line below it, and how its own lines start. NUL tells which side."""
    if hunk.is_title:
        return
    if hunk.above.text:
        yield f"\n{hunk.above.shape}\n\0"
    yield f"\0\n{hunk.below.shape}\n" if hunk.below.text else "\0"
    yield from {end for line in hunk.lines for end in ends_of(line) if end[0] == "\n"}


def _is_prose_among(lines: list[Line], hunk: Hunk) -> bool:
    """These are the hunk's only sentences."""
    return lines == [line for line in hunk.unpaired if SENTENCE.search(line.text)]


def _excess(hunk: Hunk) -> int:
    return sum(not it.is_link for it in hunk.added) - sum(not it.is_link for it in hunk.removed)


def _is_offer(pair: Pair, how_many: Callable[[Iterator[bool]], bool]) -> bool:
    return how_many(map(is_surely_of_an_offer, pair.edits))


def _is_mostly_kept(pair: Pair) -> bool:
    lost, gained = sum(len(it.old) for it in pair.edits), sum(len(it.new) for it in pair.edits)
    return min(lost, gained) <= _MOST_REPLACED * min(len(pair.old.text), len(pair.new.text))
