"""The general vocabulary and IDF table, read from the installed jieba package's data files.

jieba's list was made for a segmenter that weighs frequencies, so it holds many phrases and
accidents that a maximum match would seize on. The rules here leave those out. Their limits were
chosen on People's Daily text that is not part of any test set.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chuisou.dictionaries.vocabulary import Flags, Numbers, Trie, Vocabulary

_RARE = 3  # The count that jieba gives to words it took from lists and never saw in text.
_PHRASE_RATIO = 10
_COLLOCATION_RATIO = 3
_ONE_WORD_FROM = 20_000  # 一个, 一些 and 一种 are common enough to count as words.

_MEASURE_WORDS = (
    "个种次位批年天项名家条份片支张场间只届件首套部块句座周类步大元米岁台根层组对段级期倍"
    "人篇所辆艘架颗吨斤里亩号章节集卷季轮款枚"
)
_COUNTED = f"(?:第?[一二三四五六七八九十百千万亿两几多半]+|[该首此本])[{_MEASURE_WORDS}]"
_DEGREE_ADVERBS = "不很较更"

_WORD = "word", "U16"  # The longest in either file.


def _jieba_table(name: str, *columns: tuple[str, Any]) -> NDArray[Any]:
    spec = find_spec("jieba")  # Importing it would cost more than a cached dictionary does.
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("jieba")
    path = Path(spec.origin).parent / name
    return np.loadtxt(path, [_WORD, *columns], comments=None, delimiter=" ", encoding="utf-8")


def _jieba_entries() -> NDArray[Any]:
    return _jieba_table("dict.txt", ("count", np.int64), ("tag", "U4"))


def idf_columns() -> tuple[Vocabulary, NDArray[np.float64]]:
    table = _jieba_table("analyse/idf.txt", ("idf", np.float64))
    return Vocabulary.of_column(table["word"]), table["idf"]


@cache
def general_idf() -> dict[str, float]:
    words, idf = idf_columns()
    return dict(zip(words, idf.tolist(), strict=True))


def jieba_words() -> set[str]:
    return set(_jieba_entries()["word"].tolist())


def general_adjectives() -> set[str]:
    entries = _jieba_entries()
    return set(entries["word"][np.isin(entries["tag"], ("a", "ad", "an", "z"))].tolist())


def general_words() -> tuple[Vocabulary, Numbers]:
    """Distinct words, single characters among them, and their counts."""
    entries = _jieba_entries()
    words, counts = Vocabulary.of_column(entries["word"]), entries["count"].copy()
    wanted = _are_words(words, counts, entries["tag"].copy())
    return words.where(wanted), counts[wanted]


def _are_words(words: Vocabulary, counts: Numbers, tags: NDArray[np.str_]) -> Flags:
    heads, tails = Trie(words), Trie(words, backwards=True)
    numbers, lengths, firsts = np.arange(len(words)), words.lengths, words.firsts
    is_distinct = heads.at_nodes(numbers)[heads.node_of_word] == numbers
    total = counts[is_distinct].sum()
    first_codes, last_codes = words.codes[firsts], words.codes[words.lasts]

    # The counts of a word's two halves, if it were cut after each place.
    left = heads.at_nodes(counts)[heads.node_at]
    tail_after = np.roll(tails.node_at, -1)
    right = tails.at_nodes(counts)[tail_after]
    right[words.lasts] = 0
    whole, rarer = words.spread(counts), np.minimum(left, right)

    meets_by_chance = words.any(whole * total < _COLLOCATION_RATIO * left * right)
    is_counted = (counts < _ONE_WORD_FROM) & _among(last_codes, _MEASURE_WORDS)
    is_counted[is_counted] = [bool(re.fullmatch(_COUNTED, it)) for it in words.where(is_counted)]

    parts_phrase = rarer > _PHRASE_RATIO * whole
    parts_phrase[firsts] = parts_phrase[words.lasts - 1] = False  # Each half is two or more long.
    is_phrase = words.any(parts_phrase) | ((tags == "nt") & (lengths > 4))  # Or an organisation.
    is_graded = (
        _among(first_codes, _DEGREE_ADVERBS)
        & (tails.at_nodes(tags == "a")[tail_after[firsts]] > 0)
        & np.isin(tags, ("a", "d", "ad"))
    )
    # 志在 is more often the end of 同志 and then 在, and reverse matching would take it.
    endings = np.bincount(last_codes, counts * is_distinct, words.codes.max() + 1)
    straddles = counts * total < endings[first_codes] * right[firsts]

    verdicts = (  # The first that applies decides.
        (~is_distinct, False),
        (lengths == 1, True),
        (meets_by_chance | is_counted, False),
        (lengths > 3, (tags == "i") | ~is_phrase),  # Idioms stay whole.
        ((counts <= _RARE) & words.any(rarer > 0), False),
        (is_graded, counts >= right[firsts] / _PHRASE_RATIO),
        (lengths == 2, ~straddles),
    )
    cases, outcomes = zip(*verdicts, strict=True)
    are_words: Flags = np.select(cases, outcomes, default=True)
    return are_words


def _among(codes: NDArray[np.int32], characters: str) -> Flags:
    return np.isin(codes, list(map(ord, characters)))
