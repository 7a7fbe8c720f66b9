"""Which pages of a result list to offer."""

import math
from typing import NamedTuple

PER_PAGE = 10
DEEPEST_RESULT = 5000
MOST_ROWS = 50_000
"""Of a download."""

_NUMBERS_SHOWN = 5


class Pager(NamedTuple):
    page: int
    last: int
    numbers: range
    is_cut_short: bool
    """This is the deepest page allowed, and there are results beyond it."""


def pager(page: int, total: int, per_page: int = PER_PAGE) -> Pager:
    needed = max(math.ceil(total / per_page), 1)
    last = min(needed, DEEPEST_RESULT // per_page)
    first = max(min(page - _NUMBERS_SHOWN // 2, last - _NUMBERS_SHOWN + 1), 1)
    numbers = range(first, min(first + _NUMBERS_SHOWN, last + 1))
    return Pager(page, last, numbers, page == last < needed)
