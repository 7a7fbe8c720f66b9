"""The firms behind a query's matches, and where they are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from itertools import chain
from typing import NamedTuple, TypeAlias

from chuisou.contacts.records import NOWHERE, Firm, Place
from chuisou.index.engine import Condition, Match, Order, Ranking, Snapshot, all_of
from chuisou.search.query.places import on_sites
from chuisou.search.results import HITS_PER_SUPPLIER, Hit, Supplier
from chuisou.store import Transaction
from chuisou.store.firms import Owner, firm_id

BestOfSites: TypeAlias = Callable[[Condition, dict[str, int], int, int], dict[str, list[Match]]]
"""Given each site's count, how many sites and how many matches of each: the best of the best."""


class Matching(NamedTuple):
    """A condition, its order, and how many pages of each site meet it."""

    condition: Condition
    ranking: Ranking
    order: Order
    sites: Mapping[str, int]


class FirmMatches:
    """An engine counts by site. Only a marketplace's matches are looked at one by one."""

    def __init__(self, snapshot: Snapshot, transaction: Transaction, matching: Matching) -> None:
        self._transaction, self._condition = transaction, matching.condition
        self._sites = sites = {site: count for site, count in matching.sites.items() if site}
        known = transaction.firms.of_sites(sites)
        self._owners = {site: known.get(site) or Owner(firm_id(site), NOWHERE) for site in sites}
        self._own_sites = {it: n for it, n in sites.items() if not self._owners[it].is_marketplace}
        self._offers: list[tuple[Match, str, Owner]] = []
        """Each match on a marketplace, with its site and seller."""
        if markets := sites.keys() - self._own_sites.keys():
            there = all_of([self._condition, on_sites(markets)])
            count = sum(sites[site] for site in markets)
            best = snapshot.best(there, matching.ranking, matching.order, count).best
            keys = [match.key for match in best]
            sellers, site_of = transaction.firms.sellers_of(keys), transaction.pages.sites(keys)
            self._offers = [
                (match, site, sellers.get(match.key) or self._owners[site])
                for match in best
                if (site := site_of.get(match.key, "")) in markets
            ]
        self._counts = {(self._owners[site], site): n for site, n in self._own_sites.items()}
        self._counts |= Counter((owner, site) for _, site, owner in self._offers)

    def __len__(self) -> int:
        return len({owner.firm for owner, _ in self._counts})

    def by_place(self, *, of_firms: bool = False) -> dict[str, int]:
        """By province, or by city if all are in one province. Most first."""
        counts = [(owner, count) for (owner, _), count in self._counts.items()]
        places = Counter[Place]()
        for owner, count in {owner: 1 for owner, _ in counts}.items() if of_firms else counts:
            places[owner.place] += count
        del places[NOWHERE]
        has_cities = len({it.province for it in places}) == 1 and any(it.city for it in places)
        depth = 2 if has_cities else 1
        named = Counter[str]()
        for place, count in places.items():
            if place[depth - 1]:
                named[Place(*place[:depth]).full_name] += count
        return dict(sorted(named.items(), key=lambda pair: (-pair[1], pair[0])))

    def suppliers(
        self,
        shown: slice,
        best_of_sites: BestOfSites,
        read_hits: Callable[[list[Match]], Mapping[int, Hit]],
    ) -> list[Supplier]:
        """In the order of their best matches."""
        best = dict(list(self._best(shown.stop, best_of_sites).items())[shown])
        firms, all_hits = self._transaction.firms.get(best), read_hits([*chain(*best.values())])
        counts: dict[int, dict[str, int]] = {key: {} for key in best}
        for (owner, site), count in self._counts.items():
            if owner.firm in best:
                counts[owner.firm][site] = counts[owner.firm].get(site, 0) + count
        found = []
        for key, matches in best.items():
            its_counts = counts[key]
            firm = firms.get(key) or self._new_firm(*its_counts)
            site = next(filter(its_counts.__contains__, firm.sites))
            hits = [all_hits[page] for page, _ in matches if page in all_hits]
            facts = list(firm.sites), list(firm.goods), list(firm.certificates)
            pages = sum(its_counts.values())
            is_whole_site = pages == its_counts[site] == self._sites[site]
            found.append(Supplier(site, pages, firm.contacts, hits, *facts, is_whole_site))
        return found

    def _best(self, wanted: int | None, best_of_sites: BestOfSites) -> dict[int, list[Match]]:
        """The best matches of at least so many of the best firms."""
        own, owners = self._own_sites, self._owners
        further_sites = len(own) - len({owners[site].firm for site in own})
        others = [on_sites(["", *(owners.keys() - own.keys())])]
        most = len(own) if wanted is None else wanted + further_sites
        of_sites = best_of_sites(all_of([self._condition], others), own, most, HITS_PER_SUPPLIER)

        def merged() -> dict[int, list[Match]]:
            matches = chain(
                ((it, owners[site].firm) for site, best in of_sites.items() for it in best),
                ((it, owner.firm) for it, _, owner in self._offers),
            )
            best = defaultdict[int, list[Match]](list)
            for match, firm in sorted(matches, key=lambda pair: -pair[0].value):
                best[firm].append(match)
            return {firm: each[:HITS_PER_SUPPLIER] for firm, each in list(best.items())[:wanted]}

        best = merged()
        # A firm may be among the best by one site, and have its next hits on another.
        if rest := {
            it: n for it, n in own.items() if it not in of_sites and owners[it].firm in best
        }:
            there = all_of([self._condition, on_sites(rest)])
            of_sites |= best_of_sites(there, rest, len(rest), HITS_PER_SUPPLIER)
            return merged()
        return best

    def _new_firm(self, site: str) -> Firm:
        """Of a site that a running crawl has only just found."""
        from chuisou.contacts.firms import find_firms
        from chuisou.ingest.firms import read_site

        profiles, _ = read_site(self._transaction, site)
        return next((firm for firm, _ in find_firms(profiles[:1])), Firm((site,)))
