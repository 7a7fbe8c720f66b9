"""The general vocabulary and IDF table, read from the installed jieba package's data files.

jieba's list was made for a segmenter that weighs frequencies, so it holds many phrases and
accidents that a maximum match would seize on. The rules here leave those out. Their limits were
chosen on People's Daily text that is not part of any test set.
"""

import re
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_RARE = 3  # The count that jieba gives to words it took from lists and never saw in text.
_PHRASE_RATIO = 10
_COLLOCATION_RATIO = 3
_ONE_WORD_FROM = 20_000  # 一个, 一些 and 一种 are common enough to count as words.

_COUNTED = re.compile(
    "(?:第?[一二三四五六七八九十百千万亿两几多半]+|[该首此本])"
    "[个种次位批年天项名家条份片支张场间只届件首套部块句座周类步大元米岁台根层组对段级期倍"
    "人篇所辆艘架颗吨斤里亩号章节集卷季轮款枚]"
)
_DEGREE_ADVERBS = "不很较更"


def _jieba_text(name: str) -> str:
    spec = find_spec("jieba")  # Importing it would cost more than a cached dictionary does.
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("jieba")
    return (Path(spec.origin).parent / name).read_text(encoding="utf-8")


def _jieba_entries() -> list[list[str]]:
    return [line.split(" ") for line in _jieba_text("dict.txt").splitlines()]


@cache
def general_idf() -> dict[str, float]:
    fields = _jieba_text("analyse/idf.txt").split()
    return dict(zip(fields[::2], map(cache(float), fields[1::2]), strict=True))


def jieba_words() -> set[str]:
    return {word for word, _, _ in _jieba_entries()}


def general_adjectives() -> set[str]:
    return {word for word, _, tag in _jieba_entries() if tag in ("a", "ad", "an", "z")}


def general_words() -> dict[str, int]:
    """Words, single characters among them, with their counts."""
    entries = _jieba_entries()
    counts = {word: int(count) for word, count, _ in entries}
    adjectives = {word for word, _, tag in entries if tag == "a"}
    total = sum(counts.values())
    endings: Counter[str] = Counter()
    for word, count in counts.items():
        endings[word[-1]] += count

    def is_word(word: str, count: int, tag: str) -> bool:
        if len(word) == 1:
            return True
        halves = [(counts.get(word[:i], 0), counts.get(word[i:], 0)) for i in range(1, len(word))]
        if any(count * total < _COLLOCATION_RATIO * left * right for left, right in halves):
            return False  # Its halves meet by chance nearly as often.
        if count < _ONE_WORD_FROM and _COUNTED.fullmatch(word):
            return False
        if len(word) > 3:
            is_phrase = any(min(pair) > _PHRASE_RATIO * count for pair in halves[1:-1])
            is_organisation = tag == "nt" and len(word) > 4
            return tag == "i" or not (is_phrase or is_organisation)  # Idioms stay whole.
        if count <= _RARE and any(min(pair) for pair in halves):
            return False
        if word[0] in _DEGREE_ADVERBS and word[1:] in adjectives and tag in "ad":
            return count >= halves[0][1] / _PHRASE_RATIO
        # 志在 is more often the end of 同志 and then 在, and reverse matching would take it.
        return len(word) > 2 or count * total >= endings[word[0]] * halves[0][1]

    return {word: int(count) for word, count, tag in entries if is_word(word, int(count), tag)}
