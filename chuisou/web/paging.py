"""Which pages of a result list to offer."""

import math
from typing import NamedTuple

from chuisou.web.parameters import LAST_PAGE, PER_PAGE

_NUMBERS_SHOWN = 5


class Pager(NamedTuple):
    page: int
    last: int
    numbers: range
    is_cut_short: bool
    """This is the deepest page allowed, and there are results beyond it."""


def pager(page: int, total: int) -> Pager:
    needed = max(math.ceil(total / PER_PAGE), 1)
    last = min(needed, LAST_PAGE)
    first = max(min(page - _NUMBERS_SHOWN // 2, last - _NUMBERS_SHOWN + 1), 1)
    numbers = range(first, min(first + _NUMBERS_SHOWN, last + 1))
    return Pager(page, last, numbers, page == last < needed)
