"""Builds as OpenSearch indexes, with their metadata in the store, where every worker finds them.

The lock ends if PostgreSQL restarts, and its holder is not told. So whatever publishes or discards
a build checks again, in one transaction, that it still may.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import sqlalchemy as sa

from chuisou.errors import UnavailableError
from chuisou.index.engines.opensearch.engine import OpenSearchEngine
from chuisou.index.engines.opensearch.server import Server
from chuisou.index.left_out import note_left_out
from chuisou.index.manager import Manifest
from chuisou.index.storage import MANIFEST
from chuisou.messages import Message
from chuisou.store import Store, Transaction
from chuisou.store.schema import metadata

_PREFIX = "index/"
_STATE, _IN_USE, _DISCARDED = "state", "in use", "discarded"

_NAMES = sa.select(metadata.c.name).where(metadata.c.name.like(sa.bindparam("pattern")))
_FORGET = metadata.delete().where(metadata.c.name.like(sa.bindparam("pattern")))


class OpenSearchStorage:
    """An `IndexStorage` that all the workers of one store share."""

    engines: tuple[str, ...] = ("opensearch",)

    def __init__(self, url: str, certificates: Path | None, store: Store) -> None:
        self._server = Server(url, certificates)
        self._store = store
        self._holder = threading.local()  # Its `manifest` is the one that it started from.
        self.name = self._server.name
        self._prefix = f"chuisou-{store.identity}"

    def stamp(self) -> object:
        return int(time.monotonic())

    def read(self, name: str) -> bytes:
        with self._store.reading() as transaction:
            if content := transaction.metadata(_PREFIX + name):
                return content.encode()
        raise FileNotFoundError(name)

    def write(self, name: str, content: bytes) -> None:
        if name == MANIFEST:
            self._publish(msgspec.json.decode(content, type=Manifest))
        else:
            with self._store.writing() as transaction:
                transaction.set_metadata(_PREFIX + name, content.decode())

    def has(self, build: str) -> bool:
        """Not if the index or the store has been put back to an earlier state than the other."""
        # Revisions reach the store, the index and the manifest in turn, so read them in reverse.
        published = self._published()
        indexed = self._engine(build).revision()
        with self._store.reading() as transaction:
            stored = transaction.pages.revision()
        least = published.revision if published and published.build.hex == build else 0
        return indexed is not None and least <= indexed <= stored

    def open(self, build: str, engine: str, *, create: bool) -> OpenSearchEngine:
        opened = self._engine(build)
        if create:
            self._discard_unpublished()  # Or each failed attempt would leave an index behind.
            self.write(f"{build}/{_STATE}", _IN_USE.encode())
            opened.create()
        return opened

    def keep_only(self, build: str) -> None:
        """If another has been published since, that is the one to stay."""
        with suppress(UnavailableError):  # The next rebuild tries again.
            self._discard_unpublished()

    @contextmanager
    def lock(self, *, wait: bool) -> Iterator[bool]:
        with self._store.index_lock(wait=wait) as is_mine:
            if is_mine:
                self._holder.manifest = self._published()
            yield is_mine

    def _engine(self, build: str) -> OpenSearchEngine:
        return OpenSearchEngine(self._server, f"{self._prefix}-{build}", self._note_left_out)

    def _note_left_out(self, key: int, cause: str) -> None:
        with self._store.writing() as transaction:
            note_left_out(transaction, key, cause)

    def _published(self) -> Manifest | None:
        with self._store.reading() as transaction:
            return _manifest(transaction)

    def _publish(self, new: Manifest) -> None:
        build, expected = new.build.hex, getattr(self._holder, "manifest", None)
        if expected and expected.build == new.build and not self.has(build):
            raise UnavailableError(Message("index_was_replaced", place=self.name))
        self._engine(build).record_revision(new.revision)
        with self._store.writing() as transaction:
            current = _manifest(transaction)
            if (
                current == expected
                and transaction.metadata(f"{_PREFIX}{build}/{_STATE}") == _IN_USE
            ):
                _set_manifest(transaction, new)
                is_published = True
            else:
                # Two have written to one build, so an older page may lie over a newer one. The
                # lower revision has it written again.
                if current and current.build == new.build and new.revision < current.revision:
                    _set_manifest(transaction, new)
                is_published = False
        if not is_published:
            raise UnavailableError(Message("index_was_taken_over", place=self.name))
        self._holder.manifest = new

    def _discard_unpublished(self) -> None:
        """Only builds that this store has recorded: a copy of it has the same identity."""
        with self._store.writing() as transaction:
            published = _manifest(transaction)
            names = transaction.session.column(_NAMES, {"pattern": f"{_PREFIX}%/%"})
            builds = {name.split("/")[1] for name in names} - {published and published.build.hex}
            for build in builds:
                transaction.set_metadata(f"{_PREFIX}{build}/{_STATE}", _DISCARDED)
        for build in builds:
            if self._engine(build).delete():
                with self._store.writing() as transaction:
                    transaction.session.run(_FORGET, {"pattern": f"{_PREFIX}{build}/%"})


def _manifest(transaction: Transaction) -> Manifest | None:
    try:
        return msgspec.json.decode(transaction.metadata(_PREFIX + MANIFEST), type=Manifest)
    except msgspec.DecodeError:
        return None


def _set_manifest(transaction: Transaction, manifest: Manifest) -> None:
    transaction.set_metadata(_PREFIX + MANIFEST, msgspec.json.encode(manifest).decode())
