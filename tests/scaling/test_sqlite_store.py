"""SQLite's write-ahead log, and what goes with it."""

import os
from contextlib import ExitStack, closing

import pytest

from chuisou.errors import WorkspaceError
from chuisou.store import QueuedLink, State, Store


def write(store, value):
    with store.writing() as transaction:
        transaction.set_metadata("note", value)


@pytest.fixture
def path(tmp_path):
    with closing(Store(tmp_path / "store.sqlite")) as store:
        write(store, "first")
    return tmp_path / "store.sqlite"


@pytest.fixture
def read_only(monkeypatch):
    def open_store(path):
        with monkeypatch.context() as patch:  # Permissions do not bind root.
            patch.setattr("os.access", lambda *_: False)
            return Store(path)

    return open_store


def test_the_log_shrinks_after_a_large_change_while_the_store_stays_open(path):
    with closing(Store(path)) as store:
        write(store, "x" * 80_000_000)
        with store.writing() as transaction:
            transaction.set_metadata("other", "")
        assert path.with_name("store.sqlite-wal").stat().st_size < 70_000_000


def test_a_reader_without_locks_is_told_if_the_file_changed_under_it(path, read_only):
    os.utime(path, (0, 0))
    with ExitStack() as reading:
        assert reading.enter_context(read_only(path).reading()).metadata("note") == "first"
        with closing(Store(path)) as owner:
            write(owner, "second")
        with pytest.raises(WorkspaceError, match="changed while"):
            reading.close()


def test_a_read_only_link_to_a_store_leads_to_its_log_too(path, read_only):
    (link := path.with_name("link")).symlink_to(path)
    with closing(Store(path)) as owner:
        write(owner, "second")
        with read_only(link).reading() as transaction:
            assert transaction.metadata("note") == "second"


def test_links_of_equal_priority_come_in_the_order_found(path):
    with closing(Store(path)) as store, store.writing() as transaction:
        links = [QueuedLink(url, "h", "", priority=url == "c") for url in "dbca"]
        transaction.frontier.add(links, State.QUEUED)
        assert [link.url for link in transaction.frontier.best(State.QUEUED, "h", "", 4)] == [
            *"cdba"
        ]
