"""Writing and reading Whoosh segments a posting list at a time.

Whoosh's own writer and matchers spend microseconds of Python on each posting, and its collectors
can miss a top hit. So postings are written and read as arrays.
"""

import os
import uuid
import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chuisou.files import mapped, replace_file
from chuisou.index.engine import FIELDS, POSITIONAL_FIELDS, IndexedPage
from chuisou.index.engines.whoosh.inversion import Inverter
from chuisou.index.engines.whoosh.postings_file import PostingLists, encode_lists, read_arrays
from chuisou.index.engines.whoosh.terms_file import TermsReader, TermsWriter, key_of
from chuisou.index.engines.whoosh.unpickling import load_data
from chuisou.messages import english

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Python finds fault with its syntax when first compiling it.
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.fields import FieldType, Schema
    from whoosh.filedb.filestore import FileStorage, RamStorage
    from whoosh.filedb.structfile import StructFile
    from whoosh.formats import Format
    from whoosh.index import TOC, clean_files

INDEX_NAME = "MAIN"
ENTRY = np.dtype(
    [("key", "<i8"), ("site", "<u4"), ("topic", "<f8"), ("date", "<f8")]
    + [(field, "<u4") for field in FIELDS]
)
"""What is known of each document: its site's number, and each field's length besides."""

_DIRECTORY = "directory"  # Its two terms carry the entries, and the names of the sites.
_TOC_HEADER_BYTES = 11  # Up to the version. Whoosh reads other versions with a plain unpickler.
_NO_LENGTHS = (0,) * len(FIELDS)
_STORED_FIELDS = (*FIELDS, _DIRECTORY)


class _DataFile(StructFile):  # type: ignore[misc]
    def read_pickle(self) -> Any:
        return load_data(self.file)


class IndexFolder(FileStorage):  # type: ignore[misc]
    """Whoosh's view of a build, in which no file can run code."""

    def open_file(self, name: str, **options: Any) -> _DataFile:
        return _DataFile(Path(self.folder, name).open("rb"), name=name, **options)

    def latest_generation(self) -> int:
        return int(TOC._latest_generation(self, INDEX_NAME))

    def read_commit(self, generation: int) -> Any:
        """Whoosh's table of contents."""
        name, ours = _table_of_contents(generation, [])
        if not Path(self.folder, name).read_bytes().startswith(ours[:_TOC_HEADER_BYTES]):
            raise ValueError(english("index_contents_are_foreign", name=name))
        return TOC.read(self, INDEX_NAME, generation, _schema())


def _schema() -> Any:
    return Schema(**{name: FieldType(Format(), analyzer=None) for name in _STORED_FIELDS})


def _table_of_contents(generation: int, segments: list[Any]) -> tuple[str, bytes]:
    memory = RamStorage()
    TOC(_schema(), segments, generation).write(memory, INDEX_NAME)
    ((name, content),) = memory.files.items()
    return name, content


def write_commit(folder: Path, generation: int, segments: list[Any]) -> None:
    """Whoosh would not sync the table of contents, and a power cut could then leave none."""
    name, content = _table_of_contents(generation, segments)
    replace_file(folder / name, content)
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    clean_files(FileStorage(str(folder)), INDEX_NAME, generation, segments)


def live_documents(segment: Any) -> NDArray[np.bool_]:
    live = np.ones(segment.doc_count_all(), bool)
    live[list(segment.deleted_docs())] = False
    return live


def term_key(field: str, term: str) -> bytes:
    return key_of(_STORED_FIELDS.index(field), term.encode())


def _paths(folder: Path, segment: Any) -> tuple[Path, ...]:
    return tuple(
        folder / segment.make_filename(it) for it in (W3Codec.TERMS_EXT, W3Codec.POSTS_EXT)
    )


class SegmentWriter:
    """Gathers documents in memory, and writes them as one segment."""

    def __init__(self) -> None:
        self._inverters = {name: Inverter(positions=name in POSITIONAL_FIELDS) for name in FIELDS}
        self._sites: defaultdict[str, int] = defaultdict(count().__next__)
        self._entries: list[tuple[float, ...]] = []

    @property
    def size(self) -> int:
        return self._inverters["text"].size + self._inverters["words"].size

    def add(self, document: IndexedPage) -> None:
        for name, inverter in self._inverters.items():
            inverter.add(getattr(document, name))
        site = self._sites[document.site]
        self._entries.append((document.key, site, document.topic, document.date, *_NO_LENGTHS))

    def write(self, folder: Path) -> Any:
        """The new segment, or None if there were no documents."""
        if not self._entries:
            return None
        # Whoosh's own names come from `random`, and repeat if the calling program seeds it.
        segment = W3Segment(W3Codec(), INDEX_NAME, len(self._entries), uuid.uuid4().hex)
        terms_path, postings_path = _paths(folder, segment)
        with terms_path.open("xb") as terms_file, postings_path.open("xb") as postings_file:
            terms = TermsWriter(terms_file)
            for number, lists in enumerate(self._fields()):
                if lists.terms:
                    data, sizes = encode_lists(lists)
                    terms.add(number, lists, postings_file.tell(), sizes)
                    postings_file.write(data.data)
            terms.finish(_STORED_FIELDS)
            for file in (terms_file, postings_file):
                file.flush()
                os.fsync(file.fileno())
        return segment

    def _fields(self) -> Iterator[PostingLists]:
        """One at a time, to spare memory."""
        entries = np.array(self._entries, ENTRY)
        for name, inverter in self._inverters.items():
            lists, entries[name] = inverter.invert()
            yield lists
        yield self._directory(entries.tobytes())

    def _directory(self, entries: bytes) -> PostingLists:
        sites = "".join(f"{site}\n" for site in self._sites).encode()
        return PostingLists(
            terms=[b"entries", b"sites"],
            bounds=np.arange(3),
            documents=np.zeros(2, int),
            counts=np.ones(2, int),
            payload=np.frombuffer(entries + sites, np.uint8),
            payload_bounds=np.cumsum([0, len(entries), len(sites)]),
        )


class SegmentReader:
    """Reads one segment, which never changes. Threads may share it."""

    def __init__(self, folder: Path, segment: Any) -> None:
        terms, self._postings = map(mapped, _paths(folder, segment))
        self._terms = TermsReader(terms)
        entries, sites = (
            self.arrays(term_key(_DIRECTORY, term), with_payload=True)[2].tobytes()
            for term in ("entries", "sites")
        )
        self.directory = np.frombuffer(entries, ENTRY)
        self.sites = sites.decode().split("\n")
        self.fields = {field for field in FIELDS if self.directory[field].any()}
        """Those that have any term."""

    def arrays(self, key: bytes, *, with_payload: bool) -> list[NDArray[Any]]:
        """A term's steps, its counts, and perhaps its payload. Empty if it is absent."""
        offset = self._terms.offset(key)
        return (
            [] if offset is None else read_arrays(self._postings, offset, with_payload=with_payload)
        )

    def terms_starting(self, field: str, prefix: str) -> dict[str, int]:
        """Each with the number of its documents."""
        found, start = self._terms.starting(term_key(field, prefix)), len(term_key(field, ""))
        return {key[start:].decode(): holders for key, holders in found}
