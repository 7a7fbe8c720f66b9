"""From the pages of one site to a profile of its firm, and of each seller if it has any."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from chuisou.contacts.cards import read_cards
from chuisou.contacts.certificates import certificates_in
from chuisou.contacts.goods import kinds_of_goods
from chuisou.contacts.names import Name
from chuisou.contacts.owners import site_names
from chuisou.contacts.page_roles import rank_of
from chuisou.contacts.records import Finding, Imprint, Profile, Sourced, TextsOf
from chuisou.contacts.sellers import find_sellers
from chuisou.contacts.weighing import own_findings


class SiteProfiles(NamedTuple):
    profiles: list[Profile]
    """The site's own first."""
    sellers: dict[int, str]
    """The seller of each page that has one, by the page's place in the list."""


def profile_site(site: str, pages: Sequence[Imprint], texts_of: TextsOf) -> SiteProfiles:
    if not pages:
        return SiteProfiles([], {})
    sellers = find_sellers(pages, texts_of)
    numbers_of = defaultdict[str, list[int]](list)
    for number in range(len(pages)):
        numbers_of[sellers[number].key if number in sellers else ""].append(number)

    def profile(seller: str, stated: tuple[Sourced, ...], findings: Iterable[Finding]) -> Profile:
        numbers = numbers_of.get(seller, []) if seller or not sellers else []
        names = [Name.of(each.value) for each in stated]
        held = _certificates(pages, numbers, texts_of, names, is_seller=bool(seller))
        goods = kinds_of_goods(pages[number].product for number in numbers)
        return Profile(site, seller, stated, tuple(findings), held, goods)

    stated = site_names(pages, is_marketplace=bool(sellers))
    owners = _owners_of_details(pages, sellers)
    own = own_findings(pages, [Name.of(each.value) for each in stated])
    profiles = [profile("", stated, (it for it in own if not sellers or owners[it.detail.key] > 1))]
    for key in filter(None, numbers_of):
        its_pages, name = [pages[number] for number in numbers_of[key]], sellers[numbers_of[key][0]]
        own = own_findings(its_pages, [name], is_seller=True)
        stated = (Sourced(name.text, its_pages[0].url),)
        profiles.append(profile(key, stated, (it for it in own if owners[it.detail.key] == 1)))
    return SiteProfiles(profiles, {number: name.key for number, name in sellers.items()})


def _certificates(
    pages: Sequence[Imprint],
    numbers: list[int],
    texts_of: TextsOf,
    names: list[Name],
    *,
    is_seller: bool,
) -> tuple[Sourced, ...]:
    about = {
        n for n in numbers if pages[n].kind == "about" or (not is_seller and rank_of(pages[n]))
    }
    # On a site that names no firm, 本公司 may be whoever an article quotes.
    read, found = numbers if names else sorted(about), dict[str, Sourced]()
    for number, text in zip(read, texts_of(read), strict=True):
        for name in certificates_in(text, names, is_about_firm=number in about):
            found.setdefault(name, Sourced(name, pages[number].url))
    return tuple(found.values())


def _owners_of_details(pages: Sequence[Imprint], sellers: dict[int, Name]) -> Counter[str]:
    """On how many sellers' pages each value is. One that several have is the marketplace's."""

    def pairs() -> Iterator[tuple[str, str]]:
        for number, seller in sellers.items():
            for card in read_cards(pages[number].lines).cards:
                yield from ((detail.key, seller.key) for detail in card.details)

    return Counter(key for key, _ in set(pairs()))
