"""The default engine: a Whoosh index, matched and ranked with arrays."""

import math
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engine import Alternatives, Document, Feature, Match, Matches, Plan, Word
from chuisou.index.whoosh_segments import (
    ATOM_FIELDS,
    INDEX_NAME,
    TOC,
    WORD_FIELDS,
    FileStorage,
    SegmentReader,
    clean_files,
    new_schema,
    write_segment,
)

K1, B = 1.2, 0.75
TITLE_WEIGHT = 3
"""An occurrence in the title counts as this many in the text."""

_MERGED_SEGMENTS = 8
_LARGEST_MERGE = 20_000


class WhooshEngine:
    def __init__(self, folder: Path, *, create: bool) -> None:
        self._storage = FileStorage(str(folder), supports_mmap=False)
        self._readers: dict[str, SegmentReader] = {}
        self._lock = threading.Lock()  # Readers seek in shared files.
        self._generation: int | None = None
        self._toc = TOC(new_schema(), [], 0)
        if create:
            self._toc.write(self._storage, INDEX_NAME)
        self._keys, self._damping = np.zeros(0, np.int64), np.zeros(0)
        self._live = np.zeros(0, np.bool_)

    def update(
        self,
        removed: Collection[int],
        added: Sequence[int],
        load: Callable[[Sequence[int]], Iterable[Document]],
    ) -> None:
        with self._lock:
            self._refresh()
            toc, self._generation = self._toc, None
            live_keys = {}
            for segment in toc.segments:
                keys = self._readers[segment.segment_id()].keys
                for number in np.flatnonzero(np.isin(keys, [*removed, *added])).tolist():
                    segment.delete_document(number)
                live_keys[segment] = keys[_live(segment)].tolist()
        rewritten = _to_rewrite(toc.segments, len(added))
        written = sorted([*added, *(key for segment in rewritten for key in live_keys[segment])])
        segments = [segment for segment in toc.segments if segment not in rewritten]
        segments += filter(None, [write_segment(self._storage, toc.schema, load(written))])
        TOC(toc.schema, segments, toc.generation + 1).write(self._storage, INDEX_NAME)
        clean_files(self._storage, INDEX_NAME, toc.generation + 1, segments)

    def search(self, plan: Plan, limit: int) -> Matches:
        with self._lock:
            self._refresh()
            frequencies = self._frequency_reader()

            def having(alternatives: Alternatives) -> NDArray[np.bool_]:
                found = np.zeros(len(self._keys), bool)
                for feature in alternatives:
                    found[frequencies(feature)[0]] = True
                return found

            allowed = ~having(plan.excluded)
            full = reduce(np.logical_and, map(having, plan.required), allowed & self._live)
            partial = having(plan.sufficient) & allowed & ~full
            scores, total = np.zeros(len(self._keys)), self._live.sum()
            for feature, weight in plan.ranking.items():
                documents, counts = frequencies(feature)
                idf = math.log(1 + (total - len(documents) + 0.5) / (len(documents) + 0.5))
                scores[documents] += (
                    weight * idf * counts * (K1 + 1) / (counts + self._damping[documents])
                )
            found = np.flatnonzero(full | partial)
            best = found[np.lexsort((self._keys[found], -scores[found], ~full[found]))[:limit]]
            columns = (self._keys[best].tolist(), scores[best].tolist(), full[best].tolist())
            return Matches(list(map(Match, *columns)), int(full.sum()), int(partial.sum()))

    def close(self) -> None:
        with self._lock:
            self._generation = None
            while self._readers:
                self._readers.popitem()[1].close()

    def _refresh(self) -> None:
        """Open the latest commit."""
        while (latest := TOC._latest_generation(self._storage, INDEX_NAME)) != self._generation:
            try:
                self._open(TOC.read(self._storage, INDEX_NAME, latest))
            except FileNotFoundError:
                # A newer commit may have removed this one's files meanwhile.
                if TOC._latest_generation(self._storage, INDEX_NAME) == latest:
                    raise

    def _open(self, toc: TOC) -> None:
        segments = {segment.segment_id(): segment for segment in toc.segments}
        for name in self._readers.keys() - segments.keys():
            self._readers.pop(name).close()
        for name in segments.keys() - self._readers.keys():
            self._readers[name] = SegmentReader(self._storage, segments[name])
        readers = self._readers = {name: self._readers[name] for name in segments}
        self._keys = np.concatenate([np.zeros(0, int), *(each.keys for each in readers.values())])
        self._live = np.concatenate([np.zeros(0, bool), *map(_live, toc.segments)])
        lengths = np.concatenate([[], *(each.lengths for each in readers.values())])
        average = max(lengths[self._live].sum(), 1) / max(self._live.sum(), 1)
        self._damping = K1 * (1 - B + B * lengths / average)
        self._toc, self._generation = toc, toc.generation

    def _frequency_reader(self) -> Callable[[Feature], tuple[NDArray[Any], NDArray[Any]]]:
        """A function from a feature to the live documents that have it, and how often."""
        readers = list(self._readers.values())
        bases = np.cumsum([0, *(len(reader.keys) for reader in readers)]).tolist()

        def postings(field: str, term: str) -> list[Any]:
            found = zip(bases, (reader.postings(field, term) for reader in readers), strict=False)
            return [each._replace(documents=each.documents + base) for base, each in found if each]

        @cache
        def places(field: str, atom: str) -> NDArray[np.int64]:
            return np.concatenate(
                [np.zeros(0, np.int64), *(p.places() for p in postings(field, atom))]
            )

        def phrase_documents(field: str, atoms: Sequence[str]) -> NDArray[np.int64]:
            starts = places(field, atoms[0])
            for offset, atom in enumerate(atoms[1:], 1):
                if len(starts):
                    starts = _common(starts, places(field, atom) - offset)
            return starts >> 32

        @cache
        def frequencies(feature: Feature) -> tuple[NDArray[Any], NDArray[Any]]:
            counts = np.zeros(len(self._keys), np.int64)
            for atom_field, word_field, weight in zip(
                ATOM_FIELDS, WORD_FIELDS, (TITLE_WEIGHT, 1), strict=True
            ):
                if isinstance(feature, Word):
                    for each in postings(word_field, feature.term):
                        counts[each.documents] += weight * each.counts
                else:
                    found = phrase_documents(atom_field, feature.atoms)
                    counts += weight * np.bincount(found, minlength=len(counts))
            documents = np.flatnonzero(counts * self._live)
            return documents, counts[documents]

        return frequencies


def _common(a: NDArray[np.int64], b: NDArray[np.int64]) -> NDArray[np.int64]:
    """The intersection of two ascending arrays."""
    short, long = sorted((a, b), key=len)
    return np.compress(long.take(np.searchsorted(long, short), mode="clip") == short, short)


def _live(segment: Any) -> NDArray[np.bool_]:
    live = np.ones(segment.doc_count_all(), bool)
    live[list(segment.deleted_docs())] = False
    return live


def _to_rewrite(segments: list[Any], added: int) -> list[Any]:
    """Segments to fold into the new one: the half-deleted, and several of about one size.

    Their pages are read from the store again, which is quicker than Whoosh's own merging.
    """
    chosen = [each for each in segments if 2 * each.doc_count() < each.doc_count_all()]
    rest = sorted((each for each in segments if each not in chosen), key=lambda s: s.doc_count())
    sizes = [each.doc_count() for each in rest]
    for count in range(len(rest), _MERGED_SEGMENTS - 1, -1):
        total = sum(sizes[:count]) + added
        if 4 * sizes[count - 1] <= total <= _LARGEST_MERGE:
            return chosen + rest[:count]
    return chosen
