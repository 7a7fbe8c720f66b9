"""The engine for large collections on one machine."""

import errno
import re
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from chuisou.files import folder_size, is_writable, patiently, stamp
from chuisou.index.engine import (
    FIELDS,
    POSITIONAL_FIELDS,
    AllOf,
    AnyOf,
    Change,
    Condition,
    IndexedPage,
    Keys,
    Loader,
    Match,
    Matches,
    Order,
    Phrase,
    Ranking,
)
from chuisou.index.engines.checksums import checked
from chuisou.index.engines.stand_in import stand_in

_WRITER_BYTES = 256_000_000
_FEW_KEYS = 400  # A set query takes as long to prepare as so many terms.
_MOST_BUCKETS = 50_000
_META, _FILE_LIST, _READERS_LOCK = "meta.json", ".managed.json", ".tantivy-meta.lock"
_DENIAL_CODES = "5|32|33" if sys.platform == "win32" else "13"  # Denied, open and locked.
_DENIAL = re.compile(rf"(?:os error|code:) (?:{_DENIAL_CODES})\b")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("key", indexed=True, fast=True)
    for field in FIELDS:
        detail = "position" if field in POSITIONAL_FIELDS else "freq"
        builder.add_text_field(field, tokenizer_name="whitespace", index_option=detail)
    builder.add_text_field("site", fast=True, tokenizer_name="raw", index_option="basic")
    return builder.add_float_field("topic", fast=True).add_float_field("date", fast=True).build()


def _document(source: IndexedPage) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("key", source.key)
    for field in (*FIELDS, "site"):
        document.add_text(field, getattr(source, field))
    document.add_float("topic", source.topic)
    document.add_float("date", source.date)
    return document


def _open(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")  # Otherwise a thread opens each commit again.
    return index


def _open_to_read(folder: Path) -> tantivy.Index:
    """Even a reader locks a file."""
    lock = folder / _READERS_LOCK
    if is_writable(lock if lock.exists() else folder):
        return _open(folder)
    with stand_in(folder) as writable:
        return _open(writable)  # This maps every file.


@contextmanager
def _naming_denials() -> Iterator[None]:
    """Tantivy raises ValueError for everything, but a denial may be worth another try."""
    try:
        yield
    except ValueError as error:
        if _DENIAL.search(str(error)):
            raise PermissionError(errno.EACCES, str(error)) from error
        raise


class TantivyEngine:
    """An `Engine` in a folder. One process at a time may update it, and any number read."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self._folder = folder
        self._meta = str(folder / _META)
        self._lock = threading.Lock()
        self._latest: tuple[object, _Snapshot] | None = None
        if create:
            patiently(_naming_denials()(lambda: tantivy.Index(_schema(), str(folder))))
            self._share()

    def update(self, changes: Iterable[Change], load: Loader) -> None:
        with checked(self._folder), _naming_denials():
            # Tantivy reads its list of files only on opening, and another process may add to it.
            index = _open(self._folder)
            last_key = _Snapshot(index).last_key()
            # One thread keeps documents in order, and keeps up with any caller in Python.
            writer = index.writer(_WRITER_BYTES, num_threads=1)
            try:
                writer.garbage_collect_files()  # A killed commit's have the names this one needs.
                for change in changes:
                    key = change if isinstance(change, int) else change.key
                    if key <= last_key:
                        writer.delete_documents_by_term("key", key)
                    if not isinstance(change, int):
                        writer.add_document(_document(change))
                writer.commit()
                self._share()
            finally:
                writer.wait_merging_threads()  # This also gives up Tantivy's lock.
            self._share()

    def snapshot(self) -> "_Snapshot":
        with self._lock:
            commit = stamp(self._meta)
            while self._latest is None or self._latest[0] != commit:
                try:
                    with _naming_denials():
                        self._latest = commit, _Snapshot(_open_to_read(self._folder))
                except ValueError:
                    # A stand-in holds off no writer, so a newer commit may have other files.
                    tried, commit = commit, stamp(self._meta)
                    if commit == tried:
                        raise
            return self._latest[1]

    def size(self) -> int:
        return folder_size(self._folder)

    def close(self) -> None:
        self._latest = None

    def _share(self) -> None:
        """Tantivy lets only their owner read these two, whatever the umask."""
        for name in (_META, _FILE_LIST):
            shutil.copymode(self._folder / _READERS_LOCK, self._folder / name)


class _Snapshot:
    def __init__(self, index: tantivy.Index) -> None:
        self._searcher = index.searcher()
        self._schema = index.schema
        self._size = self._searcher.num_docs

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        found = self._searcher.search(
            self._ranked(condition, ranking if order == "relevance" else {}),
            max(min(limit, self._size), 1),  # It reserves room for them all, and panics at 0.
            order_by_field=None if order == "relevance" else order,
        )
        hits = found.hits[:limit]
        keys = self._searcher.fast_field_values("key", [address for _, address in hits])
        best = list(map(Match, keys, (value for value, _ in hits)))  # type: ignore[arg-type]
        return Matches(found.count, best)  # type: ignore[attr-defined]

    def count(self, condition: Condition) -> int:
        # Quicker than a search, which scores even when it need not.
        request = {"all": {"value_count": {"field": "key"}}}
        return int(self._searcher.aggregate(self._query(condition), request)["all"]["value"])

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        # Paged, since Tantivy refuses to return more than 65,000 buckets.
        counts: dict[str, int] = {}
        uncut = {"segment_size": self._size}  # Or a segment's rarest sites would go uncounted.
        request = {"sites": {"terms": {"field": "site", "size": _MOST_BUCKETS, **uncut}}}
        query = self._query(condition)
        while True:
            found = self._searcher.aggregate(query, request)["sites"]
            counts |= {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}
            if not found["sum_other_doc_count"]:
                return counts
            query = query.and_must_not_match(Query.term_set_query(self._schema, "site", [*counts]))

    def words(self, prefix: str, limit: int) -> list[str]:
        return [word for word, _ in self._searcher.terms_with_prefix("words", prefix, limit=limit)]

    def last_key(self) -> int:
        hits = self._searcher.search(Query.all_query(), 1, order_by_field="key").hits
        return int(hits[0][0]) if hits else -1

    def _ranked(self, condition: Condition, ranking: Ranking) -> Query:
        """Optional clauses side by side cost a pass over all their postings. Nested, they skip."""
        query = Query.boost_query(self._query(condition), 0)
        for phrase, weight in ranking.items():
            if all(self._searcher.doc_freq(phrase.field, term) for term in phrase.terms):
                scored = Query.boost_query(self._query(phrase), weight)
                query = Query.boolean_query([(Occur.Must, query), (Occur.Should, scored)])
        return query

    def _query(self, condition: Condition) -> Query:
        match condition:
            case Phrase(field, (term,)):
                return Query.term_query(self._schema, field, term, "freq")
            case Phrase(field, terms):
                return Query.phrase_query(self._schema, field, list(terms))
            case Keys(keys) if len(keys) <= _FEW_KEYS:
                each = (Query.term_query(self._schema, "key", key, "basic") for key in keys)
                return Query.boolean_query([(Occur.Should, query) for query in each])
            case Keys(keys):
                return Query.term_set_query(self._schema, "key", list(keys))
            case AnyOf(parts):
                return Query.boolean_query([(Occur.Should, self._query(part)) for part in parts])
            case AllOf(parts, unwanted):
                clauses = [(Occur.Must, self._query(part)) for part in parts]
                clauses += ((Occur.MustNot, self._query(part)) for part in unwanted)
                return Query.boolean_query(clauses)
