"""What finding copies needs of the kept pages, in step with the store."""

from collections.abc import Iterator
from dataclasses import dataclass

from chuisou.dedup import Originals
from chuisou.dedup.lists import Lists
from chuisou.dedup.lookup import FingerprintIndex, most_unsorted
from chuisou.ingest.saved_fingerprints import SavedFingerprints
from chuisou.store import Pages

_CHANGES_AT_ONCE = 10_000


@dataclass(slots=True)
class KeptPages:
    """As of a revision of the store."""

    originals: Originals
    lists: Lists
    revision: int
    saved: SavedFingerprints
    saved_revision: int = 0
    """Only the fingerprints of later ones need be in this process's own memory."""

    @classmethod
    def of(cls, snapshot: Pages, originals: Originals, saved: SavedFingerprints) -> "KeptPages":
        kept = cls(originals, Lists(snapshot.lists()), snapshot.revision(), saved)
        if not kept._take_saved(snapshot):
            originals.index = FingerprintIndex.of(snapshot.fingerprints())
        return kept

    def remove(self, key: int) -> None:
        self.originals.remove(key)
        self.lists.remove(key)

    def sync(self, pages: Pages) -> None:
        """Take in what has been stored without the judge, by this worker or another."""
        for key, fingerprint, items in _changes(pages, self.revision):
            self.remove(key)
            if fingerprint:
                self.originals.index.add(key, fingerprint)
                self.lists.add(key, items)
        self.revision = max(self.revision, pages.revision())

    def share(self, snapshot: Pages) -> None:
        """Of the workers in one folder, the first saves a table and the others take it."""
        if not self._is_much_unsaved():
            return
        with self.saved.saving() as is_mine:
            self._take_saved(snapshot)
            if is_mine and self._is_much_unsaved():
                self.originals.index.sort()
                self.saved.save(self.originals.index.table, self.revision)
                self._take_saved(snapshot)
                self.saved_revision = self.revision  # Or a full disk would be tried at each page.

    def _is_much_unsaved(self) -> bool:
        """It is so well before the index would sort them into a table of its own."""
        most = most_unsorted(len(self.originals.index.table.keys))
        return self.revision - self.saved_revision > 0.75 * most

    def _take_saved(self, snapshot: Pages) -> bool:
        if (found := self.saved.load(snapshot, after=self.saved_revision)) is None:
            return False
        index, self.saved_revision = found
        for key, fingerprint, _ in _changes(snapshot, self.saved_revision):
            index.remove(key)
            if fingerprint:
                index.add(key, fingerprint)
        self.originals.index = index
        return True


def _changes(pages: Pages, revision: int) -> Iterator[tuple[int, bytes | None, bytes]]:
    """The id of each page that has changed since, and if it is kept, its fingerprint and items."""
    while revision < pages.revision():
        changes = pages.changes(revision, _CHANGES_AT_ONCE)
        yield from ((key, None, b"") for _, key, is_kept in changes if not is_kept)
        yield from pages.marks([key for _, key, is_kept in changes if is_kept])
        revision = changes[-1][0]
