"""The passages that a document shares with another."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from chuisou.dedup.sets import shingles
from chuisou.dedup.words import Words

PASSAGE_WORDS = 7
"""Shorter runs are shared by chance."""

_REFERENCES = re.compile(
    r"(?im)^\W*(?:\d+\W*)?(?:参\s*考\s*文\s*献|參考文獻|references|bibliography|works cited"
    r"|(?:список\s+(?:\w+\s+)?)?литератур[аы])\W*?(?:$|(?=\[\d))"
)
_AFTER_REFERENCES = re.compile(
    r"(?im)^\W*(?:附\s*[录錄]|致\s*[谢謝]|appendix|acknowledg|приложение).{0,40}$"
)
_LONGEST_HEADER = 80
_HEADER_REPEATS = 3


class Passage(NamedTuple):
    start: int
    end: int


def shared_passages(document: Words, other: Words) -> list[Passage]:
    """Places in the document's text. Case, width, punctuation and line breaks do not matter."""
    ours, theirs = (shingles(each.hashes, PASSAGE_WORDS) for each in (document, other))
    spans = document.spans
    runs: list[list[int]] = []
    for first in np.flatnonzero(np.isin(ours, theirs)).tolist():
        last = min(first + PASSAGE_WORDS, len(spans)) - 1
        if runs and first <= runs[-1][1] + 1:
            runs[-1][1] = last
        else:
            runs.append([first, last])
    return [Passage(spans[first][0], spans[last][1]) for first, last in runs]


def body_only(text: str) -> str:
    """Without a paper's reference list, and the headers and page numbers that recur in it."""
    headings = [found for found in _REFERENCES.finditer(text) if found.start() > len(text) / 5]
    if headings:
        rest = _AFTER_REFERENCES.search(text, headings[-1].end())
        text = text[: headings[-1].start()] + (text[rest.start() :] if rest else "")
    lines = text.split("\n")
    shapes = [re.sub(r"\d+", "0", line.strip()) for line in lines]
    repeats = Counter(shape for shape in shapes if 0 < len(shape) <= _LONGEST_HEADER)
    return "\n".join(
        line for line, shape in zip(lines, shapes, strict=True) if repeats[shape] < _HEADER_REPEATS
    )
