"""Deciding whether a page that SimHash found near another is really a copy of it.

Suppliers' pages for different products share nearly all their text. So shared text is not enough:
the later page must also name nothing that sets it apart.
"""

import re
from collections.abc import Iterable, Set
from typing import NamedTuple

from chuisou.dedup.difference import Difference, difference
from chuisou.dedup.sample import Sample
from chuisou.dictionaries.characters import fold
from chuisou.segmenter import Segmenter

LEAST_JACCARD = 0.65

_DATE_OR_TIME = r"(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?.*)?|\d\d?:\d\d(?::\d\d)?|\d+[年月日]"
_is_passing = re.compile(_DATE_OR_TIME).fullmatch
_is_figure = re.compile(rf"(?!(?:{_DATE_OR_TIME})$)[^一-鿿\d]*\d[^一-鿿]*").fullmatch
_is_plain_value = re.compile(r"\d\d?(?:\.\d+)?|[\d.]+%").fullmatch
_is_brand = re.compile("[a-z]+").fullmatch
_RUN = re.compile(r"[^\W_]+")
_SWAPPED_WORDS, _ADDED_WORDS = 3, 20


class Comparison(NamedTuple):
    jaccard: float
    is_copy: bool


def compare(
    page: Sample, kept: Sample, segmenter: Segmenter, trade_terms: Set[str], least: float
) -> Comparison:
    is_same_site = bool(page.site) and page.site == kept.site
    # On one site, a list on both pages may name every product; each names its own once more.
    found = difference(page, kept, segmenter, by_count=is_same_site, least=least)
    if found.jaccard < least or _other_name(page, kept, segmenter, trade_terms):
        return Comparison(found.jaccard, False)
    if not any(found[1:]):
        return Comparison(found.jaccard, True)

    def sets_apart(found: Difference) -> bool:
        return _other_product(found, trade_terms) or _other_page(page, kept, found, is_same_site)

    is_apart = sets_apart(found)
    if is_apart and not is_same_site and not any(map(_is_figure, found.dropped)):
        # A fuller copy repeats in its own clauses what the other says elsewhere.
        known = set(segmenter.terms(f"{kept.title}\n{kept.text}"))
        is_apart = sets_apart(found._replace(added=list(set(found.added) - known)))
    return Comparison(found.jaccard, not is_apart)


def model_numbers(words: Iterable[str]) -> list[str]:
    return [word for word in filter(_is_figure, words) if not _is_plain_value(word)]


def _other_name(page: Sample, kept: Sample, segmenter: Segmenter, trade_terms: Set[str]) -> bool:
    """One word more or less in a site's name for a product makes it another product.

    Another site may well call the same product something else.
    """
    if page.heading == kept.heading or page.site != kept.site:
        return False
    ours, theirs = ({*_RUN.findall(fold(each.heading))} for each in (page, kept))
    naming = {
        run
        for run in ours | theirs
        if not run.isdecimal()
        and (model_numbers(words := segmenter.terms(run)) or not trade_terms.isdisjoint(words))
    }
    is_named = not (naming.isdisjoint(ours) or naming.isdisjoint(theirs))
    return is_named and any(run in naming or _is_brand(run) for run in ours ^ theirs)


def _other_product(found: Difference, trade_terms: Set[str]) -> bool:
    """A copy adds or drops words, and mistypes some. A sibling puts one name in another's place."""
    if any(map(_is_figure, found.added_to_title)):
        return True
    figures = list(filter(_is_figure, found.added))
    if figures and (any(map(_is_figure, found.dropped)) or model_numbers(figures)):
        return True
    swaps = (found.added_to_title, found.dropped_from_title), (found.added, found.dropped)
    return any(not (trade_terms.isdisjoint(a) or trade_terms.isdisjoint(b)) for a, b in swaps)


def _other_page(page: Sample, kept: Sample, found: Difference, is_same_site: bool) -> bool:
    """Whether it is a different page, though of no other product."""
    is_retitled = is_same_site and bool(found.added_to_title or found.dropped_from_title)
    if not (found.added or is_retitled):
        return False
    if not (page.is_prose and kept.is_prose):  # A template with a few words of its own: all count.
        return is_retitled or not all(map(_is_passing, found.added))
    if not is_same_site:
        return False
    # Within a site, shared prose is as likely a blurb as a reprint.
    shares_a_frame = page.title[-1:] == kept.title[-1:] or page.title[:2] == kept.title[:2]
    if found.added_to_title and found.dropped_from_title and shares_a_frame:  # 果酱瓶 and 蜂蜜瓶.
        return True
    added, dropped = (
        sum(len(word) > 1 and not _is_passing(word) for word in side)
        for side in (found.added, found.dropped)
    )
    return added >= (_SWAPPED_WORDS if dropped >= _SWAPPED_WORDS else _ADDED_WORDS)
