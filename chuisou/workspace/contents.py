"""A workspace's store and index, opened where its settings say they are."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from chuisou.errors import WorkspaceError
from chuisou.index import Index
from chuisou.index.storage import MANIFEST, FolderStorage, IndexStorage
from chuisou.messages import Message
from chuisou.settings import INDEX_FOLDER, STORE_FILE, Settings
from chuisou.store import Store
from chuisou.workspace.rules import Rules, RulesSummary


def location(settings: Settings) -> tuple[str, ...]:
    """While these stay the same, what is open can stay open."""
    server = (settings.opensearch, settings.opensearch_certificates)
    return settings.store, *(server if settings.engine == "opensearch" else ())


class Contents:
    """The store, opened and upgraded, and the index that derives from it."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder = folder
        self.location = location(settings)
        self.store = _open_store(folder, settings)
        self.index = Index(_storage(folder, settings, self.store), self.store)

    def lag(self) -> int | None:
        """How many revisions the index is behind, or None if it must be built anew."""
        manifest = self.index.manifest()
        with self.store.reading() as transaction:
            latest, erased = transaction.pages.revision(), transaction.metadata("erased")
        if manifest is None or manifest.revision > latest or manifest.erased != erased:
            return None
        return latest - manifest.revision

    def sync(self, settings: Settings, *, wait: bool, linger: Callable[[], bool] = bool) -> None:
        """Bring the index in sync with the store, unless another process is at it."""
        with self.index.changing(wait=wait) as is_mine:
            if is_mine and self.lag() is None:
                self.rebuild(settings, Rules.read(settings, self._folder))
            elif is_mine:
                self.index.catch_up(linger)

    def rebuild(self, settings: Settings, rules: Rules) -> None:
        self.index.rebuild(settings.engine, rules.words, domain_only=rules.domain_only)

    def is_outdated(self, settings: Settings, rules: Rules | RulesSummary) -> bool:
        """Whether the index has another engine, or has missed a reindex that was done elsewhere."""
        if (manifest := self.index.manifest()) is None:
            return False
        with self.store.reading() as transaction:
            are_applied = transaction.metadata("rules") == rules.digest
        return manifest.engine != settings.engine or (
            are_applied and not manifest.is_made_with(rules.words, domain_only=rules.domain_only)
        )

    def close(self) -> None:
        """Both open again when they are next used."""
        self.index.close()
        self.store.close()


def _open_store(folder: Path, settings: Settings) -> Store:
    own = folder / STORE_FILE
    if not settings.store:
        if not own.exists() and (folder / INDEX_FOLDER / MANIFEST).exists():
            raise WorkspaceError(
                Message("store_is_missing", store=own, index=folder / INDEX_FOLDER)
            )
        return Store(own)
    store = Store(settings.store)
    if own.exists() and store.is_empty() and not _is_empty(own):
        store.close()
        raise WorkspaceError(Message("store_is_not_moved_yet", store=store.name, own=own))
    return store


def _is_empty(path: Path) -> bool:
    with closing(Store(path)) as store:
        return store.is_empty()


def _storage(folder: Path, settings: Settings, store: Store) -> IndexStorage:
    if settings.engine != "opensearch":
        return FolderStorage(folder / INDEX_FOLDER)
    from chuisou.index.engines.opensearch.storage import OpenSearchStorage

    certificates = settings.opensearch_certificates
    return OpenSearchStorage(
        settings.opensearch,
        folder / Path(certificates).expanduser() if certificates else None,
        store,
    )
