import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from chuisou import Workspace
from chuisou.errors import WorkspaceError
from chuisou.store import Store, schema
from chuisou.store.migrating import upgrade
from chuisou.workspace.writing import sole_writer

# Runs a command that stands still, until it is killed, at the nth call of a method.
STALLING = """
import itertools, pkgutil, sys
from chuisou import cli
from chuisou.ingest import importer

importer._PAGES_PER_COMMIT = 5
owner, name, nth, *arguments = sys.argv[1:]
owner, calls = pkgutil.resolve_name(owner), itertools.count(1)
original = getattr(owner, name)

def stall(*args, **kwargs):
    if next(calls) == int(nth):
        print("stalled", flush=True)
        sys.stdin.read()
    return original(*args, **kwargs)

setattr(owner, name, stall)
cli.chuisou(arguments)
"""
PARTS = {f"p{n:02}": f"数控车床配件 {n} 号" for n in range(12)}


@pytest.fixture
def kill_at(tmp_path):
    def kill(moment, *arguments):
        line = [sys.executable, "-c", STALLING, *moment.split(), *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(line, cwd=tmp_path, **pipes) as process:
            assert process.stdout.readline().strip() == b"stalled"
            process.kill()

    return kill


@pytest.mark.parametrize(
    ("moment", "stored"),
    [
        ("chuisou.index:Index rebuild 1", 0),
        ("chuisou.store:Pages add 8", 5),
        ("whoosh.index:TOC write 2", 12),
        ("chuisou.index:Index _publish 2", 12),
    ],
    ids=["making the index", "storing", "before the index commits", "after the index commits"],
)
def test_after_a_killed_add_search_and_a_rerun_catch_up(kill_at, jsonl, tmp_path, moment, stored):
    path = jsonl(**PARTS)
    kill_at(moment, "add", path, "--no-dedup")
    with Workspace(tmp_path / "chuisou-workspace") as workspace:
        assert workspace.search("车床").total == len(list(workspace.pages())) == stored
        workspace.add(path)
        assert sorted(hit.url for hit in workspace.search("车床", 99).hits) == list(PARTS)


@pytest.mark.parametrize(
    ("moment", "recipes"),
    [("chuisou.store:Pages set_verdict 4", []), ("chuisou.index:Index _publish 1", ["recipe"])],
    ids=["judging", "indexing"],
)
def test_a_killed_reindex_leaves_search_working(kill_at, stocked, found, moment, recipes):
    kill_at(moment, "reindex", "--threshold", "0")
    assert (found("车床"), found("五花肉")) == (["lathe"], recipes)
    assert stocked.needs_reindex()
    stocked.reindex()
    assert found("五花肉") == ["recipe"]
    assert not stocked.needs_reindex()


def test_a_second_writer_is_refused_while_search_works(stocked, run):
    with sole_writer(stocked.folder):
        assert "Another chuisou command" in run("add", "stock.jsonl", status=1).stderr
        assert run("search", "车床").stdout.startswith("1 full")


def test_a_deleted_index_is_built_again(stocked, found):
    stocked.close()
    shutil.rmtree(stocked.folder / "index")
    assert found("轴承") == ["bearing", "lathe"]


@pytest.mark.parametrize("damage", ["delete", "empty", "halve", "overwrite"])
@pytest.mark.parametrize("pattern", ["manifest.json", "words.json", "*.toc", "*.trm", "*.pst"])
def test_a_damaged_index_is_mended_or_names_the_remedy(stocked, run, pattern, damage):
    before = run("search", "轴承").stdout
    stocked.close()
    (path,) = (stocked.folder / "index").rglob(pattern)
    data = path.read_bytes()
    path.unlink()
    if damage != "delete":
        kept = {"empty": b"", "halve": data[: len(data) // 2], "overwrite": b"\xa5" * len(data)}
        path.write_bytes(kept[damage])
    done = run("search", "轴承", status=int(pattern != "manifest.json"))
    assert done.stdout == before or "`chuisou reindex` builds it again" in done.stderr
    run("reindex")
    assert run("search", "轴承").stdout == before


def test_a_missing_store_is_named_and_its_index_is_not_used(stocked, jsonl, run):
    stocked.close()
    (stocked.folder / "store.sqlite").unlink()
    assert "Restore it from a backup" in run("search", "轴承", status=1).stderr
    (stocked.folder / "store.sqlite").touch()
    assert run("search", "轴承").stdout == "No matches.\n"
    run("add", jsonl(die="锻造模具钢"))
    assert run("search", "轴承").stdout == "No matches.\n"
    assert run("search", "模具").stdout.startswith("1 full")


def test_a_store_restored_from_a_backup_gets_an_index_to_match(stocked, jsonl, run):
    path = stocked.folder / "store.sqlite"
    stocked.close()
    backup = path.read_bytes()
    run("add", jsonl(die="锻造模具钢"))
    path.write_bytes(backup)
    run("add", jsonl(pump="液压齿轮泵"))
    assert run("search", "模具").stdout == "No matches.\n"
    assert run("search", "齿轮泵").stdout.startswith("1 full")


@pytest.mark.parametrize("command", ["search 轴承", "export", "add stock.jsonl"])
@pytest.mark.parametrize("intact", [0, 4096, 16384])
def test_a_damaged_store_is_named_and_left_alone(stocked, run, command, intact):
    stocked.close()
    path = stocked.folder / "store.sqlite"
    damaged = path.read_bytes()[:intact].ljust(path.stat().st_size, b"\xa5")
    path.write_bytes(damaged)
    assert "Cannot use the store" in run(*command.split(), status=1).stderr
    assert path.read_bytes()[100:] == damaged[100:]


def test_a_newer_store_format_is_refused(stocked):
    stocked.close()
    with closing(sqlite3.connect(stocked.folder / "store.sqlite")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [schema.FORMAT + 1])
    with pytest.raises(WorkspaceError, match="newer version: upgrade"):
        Workspace(stocked.folder).search("车床")


def test_migrations_make_exactly_the_schema(tmp_path):
    migrated, declared = (
        sa.create_engine(f"sqlite:///{tmp_path / name}", poolclass=sa.NullPool)
        for name in ("migrated", "declared")
    )
    Store(tmp_path / "declared").close()
    with migrated.begin() as connection:
        upgrade(connection)
    indexes = sa.text("SELECT sql FROM sqlite_master WHERE type = 'index' AND sql NOT NULL")
    with migrated.connect() as ours, declared.connect() as theirs:
        assert compare_metadata(MigrationContext.configure(ours), schema.tables) == []
        assert MigrationContext.configure(ours).get_current_revision() == str(schema.FORMAT)
        assert set(ours.scalars(indexes)) == set(theirs.scalars(indexes))
        for table in schema.tables.tables:  # Alembic compares no primary keys.
            keys = [sa.inspect(each).get_pk_constraint(table) for each in (ours, theirs)]
            assert keys[0] == keys[1]


def test_a_store_in_a_read_only_folder_is_read_without_making_files(stocked, jsonl, monkeypatch):
    stocked.close()
    with monkeypatch.context() as patch:  # Permissions do not bind root.
        patch.setattr("os.access", lambda *_: False)
        reader = Store(stocked.folder / "store.sqlite")
    with reader.reading() as transaction:
        before = transaction.pages.ids()
        assert [path.name for path in stocked.folder.glob("store*")] == ["store.sqlite"]
    stocked.add(jsonl(die="锻造模具钢"))
    with reader.reading() as transaction:
        assert len(transaction.pages.ids()) == len(before) + 1


def test_a_failed_rebuild_leaves_only_the_old_build(stocked, found, monkeypatch):
    before = set((stocked.folder / "index").iterdir())
    with monkeypatch.context() as patch:
        patch.setattr("chuisou.index.analysis.Analyser.document", lambda *_: 1 / 0)
        with pytest.raises(WorkspaceError, match="disk has room"):
            stocked.reindex()
    assert set((stocked.folder / "index").iterdir()) == before
    assert found("车床") == ["lathe"]


def test_a_file_overwritten_in_the_middle_is_named_without_a_panic(stocked, run, capfd):
    run("reindex", "--engine", "tantivy")
    (path,) = (stocked.folder / "index").rglob("*.term")
    data = path.read_bytes()
    path.write_bytes(data[:40] + b"\xa5" * 400 + data[440:])
    os.utime(path, (0, 0))  # A coarse clock may not have moved yet.
    assert f"{path.name} has changed" in run("search", "轴承", status=1).stderr
    assert not capfd.readouterr().err
    run("reindex")
    assert run("search", "车床").stdout.startswith("1 full")
