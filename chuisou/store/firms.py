"""Firms, the profiles that they are made of, and which pages are theirs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa
from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from chuisou.contacts.records import NOWHERE, Firm, Place, Profile
from chuisou.extract.blocks import unpack, whole_text
from chuisou.store.records import JUDGED
from chuisou.store.schema import firms, imprints, pages, profiles, seller_pages, texts
from chuisou.store.session import Session, among

_TEXTS_AT_ONCE = 200
_PROFILE, _FIRM = msgpack.Decoder(Profile), msgpack.Decoder(Firm)

_SITE = sa.bindparam("name", type_=sa.Text)
_PAGES = (
    sa.select(pages.c.id, pages.c.url, texts.c.title, imprints.c.lines, texts.c.kind)
    .join_from(imprints, pages, pages.c.id == imprints.c.page)
    .join(texts, texts.c.page == pages.c.id)
    .where(imprints.c.site == _SITE, among(pages.c.status, JUDGED))
    .order_by(pages.c.id)
)
_TEXTS = sa.select(texts.c.page, texts.c.text, texts.c.blocks).where(among(texts.c.page, "pages"))
_STORED = sa.select(profiles.c.seller, profiles.c.data).where(profiles.c.site == _SITE)
_DROP_SELLER_PAGES = seller_pages.delete().where(seller_pages.c.site == _SITE)
_IS_PROFILE = profiles.c.site == _SITE, profiles.c.seller == sa.bindparam("key")
_DROP_PROFILE, _SET_FIRM = (
    profiles.delete().where(*_IS_PROFILE),
    profiles.update().where(*_IS_PROFILE),
)
_INSERT_PROFILE, _INSERT_SELLER_PAGE = profiles.insert(), seller_pages.insert()

_PLACED = profiles.join(firms, firms.c.id == profiles.c.firm)
_PLACED_PAGES = _PLACED.join(
    seller_pages,
    (seller_pages.c.site == profiles.c.site) & (seller_pages.c.seller == profiles.c.seller),
)
_HAS_SELLERS = sa.exists().where(seller_pages.c.site == profiles.c.site)
_OWN = sa.select(profiles.c.site).select_from(_PLACED).where(profiles.c.seller == "")
_SOLD = sa.select(seller_pages.c.page).select_from(_PLACED_PAGES)
_OF_SITES = _OWN.add_columns(*firms.c["id", "place"], _HAS_SELLERS).where(
    among(profiles.c.site, "sites")
)
_OF_PAGES = _SOLD.add_columns(*firms.c["id", "place"]).where(among(seller_pages.c.page, "pages"))
_IS_THERE = among(firms.c.place, "places")
_SITES_THERE, _PAGES_THERE = _OWN.where(_IS_THERE, ~_HAS_SELLERS), _SOLD.where(_IS_THERE)
_PLACES = sa.select(firms.c.place).distinct()
_ANY_PLACE = sa.select(sa.exists().where(firms.c.place > ""))
_GET = sa.select(firms.c.id, firms.c.data).where(among(firms.c.id, "ids"))


class Owner(NamedTuple):
    """The firm that a site or a page belongs to."""

    firm: int
    place: Place
    is_marketplace: bool = False
    """Then the place is unknown, and the firm has only the pages that name no seller."""


@lru_cache(maxsize=1024)
def _place(names: str) -> Place:
    return Place(*names.split())


def firm_id(site: str, seller: str = "") -> int:
    """A firm has the id of its first profile, so it keeps it from run to run."""
    return xxh3_64_intdigest(f"{site} {seller}".encode()) >> 1


class Firms:
    """A page is its seller's if it has one, and otherwise its site's."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def get(self, ids: Collection[int]) -> dict[int, Firm]:
        return {key: _FIRM.decode(data) for key, data in self._sql.rows(_GET, {"ids": list(ids)})}

    def of_sites(self, sites: Collection[str]) -> dict[str, Owner]:
        """Without the sites that are new since firms were derived."""
        return {
            site: Owner(firm, NOWHERE if has_sellers else _place(place), bool(has_sellers))
            for site, firm, place, has_sellers in self._sql.rows(_OF_SITES, {"sites": list(sites)})
        }

    def sellers_of(self, keys: Collection[int]) -> dict[int, Owner]:
        rows = self._sql.rows(_OF_PAGES, {"pages": list(keys)})
        return {key: Owner(firm, _place(place)) for key, firm, place in rows}

    def any_place(self) -> bool:
        return bool(self._sql.value(_ANY_PLACE))

    def within(self, places: Sequence[Place]) -> tuple[list[str], list[int]]:
        """The sites, and the pages of marketplaces, whose firms are in any of these."""
        known = {name: _place(name) for name in self._sql.column(_PLACES)}
        there = [name for name, its in known.items() if any(it.holds(its) for it in places)]
        sites, keys = (
            self._sql.column(it, {"places": there}) for it in (_SITES_THERE, _PAGES_THERE)
        )
        return sorted(sites), sorted(keys)

    def hosts_changed(self, revision: int) -> list[str]:
        query = sa.select(pages.c.host).where(pages.c.revision > revision, pages.c.host != "")
        return self._sql.column(query.distinct())

    def pages_of(self, site: str) -> list[tuple[int, str, str, str, str]]:
        """The id, URL, title, imprint and kind of those that have a text."""
        return self._sql.rows(_PAGES, {"name": site})

    def whole_texts(self, keys: Sequence[int]) -> Iterator[str]:
        for start in range(0, len(keys), _TEXTS_AT_ONCE):
            batch = list(keys[start : start + _TEXTS_AT_ONCE])
            found = {key: it for key, *it in self._sql.rows(_TEXTS, {"pages": batch})}
            for text, blocks in map(found.__getitem__, batch):
                yield whole_text(unpack(blocks)) if blocks else text

    def set_site(self, site: str, found: Sequence[Profile], sellers: Mapping[int, str]) -> bool:
        """Returns whether its profiles have changed, so that `set_firms` is due."""
        self._sql.run(_DROP_SELLER_PAGES, {"name": site})
        rows = [{"page": key, "site": site, "seller": seller} for key, seller in sellers.items()]
        self._sql.run_each(_INSERT_SELLER_PAGE, rows)
        before = set(self._sql.rows(_STORED, {"name": site}))
        after = {(profile.seller, msgpack.encode(profile)) for profile in found}
        self._sql.run_each(_DROP_PROFILE, [{"name": site, "key": it} for it, _ in before - after])
        new = [{"site": site, "seller": it, "firm": 0, "data": data} for it, data in after - before]
        self._sql.run_each(_INSERT_PROFILE, new)
        return before != after

    def profiles(self) -> list[Profile]:
        return list(map(_PROFILE.decode, self._sql.column(sa.select(profiles.c.data))))

    def set_firms(self, found: Sequence[tuple[Firm, Sequence[Profile]]]) -> None:
        """All that there are. Only those that differ are written."""
        members, after = set[tuple[str, str, int]](), set()
        for firm, its_profiles in found:
            key = firm_id(its_profiles[0].site, its_profiles[0].seller)
            members.update((each.site, each.seller, key) for each in its_profiles)
            after.add((key, " ".join(firm.place).strip(), msgpack.encode(firm)))
        before = set(self._sql.rows(sa.select(firms)))
        self._sql.run(firms.delete().where(among(firms.c.id, [row[0] for row in before - after])))
        rows = [dict(zip(firms.c.keys(), row, strict=True)) for row in after - before]
        self._sql.run_each(firms.insert(), rows)
        moved = members - set(self._sql.rows(sa.select(*profiles.c["site", "seller", "firm"])))
        rows = [{"name": site, "key": seller, "firm": key} for site, seller, key in moved]
        self._sql.run_each(_SET_FIRM, rows)
