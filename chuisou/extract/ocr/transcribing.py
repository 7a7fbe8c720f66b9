"""From pixels to a transcript."""

from collections.abc import Iterator
from statistics import fmean, median

import numpy as np

from chuisou.extract.geometry.rulings import Ruling
from chuisou.extract.ocr.boxes import Fitted, Sheet
from chuisou.extract.ocr.engine import Engine
from chuisou.extract.ocr.phrases import read_phrases
from chuisou.extract.ocr.pixels import Box, Pixels, greyed, resized
from chuisou.extract.ocr.rulings import find_rulings
from chuisou.extract.ocr.screening import is_enough, likely_text
from chuisou.extract.ocr.skew import straightened
from chuisou.extract.transcripts import BODY_SIZE, Phrase, Transcript

# In pixels.
_INK_HEIGHT = 13  # The detector finds smaller text less well, and larger text no better.
_STRIP, _OVERLAP = 1280, 96
_MOST_PIXELS = 40_000_000
_WIDEST = 4000

_LINE_HEIGHT = 1.3  # Of the detector's boxes, in ems.
_LONGEST_LINE = 150  # In heights. A longer one is a pattern, and would take gigabytes to read.
_LINES_TRIED, _A_WORD = 4, 4  # Longer lines cost more, and 69 reads as well on its head.
_SURELY_UPRIGHT = 0.93


def transcribe(pixels: Pixels, engine: Engine, *, is_screened: bool) -> Transcript | None:
    """None if it `is_screened`, and has too little text to be a table."""
    pixels = straightened(pixels)
    likely = likely_text(greyed(pixels))
    if is_screened and not is_enough(likely):
        return None
    scale = _scale(pixels, likely)
    small = resized(pixels, scale)
    boxes = _detected(small, engine, [box.scaled(scale) for box in likely] if is_screened else None)
    if is_screened and not is_enough(boxes):
        return None
    if turns := _quarter_turns(small, boxes, engine):
        pixels = np.ascontiguousarray(np.rot90(pixels, turns))
        scale = _scale(pixels, likely_text(greyed(pixels)))
        boxes = _detected(small := resized(pixels, scale), engine, None)
    return _read(pixels, scale, greyed(small), boxes, engine) if boxes else Transcript()


def _scale(pixels: Pixels, likely: list[Box]) -> float:
    """That which suits the smaller text. Tables are seldom set in the larger."""
    height, width = pixels.shape[:2]
    heights = [box.height for box in likely]
    ink = float(np.quantile(heights, 0.3)) if is_enough(likely) else min(height, width) / 70
    return min(_INK_HEIGHT / ink, 2, _WIDEST / width, (_MOST_PIXELS / height / width) ** 0.5)


def _detected(pixels: Pixels, engine: Engine, likely: list[Box] | None) -> list[Box]:
    """In strips that overlap, and if there is `likely` text, only where that is."""
    boxes: list[Box] = []
    count = -(-len(pixels) // _STRIP)
    for number in range(count):
        top, bottom = (len(pixels) * at // count for at in (number, number + 1))
        if likely is not None and sum(top <= box.middle < bottom for box in likely) < 2:
            continue
        start = max(top - _OVERLAP, 0)
        for box in engine.detect(pixels[start : bottom + _OVERLAP]):
            if top <= start + box.middle < bottom:
                boxes.append(box._replace(top=start + box.top, bottom=start + box.bottom))
    return boxes


def _quarter_turns(pixels: Pixels, boxes: list[Box], engine: Engine) -> int:
    """A page may be scanned on its side or on its head. Its words read best the right way."""
    lying = [box for box in boxes if 2 * box.height < box.width < 20 * box.height]
    standing = [box for box in boxes if 2 * box.width < box.height < 20 * box.width]
    first, lines = (1, standing) if len(standing) > 2 * len(lying) else (0, lying)
    lines.sort(key=lambda box: abs(max(box.width / box.height, box.height / box.width) - _A_WORD))
    sample = [box.within(pixels) for box in lines[:_LINES_TRIED]]

    def confidence(turns: int) -> float:
        read = engine.recognise([np.ascontiguousarray(np.rot90(it, turns)) for it in sample])
        return fmean(fmean(each.confidences or [0]) for each in read)

    if not sample or (as_it_is := confidence(first)) > _SURELY_UPRIGHT:
        return first
    return first + 2 * (confidence(first + 2) > as_it_is + 0.1)


def _read(
    pixels: Pixels, scale: float, grey: Pixels, boxes: list[Box], engine: Engine
) -> Transcript:
    """The boxes lie on `grey`, which is at that scale. Their text is read at full size."""
    em = median(min(box.height, box.width * 2) for box in boxes) / _LINE_HEIGHT
    horizontal, vertical = find_rulings(grey, boxes, em)
    sheet = Sheet(grey, horizontal, vertical)
    fitted = _distinct([each for box in boxes for each in sheet.fit(box)])
    fitted += [each for box in sheet.overlooked(fitted, em) for each in sheet.fit(box)]
    fitted = [it for it in fitted if it.crop.width < _LONGEST_LINE * it.crop.height]
    phrases = read_phrases(pixels, scale, fitted, engine)
    if not phrases:
        return Transcript()
    unit = BODY_SIZE / median(phrase.size for phrase in phrases)

    def in_points(*lengths: float) -> Iterator[float]:
        return (round(float(unit * length), 1) for length in lengths)

    return Transcript(
        [Phrase._make((it.text, *in_points(*it[1:5]), *it[5:])) for it in phrases],
        *([Ruling._make(in_points(*it)) for it in each] for each in (horizontal, vertical)),
    )


def _distinct(fitted: list[Fitted]) -> list[Fitted]:
    """Two boxes on one phrase each grow to cover much of the other. Together they are one."""
    done: list[Fitted] = []
    open_ones: list[Fitted] = []
    for each in sorted(fitted, key=lambda it: it.ink.left):
        done += (it for it in open_ones if it.ink.right <= each.ink.left)
        open_ones = [it for it in open_ones if it.ink.right > each.ink.left]
        for other in open_ones:
            if abs(other.middle - each.middle) < 0.35 * min(other.crop.height, each.crop.height):
                open_ones.remove(other)
                middle = max(other, each, key=lambda it: it.ink.width).middle
                each = Fitted(other.ink.union(each.ink), other.crop.union(each.crop), middle)
                break
        open_ones.append(each)
    return done + open_ones
