"""Giving a database today's tables, within the caller's transaction."""

import uuid

import sqlalchemy as sa

from chuisou.store.schema import FORMAT, metadata, tables


def create(connection: sa.Connection) -> None:
    """The tests check that the migrations make the same. They would slow each first run."""
    tables.create_all(connection, checkfirst=False)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{FORMAT}')")
    first = {"identity": uuid.uuid4().hex, "rules": ""}
    connection.execute(metadata.insert(), [{"name": k, "value": v} for k, v in first.items()])


def upgrade(connection: sa.Connection, to_format: int = FORMAT) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "chuisou.store:migrations")
    command.upgrade(settings, str(to_format))
