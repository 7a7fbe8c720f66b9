"""Running statements. SQLAlchemy writes the SQL for each database, and the driver runs it.

With SQLAlchemy's own execution, `add` takes 1.6 times as long and a crawl 1.3 times.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row: TypeAlias = tuple[Any, ...]
Values: TypeAlias = Mapping[str, Any]

LIMIT = sa.bindparam("limit", type_=sa.Integer)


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
    return _Compiled(str(compiled), constants, lists if dialect.name == "sqlite" else [])


@cache
def _last_id(table: sa.Table) -> sa.Select[Any]:
    return sa.select(sa.func.max(table.c.id))


class Session:
    """A statement that is built once, outside any function, is also compiled once."""

    def __init__(self, cursor: Any, dialect: sa.Dialect) -> None:
        self._cursor = cursor
        self._dialect = dialect
        self._last_ids: dict[sa.Table, int] = {}

    def run(self, statement: sa.ClauseElement, values: Values | None = None) -> None:
        compiled = _compile(statement, self._dialect, tuple(values or ()))
        self._cursor.execute(compiled.sql, compiled.bind(values or {}))

    def run_each(self, statement: sa.ClauseElement, rows: Sequence[Values]) -> None:
        if rows:
            compiled = _compile(statement, self._dialect, tuple(rows[0]))
            self._cursor.executemany(compiled.sql, list(map(compiled.bind, rows)))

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
