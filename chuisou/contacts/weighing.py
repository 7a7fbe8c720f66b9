"""Which of the details on a firm's pages are its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import get_args

from chuisou.contacts.cards import Card, Cards, read_cards
from chuisou.contacts.names import Name, names_in
from chuisou.contacts.page_roles import SITE_WIDE, Rank, rank_of
from chuisou.contacts.parties import NOBODY, Party, Role
from chuisou.contacts.places import place_at, place_of_name
from chuisou.contacts.records import NOWHERE, Basis, Detail, Finding, Imprint, Kind
from chuisou.dictionaries.characters import fold
from chuisou.urls import host_of, site_of

_MANY_HEADINGS = 3
_MOST_OF_A_KIND = 5


class _Whose(Enum):
    OWN = auto()
    UNSIGNED = auto()
    DOUBTFUL = auto()
    FOREIGN = auto()


@dataclass(slots=True)
class _Tally:
    """For one value. Its source is the most trusted page that has it."""

    detail: Detail
    source: str
    rank: Rank
    pages: int = 0
    basis: Basis = Basis.FOOTER
    is_signed: bool = False
    is_given_twice: bool = False


class _Firm:
    """Tells whether a party is the firm with these names."""

    def __init__(self, names: Sequence[Name], site: str) -> None:
        self.names = names
        self.place = place_of_name(fold(names[0].text)) if names else NOWHERE
        self._site = site.partition(":")[0]
        self.whose = cache(self._whose)

    def _whose(self, party: Party) -> _Whose:
        if party.role is Role.HEAD_OFFICE:
            return _Whose.OWN
        if party.role in (Role.NOBODY, Role.WE):
            return _Whose.UNSIGNED
        if party.role is Role.OTHER:
            return _Whose.FOREIGN
        if party.role is Role.PLACE:
            is_home = self.place.city and place_at(party.name.key)[0].agrees_with(self.place)
            return _Whose.DOUBTFUL if is_home else _Whose.FOREIGN
        if any(name.is_same(party.name) for name in self.names):
            return _Whose.OWN if party.role is Role.NAMED else _Whose.UNSIGNED
        if party.is_notice and not party.is_firm and not party.name.is_in_web_trade:
            return _Whose.UNSIGNED  # Keywords, as often as not.
        is_like = any(name.brand in party.name.key for name in self.names)
        return (
            _Whose.DOUBTFUL
            if party.role is Role.UNCLEAR or (is_like and not party.is_firm)
            else _Whose.FOREIGN
        )

    def is_stranger(self, holder: Name) -> bool:
        party = Party(Role.NAMED, holder, holder.is_registered, is_notice=True)
        return bool(holder.key) and self.whose(party) is _Whose.FOREIGN

    def has_address(self, email: str) -> bool:
        domain = email.partition("@")[2]
        return self._site == domain or self._site.endswith(f".{domain}")


def own_findings(
    pages: Sequence[Imprint], names: Sequence[Name], *, is_seller: bool = False
) -> tuple[Finding, ...]:
    """The most trusted first. Each of a seller's pages speaks for it, as a contact page does."""
    firm = _Firm(names, site_of(host_of(pages[0].url)))
    read = [(Rank.CONTACT if is_seller else rank_of(it), it, _cards(it, firm)) for it in pages]
    read.sort(key=lambda each: -each[0])
    site_wide = max(SITE_WIDE * len(pages), min(len(pages), 2) if names else 2)
    repeats = Counter(card for _, _, cards in read for card in set(cards.cards))
    footer = _footer(repeats, site_wide, firm)
    tallies: dict[str, _Tally] = {}
    for rank, page, cards in read:
        on_page = Counter[str]()
        for card, whose in _judged(cards, firm, page.title):
            is_repeated = repeats[card] >= site_wide and len(pages) > 1
            if whose is _Whose.UNSIGNED and is_repeated and _has_foreign_notice(cards, firm):
                continue  # It may be the template of the portal that hosts the site.
            for detail in card.details:
                if whose in (_Whose.OWN, _Whose.UNSIGNED) or detail.key in footer:
                    tally = tallies.setdefault(detail.key, _Tally(detail, page.url, rank))
                    on_page[detail.key] += 1
                    tally.pages += on_page[detail.key] == 1
                    tally.is_given_twice |= rank is Rank.CONTACT and on_page[detail.key] > 1
                    _note(tally, card.party, whose)
    for tally in tallies.values():  # The contact page has the footer too.
        is_in_footer = tally.pages >= site_wide and not (tally.is_given_twice or is_seller)
        if tally.rank is Rank.CONTACT and not is_in_footer:
            tally.basis = max(tally.basis, Basis.STATED)
    own = [it for it in tallies.values() if it.rank or it.is_signed or it.pages >= site_wide]
    own.sort(key=lambda it: (it.basis is not Basis.HEAD_OFFICE, -it.pages, -it.rank))
    of_a_kind = ([it for it in own if it.detail.kind == kind] for kind in get_args(Kind))
    best = (tally for tallies in of_a_kind for tally in tallies[:_MOST_OF_A_KIND])
    return tuple(Finding(each.detail, each.source, each.basis, each.pages) for each in best)


def _cards(page: Imprint, firm: _Firm) -> Cards:
    """On a page whose title is another firm's, that is the nearest party to what has none."""
    read = read_cards(page.lines)
    titled = [name for name in names_in(page.title) if name.is_registered]
    if not titled or any(name.brand in Name.of(page.title).key for name in firm.names):
        return read
    party = Party(Role.NAMED, titled[0], is_firm=True)
    unnamed = (NOBODY, Party(Role.WE))
    cards = (it._replace(party=party) if it.party in unnamed else it for it in read.cards)
    return read._replace(cards=tuple(cards))


def _note(tally: _Tally, party: Party, whose: _Whose) -> None:
    is_own = whose is _Whose.OWN
    tally.is_signed |= is_own and party.role is Role.NAMED
    if party.role is Role.HEAD_OFFICE:
        tally.basis = Basis.HEAD_OFFICE
    elif party.is_notice:
        tally.basis = max(tally.basis, Basis.NOTICE if is_own else Basis.FOOTER)
    elif is_own:
        tally.basis = max(tally.basis, Basis.STATED)


def _footer(repeats: Counter[Card], site_wide: float, firm: _Firm) -> set[str]:
    """The values that stay the same while the words above them change."""
    headings = defaultdict[str, Counter[Party]](Counter)
    for card, pages in repeats.items():
        for detail in card.details if not firm.is_stranger(card.signature) else ():
            headings[detail.key][card.party] += pages
    return {
        key
        for key, counts in headings.items()
        if len(counts) >= _MANY_HEADINGS
        and counts.total() >= max(site_wide, 2 * max(counts.values()))
    }


def _has_foreign_notice(cards: Cards, firm: _Firm) -> bool:
    holders = (party for party in cards.parties if party.is_notice and party.label != "other")
    return any(firm.whose(party) is _Whose.FOREIGN for party in holders)


def _judged(cards: Cards, firm: _Firm, title: str) -> Iterator[tuple[Card, _Whose]]:
    """What each card's party says, and then what its neighbours and its own details do."""
    judged = [(card, firm.whose(card.party)) for card in cards.cards]
    unnamed = [card for card, whose in judged if whose in (_Whose.UNSIGNED, _Whose.DOUBTFUL)]
    places = {it.place.province for card in unnamed for it in card.details if it.kind == "address"}
    is_directory = len(places) > 1 and len(unnamed) > 1
    known = {it.key for card, whose in judged if whose is _Whose.OWN for it in card.details}
    for number, (card, whose) in enumerate(judged):
        if whose is not _Whose.FOREIGN and firm.is_stranger(card.signature):
            is_between_notices = card.party.is_notice
            whose = whose if whose is _Whose.OWN and not is_between_notices else _Whose.FOREIGN
        elif whose is _Whose.UNSIGNED and is_directory and card.details[0].kind != "licence":
            addresses = [it.place for it in card.details if it.kind == "address"]
            if not (addresses and firm.place.province and firm.place.agrees_with(addresses[0])):
                whose = _Whose.DOUBTFUL
        if whose is _Whose.DOUBTFUL:
            is_first = not is_directory and (number == 0 or (len(unnamed) == 1 and not known))
            is_vouched = (
                any(it.key in known for it in card.details)
                or _is_from_title(card.party, title)
                or (is_first and _is_like_own(card, firm))
            )
            whose = _Whose.UNSIGNED if is_vouched else whose
        yield card, whose


def _is_from_title(party: Party, title: str) -> bool:
    """The site's keywords, or the page's own heading."""
    words = party.name.key
    if party.role is not Role.UNCLEAR or not words or party.name.is_in_web_trade:
        return False
    return words in fold(title) if words.isascii() else set(words) <= set(fold(title))


def _is_like_own(card: Card, firm: _Firm) -> bool:
    """For a page's first card, under words that say nothing certain."""
    if any(it.kind == "email" and firm.has_address(it.key) for it in card.details):
        return True
    addresses = [it.place for it in card.details if it.kind == "address"]
    is_at_home = bool(addresses and firm.place.province) and firm.place.agrees_with(addresses[0])
    is_signed = any(name.is_same(card.signature) for name in firm.names)
    return is_at_home and (is_signed or card.party.role is Role.PLACE)
