"""The rulings of a picture: long straight edges, whether of a line or of a shaded row.

As in Canny's detector, a ruling starts where its edge is plain, and runs on while it is faint.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter

import cv2
import numpy as np

from chuisou.extract.geometry.rulings import Ruling
from chuisou.extract.ocr.pixels import Box, Pixels, components, morphed

# Steps in brightness, of 255. A pale stripe has about 15, and the noise of a JPEG 5.
_PLAIN, _FAINT = 9, 4
# In ems.
_SHORTEST_ACROSS, _SHORTEST_DOWN = 2.2, 1.1
_THICKEST = 0.6
_TALLEST_STRIPE = 3.5
_NEAR = 0.25


def find_rulings(grey: Pixels, text: list[Box], em: float) -> tuple[list[Ruling], list[Ruling]]:
    """The horizontal and the vertical ones. A line gives two, one for each of its edges."""
    boxes = np.array(text).reshape(-1, 4).T
    turned = boxes[[1, 0, 3, 2]]
    across = _rulings(grey, boxes, _SHORTEST_ACROSS * em, em)
    down = _rulings(np.ascontiguousarray(grey.T), turned, _SHORTEST_DOWN * em, em)
    down = list(_without_strokes(down, across, turned, em))
    down += _through_stripes(down, turned, em)
    return across + list(_along_text(across, down, text, em)), down


def _rulings(grey: Pixels, boxes: Pixels, shortest: float, em: float) -> list[Ruling]:
    """Those along the rows. An edge keeps its sign, where the strokes of a text alternate."""
    steps = cv2.filter2D(grey, cv2.CV_16S, np.outer([-1, 0, 1], [1, 1, 1]) / 3)
    found, doubtful = set(), []
    for signed in (steps, -steps):
        plain = morphed((signed > _PLAIN).astype(np.uint8), cv2.MORPH_OPEN, 1, shortest)
        for left, top, width, height, area in components(plain).tolist():
            row = top + int(signed[top : top + height, left : left + width].sum(1).argmax())
            seed = Ruling(row + 0.5, left, left + width)
            if area > _THICKEST * em * width or _is_lettering(seed, boxes, -1):
                continue
            if _is_lettering(seed, boxes, _NEAR * em):
                doubtful.append(seed)
            else:
                found.add(_followed(seed, signed[row] > _FAINT, boxes, em))
    # In a tight row, only the line that it goes on from tells a wall from a tall letter.
    positions = np.array([it.position for it in found])
    return sorted(
        [*found, *(it for it in doubtful if any(abs(positions - it.position) < _NEAR * em))]
    )


def _followed(seed: Ruling, is_edge: Pixels, boxes: Pixels, em: float) -> Ruling:
    """Over small gaps, as where another line crosses it, but through text only if unbroken."""
    window = min(int(em) | 1, len(is_edge))
    goes_on = np.convolve(is_edge, np.ones(window), "same") > 0.55 * window
    is_crossed = (boxes[1] + _NEAR * em < seed.position) & (seed.position < boxes[3] - _NEAR * em)
    for start, _, end, _ in boxes.T[is_crossed].round().astype(int).tolist():
        goes_on[start:end] &= is_edge[start:end].sum() > 0.85 * (end - start)
    breaks = np.flatnonzero(~goes_on)
    start = breaks[breaks < seed.start].max(initial=-1) + 1
    end = breaks[breaks >= seed.end].min(initial=len(is_edge))
    return Ruling(seed.position, float(start), float(end))


def _is_lettering(ruling: Ruling, boxes: Pixels, slack: float) -> bool:
    """Whether one box of text holds it all, as it does a stroke or an underline."""
    start, low, end, high = boxes
    is_level = (low - 1 <= ruling.position) & (ruling.position <= high + 1)
    return bool((is_level & (start - slack <= ruling.start) & (ruling.end <= end + slack)).any())


def _without_strokes(
    down: list[Ruling], across: list[Ruling], boxes: Pixels, em: float
) -> Iterator[Ruling]:
    """A wall that ends in a text, and at no floor, has run on into a stroke in line with it."""
    lefts, rights = boxes[1::2]
    y, start, end = np.array(across).reshape(-1, 3).T
    near = _NEAR * em
    for x, top, bottom in down:
        floors = y[(start - em < x) & (x < end + em)]
        for first, last in boxes[::2].T[(lefts + near < x) & (x < rights - near)].tolist():
            if first - near < top < last - near < bottom and not any(abs(floors - top) < near):
                top = last
            if top < first + near < bottom < last + near and not any(abs(floors - bottom) < near):
                bottom = first
        if bottom > top:
            yield Ruling(x, top, bottom)


def _through_stripes(down: list[Ruling], boxes: Pixels, em: float) -> Iterator[Ruling]:
    """A white wall shows only in the shaded rows. It goes on through those beside them."""
    tops, lefts, bottoms, rights = boxes
    middles, tallest = (tops + bottoms) / 2, _TALLEST_STRIPE * em

    def parts_a_row(x: float, top: float, bottom: float) -> bool:
        is_level = (top < middles) & (middles < bottom)
        is_before, is_after = is_level & (rights <= x), is_level & (x <= lefts)
        return bool(
            is_before.any() and is_after.any() and ((is_before | is_after) == is_level).all()
        )

    short = sorted(it for it in down if it.end - it.start < tallest)
    tracks = np.cumsum(np.diff([it.position for it in short], prepend=0) > _NEAR * em).tolist()
    for _, track in groupby(zip(tracks, short, strict=True), itemgetter(0)):
        pieces = sorted((it for _, it in track), key=attrgetter("start"))
        for above, below in pairwise(pieces):
            x, gap = above.position, below.start - above.end
            if 0 < gap < tallest:
                beside = [(above.start - gap, above.start), (below.end, below.end + gap)] * (
                    gap > em
                )
                for top, bottom in [(above.end, below.start), *beside]:
                    if parts_a_row(x, top, bottom):
                        yield Ruling(x, top, bottom)


def _along_text(
    across: list[Ruling], down: list[Ruling], text: list[Box], em: float
) -> Iterator[Ruling]:
    """Text that touches a faint ruling drowns it. Unless a wall ends it, the ruling runs past."""
    y, start, end = np.array(across).reshape(-1, 3).T
    x, top, bottom = np.array(down).reshape(-1, 3).T
    for box in text:
        is_beside = np.minimum(abs(y - box.top), abs(y - box.bottom)) < _NEAR * em
        walls = x[(top < box.middle) & (box.middle < bottom)]
        first, last = start[is_beside].min(initial=box.left), end[is_beside].max(initial=box.right)
        left = walls[walls <= box.left + _NEAR * em].max(initial=max(box.left - em, first))
        right = walls[walls >= box.right - _NEAR * em].min(initial=min(box.right + em, last))
        enters = (start < min(right - _NEAR * em, box.right + em / 2)) & (
            max(left + _NEAR * em, box.left - em / 2) < end
        )
        has_gap = (box.left < start) | (end < box.right)
        yield from (Ruling(each, left, right) for each in y[is_beside & enters & has_gap].tolist())
