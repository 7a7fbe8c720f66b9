"""Writing and reading Whoosh segments a posting list at a time.

Whoosh's own writer and matchers spend microseconds of Python on each posting, and its collectors
can miss a top hit. So postings pass to and from its codec as arrays. The positions of a block's
postings are one payload.
"""

import threading
import warnings
import weakref
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engine import FIELDS, POSITIONAL_FIELDS, Document

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Python finds fault with its syntax when first compiling it.
    import whoosh.reading
    from whoosh.codec.whoosh3 import W3Codec
    from whoosh.fields import FieldType, Schema
    from whoosh.filedb.filestore import FileStorage
    from whoosh.formats import Format
    from whoosh.index import TOC, clean_files

__all__ = ["TOC", "FileStorage", "clean_files"]

INDEX_NAME = "MAIN"
ENTRY = np.dtype(
    [("key", "<i8"), ("site", "<u4"), ("topic", "<f8"), ("date", "<f8")]
    + [(field, "<u4") for field in FIELDS]
)
"""What is known of each document: its site's number, and each field's length besides."""

_DIRECTORY = "directory"  # Its two terms carry the entries, and the names of the sites.
_POSITION = np.dtype("<u4")
_BLOCK_POSTINGS = 8192
_FEWEST_COMPRESSED = 16  # Most terms are rare, and starting zlib costs more than writing them.

_Block: TypeAlias = tuple[list[int], list[int], bytes]
"""Documents, counts and payload."""


def new_schema() -> Schema:
    return Schema(**{name: FieldType(Format(), analyzer=None) for name in (_DIRECTORY, *FIELDS)})


def live_documents(segment: Any) -> NDArray[np.bool_]:
    live = np.ones(segment.doc_count_all(), bool)
    live[list(segment.deleted_docs())] = False
    return live


class _Inverter:
    """Gathers one field's terms document by document, and gives them back term by term."""

    def __init__(self, *, positions: bool) -> None:
        self._positions = positions
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._terms = array("i")
        self.lengths: list[int] = []

    def add(self, terms: Sequence[str]) -> None:
        self._terms.extend(map(self._numbers.__getitem__, terms))
        self.lengths.append(len(terms))

    def posting_lists(self) -> Iterator[tuple[bytes, list[_Block]]]:
        """In term order."""
        terms, lengths = np.frombuffer(self._terms, np.int32), np.array(self.lengths, np.int32)
        order = np.argsort(terms, kind="stable").astype(np.int32)
        terms = terms[order]
        documents = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[order]
        order -= (lengths.cumsum(dtype=np.int32) - lengths)[documents]
        positions = order.astype(_POSITION)[: len(order) * self._positions]
        is_first = np.ones(len(terms) + 1, bool)
        is_first[1:-1] = (terms[1:] != terms[:-1]) | (documents[1:] != documents[:-1])
        starts = np.flatnonzero(is_first)
        documents, counts = documents[starts[:-1]], np.diff(starts)
        bounds = np.searchsorted(terms[starts[:-1]], np.arange(len(self._numbers) + 1)).tolist()

        def block(low: int, high: int) -> _Block:
            payload = positions[starts[low] : starts[high]].tobytes()
            return documents[low:high].tolist(), counts[low:high].tolist(), payload

        for term, number in sorted(self._numbers.items()):
            end = bounds[number + 1]
            lows = range(bounds[number], end, _BLOCK_POSTINGS)
            yield term.encode(), [block(low, min(low + _BLOCK_POSTINGS, end)) for low in lows]


class SegmentWriter:
    def __init__(self) -> None:
        self._inverters = {name: _Inverter(positions=name in POSITIONAL_FIELDS) for name in FIELDS}
        self._sites: defaultdict[str, int] = defaultdict(count().__next__)
        self._entries: list[tuple[float, ...]] = []

    @property
    def size(self) -> int:
        return sum(self._inverters["text"].lengths) + sum(self._inverters["words"].lengths)

    def add(self, document: Document) -> None:
        for name, inverter in self._inverters.items():
            inverter.add(getattr(document, name).split())
        lengths = (inverter.lengths[-1] for inverter in self._inverters.values())
        site = self._sites[document.site]
        self._entries.append((document.key, site, document.topic, document.date, *lengths))

    def write(self, storage: FileStorage, schema: Schema) -> Any:
        """The new segment, or None if there were no documents."""
        if not self._entries:
            return None
        codec = W3Codec(blocklimit=_BLOCK_POSTINGS, compression=1)
        segment = codec.new_segment(storage, INDEX_NAME)
        segment.set_doc_count(len(self._entries))
        writer = codec.field_writer(storage, segment)
        directory = [
            (b"entries", [([0], [1], np.array(self._entries, ENTRY).tobytes())]),
            (b"sites", [([0], [1], "\n".join(self._sites).encode())]),
        ]
        fields = ((name, each.posting_lists()) for name, each in self._inverters.items())
        for name, posting_lists in ((_DIRECTORY, directory), *fields):
            writer.start_field(name, schema[name])
            for term, blocks in posting_lists:
                _write_term(writer, term, blocks)
            writer.finish_field()
        writer.close()
        return segment


def _write_term(writer: Any, term: bytes, blocks: list[_Block]) -> None:
    writer.start_term(term)
    postings = writer._postwriter
    for number, (documents, counts, payload) in enumerate(blocks):
        if number:
            postings._write_block()
        postings._compression = int(len(documents) >= _FEWEST_COMPRESSED)
        # Whoosh's pickle protocol has no bytes; it would wrap them in a call to a codec.
        postings._values = [payload.decode("latin-1")]
        postings._ids, postings._weights = documents, counts
        postings._maxweight, postings._minlength = max(counts), 0
    writer.finish_term()


class ReadBlock(NamedTuple):
    documents: NDArray[np.int64]
    counts: NDArray[np.int64]
    payload: bytes


class Postings:
    def __init__(self, blocks: Sequence[ReadBlock]) -> None:
        nothing = np.zeros(0, np.int64)
        self.documents = np.concatenate([nothing, *(block.documents for block in blocks)])
        self.counts = np.concatenate([nothing, *(block.counts for block in blocks)])
        self._payload = b"".join(block.payload for block in blocks)

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """Each occurrence as one ascending number: its document, then its position."""
        places: NDArray[np.int64] = np.repeat(self.documents << 32, self.counts)
        places += np.frombuffer(self._payload, _POSITION)
        return places


class SegmentReader:
    def __init__(self, storage: FileStorage, segment: Any) -> None:
        self._terms = segment.codec().terms_reader(storage, segment)
        weakref.finalize(self, self._terms.close)
        self._lock = threading.Lock()  # Reading seeks in the files.
        (entries,), (sites,) = (self.blocks(_DIRECTORY, term) for term in ("entries", "sites"))
        self.directory = np.frombuffer(entries.payload, ENTRY)
        self.sites = sites.payload.decode().split("\n")

    def blocks(self, field: str, term: str, base: int = 0) -> list[ReadBlock]:
        found = []
        with self._lock:
            try:
                matcher = self._terms.matcher(field, term.encode(), Format())
            except whoosh.reading.TermNotFound:
                return []
            while matcher.is_active():
                matcher._read_data()
                steps, weights, (payload,) = matcher._data
                documents = np.fromiter(steps, np.int64, len(steps)).cumsum() + base
                if isinstance(weights, tuple):
                    counts = np.fromiter(weights, np.int64, len(steps))
                else:  # Equal weights are stored as one number, or as none if they are all 1.
                    counts = np.full(len(steps), weights or 1, np.int64)
                found.append(ReadBlock(documents, counts, payload.encode("latin-1")))
                matcher._next_block()
        return found

    def terms_starting(self, field: str, prefix: str) -> dict[str, int]:
        """Each with the number of its documents."""
        start = prefix.encode()
        with self._lock:
            if field not in self._terms.indexed_field_names():
                return {}
            items = self._terms.items_from(field, start)
            wanted = takewhile(lambda it: it[0][0] == field and it[0][1].startswith(start), items)
            return {term.decode(): info.doc_frequency() for (_, term), info in wanted}
