"""Matching and BM25 over Whoosh's posting lists, with one array element for each document."""

import math
from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engine import (
    K1,
    AllOf,
    AnyOf,
    Condition,
    Keys,
    Match,
    Matches,
    Order,
    Phrase,
    Ranking,
    leaves,
    options,
)
from chuisou.index.engines.whoosh.commit import Commit
from chuisou.index.engines.whoosh.postings import (
    Counts,
    Mask,
    Numbers,
)


class WhooshSnapshot:
    """A `Snapshot` that matches and scores whole posting lists as arrays."""

    def __init__(self, commit: Commit) -> None:
        self._commit = commit

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        directory = self._commit.directory
        total = len(found := np.flatnonzero(self._matching(condition, self._commit.live)))
        if not (total and limit):
            return Matches(total, [])
        is_scored = order == "relevance"
        values = self._scores(ranking, found) if is_scored else directory[order][found]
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
        """Phrases take longest, so a conjunction comes to them last, if at all."""
        if isinstance(condition, AllOf):
            for part in sorted(condition.parts, key=_has_positions):
                if not (among := self._matching(part, among)).any():
                    return among
            if not condition.unwanted:
                return among
            return among & ~self._matching(AnyOf(condition.unwanted), among)
        found = np.zeros(len(among), bool)
        for part in options(condition):
            if isinstance(part, Keys):
                found |= np.isin(self._commit.directory["key"], part.keys)
            elif isinstance(part, AllOf):
                found |= self._matching(part, among)
            else:
                self._commit.counts(part).mark(found)
        found &= among
        return found

    def _scores(self, ranking: Ranking, wanted: Numbers) -> NDArray[np.float64]:
        commit, scores = self._commit, np.zeros(len(wanted))
        damping = cache(lambda field: commit.damping[field].take(wanted))
        for phrase, weight in ranking.items():
            terms = [commit.counts(Phrase(phrase.field, (term,))) for term in phrase.terms]
            if all(term.holders() for term in terms):
                at, counts = commit.counts(phrase, wanted).among(wanted, len(commit.live))
                most = weight * sum(map(self._idf, terms)) * (K1 + 1)
                scores[at] += most * counts / (counts + damping(phrase.field)[at])
        return scores

    def _idf(self, term: Counts) -> float:
        commit = self._commit
        holders = term.holders(commit.live if commit.size < len(commit.live) else None)
        return math.log(1 + (commit.size - holders + 0.5) / (holders + 0.5))


def _has_positions(condition: Condition) -> bool:
    return any(isinstance(leaf, Phrase) and len(leaf.terms) > 1 for leaf in leaves(condition))
