"""Keeping the index in sync with the store.

A manifest names the current build and the last revision of the store that it has seen. It is
written after the engine's commit, and applying a change twice does no harm, so a process may be
killed at any point.
"""

import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec
from xxhash import xxh3_64_hexdigest

from chuisou.errors import ChuisouError, WorkspaceError
from chuisou.files import patiently
from chuisou.index.analysis import Analyser, places_of
from chuisou.index.copies.delta import delta
from chuisou.index.copies.families import CopyCache
from chuisou.index.copies.matching import CopyMatcher
from chuisou.index.copies.snapshot import SnapshotWithCopies
from chuisou.index.engine import Change, Engine, IndexedPage, Snapshot
from chuisou.index.storage import MANIFEST, IndexStorage
from chuisou.index.word_lookups import WordLookups
from chuisou.messages import Message, english
from chuisou.store import Page, Pages, Store
from chuisou.store.pages import ON_TOPIC

FORMAT = 9
"""Rises whenever analysis or an engine's layout changes. Other formats are built again."""

_PAGES_AT_ONCE = 200
_CHARACTERS_PER_COMMIT = 7_000_000
_CHARACTERS_PER_PAGE = 50  # What even an empty one costs.

_Result = TypeVar("_Result")


class Manifest(msgspec.Struct, frozen=True):
    """Which build is current, what it was made with, and the last revision that it has seen."""

    format: int
    store: str
    engine: str
    domain_only: bool
    build: uuid.UUID
    revision: int
    words: str
    """A digest of the user's words, as they were when the build began."""
    erased: str = ""
    """The store's last erasure before then. An engine keeps removed pages' terms in its files."""

    def is_made_with(self, words: Mapping[str, int], *, domain_only: bool) -> bool:
        return (self.words, self.domain_only) == (_digest(words), domain_only)


def _digest(words: Mapping[str, int]) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(words, order="sorted"))


class _Build(NamedTuple):
    name: uuid.UUID
    analyser: Analyser
    engine: Engine


def _original(pages: Pages, page: Page) -> Page | None:
    return pages.find(url) if (url := page.verdict.duplicate_of) else None


def _document(analyser: Analyser, page: Page, original: Page | None) -> IndexedPage:
    whole = analyser.document(page)
    if original is None:
        return whole
    if (page.full_title, page.text) == (original.full_title, original.text):
        return delta(whole, whole._replace(sites=places_of(original)))
    return delta(whole, analyser.document(original))


class Index:
    """The current build of one store's index. Threads may share it, and processes its storage."""

    def __init__(self, storage: IndexStorage, store: Store) -> None:
        self._storage = storage
        self._store = store
        self._build: _Build | None = None
        self._remembered: tuple[object, Manifest] | None = None
        self._copies = CopyCache(store)
        self._opening = threading.Lock()

    def manifest(self) -> Manifest | None:
        """None unless there is an index, of this store and this format."""
        stamp, remembered = self._storage.stamp(), self._remembered
        if remembered and remembered[0] == stamp:
            return remembered[1]
        found = self._read_manifest()
        while found and not self._storage.has(found.build.hex):
            again = self._read_manifest()  # A rebuild may just have replaced both.
            found = again if again != found else None
        self._remembered = (stamp, found) if found else None
        return found

    @contextmanager
    def changing(self, *, wait: bool) -> Iterator[bool]:
        """Hold this around `catch_up` and `rebuild`. It gives False if another process has it."""
        with self._storage.lock(wait=wait) as is_mine:
            if is_mine:
                self._remembered = None
            yield is_mine

    def catch_up(self, linger: Callable[[], bool] = bool) -> None:
        """When no change is left, it asks `linger` whether to look for more before it commits."""
        with self._guard():
            manifest, build = patiently(self._current)
            for revision in self._apply_changes(build, manifest.revision, linger):
                self._publish(msgspec.structs.replace(manifest, revision=revision))

    def rebuild(self, engine: str, words: Mapping[str, int], *, domain_only: bool) -> None:
        """Searches use the old build until the new one is whole."""
        name, analyser = uuid.uuid4(), Analyser(words, domain_only=domain_only)
        with self._store.reading() as transaction:
            erased = transaction.metadata("erased")
        with self._guard():
            build = _Build(name, analyser, self._storage.open(name.hex, engine, create=True))
            try:
                self._storage.write(f"{name.hex}/words.json", msgspec.json.encode(words))
                revision = max(self._apply_changes(build, 0, bool), default=0)
            except BaseException:
                build.engine.close()
                with suppress(ChuisouError):  # Half a build may be what fills the disk.
                    self._storage.keep_only(old.build.hex if (old := self.manifest()) else "")
                raise
            build.engine.close()
            self._publish(
                Manifest(
                    FORMAT,
                    self._store.identity,
                    engine,
                    domain_only,
                    name,
                    revision,
                    _digest(words),
                    erased,
                )
            )
            self.close()
            self._storage.keep_only(name.hex)

    def read(self, work: Callable[[Snapshot, Analyser], _Result]) -> _Result:
        """The work is done again if a rebuild takes the build away meanwhile."""
        return self._using(lambda *current: work(self._snapshot(*current), current[1].analyser))

    def size(self) -> int:
        return self._using(lambda _, build: build.engine.size()) if self.manifest() else 0

    def close(self) -> None:
        build, self._build, self._remembered = self._build, None, None
        if build:
            build.engine.close()

    def _snapshot(self, manifest: Manifest, build: _Build) -> Snapshot:
        snapshot = build.engine.snapshot()
        if not manifest.domain_only:
            snapshot = WordLookups(snapshot, build.analyser.vocabulary)
        if (copies := self._copies.at(manifest, manifest.revision)) is None:
            return snapshot
        matcher = CopyMatcher(snapshot, build.analyser, copies, self._copies.wordings)
        return SnapshotWithCopies(snapshot, matcher, copies)

    def _using(self, work: Callable[[Manifest, _Build], _Result]) -> _Result:
        while True:
            before = self.manifest()
            try:
                with self._guard():
                    return patiently(lambda: work(*self._current()))
            except WorkspaceError:
                self._remembered = None
                if not before or (self.manifest() or before).build == before.build:
                    raise

    def _read_manifest(self) -> Manifest | None:
        try:
            saved = patiently(lambda: self._storage.read(MANIFEST))
            found = msgspec.json.decode(saved, type=Manifest)
        except (FileNotFoundError, ValueError):
            return None
        is_ours = found.format == FORMAT and found.store == self._store.identity
        return found if is_ours and found.engine in self._storage.engines else None

    def _current(self) -> tuple[Manifest, _Build]:
        with self._opening:
            if (manifest := self.manifest()) is None:
                raise WorkspaceError(Message("index_is_not_built_yet", place=self._storage.name))
            if (build := self._build) is None or build.name != manifest.build:
                # Queries must be cut as the pages were, whatever has become of the user's files.
                saved = self._storage.read(f"{manifest.build.hex}/words.json")
                words = msgspec.json.decode(saved, type=dict[str, int])
                build = self._build = _Build(
                    manifest.build,
                    Analyser(words, domain_only=manifest.domain_only),
                    self._storage.open(manifest.build.hex, manifest.engine, create=False),
                )
            return manifest, build

    def _apply_changes(
        self, build: _Build, revision: int, linger: Callable[[], bool]
    ) -> Iterator[int]:
        """Commit until in sync with the store, giving the revision that each commit reaches."""
        with self._store.reading() as transaction:
            is_synced = transaction.pages.revision() == revision

        def load(keys: Sequence[int]) -> Iterator[IndexedPage]:
            with self._store.reading() as transaction:
                for page in transaction.pages.get(keys):
                    if page.verdict.status in ON_TOPIC:
                        yield _document(build.analyser, page, _original(transaction.pages, page))

        def one_commit() -> Iterator[Change]:
            nonlocal revision, is_synced
            seen, room = set(), _CHARACTERS_PER_COMMIT
            while not is_synced:
                with self._store.reading() as transaction:
                    changes = transaction.pages.changes(revision, _PAGES_AT_ONCE, ON_TOPIC)
                    wanted = transaction.pages.get([key for _, key, is_on in changes if is_on])
                    pages = [(it, _original(transaction.pages, it)) for it in wanted]
                # A stage at a time keeps the dictionary in the processor's caches.
                documents = {each[0].id: _document(build.analyser, *each) for each in pages}
                sizes = {page.id: len(page.text) for page, _ in pages}
                for reached, key, is_on in changes:
                    if key in seen or room <= 0:
                        return
                    seen.add(key)
                    room -= _CHARACTERS_PER_PAGE + sizes.get(key, 0)
                    revision = reached
                    yield documents[key] if is_on else key
                is_synced = len(changes) < _PAGES_AT_ONCE and not linger()

        def commit_from(start: int) -> None:
            nonlocal revision, is_synced
            revision, is_synced = start, False
            build.engine.update(one_commit(), load)

        while not is_synced:
            patiently(partial(commit_from, revision))
            yield revision

    def _publish(self, manifest: Manifest) -> None:
        self._storage.write(MANIFEST, msgspec.json.encode(manifest))
        self._remembered = None

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Damaged files make an engine fail in any number of ways. A Rust panic is no Exception."""
        try:
            yield
        except (ChuisouError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            why = error if isinstance(error, OSError) else str(error) or english("index_is_damaged")
            raise WorkspaceError(
                Message("cannot_use_index", place=self._storage.name, why=why)
            ) from error
