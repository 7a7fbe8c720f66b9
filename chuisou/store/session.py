"""Running statements. SQLAlchemy writes the SQL for each database, and the driver runs it.

With SQLAlchemy's own execution, `add` takes 1.6 times as long and a crawl 1.3 times.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row: TypeAlias = tuple[Any, ...]
Values: TypeAlias = Mapping[str, Any]

LIMIT = sa.bindparam("limit", type_=sa.Integer)

_MOST_DEFERRED = 1000


class _Among(FunctionElement[Any]):
    pass


@compiles(_Among)
def _in_array(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return "{} = ANY({})".format(*(compiler.process(each, **options) for each in element.clauses))


@compiles(_Among, "sqlite")
def _in_json(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    parts = (compiler.process(each, **options) for each in element.clauses)
    return "{} IN (SELECT value FROM json_each({}))".format(*parts)


def among(column: sa.ColumnElement[Any], values: Iterable[Any] | str) -> sa.ColumnElement[bool]:
    """IN for a list of any length, or for the list that will be given under this name."""
    name, given = (values, None) if isinstance(values, str) else (None, list(values))
    return _Among(column, sa.bindparam(name, given, sa.ARRAY(column.type))).as_comparison(1, 2)


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    json_lists: list[str]
    changes: str
    """The name of the table that it writes to, if any."""

    def bind(self, values: Values) -> dict[str, Any]:
        bound = {**self.constants, **values}
        for name in self.json_lists:
            bound[name] = json.dumps(bound[name])
        return bound


@lru_cache(maxsize=256)
def _compile(statement: sa.ClauseElement, dialect: sa.Dialect, names: tuple[str, ...]) -> _Compiled:
    compiled = statement.compile(dialect=dialect, column_keys=names)
    assert isinstance(compiled, SQLCompiler)
    lists = [name for bind, name in compiled.bind_names.items() if isinstance(bind.type, sa.ARRAY)]
    constants = {name: value for name, value in compiled.params.items() if name not in names}
    changes = statement.table.description if isinstance(statement, sa.UpdateBase) else ""
    return _Compiled(str(compiled), constants, lists if dialect.name == "sqlite" else [], changes)


@cache
def _last_id(table: sa.Table) -> sa.Select[Any]:
    return sa.select(sa.func.max(table.c.id))


class Session:
    """A statement that is built once, outside any function, is also compiled once."""

    def __init__(
        self,
        cursor: Any,
        dialect: sa.Dialect,
        pipelined: Callable[[Any], AbstractContextManager[object]],
    ) -> None:
        self._cursor = cursor
        self._dialect = dialect
        self._pipelined = pipelined
        self._last_ids: dict[sa.Table, int] = {}
        self._deferred: dict[str, dict[str, list[Values]]] = {}  # By table, and then by SQL.
        self._memos: defaultdict[str, dict[Any, Any]] = defaultdict(dict)

    def run(self, statement: sa.ClauseElement, values: Values | None = None) -> None:
        compiled = self._ready(statement, tuple(values or ()))
        self._cursor.execute(compiled.sql, compiled.bind(values or {}))

    def run_each(self, statement: sa.ClauseElement, rows: Sequence[Values]) -> None:
        if rows:
            compiled = self._ready(statement, tuple(rows[0]))
            self._cursor.executemany(compiled.sql, list(map(compiled.bind, rows)))

    def defer(self, statement: sa.ClauseElement, *rows: Values) -> None:
        """Write later, with the others: before the commit, or any statement that names the table.

        The rows of one statement keep their order. That of different statements must not matter.
        """
        if rows:
            compiled = _compile(statement, self._dialect, tuple(rows[0]))
            waiting = self._deferred.setdefault(compiled.changes, {}).setdefault(compiled.sql, [])
            waiting += map(compiled.bind, rows)
            if len(waiting) >= _MOST_DEFERRED:
                self.flush()

    def flush(self, tables: Iterable[str] | None = None) -> None:
        """Send what is deferred for these tables, or for all, in one round trip."""
        if due := list(self._deferred if tables is None else tables):
            with self._pipelined(self._cursor):
                for table in due:
                    for sql, rows in self._deferred.pop(table).items():
                        self._cursor.executemany(sql, rows)

    def memo(self, table: sa.Table) -> dict[Any, Any]:
        """For rows that were read ahead. Any write to the table empties it, but a deferred one."""
        return self._memos[table.name]

    def rows(self, statement: sa.ClauseElement, values: Values | None = None) -> list[Row]:
        self.run(statement, values)
        rows: list[Row] = self._cursor.fetchall()
        return rows

    def batches(self, statement: sa.ClauseElement, size: int) -> Iterator[list[Row]]:
        """Nothing else may run in this session meanwhile."""
        self.run(statement)
        while rows := self._cursor.fetchmany(size):
            yield rows

    def next_id(self, table: sa.Table) -> int:
        """Writers take turns, so a transaction can do the counting."""
        last = self._last_ids.get(table) or self.value(_last_id(table)) or 0
        self._last_ids[table] = last + 1
        return last + 1

    def column(self, statement: sa.ClauseElement, values: Values | None = None) -> list[Any]:
        return [row[0] for row in self.rows(statement, values)]

    def value(self, statement: sa.ClauseElement, values: Values | None = None) -> Any:
        """None if there is no row."""
        return next(iter(self.column(statement, values)), None)

    def _ready(self, statement: sa.ClauseElement, names: tuple[str, ...]) -> _Compiled:
        compiled = _compile(statement, self._dialect, names)
        if self._deferred:
            self.flush(table for table in self._deferred if table in compiled.sql)
        self._memos.pop(compiled.changes, None)
        return compiled
