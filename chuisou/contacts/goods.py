"""What a firm makes, from its products' names."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.wordlists import domain_terms

MOST_GOODS = 6

_LONGEST_KIND = 10
_BRACKETS = re.compile(r"[(\[【][^()\[\]【】]*[)\]】]")
_CHINESE = re.compile("[一-鿿]+")
_SERIES = re.compile("^(?:系列|[型式])+|系列$")
_WORDS = re.compile(r"(?<![\w-])[a-z]{3,}(?: [a-z]{3,}){0,2}$")


def kinds_of_goods(names: Iterable[str]) -> tuple[str, ...]:
    """The commonest first."""
    counts = Counter(filter(None, map(_kind, filter(None, names))))
    return tuple(kind for kind, _ in counts.most_common(MOST_GOODS))


@lru_cache(maxsize=4096)
def _kind(name: str) -> str:
    """A name ends in what the thing is, after its brand and model."""
    text, terms = _BRACKETS.sub(" ", fold(name)).strip(), domain_terms()
    runs = [_SERIES.sub("", run) for run in reversed(_CHINESE.findall(text))]
    for run in runs:
        endings = (run[-length:] for length in range(min(len(run), _LONGEST_KIND), 1, -1))
        if term := next(filter(terms.__contains__, endings), ""):
            return term
    if runs:
        return next((run for run in runs if 2 < len(run) <= _LONGEST_KIND), "")
    return found[0] if (found := _WORDS.search(text)) else ""
