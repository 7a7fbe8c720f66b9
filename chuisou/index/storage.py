"""Where an index's builds are kept, with the metadata that describes them."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from chuisou.files import file_lock, replace_file, stamp
from chuisou.index.engine import Engine
from chuisou.index.engines.checksums import verify

MANIFEST = "manifest.json"

_DISCARDED = "discarded"


class IndexStorage(Protocol):
    """Holds builds and small named files. Each write of one is atomic."""

    name: str
    """For messages. It holds no password."""
    engines: tuple[str, ...]

    def stamp(self) -> object:
        """Quick to get. While it stays the same, the manifest need not be read again."""

    def read(self, name: str) -> bytes:
        """Raises FileNotFoundError if there is none."""

    def write(self, name: str, content: bytes) -> None: ...

    def has(self, build: str) -> bool: ...

    def open(self, build: str, engine: str, *, create: bool) -> Engine: ...

    def keep_only(self, build: str) -> None:
        """Discard the other builds and their metadata, whose names are `BUILD/NAME`."""

    def lock(self, *, wait: bool) -> AbstractContextManager[bool]:
        """The right to change the index. Gives False if it is taken and the caller cannot wait."""


class FolderStorage:
    """An `IndexStorage` with a subfolder for each build."""

    engines: tuple[str, ...] = ("whoosh", "tantivy")

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self._folder = folder
        self._manifest = str(folder / MANIFEST)

    def stamp(self) -> object:
        return stamp(self._manifest)

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        replace_file(self._folder / name, content)

    def has(self, build: str) -> bool:
        return (self._folder / build).is_dir()

    def open(self, build: str, engine: str, *, create: bool) -> Engine:
        folder = self._folder / build
        if create:
            folder.mkdir(parents=True)
        verify(folder)
        if engine == "tantivy":
            from chuisou.index.engines.tantivy import TantivyEngine

            return TantivyEngine(folder, create=create)
        from chuisou.index.engines.whoosh.engine import WhooshEngine

        return WhooshEngine(folder, create=create)

    def keep_only(self, build: str) -> None:
        for other in self._folder.glob("[0-9a-f]" * 32):
            if other.name != build:
                _discard(other)

    @contextmanager
    def lock(self, *, wait: bool) -> Iterator[bool]:
        with file_lock(self._folder.with_name(".engine.lock"), wait=wait) as is_mine:
            for mark in list(self._folder.glob(f"*/{_DISCARDED}")) if is_mine else ():
                _discard(mark.parent)
            yield is_mine


def _discard(build: Path) -> None:
    """On Windows a search may hold its files. It is then marked, for the next command to try."""
    shutil.rmtree(build, ignore_errors=True)
    with suppress(OSError):
        (build / _DISCARDED).touch()
