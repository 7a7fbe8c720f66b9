"""Adding what the workspace already has, under the same name or another."""

import json
import shutil

import pytest
from office_files import zipped

from chuisou import Workspace
from chuisou.extract import document
from chuisou.ingest.judge import Judge
from chuisou.store import Status


def test_a_replaced_record_is_counted_and_its_earlier_text_kept(run, jsonl):
    run("add", jsonl(*({"id": n, "text": f"一月的{n}号车床"} for n in (1, 2, 3))))
    february = jsonl(*({"id": n, "text": f"二月的{n}号铣床"} for n in (1, 2, 3)))
    summary = run("add", february).stderr.splitlines()
    assert summary[1] == "0 added, 3 changed, 0 gone:"
    assert run("add", february).stderr.splitlines()[1:] == ["No changes."]
    history = json.loads(run("history", "2", "--format", "json").stdout)
    assert [history["text"], *(v["text"] for v in history["versions"])] == [
        "二月的2号铣床",
        "一月的2号车床",
    ]
    assert "一月的2号车床" in run("history", "2").stdout
    assert "3 earlier texts" in run("status").stdout


@pytest.mark.parametrize(("dedup", "edit"), [(True, ""), (False, ""), (True, "欢迎转载。")])
def test_a_renamed_file_is_the_hit(workspace, write, found, texts, dedup, edit):
    old = write("in/old.txt", f"车床\n{texts.lathe}")
    workspace.add(old.parent, dedup=dedup)
    old.unlink()
    new = write("in/新名.txt", f"车床\n{texts.lathe}{edit}")
    assert workspace.add(old.parent).statuses == {Status.KEPT: 1}
    assert found("车床") == [new.as_uri()]
    assert workspace.page(old.as_uri()).verdict.status is Status.GONE


def test_a_deleted_file_is_gone_once_its_folder_is_added_again(workspace, write, found, texts):
    workspace.add(write("in/sub/old.txt", texts.lathe).parent.parent)
    (old := workspace.folder.parent / "in/sub/old.txt").unlink()
    workspace.add([new := write("in/new.txt", texts.bearing), write("inn/a.txt", "球阀").parent])
    assert found("车床") == [old.as_uri()]
    assert workspace.add(new.parent).gone == 1
    assert found("车床") == []
    assert workspace.page(old.as_uri()).text == texts.lathe
    workspace.add(write("in/sub/old.txt", texts.lathe))
    assert found("车床") == [old.as_uri()]


def test_so_is_one_that_a_zip_file_has_lost_unless_it_is_broken(workspace, write, found, texts):
    workspace.add(write("a.zip", zipped({"a.txt": texts.lathe, "b.txt": texts.bearing})))
    workspace.add(write("a.zip", b"PK\x03\x04 cut short"))
    assert len(found("车床")) == 1
    workspace.add(write("a.zip", zipped({"b.txt": texts.bearing})))
    assert (found("车床"), len(found("轴承"))) == ([], 1)


def test_a_file_that_is_no_document_is_not_archived(workspace, write, texts):
    write("in/key.pem", "PRIVATE KEY")
    workspace.add(write("in/a.txt", texts.lathe).parent)
    assert workspace.holdings().archive.responses == 1


@pytest.mark.parametrize(
    ("given", "spelled", "site"),
    [
        ("http://WWW.Abc.com/a", "http://www.abc.com/a", "abc.com"),
        ("HTTPS://q.com:443?id=1#b", "https://q.com/?id=1#b", "q.com"),
        ("http://www.例子.中国/a", "http://www.xn--fsqu00a.xn--fiqs8s/a", "例子.中国"),
    ],
)
def test_an_address_is_spelled_as_in_a_crawl(workspace, jsonl, found, given, spelled, site):
    workspace.add(jsonl({"url": given, "text": "数控车床"}))
    assert found(f"车床 site:{site}") == [spelled] == [workspace.page(given).url]
    assert workspace.remove(site) == 1


def test_changed_copies_are_each_judged_at_most_twice(workspace, jsonl, texts, monkeypatch):
    workspace.add(jsonl(**{f"c{n}": texts.lathe for n in range(200)}))
    judged, judge = [], Judge.judge
    monkeypatch.setattr(Judge, "judge", lambda *given: judged.append(1) or judge(*given))
    workspace.add(jsonl(**{f"c{n}": texts.bearing for n in range(200)}))
    assert len(judged) <= 400
    assert [page.url for page in workspace.pages()] == ["c0"]


def test_commands_say_when_the_archive_is_due_to_be_read_again(stocked, run, monkeypatch):
    monkeypatch.setattr(document, "READER_VERSION", document.READER_VERSION + 1)
    for command in (["search", "车床"], ["status"], ["add", "stock.jsonl"]):
        assert "read them again from the archive" in run(*command).stderr
    run("reindex")
    assert run("search", "车床").stderr == ""


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_an_open_workspace_follows_a_store_that_is_made_anew(workspace, jsonl, found, engine):
    workspace.add(jsonl(old="数控车床", older="卧式车床"), engine=engine)
    assert found("车床") == ["old", "older"]
    shutil.rmtree(workspace.folder)
    with Workspace(workspace.folder, create=True) as anew:
        anew.add(jsonl(new="立式车床"), engine=engine)
        builds = set((workspace.folder / "index").iterdir())
        assert found("车床") == ["new"]
        assert set((workspace.folder / "index").iterdir()) == builds
        workspace.close()
        assert [hit.url for hit in anew.search("车床").hits] == ["new"]
