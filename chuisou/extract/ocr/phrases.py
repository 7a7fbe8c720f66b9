"""Reading the text of each box, and a second time where the first is in doubt."""

import re
import unicodedata
from collections.abc import Iterable
from statistics import fmean, median

import cv2
import numpy as np

from chuisou.extract.geometry.words import is_wide
from chuisou.extract.ocr.boxes import Fitted
from chuisou.extract.ocr.engine import Engine, Recognised
from chuisou.extract.ocr.pixels import Box, Pixels, greyed
from chuisou.extract.transcripts import Phrase

_BEYOND_DOUBT = 0.9
_STRAIGHT = 0.85  # The correlation of x and y in the ink. An italic 1 has less.
_ALIKE, _SHIFT = 0.9, 4  # The least correlation of twins, and how many pixels they may be apart.
_FIGURES = re.compile(r"[!-~±≤≥×]?\d+[!-/:-@±×~]?")


def read_phrases(
    pixels: Pixels, scale: float, places: list[Fitted], engine: Engine
) -> list[Phrase]:
    """The places are at that scale, and so are the phrases."""
    if not places:
        return []
    usual = median(place.ink.height for place in places)

    def line_of(place: Fitted, height: float, margin: float) -> Pixels:
        return _line(pixels, scale, place, height * max(usual, place.ink.height), margin)

    def read(place: Fitted, line: Pixels) -> Phrase:
        (found,) = engine.recognise([line])
        if len(found.text) < 2 and (sign := _sign(place, line, found.text, usual)):
            found = Recognised(sign, [1])
        return _phrase(place, found)

    phrases = []
    for place in places:
        phrase = read(place, line := line_of(place, height=1.25, margin=0.15))
        if min(phrase.confidence, phrase.figure_confidence) < _BEYOND_DOUBT:
            phrase = _better(phrase, read(place, line_of(place, height=1.6, margin=0.8)))
        if phrase.text:
            phrases.append((phrase, line))
    sure = [it for it in phrases if it[0].is_sure and not _FIGURES.search(it[0].text)]
    sure.sort(key=lambda it: -it[0].confidence)
    return [it if it.is_sure else _like_its_twin(it, line, sure) for it, line in phrases]


def _line(pixels: Pixels, scale: float, place: Fitted, height: float, margin: float) -> Pixels:
    """On its own ground, to this height. Enlarged to fill a line, mm would not look like itself."""
    left, top, right, bottom = place.crop.scaled(1 / scale)
    top, bottom = max(top, (place.ink.top - 2) / scale), min(bottom, (place.ink.bottom + 2) / scale)
    crop = Box(left, top, max(right, left + 2), max(bottom, top + 2)).within(pixels)
    above, beside = max(round((height / scale - len(crop)) / 2), 0), round(margin * height / scale)
    ground = np.median(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]), 0).tolist()
    return cv2.copyMakeBorder(crop, above, above, beside, beside, cv2.BORDER_CONSTANT, value=ground)


def _sign(place: Fitted, line: Pixels, text: str, usual: float) -> str:
    """Alone in a cell, a dash is read as 一, a degree sign as 0, ℃ as C, and a slash as 1."""
    ink = place.ink
    if ink.height < 0.45 * usual and ink.width > 1.4 * ink.height:
        return "-"
    if max(ink.height, ink.width) < 0.55 * usual:
        return "°" if text in ("0", "o", "O", "°", "。", "口") else ""
    if text == "C" and ink.width > 1.02 * ink.height:
        return "℃"
    if text not in ("1", "l", "I", "7", "/", "工"):
        return ""
    grey = greyed(line)
    marks = cv2.absdiff(grey, np.full_like(grey, grey[0, 0]))
    mask = (marks > marks.max() / 2).astype(np.uint8)
    shape = cv2.moments(mask)
    if text == "工":  # The model has learnt characters that lie on their sides too.
        left, _, width, _ = cv2.boundingRect(mask)
        return "H" if mask[:, left + width // 2].sum() < mask.sum(0).max() / 2 else ""
    return "/" if shape["mu11"] < -_STRAIGHT * (shape["mu20"] * shape["mu02"]) ** 0.5 else ""


def _phrase(place: Fitted, read: Recognised) -> Phrase:
    near_figures = (read.confidences[slice(*it.span())] for it in _FIGURES.finditer(read.text))
    ink_height = 0.92 if any(map(is_wide, read.text)) else 0.75  # In ems.
    return Phrase(
        read.text.strip(),
        place.ink.left + 1,
        place.ink.right - 1,
        place.middle,
        (place.ink.height - 2) / ink_height,
        round(fmean(read.confidences or [0]), 3),
        round(min(map(min, near_figures), default=1), 3),
    )


def _better(*readings: Phrase) -> Phrase:
    """Where both say the same, the doubts of one lessen those of the other."""
    worse, better = sorted(readings, key=lambda it: min(it.confidence, it.figure_confidence))
    if _gist(worse.text) != _gist(better.text):
        return better
    return better._replace(
        confidence=_either(worse.confidence, better.confidence),
        figure_confidence=_either(worse.figure_confidence, better.figure_confidence),
    )


def _gist(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def _like_its_twin(phrase: Phrase, line: Pixels, others: Iterable[tuple[Phrase, Pixels]]) -> Phrase:
    """A column of units repeats one word, and a copy that is sure settles it.

    Figures are not settled so, since a small 6 looks too much like an 8.
    """
    grey = greyed(line)
    for other, its_line in others:
        is_as_wide = abs(other.right - other.left - phrase.right + phrase.left) <= 2
        if is_as_wide and other.left < phrase.right and phrase.left < other.right:
            wider = np.pad(greyed(its_line), _SHIFT, "edge")
            is_larger = all(a >= b for a, b in zip(wider.shape, grey.shape, strict=True))
            if is_larger and cv2.matchTemplate(wider, grey, cv2.TM_CCOEFF_NORMED).max() > _ALIKE:
                return phrase._replace(text=other.text, confidence=other.confidence)
    return phrase


def _either(first: float, second: float) -> float:
    return round(1 - (1 - first) * (1 - second), 3)
