"""Looking among the pages dropped as off topic, for a query that no kept page answers."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from chuisou.index.analysis import Analyser, atoms_of
from chuisou.index.engine import AllOf, AnyOf, Condition, Keys, Phrase, Snapshot
from chuisou.index.scanning import PageText, Scanner
from chuisou.index.terms import BREAK
from chuisou.search.query.understanding import Understanding
from chuisou.search.results import Dropped, DroppedPage
from chuisou.store import Transaction
from chuisou.store.dropped import DroppedPages, hashed_grams
from chuisou.urls import host_of, site_of

_NAMED, _MOST_COUNTED = 3, 100
_MOST_PAGES, _MOST_CHARACTERS = 10_000, 5_000_000  # That one search reads.
_GRAMS_OF_A_PHRASE, _MOST_GRAMS = 8, 64


class DroppedFinder:
    """It reads the pages that the store's filters let through, the nearest to the topic first."""

    def __init__(self, snapshot: Snapshot, analyser: Analyser, transaction: Transaction) -> None:
        self._snapshot, self._scanner, self._pages = snapshot, Scanner(analyser), transaction.pages
        self._dropped = DroppedPages(transaction)
        self._grams_left = _MOST_GRAMS

    def find(
        self, full: Condition, understood: Understanding, plan: Callable[[str], Condition]
    ) -> Dropped | None:
        """Dropped pages have no products to meet a condition.

        So the query's words alone will do, if no kept page has even those.
        """
        typed = AllOf(tuple(Phrase("text", tuple(atoms_of(it))) for it in understood.words.split()))
        if (found := self._matching(full, typed)) or not understood.conditions:
            return found
        words = plan(understood.words)
        is_moot = words == full or self._snapshot.count(words)
        return None if is_moot else self._matching(words, typed)

    def _matching(self, condition: Condition, typed: Condition) -> Dropped | None:
        keys, is_all = self._candidates(condition, typed)
        meets, found, room = self._scanner.test(condition), list[int](), _MOST_CHARACTERS
        for page in self._pages.wordings(self._dropped.nearest_first(keys) if keys else []):
            if room <= 0 or len(found) == _MOST_COUNTED:
                is_all = False
                break
            room -= len(page.text)
            found += [page.key] if meets(PageText(page)) else []
        named = [
            DroppedPage(it.url, it.heading, site_of(host_of(it.url)), it.verdict.cosine or 0.0)
            for it in self._pages.get(found[:_NAMED])
        ]
        return Dropped(len(found), not is_all, named) if found else None

    def _candidates(self, condition: Condition, typed: Condition) -> tuple[list[int], bool]:
        """And whether those are all. Of too many, those that may have the very text, and short."""
        self._grams_left = _MOST_GRAMS
        entries = self._dropped.entries
        if len(entries):
            passes = self._may_meet(condition)
            entries, are_verbatim = entries[passes], self._may_meet(typed)[passes]
            entries = entries[np.lexsort((entries["size"], ~are_verbatim))]
        chosen = entries["key"][np.cumsum(entries["size"]) - entries["size"] < _MOST_CHARACTERS]
        latest = self._dropped.unfiltered(_MOST_PAGES)
        is_all = len(chosen) == len(entries) <= _MOST_PAGES and len(latest) < _MOST_PAGES
        return [*chosen[:_MOST_PAGES].tolist(), *latest], is_all

    def _may_meet(self, condition: Condition) -> NDArray[np.bool_]:
        keys = self._dropped.entries["key"]
        passes = np.ones(len(keys), bool)
        match condition:
            case Phrase("sites", _):
                pass
            case Phrase(_, terms):
                grams = np.concatenate([*map(hashed_grams, "".join(terms).split(BREAK))])
                grams = grams[: min(_GRAMS_OF_A_PHRASE, self._grams_left)]
                self._grams_left -= len(grams)
                passes = self._dropped.may_hold(grams) if len(grams) else passes
            case Keys(wanted):
                passes = np.isin(keys, wanted)
            case AnyOf(parts):
                passes = reduce(np.logical_or, map(self._may_meet, parts), ~passes)
            case AllOf(parts):
                for part in parts:
                    passes = passes & self._may_meet(part) if passes.any() else passes
        return passes
