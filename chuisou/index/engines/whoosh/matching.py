"""Matching and BM25 over Whoosh's posting lists, with one array element for each document."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engine import (
    FIELDS,
    K1,
    AllOf,
    AnyOf,
    B,
    Condition,
    Field,
    Keys,
    Match,
    Matches,
    Order,
    Phrase,
    Ranking,
)
from chuisou.index.engines.whoosh.segments import (
    ENTRY,
    Postings,
    SegmentReader,
    live_documents,
)


class Commit:
    """What all searches of one commit share. Documents are numbered through its segments."""

    def __init__(self, toc: Any, readers: Sequence[SegmentReader]) -> None:
        self.generation: int = toc.generation
        self.readers = readers
        self.bases: list[int] = np.cumsum([0, *(len(each.directory) for each in readers)]).tolist()
        self.directory = np.concatenate([np.zeros(0, ENTRY), *(each.directory for each in readers)])
        self.live = np.concatenate([np.zeros(0, bool), *map(live_documents, toc.segments)])
        self.size = int(self.live.sum())
        self.damping = {}
        for field in FIELDS:
            lengths = self.directory[field]
            average = max(lengths[self.live].sum(), 1) / max(self.size, 1)
            self.damping[field] = K1 * (1 - B + B * lengths / average)


class WhooshSnapshot:
    """A `Snapshot` that matches and scores whole posting lists as arrays."""

    def __init__(self, commit: Commit) -> None:
        self._commit = commit
        self._postings: dict[tuple[Field, str], Postings] = {}
        self._phrases: dict[Phrase, tuple[NDArray[Any], NDArray[Any]]] = {}

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        directory, matching = self._commit.directory, self._matching(condition)
        found = np.flatnonzero(matching)
        total = len(found)
        if not (total and limit):
            return Matches(total, [])
        values = self._scores(ranking, matching) if order == "relevance" else directory[order]
        values = values[found]
        if total > limit:
            contenders = values >= np.partition(values, -limit)[-limit]
            found, values = found[contenders], values[contenders]
        keys = directory["key"][found]
        best = np.lexsort((keys, -values))[:limit]
        return Matches(total, list(map(Match, keys[best].tolist(), values[best].tolist())))

    def count(self, condition: Condition) -> int:
        return int(np.count_nonzero(self._matching(condition)))

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        matching, counts = self._matching(condition), Counter[str]()
        for base, reader in zip(self._commit.bases, self._commit.readers, strict=False):
            sites = reader.directory["site"]
            found = np.unique(sites[matching[base : base + len(sites)]], return_counts=True)
            for site, count in zip(*(each.tolist() for each in found), strict=True):
                counts[reader.sites[site]] += count
        return dict(counts)

    def words(self, prefix: str, limit: int) -> list[str]:
        counts = Counter[str]()
        for reader in self._commit.readers:
            counts.update(reader.terms_starting("words", prefix))
        return sorted(counts, key=lambda word: (-counts[word], word))[:limit]

    def _matching(self, condition: Condition) -> NDArray[np.bool_]:
        found = np.zeros(len(self._commit.live), bool)
        match condition:
            case Phrase():
                found[self._frequencies(condition)[0]] = True
                return found
            case Keys(keys):
                found[np.isin(self._commit.directory["key"], keys) & self._commit.live] = True
                return found
            case AnyOf(parts):
                return reduce(np.logical_or, map(self._matching, parts), found)
            case AllOf(parts, unwanted):
                allowed = ~self._matching(AnyOf(unwanted))
                return reduce(np.logical_and, map(self._matching, parts), allowed)

    def _scores(self, ranking: Ranking, wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
        scores = np.zeros(len(self._commit.live))
        for phrase, weight in ranking.items():
            documents, counts = self._frequencies(phrase)
            chosen = np.flatnonzero(wanted.take(documents))
            if not len(chosen):
                continue
            documents, counts = documents.take(chosen), counts.take(chosen)
            idf = sum(self._idf(phrase.field, term) for term in phrase.terms)
            damping = self._commit.damping[phrase.field][documents]
            scores[documents] += weight * idf * (K1 + 1) * counts / (counts + damping)
        return scores

    def _idf(self, field: Field, term: str) -> float:
        holders = len(self._frequencies(Phrase(field, (term,)))[0])
        return math.log(1 + (self._commit.size - holders + 0.5) / (holders + 0.5))

    def _frequencies(self, phrase: Phrase) -> tuple[NDArray[Any], NDArray[Any]]:
        """The live documents that have a phrase, and how often."""
        if phrase not in self._phrases:
            postings = [self._read(phrase.field, term) for term in phrase.terms]
            documents, counts = postings[0].documents, postings[0].counts
            if len(postings) > 1:
                starts = postings[0].places
                for offset, later in enumerate(postings[1:], 1):
                    starts = _common(starts + offset, later.places) - offset
                documents, counts = np.unique(starts >> 32, return_counts=True)
            if self._commit.size < len(self._commit.live):
                live = self._commit.live[documents]
                documents, counts = documents[live], counts[live]
            self._phrases[phrase] = documents, counts
        return self._phrases[phrase]

    def _read(self, field: Field, term: str) -> Postings:
        if (field, term) not in self._postings:
            segments = zip(self._commit.bases, self._commit.readers, strict=False)
            blocks = [
                each for base, reader in segments for each in reader.blocks(field, term, base)
            ]
            self._postings[field, term] = Postings(blocks)
        return self._postings[field, term]


def _common(a: NDArray[np.int64], b: NDArray[np.int64]) -> NDArray[np.int64]:
    """The intersection of two ascending arrays."""
    short, long = sorted((a, b), key=len)
    return np.compress(long.take(np.searchsorted(long, short), mode="clip") == short, short)
