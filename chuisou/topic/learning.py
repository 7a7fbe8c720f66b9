"""Making a topic from keywords and examples, by Rocchio's method, and proposing its r."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from chuisou.dictionaries.general import general_idf
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import domain_terms, subjectless_words
from chuisou.errors import InputError
from chuisou.segmenter import Segmenter
from chuisou.topic.files import with_domain_terms
from chuisou.topic.relevance import UNSEEN_IDF, Scorer, Topic, missing_words, usual_threshold

Example: TypeAlias = tuple[str, str]
"""A title and a text."""
Vector: TypeAlias = dict[str, float]

MOST_TERMS = 3000
_FOLDS = 10
_LEAST_FOR_F1 = 20
_EVERYDAY_IDF, _TELLING_IDF = 5.0, 8.0  # Between these, a word's weight fades in.
_UNSEEN_TRADE_WEIGHT = 30
_ENOUGH_EXAMPLES = 10  # A word that few examples share is more likely theirs than the topic's.
# Unseen pages of a topic mostly score above this share of its held-out examples' median.
_SHARE_OF_MEDIAN = 0.5


@dataclass(frozen=True, slots=True)
class Learned:
    topic: Topic
    domain_weight: float
    """What each manufacturing term that the examples lack was given."""
    basis: str
    """How r was chosen."""


def learn(
    keywords: Sequence[str],
    examples: Sequence[Example],
    counterexamples: Sequence[Example] = (),
    *,
    own_idf: bool = False,
) -> Learned:
    """Keywords are normalized terms."""
    if not keywords and not examples:
        raise InputError("A topic needs keywords, or examples with some text.")
    segmenter = Segmenter(dictionary=Dictionary(missing_words(keywords)))
    seed = dict.fromkeys(keywords, 1.0)
    scorer = Scorer(Topic(seed, 0), segmenter, subjectless_words())
    idf = _count_idf(scorer, [*examples, *counterexamples]) if own_idf else {}
    scorer = Scorer(Topic(seed, 0, idf), segmenter, subjectless_words())
    on, off = (
        [_unit(scorer.vector_of(*each)) for each in side] for side in (examples, counterexamples)
    )
    weights, domain_weight = _weights(keywords, on, off)
    if not any(weight > 0 for weight in weights.values()):
        raise InputError("The examples have no telling words that the background lacks.")
    if len(on) < 3:
        threshold = usual_threshold(len(weights))
        basis = "a usual value for this many terms; give three examples or more for a better one"
    else:
        threshold, basis = _propose_threshold(keywords, on, off)
    return Learned(Topic(weights, round(threshold, 4), idf), domain_weight, basis)


def _unit(vector: Mapping[str, float]) -> Vector:
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}


def _count_idf(scorer: Scorer, pages: Sequence[Example]) -> Vector:
    counts = Counter(term for page in pages for term in scorer.vector_of(*page))
    return {term: round(1 + math.log(len(pages) / n), 2) for term, n in counts.items() if n > 1}


def _centroid(vectors: Sequence[Vector]) -> Vector:
    sums: defaultdict[str, float] = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            sums[term] += weight / len(vectors)
    return sums


def _weights(
    keywords: Sequence[str], on: Sequence[Vector], off: Sequence[Vector]
) -> tuple[Vector, float]:
    """Scaled so that the heaviest term, and each keyword, weighs 1."""
    idf, background, found = general_idf(), _centroid(off), {}
    counts = Counter(term for vector in on for term in vector)
    for term, weight in _centroid(on).items():
        rarity = (idf.get(term, UNSEEN_IDF) - _EVERYDAY_IDF) / (_TELLING_IDF - _EVERYDAY_IDF)
        if (gain := (weight - background.get(term, 0)) * min(rarity, 1)) > 0 and rarity > 0:
            found[term] = gain * min(counts[term], _ENOUGH_EXAMPLES)
    top = max(found.values(), default=1)
    # After Good and Turing: the words of just one example show what the next will bring.
    rare = {term: weight / top for term, weight in found.items() if counts[term] == 1}
    trade_share = sum(rare[term] for term in rare.keys() & domain_terms()) / (
        sum(rare.values()) or 1
    )
    domain_weight = 0.0
    if trade_share > 0.05:
        domain_weight = min(
            round(_UNSEEN_TRADE_WEIGHT * trade_share * statistics.median(rare.values()), 4), 1
        )
    weights = {
        term: round(found[term] / top + domain_weight * (term in domain_terms()), 3)
        for term in sorted(found, key=lambda term: (-found[term], term))[:MOST_TERMS]
    }
    return with_domain_terms(weights | dict.fromkeys(keywords, 1.0), domain_weight), domain_weight


def _propose_threshold(
    keywords: Sequence[str], on: list[Vector], off: list[Vector]
) -> tuple[float, str]:
    """From each example's cosine to a topic learned without it."""
    held_out: list[tuple[float, bool]] = []
    folds = min(_FOLDS, len(on))
    for fold in range(folds):
        rest = ([each for i, each in enumerate(side) if i % folds != fold] for side in (on, off))
        direction = _unit(_weights(keywords, *rest)[0])
        for side in (on, off):
            for vector in side[fold::folds]:
                cosine = sum(weight * direction.get(term, 0) for term, weight in vector.items())
                held_out.append((cosine, side is on))
    median = statistics.median(cosine for cosine, is_on in held_out if is_on)
    if not median:
        raise InputError("The examples share hardly a word. Give more of them, or keywords too.")
    usual = _SHARE_OF_MEDIAN * median
    if len(off) < _LEAST_FOR_F1:
        basis = f"{_SHARE_OF_MEDIAN:.0%} of the held-out examples' median cosine, {median:.3f}"
        return usual, f"{basis}; add {_LEAST_FOR_F1} background pages or more for a surer one"

    def f1(threshold: float) -> float:
        kept = [is_on for cosine, is_on in held_out if cosine >= threshold]
        return 2 * sum(kept) / (len(kept) + len(on))

    steps = [median * step / 20 for step in range(3, 20)]
    best = max(steps, key=lambda each: (round(f1(each), 2), -abs(each - usual)))
    return best, f"the best F1 on held-out examples and background, {f1(best):.2f}"
