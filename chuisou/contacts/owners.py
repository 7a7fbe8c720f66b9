"""Whose site it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from chuisou.contacts.cards import read_cards
from chuisou.contacts.names import Name, names_in
from chuisou.contacts.page_roles import SITE_WIDE, Rank, rank_of
from chuisou.contacts.records import Imprint, Sourced
from chuisou.dictionaries.characters import fold

# As titles have for search engines.
_SLOGAN = re.compile("专业|[制生][造产]厂|加工厂|源头|定制|直销")
_TECHNOLOGY = re.compile("科技|技术|tech|inc$|team$")
_NOTICE, _TITLE, _HEADING = range(3)
_MOST_CANDIDATES = 20


@dataclass(slots=True)
class _Candidate:
    name: Name
    source: str
    is_firm: bool
    may_be_builder: bool = False
    """Of the site, or of the software that it runs on."""
    pages: list[int] = field(default_factory=lambda: [0, 0, 0])
    """How many name it in a notice, in their title, and as a heading."""
    trusted: set[int] = field(default_factory=set)
    """In which of those ways the home or contact page names it, or the whole site does."""


def site_names(pages: Sequence[Imprint], *, is_marketplace: bool) -> tuple[Sourced, ...]:
    """The firm's name and then its translations, or nothing if it is in doubt.

    Notices, titles and headings each have a vote. A marketplace has only its notice.
    """
    candidates = _candidates(pages, is_marketplace)
    votes = {
        each.name: {way for it in candidates if it.name.is_same(each.name) for way in it.trusted}
        for each in candidates
    }

    def is_credible(each: _Candidate) -> bool:
        """A web designer's notice, or a word that only follows a ©, needs the titles' support."""
        if is_marketplace or (each.is_firm and not each.may_be_builder):
            return True
        if each.is_firm:
            return len(votes[each.name]) > 1 or _TITLE in votes[each.name]
        word = re.findall("[a-z]+", fold(each.name.text))[:1] if each.name.is_latin else []
        brand = re.compile(rf"\b{word[0]}\b" if word else re.escape(each.name.key[:4]))
        return sum(bool(brand.search(fold(it.title))) for it in pages) >= SITE_WIDE * len(pages)

    def standing(each: _Candidate) -> tuple[int, ...]:
        ways = votes[each.name]
        is_only_heading = ways == {_HEADING}
        return (
            each.is_firm and not is_only_heading,
            not each.may_be_builder,
            each.is_firm,
            not each.name.is_latin,
            len(ways),
            each.name.is_registered,
            _NOTICE in each.trusted,
            sum(each.pages),
        )

    ranked = sorted(filter(is_credible, candidates), key=standing, reverse=True)
    if not ranked:
        return ()
    best = ranked[0]
    if any(standing(it) == standing(best) and not it.name.is_same(best.name) for it in ranked[1:]):
        return ()
    translations = [
        each
        for each in ranked
        if each.name.is_latin != best.name.is_latin
        and each.trusted != {_HEADING}
        and not each.may_be_builder
    ]
    return tuple(Sourced(each.name.text, each.source) for each in (best, *translations[:2]))


def _candidates(pages: Sequence[Imprint], is_marketplace: bool) -> list[_Candidate]:
    found: dict[str, _Candidate] = {}
    for rank, page in sorted(((rank_of(it), it) for it in pages), key=lambda pair: -pair[0]):
        read = read_cards(page.lines)
        parties = [it for it in read.parties if it.label != "other"]
        named = [(_NOTICE, it.name, it.is_firm) for it in parties if it.is_notice]
        if not is_marketplace:
            titled = (name for name in names_in(page.title) if not _SLOGAN.search(name.key))
            named += [(_TITLE, name, True) for name in titled]
            heads = {card.party for card in read.cards if card.party.label == ""}
            headings = (it for it in parties if it in heads or it.label == "seller")
            named += [
                (_HEADING, it.name, True) for it in headings if it.is_firm and not it.is_notice
            ]
        credited = [
            it.name for it in parties if it.label == "credit" and _TECHNOLOGY.search(it.name.key)
        ]
        for way, name, is_firm in dict.fromkeys(named):
            each = found.setdefault(name.key, _Candidate(name, page.url, is_firm))
            each.may_be_builder |= name.is_in_web_trade or name in credited
            each.pages[way] += 1
            is_site_wide = each.pages[way] >= max(SITE_WIDE * len(pages), 1 + (way != _NOTICE))
            # A home page's headings are as often its customers' names.
            if is_site_wide or rank >= (Rank.CONTACT if way == _HEADING else Rank.HOME):
                each.trusted.add(way)
    trusted = [each for each in found.values() if each.trusted]
    return sorted(trusted, key=lambda each: -sum(each.pages))[:_MOST_CANDIDATES]
