"""All that differs between SQLite and PostgreSQL: connecting, locking, and naming faults."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.files import file_lock

_LONGEST_STALL = "60s"


class Backend(Protocol):
    name: str
    """For messages. It holds no password."""
    engine: sa.Engine
    is_shared: bool
    begin_reading: str
    begin_writing: str
    begin_migrating: str
    tune_for_hits: str

    def explain(self, error: BaseException | None) -> WorkspaceError | None:
        """None unless the error is the world's doing, such as a full disk."""

    def size(self) -> int: ...

    def index_lock(self, *, wait: bool) -> AbstractContextManager[bool]: ...


class Sqlite:
    is_shared = False
    begin_reading = "BEGIN DEFERRED"
    begin_writing = begin_migrating = "BEGIN IMMEDIATE"
    tune_for_hits = "PRAGMA mmap_size = 1073741824"  # A third quicker, and a writer would swell.

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        if sqlite3.sqlite_version_info < (3, 35):
            raise WorkspaceError(
                f"Chuisou needs SQLite 3.35; this Python has {sqlite3.sqlite_version}."
            )
        self._path = path.absolute()
        self._is_read_only = not os.access(path.parent, os.W_OK)
        # Another user may write at any time, so a read-only connection serves one transaction.
        pool: dict[str, Any] = (
            {"poolclass": sa.NullPool}
            if self._is_read_only
            else {"poolclass": sa.QueuePool, "pool_size": 16, "max_overflow": -1}
        )
        self.engine = sa.create_engine(
            "sqlite://", creator=self._connect, paramstyle="named", **pool
        )

    def explain(self, error: BaseException | None) -> WorkspaceError | None:
        if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
            return None
        hint = " The disk may be full." * ("I/O" in str(error))
        return WorkspaceError(f"Cannot use the store {self.name}: {error}.{hint}")

    def size(self) -> int:
        files = map(Path, (self.name, f"{self.name}-wal"))
        return sum(file.stat().st_size for file in files if file.exists())

    def index_lock(self, *, wait: bool) -> AbstractContextManager[bool]:
        return file_lock(Path(self.name).with_name(".engine.lock"), wait=wait)

    def _connect(self) -> sqlite3.Connection:
        # A reader must otherwise create the files of the write-ahead log, if no writer has.
        is_at_rest = self._is_read_only and not Path(f"{self._path}-wal").exists()
        connection = sqlite3.connect(
            f"{self._path.as_uri()}?immutable=1" if is_at_rest else self._path,
            uri=is_at_rest,
            check_same_thread=False,
            isolation_level=None,  # Left to itself, it would begin only at the first write.
        )
        connection.execute("PRAGMA busy_timeout = 30000")
        # Readers do not wait for a crawl, and a commit outlives a killed process without an fsync.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA wal_autocheckpoint = 8192")  # Each checkpoint does fsync.
        connection.execute("PRAGMA cache_size = -32768")
        return connection


class Postgres:
    is_shared = True
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # A worker that freezes or is cut off while it holds the writers' lock is thrown out.
    begin_writing = (
        "BEGIN ISOLATION LEVEL READ COMMITTED; "
        f"SET LOCAL idle_in_transaction_session_timeout = '{_LONGEST_STALL}'"
    )
    tune_for_hits = "SET jit = off"  # A compiler has nothing to gain on ten rows.
    begin_migrating = "BEGIN; SELECT pg_advisory_xact_lock(hashtext('chuisou migration'))"

    def __init__(self, address: str) -> None:
        try:
            import psycopg
        except ModuleNotFoundError:
            raise WorkspaceError(
                "A PostgreSQL store needs the extra `postgresql`: pip install '.[postgresql]'."
            ) from None
        self._driver = psycopg
        url = sa.make_url(address).set(drivername="postgresql+psycopg")
        self.name = sa.URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database
        ).render_as_string()
        patience = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "60000"}
        self.engine = sa.create_engine(
            url.set(query={**patience, **url.query, "client_encoding": "utf8"}),
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=True,
            max_overflow=-1,
        )

    def explain(self, error: BaseException | None) -> WorkspaceError | None:
        errors = self._driver.errors
        if not isinstance(error, errors.Error):
            return None
        cause = str(error).partition("\n")[0].rstrip(".")
        # No state at all, or one of these classes: the connection is gone.
        is_away = (error.sqlstate or "08").startswith(("08", "57P", "25P03"))
        kind = UnavailableError if is_away else WorkspaceError
        return kind(f"Cannot use the store {self.name}: {cause}.")

    def size(self) -> int:
        with self.engine.connect() as connection:
            return int(connection.scalar(sa.text("SELECT pg_database_size(current_database())")))

    @contextmanager
    def index_lock(self, *, wait: bool) -> Iterator[bool]:
        take = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
        connection = self.engine.raw_connection()
        try:
            cursor = connection.cursor()
            cursor.execute(f"SELECT {take}(hashtext('chuisou index'))")
            is_mine = cursor.fetchall()[0][0] is not False
            if is_mine:
                connection.detach()  # The lock ends with the connection, whatever has happened.
            yield is_mine
        finally:
            connection.close()
