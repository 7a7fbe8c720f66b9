"""Which of a site's differences are noise: what differs in the same way on many of its pages.

A number, date or word is known by its marks, the text around it without numbers. Those that are
restless are counters and clocks, unless they are part of an offer, as a price is.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from chuisou.extract.formats.html.lines import MEASURE, SENTENCE
from chuisou.ingest.changes.diff import Hunk, Line, Pair
from chuisou.ingest.changes.edits import DATE, NUMBER, Edit, shape_of
from chuisou.ingest.changes.meaning import (
    is_counter,
    is_of_an_offer,
    is_stamp,
    is_surely_of_an_offer,
    tells_availability,
)
from chuisou.ingest.changes.redesign import Redesign
from chuisou.ingest.changes.rotation import Rotation
from chuisou.ingest.changes.series import series_changes
from chuisou.ingest.changes.site import Compared, Restlessness
from chuisou.store.changes import LineChange

_MARK = 3
_FEWEST_COLUMNS = 3
_LONGEST_LABEL = 16
_LEAST_EACH_WAY = 0.2
_NEARLY_ALL, _MOST_PAGES = 0.9, 0.7


class Noise:
    """Learned from pages of one site that were checked together, whether they differ or not."""

    def __init__(self, pages: Sequence[Compared]) -> None:
        self._redesign = Redesign(pages)
        self._rewritten = {page: list(_own_lines(page)) for page in self._rewritten_ones(pages)}
        self._series = series_changes(pages, is_redesign=self._redesign.is_whole)
        self._rotation = Rotation(pages, self._redesign.take_out)
        self._slots = Restlessness(
            pages, lambda page: ((m, (it.old, it.new)) for it in _edits(page) for m in _marks(it))
        )
        self._moves = Counter(
            (mark, (len(edit.new), edit.new) > (len(edit.old), edit.old))
            for edit in chain(*map(_edits, pages))
            for mark in _marks(edit)
        )

    def changes(self, page: Compared) -> Iterator[LineChange]:
        """Its differences that are no noise."""
        if page in self._rewritten:
            yield from self._rewritten[page]
            return
        yield from (own := list(self._own_changes(page)))
        yield from (change for change in self._series[page] if change not in own)

    def _own_changes(self, page: Compared) -> Iterator[LineChange]:
        for hunk in page.hunks:
            own = self._rotation.without_rotating(page, hunk)
            pairs = (pair for pair in own.pairs if self._is_edited(page, hunk, pair))
            yield from (LineChange(pair.old.text, pair.new.text) for pair in pairs)
            yield from (LineChange(it.text, "") for it in own.removed if self._is_news(it))
            # A link that seems new may only have been left out by the reader before.
            added = (it for it in own.added if not it.is_link and self._is_news(it))
            yield from (LineChange("", it.text) for it in added)

    def _rewritten_ones(self, pages: Sequence[Compared]) -> Iterator[Compared]:
        """That is no noise even on every page: a list is not all that a site has to say."""
        lost = {page: _share_lost(page) for page in pages if page.hunks}
        emptied = {page for page, share in lost.items() if share > _NEARLY_ALL}
        is_site_wide = len(emptied) > _MOST_PAGES * len(lost)
        for page, share in lost.items():
            title = page.hunks[0].pairs[0].edits if page.hunks[0].is_title else []
            is_retitled = not all(map(self._redesign.has_edit, title))
            if (is_retitled and share > 1 / 2) or (is_site_wide and page in emptied):
                yield page

    def _is_edited(self, page: Compared, hunk: Hunk, pair: Pair) -> bool:
        for edit in pair.edits:
            mark = self._slots.restless(_marks(edit))
            is_everywhere = mark or self._redesign.has_edit(edit) or self._redesign.has_pair(pair)
            is_offer = is_surely_of_an_offer if self._slots.is_varied(mark) else is_of_an_offer
            is_random = self._slots.is_varied(mark) and self._goes_both_ways(mark)
            if is_offer(edit) or (_is_table_value(pair, edit) and not is_random):
                # A line of the template is the own text of one page, which so reports it for all.
                # The reader takes any labelled date for a byline, and sets it aside.
                is_own = pair.new.is_own or edit.kind == DATE
                is_listed = self._goes_both_ways(mark) and self._rotation.lists(page, hunk, pair)
                if not is_everywhere or (is_own and not is_listed):
                    return True
            elif mark and not edit.kind:
                return False  # From here on, the line is a list that turns over.
            elif not (is_everywhere or self._is_slight(pair, edit)):
                return True
        return False

    def _is_slight(self, pair: Pair, edit: Edit) -> bool:
        """By what the one page shows."""
        is_layout = not edit.kind and self._may_be_layout(pair.old)
        is_own = pair.old.is_own or pair.new.is_own
        is_beside = (pair.new.is_link or pair.new.is_aside) and not is_own
        return is_beside or is_layout or is_counter(edit) or is_stamp(edit)

    def _goes_both_ways(self, mark: str) -> bool:
        """As the prices in a rotating list do, and not those of a maker who raises them."""
        up, down = self._moves[mark, True], self._moves[mark, False]
        return min(up, down) > _LEAST_EACH_WAY * (up + down)

    def _is_news(self, line: Line) -> bool:
        """Of a line that came or went."""
        if line.is_link:  # A new template makes the reader keep other links.
            return line.is_own and not self._redesign.is_whole
        if tells_availability(line.text):
            return True
        return (line.is_own or not line.is_aside) and not self._may_be_layout(line)

    def _may_be_layout(self, line: Line) -> bool:
        """A new template brings labels, some of them to a few pages only."""
        says_much = len(line.key) > _LONGEST_LABEL or SENTENCE.search(line.text)
        is_content = not line.is_aside and (says_much or line.header or MEASURE.search(line.text))
        return self._redesign.is_whole and not is_content


def _is_own_text(line: Line) -> bool:
    return line.is_own and not line.is_link


def _share_lost(page: Compared) -> float:
    """Of its own text, apart from the heading. An edited line is not lost."""
    title = page.before[0].key
    own = [line for line in page.before[1:] if _is_own_text(line) and line.key not in title]
    removed = {line.key for hunk in page.hunks for line in hunk.removed}
    lengths = [len(line.key) for line in own]
    return sum(len(line.key) for line in own if line.key in removed) / max(sum(lengths), 1)


def _own_lines(page: Compared) -> Iterator[LineChange]:
    for hunk in page.hunks:
        yield from (LineChange(p.old.text, p.new.text) for p in hunk.pairs if _is_own_text(p.new))
        yield from (LineChange(it.text, "") for it in hunk.removed if _is_own_text(it))
        yield from (LineChange("", it.text) for it in hunk.added if _is_own_text(it))


def _edits(page: Compared) -> Iterator[Edit]:
    return (edit for hunk in page.hunks for pair in hunk.pairs for edit in pair.edits)


def _marks(edit: Edit) -> list[str]:
    """The most telling first."""
    before, after = f"\n{shape_of(edit.left)}"[-_MARK:], f"{shape_of(edit.right)}\n"[:_MARK]
    if not (kind := edit.kind):
        sides = [before, shape_of(edit.lead)[-_MARK:], after]
        return [side for side in sides if sum(map(str.isalpha, side)) > 1]
    sides = [side for side in (before + kind, kind + after) if any(map(str.isalpha, side))]
    brackets = [before[-1] + kind + after[0]] * (before[-1] in "(（[【")
    return [before + kind + after, *sides, *brackets]


def _is_table_value(pair: Pair, edit: Edit) -> bool:
    """A number alone in its cell, in a table that is no mere list of labels and values."""
    is_alone = edit.left.endswith("\t") and edit.right[:1] in ("", "\t")
    is_wide = len(pair.new.header) >= _FEWEST_COLUMNS
    return is_wide and is_alone and edit.kind == NUMBER and not is_counter(edit)
