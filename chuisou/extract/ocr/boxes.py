"""From the detector's boxes to one for each phrase, fitted to its ink.

The detector runs across the walls of narrow cells, cuts off a leading sign, and overlooks a lone
digit. The ink and the rulings set that right.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from chuisou.extract.geometry.rulings import Ruling
from chuisou.extract.ocr.pixels import Box, Pixels, components, contrast, morphed

_RULING_REACH = 2  # In pixels, on either side of an edge.
_LEAST_INK = 30
# In heights of the detector's box, which is about 1.3 ems.
_GUTTER = 0.9
_LETTER_GAP = 0.25


class Fitted(NamedTuple):
    ink: Box
    crop: Box
    """With a margin, which stops short of any ruling."""
    middle: float
    """Of its line. That of the ink is lower for kg than for 10."""


class Sheet:
    """A picture's ink without its rulings."""

    def __init__(self, grey: Pixels, horizontal: list[Ruling], vertical: list[Ruling]) -> None:
        self._across, self._down = (np.array(it).reshape(-1, 3) for it in (horizontal, vertical))
        self._ink = contrast(grey)
        reach = _RULING_REACH
        for y, left, right in horizontal:
            Box(left - reach, y - reach, right + reach, y + reach).within(self._ink)[:] = 0
        for x, top, bottom in vertical:
            Box(x - reach, top - reach, x + reach, bottom + reach).within(self._ink)[:] = 0

    def fit(self, box: Box) -> Iterator[Fitted]:
        """The phrases that it holds or touches."""
        box = self._between_floors(box)
        x, top, bottom = self._down.T
        walls = np.sort(
            x[(top < box.middle - box.height / 4) & (box.middle + box.height / 4 < bottom)]
        )
        inner = walls[(box.left < walls) & (walls < box.right)].tolist()
        start = max([0, box.left - box.height, *walls[walls <= box.left]])
        end = min([self._ink.shape[1], box.right + box.height, *walls[walls >= box.right]])
        least = max(_LEAST_INK, 0.35 * box.within(self._ink).max(initial=0))
        for left, right in pairwise([start, *inner, end]):
            room = box._replace(left=round(left), right=round(right))
            for first, last in _phrases(room.within(self._ink) > least, room, box):
                part = box._replace(left=first, right=last)
                ink = _inked(part.within(self._ink) > least, part)
                margin = 0.2 * box.height
                crop = part._replace(
                    left=max(first - margin, left + 1), right=min(last + margin, right - 1)
                )
                if ink.height > 2 and crop.width > 2:
                    yield Fitted(ink, crop, box.middle)

    def overlooked(self, found: list[Fitted], em: float) -> Iterator[Box]:
        """Marks the size of a short word, in line with one phrase and under or over another."""
        ink = (self._ink > 2 * _LEAST_INK).astype(np.uint8)
        for each in found:
            each.crop.within(ink)[:] = 0
        lefts, _, rights, _ = np.array([each.ink for each in found]).reshape(-1, 4).T
        middles = np.array([each.middle for each in found])
        for x, y, width, height, _ in components(morphed(ink, cv2.MORPH_CLOSE, 1, 0.5 * em)):
            if not (0.55 * em < height < 1.4 * em and 3 < width < 6 * em):
                continue
            distances = abs(middles - (middle := y + height / 2))
            is_near = (lefts < x + width) & (x < rights) & (distances < 4 * em)
            if is_near.any() and (distances < 0.25 * em).any():
                yield Box(x, round(middle - 0.65 * em), x + width, round(middle + 0.65 * em))

    def _between_floors(self, box: Box) -> Box:
        y, left, right = self._across.T
        floors = y[(left < box.left + box.width / 3) & (box.right - box.width / 3 < right)]
        reach = 0.2 * box.height
        top = max([0, box.top, *floors[floors < box.middle - reach] + 1])
        bottom = min([box.bottom, *floors[floors > box.middle + reach] - 1])
        return box._replace(top=round(top), bottom=round(bottom))


def _phrases(is_ink: Pixels, room: Box, box: Box) -> Iterator[tuple[float, float]]:
    """The stretches of ink between gutters. Beyond the box, only what runs on from it counts."""
    margin = len(is_ink) // 6  # The lines above and below may reach into it.
    columns = np.flatnonzero(is_ink[margin : len(is_ink) - margin].any(0)) + room.left
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > _LETTER_GAP * box.height) + 1)
    own = [run for run in runs if len(run) and run[0] < box.right - 1 and box.left < run[-1]]
    if own:
        columns = np.concatenate(own)
        for run in np.split(columns, np.flatnonzero(np.diff(columns) > _GUTTER * box.height) + 1):
            yield float(run[0]), float(run[-1] + 1)


def _inked(is_ink: Pixels, box: Box) -> Box:
    rows = np.flatnonzero(is_ink.any(1)) + box.top
    return box._replace(top=float(rows[0]), bottom=float(rows[-1] + 1))
