import os
import shutil
import socket
import subprocess
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

PASSWORD = "pg-s3cret"


def programs():
    """Debian keeps them off the PATH."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=""
    )
    return Path(found).parent if found else None


class PostgreSQL:
    def __init__(self, folder):
        self._data = folder / "data"
        self._as = {"cwd": folder}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # It refuses to run as root.
            self._as["user"] = "nobody"
            shutil.chown(folder, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        login = ("-U", "chuisou", "-A", "scram-sha-256", "--pwfile", "password")
        self._run("initdb", *login, "-E", "UTF8", "--locale", "C", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def url(self, database, password=PASSWORD):
        login = f"chuisou:{password}" if password else "chuisou"
        return f"postgresql://{login}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        import psycopg

        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return name

    def _run(self, program, *arguments):
        line = [programs() / program, "-D", self._data, *arguments]
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL, **self._as)


@pytest.fixture(scope="session")
def postgresql():
    pytest.importorskip("psycopg", reason="the extra `postgresql` is not installed")
    if not programs():
        pytest.skip("PostgreSQL is not installed: found no pg_ctl")
    with TemporaryDirectory() as folder:
        server = PostgreSQL(Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def database(postgresql):
    """The URL of a new, empty one."""
    return postgresql.url(postgresql.new_database())
