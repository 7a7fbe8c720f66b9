"""Making a topic from keywords and examples, by Rocchio's method, and proposing its r."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from chuisou.dictionaries.general import general_idf
from chuisou.dictionaries.stack import Dictionary
from chuisou.dictionaries.wordlists import domain_terms, subjectless_words
from chuisou.errors import InputError
from chuisou.messages import Message
from chuisou.segmenter import Segmenter
from chuisou.topic.files import with_domain_terms
from chuisou.topic.relevance import UNSEEN_IDF, Scorer, Topic, missing_words, usual_threshold

Example: TypeAlias = tuple[str, str]
"""A title and a text."""
Vector: TypeAlias = dict[str, float]

MOST_TERMS = 3000
_FOLDS = 10
_LEAST_FOR_F1 = 20
_LEAST_TO_LOWER = 200  # Fewer background pages cannot show that an r lets in one in a hundred.
_EVERYDAY_IDF, _TELLING_IDF = 4.0, 7.0  # Between these, a word's weight fades in.
_UNSEEN_TRADE_WEIGHT = 100
_LEAST_TRADE_SHARE = 0.05
_ENOUGH_EXAMPLES = 20  # A word that few examples share is more likely theirs than the topic's.
_PRIOR_REPEATS = 0.3  # As if one more page held the word, and repeated it with this chance.
_CLAUSE = re.compile(r"[\w .]+")
_FIGURES = re.compile(r"[\d .]+")
_SHORTEST_STOCK_CLAUSE = 4
_STOCK_PAGES = 3  # Two may be one page saved twice.

# Fitted on news, patents and sites; benchmarks/topics.py checks them on other subjects.
_CHANCE_SCALE = 0.175  # A page has more words than the IDF table's texts, and a longer vector.
_TIMES_CHANCE = 4
_SHARE_OF_MEDIAN = 0.25
_MOST_OF_MEDIAN = 0.8  # However common the topic's words, most of its pages must pass.


class _Page(NamedTuple):
    vector: Vector
    repeated: set[str]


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
        raise InputError(Message("topic_needs_keywords"))
    segmenter = Segmenter(dictionary=Dictionary(missing_words(keywords)))
    seed = dict.fromkeys(keywords, 1.0)
    scorer = Scorer(Topic(seed, 0), segmenter, subjectless_words())
    idf = _count_idf(scorer, [*examples, *counterexamples]) if own_idf else {}
    scorer = Scorer(Topic(seed, 0, idf), segmenter, subjectless_words())
    on = list(_read_examples(scorer, examples))
    off = [_unit(scorer.vector_of(*each)) for each in counterexamples]
    weights, domain_weight = _weights(keywords, on, off)
    if not any(weight > 0 for weight in weights.values()):
        raise InputError(Message("examples_have_no_telling_words"))
    basis: str
    if len(on) < 3:
        threshold = usual_threshold(len(weights))
        basis = Message("threshold_is_a_usual_one")
    else:
        threshold, basis = _propose_threshold(keywords, on, off, _chance_cosine(weights))
    return Learned(Topic(weights, round(threshold, 4), idf), domain_weight, basis)


def _unit(vector: Mapping[str, float]) -> Vector:
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}


def _dot(vector: Vector, other: Vector) -> float:
    return sum(weight * other.get(term, 0) for term, weight in vector.items())


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each with its wording, which a template keeps while it changes the figures."""
    return ((clause, _FIGURES.sub("", clause)) for clause in _CLAUSE.findall(text))


def _read_examples(scorer: Scorer, examples: Sequence[Example]) -> Iterator[_Page]:
    """What a footer or a template repeats, the page itself does not."""
    pages = Counter(key for _, text in examples for key in {key for _, key in _clauses(text)})
    stock = {
        key for key, n in pages.items() if n >= _STOCK_PAGES and len(key) >= _SHORTEST_STOCK_CLAUSE
    }
    for title, text in examples:
        counts = scorer.counts_in("\n".join(own for own, key in _clauses(text) if key not in stock))
        repeated = {term for term, count in counts.items() if count > 1}
        yield _Page(_unit(scorer.vector_of(title, text)), repeated)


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
    keywords: Sequence[str], on: Sequence[_Page], off: Sequence[Vector]
) -> tuple[Vector, float]:
    """Scaled so that the heaviest term, and each keyword, weighs 1."""
    idf, background, found = general_idf(), _centroid(off), {}
    counts = Counter(term for page in on for term in page.vector)
    repeats = Counter(term for page in on for term in page.repeated)
    for term, weight in _centroid([page.vector for page in on]).items():
        rarity = (idf.get(term, UNSEEN_IDF) - _EVERYDAY_IDF) / (_TELLING_IDF - _EVERYDAY_IDF)
        if (gain := (weight - background.get(term, 0)) * min(rarity, 1)) > 0 and rarity > 0:
            found[term] = gain * math.sqrt(min(counts[term], _ENOUGH_EXAMPLES))
    # After Good and Turing: the words of just one example show what the next will bring.
    rare = {term: weight for term, weight in found.items() if counts[term] == 1}
    trade_share = sum(rare[term] for term in rare.keys() & domain_terms()) / (
        sum(rare.values()) or 1
    )
    trade_terms = domain_terms() if trade_share > _LEAST_TRADE_SHARE else frozenset()
    # A page returns to the words of its subject; a byline or a turn of phrase comes once.
    for term in found.keys() - trade_terms:
        found[term] *= (repeats[term] + _PRIOR_REPEATS) / (counts[term] + 1)
    top = max(found.values(), default=1)
    domain_weight = 0.0
    if trade_terms:
        typical = statistics.median(found[term] for term in rare) / top
        domain_weight = min(round(_UNSEEN_TRADE_WEIGHT * trade_share * typical, 4), 1)
    weights = {
        term: round(found[term] / top + domain_weight * (term in trade_terms), 3)
        for term in sorted(found, key=lambda term: (-found[term], term))[:MOST_TERMS]
    }
    return with_domain_terms(weights | dict.fromkeys(keywords, 1.0), domain_weight), domain_weight


def _chance_cosine(weights: Vector) -> float:
    """The mean cosine of general text, in which a term turns up in proportion to exp(-IDF)."""
    terms = ((general_idf().get(term, UNSEEN_IDF), each) for term, each in _unit(weights).items())
    return _CHANCE_SCALE * sum(weight * idf * math.exp(-idf) for idf, weight in terms)


def _propose_threshold(
    keywords: Sequence[str], on: list[_Page], off: list[Vector], chance: float
) -> tuple[float, str]:
    """From each example's cosine to a topic learned without it."""
    held_out: list[tuple[float, bool]] = []
    folds = min(_FOLDS, len(on))
    for fold in range(folds):
        other_on, other_off = on.copy(), off.copy()
        del other_on[fold::folds], other_off[fold::folds]
        direction = _unit(_weights(keywords, other_on, other_off)[0])
        held_out += ((_dot(page.vector, direction), True) for page in on[fold::folds])
        held_out += ((_dot(vector, direction), False) for vector in off[fold::folds])
    median = statistics.median(cosine for cosine, is_on in held_out if is_on)
    if not median:
        raise InputError(Message("examples_share_no_words"))
    usual = min(_TIMES_CHANCE * chance + _SHARE_OF_MEDIAN * median, _MOST_OF_MEDIAN * median)
    if len(off) < _LEAST_FOR_F1:
        return usual, Message(
            "threshold_is_from_examples", median=median, chance=chance, least=_LEAST_FOR_F1
        )

    def f1(threshold: float) -> float:
        kept = [is_on for cosine, is_on in held_out if cosine >= threshold]
        return 2 * sum(kept) / (len(kept) + len(on))

    lowest = usual if len(off) < _LEAST_TO_LOWER else 0
    steps = [max(median * step / 20, lowest) for step in range(3, 20)]
    best = max(steps, key=lambda each: (round(f1(each), 2), -abs(each - usual)))
    return best, Message("threshold_has_best_f1", f1=f1(best))
