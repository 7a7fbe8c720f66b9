"""Each archive is the demo's workspace as a release left it, with that release's `export --all`."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from chuisou import ChuisouError, Workspace
from chuisou.store import State, Status, Store, schema
from chuisou.store.migrating import upgrade

ARCHIVES = sorted(Path(__file__).with_name("releases").glob("format-*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.partition(".")[0])
def released(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


def assert_exports_as_it_did(folder, chuisou):
    expected = list(map(json.loads, (folder / "export.jsonl").read_text("utf-8").splitlines()))
    rows = chuisou.json_lines("export", "--all", "-w", folder)
    assert [{name: row[name] for name in expected[0]} for row in rows] == expected
    return expected


def test_todays_format_has_an_archive():
    assert ARCHIVES[-1].name == f"format-{schema.FORMAT}.tar.xz"


@pytest.mark.parametrize("released", ARCHIVES[-1:], indirect=True)
def test_todays_archive_has_todays_tables_and_its_products(released):
    with closing(sqlite3.connect(released / "store.sqlite")) as connection:
        for table in schema.pages.metadata.sorted_tables:
            columns = connection.execute(f"PRAGMA table_info({table.name})")
            assert {name for _, name, *_ in columns} == set(table.c.keys())
    with Workspace(released) as workspace:
        found = workspace.products("数控车床 功率11kW 重量4.3吨以下").products
        assert [product.model for product in found] == ["TCK56"]


def test_a_released_workspace_opens_whole(released, chuisou):
    expected = assert_exports_as_it_did(released, chuisou)
    kept = [row for row in expected if row["status"] == "kept"]
    with Workspace(released) as workspace:
        for row in kept:
            found = workspace.search(row["text"].split()[0], 99, exact=True)
            assert row["url"] in [hit.url for hit in found.hits]
        assert workspace.search("62042rs").hits[0].url.endswith("/6204-2rs.html")
        assert len(workspace.explain(kept[-1]["url"]).trail) > 1
    store = Store(released / "store.sqlite")
    with store.reading() as transaction:
        assert transaction.frontier.count(State.DONE) == len(expected)
    store.close()


def test_its_fingerprints_still_find_copies(released, jsonl):
    with Workspace(released) as workspace:
        original = max(workspace.pages(), key=lambda page: len(page.text))
        workspace.add(jsonl({"id": "copy", "title": original.title, "text": original.text}))
        assert workspace.page("copy").verdict.duplicate_of == original.url


@pytest.mark.parametrize("released", ARCHIVES[:1], indirect=True)
def test_it_gains_the_glossary_at_once_and_the_topic_by_reindex(released, chuisou):
    found = chuisou("search", "lathes", "-w", released)
    assert "车床" in found.stdout
    assert "chuisou reindex" in found.stderr
    with Workspace(released) as workspace:
        before = {page.url: page.verdict.fingerprint for page in workspace.pages()}
        workspace.reindex()
        assert not workspace.needs_reindex()
        assert before.items() <= {(p.url, p.verdict.fingerprint) for p in workspace.pages()}


def test_it_opens_whole_on_postgresql(released, database, chuisou):
    """Its tables, as its own migrations make them there, are filled with its rows."""
    address = database.replace("postgresql:", "postgresql+psycopg:")
    with (
        closing(sqlite3.connect(released / "store.sqlite")) as source,
        sa.create_engine(address, poolclass=sa.NullPool).begin() as target,
    ):
        upgrade(target, *source.execute("SELECT * FROM alembic_version").fetchone())
        source.row_factory = sqlite3.Row
        (tables := sa.MetaData()).reflect(target)
        for table in tables.sorted_tables:
            target.execute(table.delete())
            if rows := list(map(dict, source.execute(f"SELECT * FROM {table.name}"))):
                target.execute(table.insert(), rows)
    (released / "store.sqlite").unlink()
    toml = released / "chuisou.toml"
    toml.write_text(f'store = "{database}"\n' + toml.read_text("utf-8"), "utf-8")
    assert_exports_as_it_did(released, chuisou)
    assert "6204-2rs.html" in chuisou("search", "62042rs", "-w", released).stdout


@pytest.mark.parametrize("released", ARCHIVES[:1], indirect=True)
def test_pages_from_before_the_archive_keep_their_text_and_get_one_spelling(released, jsonl):
    with closing(sqlite3.connect(released / "store.sqlite")) as connection, connection:
        odd = "UPDATE pages SET url = 'http://WWW.Abc.com?a', host = 'WWW.Abc.com?a' WHERE id = 1"
        connection.execute(odd)
    with Workspace(released) as workspace:
        before = [page.text for page in workspace.pages(Status)]
        assert workspace.holdings().unarchived > 20
        workspace.reindex(reread=True)
        assert [page.text for page in workspace.pages(Status)] == before
        assert workspace.search("轴承 site:abc.com").hits[0].url == "http://www.abc.com/?a"


def test_a_format_that_was_never_released_is_refused(released):
    with closing(sqlite3.connect(released / "store.sqlite")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '2'")
    with pytest.raises(ChuisouError, match="before the first release"):
        Workspace(released).search("车床")
