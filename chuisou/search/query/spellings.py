"""Other ways in which a page may spell a quantity or a model number."""

import re
from collections.abc import Iterator
from itertools import product

from chuisou.index.analysis import atoms_of, undotted
from chuisou.index.engine import Phrase, Snapshot

_MAY_BE_A_QUANTITY = re.compile(r"(?<![-a-z\d./×*_])\d+(?:\.\d+)? ?(?=[^\d\s.×*/-])")
_PREFIX = re.compile(r"([a-z\d][-a-z\d./]+)\*")
_MOST_COMPLETIONS = 500
_MOST_DIGITS_ADDED = 2


def split_quantities(text: str) -> Iterator[tuple[str, list[str]]]:
    """Folded text in pieces. Each quantity is one, with its other spellings: 3kw with 3千瓦."""
    done = 0
    for number in _MAY_BE_A_QUANTITY.finditer(text):
        from chuisou.products.units import spellings_at

        end, others = spellings_at(text, number.end())
        if others and number.start() >= done and not re.match(r"[-/.]?[a-z\d]", text[end:]):
            yield text[done : number.start()], []
            yield text[number.start() : end], [number[0] + other for other in others]
            done = end
    yield text[done:], []


def other_codes(text: str, snapshot: Snapshot) -> list[Phrase]:
    """The model numbers that `ck61*` starts, or 011.21.500 as it is indexed."""
    if not (prefix := _PREFIX.fullmatch(text)):
        codes = undotted(text).split()
        codes += [text] if codes and text.isascii() else []  # h1.53.5 may be H1.5-3.5, joined.
        return [Phrase("words", (code,)) for code in dict.fromkeys(codes)]
    start = "".join(atoms_of(prefix[1]))
    found = [Phrase("words", (word,)) for word in snapshot.words(start, _MOST_COMPLETIONS)]
    if start.isdecimal():  # A number alone is no model number in the index.
        ends = (product("0123456789", repeat=it + 1) for it in range(_MOST_DIGITS_ADDED))
        found += (Phrase("text", (start + "".join(end),)) for each in ends for end in each)
    return found
