"""Telling a marketplace from a firm's own site, and which seller each of its pages names."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from chuisou.contacts.cards import read_cards
from chuisou.contacts.names import Name, names_in
from chuisou.contacts.page_roles import SITE_WIDE
from chuisou.contacts.records import Imprint, TextsOf
from chuisou.dictionaries.characters import fold
from chuisou.extract.headings import title_parts

_FEWEST_SELLERS, _MANY_SELLERS = 3, 10
_LEAST_SHARE = 0.15  # Of the pages, for the sellers other than the largest.
_SLOT_SAMPLE = 50
_SLOT_STEPS = (1, -1, 2, -2, 3, -3)
_SLOT_AGREEMENT = 0.8
_NOT_OFFERS = ("news", "list")
_PORTAL = re.compile("[一-鿿]{2}(?:(?<![官本丝筛滤钢])网|商城|平台|黄页)$")
_SHOP_NAME = re.compile(r"[^\W\d][\w·()（） .&-]{1,29}")


class _Named(NamedTuple):
    name: Name
    is_offering: bool
    """It is called the seller, or its phone is given."""
    is_maker: bool = False
    """It is called that, as a dealer would call it."""


def find_sellers(pages: Sequence[Imprint], texts_of: TextsOf) -> dict[int, Name]:
    """By the page's place in the list. Empty unless the site is a marketplace.

    A maker's site names other firms too, as its customers or the brands that it stocks. But it
    has a firm of its own that is not in the web trade, and does not call the others sellers.
    """
    holders = Counter(
        party.name
        for page in pages
        for party in set(read_cards(page.lines).parties)
        if party.is_notice and party.label != "other"
    )
    owners = [name for name, count in holders.items() if count >= SITE_WIDE * len(pages)]
    firms = [[it for it in _named(page) if it.name not in owners] for page in pages]
    # A name that stands beside many others is part of the template: the operator, or a sponsor.
    beside = Counter(it.name for each in firms if len(each) > 1 for it in each)
    template = {name for name, count in beside.items() if count > max(len(pages) / 2, 2)}
    chosen = (
        _seller(it, [x for x in each if x.name not in template])
        for it, each in zip(pages, firms, strict=True)
    )
    found = {number: each for number, each in enumerate(chosen) if each}
    if len(found) < 2 or not _is_marketplace(pages, found, [*owners, *template]):
        return {}
    sellers = {number: each.name for number, each in found.items()}
    return sellers | _by_slot(pages, sellers, texts_of)


def _named(page: Imprint) -> list[_Named]:
    cards = read_cards(page.lines)
    reached = {card.party.name for card in cards.cards}
    found: dict[str, _Named] = {}
    for party in cards.parties:
        if party.is_firm and not party.is_notice and party.label != "other":
            is_offering = party.label == "seller" or party.name in reached
            if is_offering or party.name.key not in found:
                found[party.name.key] = _Named(party.name, is_offering, party.label == "maker")
    for part in title_parts(page.title) if names_in(page.title) else ():
        for name in names_in(part):
            if name.text == part.strip() and name.is_registered:
                found.setdefault(name.key, _Named(name, False))
    return list(found.values())


def _seller(page: Imprint, firms: list[_Named]) -> _Named | None:
    """The firm in the title, else the only one that offers, else the only one."""
    if not firms:
        return None
    titled = [each for each in firms if each.name.text in page.title]
    if page.kind in _NOT_OFFERS:
        return titled[0] if len(titled) == 1 and page.kind == "list" else None
    offering = [each for each in firms if each.is_offering]
    title = fold(page.title)
    branded = [each for each in firms if each.name.brand in title]
    return next((each[0] for each in (titled, offering, branded, firms) if len(each) == 1), None)


def _is_marketplace(pages: Sequence[Imprint], found: dict[int, _Named], owners: list[Name]) -> bool:
    endings = Counter(part for page in pages for part in set(title_parts(fold(page.title))[1:]))
    site_wide = [part for part, count in endings.items() if count > len(pages) / 2]
    owners = owners + [name for part in site_wide for name in names_in(part)]
    has_own_firm = any(not name.is_in_web_trade for name in owners)
    is_portal = any(it.is_in_web_trade for it in owners) or any(map(_PORTAL.search, site_wide))
    brands = Counter(each.name.brand for each in found.values())
    offers = sum(page.kind not in _NOT_OFFERS for page in pages)
    if len(brands) < _FEWEST_SELLERS - (is_portal and not has_own_firm):
        return False
    if len(found) - max(brands.values()) < _LEAST_SHARE * offers:
        return False
    is_most = len(found) > offers / 2
    on_products = [each for number, each in found.items() if pages[number].kind == "product"]
    if has_own_firm:
        offering = {each.name.brand for each in on_products if each.is_offering}
        unlabelled = {each.name.brand for each in on_products if not each.is_maker}
        return (len(offering) >= _FEWEST_SELLERS and (is_portal or is_most)) or (
            len(unlabelled) >= _MANY_SELLERS and is_portal and is_most
        )
    with_offers = max(len(on_products), sum(each.is_offering for each in found.values()))
    return is_portal or (is_most and with_offers > len(found) / 2)


def _by_slot(
    pages: Sequence[Imprint], sellers: dict[int, Name], texts_of: TextsOf
) -> dict[int, Name]:
    """A name with no 公司 is known by standing where the site's other pages have theirs.

    That slot is so many lines from a line of the template.
    """
    unnamed = [n for n, it in enumerate(pages) if n not in sellers and it.kind not in _NOT_OFFERS]
    sample = list(sellers)[:: len(sellers) // _SLOT_SAMPLE + 1] if unnamed else []
    slots, template = Counter[tuple[str, int]](), Counter[str]()
    for number, text in zip(sample, texts_of(sample), strict=True):
        lines, name = text.split("\n"), sellers[number].text
        template.update(set(lines))
        if places := [at for at, line in enumerate(lines) if line.startswith(name)]:
            near = (step for step in _SLOT_STEPS if 0 <= places[0] + step < len(lines))
            slots.update((lines[places[0] + step], step) for step in near)
    (anchor, step), count = max(slots.items(), key=lambda slot: slot[1], default=(("", 0), 0))
    if count < max(_SLOT_AGREEMENT * len(sample), _FEWEST_SELLERS):
        return {}
    found = {}
    for number, text in zip(unnamed, texts_of(unnamed), strict=True):
        lines = text.split("\n")
        at = lines.index(anchor) - step if anchor in lines else -1
        line = lines[at] if 0 <= at < len(lines) else ""
        if _SHOP_NAME.fullmatch(line) and template[line] <= len(sample) / 2:
            found[number] = Name.of(line)
    return found
