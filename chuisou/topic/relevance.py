"""The cosine between a text's TF-IDF vector and a topic's vector."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, repeat
from operator import mul

from chuisou.dictionaries.characters import normalize
from chuisou.dictionaries.general import general_idf
from chuisou.dictionaries.layers import LONGEST_WORD
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import DEFAULT_COUNT
from chuisou.segmenter import Segmenter

UNSEEN_IDF = 12.0
"""A term that the IDF table lacks is rare. This is about the table's median."""

_LONGEST_INNER_WORD = 8
_TITLE_REPEATS = 3  # A product page may say little beyond its title.


@dataclass(frozen=True, slots=True)
class Topic:
    weights: Mapping[str, float]
    threshold: float
    idf: Mapping[str, float] = field(default_factory=dict)
    """If empty, the general table is used."""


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
    cosine: float
    shares: Mapping[str, float]
    """What each term adds to the cosine."""

    def top_terms(self, count: int) -> list[tuple[str, float]]:
        return sorted(self.shares.items(), key=lambda share: -share[1])[:count]


@cache
def _damped(count: int) -> float:
    """The logarithm keeps one much-repeated word from deciding."""
    return 1 + math.log(count)


class Scorer:
    """A text's score depends on that text, the topic and the dictionary alone."""

    def __init__(self, topic: Topic, segmenter: Segmenter, stop_words: Container[str]) -> None:
        self.topic = topic
        length = math.hypot(*topic.weights.values())
        self._direction = {term: weight / length for term, weight in topic.weights.items()}
        self.segmenter = segmenter
        self.stop_words = stop_words
        self._idf = topic.idf or general_idf()
        self._unseen_idf = max(topic.idf.values()) + 1 if topic.idf else UNSEEN_IDF
        self._features = lru_cache(maxsize=1 << 18)(self._find_features)

    def read(self, title: str, text: str) -> Relevance:
        return self.score(self.segmenter.terms(text), self.segmenter.terms(title))

    def vector_of(self, title: str, text: str) -> dict[str, float]:
        counts = self._count(self.segmenter.terms(text), self.segmenter.terms(title))
        return dict(zip(counts, self._weights(counts), strict=True))

    def score(self, text: Iterable[str], title: Iterable[str] = ()) -> Relevance:
        """Both are words as `Segmenter.terms` gives them."""
        counts = self._count(text, title)
        direction = self._direction
        shared = {term: counts[term] for term in filter(direction.__contains__, counts)}
        length = math.hypot(*self._weights(counts)) if shared else 0
        weights = zip(shared, self._weights(shared), strict=True)
        shares = {term: weight * direction[term] / length for term, weight in weights}
        return Relevance(min(max(sum(shares.values()), 0.0), 1.0), shares)

    def _count(self, text: Iterable[str], title: Iterable[str]) -> Counter[str]:
        return Counter(
            chain.from_iterable(map(self._features, chain(text, [*title] * _TITLE_REPEATS)))
        )

    def _weights(self, counts: Mapping[str, int]) -> Iterator[float]:
        idfs = map(self._idf.get, counts, repeat(self._unseen_idf))
        return map(mul, map(_damped, counts.values()), idfs)

    def _find_features(self, token: str) -> tuple[str, ...]:
        """The word and the words inside it: a page on 深沟球轴承 is a page on 轴承."""
        word = normalize(token)
        # Numbers and lone characters would only lengthen the vector.
        has_subject = (
            1 < len(word) <= LONGEST_WORD and word.isalpha() and word not in self.stop_words
        )
        features = [word] if has_subject or word in self._direction else []
        if word.isalpha() and not word.isascii() and len(word) <= _LONGEST_INNER_WORD:
            inner = (word[i : i + n] for n in range(2, len(word)) for i in range(len(word) - n + 1))
            features += (
                part
                for part in inner
                if part in self.segmenter.dictionary and part not in self.stop_words
            )
            if len(word) > 1 and word[-1] in self._direction:  # The head of a noun: 泵, 阀.
                features.append(word[-1])
        return tuple(dict.fromkeys(features))
