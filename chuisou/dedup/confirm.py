"""Deciding whether a page that SimHash found near another is really a copy of it.

Suppliers' pages for different products share nearly all their text. So shared text is not enough:
the later page must also name nothing that sets it apart.
"""

import re
from collections.abc import Iterable, Set
from typing import NamedTuple

from chuisou.dedup.difference import Difference, difference
from chuisou.dedup.sample import Sample

LEAST_JACCARD = 0.65

_DATE_OR_TIME = r"(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?.*)?|\d\d?:\d\d(?::\d\d)?|\d+[年月日]"
_is_passing = re.compile(_DATE_OR_TIME).fullmatch
_is_figure = re.compile(rf"(?!(?:{_DATE_OR_TIME})$)[^一-鿿\d]*\d[^一-鿿]*").fullmatch
_is_plain_value = re.compile(r"\d\d?(?:\.\d+)?|[\d.]+%").fullmatch
_SWAPPED_WORDS, _ADDED_WORDS = 3, 20


class Comparison(NamedTuple):
    jaccard: float
    is_copy: bool


def compare(
    page: Sample, kept: Sample, trade_terms: Set[str], least: float = LEAST_JACCARD
) -> Comparison:
    is_same_site = bool(page.site) and page.site == kept.site
    # On one site, a list on both pages may name every product; each names its own once more.
    found = difference(page, kept, by_count=is_same_site, least=least)
    if found.jaccard < least:
        return Comparison(found.jaccard, False)
    words = _other_product(found, trade_terms) or _other_page(page, kept, found, is_same_site)
    return Comparison(found.jaccard, not words)


def model_numbers(words: Iterable[str]) -> list[str]:
    return [word for word in filter(_is_figure, words) if not _is_plain_value(word)]


def _other_product(found: Difference, trade_terms: Set[str]) -> list[str]:
    """A copy adds or drops words, and mistypes some. A sibling puts one name in another's place."""
    if figures := list(filter(_is_figure, found.added_to_title)):
        return figures
    if figures := list(filter(_is_figure, found.added)):
        is_replacement = any(map(_is_figure, found.dropped))
        if figures := figures if is_replacement else model_numbers(figures):
            return figures
    for ours, theirs in (
        (found.added_to_title, found.dropped_from_title),
        (found.added, found.dropped),
    ):
        if not (trade_terms.isdisjoint(ours) or trade_terms.isdisjoint(theirs)):
            return [word for word in ours if word in trade_terms]
    return []


def _other_page(page: Sample, kept: Sample, found: Difference, is_same_site: bool) -> list[str]:
    """The words that make it a different page, though of no other product."""
    retitled = found.added_to_title + found.dropped_from_title if is_same_site else []
    if not (found.added or retitled):
        return []
    if not (page.is_prose and kept.is_prose):  # A template with a few words of its own: all count.
        return [word for word in found.added if not _is_passing(word)] or retitled
    if not is_same_site:
        return []
    # Within a site, shared prose is as likely a blurb as a reprint.
    shares_a_frame = page.title[-1:] == kept.title[-1:] or page.title[:2] == kept.title[:2]
    if found.added_to_title and found.dropped_from_title and shares_a_frame:  # 果酱瓶 and 蜂蜜瓶.
        return found.added_to_title
    added, dropped = (
        [word for word in side if len(word) > 1 and not _is_passing(word)]
        for side in (found.added, found.dropped)
    )
    enough = _SWAPPED_WORDS if len(dropped) >= _SWAPPED_WORDS else _ADDED_WORDS
    return added if len(added) >= enough else []
