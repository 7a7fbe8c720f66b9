"""The cosine between a text's TF-IDF vector and a topic's vector."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import character_table, fold
from chuisou.dictionaries.general import idf_columns
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.vocabulary import Vocabulary
from chuisou.dictionaries.wordlists import DEFAULT_COUNT
from chuisou.kernels import Floats, Ints, titled_texts, utf32
from chuisou.segmenter import Segmenter
from chuisou.topic import vectors
from chuisou.topic.vectors import MODEL_TERM, cosines, counts, spans, term_table, weigh

UNSEEN_IDF = 12.0
"""A term that the IDF table lacks is rare. This is about the table's median."""

TITLE_REPEATS = 3

_WORK_PER_CHARACTER = 2  # As against segmenting.


@dataclass(frozen=True, slots=True)
class Topic:
    weights: Mapping[str, float]
    threshold: float
    idf: Mapping[str, float] = field(default_factory=dict)
    """If empty, the general table is used."""
    title_repeats: int = TITLE_REPEATS
    """An occurrence in the title counts as this many in the text."""


def missing_words(terms: Iterable[str]) -> dict[str, int]:
    """The terms that the dictionary must learn: one that is never cut out can never score."""
    known = Dictionary()
    wanted = (term for term in terms if len(term) > 1 and not (term.isalnum() and term.isascii()))
    return {term: DEFAULT_COUNT for term in wanted if term not in known}


def usual_threshold(terms: int) -> float:
    """An r for a list of keywords: longer lists give smaller cosines, but are hit more often."""
    return float(f"{0.1 / terms**0.25:.2g}")


@dataclass(frozen=True, slots=True)
class Relevance:
    """A text's cosine to the topic, with its evidence."""

    cosine: float
    shares: Mapping[str, float]
    """What each term adds to the cosine."""

    def top_terms(self, count: int) -> list[tuple[str, float]]:
        return sorted(self.shares.items(), key=lambda share: -share[1])[:count]


class Scorer:
    """A text's score depends on that text, the topic and the dictionary alone."""

    def __init__(self, topic: Topic, segmenter: Segmenter, stop_words: Collection[str]) -> None:
        self.topic = topic
        self.segmenter = segmenter
        self.stop_words = stop_words
        length = math.hypot(*topic.weights.values())
        self._tables = (
            segmenter.dictionary.reverse_layers,
            _table(dict.fromkeys(stop_words, 1)),
            _table({term: weight / length for term, weight in topic.weights.items()}),
            _table(topic.idf) if topic.idf else general_idf_table(),
            float(max(topic.idf.values()) + 1 if topic.idf else UNSEEN_IDF),
            topic.title_repeats,
        )

    def cosine(self, title: str, text: str) -> float:
        return self.cosines([(title, text)])[0]

    def cosines(self, pages: Sequence[tuple[str, str]]) -> list[float]:
        """Of titles with their texts."""
        data, bounds = titled_texts(pages)
        score = cosines.sized((_WORK_PER_CHARACTER + 1) * len(data) // 4)
        return list(score(data, bounds, self._tables, *self.segmenter.tables).tolist())

    def read(self, title: str, text: str) -> Relevance:
        """The cosine with its evidence."""
        cosine, features, _, shares = self._weigh(title, text)
        terms = zip(_terms(title, text, features), shares.tolist(), strict=True)
        return Relevance(cosine, {term: share for term, share in terms if share})

    def vector_of(self, title: str, text: str) -> dict[str, float]:
        _, features, weights, _ = self._weigh(title, text)
        return dict(zip(_terms(title, text, features), weights.tolist(), strict=True))

    def counts_in(self, text: str) -> dict[str, int]:
        features = self._weigh("", text)[1]
        return dict(zip(_terms("", text, features), counts(features), strict=True))

    def _weigh(self, title: str, text: str) -> tuple[float, Ints, Floats, Floats]:
        page = f"{title}\n{text}"
        return weigh.sized(_WORK_PER_CHARACTER * len(page))(
            utf32(page), len(title), self.segmenter.offsets(page), character_table(), self._tables
        )


def _terms(title: str, text: str, features: Ints) -> list[str]:
    folded = fold(f"{title}\n{text}")
    return [folded[start:end] or MODEL_TERM for start, end in spans(features)]


def _table(values: Mapping[str, float]) -> Floats:
    return term_table(Vocabulary.of(values), list(values.values()))


@cache
def general_idf_table() -> Floats:
    source = Path(vectors.__file__).read_bytes()
    return memoryview(cached("idf", source, lambda: bytes(term_table(*idf_columns())))).cast("d")
