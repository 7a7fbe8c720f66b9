"""Checking a document against the pages of a workspace."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np

from chuisou.dedup import Sample, distance
from chuisou.dedup.difference import overlap
from chuisou.dedup.passages import Passage, shared_passages
from chuisou.dedup.simhash import near
from chuisou.dedup.words import Words
from chuisou.segmenter import Segmenter
from chuisou.store import Pages

_PROBE_WORDS = 5
_MOST_PROBES = 400
_CANDIDATES_FOR_EACH_RESULT = 3


@dataclass(frozen=True, slots=True)
class Resemblance:
    url: str
    title: str
    distance: int
    jaccard: float
    passages: list[Passage]
    """Places in the document that was checked."""
    coverage: float
    """The share of that document which the passages hold."""


def find_similar(
    text: str,
    pages: Pages,
    holders: Callable[[list[str]], list[int]],
    segmenter: Segmenter,
    limit: int,
) -> list[Resemblance]:
    """Fingerprints find pages that are alike as a whole, and the index those that share a part."""
    document, words = Sample("", text), Words.of(text, segmenter)
    wanted = _CANDIDATES_FOR_EACH_RESULT * limit
    distances = ((distance(document.fingerprint, bits), key) for key, bits in pages.fingerprints())
    close = [key for bits, key in nsmallest(wanted, distances) if bits <= near(document.weight)]
    candidates = dict.fromkeys([*close, *holders(_probes(words))[:wanted]])
    found = []
    for page in pages.get(list(candidates)):
        other = Sample("", page.text)
        passages = shared_passages(words, Words.of(page.text, segmenter))
        if passages or page.id in close:
            found.append(
                Resemblance(
                    url=page.url,
                    title=page.title,
                    distance=distance(document.fingerprint, other.fingerprint),
                    jaccard=overlap(document, other),
                    passages=passages,
                    coverage=sum(end - start for start, end in passages) / len(text),
                )
            )
    return sorted(found, key=lambda each: (-each.coverage, each.distance))[:limit]


def _probes(document: Words) -> list[str]:
    """Phrases from all over the document."""
    count = min(math.ceil(len(document.spans) / _PROBE_WORDS), _MOST_PROBES)
    firsts = np.linspace(0, max(len(document.spans) - _PROBE_WORDS, 0), count).astype(int).tolist()
    runs = (document.spans[first : first + _PROBE_WORDS] for first in firsts)
    return [document.text[run[0][0] : run[-1][1]][:200] for run in runs]
