"""List and tag pages, which repeat each other when they list much the same items."""

import re
import struct
from collections.abc import Callable, Iterable, Set
from typing import NamedTuple, Protocol

import numpy as np
from xxhash import xxh3_64_intdigest

from chuisou.dedup.confirm import model_numbers
from chuisou.dedup.sets import Hashes, SetIndex, jaccard
from chuisou.dictionaries.characters import fold
from chuisou.segmenter import Segmenter

REPEATS_ABOVE = 0.3

_COMPARED = 4
_PAGE_NUMBER = re.compile(r"\d+/\d+")


class Listing(Protocol):
    """A page with the hashes of the items that it lists."""

    @property
    def title(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def items(self) -> bytes: ...


class Repeat(NamedTuple):
    original: int
    jaccard: float


def pack_items(items: Iterable[str]) -> bytes:
    """A list's items as the store keeps them."""
    hashes = sorted({xxh3_64_intdigest(item.encode()) for item in items})
    return struct.pack(f"<{len(hashes)}Q", *hashes)


def _unpack(items: bytes) -> Hashes:
    return np.frombuffer(items, "<u8")


def names_a_product(
    page: Listing, original: Listing, segmenter: Segmenter, trade_terms: Set[str]
) -> bool:
    """Whether it is rather a thin product page, which looks like the list in its sidebar."""
    own_words = _own_words(page, segmenter)
    models = {word for word in model_numbers(own_words) if not _PAGE_NUMBER.fullmatch(word)}
    known = fold(original.title + original.text)
    return bool(models - _own_words(original, segmenter)) or any(
        term not in known for term in own_words & trade_terms
    )


def _own_words(page: Listing, segmenter: Segmenter) -> set[str]:
    """Those of the title and of the lines outside the list."""
    items = set(_unpack(page.items).tolist())
    lines = re.split("[\n\t]", page.text)
    own = (line for line in lines if xxh3_64_intdigest(line.encode()) not in items)
    return set(segmenter.terms("\n".join([page.title, *own])))


class Lists:
    """The list pages kept so far."""

    def __init__(self, lists: Iterable[tuple[int, bytes]] = ()) -> None:
        self._index = SetIndex()
        self._items: dict[int, Hashes] = {}
        for key, items in lists:
            self.add(key, items)

    def add(self, key: int, items: bytes) -> None:
        if items:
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
