"""Conditions in a search for pages or suppliers."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from chuisou.index.engine import NOTHING, Keys, all_of, any_of
from chuisou.search.products.finder import ProductFinder
from chuisou.search.products.spec_index import Ids
from chuisou.search.query.conditions import Conditions
from chuisou.search.query.planner import Query
from chuisou.store.products import PLACE_BITS


def with_conditions(
    literal: Query,
    conditions: Conditions,
    finder: ProductFinder,
    plan: Callable[[str, Keys | None], Query],
) -> Query:
    """A page matches if one of its products meets them all, or if it has the very text.

    So copied text still finds its page. Where a bound is set, there are partial matches only if no
    product answers, and then none whose products miss it.
    """
    meeting = _pages(np.sort(finder.meeting(conditions).ids))
    bounded = [each for each in conditions.numbers if not each.is_point]
    as_typed = [plan(f'"{each.typed.replace(chr(34), " ")}"', None).full for each in bounded]
    full = all_of([literal.full, *(each for each in as_typed if each != NOTHING)])
    if len(meeting):
        full = any_of([full, plan(conditions.words, _keys(meeting)).full])
    if literal.near == literal.full or (bounded and len(meeting)):
        return replace(literal, full=full, close=full, near=full)
    specs, near = finder.specs, literal.near
    missing = [
        np.setdiff1d(_pages(specs.stating(it)), _pages(specs.matching(it))) for it in bounded
    ]
    if any(map(len, missing)):
        near = all_of([near], [_keys(reduce(np.union1d, missing))])
    return replace(literal, full=full, close=full, near=any_of([full, near]))


def _pages(ids: Ids) -> Ids:
    pages = ids >> PLACE_BITS
    return pages[np.diff(pages, prepend=-1) > 0]


def _keys(pages: Ids) -> Keys:
    return Keys(tuple(pages.tolist()))
