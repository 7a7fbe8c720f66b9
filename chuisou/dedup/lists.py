"""List and tag pages, which repeat each other when they list much the same items."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Set
from itertools import filterfalse
from typing import NamedTuple, Protocol

import numpy as np
from xxhash import xxh3_64_intdigest

from chuisou.dedup.confirm import model_numbers
from chuisou.dedup.sets import Hashes, SetIndex, jaccard
from chuisou.dictionaries.characters import fold
from chuisou.segmenter import Segmenter

REPEATS_ABOVE = 0.3

_COMPARED = 4


class Listing(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def headline(self) -> str: ...
    @property
    def items(self) -> bytes: ...


class Repeat(NamedTuple):
    original: int
    jaccard: float


def pack_items(items: Iterable[str]) -> bytes:
    """A list's items as the store keeps them."""
    hashes = sorted({xxh3_64_intdigest(item.encode()) for item in items})
    return np.array(hashes, "<u8").tobytes()


def _unpack(items: bytes) -> Hashes:
    return np.frombuffer(items, "<u8")


def names_a_product(
    page: Listing, original: Listing, segmenter: Segmenter, trade_terms: Set[str]
) -> bool:
    """Whether it is rather a thin product page, which looks like the list in its sidebar."""
    listed = set(_unpack(page.items).tolist())

    def is_listed(line: str) -> bool:
        return xxh3_64_intdigest(line.encode()) in listed

    lines, their_lines = (Counter(re.split("[\n\t]", each.text)) for each in (page, original))
    if any(is_listed(line) and line in their_lines for line in lines - their_lines):
        return True  # It names one of the items once more: itself.
    own = filterfalse(is_listed, lines)
    words = set(segmenter.terms("\n".join([page.title, *own])))
    if set(model_numbers(segmenter.terms(f"{page.title}\n{page.headline}"))) - set(
        segmenter.terms(original.title)
    ):
        return True
    known = fold(original.title + original.text)
    named = [*model_numbers(words), *(words & trade_terms)]
    return is_listed(page.headline) or any(name not in known for name in named)


class Lists:
    """The list pages kept so far."""

    def __init__(self, lists: Iterable[tuple[int, bytes]] = ()) -> None:
        self._index = SetIndex()
        self._items: dict[int, Hashes] = {}
        for key, items in lists:
            self.add(key, items)

    def add(self, key: int, items: bytes) -> None:
        self._items[key] = _unpack(items)
        self._index.add(key, self._items[key].tolist())

    def remove(self, key: int) -> None:
        self._items.pop(key, None)

    def find(self, items: bytes, may_stand_for: Callable[[int], bool]) -> Repeat | None:
        members = _unpack(items)
        keys = (
            key
            for key in self._index.overlapping(members.tolist(), _COMPARED)
            if key in self._items
        )
        repeats = (Repeat(key, jaccard(members, self._items[key])) for key in keys)
        return next(
            (
                each
                for each in repeats
                if each.jaccard > REPEATS_ABOVE and may_stand_for(each.original)
            ),
            None,
        )
