"""The default engine: a Whoosh index, and which of its segments make up each commit."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from chuisou.files import folder_size
from chuisou.index.engine import Change, Loader
from chuisou.index.engines.checksums import checked
from chuisou.index.engines.whoosh.commit import Commit
from chuisou.index.engines.whoosh.matching import WhooshSnapshot
from chuisou.index.engines.whoosh.segments import (
    IndexFolder,
    SegmentReader,
    SegmentWriter,
    live_documents,
    write_commit,
)

_MERGED_SEGMENTS = 8
_LARGEST_MERGE = 10_000_000  # In atoms, since a segment is written from memory.


class WhooshEngine:
    """An `Engine` in a folder. One process at a time may update it, and any number read."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self._folder = folder
        self._storage = IndexFolder(str(folder))
        self._readers: dict[str, SegmentReader] = {}
        self._lock = threading.Lock()
        self._commit: Commit | None = None
        if create:
            write_commit(folder, 0, [])

    def update(self, changes: Iterable[Change], load: Loader) -> None:
        writer, keys = SegmentWriter(), []
        for change in changes:
            keys.append(change if isinstance(change, int) else change.key)
            if not isinstance(change, int):
                writer.add(change)
        with checked(self._folder):
            self._write(writer, keys, load)

    def _write(self, writer: SegmentWriter, keys: list[int], load: Loader) -> None:
        """Commit the writer's documents in place of any that have these keys."""
        toc, readers = self._read_latest(None)
        sizes, live_keys = {}, {}
        for segment, reader in zip(toc.segments, readers, strict=True):
            for number in np.flatnonzero(np.isin(reader.directory["key"], keys)).tolist():
                segment.delete_document(number)
            entries = reader.directory[live_documents(segment)]
            sizes[segment] = int(entries["text"].sum() + entries["words"].sum())
            live_keys[segment] = entries["key"].tolist()
        rewritten = _to_rewrite(sizes, writer.size)
        for document in load(sorted(key for each in rewritten for key in live_keys[each])):
            writer.add(document)
        segments = [segment for segment in toc.segments if segment not in rewritten]
        segments += filter(None, [writer.write(self._folder)])
        write_commit(self._folder, toc.generation + 1, segments)

    def snapshot(self) -> WhooshSnapshot:
        with self._lock:
            known = self._commit.generation if self._commit else None
            if latest := self._read_latest(known):
                self._commit = Commit(*latest)
            assert self._commit is not None
            return WhooshSnapshot(self._commit)

    def size(self) -> int:
        return folder_size(self._folder)

    def close(self) -> None:
        """A reader closes its files when the last search that uses it ends."""
        self._readers, self._commit = {}, None

    def _read_latest(self, known: int | None) -> Any:
        """The table of contents with a reader for each segment, or None if it is still `known`."""
        while (latest := self._storage.latest_generation()) != known:
            try:
                toc, opened = self._storage.read_commit(latest), self._readers
                self._readers = readers = {
                    name: opened.get(name) or SegmentReader(self._folder, segment)
                    for segment in toc.segments
                    if (name := segment.segment_id())
                }
                return toc, list(readers.values())
            except FileNotFoundError:
                # A newer commit may have removed this one's files meanwhile.
                if self._storage.latest_generation() == latest:
                    raise
        return None


def _to_rewrite(sizes: dict[Any, int], added: int) -> list[Any]:
    """Segments to fold into the new one: the half-deleted, and several of about one size.

    Their pages are read from the store again, which is quicker than Whoosh's own merging.
    """
    chosen = [each for each in sizes if 2 * each.doc_count() < each.doc_count_all()]
    rest = sorted((each for each in sizes if each not in chosen), key=sizes.__getitem__)
    for count in range(len(rest), _MERGED_SEGMENTS - 1, -1):
        total = sum(sizes[each] for each in rest[:count]) + added
        if 4 * sizes[rest[count - 1]] <= total <= _LARGEST_MERGE:
            return chosen + rest[:count]
    return chosen
