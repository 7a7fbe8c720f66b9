"""What PostgreSQL does otherwise than SQLite, or than a small table would suggest."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.store import QueuedLink, State, Store
from chuisou.store.leases import Leases


@pytest.fixture
def store(database):
    with closing(Store(database)) as opened:
        yield opened


def write(store, name):
    with store.writing() as transaction:
        transaction.set_metadata(name, "written")


def rows_read(transaction, table):
    counts = "seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = :table"
    return transaction.session.value(sa.text(f"SELECT {counts}"), {"table": table})


@pytest.mark.parametrize("moment", ["between statements", "amid many rows"])
def test_a_writer_that_freezes_is_thrown_out(store, monkeypatch, moment):
    monkeypatch.setattr("chuisou.store.backends._LONGEST_STALL", 1)
    frozen, thawed = threading.Event(), threading.Event()

    def freeze():
        frozen.set()
        thawed.wait(60)

    def rows():
        yield [1]
        freeze()
        yield [2]

    def send_rows():
        with store.writing() as transaction:
            if moment == "between statements":
                freeze()
            transaction.session._cursor.executemany("SELECT %s", rows())

    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(send_rows)
        try:
            assert frozen.wait(20)
            pool.submit(write, store, "other").result(10)
        finally:
            thawed.set()
        assert isinstance(stalled.exception(), UnavailableError)


def test_a_slow_writer_is_waited_for(store, monkeypatch):
    monkeypatch.setattr("chuisou.store.backends._LONGEST_STALL", 1)
    with ThreadPoolExecutor() as pool:
        with store.writing() as transaction:
            waiting = pool.submit(write, store, "other")
            transaction.session.run(sa.text("SELECT pg_sleep(1.6)"))
            assert not waiting.done()
        waiting.result(20)


def test_the_server_watches_for_a_client_that_is_cut_off(store):
    """Or the index's lock would outlive its holder by the system's two hours."""
    with store.reading() as transaction:
        assert transaction.session.value(sa.text("SHOW tcp_keepalives_idle")) == "20"


def test_workers_may_start_together_whatever_the_default_isolation(postgresql, store):
    name = postgresql.new_database()
    with store.writing() as transaction:
        change = f"ALTER DATABASE {name} SET default_transaction_isolation = serializable"
        transaction.session.run(sa.text(change))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda url: Store(url).close(), [postgresql.url(name)] * 3))


@pytest.mark.parametrize("encoding", ["LATIN1", "EUC_CN"])
def test_a_database_that_cannot_hold_every_character_is_refused(postgresql, encoding):
    name = postgresql.new_database(f"ENCODING {encoding} TEMPLATE template0")
    with pytest.raises(WorkspaceError, match=f"encoding {encoding}.*UTF8"):
        Store(postgresql.url(name))


def test_a_database_with_no_encoding_holds_any_text(postgresql):
    name = postgresql.new_database("ENCODING SQL_ASCII TEMPLATE template0")
    with closing(Store(postgresql.url(name))) as store, store.writing() as transaction:
        transaction.set_metadata("name", "𠮷田机械")
        assert transaction.metadata("name") == "𠮷田机械"


def test_a_value_that_the_driver_refuses_is_no_outage(store):
    with pytest.raises(WorkspaceError, match="NUL") as refusal:
        write(store, "a\0")
    assert not isinstance(refusal.value, UnavailableError)


def test_no_page_has_a_nul_in_its_url(store):
    with store.reading() as transaction:
        assert transaction.pages.find("a\0") is None


def test_the_best_links_are_found_without_reading_all_their_equals(store):
    with store.writing() as transaction:
        transaction.frontier.add((QueuedLink(str(n), "h", "") for n in range(3000)), State.QUEUED)
        transaction.session.run(sa.text("ANALYZE links"))
        before = rows_read(transaction, "links")
        assert [link.url for link in transaction.frontier.best(State.QUEUED, "h", "", 2)] == [*"01"]
        assert rows_read(transaction, "links") - before < 100


def test_hosts_are_claimed_without_reading_the_finished_ones(store):
    with store.writing() as transaction:
        leases = Leases(transaction.session)
        finished = "SELECT n, NULL, NULL, 0, 0 FROM generate_series(1, 20000) n"
        transaction.session.run(sa.text(f"INSERT INTO hosts {finished}"))
        leases.announce({"orphan": 0})
        leases.claim("dead", 1, -1, 0)
        leases.announce({f"h{n}": n for n in range(1000)})
        transaction.session.run(sa.text("ANALYZE hosts"))
        before = rows_read(transaction, "hosts")
        assert leases.claim("me", 3, 10, 0) == ["orphan", "h999", "h998"]
        assert rows_read(transaction, "hosts") - before < 100
