"""Each method of finding duplicates on its own, over a whole collection, and how well it does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple, Protocol

import numpy as np

from chuisou.dedup.confirm import LEAST_JACCARD
from chuisou.dedup.descriptive import choose_words
from chuisou.dedup.lookup import FingerprintIndex
from chuisou.dedup.originals import Originals, look_up_all
from chuisou.dedup.probing import EXACT_WITHIN
from chuisou.dedup.sample import Sample, site_of_page
from chuisou.dedup.sets import Hashes, SetIndex, jaccard, shingles
from chuisou.dedup.simhash import SIMHASH_BYTES, distance, fingerprints
from chuisou.dedup.words import Words
from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.segmenter import Segmenter

Method = Literal["default", "simhash", "shingles", "descriptive"]
Unit = Literal["word", "character"]

_TEXTS_AT_ONCE = 200

USUAL_THRESHOLDS: dict[Method, float] = {
    "default": LEAST_JACCARD,
    "simhash": EXACT_WITHIN,
    "shingles": 0.6,
    "descriptive": 0.7,
}
FURTHEST = 36
"""The highest threshold for `simhash`, in bits. The others are Jaccard coefficients."""
LOWEST = 0.2

_SKETCH = 24  # Sets with a Jaccard coefficient of 0.3 all but surely share one of this many.
_COMPARED = 4


class Text(Protocol):
    @property
    def url(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...


class Nearest(NamedTuple):
    """The earlier text that a text is most like."""

    text: int
    earlier: int
    score: float


@dataclass(frozen=True, slots=True)
class Matcher:
    """One way of finding copies among texts, for `dedup`."""

    method: Method = "default"
    unit: Unit = "word"
    shingle_size: int = 4

    def accepts(self, score: float, threshold: float) -> bool:
        return score <= threshold if self.method == "simhash" else score >= threshold

    def thresholds(self) -> Sequence[float]:
        """From the strictest."""
        if self.method == "simhash":
            return range(0, FURTHEST + 1, 2)
        return [step / 20 for step in range(20, round(20 * LOWEST) - 1, -1)]

    def nearest(self, texts: Sequence[Text], loosest: float) -> list[Nearest]:
        """For each text that is as close to an earlier one as the threshold asks."""
        segmenter = Segmenter()

        if self.method == "default":
            found = _by_default(texts, segmenter, loosest)
        elif self.method == "simhash":
            found = _by_simhash(texts, int(loosest))
        elif self.method == "descriptive":
            found = _by_sets(_descriptive_sets(texts, segmenter))
        else:
            units = (
                Words.of(each.text, segmenter).hashes
                if self.unit == "word"
                else [ord(c) for c in fold(each.text) if c.isalnum()]
                for each in texts
            )
            found = _by_sets([np.unique(shingles(items, self.shingle_size)) for items in units])
        return [each for each in found if self.accepts(each.score, loosest)]


def _samples(texts: Sequence[Text]) -> list[Sample]:
    simhashes = fingerprints([(each.title, each.text) for each in texts])
    return [
        Sample(each.title, each.text, site_of_page(each.url), simhash=simhash)
        for each, simhash in zip(texts, simhashes, strict=True)
    ]


def _by_default(texts: Sequence[Text], segmenter: Segmenter, least: float) -> Iterator[Nearest]:
    originals = Originals(segmenter, domain_terms())

    def load(i: int) -> Sample:
        return _samples([texts[i]])[0]

    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        pages = _samples(texts[start : start + _TEXTS_AT_ONCE])
        lookups = look_up_all(originals.index.frozen(), pages)
        for i, page, lookup in zip(count(start), pages, lookups, strict=False):
            if copy := originals.find(page, load, least, earlier=lookup):
                yield Nearest(i, copy.original, copy.jaccard)
            if page.weight and (copy is None or copy.jaccard < LEAST_JACCARD):
                originals.add(i, page)


def _by_simhash(texts: Sequence[Text], within: int) -> Iterator[Nearest]:
    index, kept, no_figures = FingerprintIndex(), {}, bytes(4)
    for i, each in enumerate(texts):
        if (page := Sample(each.title, each.text)).weight:
            bits = kept[i] = page.fingerprint[:SIMHASH_BYTES] + no_figures
            for earlier in index.nearest(bits, within, 1):
                yield Nearest(i, earlier, distance(bits, kept[earlier]))
            index.add(i, bits)


def _descriptive_sets(texts: Sequence[Text], segmenter: Segmenter) -> list[Hashes]:
    chosen = choose_words(set(segmenter.terms(each.text)) for each in texts)
    numbers = {word: number for number, word in enumerate(reversed(chosen))}  # The rarest lowest.
    held = (numbers.keys() & segmenter.terms(each.text) for each in texts)
    return [np.array(sorted(map(numbers.__getitem__, words)), np.uint64) for words in held]


def _by_sets(sets: Sequence[Hashes]) -> Iterator[Nearest]:
    """Sets that overlap much also share some of their lowest members."""
    index = SetIndex()
    for i, members in enumerate(sets):
        sketch = members[:_SKETCH].tolist()
        scored = [
            Nearest(i, key, jaccard(members, sets[key]))
            for key in index.overlapping(sketch, _COMPARED)
        ]
        if scored:
            yield max(scored, key=lambda each: each.score)
        index.add(i, sketch)


def group(matches: Sequence[Nearest]) -> dict[int, list[Nearest]]:
    """The copies of each first text, those of its copies included."""
    first: dict[int, int] = {}
    groups: dict[int, list[Nearest]] = {}
    for match in matches:
        first[match.text] = first.get(match.earlier, match.earlier)
        groups.setdefault(first[match.text], []).append(match)
    return dict(sorted(groups.items()))


class Accuracy(NamedTuple):
    threshold: float
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def accuracy(matcher: Matcher, matches: Sequence[Nearest], labels: Sequence[str]) -> list[Accuracy]:
    """A drop is right if it names a text of its own group. All but one of a group should go."""
    copies = len(labels) - len(set(labels))
    curve = []
    for threshold in matcher.thresholds():
        drops = [
            labels[i] == labels[j] for i, j, score in matches if matcher.accepts(score, threshold)
        ]
        curve.append(
            Accuracy(
                threshold, sum(drops) / len(drops) if drops else 1, sum(drops) / max(copies, 1)
            )
        )
    return curve


def recommended(curve: Sequence[Accuracy]) -> Accuracy:
    """Among thresholds that do about equally well, the strictest."""
    return max(curve, key=lambda point: round(point.f1, 3))
