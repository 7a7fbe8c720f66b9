"""The segments of one commit, read as if they were one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chuisou.index.engine import (
    FIELDS,
    K1,
    POSITIONAL_FIELDS,
    B,
    Field,
    Phrase,
)
from chuisou.index.engines.whoosh.postings import (
    Block,
    Counts,
    Numbers,
    PostingsCache,
    read_counts,
    read_places,
    side_by_side,
)
from chuisou.index.engines.whoosh.segments import ENTRY, SegmentReader, live_documents, term_key

_FEW_WANTED = 0.01  # A share of the documents.
_COUNTS_BYTES, _PLACES_BYTES = 150_000_000, 100_000_000


class Commit:
    """What all searches of one commit share. Documents are numbered through its segments."""

    def __init__(self, toc: Any, readers: Sequence[SegmentReader]) -> None:
        self.generation: int = toc.generation
        self.readers = readers
        self.bases: list[int] = np.cumsum([0, *(len(each.directory) for each in readers)]).tolist()
        self.directory = np.concatenate([np.zeros(0, ENTRY), *(each.directory for each in readers)])
        self.live = np.concatenate([np.zeros(0, bool), *map(live_documents, toc.segments)])
        self.size = int(self.live.sum())
        # A common character's places would push out the counts of many terms.
        self._known_counts = PostingsCache(_COUNTS_BYTES)
        self._known_places = PostingsCache(_PLACES_BYTES)
        self._starts = {field: _starts(self.directory[field]) for field in POSITIONAL_FIELDS}
        self.damping = {}
        for field in FIELDS:
            lengths = self.directory[field]
            average = max(lengths[self.live].sum(), 1) / max(self.size, 1)
            self.damping[field] = K1 * (1 - B + B * lengths / average)

    def counts(self, phrase: Phrase, wanted: Numbers | None = None) -> Counts:
        """Removed documents are among them. If only some are wanted, others may be left out."""
        field, terms = phrase
        if len(terms) == 1:
            return self._known_counts.get(
                phrase,
                lambda: read_counts(self._blocks(field, terms[0]), self.bases, len(self.live)),
            )

        def find(among: Numbers | None = None) -> Counts:
            places = [self._places(field, term) for term in terms]
            return side_by_side(places, self._starts[field], among)

        if wanted is not None and len(wanted) < _FEW_WANTED * len(self.live):
            return find(wanted)
        return self._known_counts.get(phrase, find)

    def _places(self, field: Field, term: str) -> Numbers:
        return self._known_places.get(
            (field, term),
            lambda: read_places(
                self._blocks(field, term, with_places=True), self.bases, self._starts[field]
            ),
        )

    def _blocks(self, field: Field, term: str, *, with_places: bool = False) -> list[Block]:
        key = term_key(field, term)
        return [
            (number, found)
            for number, reader in enumerate(self.readers)
            if field in reader.fields and (found := reader.arrays(key, with_payload=with_places))
        ]


def _starts(lengths: Numbers) -> Numbers:
    """Each document's first place, and the end. A place is left free after each."""
    starts = np.append(0, (lengths + 1).cumsum(dtype=np.int64))
    return starts.astype(np.int32) if starts[-1] < 1 << 30 else starts
