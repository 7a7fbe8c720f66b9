"""What a page draws besides its text: rulings, pictures, and letters that are only shapes."""

from collections.abc import Callable, Iterator
from ctypes import c_float, c_int
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import pypdfium2
from pypdfium2 import raw

from chuisou.extract.geometry.rulings import SHORTEST, Ruling, Rulings
from chuisou.extract.geometry.words import Frame

_THICKEST = 3.5
_LARGEST_LETTER = 30  # Smaller filled shapes are logos, or text turned into outlines.
_SEGMENTS_IN_A_LETTER, _SEGMENTS_IN_A_CHARACTER, _SEGMENTS_IN_A_PARAGRAPH = 20, 60, 2000
# These keep the work on an engineering drawing bounded.
_MOST_SEGMENTS = 20_000
_DEEPEST_FORM = 12

_Point: TypeAlias = tuple[float, float]


class Area(NamedTuple):
    """In the page's own coordinates."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top


class Artwork:
    """It takes one walk over a page's objects."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.pictures: list[Area] = []
        self.letters = 0
        """About how many filled shapes are as small and as intricate as a letter."""
        objects = _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
        self._boxes = list(self._walk(objects, pypdfium2.PdfMatrix(), 0))

    def rulings(self, frame: Frame) -> Rulings:
        """Strokes, and rectangles that are thin enough to be lines."""
        horizontal, vertical = [], []
        for start, end in self._boxes:
            (x0, y0), (x1, y1) = frame.from_page(*start), frame.from_page(*end)
            width, height = abs(x1 - x0), abs(y1 - y0)
            if height <= _THICKEST and width > height:
                horizontal.append(Ruling((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
            elif width <= _THICKEST and height > width:
                vertical.append(Ruling((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
        return Rulings.of(horizontal, vertical)

    def _walk(
        self, objects: Iterator[Any], to_page: pypdfium2.PdfMatrix, depth: int
    ) -> Iterator[tuple[_Point, _Point]]:
        """It yields opposite corners of whatever may be a ruling."""
        left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
        fill, stroke = c_int(), c_int()
        scale = abs(to_page.a * to_page.d - to_page.b * to_page.c) ** 0.5
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = _objects(each, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
                yield from self._walk(inner, _matrix(each).multiply(to_page), depth + 1)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                raw.FPDFPageObj_GetBounds(each, left, bottom, right, top)
                corners = left.value, bottom.value, right.value, top.value
                self.pictures.append(Area(*to_page.on_rect(*corners)))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                raw.FPDFPageObj_GetBounds(each, left, bottom, right, top)
                width, height = (
                    (right.value - left.value) * scale,
                    (top.value - bottom.value) * scale,
                )
                if width <= _THICKEST or height <= _THICKEST:
                    if width > 2 * height or height > 2 * width:  # Its outline need not be read.
                        corner = to_page.on_point(left.value, bottom.value)
                        yield corner, to_page.on_point(right.value, top.value)
                    continue
                raw.FPDFPath_GetDrawMode(each, fill, stroke)
                if fill.value and not stroke.value:
                    self.letters += _letters(raw.FPDFPath_CountSegments(each), width, height)
                if max(width, height) > (2 * SHORTEST if stroke.value else _LARGEST_LETTER):
                    for points in _polylines(each, _matrix(each).multiply(to_page)):
                        yield from _straight(points) if stroke.value else [_bounds(points)]


def _objects(holder: Any, count: Callable[..., int], get: Callable[..., Any]) -> Iterator[Any]:
    return (get(holder, index) for index in range(count(holder)))


def _letters(segments: int, width: float, height: float) -> int:
    """One path may be a letter, a line of them, or a whole paragraph."""
    if height > _LARGEST_LETTER:
        return segments // _SEGMENTS_IN_A_CHARACTER * (segments > _SEGMENTS_IN_A_PARAGRAPH)
    return min(segments // _SEGMENTS_IN_A_LETTER, max(round(width / height), 1))


def _matrix(page_object: Any) -> pypdfium2.PdfMatrix:
    raw.FPDFPageObj_GetMatrix(page_object, matrix := raw.FS_MATRIX())
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _polylines(path: Any, to_page: pypdfium2.PdfMatrix) -> Iterator[list[_Point]]:
    """The parts of a path between its jumps and curves."""
    x, y = c_float(), c_float()
    points: list[_Point] = []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield [to_page.on_point(*point) for point in points]
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((x.value, y.value))
    if len(points) > 1:
        yield [to_page.on_point(*point) for point in points]


def _straight(points: list[_Point]) -> Iterator[tuple[_Point, _Point]]:
    return ((a, b) for a, b in pairwise(points) if min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 1)


def _bounds(points: list[_Point]) -> tuple[_Point, _Point]:
    xs, ys = zip(*points, strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))
