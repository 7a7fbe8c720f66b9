"""One sentence about the goods that changes alike on part of a site: that is a series' news.

It would otherwise pass for a new template, or for an entry of a rotating list.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from chuisou.ingest.changes.diff import Hunk, Line
from chuisou.ingest.changes.site import Compared
from chuisou.ingest.templates import FEWEST_PAGES, NEARLY_ALL, describes_goods
from chuisou.store.changes import LineChange

_MOST_REPLACED = 0.3


def series_changes(
    pages: Sequence[Compared], *, is_redesign: bool
) -> dict[Compared, list[LineChange]]:
    """For each page. In a redesign, sentences come and go with the layout, so only edits count."""
    found = {
        page: [
            it
            for hunk in page.hunks
            for it in _changes(hunk)
            if not is_redesign or (it.before and it.after)
        ]
        for page in pages
    }
    alike = Counter(
        key for each in found.values() for key in {(it.before, it.after) for it in each}
    )
    went = {it.text for page in pages for hunk in page.hunks for it in hunk.removed}
    came = {it.text for page in pages for hunk in page.hunks for it in hunk.added}

    def is_news(change: LineChange) -> bool:
        is_rotating = change.before in came or change.after in went
        count = alike[change.before, change.after]
        return FEWEST_PAGES <= count < NEARLY_ALL * len(pages) and not is_rotating

    return {page: list(filter(is_news, changes)) for page, changes in found.items()}


def _changes(hunk: Hunk) -> Iterator[LineChange]:
    """Sentences with a few other words, and those that came or went with none in their place."""
    for pair in hunk.pairs:
        if _describes(pair.old) and _describes(pair.new) and not any(it.kind for it in pair.edits):
            replaced = sum(len(edit.old) for edit in pair.edits)
            if replaced <= _MOST_REPLACED * len(pair.old.text):
                yield LineChange(pair.old.text, pair.new.text)
    if not (hunk.removed and hunk.added):
        yield from (LineChange(it.text, "") for it in hunk.removed if _describes(it))
        yield from (LineChange("", it.text) for it in hunk.added if _describes(it))


def _describes(line: Line) -> bool:
    return line.is_own and not (line.is_aside or line.is_link) and describes_goods(line.text)
