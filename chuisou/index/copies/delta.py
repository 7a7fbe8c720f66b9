"""A copy's document: the places where its terms and its original's differ.

Either page is a chain of stretches that the other has too. So a phrase that only one of them has
must run across a seam of that chain, and the two terms at each seam are all that need be indexed.
"""

from collections.abc import Iterator
from itertools import count, islice, pairwise

from chuisou.index.engine import IndexedPage, Phrase

IS_COPY = Phrase("sites", ("+copy",))
"""Every copy's document has this term, which is no site's."""

_ANCHOR = 4
"""After a seam, so many terms find where the other page goes on."""
_MOST_ANCHORS = 200_000  # A huge page has them further apart, and so has wider seams.
_STRIDE = 16


def delta(copy: IndexedPage, original: IndexedPage) -> IndexedPage:
    """If just one of the two has a phrase, this has one of `signs_of` that phrase."""
    return copy._replace(
        text=_seams_of_both(copy.text, original.text),
        title=_seams_of_both(copy.title, original.title),
        words=" ".join(sorted({*copy.words.split()} ^ {*original.words.split()})),
        subject=" ".join(sorted({*copy.subject.split()} - {*original.subject.split()})),
        sites=f"{copy.sites} {IS_COPY.terms[0]}",
    )


def signs_of(phrase: Phrase) -> list[Phrase]:
    return [Phrase(phrase.field, pair) for pair in pairwise(phrase.terms)] or [phrase]


def _seams_of_both(one: str, other: str) -> str:
    if one == other:
        return ""
    ours, theirs = one.split(), other.split()
    return " ".join(dict.fromkeys([*_around_seams(ours, theirs), *_around_seams(theirs, ours)]))


def _around_seams(ours: list[str], theirs: list[str]) -> Iterator[str]:
    start = end = 0
    for seam in _seams(ours, theirs):
        if seam > end:
            yield " ".join(ours[start:end])
            start = seam - 1
        end = seam + 1
    yield " ".join(ours[start:end])


def _seams(ours: list[str], theirs: list[str]) -> Iterator[int]:
    """The places of our terms that do not continue a stretch of theirs."""
    step = len(theirs) // _MOST_ANCHORS + 1
    runs = zip(*(islice(theirs, skip, None, step) for skip in range(_ANCHOR)), strict=False)
    anchors = dict(zip(runs, count(0, step), strict=False))
    here = there = 0
    while here < len(ours):
        for size in (_STRIDE, 1):
            while here < len(ours) and ours[here : here + size] == theirs[there : there + size]:
                here, there = here + size, there + size
        if here < len(ours):
            yield here
            there = anchors.get(tuple(ours[here : here + _ANCHOR]), len(theirs)) + 1
            here += 1
