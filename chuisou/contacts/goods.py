"""What a firm makes, from its products' names."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from chuisou.dictionaries.characters import fold
from chuisou.products.kinds import is_kind_of_product
from chuisou.products.names import names_a_thing

MOST_GOODS = 6

_LONGEST_KIND = 10
_BRACKETS = re.compile(r"[(\[【][^()\[\]【】]*[)\]】]")
_CHINESE = re.compile("[一-鿿]+")
_SERIES = re.compile("^(?:系列|[型式])+|系列$")


def kinds_of_goods(names: Iterable[str]) -> tuple[str, ...]:
    """The commonest first."""
    kinds = [kind for kind, _ in Counter(map(_kind, filter(None, names))).most_common() if kind]
    # English pages most likely repeat the Chinese ones.
    return tuple([kind for kind in kinds if not kind.isascii()] or kinds)[:MOST_GOODS]


@lru_cache(maxsize=4096)
def _kind(name: str) -> str:
    """A name ends in what the thing is, after its brand and model."""
    text = _BRACKETS.sub(" ", fold(name))
    runs = [_SERIES.sub("", run) for run in reversed(_CHINESE.findall(text))]
    words = [] if runs else re.findall("[a-z]{3,}", text.replace("series", ""))
    endings = chain(
        (run[-size:] for run in runs for size in range(min(len(run), _LONGEST_KIND), 1, -1)),
        (" ".join(words[-size:]) for size in (3, 2, 1) if words),
    )
    unlisted = (run for run in runs if 2 < len(run) <= _LONGEST_KIND and names_a_thing(run))
    return next(chain(filter(is_kind_of_product, endings), unlisted), "")
