"""Which of a page's products a word is about.

The index says that a page has a word. If some of its products have the word in their own name,
model or values, it is about those alone. Otherwise it is about them all.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeAlias

from chuisou.dictionaries.characters import fold
from chuisou.index.analysis import atoms_of, is_han
from chuisou.index.engine import AllOf, AnyOf, Condition, Phrase
from chuisou.index.terms import BREAK
from chuisou.products.attributes import Attributes
from chuisou.search.query.understanding import TextCondition
from chuisou.search.snippets import code_pattern

Test: TypeAlias = Callable[[str], object]
"""Of a product's line of words, or of a page's lines together."""


def word_test(condition: Condition) -> Test | None:
    """None if it is only about the page, as `site:` is."""
    if isinstance(condition, Phrase):
        return None if condition.field == "sites" else text_test(" ".join(condition.terms))
    if not isinstance(condition, AnyOf | AllOf):
        return None
    tests = list(filter(None, map(word_test, condition.parts)))
    combine = any if isinstance(condition, AnyOf) else all
    return (lambda text: combine(test(text) for test in tests)) if tests else None


def text_test(text: str) -> Test:
    return re.compile(_pattern(atoms_of(text))).search


def value_test(condition: TextCondition, attributes: Attributes) -> Test:
    wanted = attributes.parse(condition.attribute)
    names = [name for group in wanted.groups for name in group.names] or [fold(condition.attribute)]
    pair = re.compile(
        rf"\t([^\t=]*(?:{'|'.join(map(re.escape, names))})[^\t=]*)=[^\t\n]*?"
        + _pattern(atoms_of(condition.value))
    )
    return lambda text: any(
        wanted.fit(attributes.parse(name)) is not None for name in pair.findall(text)
    )


def _pattern(atoms: Sequence[str]) -> str:
    runs = groupby((atom for atom in atoms if atom != BREAK), is_han)
    parts = (
        r"[^\w\n]*".join(run) if is_chinese else code_pattern(list(run)) for is_chinese, run in runs
    )
    return r"[^\w\n]*".join(parts)
