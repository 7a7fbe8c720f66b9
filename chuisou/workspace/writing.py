"""The right to change a workspace, and keeping its index in sync while one does."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.files import file_lock
from chuisou.index.left_out import report_left_out
from chuisou.ingest.firms import are_firms_due, update_firms, were_firms_derived
from chuisou.ingest.stats import RunStats
from chuisou.messages import Message
from chuisou.settings import Settings
from chuisou.store import Store, Transaction
from chuisou.workspace.contents import Contents
from chuisou.workspace.rules import Rules

_LONGEST_OUTAGE = 600


@contextmanager
def sole_writer(folder: Path, *, is_shared: bool = False) -> Iterator[None]:
    """In a shared store any number may write, since the database makes them take turns."""
    with ExitStack() as locks:
        if not is_shared and not locks.enter_context(
            file_lock(folder / ".writer.lock", wait=False)
        ):
            (folder / ".writer.lock").open("ab").close()  # If it is read-only, say that instead.
            raise WorkspaceError(Message("workspace_is_busy", folder=folder))
        # This keeps searches from indexing. One may be at it now; wait for that.
        locks.enter_context(file_lock(folder / ".index.lock", wait=not is_shared))
        yield


def sync_if_idle(folder: Path, contents: Contents, settings: Settings) -> None:
    """Unless a writer is at work, or the folder is read-only."""
    with file_lock(folder / ".index.lock", wait=False) as is_idle:
        if is_idle:
            contents.sync(settings, wait=False)
    derive_firms_if_idle(folder, contents.store)


def derive_firms_if_idle(folder: Path, store: Store) -> None:
    """After an upgrade or a kill. In a shared store, another machine's run may just be going on."""
    with store.reading() as transaction:
        if not are_firms_due(transaction) or (store.is_shared and were_firms_derived(transaction)):
            return
    with file_lock(folder / ".index.lock", wait=False) as is_idle:
        if is_idle:
            with suppress(WorkspaceError), store.writing() as transaction:  # It may be read-only.
                update_firms(transaction)


def adopt_rules(store: Store, rules: Rules) -> bool:
    """Returns whether the stored verdicts were reached under these very rules."""
    digest = rules.digest
    with store.writing() as transaction:
        is_unused = not transaction.pages.revision() and not _has_workers(store, transaction)
        verdicts_stand = is_unused or transaction.metadata("rules") == digest
        if store.is_shared and not verdicts_stand:
            raise WorkspaceError(Message("worker_has_other_rules", store=store.name))
        transaction.set_metadata("rules", digest if verdicts_stand else "")
    store.expected_rules = digest if store.is_shared else ""
    return verdicts_stand


def _has_workers(store: Store, transaction: Transaction) -> bool:
    if not store.is_shared:
        return False
    from chuisou.store.leases import Leases

    return Leases(transaction.session).workers() > 0


@contextmanager
def indexing(
    folder: Path,
    contents: Contents,
    settings: Settings,
    rules: Rules,
    stats: RunStats,
    *,
    much: bool,
) -> Iterator[None]:
    """Pages are stored whether or not an index server answers."""
    from chuisou.workspace.indexer import background_indexer

    wait = not contents.store.is_shared
    try:
        if contents.store.is_empty() or contents.is_outdated(settings, rules):
            with contents.index.changing(wait=wait) as is_mine:
                if is_mine:
                    contents.rebuild(settings, rules)
        contents.sync(settings, wait=wait)
    except UnavailableError as error:
        stats.announce(Message("index_will_catch_up", error=error))
    with background_indexer(folder, at_once=much):
        yield
    try:
        contents.sync(settings, wait=wait)
    except UnavailableError as error:
        stats.notes.append(Message("next_command_will_index", error=error))
    stats.notes += report_left_out(contents.store)


def despite_outages(store: Store, stats: RunStats, work: Callable[[], None]) -> None:
    """Start the work again whenever the store comes back."""
    while True:
        try:
            return work()
        except UnavailableError as error:
            stats.announce(
                Message("waiting_for_the_store", error=error, minutes=_LONGEST_OUTAGE // 60)
            )
        deadline = time.monotonic() + _LONGEST_OUTAGE
        while True:
            time.sleep(1)
            try:
                store.is_empty()
                break
            except UnavailableError:
                if time.monotonic() > deadline:
                    raise
