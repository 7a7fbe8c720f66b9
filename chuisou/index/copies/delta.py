"""A copy's document: the places where its terms and its original's differ.

Either page is a chain of stretches that the other has too. So a phrase that only one of them has
is a single term, or runs across a seam of that chain. Those terms, and the two at each seam, are
all that need be indexed.
"""

from collections.abc import Iterator
from itertools import count, islice, pairwise

from chuisou.index.engine import IndexedPage, Phrase

IS_COPY = Phrase("sites", ("+copy",))
"""Every copy's document has this term, which is no site's."""

_NEW_SEAM, _OLD_SEAM, _LOST, _NEW_PLACE = "+~!^"
"""No term has these. Marked terms are rare, and so are quick to look up."""
_ANCHOR = 4
"""After a seam, so many terms find where the other page goes on."""
_MOST_ANCHORS = 200_000  # A huge page has them further apart, and so has wider seams.
_STRIDE = 16


def delta(copy: IndexedPage, original: IndexedPage) -> IndexedPage:
    """It has a sign of gain for each phrase that only the copy has, and likewise of loss."""
    new_places = sorted({*copy.sites.split()} - {*original.sites.split()})
    return copy._replace(
        text=_changes(copy.text, original.text),
        title=_changes(copy.title, original.title),
        words=" ".join(_changed_terms(copy.words.split(), original.words.split())),
        subject=" ".join(sorted({*copy.subject.split()} - {*original.subject.split()})),
        overlaps="",
        sites=" ".join([copy.sites, *IS_COPY.terms, *(_NEW_PLACE + it for it in new_places)]),
    )


def signs_of_gain(phrase: Phrase) -> list[Phrase]:
    """For a phrase of one or two terms, the sign is proof that the copy has it."""
    if phrase.field == "sites":
        return [Phrase("sites", (_NEW_PLACE + phrase.terms[0],))]
    return _pairs(phrase, _NEW_SEAM) or [phrase]


def signs_of_loss(phrase: Phrase) -> list[Phrase]:
    return _pairs(phrase, _OLD_SEAM) or [Phrase(phrase.field, (_LOST + phrase.terms[0],))]


def _pairs(phrase: Phrase, mark: str) -> list[Phrase]:
    return [Phrase(phrase.field, (mark + a, mark + b)) for a, b in pairwise(phrase.terms)]


def _changes(copy: str, original: str) -> str:
    if copy == original:
        return ""
    ours, theirs = copy.split(), original.split()
    stretches = (
        " ".join(mark + term for term in stretch)
        for mark, pair in ((_NEW_SEAM, (ours, theirs)), (_OLD_SEAM, (theirs, ours)))
        for stretch in _around_seams(*pair)
    )
    apart = f" {_LOST} ".join(dict.fromkeys(filter(None, stretches)))
    return " ".join([*_changed_terms(ours, theirs), apart])


def _changed_terms(ours: list[str], theirs: list[str]) -> list[str]:
    """New ones stay as they are, so that they score as on any page."""
    return [*sorted({*ours} - {*theirs}), *sorted(_LOST + it for it in {*theirs} - {*ours})]


def _around_seams(ours: list[str], theirs: list[str]) -> Iterator[list[str]]:
    start = end = 0
    for seam in _seams(ours, theirs):
        if seam > end:
            yield ours[start:end]
            start = seam - 1
        end = seam + 1
    yield ours[start:end]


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
