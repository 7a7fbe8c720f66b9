import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from servers.postgresql import PASSWORD

from chuisou import Workspace
from chuisou.errors import InputError, WorkspaceError
from chuisou.store import QueuedLink, State, Status, Store, schema
from chuisou.store.migrating import upgrade

LATHE = "本厂生产卧式数控车床，床身导轨经过淬火和精密磨削，主轴采用高精度轴承。"


def write_pages(path, host, count=3):
    records = (
        {
            "url": f"https://{host}/{n}",
            "title": f"CK61{n}",
            "text": f"型号CK61{n}。{LATHE}",
            "date": "2024-03-05",
        }
        for n in range(count)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def connect(url):
    url = url.replace("postgresql:", "postgresql+psycopg:")
    return sa.create_engine(url, poolclass=sa.NullPool).connect()


def rows(url, table):
    with connect(url) as connection:
        return connection.execute(sa.select(table).order_by(table.c[0])).all()


def test_migrations_make_exactly_the_schema_on_postgresql(database):
    with connect(database) as connection:
        upgrade(connection)
        assert compare_metadata(MigrationContext.configure(connection), schema.tables) == []


def test_writers_that_meet_the_same_texts_at_once_keep_one_of_each(database, tmp_path, monkeypatch):
    monkeypatch.setattr("chuisou.ingest.importer._PAGES_PER_COMMIT", 1)
    Store(database).close()
    together = threading.Barrier(3)

    def add(name):
        path = write_pages(tmp_path / f"{name}.jsonl", f"{name}.example", 40)
        with Workspace(tmp_path / name, create=True) as workspace:
            together.wait()
            return workspace.add(path, store=database).statuses[Status.KEPT]

    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(add, "abc")) == 40
    with Workspace(tmp_path / "a") as workspace:
        assert len({page.title for page in workspace.pages()}) == 40
        assert {hit.copies for hit in workspace.search("车床", 99).hits} == {2}


def test_move_takes_every_row_and_the_commands_go_on(chuisou, database, tmp_path):
    chuisou("add", write_pages(tmp_path / "a.jsonl", "a.example"), "-w", "w")
    chuisou("add", write_pages(tmp_path / "b.jsonl", "b.example", 4), "-w", "w")
    own = Store(tmp_path / "w" / "store.sqlite")
    with own.writing() as transaction:
        transaction.frontier.add([QueuedLink("https://a.example/", "a.example", "")], State.DONE)
    own.close()
    commands = ("export --all", "search 车床 --format json", "suppliers 车床 --format csv", "seeds")
    before = [chuisou(*each.split(), "-w", "w").stdout for each in commands]

    assert "7 pages and 1 links" in chuisou("move", "--store", database, "-w", "w").stderr
    for table in (
        schema.pages,
        schema.texts,
        schema.imprints,
        schema.links,
        schema.bodies,
        schema.responses,
    ):
        assert rows(database, table) == rows(f"sqlite:///{tmp_path}/w/store.sqlite", table) != []
    chuisou("move", "-w", "w")  # As after a kill while it was indexing.
    (tmp_path / "w" / "store.sqlite").unlink()
    assert [chuisou(*each.split(), "-w", "w").stdout for each in commands] == before
    with Workspace(tmp_path / "w") as workspace:
        stats = workspace.add(write_pages(tmp_path / "c.jsonl", "c.example", 5))
        assert stats.statuses == {Status.KEPT: 1, Status.DUPLICATE: 4}
        assert workspace.crawl(["https://a.example/new"], max_pages=0).fetched == 0
        assert not workspace.needs_reindex()
        assert sum(stretch.pages for stretch in workspace.course().harvest) == 12
        assert workspace.remove("a.example") == 3
        assert workspace.search("车床").total == 5


def test_move_refuses_a_database_in_use_and_changes_nothing(database, tmp_path):
    path = write_pages(tmp_path / "a.jsonl", "a.example")
    with Workspace(tmp_path / "theirs", create=True) as theirs:
        theirs.add(path, store=database)
    with Workspace(tmp_path / "ours", create=True) as ours:
        ours.add(path)
        with pytest.raises(WorkspaceError, match="in use already"):
            ours.move(store=database)
        assert ours.settings.store == ""


def test_naming_an_empty_store_does_not_hide_the_pages(database, tmp_path):
    path = write_pages(tmp_path / "a.jsonl", "a.example")
    with Workspace(tmp_path / "w", create=True) as workspace:
        workspace.add(path)
        with pytest.raises(WorkspaceError, match="`chuisou move` takes them there"):
            workspace.add(path, store=database)
        assert workspace.search("车床").total == 3


def test_the_password_can_come_from_the_environment(postgresql, chuisou, tmp_path, monkeypatch):
    url = postgresql.url(postgresql.new_database(), password="")
    path = write_pages(tmp_path / "a.jsonl", "a.example")
    assert "password" in chuisou("add", path, "--store", url, status=1).stderr
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    chuisou("add", path, "--store", url)
    assert chuisou("search", "车床").stdout.startswith("3 full")


def test_no_message_holds_a_password(postgresql, database, chuisou, tmp_path):
    path = write_pages(tmp_path / "a.jsonl", "a.example")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = database.replace(str(postgresql.port), str(closed.getsockname()[1]))
        wrong = database.replace(PASSWORD, f"x{PASSWORD}")
        for url in (down, wrong, f"{database}x", f"{database}?colour=red&password={PASSWORD}"):
            said = chuisou("add", path, "--store", url, status=1).stderr
            assert ("Cannot use the store" in said, PASSWORD in said) == (True, False)
    runs = chuisou("add", path, "--store", database), chuisou("status")
    assert PASSWORD not in "".join(run.stdout + run.stderr for run in runs)
    assert (tmp_path / "chuisou-workspace" / "chuisou.toml").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "url", ["mysql://u:s3cret@h/d", "postgresql://u:s3cret@x@h/d", "postgresql://u:s3cret/x@h/d"]
)
def test_a_bad_store_url_is_refused_without_being_quoted(tmp_path, url):
    with pytest.raises(InputError, match="write `store` as") as refusal:
        Workspace(tmp_path, create=True).crawl(store=url)
    assert "s3cret" not in str(refusal.value)


def test_a_reindex_in_one_folder_outdates_the_index_of_another(database, tmp_path):
    path = write_pages(tmp_path / "a.jsonl", "a.example")
    with Workspace(tmp_path / "a", create=True) as a, Workspace(tmp_path / "b", create=True) as b:
        a.add(path, store=database, domain_only=True)
        b.reindex(store=database)
        assert a.search("本厂").total == 0
        a.add(path, domain_only=False)
        assert a.search("本厂").full_matches == 3
