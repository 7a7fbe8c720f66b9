"""The terms that a topic gains by naming a kind of the glossary."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.glossary import Kind, Name, glossary, plural

_AMBIGUOUS_SHARE = 0.3


def terms_of_kinds(weights: Mapping[str, float]) -> dict[str, float]:
    """Every name of these kinds and of their narrower ones. The nearest listed kind decides."""
    if not weights:
        return {}
    source = Path(__file__).read_bytes() + msgspec.json.encode(weights)
    table = cached("kinds", source, lambda: msgspec.msgpack.encode(_spread(weights)))
    return msgspec.msgpack.decode(table, type=dict[str, float])


def _spread(weights: Mapping[str, float]) -> dict[str, float]:
    kinds: dict[Kind, float] = {}
    for listed in sorted(weights, key=lambda each: len(glossary().broader(each))):
        kinds |= dict.fromkeys(glossary().branch(listed), weights[listed])
    terms: dict[str, float] = {}
    for kind, weight in kinds.items():
        for name in kind.names:
            own = weight * (_AMBIGUOUS_SHARE if name.is_ambiguous else 1)
            for term in _terms(name):  # Two phrases may end alike.
                terms[term] = max(terms.get(term, own), own)
    return terms


def _terms(name: Name) -> Iterator[str]:
    """The scorer sees two words at a time, and takes s or es off a plural."""
    yield (term := fold(name._replace(words=name.words[-2:]).text))
    if not name.is_used_in_chinese and not plural(term).startswith(term):
        yield plural(term)
