"""Bloom filters over the pages dropped as off topic, which no index holds.

A few pages make a bundle, with one filter of its pairs of characters. A pair's bits all lie in one
of the filter's 256 slices, and a row holds that slice for a batch of bundles. So looking a pair up
reads 1/256 of the filters.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from chuisou.dictionaries.skeletons import skeleton_codes
from chuisou.store.database import Transaction
from chuisou.store.pages import Wording
from chuisou.store.records import Status
from chuisou.store.schema import dropped_filters, pages
from chuisou.store.session import among

_STATE = "dropped"
_BUNDLE_CHARACTERS, _BUNDLES_IN_A_BATCH = 8192, 256  # So a filter has eight bits a character.
_SMALL_BATCH = 16
_SLICES, _SLICE_BYTES = 256, 32
_DIRECTORY = -1  # In place of a slice: the batch's entries.
_ENTRY = np.dtype([("key", "<i4"), ("size", "<i4"), ("is_first", "?")])
_FIRST_IDEOGRAPH = 0x2E80
_MULTIPLIER = np.uint32(0x9E3779B1)

_IS_DROPPED = pages.c.status == Status.OFF_TOPIC
_SINCE = sa.select(pages.c.id).where(pages.c.revision > sa.bindparam("after"), _IS_DROPPED)
_LATEST_SINCE = _SINCE.order_by(pages.c.revision.desc()).limit(sa.bindparam("most"))
_NEAREST = (
    sa.select(pages.c.id)
    .where(among(pages.c.id, "ids"), _IS_DROPPED)
    .order_by(pages.c.cosine.desc(), pages.c.id)
)
_SLICE = (
    sa.select(dropped_filters.c.data)
    .where(dropped_filters.c.slice == sa.bindparam("number"))
    .order_by(dropped_filters.c.batch)
)


def hashed_grams(text: str) -> NDArray[np.uint8]:
    """A slice and three bits for each pair of ideographs, and each three other characters."""
    codes = skeleton_codes(text).view(np.uint32)
    firsts, seconds, thirds = codes[:-1], codes[1:], np.append(codes[2:], np.uint32(0))
    is_long = np.maximum(firsts, seconds) < _FIRST_IDEOGRAPH
    hashes = (firsts * _MULTIPLIER + seconds) * _MULTIPLIER + thirds * is_long
    hashes = (hashes ^ hashes >> 15) * _MULTIPLIER
    hashes ^= hashes >> 13
    whole = hashes[:-1] if is_long[-1:].any() else hashes
    return whole.astype("<u4", copy=False).view(np.uint8).reshape(-1, 4)


class DroppedPages:
    """The filters may also name pages that have changed since, so each must be read to be sure."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction, self._sql = transaction, transaction.session
        revision, _, self._erased = transaction.metadata(_STATE).partition(" ")
        self._revision = int(revision or 0)
        self._slices: dict[int, NDArray[np.uint8]] = {}

    @cached_property
    def entries(self) -> NDArray[np.void]:
        """Each page's key and size, bundle by bundle."""
        return np.frombuffer(b"".join(self._rows(_DIRECTORY)), _ENTRY)

    def may_hold(self, grams: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """For each entry. There is at least one gram."""
        passes = np.ones(1, np.uint8)
        for number, *bits in grams.tolist():
            if number not in self._slices:
                data = np.frombuffer(b"".join(self._rows(number)), np.uint8)
                self._slices[number] = data.reshape(-1, _SLICE_BYTES)
            for bit in bits:
                passes = passes & self._slices[number][:, bit >> 3] >> (bit & 7)
        return passes.view(bool).take(self._bundles)

    def unfiltered(self, most: int) -> list[int]:
        """The latest of those that a run has dropped and not yet ended."""
        return self._sql.column(_LATEST_SINCE, {"after": self._revision, "most": most})

    def nearest_first(self, keys: Sequence[int]) -> list[int]:
        """Those that are still off topic, by their cosines."""
        return self._sql.column(_NEAREST, {"ids": list(keys)})

    def update(self) -> None:
        """Take in the pages dropped since the last time. Read nothing through this object after."""
        transaction, erased = self._transaction, self._transaction.metadata("erased")
        if (self._revision, self._erased) == (transaction.pages.revision(), erased):
            return
        keys = set(self._sql.column(_SINCE, {"after": self._revision}))
        batches = [np.frombuffer(row, _ENTRY) for row in self._rows(_DIRECTORY)]
        dropped = self._sql.value(sa.select(sa.func.count()).where(_IS_DROPPED)) if batches else 0
        if erased != self._erased or sum(map(len, batches)) + len(keys) >= 2 * dropped:
            batches, keys = [], set(transaction.pages.ids([Status.OFF_TOPIC]))
        elif keys and batches[-1]["is_first"].sum() < _SMALL_BATCH:
            keys.update(self.nearest_first(batches.pop()["key"].tolist()))
        self._sql.run(dropped_filters.delete().where(dropped_filters.c.batch >= len(batches)))
        bundles, number = _bundles(transaction.pages.wordings(sorted(keys))), len(batches)
        while rows := _batch(islice(bundles, _BUNDLES_IN_A_BATCH)):
            values = [{"slice": at, "batch": number, "data": data} for at, data in rows.items()]
            self._sql.run_each(dropped_filters.insert(), values)
            number += 1
        transaction.set_metadata(_STATE, f"{transaction.pages.revision()} {erased}")

    @cached_property
    def _bundles(self) -> NDArray[np.int64]:
        return np.asarray(np.cumsum(self.entries["is_first"]) - 1)

    def _rows(self, number: int) -> list[bytes]:
        return self._sql.column(_SLICE, {"number": number})


def _bundles(wordings: Iterable[Wording]) -> Iterator[dict[int, str]]:
    """A longer page is a bundle alone, whose filter lets more through."""
    bundle, size = dict[int, str](), 0
    for page in wordings:
        text = f"{page.full_title}\n{page.text}"
        if bundle and size + len(text) > _BUNDLE_CHARACTERS:
            yield bundle
            bundle, size = {}, 0
        bundle[page.key], size = text, size + len(text)
    if bundle:
        yield bundle


def _batch(bundles: Iterable[dict[int, str]]) -> dict[int, bytes]:
    """Its rows by slice, unless there is no bundle."""
    filters, entries = [], list[tuple[int, int, bool]]()
    for bundle in bundles:
        grams, bits = hashed_grams("\n".join(bundle.values())), np.zeros(1 << 16, bool)
        bits[grams[:, :1].astype(np.uint16) << 8 | grams[:, 1:]] = True
        filters.append(np.packbits(bits, bitorder="little").reshape(_SLICES, _SLICE_BYTES))
        entries += ((key, len(text), not at) for at, (key, text) in enumerate(bundle.items()))
    if not filters:
        return {}
    slices = dict(enumerate(each.tobytes() for each in np.hstack(filters)))
    return slices | {_DIRECTORY: np.array(entries, _ENTRY).tobytes()}
