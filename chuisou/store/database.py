"""Opening the store, keeping its format current, and transactions."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.messages import Message
from chuisou.store.archive import Archive
from chuisou.store.backends import Backend, Postgres, Sqlite
from chuisou.store.firms import Firms
from chuisou.store.frontier import Frontier
from chuisou.store.history import History
from chuisou.store.migrating import create, upgrade
from chuisou.store.own_texts import OwnTexts
from chuisou.store.pages import Pages
from chuisou.store.pictures import Pictures
from chuisou.store.products import Products
from chuisou.store.schema import FIRST_FORMAT, FORMAT, metadata
from chuisou.store.session import Session
from chuisou.store.setbacks import Setbacks
from chuisou.store.statistics import Statistics

_METADATA = sa.select(metadata.c.value).where(metadata.c.name == sa.bindparam("key"))
_SET_METADATA = metadata.update().where(metadata.c.name == sa.bindparam("key"))


class Transaction:
    """One consistent view of the store. All that is written through it commits, or none."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.archive = Archive(session)
        self.pages = Pages(session)
        self.history = History(session, self.archive)
        self.own_texts = OwnTexts(session)
        self.pictures = Pictures(session)
        self.products = Products(session)
        self.firms = Firms(session)
        self.setbacks = Setbacks(session)
        self.frontier = Frontier(session)
        self.statistics = Statistics(session)

    def metadata(self, name: str) -> str:
        return self.session.value(_METADATA, {"key": name}) or ""

    def set_metadata(self, name: str, value: str) -> None:
        if self.session.rows(_METADATA, {"key": name}):
            self.session.run(_SET_METADATA, {"key": name, "value": value})
        else:
            self.session.run(metadata.insert(), {"name": name, "value": value})


class Store:
    """A workspace's database, upgraded to today's format on opening. Threads may share one."""

    def __init__(self, place: Path | str) -> None:
        """A SQLite file, or the URL of a PostgreSQL database."""
        self._backend: Backend = Sqlite(place) if isinstance(place, Path) else Postgres(place)
        self.name, self.is_shared = self._backend.name, self._backend.is_shared
        self.expected_rules = ""
        """Once set, writing is refused if another command has judged the pages by other rules."""
        try:
            with self._explained():
                self._migrate()
            self.identity = self._read_identity()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self, *, for_hits: bool = False) -> Iterator[Transaction]:
        with self._cursor(for_hits) as cursor:
            cursor.execute(self._backend.begin_reading)
            yield Transaction(self._session(cursor))

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Writers take turns. So each sees all earlier verdicts, and revisions commit in order."""
        with self._cursor() as cursor:
            rules = self._backend.begin_writing(cursor)
            if self.expected_rules not in ("", rules):
                raise WorkspaceError(Message("rules_changed_under_worker", store=self.name))
            yield Transaction(session := self._session(cursor))
            session.flush()

    @contextmanager
    def index_lock(self, *, wait: bool) -> Iterator[bool]:
        """The right to change an index that all users of this store share."""
        with self._explained(), self._backend.index_lock(wait=wait) as is_mine:
            yield is_mine

    def is_empty(self) -> bool:
        with self.reading() as transaction:
            return not transaction.pages.revision()

    def size(self) -> int:
        with self._explained():
            return self._backend.size()

    def vacuum_if_due(self) -> None:
        """After an erasure, leave no trace of it in the database's files, as far as that allows."""
        with self.reading() as transaction:
            if (erased := transaction.metadata("erased")) == transaction.metadata("vacuumed"):
                return
        with self._cursor() as cursor:
            self._backend.vacuum(cursor)
        with self.writing() as transaction:
            transaction.set_metadata("vacuumed", erased)

    def is_replaced(self) -> bool:
        """Whether it has been deleted since it was opened, and perhaps made anew."""
        try:
            return self._backend.is_replaced() or self._read_identity() != self.identity
        except UnavailableError:
            raise
        except WorkspaceError:  # Opening it again makes its tables, or names the fault.
            return True

    def close(self) -> None:
        self._backend.engine.dispose()

    def _session(self, cursor: Any) -> Session:
        return Session(cursor, self._backend.engine.dialect, self._backend.pipelined)

    @contextmanager
    def _cursor(self, for_hits: bool = False) -> Iterator[Any]:
        with self._explained(), closing(self._backend.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            if for_hits and not connection.info.get("is_tuned"):
                self._backend.tune_for_hits(cursor)
                connection.info["is_tuned"] = True
            yield cursor
            connection.commit()  # Without it, the pool rolls back.

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
            if explained := self._backend.explain(cause):
                raise explained from error
            raise

    def _read_identity(self) -> str:
        with self.reading() as transaction:
            return transaction.metadata("identity")

    def _migrate(self) -> None:
        with self._backend.engine.connect() as connection:
            if self._format(connection) == FORMAT:
                return
            connection.exec_driver_sql(self._backend.begin_migrating)
            if self._format(connection):
                upgrade(connection)
            else:
                create(connection)
            connection.commit()

    def _format(self, connection: sa.Connection) -> int:
        if not sa.inspect(connection).has_table("alembic_version"):
            return 0
        stored = str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))
        if not stored.isdecimal() or int(stored) > FORMAT:
            raise WorkspaceError(
                Message("store_is_too_new", store=self.name, stored=stored, known=FORMAT)
            )
        if int(stored) < FIRST_FORMAT:
            raise WorkspaceError(Message("store_is_too_old", store=self.name, stored=stored))
        return int(stored)


class Batch:
    """Many small steps in one transaction, since a commit costs more than a step."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stack = ExitStack()
        self._transaction: Transaction | None = None
        self._is_writing = False
        self._deferred: list[Callable[[Transaction], None]] = []

    @contextmanager
    def step(self) -> Iterator[Transaction]:
        """A step that fails takes back all since the last commit, so none is ever half done."""
        if not self._is_writing:
            self.commit()
            self._is_writing = True
        with self._joined(self._store.writing) as transaction:
            deferred, self._deferred = self._deferred, []
            for write in deferred:
                write(transaction)
            yield transaction

    def defer(self, write: Callable[[Transaction], None]) -> None:
        """It goes before the next step, and so takes no turn at the writers' lock of its own."""
        self._deferred.append(write)

    def look(self) -> AbstractContextManager[Transaction]:
        """A step that only reads. It sees the earlier ones, and does not take the writers' lock."""
        self._is_writing &= self._transaction is not None
        return self._joined(self._store.reading)

    def commit(self) -> None:
        self._transaction, self._is_writing = None, False
        self._stack.close()

    @contextmanager
    def _joined(
        self, begin: Callable[[], AbstractContextManager[Transaction]]
    ) -> Iterator[Transaction]:
        transaction = self._transaction or self._stack.enter_context(begin())
        self._transaction = None
        with self._stack as stack:
            yield transaction
            self._stack, self._transaction = stack.pop_all(), transaction
