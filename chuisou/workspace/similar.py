"""Checking a document against the pages of a workspace."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np

from chuisou.dedup import Sample, distance
from chuisou.dedup.difference import difference
from chuisou.dedup.passages import Passage, shared_passages
from chuisou.dedup.sample import END, START
from chuisou.dedup.simhash import near
from chuisou.dictionaries.stack import Dictionary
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
    dictionary: Dictionary,
    limit: int,
) -> list[Resemblance]:
    """Fingerprints find pages that are alike as a whole, and the index those that share a part."""
    document = Sample("", text, dictionary)
    wanted = _CANDIDATES_FOR_EACH_RESULT * limit
    distances = ((distance(document.fingerprint, bits), key) for key, bits in pages.fingerprints())
    close = [key for bits, key in nsmallest(wanted, distances) if bits <= near(len(document))]
    candidates = dict.fromkeys([*close, *holders(_probes(document))[:wanted]])
    found = []
    for page in pages.get(list(candidates)):
        other = Sample("", page.text, dictionary)
        passages = shared_passages(document, other)
        if passages or page.id in close:
            found.append(
                Resemblance(
                    url=page.url,
                    title=page.title,
                    distance=distance(document.fingerprint, other.fingerprint),
                    jaccard=difference(document, other, by_count=False, least=math.inf).jaccard,
                    passages=passages,
                    coverage=sum(end - start for start, end in passages) / len(text),
                )
            )
    return sorted(found, key=lambda each: (-each.coverage, each.distance))[:limit]


def _probes(document: Sample) -> list[str]:
    """Phrases from all over the document."""
    starts, ends = document.column(START), document.column(END)
    count = min(math.ceil(len(starts) / _PROBE_WORDS), _MOST_PROBES)
    firsts = np.linspace(0, max(len(starts) - _PROBE_WORDS, 0), count).astype(int).tolist()
    places = ((starts[i] - 1, ends[min(i + _PROBE_WORDS, len(ends)) - 1] - 1) for i in firsts)
    return [document.text[a:b][:200] for a, b in places]
