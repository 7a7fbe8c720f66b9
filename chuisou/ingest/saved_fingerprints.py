"""The sorted table of fingerprints as a file, which all the workers of a folder map.

So none has a copy of its own, and none reads them all from the store when it starts. The file is
named for the store's revision. It only saves time and memory, and may be deleted at any moment.
"""

import struct
from contextlib import AbstractContextManager, suppress
from itertools import accumulate, pairwise
from pathlib import Path

from chuisou.dedup.lookup import FingerprintIndex
from chuisou.dedup.probing import Table
from chuisou.files import file_lock, read_checked, write_checked
from chuisou.store import Pages

_NAME = "fingerprints"
_LENGTHS = struct.Struct(f"<{len(Table._fields)}q")
_CHANGES_CHECKED = 200


class SavedFingerprints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, snapshot: Pages, *, after: int) -> tuple[FingerprintIndex, int] | None:
        """The latest that is of this store, and later than a revision, with its own."""
        for revision, path in sorted(self._files().items(), reverse=True):
            if after < revision <= snapshot.revision() and (data := read_checked(path)):
                numbers = data[_LENGTHS.size :].cast("i")
                bounds = pairwise(accumulate(_LENGTHS.unpack_from(data), initial=0))
                index = FingerprintIndex(Table(*(numbers[start:end] for start, end in bounds)))
                # A store that was restored from a backup gives the same revisions to other changes.
                latest = snapshot.last_fingerprints(revision, _CHANGES_CHECKED)
                if latest and all(index.get(key) == fingerprint for key, fingerprint in latest):
                    return index, revision
        return None

    def saving(self) -> AbstractContextManager[bool]:
        """Gives False while another worker is at it."""
        return file_lock(self._folder / f".{_NAME}.lock", wait=False)

    def save(self, table: Table, revision: int) -> None:
        path = self._folder / f"{_NAME}-{revision}.table"
        with suppress(OSError):
            write_checked(path, _LENGTHS.pack(*map(len, table)), *table)
            self.discard(but=path)

    def discard(self, but: Path | None = None) -> None:
        for path in self._files().values():
            with suppress(OSError):  # Windows keeps one for as long as a worker maps it.
                if path != but:
                    path.unlink()

    def _files(self) -> dict[int, Path]:
        names = ((it.stem.partition("-")[2], it) for it in self._folder.glob(f"{_NAME}-*.table"))
        return {int(revision): path for revision, path in names if revision.isdecimal()}
