"""Conditions in a search for pages or suppliers."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from chuisou.index.engine import Keys
from chuisou.search.products.spec_index import Ids, SpecIndex, common
from chuisou.search.query.conditions import Conditions
from chuisou.search.query.planner import NOTHING, Query, all_of, any_of
from chuisou.store.products import PLACE_BITS


def with_conditions(
    literal: Query,
    conditions: Conditions,
    specs: SpecIndex,
    plan: Callable[[str, Keys | None], Query],
) -> Query:
    """A page matches if one of its products meets them all, or if it has the very text.

    So copied text still finds its page. A page whose products all miss a bound is not even a
    partial match.
    """
    numbers = conditions.numbers
    meeting = _pages(reduce(common, map(specs.matching, numbers)))
    values = [condition.value for condition in conditions.texts]
    by_product = plan(" ".join([conditions.words, *values]), _keys(meeting))
    bounded = [each for each in numbers if not each.is_point]
    as_typed = [plan(f'"{each.typed.replace(chr(34), " ")}"', None).full for each in bounded]
    by_text = all_of([literal.full, *(each for each in as_typed if each != NOTHING)])
    full = any_of([by_text, by_product.full]) if len(meeting) else by_text
    stating = [_pages(specs.stating(each)) for each in bounded]
    missing = np.setdiff1d(np.concatenate([meeting, *stating]), meeting)
    near = all_of([literal.near], [_keys(missing)]) if len(missing) else literal.near
    is_all_full = literal.near == literal.full
    return replace(literal, full=full, near=full if is_all_full else any_of([full, near]))


def _pages(ids: Ids) -> Ids:
    pages = ids >> PLACE_BITS
    return pages[np.diff(pages, prepend=-1) > 0]


def _keys(pages: Ids) -> Keys:
    return Keys(tuple(pages.tolist()))
