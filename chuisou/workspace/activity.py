"""Whether a crawl is running. A killed one leaves nothing behind that says it is."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from chuisou.files import file_lock
from chuisou.store import Store

# Not the writer's lock: a look at that one could turn a starting command away.
_LOCK = ".crawl.lock"


def crawling(folder: Path, store: Store) -> AbstractContextManager[object]:
    """Hold this for as long as a crawl or a refresh runs."""
    return file_lock(folder / _LOCK, wait=not store.is_shared)


def is_crawling(folder: Path, store: Store) -> bool:
    if store.is_shared:  # Its workers may be on other machines.
        from chuisou.store.leases import Leases

        with store.reading() as transaction:
            return Leases(transaction.session).workers() > 0
    if not (folder / _LOCK).exists():  # Locking would make it, and even a folder that was deleted.
        return False
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except OSError as error:  # The folder may be read-only.
        return isinstance(error, Timeout)
