"""Telling what a site says of itself from what it says of others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from chuisou.contacts.places import leading_place, province_of_name
from chuisou.contacts.reading import Claim, Kind, names_in, read_line
from chuisou.contacts.records import Contacts, Imprint, Sourced
from chuisou.dictionaries.characters import fold

_SITE_WIDE = 0.3  # A share of the pages. Sites often have two or three templates.
_MANY_FIRMS = 3
_ASIDE = "-"
_OTHER, _HOME, _CONTACT = range(3)
_CONTACT_URL = re.compile(
    r"(?i)(?<![a-z])(?:contact(?:s|[-_]?us)?|lxwm|lxfs|lianxi[a-z]*)(?![a-z])"
)
_CONTACT_TITLE = re.compile(r"(?i)[联聯][系繫络絡](?:我[们們]|方式|[资資][讯訊])|\bcontact us\b")
# As titles have for search engines.
_SLOGAN = re.compile("专业|[制生][造产]厂|加工厂|源头|定制|直销")
_HOME_PATH = re.compile(r"(?i)(?:(?:cn|zh|zh-cn|tw|en)/?)?(?:(?:index|default|home)\.\w+)?")


@dataclass(slots=True)
class _Evidence:
    """For one value. `detail`, `rank` and `title` are of its most trusted page."""

    detail: Sourced
    rank: int
    title: str
    pages: int = 0
    beneath: set[str] = field(default_factory=set)
    """The firms under whose names it stands; "" where it stands under none."""


_Votes = dict[str, _Evidence]


def weigh(imprints: Sequence[Imprint]) -> Contacts:
    total = sum(imprint.pages for imprint in imprints)
    ranked = sorted(((_rank(each), each) for each in imprints), key=lambda pair: -pair[0])
    tallies: dict[Kind, _Votes] = {}
    titled: _Votes = {}
    for rank, imprint in ranked:
        for claim, speaker in _claims(imprint.lines):
            _count(tallies.setdefault(claim.kind, {}), claim, imprint, rank).beneath.add(speaker)
        for claim in names_in(imprint.title):
            if not _SLOGAN.search(claim.key):
                _count(titled, claim, imprint, rank)
    firms, owners = tallies.get("firm", {}), tallies.get("owner", {})

    def is_site_wide(evidence: _Evidence) -> bool:
        return evidence.pages >= max(_SITE_WIDE * total, 1 if owners and total == 1 else 2)

    def trusted(votes: _Votes) -> _Votes:
        return {key: each for key, each in votes.items() if each.rank or is_site_wide(each)}

    shops = [name for name, each in titled.items() if each.rank == _CONTACT]
    signed_by_portal = sum(each.pages for each in imprints if _names_portal(each.lines))
    is_named_portal = signed_by_portal > _SITE_WIDE * total
    is_portal = is_named_portal or len(set(map(_brand, [*firms, *shops]))) >= _MANY_FIRMS
    name = _company(trusted(owners))
    if not name and not is_named_portal:
        candidates = trusted(titled) | trusted(firms)
        name = _company({k: v for k, v in candidates.items() if not is_portal or is_site_wide(v)})
    company = (owners.get(name) or firms.get(name) or titled[name]).detail if name else None

    def is_own(evidence: _Evidence) -> bool:
        if is_portal and evidence.pages <= total / 2 and name not in evidence.beneath - {""}:
            return False
        # A footer stays the same while the firms above it change.
        if len(evidence.beneath) >= _MANY_FIRMS and is_site_wide(evidence):
            return True
        if any(_is_same_firm(firm, name) for firm in evidence.beneath):
            return bool(evidence.rank) or is_site_wide(evidence) or name in evidence.beneath
        is_own_page = evidence.rank > _OTHER and not is_portal and _may_title(evidence.title, name)
        return "" in evidence.beneath and (is_own_page or is_site_wide(evidence))

    def best(kind: Kind) -> list[_Evidence]:
        """The values that tie for first place, in the order of the page."""
        own = list(filter(is_own, tallies.get(kind, {}).values()))
        top = max(((each.pages, each.rank) for each in own), default=None)
        return [each for each in own if (each.pages, each.rank) == top]

    return Contacts(
        company,
        province=_province(best("address"), best("licence"), company),
        phone=next((each.detail for each in best("phone")), None),
        email=next((each.detail for each in best("email")), None),
    )


def _rank(imprint: Imprint) -> int:
    path = "".join(imprint.url.split("/", 3)[3:])
    if _CONTACT_URL.search(path) or _CONTACT_TITLE.search(imprint.title):
        return _CONTACT
    return _HOME if _HOME_PATH.fullmatch(path) else _OTHER


def _count(votes: _Votes, claim: Claim, imprint: Imprint, rank: int) -> _Evidence:
    if claim.key not in votes:
        votes[claim.key] = _Evidence(Sourced(claim.value, imprint.url), rank, imprint.title)
    votes[claim.key].pages += imprint.pages
    return votes[claim.key]


@lru_cache(maxsize=2048)
def _claims(lines: str) -> tuple[tuple[Claim, str], ...]:
    """Each value once, with the firm whose name it follows, if it never stands free of one."""
    found: dict[tuple[Kind, str], tuple[Claim, str]] = {}
    for claim, speaker in _attributed(lines):
        if (key := (claim.kind, claim.key)) not in found or not speaker:
            found[key] = found.get(key, (claim,))[0], speaker
    return tuple(found.values())


def _attributed(lines: str) -> Iterator[tuple[Claim, str]]:
    speaker = last_firm = shown = credits = ""
    for text in lines.split("\n"):
        line = read_line(text)
        if line.is_link:  # These come last, so they may be any firm's. The text knows better.
            anchor = fold(text.partition("> ")[2])
            if not anchor or anchor not in credits:
                yield from ((claim, last_firm) for claim in line.claims if claim.key not in shown)
            continue
        credits += line.credit
        shown += _squeezed(text)
        if line.is_notice or line.opens_aside:
            speaker = "" if line.is_notice else _ASIDE
        for claim in line.claims:
            if claim.kind == "firm" and not (claim.key.isascii() and speaker == last_firm != ""):
                speaker = last_firm = claim.key  # But not a translation of the name above.
            yield claim, speaker


@lru_cache(maxsize=8192)
def _squeezed(line: str) -> str:
    return re.sub(r"(?<=\d)[ ().-]+(?=\d+(?![\w.]*@))", "", fold(line)) + "\n"


@lru_cache(maxsize=2048)
def _names_portal(lines: str) -> bool:
    return any(read_line(line).names_portal for line in lines.split("\n"))


def _company(votes: _Votes) -> str:
    """The name on most pages, in Chinese if there is one. A tie of strangers has no winner."""
    names = [name for name in votes if not name.isascii()] or list(votes)
    names.sort(key=lambda name: -votes[name].pages)
    rivals = (name for name in names[1:] if votes[name].pages == votes[names[0]].pages)
    return names[0] if names and all(_is_same_firm(name, names[0]) for name in rivals) else ""


@lru_cache(maxsize=4096)
def _brand(name: str) -> str:
    """The trade name, which a registered name puts after the place."""
    name = name.removeprefix("中国")
    while place := leading_place(name):
        name = name.removeprefix(place).lstrip("省市县")
    return name if name.isascii() else name[:2]


def _is_same_firm(one: str, other: str) -> bool:
    return bool(one and other) and _brand(one) == _brand(other)


def _may_title(title: str, name: str) -> bool:
    """False for the title of another firm's page."""
    return not names_in(title) or (bool(name) and _brand(name) in re.sub(r"\W", "", fold(title)))


def _province(
    addresses: list[_Evidence], licences: list[_Evidence], company: Sourced | None
) -> Sourced | None:
    hints = [licences[0].detail] if len(licences) == 1 else []
    if company and (province := province_of_name(fold(company.value))):
        hints.append(Sourced(province, company.source))
    # Of works in two provinces, take the one where the firm is registered.
    if len({each.detail.value for each in addresses}) > 1:
        hinted = (
            each.detail for hint in hints for each in addresses if each.detail.value == hint.value
        )
        return next(hinted, None)
    return addresses[0].detail if addresses else next(iter(hints), None)
