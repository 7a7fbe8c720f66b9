"""Arrays of pixels, and boxes within them."""

from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[Any]
"""Rows of bytes: one for each pixel if it is grey or a mask, and else blue, green and red."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def scaled(self, factor: float) -> "Box":
        return Box(*(factor * each for each in self))

    def union(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def within(self, pixels: Pixels) -> Pixels:
        """A view of those that it covers."""
        left, top, right, bottom = (max(round(each), 0) for each in self)
        return pixels[top:bottom, left:right]


def resized(pixels: Pixels, factor: float) -> Pixels:
    height, width = (max(round(factor * side), 1) for side in pixels.shape[:2])
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return cv2.resize(pixels, (width, height), interpolation=method)


def greyed(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def morphed(pixels: Pixels, operation: int, height: float, width: float) -> Pixels:
    """By a rectangle, whose sides are made odd so that nothing shifts."""
    kernel = np.ones((int(height) | 1, int(width) | 1), np.uint8)
    return cv2.morphologyEx(pixels, operation, kernel)


def contrast(grey: Pixels) -> Pixels:
    """The range of brightness around each pixel. It is the same for light text as for dark."""
    return morphed(grey, cv2.MORPH_GRADIENT, 3, 3)


def components(mask: Pixels) -> NDArray[Any]:
    """A row for each connected part: its left, top, width, height and area."""
    return cv2.connectedComponentsWithStats(mask)[2][1:]
