"""Opening the store, keeping its format current, and transactions."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import ExceptionContext

from chuisou.errors import WorkspaceError
from chuisou.store.frontier import Frontier
from chuisou.store.pages import Pages
from chuisou.store.schema import FORMAT, facts
from chuisou.store.statistics import Statistics


class Transaction:
    """One consistent view of the store. All that is written through it commits, or none."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.pages = Pages(connection)
        self.frontier = Frontier(connection)
        self.statistics = Statistics(connection)

    def fact(self, name: str) -> str:
        return self._connection.scalar(sa.select(facts.c.value).where(facts.c.name == name)) or ""

    def set_fact(self, name: str, value: str) -> None:
        self._connection.execute(facts.delete().where(facts.c.name == name))
        self._connection.execute(facts.insert(), {"name": name, "value": value})


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)), max_overflow=-1
        )
        sa.event.listen(self._engine, "connect", _configure)
        sa.event.listen(self._engine, "handle_error", self._explain)
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self._begin("DEFERRED") as connection:
            yield Transaction(connection)

    def size(self) -> int:
        files = (self.path, self.path.with_name(self.path.name + "-wal"))
        return sum(file.stat().st_size for file in files if file.exists())

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _begin(self, kind: str) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            # Left to itself, sqlite3 would begin only at the first write of a row.
            connection.exec_driver_sql(f"BEGIN {kind}")
            yield connection

    def _migrate(self) -> None:
        with self._begin("DEFERRED") as connection:
            if self._format(connection) == FORMAT:
                return
        from alembic import command, config

        with self._begin("IMMEDIATE") as connection:
            is_new = self._format(connection) == 0
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "chuisou.store:migrations")
            command.upgrade(settings, "head")
            if is_new:
                Transaction(connection).set_fact("identity", uuid.uuid4().hex)

    def _format(self, connection: sa.Connection) -> int:
        if not sa.inspect(connection).has_table("alembic_version"):
            return 0
        stored = str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))
        if not stored.isdecimal() or int(stored) > FORMAT:
            raise WorkspaceError(
                f"{self.path} has format {stored}, and this Chuisou knows formats up to {FORMAT}. "
                "It was written by a newer version: upgrade Chuisou to open it."
            )
        return int(stored)

    def _explain(self, context: ExceptionContext) -> None:
        error = context.original_exception
        # These two are the world's doing: a full disk, a damaged file. Their subclasses are ours.
        if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
            raise WorkspaceError(f"Cannot use the store {self.path}: {error}.")


class Batch:
    """Many small steps in one transaction, since a commit costs more than a step."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stack = ExitStack()
        self._transaction: Transaction | None = None

    @contextmanager
    def step(self) -> Iterator[Transaction]:
        """A step that fails takes back all since the last commit, so none is ever half done."""
        transaction = self._transaction or self._stack.enter_context(self._store.transaction())
        self._transaction = None
        with self._stack as stack:
            yield transaction
            self._stack, self._transaction = stack.pop_all(), transaction

    def commit(self) -> None:
        self._transaction = None
        self._stack.close()


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA busy_timeout = 30000")
    # Readers do not wait for a crawl, and a commit outlives a killed process without an fsync.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA wal_autocheckpoint = 8192")  # Each checkpoint does fsync.
    connection.execute("PRAGMA cache_size = -32768")
