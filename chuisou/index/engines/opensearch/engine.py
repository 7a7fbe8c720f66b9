"""The engine for collections that outgrow one machine: one OpenSearch index, with no plugin."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from chuisou.errors import UnavailableError
from chuisou.index.engine import FIELDS, K1, POSITIONAL_FIELDS, B, Change, Loader
from chuisou.index.engines.opensearch.bulk import BulkWriter
from chuisou.index.engines.opensearch.server import RefusedError, Server
from chuisou.index.engines.opensearch.snapshot import RESULT_WINDOW, OpenSearchSnapshot
from chuisou.messages import Message

_LONGEST_TERM = 10_000  # UTF-16 units. The default cuts at 255, and Lucene refuses 32,767 bytes.
_SHORTEST_PATIENCE, _LONGEST_PATIENCE = 5.0, 600.0
_PATIENCE_FOR_EACH_SECOND_OF_BUILDING = 0.1

# Shards and replicas are left to the user's index template.
_SETTINGS = {
    "refresh_interval": -1,  # Changes show when they are committed.
    "translog.durability": "request",
    "max_result_window": RESULT_WINDOW,
    "max_terms_count": 2**31 - 1,
    "similarity.default": {"type": "BM25", "k1": K1, "b": B},
    "analysis": {
        "tokenizer": {"spaces": {"type": "whitespace", "max_token_length": _LONGEST_TERM}},
        "analyzer": {"finished_terms": {"tokenizer": "spaces"}},
    },
}
_MAPPINGS = {
    "dynamic": "strict",
    "_source": {"enabled": False},
    "properties": {
        **{
            str(field): {
                "type": "text",
                "analyzer": "finished_terms",
                "index_options": "positions" if field in POSITIONAL_FIELDS else "freqs",
            }
            for field in FIELDS
        },
        "site": {"type": "keyword", "index": False, "ignore_above": _LONGEST_TERM},
        "vocabulary": {"type": "keyword", "index": False, "ignore_above": _LONGEST_TERM},
        "key": {"type": "long"},
        "topic": {"type": "double", "index": False},
        "date": {"type": "double", "index": False},
    },
}


class OpenSearchEngine:
    """An `Engine` on a server. Changes show when `update` returns."""

    def __init__(self, server: Server, index: str, on_left_out: Callable[[int, str], None]) -> None:
        self._server = server
        self._index = index
        self._alias = f"{index}-alias"  # Unlike an index, it is not made by writing to it.
        self._created_at: float | None = None
        self._writer = BulkWriter(server, self._alias, self._patience, on_left_out)

    def create(self) -> None:
        layout = {"settings": _SETTINGS, "mappings": _MAPPINGS, "aliases": {self._alias: {}}}
        with _despite("resource_already_exists_exception"):  # The first answer was lost.
            self._server.ask("PUT", f"/{self._index}?timeout=10s", layout)
        self._created_at = time.monotonic()

    def delete(self) -> bool:
        """False if it has to stay until a backup of it is finished."""
        with _despite("snapshot_in_progress_exception"):
            self._server.ask("DELETE", f"/{self._index}?ignore_unavailable=true")
            return True
        return False

    def update(self, changes: Iterable[Change], load: Loader) -> None:
        if self._writer.write(changes):
            answer = self._server.ask("POST", f"/{self._alias}/_refresh", patience=self._patience())
            if answer["_shards"]["failed"] or not answer["_shards"]["successful"]:
                raise UnavailableError(
                    Message("opensearch_could_not_refresh", server=self._server.name)
                )

    def revision(self) -> int | None:
        """The highest that was recorded, or None if there is no such index."""
        with _despite("index_not_found_exception"):
            answer = self._server.ask("GET", f"/{self._alias}/_doc/revision", timeout=10)
            return int(answer["_version"]) if answer["found"] else None
        return None

    def record_revision(self, revision: int) -> None:
        """As the version of an empty document, which no query matches and any backup includes."""
        options = f"version={revision}&version_type=external_gte&require_alias=true&timeout=5s"
        with _despite("version_conflict_engine_exception"):
            path = f"/{self._alias}/_doc/revision?{options}"
            self._server.ask("PUT", path, {}, patience=self._patience())

    def snapshot(self) -> OpenSearchSnapshot:
        return OpenSearchSnapshot(self._server, self._index)

    def size(self) -> int:
        """Without replicas."""
        primaries = self._server.ask("GET", f"/{self._index}/_stats/store")["_all"]["primaries"]
        return int(primaries.get("store", {}).get("size_in_bytes", 0))

    def close(self) -> None:
        """The connections are the storage's, and other threads may be using them."""

    def _patience(self) -> float:
        """A new build that fails starts again from nothing, so a long one waits out more."""
        spent = 0 if self._created_at is None else time.monotonic() - self._created_at
        earned = _PATIENCE_FOR_EACH_SECOND_OF_BUILDING * spent
        return min(max(earned, _SHORTEST_PATIENCE), _LONGEST_PATIENCE)


@contextmanager
def _despite(kind: str) -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if error.kind != kind:
            raise
