"""Keeping the index level with the store.

The index folder holds a manifest and one build. The manifest names the build and the last revision
of the store that it has seen. It is written after the engine's commit, and applying a change twice
does no harm, so a process may be killed at any point.
"""

import shutil
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from chuisou.dictionaries.stack import Dictionary
from chuisou.errors import ChuisouError, WorkspaceError
from chuisou.files import replace_file
from chuisou.index.analysis import analyse
from chuisou.index.engine import Document, Engine, Matches, Plan, open_engine
from chuisou.segmenter import Segmenter
from chuisou.settings import ENGINES
from chuisou.store import Status, Store

FORMAT = 1
"""Rises whenever analysis or an engine's layout changes. Other formats are built again."""

_PAGES_PER_COMMIT = 10_000

_Result = TypeVar("_Result")


class Manifest(msgspec.Struct, frozen=True):
    format: int
    store: str
    engine: str
    build: uuid.UUID
    revision: int


class _Build:
    def __init__(self, folder: Path, engine: str, *, create: bool = False) -> None:
        self.folder = folder
        # Queries must be cut as the pages were, whatever has happened to the user's files since.
        words = msgspec.json.decode((folder / "words.json").read_bytes(), type=dict[str, int])
        self.segmenter = Segmenter(dictionary=Dictionary(words))
        self.engine: Engine = open_engine(engine, folder, create=create)


class Index:
    """Callers see to it that only one of them changes the index at a time."""

    def __init__(self, folder: Path, store: Store) -> None:
        self.folder = folder
        self._store = store
        self._build: _Build | None = None
        self._opening = threading.Lock()
        with store.transaction() as transaction:
            self._identity = transaction.fact("identity")

    def manifest(self) -> Manifest | None:
        """None unless there is an index, of this store and this format."""
        found = self._read_manifest()
        while found and not (self.folder / found.build.hex).is_dir():
            again = self._read_manifest()  # A rebuild may just have replaced both.
            found = again if again != found else None
        return found

    def lag(self) -> int | None:
        """How many revisions the index is behind, or None if it must be built anew."""
        manifest = self.manifest()
        with self._store.transaction() as transaction:
            latest = transaction.pages.revision()
        return latest - manifest.revision if manifest and manifest.revision <= latest else None

    def catch_up(self) -> None:
        with self._guard():
            manifest, build = self._current()
            self._apply_changes(manifest, build, publish=True)

    def rebuild(self, engine: str, words: Mapping[str, int]) -> None:
        """Searches use the old build until the new one is whole."""
        manifest = Manifest(FORMAT, self._identity, engine, uuid.uuid4(), 0)
        folder = self.folder / manifest.build.hex
        folder.mkdir(parents=True)
        replace_file(folder / "words.json", msgspec.json.encode(words))
        build = _Build(folder, engine, create=True)
        try:
            self._publish(self._apply_changes(manifest, build, publish=False))
        finally:
            build.engine.close()
        self.close()
        for other in self.folder.glob("[0-9a-f]" * 32):
            if other != folder:  # On Windows a search may hold it; the next rebuild tries again.
                shutil.rmtree(other, ignore_errors=True)

    def segmenter(self) -> Segmenter:
        return self._using(lambda build: build.segmenter)

    def search(self, plan: Plan, limit: int) -> Matches:
        return self._using(lambda build: build.engine.search(plan, limit))

    def size(self) -> int:
        total = 0
        for file in self.folder.rglob("*"):
            with suppress(FileNotFoundError):  # A running command replaces files.
                total += file.stat().st_size if file.is_file() else 0
        return total

    def close(self) -> None:
        if self._build is not None:
            self._build.engine.close()
            self._build = None

    def _using(self, work: Callable[[_Build], _Result]) -> _Result:
        """Tried again if a rebuild takes the build away meanwhile."""
        with self._guard():
            while True:
                before = self.manifest()
                try:
                    return work(self._current()[1])
                except OSError:
                    if self.manifest() == before:
                        raise

    def _read_manifest(self) -> Manifest | None:
        try:
            found = msgspec.json.decode((self.folder / "manifest.json").read_bytes(), type=Manifest)
        except (FileNotFoundError, ValueError):
            return None
        is_ours = found.format == FORMAT and found.store == self._identity
        return found if is_ours and found.engine in ENGINES else None

    def _current(self) -> tuple[Manifest, _Build]:
        with self._opening:
            manifest = self.manifest()
            if manifest is None:
                raise WorkspaceError(
                    f"{self.folder} holds no index yet. Wait for the running command, "
                    "or run `chuisou reindex`."
                )
            if self._build is None or self._build.folder.name != manifest.build.hex:
                self.close()
                self._build = _Build(self.folder / manifest.build.hex, manifest.engine)
            return manifest, self._build

    def _apply_changes(self, manifest: Manifest, build: _Build, *, publish: bool) -> Manifest:
        while True:
            with self._store.transaction() as transaction:
                changes = transaction.pages.changes(manifest.revision, _PAGES_PER_COMMIT)
                if not changes:
                    return manifest

                def load(keys: Sequence[int]) -> Iterator[Document]:
                    for page in transaction.pages.get(keys):
                        if page.verdict.status is Status.KEPT:
                            yield analyse(page.id, page.full_title, page.text, build.segmenter)

                removed = [key for _, key, kept in changes if not kept]
                build.engine.update(removed, [key for _, key, kept in changes if kept], load)
            manifest = msgspec.structs.replace(manifest, revision=changes[-1][0])
            if publish:
                self._publish(manifest)

    def _publish(self, manifest: Manifest) -> None:
        replace_file(self.folder / "manifest.json", msgspec.json.encode(manifest))

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Damaged files make an engine fail in any number of ways."""
        try:
            yield
        except (ChuisouError, MemoryError):
            raise
        except Exception as error:
            raise WorkspaceError(
                f"Cannot use the index in {self.folder} ({type(error).__name__}: {error}). "
                "The pages are safe in the store: `chuisou reindex` builds it again."
            ) from error
