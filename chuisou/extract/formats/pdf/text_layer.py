"""The words of a page, from PDFium's characters."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double

import pypdfium2
from pypdfium2 import raw

from chuisou.extract.formats.pdf.characters import as_typed
from chuisou.extract.geometry.words import Frame, Word, is_wide

# In ems.
_WIDEST_KERNING = 0.13
_OVERPRINT = 0.14

_SPACES = frozenset(map(ord, " \t\r\n\xa0\u2002\u2003\u2009\u3000"))
_RIGHTWARDS, _DOWNWARDS = Frame.at(0), Frame.at(-90)
_SHORTEST_VERTICAL_LINE = 3
_LEAST_SLANT = 4  # In degrees. The text layer of a scan is as crooked as its paper was.


def read_words(page: pypdfium2.PdfPage) -> dict[Frame, list[Word]]:
    """By their direction, each in the coordinates of that."""
    by_frame: defaultdict[Frame, list[Word]] = defaultdict(list)
    with closing(page.get_textpage()) as layer:
        for frame, word in _words(layer, page.get_bbox()):
            by_frame[frame].append(word)
    found = {frame: list(_without_overprints(words)) for frame, words in by_frame.items()}
    for run in _stacked(found.pop(_RIGHTWARDS, [])):
        if len(run) < _SHORTEST_VERTICAL_LINE:
            found.setdefault(_RIGHTWARDS, []).extend(run)
        else:
            found.setdefault(_DOWNWARDS, []).append(_vertical_line(run))
    return found


def _words(
    layer: pypdfium2.PdfTextPage, crop: tuple[float, float, float, float]
) -> Iterator[tuple[Frame, Word]]:
    """Calls into PDFium are most of the cost, so a glyph that runs on from the last takes two."""
    handle, box = layer.raw, raw.FS_RECTF()
    code_at, read_box = raw.FPDFText_GetUnicode, raw.FPDFText_GetLooseCharBox
    locator, frame = _Locator(layer), _RIGHTWARDS
    word, follows_space = None, False
    last, last_top, last_bottom, last_left = 0, math.nan, math.nan, math.nan
    for index in range(layer.count_chars()):
        code = code_at(handle, index)
        if code in _SPACES:
            # PDFium makes up spaces and line breaks, in the middle of Chinese words too.
            follows_space = follows_space or not raw.FPDFText_IsGenerated(handle, index)
            continue
        if not 0 < code <= sys.maxunicode or not read_box(handle, index, box):
            continue
        left, right, top, bottom = box.left, box.right, box.top, box.bottom
        if right < crop[0] or top < crop[1] or left > crop[2] or bottom > crop[3]:
            continue
        # Boxes in one font share their top and bottom, unless a glyph juts out of one.
        is_level = (top == last_top or bottom == last_bottom) and frame.cos == 1
        step = left - last_left
        # An overprint of the last glyph. With no offset at all, it is the second f of a ligature.
        offset = max(abs(step), abs(top - last_top)) if code == last else 0
        if offset and word and offset < _OVERPRINT * word.size:
            continue
        last, last_top, last_bottom, last_left = code, top, bottom, left
        is_next = is_level and not follows_space and step >= 0
        if word and is_next and left - word.right < _WIDEST_KERNING * word.size:
            word.text += chr(code)
            word.right = right
            continue
        glyph_frame, glyph = locator.glyph(index, chr(code), box)
        if word and not follows_space and glyph_frame == frame and _runs_on(word, glyph):
            word.text += glyph.text
            word.right = glyph.right
            continue
        if word:
            yield frame, word
        frame, word = glyph_frame, glyph
        word.follows_space, follows_space = follows_space, False
    if word:
        yield frame, word


class _Locator:
    """Asks PDFium for the origin, size and direction of a glyph."""

    def __init__(self, layer: pypdfium2.PdfTextPage) -> None:
        self._handle, self._matrix = layer.raw, raw.FS_MATRIX()
        self._x, self._y = c_double(), c_double()
        self._frames: dict[tuple[float, float], Frame] = {}

    def glyph(self, index: int, text: str, box: raw.FS_RECTF) -> tuple[Frame, Word]:
        handle, matrix = self._handle, self._matrix
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetCharOrigin(handle, index, self._x, self._y)
        size, a, b = raw.FPDFText_GetFontSize(handle, index), matrix.a, matrix.b
        if size < 0:
            size, a, b = -size, -a, -b
        if not (frame := self._frames.get((a, b))):
            frame = self._frames[a, b] = _frame_along(a, b)
        size *= abs(matrix.c * frame.sin - matrix.d * frame.cos)
        left, baseline = frame.from_page(self._x.value, self._y.value)
        if frame.is_square:
            ends = frame.from_page(box.left, box.top)[0], frame.from_page(box.right, box.bottom)[0]
            left, right = min(ends), max(ends)
        else:  # Its box is square to the page, so err towards running on.
            right = left + size
        return frame, Word(text, left, right, baseline, max(size, 0.1), index)


def _frame_along(x: float, y: float) -> Frame:
    degrees = math.degrees(math.atan2(y, x))
    square = 90 * round(degrees / 90)
    return Frame.at(square if abs(degrees - square) < _LEAST_SLANT else round(degrees))


def _runs_on(word: Word, glyph: Word) -> bool:
    size = word.size
    return (
        abs(glyph.baseline - word.baseline) < 0.08 * size
        and abs(glyph.size - size) < 0.1 * size
        and -0.85 * size < glyph.left - word.right < _WIDEST_KERNING * size
        and glyph.left > word.left + _OVERPRINT * size
    )


def _without_overprints(words: list[Word]) -> Iterator[Word]:
    """Fake bold, outlines and shadows are made by drawing a text again, a little to one side."""
    # Each word is filed under the squares of 4 points that lie within its reach.
    drawn: dict[tuple[str, float, float], Word] = {}
    for word in words:
        word.text = text = as_typed(word.text)
        x, y, reach = word.left, word.baseline, min(_OVERPRINT * word.size, 2)
        earlier = drawn.get((text, x // 4, y // 4))
        if earlier and abs(earlier.left - x) <= reach and abs(earlier.baseline - y) <= reach:
            continue
        for column in (x - reach) // 4, (x + reach) // 4:
            drawn[text, column, (y - reach) // 4] = drawn[text, column, (y + reach) // 4] = word
        yield word


def _stacked(words: list[Word]) -> list[list[Word]]:
    """Runs of Chinese characters that were each drawn right under the last: vertical writing."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and len(word.text) == 1 and _is_under(word, runs[-1][-1]):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _is_under(word: Word, above: Word) -> bool:
    return (
        len(above.text) == 1
        and is_wide(above.text)
        and is_wide(word.text)
        and abs(word.x - above.x) < 0.3 * word.size
        and 0.8 < (word.baseline - above.baseline) / word.size < 1.15
    )


def _vertical_line(run: list[Word]) -> Word:
    first, text = run[0], "".join(word.text for word in run)
    baseline = 0.35 * first.size - first.x
    return Word(text, first.top, run[-1].bottom, baseline, first.size, first.order)
