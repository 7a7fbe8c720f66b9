"""One line of an imprint, as the parties and details that it mentions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from chuisou.contacts import details
from chuisou.contacts.details import EMAIL, LICENCE, PHONE
from chuisou.contacts.labels import labelled_in
from chuisou.contacts.names import FILLER, NO_NAME, NOT_A_NAME, Name, blank
from chuisou.contacts.parties import (
    NOBODY,
    OTHER,
    UNCLEAR,
    Label,
    Party,
    Role,
    is_own_heading,
    is_sentence,
    may_be_person,
    parties_in,
    party_of,
)
from chuisou.contacts.places import place_at
from chuisou.contacts.records import Detail
from chuisou.dictionaries.characters import fold
from chuisou.extract.imprint import LONGEST_LINE, SITE_NAME, STREET_ADDRESS


class Aside(NamedTuple):
    """A party that has the rest of its line only, as in 投诉电话：…."""

    party: Party


Mention: TypeAlias = Party | Aside | Detail
_Placed: TypeAlias = list[tuple[int, Mention]]

_NOTICE = re.compile(r"©|copy(?:all)?right|版权 ?[所归属]|all rights? reserved")
# The copyright in something else than the site: SKF 商标版权归……所有.
_BORROWED = re.compile(
    "(?<=[一-鿿])(?<!本站)(?<!网站)(?<!内容)(?<!所有)版权 ?[归属]|商标|本文|图片|转载|原作者|来源"
)
_CREDIT = re.compile(
    r"(?:(?<![^ |])[^ |©]{0,30} ?(?:提供技术支持|制作维护|设计制作|设计维护)(?! ?:)|"
    r"(?:本?网?站|系统)由|技术支[持援](?![电热邮])|制作维护|网[站页](?:建设|设计|制作|维护)|"
    r"(?:设计)?制作 ?:|建站|承建|(?:power(?:ed)?|design(?:ed)?|supported|theme|template) by)"
    r".*?(?=©|copyright|版权所有|.icp|$)"
)
_DISCLAIMER = re.compile("(?<![^ ,。])[一-鿿]{0,8}来(?:源于?|自)(?:网络|互联网)")
_POLICE_RECORD = re.compile(r"[一-鿿]公网安备 ?\d*号?|号(?:-\d+)?(?![^ |])")
_QUALIFIER = re.compile(r"(?<![一-鿿a-z])[一-鿿a-z]+[ :]?$")
_FOR_SALE = re.compile("(?:销售|订[购货]):?$")
_TRADE_NAME = re.compile(r"[一-鿿]{2,12}|[a-z][a-z&-]+(?: [a-z&-]+){0,4}(?![a-z.]*\.[a-z])")
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+|[a-z\d-]+\.[a-z]{2,}")
_STREET = re.compile("[^ ,。:]*[路街镇村园区号][^ ,。:]{0,8}(?<![司厂处])")
_SELLER = re.compile(
    "(?:供[应货]商|卖家|商家|店铺|商铺) ?: ?([^ |./]{2,30})$|(.{2,24}(?:旗舰|专[营卖])店)$"
)


@lru_cache(maxsize=16384)
def read_line(line: str) -> tuple[Mention, ...]:
    line = line[: 2 * LONGEST_LINE].replace("︰", ":")
    text = fold(line)
    if seller := _SELLER.match(text):
        name = Name.of(line[slice(*seller.span(seller.lastindex or 0))])
        return (Party(Role.NAMED, name, True, "seller"),)
    mentions: _Placed = []
    for found in LICENCE.finditer(text):
        mentions += [(found.start(), each) for each in [details.licence(found)] if each]
    if credits := list(_CREDIT.finditer(text)):
        mentions += [(found.start(), OTHER) for found in credits]
    notice, borrowed = _NOTICE.search(text), _BORROWED.search(text)
    is_notice = bool(notice or text.startswith(SITE_NAME))
    is_borrowed = bool(notice and borrowed and borrowed.start() <= notice.start())
    text = _CREDIT.sub(blank, text)
    if is_notice:
        text = _DISCLAIMER.sub(blank, text)
    if "icp" in text or "公网安备" in text:
        text = _POLICE_RECORD.sub(blank, LICENCE.sub(blank, text))
    mentions = sorted([*mentions, *_mentions(text, line)], key=itemgetter(0))
    if is_notice and not is_borrowed:
        mentions = _with_holder(mentions, text, line)
    ordered = (mention for _, mention in sorted(mentions, key=itemgetter(0)))
    return tuple(_told_of(each) if is_borrowed else each for each in ordered)


def read_link(line: str) -> Detail | None:
    """What a tel: or mailto: link leads to, unless its text is about another party."""
    target, _, anchor = line.partition(":")[2].partition(">")
    text, anchor = fold(target), fold(anchor.strip())
    if party_of(EMAIL.sub("", anchor)):
        return None
    if found := EMAIL.search(text):
        return details.email(found, target)
    found = PHONE.match(text.strip())
    return details.phone(found, target.strip()) if found else None


def _told_of(mention: Mention) -> Mention:
    return mention._replace(label="other") if isinstance(mention, Party) else mention


def _with_holder(mentions: _Placed, text: str, line: str) -> _Placed:
    """The first firm of a notice holds the copyright. Other words there are keywords and menus."""
    holder = next(
        (it for _, it in mentions if isinstance(it, Party) and it.is_firm and it.label != "other"),
        None,
    )
    name = holder.name if holder else _trade_name(text, line)
    start = notice.start() if (notice := _NOTICE.search(text)) else 0
    follows_credit = any(at < start and each == OTHER for at, each in mentions)
    label: Label = "credit" if follows_credit else ""
    signed = Party(Role.NAMED if name.key else Role.WE, name, bool(holder), label, is_notice=True)
    kept: _Placed = [] if holder else [(start, signed)]
    for (at, each), (_, following) in pairwise([*mentions, (0, NOBODY)]):
        if each is holder:
            kept.append((at, signed))
        elif not isinstance(each, Party) or _counts(each, following, name):
            kept.append((at, each))
    return kept


def _counts(party: Party, following: Mention, holder: Name) -> bool:
    if party.name.key and party.name.key in holder.key:
        return False
    heads_detail = isinstance(following, Detail) and following.kind != "licence"
    return heads_detail or party.role in (Role.NAMED, Role.OTHER)


def _trade_name(text: str, line: str) -> Name:
    """What holds the copyright, if not a registered name: © 2024 岚岳机械."""
    end = next((each.start for each in labelled_in(text, line)), len(text))
    text = _WEB_ADDRESS.sub(blank, text[:end])
    found = _TRADE_NAME.search(FILLER.sub(blank, text))
    if not found or NOT_A_NAME.search(found[0]) or not party_of(found[0]):
        return NO_NAME
    return Name.of(line[found.start() : found.end()])


def _mentions(text: str, line: str) -> Iterator[tuple[int, Mention]]:
    labelled, done = list(labelled_in(text, line)), 0
    if not labelled and (re.match(STREET_ADDRESS, text) or _is_loose_address(text)):
        yield from ((0, each) for each in [details.address(text)] if each)
        return
    if is_own_heading(text):
        yield 0, NOBODY
    for start, end, detail, is_bare_number, afterword in labelled:
        found = list(_before(text[done:start], line[done:start], is_bare_number))
        if (after := party_of(afterword)) and not may_be_person(after):
            found.append(_aside(after))
        yield from ((start, each) for each in [*found, detail] if each)
        done = end
    for party in parties_in(text[done:], line[done:]):
        if not done or party.role in (Role.NAMED, Role.OTHER):
            yield done, party


def _aside(party: Party) -> Aside:
    """Words that touch a detail are surely about it."""
    return Aside(party._replace(role=Role.NAMED) if party.role is Role.UNCLEAR else party)


def _is_loose_address(text: str) -> bool:
    """It starts with a city and goes on to a street or an estate."""
    place, end = place_at(text)
    return bool(place.city and _STREET.fullmatch(text, end))


def _before(text: str, line: str, is_before_number: bool) -> Iterator[Mention]:
    """The words that run into a label say whose it is, or what it is for."""
    parties = list(parties_in(text, line))
    if not parties and is_sentence(text):
        yield UNCLEAR  # A sentence tells of someone; a label stands alone.
    qualifier = _QUALIFIER.search(text[-40:])
    if not (qualifier and parties and parties[-1] == party_of(qualifier[0])):
        yield from parties
        return
    *others, last = parties
    yield from others
    if may_be_person(last) and (is_before_number or qualifier[0].endswith(":")):
        return
    if qualifier[0].endswith(" ") or last.role not in (Role.UNCLEAR, Role.HEAD_OFFICE):
        yield last
    elif not _FOR_SALE.search(qualifier[0]):
        yield _aside(last)
