"""All that differs between SQLite and PostgreSQL: connecting, locking, and naming faults."""

import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import Any, Protocol

import sqlalchemy as sa

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.files import file_lock, is_writable, stamp
from chuisou.messages import Message, english

_LONGEST_STALL = 60
"""In seconds, for a worker that holds a lock in PostgreSQL."""

_RULES = "SELECT value FROM metadata WHERE name = 'rules'"
_BEGIN_CHANGING = "BEGIN ISOLATION LEVEL READ COMMITTED"  # To see what was done during the wait.
# Amid a batch of rows a session does not count as idle, so no timeout of the server's ends it.
_END_STALLED_WRITER = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE backend_xid = (SELECT xmax FROM metadata WHERE name = 'rules')
    AND state = 'active' AND wait_event = 'ClientRead'
    AND state_change < now() - make_interval(secs => %s)
"""
_KEEPALIVES = {"keepalives_idle": "20", "keepalives_interval": "10", "keepalives_count": "4"}


class Backend(Protocol):
    """What a `Store` needs of its database."""

    name: str
    """For messages. It holds no password."""
    engine: sa.Engine
    is_shared: bool
    begin_reading: str
    begin_migrating: str

    def begin_writing(self, cursor: Any) -> str:
        """Wait for the writers' lock. Returns the rules that the pages were judged by."""

    def tune_for_hits(self, cursor: Any) -> None:
        """Once for each connection that searches use."""

    def pipelined(self, cursor: Any) -> AbstractContextManager[object]:
        """Within it, a statement is sent without waiting for the answer to the last."""

    def explain(self, error: BaseException | None) -> WorkspaceError | None:
        """None unless the error is the world's doing, such as a full disk."""

    def size(self) -> int: ...

    def vacuum(self, cursor: Any) -> None: ...

    def is_replaced(self) -> bool:
        """Whether open connections lead to another database than a new one would."""

    def index_lock(self, *, wait: bool) -> AbstractContextManager[bool]: ...


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host, so the server of a Windows share is written as part of the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


class _Unlocked(sqlite3.Connection):
    """Reads a file with no locks, which gives wrong rows if its owner writes meanwhile."""

    def __init__(self, path: Path, **options: Any) -> None:
        self._path, self._changed = path, path.stat().st_mtime_ns
        super().__init__(f"{sqlite_uri(path)}?immutable=1", uri=True, **options)

    def commit(self) -> None:
        if self._path.stat().st_mtime_ns != self._changed:
            raise sqlite3.OperationalError(english("store_changed_while_read"))
        super().commit()


class Sqlite:
    """One file, with one writer at a time and readers who never wait."""

    is_shared = False
    begin_reading = "BEGIN DEFERRED"
    begin_migrating = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        if sqlite3.sqlite_version_info < (3, 26):
            raise WorkspaceError(Message("sqlite_is_too_old", version=sqlite3.sqlite_version))
        self._path = path.resolve()  # The log lies beside the target of a link.
        self._log = Path(f"{self._path}-wal")
        self._inode: int | None = None
        self._is_read_only = not is_writable(self._path.parent)
        # Another user may write at any time, so a read-only connection serves one transaction.
        pool: dict[str, Any] = (
            {"poolclass": sa.NullPool}
            if self._is_read_only
            else {"poolclass": sa.QueuePool, "pool_size": 16, "max_overflow": -1}
        )
        self.engine = sa.create_engine(
            "sqlite://", creator=self._connect, paramstyle="named", **pool
        )

    def begin_writing(self, cursor: Any) -> str:
        cursor.execute("BEGIN IMMEDIATE")
        return str(cursor.execute(_RULES).fetchone()[0])

    def tune_for_hits(self, cursor: Any) -> None:
        # A third quicker, and a writer would swell. Windows cannot shorten a mapped file, so there
        # erased text would stay at its end.
        cursor.execute(f"PRAGMA mmap_size = {0 if sys.platform == 'win32' else 1 << 30}")

    def pipelined(self, cursor: Any) -> AbstractContextManager[object]:
        return nullcontext()

    def explain(self, error: BaseException | None) -> WorkspaceError | None:
        if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
            return None
        if "I/O" in str(error):
            return WorkspaceError(Message("store_may_lack_room", store=self.name, why=str(error)))
        return WorkspaceError(Message("cannot_use_store", store=self.name, why=str(error)))

    def size(self) -> int:
        return sum(file.stat().st_size for file in (self._path, self._log) if file.exists())

    def vacuum(self, cursor: Any) -> None:
        cursor.execute("VACUUM")
        is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise WorkspaceError(Message("erased_text_may_remain", store=self.name))

    def is_replaced(self) -> bool:
        return self._inode != (stamp(self._path) or [None])[0]

    def index_lock(self, *, wait: bool) -> AbstractContextManager[bool]:
        return file_lock(Path(self.name).with_name(".engine.lock"), wait=wait)

    def _connect(self) -> sqlite3.Connection:
        # A reader must otherwise create the files of the write-ahead log, if no writer has.
        is_at_rest = self._is_read_only and self._path.exists() and not self._log.exists()
        connection = (_Unlocked if is_at_rest else sqlite3.Connection)(
            self._path,
            check_same_thread=False,
            isolation_level=None,  # Left to itself, it would begin only at the first write.
        )
        connection.execute("PRAGMA busy_timeout = 30000")
        # Readers do not wait for a crawl, and a commit outlives a killed process without an fsync.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA wal_autocheckpoint = 8192")  # Each checkpoint does fsync.
        # Or the log keeps its greatest size for as long as anyone has the store open.
        connection.execute("PRAGMA journal_size_limit = 67108864")
        connection.execute("PRAGMA cache_size = -32768")
        self._inode = self._inode or self._path.stat().st_ino
        return connection


class Postgres:
    """A server that any number of workers share."""

    is_shared = True
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_migrating = (
        f"{_BEGIN_CHANGING}; SELECT pg_advisory_xact_lock(hashtext('chuisou migration'))"
    )

    def __init__(self, address: str) -> None:
        try:
            import psycopg
        except ModuleNotFoundError:
            raise WorkspaceError(Message("postgresql_needs_its_extra")) from None
        self._driver = psycopg
        url = sa.make_url(address).set(drivername="postgresql+psycopg")
        if any(":" in key[2:] for key in url.normalized_query.get("sslkey", ())):
            raise WorkspaceError(Message("sslkey_names_an_engine"))
        self.name = sa.URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database
        ).render_as_string()
        patience = {"connect_timeout": "10", "tcp_user_timeout": "60000", **_KEEPALIVES}
        self.engine = sa.create_engine(
            url.set(query={**patience, **url.query, "client_encoding": "utf8"}),
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=True,
            max_overflow=-1,
        )
        sa.event.listen(self.engine, "connect", self._prepare)

    def begin_writing(self, cursor: Any) -> str:
        """A worker that freezes or is cut off while it holds the lock is thrown out."""
        while True:
            cursor.execute(
                f"{_BEGIN_CHANGING}; SET LOCAL lock_timeout = '{_LONGEST_STALL / 4}s'; "
                f"SET LOCAL idle_in_transaction_session_timeout = '{_LONGEST_STALL}s'"
            )
            try:
                cursor.execute(
                    f"SELECT value, set_config('lock_timeout', '0', true) "
                    f"FROM ({_RULES} FOR UPDATE) AS turn"
                )
                return str(cursor.fetchone()[0])
            except self._driver.errors.LockNotAvailable:
                cursor.connection.rollback()
                cursor.execute(_END_STALLED_WRITER, [_LONGEST_STALL])

    def tune_for_hits(self, cursor: Any) -> None:
        pass

    def pipelined(self, cursor: Any) -> AbstractContextManager[object]:
        pipeline: AbstractContextManager[object] = cursor.connection.pipeline()
        return pipeline

    def explain(self, error: BaseException | None) -> WorkspaceError | None:
        errors = self._driver.errors
        if not isinstance(error, errors.Error):
            return None
        cause = str(error).partition("\n")[0].rstrip(".")
        if error.sqlstate:
            is_away = error.sqlstate.startswith(("08", "57P", "25P03"))
        else:  # It is the driver's own.
            is_away = isinstance(error, errors.OperationalError)
        kind = UnavailableError if is_away else WorkspaceError
        return kind(Message("cannot_use_store", store=self.name, why=cause))

    def size(self) -> int:
        with self.engine.connect() as connection:
            return int(connection.scalar(sa.text("SELECT pg_database_size(current_database())")))

    def vacuum(self, cursor: Any) -> None:
        """VACUUM FULL would stop every search, and the server's log would still hold the rows."""
        cursor.execute("VACUUM bodies, responses, versions, texts, own_texts, imprints")
        cursor.execute("VACUUM profiles, firms, seller_pages")

    def is_replaced(self) -> bool:
        return False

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

    def _prepare(self, connection: Any, _: object) -> None:
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):  # The second stores bytes as they come.
            raise WorkspaceError(
                Message("database_is_not_utf8", store=self.name, encoding=encoding)
            )
        # The server must notice a lost client too, or it keeps that client's locks for hours.
        changes = [f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()]
        changes.append(f"SET tcp_user_timeout = '{_LONGEST_STALL}s'")
        # A plan that was made while a table was small would go on reading all of it as it grows.
        connection.execute("; ".join([*changes, "SET enable_seqscan = off", "SET jit = off"]))
