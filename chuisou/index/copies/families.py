"""Which page each copy repeats, kept in memory between searches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from chuisou.store import Store
from chuisou.store.copies import Copy, all_copies
from chuisou.store.pages import Wording


class Copies:
    """Those that an index holds, by key. Searches share this until the index changes."""

    def __init__(self, copies: Iterable[Copy]) -> None:
        self.by_key = {copy.key: copy for copy in copies}
        self.keys = frozenset(self.by_key)
        self.outdated = frozenset(key for key, it in self.by_key.items() if it.is_outdated)

    def others_than(self, key: int) -> int:
        """How many other pages have this one's text."""
        return self._sizes[copy.original if (copy := self.by_key.get(key)) else key]

    @cached_property
    def _sizes(self) -> Counter[int]:
        return Counter(copy.original for copy in self.by_key.values())

    @cached_property
    def elsewhere(self) -> frozenset[int]:
        """Those of another owner than their originals."""
        return frozenset(key for key, it in self.by_key.items() if it.lead != it.original)

    @cached_property
    def followers(self) -> dict[int, list[int]]:
        """For a page, the later ones of its owner that have its text."""
        found = defaultdict(list)
        for key, copy in self.by_key.items():
            if copy.lead != key:
                found[copy.lead].append(key)
        return dict(found)


class CopyCache:
    """Threads may share one. A workspace without copies pays one look-up for each commit."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: tuple[object, str, Copies | None] | None = None

    def at(self, commit: object, revision: int) -> Copies | None:
        """For a commit of the index, which has seen this revision. None if the store has none."""
        if (known := self._known) == (commit, "", None):
            return None
        with self._store.reading() as transaction:
            firms = transaction.metadata("firms")  # Sellers become known with no new revision.
            if known and known[:2] == (commit, firms):
                return known[2]
            stored = all_copies(transaction.session)
        copies = Copies(it for it in stored if it.revision <= revision) if stored else None
        self._known = commit, firms if copies else "", copies
        return copies

    def wordings(self, keys: Sequence[int]) -> Iterator[Wording]:
        with self._store.reading() as transaction:
            yield from transaction.pages.wordings(keys)
