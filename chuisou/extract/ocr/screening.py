"""A cheap test for text: short runs of strong contrast, each with a plain ground above and below.

A photograph has contrast everywhere or nowhere, and a logo or banner has few runs. The test errs
towards text, since the detector that follows costs a tenth of a whole reading.
"""

import math

import cv2
import numpy as np

from chuisou.extract.ocr.pixels import Box, Pixels, components, morphed, resized

FEWEST_PHRASES, FEWEST_LINES = 4, 3

_WIDEST = 1300  # Pictures are looked at with a shorter side of at most this.
_STRONG, _FAINT = 45, 28
_LONGEST_STROKE = 60
_LETTER_GAP = 7
_SHORTEST, _TALLEST = 6, 60
_LEAST_FILLED = 0.45
_LEAST_PLAIN = 0.7


def likely_text(grey: Pixels) -> list[Box]:
    """Most words of a text, and little else."""
    factor = min(1, _WIDEST / min(grey.shape))
    # Steps from side to side are blind to horizontal rulings and stripes.
    steps = morphed(resized(grey, factor), cv2.MORPH_GRADIENT, 1, 3)
    strong, faint = ((steps > least).astype(np.uint8) for least in (_STRONG, _FAINT))
    walls = morphed(morphed(faint, cv2.MORPH_CLOSE, 3, 1), cv2.MORPH_OPEN, _LONGEST_STROKE, 1)
    runs = morphed(strong & ~walls, cv2.MORPH_CLOSE, 1, _LETTER_GAP)
    x, y, width, height, area = components(runs).T
    busy = cv2.integral(faint & ~walls)

    def is_plain(row: Pixels) -> Pixels:
        top = row.clip(0, len(steps) - 1)
        count = busy[top + 1, x + width] - busy[top + 1, x] - busy[top, x + width] + busy[top, x]
        return np.asarray(count <= (1 - _LEAST_PLAIN) * width)

    is_text = (
        (height >= _SHORTEST)
        & (height <= _TALLEST)
        & (width >= 0.8 * height)
        & (area >= _LEAST_FILLED * width * height)
        & is_plain(y - 2)
        & is_plain(y + height + 1)
    )
    corners = np.stack([x, y, x + width, y + height], 1)[is_text] / factor
    return list(map(Box._make, corners.tolist()))


def is_enough(boxes: list[Box]) -> bool:
    """Whether they may be a small table: several of about one size, on several lines."""
    heights = np.sort([box.height for box in boxes])
    if len(heights) < FEWEST_PHRASES:
        return False
    alike = np.searchsorted(heights, 1.5 * heights, "right") - np.arange(len(heights))
    least = heights[alike.argmax()]
    middles = np.sort([box.middle for box in boxes if least <= box.height <= 1.5 * least])
    lines, last = 0, -math.inf
    for middle in middles:
        if middle - last > 0.7 * least:
            lines, last = lines + 1, middle
    return bool(lines > 1 and alike.max() >= FEWEST_PHRASES * (1 if lines >= FEWEST_LINES else 2))
