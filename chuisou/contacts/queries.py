"""Telling a place that a buyer asks for from one that is part of a name."""

import re
from collections.abc import Callable
from itertools import accumulate

from chuisou.contacts.places import place_at
from chuisou.contacts.records import Place
from chuisou.dictionaries.wordlists import domain_terms

SUPPLIER_WORDS = ("厂家", "厂商", "供应商", "供货商", "制造商", "生产商", "经销商")

_SUPPLIERS = f"(?:生产|制造)?(?:{'|'.join(SUPPLIER_WORDS)})"
_LEADING = re.compile("(?:我?[想要]?(?:寻?找|求购|采购|买)|有没有|位于|在)?")
_LINKING = re.compile(
    "(?:[省市]?内|地区|本地|附近|周边|一带)?(?:的|哪里?[有家]|有哪些|有没有|(?:生产|做|卖|产)(?=..))*"
)
_TRAILING = re.compile(f"的?(?:{_SUPPLIERS}|(?<=的)(?:公司|企业|工?厂))(?:有哪些|哪家好)?$")
_FIRM = re.compile("(?:厂|公司|集团|股份|研究[所院]|大学|学院)$")
_LONGEST_RUN = 30


def split_place(
    run: str, cut: Callable[[str], list[str]], is_written: Callable[[str], bool]
) -> tuple[Place, str] | None:
    """The place that a folded run of a query asks for, and what is wanted there.

    `cut` segments, and `is_written` tells whether any page has a text. 江苏卷扬机 has a place
    before a term of the trade. 山东临工, 哈尔滨轴承厂 and 洛阳铲 are names, and so is 安徽合力
    where pages write it so.
    """
    if len(run) > _LONGEST_RUN:
        return None
    start = found.end() if (found := _LEADING.match(run)) else 0
    place, end = place_at(run, start)
    if not place.province:
        return _split_trailing(run, cut)
    link = found.end() if (found := _LINKING.match(run, end)) else end
    wanted = without_supplier_words(run[link:])
    if not wanted or link > end:
        return place, wanted
    if _FIRM.search(wanted) or end not in accumulate(map(len, cut(run))):
        return None
    first = cut(wanted)[0]
    is_goods = first in domain_terms() or (
        len(first) > 1 and not is_written(run[start:end] + first)
    )
    return (place, wanted) if is_goods else None


def _split_trailing(run: str, cut: Callable[[str], list[str]]) -> tuple[Place, str] | None:
    """As in 卷扬机厂家江苏 and 卷扬机江苏厂家."""
    run = without_supplier_words(run)
    for start in accumulate(map(len, cut(run))):
        place, end = place_at(run, start)
        if place.province and end == len(run):
            wanted = without_supplier_words(run[:start])
            is_goods = wanted != run[:start] or cut(wanted)[-1] in domain_terms()
            return (place, wanted) if is_goods else None
    return None


def without_supplier_words(run: str) -> str:
    """Beside a place, 厂家 says whose place it is, and a page need not have the word."""
    return _TRAILING.sub("", run)
