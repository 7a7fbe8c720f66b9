"""From a query to hits. Partial matches, paging and grouping are the same on any engine."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, get_args

from chuisou.dictionaries.characters import fold
from chuisou.errors import InputError
from chuisou.index.analysis import Analyser, atoms_of, own_site
from chuisou.index.copies.snapshot import once_per_text, originals_only
from chuisou.index.engine import (
    NOTHING,
    Condition,
    Keys,
    Match,
    Order,
    Phrase,
    Snapshot,
    all_of,
    any_of,
)
from chuisou.messages import Message
from chuisou.search.dropped import DroppedFinder
from chuisou.search.hits import HitReader
from chuisou.search.more_like_this import more_like_this
from chuisou.search.query.places import PlaceFilter, on_sites
from chuisou.search.query.planner import Query, plan
from chuisou.search.query.suggestions import Suggester
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.syntax import dashed_text
from chuisou.search.query.understanding import Understanding
from chuisou.search.query.wording import read_wording
from chuisou.search.results import Dropped, Hit, Results, Suppliers
from chuisou.search.snippets import Highlighter
from chuisou.search.suppliers import FirmMatches, Matching
from chuisou.store import Page, Transaction

if TYPE_CHECKING:
    from chuisou.search.products.spec_index import ProductSource, SpecIndex

ORDERS: tuple[Order, ...] = get_args(Order)

_FEWEST_GROUPED = 200
_ALL = 1 << 31
_MAY_HOLD_A_NUMBER = re.compile(
    r"[\d≥≤<>]|[一二两三四五六七八九十][百千]?[吨噸米公千毫厘升立马伏兆]"
)


class Searcher:
    """One query against one state of the index."""

    def __init__(
        self,
        snapshot: Snapshot,
        analyser: Analyser,
        transaction: Transaction,
        synonyms: Synonyms,
        specs: Callable[[], "SpecIndex"],
        text: str,
        order: Order,
        site: str | None = None,
        *,
        suggest: bool = True,
        place_may_be_text: bool = True,
        products: "ProductSource | None" = None,
    ) -> None:
        """`products` are those behind `specs`, if they are not the store's."""
        if order not in ORDERS:
            raise InputError(Message("order_is_unknown", order=order, choices=", ".join(ORDERS)))
        self._snapshot, self._analyser, self._transaction = snapshot, analyser, transaction
        self._synonyms, self._text, self._order = synonyms, text, order
        self._site = None if site is None else own_site(site)
        self._specs, self._suggest = specs, suggest
        self._products = products or transaction.products
        self._places = PlaceFilter(snapshot, analyser, synonyms, transaction.firms)
        self._place_may_be_text = place_may_be_text
        self._query, self.understood = self._plan(text)
        self._reader = HitReader(transaction.pages, snapshot, analyser, self._query, order)

    @property
    def highlighter(self) -> Highlighter:
        return self._reader.highlighter

    def pages(self, offset: int, limit: int, *, exact: bool, count_sites: bool) -> Results:
        query, end = self._query, offset + limit
        snapshot = once_per_text(self._snapshot, self._distinctions())
        full, best = snapshot.best(query.full, query.ranking, self._order, end)
        total, partly = full, []
        wants_partial = not exact and query.near != query.full
        if wants_partial and full >= end:
            total = max(snapshot.count(query.near), full)
        elif wants_partial:
            total, near = snapshot.best(query.near, query.ranking, self._order, end)
            known = dict(best)  # These are all the full matches.
            partly = [match for match in near if match.key not in known][: end - full]
        hits = self._hits(best, partly, offset)
        counted = query.full if full or exact else query.near
        sites = self._sites(counted) if count_sites else {}
        places = self._firms(counted, sites).by_place() if sites else {}
        notes = self._suggestion(full), self.understood
        return Results(total, full, hits, sites, *notes, places, self._dropped(full))

    def one_per_site(self, offset: int, limit: int, *, exact: bool) -> Results:
        query, end = self._query, offset + limit
        full = self._sites(query.full)
        near = full if exact else self._sites(query.near)
        best, partly = self._best_of_sites(query.full, full, end, 1), {}
        if len(full) < end and (others := {k: n for k, n in near.items() if k not in full}):
            elsewhere = all_of([query.near], [on_sites(full)])
            partly = self._best_of_sites(elsewhere, others, end - len(full), 1)
        hits = self._hits([*chain(*best.values())], [*chain(*partly.values())], offset)
        notes = self._suggestion(sum(full.values())), self.understood
        dropped = self._dropped(len(full))
        return Results(len(near), len(full), hits, full or near, *notes, dropped=dropped)

    def suppliers(self, offset: int, limit: int | None, *, snippets: bool) -> Suppliers:
        """The firms with full matches, or else with near ones, in the order of their best."""
        counts = self._sites(matching := self._query.full)
        is_near = not any(counts) and self._query.close != matching
        if is_near := is_near and any(close := self._sites(self._query.close)):
            counts, matching = close, self._query.close
        firms = self._firms(matching, counts)
        shown = slice(offset, None if limit is None else offset + limit)
        read = partial(self._reader.read, snippets=snippets)
        hits = partial(read, []) if is_near else read
        found = firms.suppliers(shown, self._best_of_sites, hits)
        for supplier in found if is_near else ():
            supplier.match = "near"
        notes = self._suggestion(sum(counts.values())), self.understood
        places = firms.by_place(of_firms=True)
        dropped = self._dropped(0 if is_near else len(firms))
        return Suppliers(len(firms), found, counts.get("", 0), *notes, places, dropped)

    def all_keys(self) -> list[int]:
        """Of the pages with a full match."""
        return [it.key for it in self._snapshot.best(self._query.full, {}, self._order, _ALL).best]

    def related(self, page: Page, limit: int) -> list[Hit]:
        snapshot = originals_only(self._snapshot)
        query = more_like_this(page, snapshot, self._analyser)
        _, best = snapshot.best(query.full, query.ranking, "relevance", limit + 1)
        return self._hits([match for match in best if match.key != page.id][:limit])

    def _plan(self, text: str) -> tuple[Query, Understanding]:
        locate = partial(
            self._places.plan, plan_words=self._plan_words, or_text=self._place_may_be_text
        )
        wanted, terms = read_wording(text, self._analyser.segmenter)
        query, understood = locate(wanted)
        if wanted != text and any(each.is_place for each in understood.conditions):
            copied = locate(text)[0].full  # Taking words out may have parted a place from its text.
            query = replace(
                query, full=any_of([query.full, copied]), near=any_of([query.near, copied])
            )
        return query, replace(understood, terms=terms)

    def _plan_words(self, text: str) -> tuple[Query, Understanding]:
        def plan_among(words: str, keys: Keys | None) -> Query:
            return plan(words, self._snapshot, self._analyser, self._synonyms, self._site, keys)

        literal = plan_among(text, None)
        if dashed := dashed_text(text):  # The index has no dashes, so the pages are read.
            matches = self._snapshot.best(literal.full, {}, "relevance", _ALL).best
            pages = self._transaction.pages.get(sorted(match.key for match in matches))
            keys = tuple(it.id for it in pages if dashed in fold(f"{it.title}\n{it.text}"))
            full = all_of([literal.full, Keys(keys)]) if keys else NOTHING
            return replace(literal, full=full, close=full, near=full), Understanding(text)
        if not (_MAY_HOLD_A_NUMBER.search(text) and self._products.any()):
            return literal, Understanding(text)
        from chuisou.search.products.finder import ProductFinder
        from chuisou.search.products.page_conditions import with_conditions
        from chuisou.search.query.conditions import read_conditions

        conditions = read_conditions(text, specs := self._specs(), self._analyser.segmenter)
        if not conditions.numbers:
            return literal, Understanding(text, conditions.understood.conditions)
        parts = self._snapshot, self._analyser, self._synonyms, specs, self._transaction.firms
        finder = ProductFinder(*parts)
        return with_conditions(literal, conditions, finder, plan_among), conditions.understood

    def _distinctions(self) -> Iterator[Condition]:
        """What makes one of several pages with the same text the better hit."""
        yield from (self._query.full, *self._query.verbatim)
        if atoms := atoms_of(self._text):
            yield Phrase("text", tuple(atoms))

    def _firms(self, condition: Condition, sites: dict[str, int]) -> FirmMatches:
        matching = Matching(condition, self._query.ranking, self._order, sites)
        return FirmMatches(self._snapshot, self._transaction, matching)

    def _sites(self, condition: Condition) -> dict[str, int]:
        counts = self._snapshot.count_by_site(condition)
        return dict(sorted(counts.items(), key=lambda count: (-count[1], count[0])))

    def _best_of_sites(
        self, condition: Condition, counts: dict[str, int], sites: int, depth: int
    ) -> dict[str, list[Match]]:
        """The best matches of the best sites.

        One site may fill any number of places, so the search is repeated without the sites that
        have all they need.
        """
        sites, found = min(sites, len(counts)), dict[str, list[Match]]()
        limit = max(_FEWEST_GROUPED, 4 * sites * depth)
        while True:
            done = {site for site, best in found.items() if len(best) >= min(depth, counts[site])}
            if len(done) == sites:
                return found
            only = [on_sites(found.keys() - done)] if len(found) == sites else []
            rest = all_of([condition, *only], [] if only else [on_sites(done)])
            total, matches = self._snapshot.best(rest, self._query.ranking, self._order, limit)
            site_by_key = self._transaction.pages.sites([match.key for match in matches])
            for match in matches:
                site = site_by_key.get(match.key)
                if site in counts and (site in found or len(found) < sites):
                    best = found.setdefault(site, [])
                    if len(best) < depth and all(match.key != each.key for each in best):
                        best.append(match)
            if total <= limit:
                return found
            limit += limit // 2

    def _suggestion(self, full_matches: int) -> str | None:
        if not (self._suggest and (self._query.has_stray_characters or not full_matches)):
            return None
        snapshot = once_per_text(self._snapshot)
        return Suggester(snapshot, self._analyser).correct(
            read_wording(self._text, self._analyser.segmenter).wanted,
            full_matches,
            lambda text: snapshot.count(self._plan(text)[0].full),
        )

    def _dropped(self, full_matches: int) -> Dropped | None:
        if full_matches or not self._suggest:
            return None
        return DroppedFinder(self._snapshot, self._analyser, self._transaction).find(
            self._query.full, self.understood, lambda words: self._plan(words)[0].full
        )

    def _hits(self, full: list[Match], partly: Sequence[Match] = (), offset: int = 0) -> list[Hit]:
        return list(self._reader.read(full[offset:], partly[max(offset - len(full), 0) :]).values())
