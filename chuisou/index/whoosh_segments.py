"""Writing and reading Whoosh segments a posting list at a time.

Whoosh's own writer and matchers spend microseconds of Python on each posting, and its collectors
can miss a top hit. So postings pass to and from its codec as arrays. The positions of an atom are
its posting's payload.
"""

import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chuisou.index.engine import Document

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
ATOM_FIELDS = ("title_atoms", "text_atoms")
WORD_FIELDS = ("title_words", "text_words")

# One posting for each document, whose payload is its key and length.
_DIRECTORY = ("directory", b"all")
_ENTRY = np.dtype([("key", "<i8"), ("length", "<u4")])
_POSITION = np.dtype("<u4")
_BLOCK_POSTINGS = 4096
_FEWEST_COMPRESSED = 16  # Most terms are rare, and starting zlib costs more than writing them.


def new_schema() -> Schema:
    fields = (_DIRECTORY[0], *ATOM_FIELDS, *WORD_FIELDS)
    return Schema(**{name: FieldType(Format(), analyzer=None) for name in fields})


class Postings(NamedTuple):
    documents: NDArray[np.int64]
    counts: NDArray[np.int64]
    payload: bytes

    def places(self) -> NDArray[np.int64]:
        """Each occurrence as one ascending number: its document, then its position."""
        places: NDArray[np.int64] = np.repeat(self.documents << 32, self.counts)
        places += np.frombuffer(self.payload, _POSITION)
        return places


class _Inverter:
    """Gathers one field's terms document by document, and gives them back term by term."""

    def __init__(self, *, positions: bool) -> None:
        self._positions = positions
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._terms = array("i")
        self._lengths: list[int] = []

    def add(self, terms: Sequence[str]) -> None:
        self._terms.extend(map(self._numbers.__getitem__, terms))
        self._lengths.append(len(terms))

    def posting_lists(self) -> Iterator[tuple[bytes, list[int], list[int], list[bytes]]]:
        """In term order: the term, and its documents, counts and payloads."""
        terms, lengths = np.frombuffer(self._terms, np.int32), np.array(self._lengths)
        order = np.argsort(terms, kind="stable")
        terms = terms[order]
        documents = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[order]
        positions = (order - (lengths.cumsum() - lengths)[documents]).astype(_POSITION).tobytes()
        starts = np.flatnonzero(np.diff(terms, prepend=-1) | np.diff(documents, prepend=-1))
        counts = np.diff(starts, append=len(terms))
        bounds = np.searchsorted(terms[starts], np.arange(len(self._numbers) + 1)).tolist()
        documents = documents[starts]
        offsets = np.append(starts, len(terms)) * _POSITION.itemsize
        for term, number in sorted(self._numbers.items()):
            low, high = bounds[number], bounds[number + 1]
            edges = offsets[low : high + 1].tolist() if self._positions else []
            payloads = list(map(positions.__getitem__, map(slice, edges, edges[1:])))
            yield term.encode(), documents[low:high].tolist(), counts[low:high].tolist(), payloads


def _write_term(
    writer: Any, term: bytes, documents: list[int], counts: list[int], payloads: list[bytes]
) -> None:
    writer.start_term(term)
    blocks = writer._postwriter
    blocks._compression = int(len(documents) >= _FEWEST_COMPRESSED)
    for start in range(0, len(documents), _BLOCK_POSTINGS):
        if start:
            blocks._write_block()
        block = slice(start, start + _BLOCK_POSTINGS)
        blocks._ids, blocks._weights, blocks._values = (
            documents[block],
            counts[block],
            payloads[block],
        )
        blocks._maxweight, blocks._minlength = max(blocks._weights), 0
    writer.finish_term()


def write_segment(storage: FileStorage, schema: Schema, documents: Iterable[Document]) -> Any:
    """The new segment, or None if there were no documents."""
    inverters = {
        name: _Inverter(positions=name in ATOM_FIELDS) for name in ATOM_FIELDS + WORD_FIELDS
    }
    entries = []
    for document in documents:
        length = len(document.title_atoms) + len(document.text_atoms)
        entries.append(np.array((document.key, length), _ENTRY).tobytes())
        for name, inverter in inverters.items():
            inverter.add(getattr(document, name))
    if not entries:
        return None
    codec = W3Codec(blocklimit=_BLOCK_POSTINGS, compression=1)
    segment = codec.new_segment(storage, INDEX_NAME)
    segment.set_doc_count(len(entries))
    writer = codec.field_writer(storage, segment)
    fields = {name: inverter.posting_lists() for name, inverter in inverters.items()}
    fields[_DIRECTORY[0]] = iter(
        [(_DIRECTORY[1], [*range(len(entries))], [1] * len(entries), entries)]
    )
    for name, posting_lists in sorted(fields.items()):
        writer.start_field(name, schema[name])
        for posting_list in posting_lists:
            _write_term(writer, *posting_list)
        writer.finish_field()
    writer.close()
    return segment


class SegmentReader:
    def __init__(self, storage: FileStorage, segment: Any) -> None:
        self._terms = segment.codec().terms_reader(storage, segment)
        directory = np.frombuffer(self._read(*_DIRECTORY).payload, _ENTRY)
        self.keys: NDArray[np.int64] = directory["key"]
        self.lengths: NDArray[np.uint32] = directory["length"]

    def postings(self, field: str, term: str) -> Postings | None:
        try:
            return self._read(field, term.encode())
        except whoosh.reading.TermNotFound:
            return None

    def close(self) -> None:
        self._terms.close()

    def _read(self, field: str, term: bytes) -> Postings:
        matcher = self._terms.matcher(field, term, Format())
        documents, counts, payloads = [], [], []
        while matcher.is_active():
            matcher._read_data()
            steps, weights, values = matcher._data
            documents.append(np.array(steps, np.int64).cumsum())
            # Equal weights are stored as one number, or as none if they are all 1.
            counts.append(np.broadcast_to(np.array(weights or 1, np.int64), len(steps)))
            payloads += values
            matcher._next_block()
        return Postings(np.concatenate(documents), np.concatenate(counts), b"".join(payloads))
