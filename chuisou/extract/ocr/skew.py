"""Straightening a scan, by the angle at which its edges pile up in the fewest rows.

That is the projection profile method (Postl, "Detection of linear oblique structures and skew scan
in digitized documents", 1986).
"""

import cv2
import numpy as np

from chuisou.extract.ocr.pixels import Pixels, greyed, resized

_MOST_DEGREES = 6
_WIDEST = 1000
_MOST_POINTS = 40_000
_TALLEST = 3  # Times its width. A taller picture is made on a computer, and is straight.
_LEAST_GAIN = 1.05


def straightened(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    if max(height, width) > _TALLEST * min(height, width) + _WIDEST:
        return pixels
    if not (degrees := _skew(resized(greyed(pixels), min(1, _WIDEST / width)))):
        return pixels
    slope = abs(np.sin(np.radians(degrees)))
    size = np.array([width + slope * height, height + slope * width]).round().astype(int)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    turn[:, 2] += (size - (width, height)) / 2
    ground = np.median(pixels[::16, ::16], (0, 1)).tolist()
    return cv2.warpAffine(pixels, turn, size.tolist(), flags=cv2.INTER_CUBIC, borderValue=ground)


def _skew(grey: Pixels) -> float:
    ys, xs = np.nonzero(np.diff(grey.astype(np.int16), axis=0) > 24)
    if not len(xs):
        return 0
    chosen = np.random.default_rng(0).permutation(len(xs))[:_MOST_POINTS]
    ys, xs = ys[chosen], xs[chosen]

    def sharpness(degrees: float) -> float:
        rows = np.round(ys - xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.bincount(rows - rows.min())).sum())

    rough = max(np.arange(-_MOST_DEGREES, _MOST_DEGREES + 0.1, 0.25), key=sharpness)
    best = max(rough + np.arange(-0.25, 0.26, 0.025), key=sharpness)
    return float(best) if sharpness(best) > _LEAST_GAIN * sharpness(0) else 0
