"""Copying a whole store into an empty PostgreSQL one."""

import sqlalchemy as sa

from chuisou.errors import WorkspaceError
from chuisou.messages import Message
from chuisou.store.database import Store
from chuisou.store.schema import hosts, links, metadata, tables, workers
from chuisou.store.session import Session

_ROWS_AT_ONCE = 100
_TABLES = [each for each in tables.sorted_tables if each not in (metadata, workers, hosts)]
_NOT_COPIED = ("identity", "origin", "index/")  # The copy has an identity and an index of its own.


def copy_store(source: Store, target: Store) -> dict[str, int]:
    """In one transaction, and once only. Returns the number of rows in each table."""
    with source.reading() as old, target.writing() as new:
        origin = f"{old.metadata('identity')} {old.pages.revision()}"
        if new.metadata("origin") != origin:  # If it is, only the indexing was cut short.
            if any(_count(new.session, table) for table in _TABLES):
                raise WorkspaceError(Message("move_target_is_in_use", store=target.name))
            for table in _TABLES:
                _copy_rows(table, old.session, new.session)
            for name in old.session.column(sa.select(metadata.c.name)):
                if not name.startswith(_NOT_COPIED):
                    new.set_metadata(name, old.metadata(name))
            new.set_metadata("origin", origin)
            last = sa.func.coalesce(sa.func.max(links.c.id), 0)
            new.session.run(sa.select(sa.func.setval("links_id_seq", last + 1, False)))
        return {table.name: _count(new.session, table) for table in _TABLES}


def _count(session: Session, table: sa.Table) -> int:
    return int(session.value(sa.select(sa.func.count()).select_from(table)))


def _copy_rows(table: sa.Table, source: Session, target: Session) -> None:
    insert, names = table.insert().inline(), table.c.keys()
    for rows in source.batches(sa.select(table).order_by(*table.primary_key), _ROWS_AT_ONCE):
        target.run_each(insert, [dict(zip(names, row, strict=True)) for row in rows])
