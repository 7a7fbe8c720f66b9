"""Matching and BM25 over Whoosh's posting lists, with one array element for each document."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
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
    leaves,
    options,
)
from chuisou.index.engines.whoosh.postings import (
    Block,
    Counts,
    Mask,
    Numbers,
    Positions,
    PostingsCache,
    SparseCounts,
    read_counts,
    side_by_side,
)
from chuisou.index.engines.whoosh.segments import ENTRY, SegmentReader, live_documents, term_key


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

    def blocks(self, field: Field, term: str, arrays: int) -> list[Block]:
        """With the first so many arrays of each."""
        key, segments = term_key(field, term), zip(self.bases, self.readers, strict=False)
        return [
            (base, found)
            for base, reader in segments
            if field in reader.fields and (found := reader.arrays(key, arrays))
        ]


class WhooshSnapshot:
    """A `Snapshot` that matches and scores whole posting lists as arrays."""

    def __init__(self, commit: Commit) -> None:
        self._commit = commit

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        directory, matching = self._commit.directory, self._matching(condition, self._commit.live)
        total = len(found := np.flatnonzero(matching))
        if not (total and limit):
            return Matches(total, [])
        is_scored = order == "relevance"
        values = self._scores(ranking, matching, found) if is_scored else directory[order][found]
        if total > limit:
            contenders = values >= np.partition(values, -limit)[-limit]
            found, values = found[contenders], values[contenders]
        keys = directory["key"][found]
        best = np.lexsort((keys, -values))[:limit]
        return Matches(total, list(map(Match, keys[best].tolist(), values[best].tolist())))

    def count(self, condition: Condition) -> int:
        return int(np.count_nonzero(self._matching(condition, self._commit.live)))

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        matching, counts = self._matching(condition, self._commit.live), Counter[str]()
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

    def _matching(self, condition: Condition, among: Mask) -> Mask:
        """Each part of a conjunction narrows the next one's work."""
        if isinstance(condition, AllOf):
            for part in sorted(condition.parts, key=_has_positions):
                if not (among := self._matching(part, among)).any():
                    return among
            if not condition.unwanted:
                return among
            return among & ~self._matching(AnyOf(condition.unwanted), among)
        found = np.zeros(len(among), bool)
        for part in sorted(options(condition), key=_has_positions):
            if isinstance(part, Keys):
                found |= np.isin(self._commit.directory["key"], part.keys)
            elif isinstance(part, AllOf):
                found |= self._matching(part, among)
            elif len(part.terms) == 1:
                self._counts(part.field, part.terms[0]).mark(found)
            else:
                self._phrase(part, among & ~found).mark(found)
        found &= among
        return found

    def _scores(self, ranking: Ranking, matching: Mask, wanted: Numbers) -> NDArray[np.float64]:
        """`wanted` are the numbers of the documents that are `matching`."""
        scores = np.zeros(len(wanted))
        damping = cache(lambda field: self._commit.damping[field].take(wanted))
        for phrase, weight in ranking.items():
            terms = [self._counts(phrase.field, term) for term in phrase.terms]
            if all(term.holders() for term in terms):
                found = terms[0] if len(terms) == 1 else self._phrase(phrase, matching)
                at, counts = found.among(wanted, len(matching))
                most = weight * sum(map(self._idf, terms)) * (K1 + 1)
                scores[at] += most * counts / (counts + damping(phrase.field)[at])
        return scores

    def _idf(self, term: Counts) -> float:
        commit = self._commit
        holders = term.holders(commit.live if commit.size < len(commit.live) else None)
        return math.log(1 + (commit.size - holders + 0.5) / (holders + 0.5))

    def _phrase(self, phrase: Phrase, among: Mask) -> SparseCounts:
        field, terms = phrase
        holders = np.flatnonzero(
            self._matching(AllOf(tuple([Phrase(field, (term,)) for term in terms])), among)
        )
        if not len(holders):
            return SparseCounts(holders, holders)
        return side_by_side([self._positions(field, term) for term in terms], holders, len(among))

    def _counts(self, field: Field, term: str) -> Counts:
        """Removed documents are among them."""
        commit = self._commit
        return commit.postings.get(
            (field, term), lambda: read_counts(commit.blocks(field, term, 2), len(commit.live))
        )

    def _positions(self, field: Field, term: str) -> Positions:
        commit = self._commit
        return commit.postings.get(
            (field, term, Positions), lambda: Positions(commit.blocks(field, term, 3))
        )


def _has_positions(condition: Condition) -> bool:
    return any(isinstance(leaf, Phrase) and len(leaf.terms) > 1 for leaf in leaves(condition))
