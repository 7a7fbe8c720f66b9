"""`remove` erases exactly what was named, and leaves none of it in any file."""

import io

import pytest

from chuisou.errors import InputError
from chuisou.store import schema

TEMPLATE = "<html><head><title>{0}</title></head><body><p>{0}型数控车床，{1}</p></body></html>"
URLS = [
    "http://c.example/",
    "http://c.example/p1.html",
    "http://shop.c.example/p1.html",
    "http://one.com.cn/a",
    "http://two.com.cn/a",
    "http://www.xn--0qu947g.xn--fiqs8s/a",
]


@pytest.fixture
def sites(workspace, jsonl):
    workspace.add(jsonl(*({"url": url, "text": "数控车床"} for url in URLS)), dedup=False)
    return workspace


def archived(workspace):
    workspace.export_warc(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "removed"),
    [
        ("http://c.example/p1.html", [1]),
        ("HTTP://C.example/p1.html#top", [1]),
        ("c.example/p1.html", [1]),
        ("http://c.example/", [0]),
        ("http://c.example", [0, 1, 2]),
        ("c.example", [0, 1, 2]),
        ("shop.c.example", [2]),
        ("one.com.cn", [3]),
        ("not-yet-crawled.com", []),
    ],
)
def test_what_is_named_goes_and_nothing_else(sites, run, found, name, removed):
    assert f"{len(removed)} page" in run("remove", name).stderr
    assert found("车床") == sorted(url for n, url in enumerate(URLS) if n not in removed)


@pytest.mark.parametrize(
    "name", ["com.cn", "cn", "example", "github.io", "http://c.example/p2.html", "old.html", " "]
)
def test_a_name_that_is_too_wide_or_unknown_removes_nothing(sites, found, name):
    with pytest.raises(InputError):
        sites.remove(["c.example", name])
    assert (found("车床"), sites.settings.removed_sites) == (sorted(URLS), ())


def test_a_name_that_means_two_things_is_refused(sites, jsonl):
    sites.add(jsonl({"id": "c.example", "text": "数控车床"}))
    with pytest.raises(InputError, match=r"may mean the page c\.example or the site"):
        sites.remove("c.example")


def test_a_file_or_folder_goes_even_after_it_is_deleted(workspace, write, run, found):
    names = "old.html", "old.html.bak.html", "2023/a.html", "2023/b.html", "2023b/c.html"
    paths = [write(name, TEMPLATE.format(f"CK{n}00", "")) for n, name in enumerate(names)]
    workspace.add(paths)
    paths[0].unlink()
    assert (
        "Removed the file or folder old.html: 1 page." in run("remove", "old.html", "2023").stderr
    )
    assert found("车床") == sorted(paths[n].as_uri() for n in (1, 4))


def test_removing_a_later_file_brings_back_what_it_replaced(workspace, jsonl, found):
    workspace.add(jsonl(name="jan.jsonl", a="一月的车床", b="一月的铣床"))
    workspace.add(february := jsonl(name="feb.jsonl", a="二月的车床", c="二月的磨床"))
    assert workspace.remove(february) == 2
    assert (found("一月"), found("二月")) == (["a", "b"], [])
    assert "二月".encode() not in archived(workspace)


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_no_trace_stays_in_the_archive_the_store_or_the_index(workspace, write, found, engine):
    """The page is the base that its siblings were compressed against, and has a version."""
    padding = "床身导轨经过淬火和精密磨削。" * 20
    for word in ("zqxolder", "zqxsecret"):
        workspace.add(secret := write("a.html", TEMPLATE.format(word, padding)), engine=engine)
    siblings = [write(f"b{n}.html", TEMPLATE.format(f"CK{n}00", padding)) for n in range(5)]
    workspace.add(siblings)
    assert found("zqxsecret")
    workspace.remove(secret)
    files = [path for path in workspace.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"zqx" in path.read_bytes()] == []
    assert b"zqx" not in archived(workspace)
    assert all(path.read_bytes() in archived(workspace) for path in siblings)
    with workspace._reading() as transaction:
        assert len(transaction.session.rows(schema.bodies.select())) == 5
    assert len(found("车床")) == 5


def test_removal_on_postgresql(workspace, write, found, database):
    paths = [write(f"{n}.html", TEMPLATE.format(f"CK{n}00", "床身导轨。" * 90)) for n in range(3)]
    workspace.add(paths, store=database)
    workspace.remove(paths[0])
    assert [path.read_bytes() in archived(workspace) for path in paths] == [False, True, True]
    assert len(found("车床")) == 2
