"""As much of a changed line as it takes to see the change."""

from typing import NamedTuple

from chuisou.ingest.changes.edits import edits_between
from chuisou.search.snippets import Span
from chuisou.store.changes import LineChange

_AROUND, _LONGEST = 40, 300


class Excerpt(NamedTuple):
    text: str
    marks: list[Span]
    """What differs from the other side."""


def excerpts(line: LineChange) -> tuple[Excerpt, Excerpt]:
    """Before and after. A row's cells are parted by bars."""
    before, after = (side.replace("\t", " | ") for side in (line.before, line.after))
    edits = edits_between(before, after) if before and after else []
    return (
        _excerpt(before, [(it.old_start, it.old_start + len(it.old)) for it in edits]),
        _excerpt(after, [(it.start, it.start + len(it.new)) for it in edits]),
    )


def _excerpt(text: str, spans: list[Span]) -> Excerpt:
    """A long line keeps only what is around each difference."""
    if len(text) <= _LONGEST // 2:
        return Excerpt(text, [span for span in spans if span[0] < span[1]])
    shown, marks, done = "", [], 0
    for start, end in sorted(spans):
        if len(shown) > _LONGEST:
            break
        between, differing = text[done:start], text[start : min(end, start + _LONGEST)]
        if len(between) > 2 * _AROUND:
            between = f"{between[: _AROUND * bool(done)]}…{between[-_AROUND:]}"
        shown += between
        marks += [(len(shown), len(shown) + len(differing))] * bool(differing)
        shown, done = shown + differing, start + len(differing)
    rest = text[done : done + (_AROUND if spans else _LONGEST)]
    return Excerpt(shown + rest + "…" * (done + len(rest) < len(text)), marks)
