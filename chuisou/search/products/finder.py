"""From a query to products: conditions by the specifications, and words by the index."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chuisou.errors import InputError
from chuisou.index.analysis import Analyser
from chuisou.index.copies.snapshot import leads_of
from chuisou.index.engine import AllOf, Condition, Keys, Ranking, Snapshot, all_of
from chuisou.messages import Message
from chuisou.products.units import NO_UNIT
from chuisou.search.products.spec_index import Ids, SpecIndex, is_among
from chuisou.search.products.words import Test, text_test, value_test, word_test
from chuisou.search.query.conditions import Conditions, read_conditions
from chuisou.search.query.places import PlaceFilter
from chuisou.search.query.planner import plan
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.understanding import SpecCondition, Understanding
from chuisou.search.query.wording import read_wording
from chuisou.store.firms import Firms
from chuisou.store.products import PLACE_BITS

_ALL = 1 << 31
_ANY_PAGE = Keys(())  # Stands for the conditions, which the engine is not asked about.


class Found(NamedTuple):
    ids: Ids
    """The best first."""
    are_named: NDArray[np.bool_]
    """Whether each has all the words itself, and not merely on its page."""
    understood: Understanding
    numbers: Sequence[SpecCondition] = ()
    """The conditions that they meet."""


class ProductFinder:
    """All conditions and words hold for one product, and not merely for one page."""

    def __init__(
        self,
        snapshot: Snapshot,
        analyser: Analyser,
        synonyms: Synonyms,
        specs: SpecIndex,
        firms: Firms,
    ) -> None:
        self._snapshot, self._analyser, self._synonyms = snapshot, analyser, synonyms
        self.specs, self._places = specs, PlaceFilter(snapshot, analyser, synonyms, firms)

    def find(self, query: str, sort: str = "") -> Found:
        """`sort` is an attribute, after a minus for the largest first."""
        query, terms = read_wording(query, self._analyser.segmenter)
        located = self._places.locate(query)
        query, there = (located.words, [located.there]) if located else (query, [])
        conditions = read_conditions(query, self.specs, self._analyser.segmenter)
        found = self.meeting(conditions, there)
        if not len(found.ids) and (
            names := [it for it in conditions.numbers if _may_be_a_name(it)]
        ):
            for name in names:
                query = query.replace(name.typed, f' "{name.typed}" ', 1)
            again = self.meeting(
                read_conditions(query, self.specs, self._analyser.segmenter), there
            )
            found = again if len(again.ids) else found
        if located:
            found = found._replace(understood=located.understood(found.understood))
        found.understood.terms = terms
        return self._sorted(found, sort.strip()) if sort.strip() else found

    def counter(self, found: Found) -> Callable[[str], int]:
        """How many would be left if a text were added to the query. 0 if it is no condition."""
        ids = np.sort(found.ids)
        rows = self.specs.rows_meeting(ids, found.numbers)

        def count(condition: str) -> int:
            conditions = read_conditions(condition, self.specs, self._analyser.segmenter)
            if conditions.words or not (conditions.numbers or conditions.texts):
                return 0
            left = self._narrowed(ids, conditions)
            if not found.numbers:
                return len(self.specs.in_one_row(left, conditions.numbers))
            theirs = self.specs.rows_meeting(left, conditions.numbers)
            return int(np.count_nonzero(rows[ids.searchsorted(left)] & theirs))

        return count

    def meeting(self, conditions: Conditions, there: Sequence[Condition] = ()) -> Found:
        """`there` are further conditions on the pages."""
        query = plan(
            conditions.words, self._snapshot, self._analyser, self._synonyms, among=_ANY_PAGE
        )
        parts, unwanted = _clauses(query.full)
        if conditions.words.strip() and not (parts or unwanted):  # Signs alone.
            return Found(np.zeros(0, np.int64), np.zeros(0, bool), conditions.understood)
        ranked = self._pages(all_of([*parts, *there]), query.ranking) if parts or there else None
        if ranked is not None:
            ranked = np.array(leads_of(self._snapshot, ranked.tolist()), np.int64)
        ids = self.specs.in_one_row(self._by_specs(conditions, ranked), conditions.numbers)
        are_named = np.ones(len(ids), bool)
        for test in filter(None, map(word_test, parts)):
            own, is_about_others = self._having(ids, test)
            ids, are_named = ids[~is_about_others], (are_named & own)[~is_about_others]
        for condition in unwanted:
            is_out = np.isin(ids >> PLACE_BITS, self._pages(condition, {}))
            if unwanted_word := word_test(condition):
                is_out &= ~self._having(ids, unwanted_word)[1]
            ids, are_named = ids[~is_out], are_named[~is_out]
        if ranked is not None and len(ids):
            by_page = np.argsort(ranked)
            ranks = by_page[np.searchsorted(ranked, ids >> PLACE_BITS, sorter=by_page)]
            order = np.lexsort((ranks, ~are_named))
            ids, are_named = ids[order], are_named[order]
        return Found(ids, are_named, conditions.understood, conditions.numbers)

    def _pages(self, condition: Condition, ranking: Ranking) -> Ids:
        best = self._snapshot.best(condition, ranking, "relevance", _ALL).best
        return np.array([match.key for match in best], np.int64)

    def _by_specs(self, conditions: Conditions, pages: Ids | None) -> Ids:
        """Of the products on these pages, or on any."""
        numbers = sorted(conditions.numbers, key=_may_be_in_a_name)
        if numbers and not _may_be_in_a_name(numbers[0]):
            ids = self.specs.matching(numbers.pop(0))
            ids = ids if pages is None else ids[np.isin(ids >> PLACE_BITS, pages)]
        else:
            ids = self._products_of(
                self.specs.pages() if pages is None else np.sort(pages).tolist()
            )
        return self._narrowed(ids, conditions._replace(numbers=numbers))

    def _narrowed(self, ids: Ids, conditions: Conditions) -> Ids:
        for condition in conditions.numbers:
            meets = is_among(ids, self.specs.matching(condition))
            if _may_be_in_a_name(condition):
                is_silent = ~is_among(ids, self.specs.stating(condition))
                meets[is_silent] = self._having(ids[is_silent], text_test(condition.typed))[0]
            ids = ids[meets]
        for text in conditions.texts:
            ids = ids[self._having(ids, value_test(text, self.specs.attributes))[0]]
        return ids

    def _products_of(self, pages: Sequence[int]) -> Ids:
        counts = np.array([it.count("\n") + bool(it) for it in self.specs.lines(pages)], np.int64)
        firsts = (np.array(pages, np.int64) << PLACE_BITS) - (np.cumsum(counts) - counts)
        return np.asarray(np.repeat(firsts, counts) + np.arange(counts.sum()))

    def _having(self, ids: Ids, test: Test) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Whether each passes the test, and whether only others on its page do."""
        pages, starts = np.unique(ids >> PLACE_BITS, return_index=True)
        lines, bounds = self.specs.lines(pages.tolist()), [*starts.tolist(), len(ids)]
        places, own, others = (
            (ids & (1 << PLACE_BITS) - 1).tolist(),
            [False] * len(ids),
            np.zeros(len(ids), bool),
        )
        for at in compress(range(len(lines)), map(test, lines)):
            start, end, each = bounds[at], bounds[at + 1], lines[at].split("\n")
            own[start:end] = [bool(test(each[place])) for place in places[start:end]]
            others[start:end] = any(own[start:end]) or any(map(test, each))
        passes = np.array(own, bool)
        return passes, others & ~passes

    def _sorted(self, found: Found, sort: str) -> Found:
        """By the end of its range that comes first. Those without the attribute come last."""
        name, is_descending = sort.lstrip("-－"), sort[0] in "-－"
        if not self.specs.is_stated(name):
            raise InputError(Message("cannot_sort_by_attribute", name=name))
        ids, low, high, _ = self.specs.values(name, self.specs.commonest_unit(name))
        nearer, further = (-high, -low) if is_descending else (low, high)
        numbers = np.where(np.isinf(nearer), further, nearer).astype(np.float32)
        by_product = np.lexsort((numbers, ids))
        places = np.searchsorted(ids, found.ids)
        keys = np.append(numbers[by_product], np.inf)[places]
        order = np.argsort(np.where(is_among(found.ids, ids), keys, np.inf), kind="stable")
        return found._replace(ids=found.ids[order], are_named=found.are_named[order])


def _clauses(full: Condition) -> tuple[list[Condition], Sequence[Condition]]:
    """What must be there, word by word, and what must not."""
    if not isinstance(full, AllOf):
        return [full] * (full != _ANY_PAGE), ()
    return [word for part in full.parts for word in _clauses(part)[0]], full.unwanted


def _may_be_in_a_name(condition: SpecCondition) -> bool:
    """55kW finds a 55kW空压机 that has no table."""
    return (not condition.attribute and condition.is_point) or condition.attribute == "DN"


def _may_be_a_name(condition: SpecCondition) -> bool:
    """316L is a steel, and 6分 a pipe."""
    is_one_letter = condition.typed[:-1].isdecimal() and condition.typed[-1].isupper()
    is_vague = condition.unit == NO_UNIT or condition.unit.dimension in ("time", "angle")
    return _may_be_in_a_name(condition) and (is_one_letter or is_vague)
