"""From the profiles of all sites to firms.

Profiles are of one firm on evidence only. Two registered names are two firms, whatever they share.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from chuisou.contacts.goods import MOST_GOODS
from chuisou.contacts.names import Name
from chuisou.contacts.places import place_of_name
from chuisou.contacts.records import (
    NOWHERE,
    Basis,
    Contacts,
    Finding,
    Firm,
    Place,
    Profile,
    Sourced,
)
from chuisou.dictionaries.characters import fold

_SHORTEST_WHOLE_NUMBER = 9  # Without its area code, a number is in every city.
_MOST_SITES = 12  # More than these that share a detail are a host's customers.


def find_firms(profiles: Iterable[Profile]) -> list[tuple[Firm, list[Profile]]]:
    """Each with its profiles. The same in whatever order the profiles come."""
    groups = _grouped(sorted(profiles, key=lambda it: (bool(it.seller), it.site, it.seller)))
    holders = defaultdict[str, set[int]](set)
    for number, group in enumerate(groups):
        for finding in _findings(group):
            holders[finding.detail.key].add(number)

    def is_own(finding: Finding) -> bool:
        """A footer that unrelated sites share belongs to none of them."""
        return finding.basis >= Basis.STATED or len(holders[finding.detail.key]) == 1

    return [(_firm(group, list(filter(is_own, _findings(group)))), group) for group in groups]


def _findings(group: Sequence[Profile]) -> Iterator[Finding]:
    return (finding for profile in group for finding in profile.findings)


def _names(group: Sequence[Profile]) -> set[Name]:
    return {Name.of(name.value) for profile in group for name in profile.names}


def _grouped(profiles: list[Profile]) -> list[list[Profile]]:
    by_name, by_detail = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for number, profile in enumerate(profiles):
        for name in _names([profile]):
            if name.is_registered:
                by_name[name.key].append(number)
        for detail, *_ in profile.findings:
            is_whole = detail.kind != "phone" or len(detail.key) >= _SHORTEST_WHOLE_NUMBER
            if detail.kind != "address" and is_whole:
                by_detail[detail.key].append(number)
    group_of = {number: [number] for number in range(len(profiles))}

    def members(numbers: list[int]) -> list[list[Profile]]:
        distinct = {group_of[number][0]: group_of[number] for number in numbers}
        return [[profiles[each] for each in group] for group in distinct.values()]

    def join(numbers: list[int]) -> None:
        distinct = {group_of[number][0]: group_of[number] for number in numbers}
        joined = sorted(each for group in distinct.values() for each in group)
        group_of.update(dict.fromkeys(joined, joined))

    # Chinese names first: Yongxin Machinery Co., Ltd. translates many.
    for key in sorted(by_name, key=lambda key: (key.isascii(), key)):
        if len(numbers := by_name[key]) > 1 and not (key.isascii() and _differ(members(numbers))):
            join(numbers)
    for key, numbers in sorted(by_detail.items()):
        groups = members(numbers) if len(numbers) > 1 else []
        if 1 < len(groups) <= _MOST_SITES and not _differ(groups) and _is_shared(key, groups):
            join(numbers)
    return members(list(group_of))


def _differ(groups: list[list[Profile]]) -> bool:
    """Whether two of them have names in one script that are not of one firm."""
    names = [_names(group) for group in groups]
    for is_latin in (False, True):
        spelt = [own for each in names if (own := [it for it in each if it.is_latin == is_latin])]
        for ours, theirs in combinations(spelt[: 2 * _MOST_SITES], 2):
            if not any(one.is_same(other) for one in ours for other in theirs):
                return True
    return False


def _is_shared(key: str, groups: list[list[Profile]]) -> bool:
    """Whether each has the detail as its own, and not just in a footer that a host may give it."""
    found = [[it for it in _findings(group) if it.detail.key == key] for group in groups]
    if found[0][0].detail.kind != "licence":
        return all(max(it.basis for it in each) > Basis.FOOTER for each in found)
    if all(map(_names, groups)):
        return True
    # A portal's licence is on all the sites that it hosts, but they have their own phones.
    phones = [
        {it.detail.key for it in _findings(each) if it.detail.kind == "phone"} for each in groups
    ]
    return len(groups) == 2 and (not all(phones) or bool(phones[0] & phones[1]))


def _firm(group: list[Profile], findings: list[Finding]) -> Firm:
    def first(kind: str) -> Sourced | None:
        found = (it for it in findings if it.detail.kind == kind)
        return next((Sourced(it.detail.value, it.source) for it in found), None)

    def fullness(stated: Sourced) -> tuple[bool, bool]:
        name = Name.of(stated.value)
        return name.is_registered, not name.is_latin

    company = max((it.names[0] for it in group if it.names), key=fullness, default=None)
    place, source = _place(findings, company)
    province, city = (Sourced(name, source) if name else None for name in place[:2])
    certificates = {it.value: it for profile in reversed(group) for it in profile.certificates}
    contacts = Contacts(company, province, first("phone"), first("email"), city)
    goods = dict.fromkeys(kind for profile in group for kind in profile.goods)
    return Firm(
        tuple(dict.fromkeys(profile.site for profile in group)),
        contacts,
        place,
        tuple(certificates[name] for name in sorted(certificates)),
        tuple(goods)[:MOST_GOODS],
    )


def _place(findings: list[Finding], company: Sourced | None) -> tuple[Place, str]:
    """By its address, else its licence, else its name, with the page that says so."""
    addresses = [it for it in findings if it.detail.kind == "address"]
    addresses = [it for it in addresses if it.basis is Basis.HEAD_OFFICE] or addresses
    hints = {it.detail.place: it.source for it in findings if it.detail.kind == "licence"}
    hints = hints if len(hints) == 1 else {}
    if company and (place := place_of_name(fold(company.value))).province:
        hints.setdefault(place, company.source)
    # Of works in two provinces, take the one where the firm is registered, or the most stated.
    if rivals := [it for it in addresses if it.detail.place[0] != addresses[0].detail.place[0]]:
        at_home = [it for hint in hints for it in addresses if it.detail.place[0] == hint[0]]
        if not at_home and rivals[0].pages >= addresses[0].pages:
            return NOWHERE, ""
        addresses = at_home or addresses
    best, source = NOWHERE, ""
    for place, its_source in [
        *((it.detail.place, it.source) for it in addresses),
        *hints.items(),
    ]:  # A later one may be more exact.
        if best.holds(place) and best != place:
            best, source = place, source if best.city else its_source
    return best, source
