"""Matching and BM25 over Whoosh's posting lists, with one array element for each document."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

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
    leaves,
)
from chuisou.index.engines.whoosh.postings import (
    Frequencies,
    Postings,
    PostingsCache,
    shared,
    side_by_side,
)
from chuisou.index.engines.whoosh.segments import (
    ENTRY,
    SegmentReader,
    live_documents,
)

_Mask: TypeAlias = NDArray[np.bool_]


class Commit:
    """What all searches of one commit share. Documents are numbered through its segments."""

    def __init__(self, toc: Any, readers: Sequence[SegmentReader]) -> None:
        self.generation: int = toc.generation
        self.readers = readers
        self.bases: list[int] = np.cumsum([0, *(len(each.directory) for each in readers)]).tolist()
        self.directory = np.concatenate([np.zeros(0, ENTRY), *(each.directory for each in readers)])
        self.live = np.concatenate([np.zeros(0, bool), *map(live_documents, toc.segments)])
        self.size = int(self.live.sum())
        self.postings = PostingsCache()
        self.damping = {}
        for field in FIELDS:
            lengths = self.directory[field]
            average = max(lengths[self.live].sum(), 1) / max(self.size, 1)
            self.damping[field] = K1 * (1 - B + B * lengths / average)


class WhooshSnapshot:
    """A `Snapshot` that matches and scores whole posting lists as arrays."""

    def __init__(self, commit: Commit) -> None:
        self._commit = commit

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        directory = self._commit.directory
        found = np.flatnonzero(self._matching(condition)).astype(np.int32)
        total = len(found)
        if not (total and limit):
            return Matches(total, [])
        values = self._scores(ranking, found) if order == "relevance" else directory[order][found]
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

    def _matching(self, condition: Condition, among: _Mask | None = None) -> _Mask:
        """Of these documents, or of all. Each part of a conjunction narrows the next one's work."""
        among = self._commit.live if among is None else among
        if isinstance(condition, AllOf):
            for part in sorted(condition.parts, key=_has_positions):
                if not (among := self._matching(part, among)).any():
                    return among
            return among & ~self._matching(AnyOf(condition.unwanted), among)
        found = np.zeros(len(among), bool)
        for part in condition.parts if isinstance(condition, AnyOf) else [condition]:
            if isinstance(part, Keys):
                found |= np.isin(self._commit.directory["key"], part.keys)
            elif not isinstance(part, Phrase):
                found |= self._matching(part, among)
            elif len(part.terms) == 1:
                found[self._postings(part.field, part.terms[0]).documents] = True
            else:
                found[self._phrase(part, np.flatnonzero(among & ~found)).documents] = True
        return found & among

    def _scores(self, ranking: Ranking, wanted: NDArray[np.int32]) -> NDArray[np.float64]:
        size = len(self._commit.live)
        scores = np.zeros(size)
        for phrase, weight in ranking.items():
            if len(phrase.terms) == 1:
                postings = self._postings(phrase.field, phrase.terms[0])
                if not len(postings.documents):
                    continue
                chosen = shared(postings.documents, wanted, size)
                documents, counts = postings.documents.take(chosen), postings.counts.take(chosen)
            else:
                documents, counts = self._phrase(phrase, wanted)
            idf = sum(self._idf(phrase.field, term) for term in phrase.terms)
            damping = self._commit.damping[phrase.field].take(documents)
            scores[documents] += weight * idf * (K1 + 1) * counts / (counts + damping)
        return scores.take(wanted)

    def _idf(self, field: Field, term: str) -> float:
        commit, documents = self._commit, self._postings(field, term).documents
        has_removed = commit.size < len(commit.live)
        holders = np.count_nonzero(commit.live.take(documents)) if has_removed else len(documents)
        return math.log(1 + (commit.size - holders + 0.5) / (holders + 0.5))

    def _phrase(self, phrase: Phrase, among: NDArray[Any]) -> Frequencies:
        terms = [self._postings(phrase.field, term) for term in phrase.terms]
        return side_by_side(terms, among.astype(np.int32), len(self._commit.live))

    def _postings(self, field: Field, term: str) -> Postings:
        """Removed documents are among them."""

        def read() -> Postings:
            segments = zip(self._commit.bases, self._commit.readers, strict=False)
            return Postings(
                [it for base, each in segments for it in each.blocks(field, term, base)]
            )

        return self._commit.postings.get((field, term), read)


def _has_positions(condition: Condition) -> bool:
    return any(isinstance(leaf, Phrase) and len(leaf.terms) > 1 for leaf in leaves(condition))
