"""The archive of responses, the versions of pages, and deriving pages from it again."""

import gzip
import io
import json
import re

import pytest
from warcio.archiveiterator import ArchiveIterator

from chuisou import Workspace
from chuisou.extract import document
from chuisou.store import Body, Reading, Status
from chuisou.store.pages import Pages

PRICED = "本厂生产深沟球轴承和圆锥滚子轴承，套圈经过淬火和磨削加工，每套{}元。"


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request):
    """As settings for the first run."""
    return {"store": request.getfixturevalue("database")} if request.param != "sqlite" else {}


def records(workspace):
    file = io.BytesIO()
    workspace.export_warc(file)
    file.seek(0)
    found = []
    for record in ArchiveIterator(file, check_digests="raise"):
        if url := record.rec_headers["WARC-Target-URI"]:
            found.append((url, record.http_headers, record.content_stream().read()))
    return found


def contents(workspace):
    return {
        page.url: (
            page.verdict.status,
            page.body,
            [version.text for version in workspace.history(page.url).versions],
        )
        for page in workspace.pages(Status)
        if page.has_text
    }


def test_each_response_is_archived_as_it_came_and_equal_bodies_once(site, workspace, store):
    body = site.html(text=PRICED.format(9) * 20).encode("gbk")
    gbk = {"Content_Type": "text/html; charset=gbk"}
    plain = site.serve("/a", body, X_Maker="one", **gbk)
    packed = site.serve("/b", gzip.compress(body), Content_Encoding="gzip", **gbk)
    missing, moved = site.serve("/c", "no such page", 404), site.redirect("/d", "/a")
    workspace.crawl(plain, **store)
    once = workspace.holdings().archive.stored_bytes
    workspace.crawl(packed)
    assert workspace.holdings().archive.stored_bytes - once < 200
    workspace.crawl([missing, moved])
    found = {url: (int(h.get_statuscode()), data) for url, h, data in records(workspace)}
    assert found == {
        plain: (200, body),
        packed: (200, body),
        missing: (404, b"no such page"),
        moved: (302, b""),
    }
    assert records(workspace)[0][1]["X-Maker"] == "one"


def test_no_cookie_or_credential_is_archived(site, workspace):
    secrets = {"Set_Cookie": "sid=s3cret-value", "X_Auth_Token": "s3cret", "X_Echo": "s3cret-value"}
    site.serve("/a", site.html(), **secrets)
    url = site.redirect("/", f"http://me:s3cret@{site.host}/a;jsessionid=s3cret")
    workspace.crawl(url, headers={site.host: {"Cookie": "mine=s3cret", "Authorization": "s3cret"}})
    assert len(records(workspace)) == 2
    workspace.close()
    assert b"s3cret" not in (workspace.folder / "store.sqlite").read_bytes()


def test_a_response_commits_with_its_verdict_or_not_at_all(site, workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("chuisou.store.archive.Archive.add", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            workspace.crawl(url := site.product("/"))
    assert list(workspace.pages(Status)) == []
    workspace.crawl()
    assert [each[0] for each in records(workspace)] == [url]


def test_the_three_times_are_apart_and_earlier_texts_are_kept(site, workspace, store):
    workspace.crawl(url := site.page("/", text=PRICED.format(1)), **store)
    first, harvest = workspace.page(url), workspace.course().harvest
    site.page("/", text=PRICED.format(1), head="<!-- served anew -->")
    workspace.refresh()
    checked = workspace.page(url)
    assert checked.first_seen == checked.last_changed == first.first_seen < checked.last_checked
    site.page("/", text=PRICED.format(2))
    assert workspace.refresh().replaced == 1
    changed, (version,) = workspace.page(url), workspace.history(url).versions
    assert (version.since, version.until) == (first.first_seen, changed.last_changed)
    assert (version.text, changed.text) == (PRICED.format(1), PRICED.format(2))
    assert workspace.course().harvest == harvest


def test_the_history_setting_bounds_texts_and_responses(site, workspace, store):
    workspace.crawl(url := site.page("/", text=PRICED.format(0)), history=2, **store)
    for price in range(1, 6):
        site.page("/", text=PRICED.format(price))
        workspace.refresh()
    assert [each.text for each in workspace.history(url).versions] == [
        PRICED.format(n) for n in (3, 4)
    ]
    assert [re.search(r"(\d)元", each[2].decode())[1] for each in records(workspace)] == [*"345"]
    workspace.reindex(history=0)
    assert (workspace.holdings().versions, len(records(workspace))) == (0, 1)


@pytest.mark.parametrize("name", ["all.warc", "all.warc.gz"])
def test_an_exported_archive_is_added_back_whole(site, workspace, chuisou, tmp_path, name):
    workspace.crawl(site.catalogue(6))
    site.page("/p0.html", text=PRICED.format(5))
    site.serve("/p1.html", "", 404)
    site.serve("/p2.html", "<p>网站维护中</p>")
    workspace.refresh()
    (tmp_path / "报价.txt").write_text(PRICED.format(77), "gbk")
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "第 1 条", "text": "数控车床的主轴"}))
    workspace.add([tmp_path / "报价.txt", tmp_path / "a.jsonl"])
    assert workspace.outcome(site.url("/p1.html")) == (Status.GONE, "HTTP 404")
    chuisou("export", "-o", name)
    with Workspace(tmp_path / "copy", create=True) as copy:
        for _ in range(2):
            copy.add(tmp_path / name)
            assert contents(copy) == contents(workspace)


def test_a_newer_reader_makes_reindex_due_and_needs_no_network(site, workspace, store, monkeypatch):
    workspace.crawl(url := site.page("/", text=PRICED.format(1)), **store)
    site.page("/", new := site.product("/new"), text=PRICED.format(2))
    with monkeypatch.context() as patch:  # As if the old reader had missed the link and a word.
        patch.setattr("chuisou.crawler.frontier.queue.Queue.follow", lambda *_: 0)
        insert = Pages._insert_text
        patch.setattr(
            Pages,
            "_insert_text",
            lambda s, key, b: insert(s, key, b._replace(text="轴承", blocks=b"")),
        )
        workspace.refresh()
    before = workspace.page(url)
    assert (workspace.found("淬火"), workspace.needs_reindex()) == ([], False)
    monkeypatch.setattr(document, "READER_VERSION", document.READER_VERSION + 1)
    assert workspace.needs_reindex()
    site.log.clear()
    workspace.reindex()
    assert (workspace.found("淬火"), site.log, workspace.needs_reindex()) == ([url], [], False)
    assert workspace.page(url).last_changed == before.last_changed
    assert len(workspace.history(url).versions) == 1
    workspace.crawl()
    assert new in workspace.kept()


def test_earlier_versions_are_read_again_too(site, workspace, store):
    workspace.crawl(url := site.page("/", text=PRICED.format(1)), **store)
    for price in (2, 3):
        site.page("/", text=PRICED.format(price))
        workspace.refresh()
    before, key = workspace.history(url).versions, workspace.page(url).id
    assert len(before) == 2
    with workspace._open().store.writing() as transaction:  # As an older reader left them.
        for number in transaction.history.numbers(key):
            transaction.history.rewrite(key, number, "", "轴承")
    workspace.reindex(reread=True)
    assert workspace.history(url).versions == before


def test_reading_the_archive_again_changes_nothing_under_the_same_reader(site, workspace):
    others = (
        site.recipe("/r"),
        site.serve("/x", "", 404),
        site.serve("/e"),
        site.redirect("/d", "/r"),
    )
    workspace.crawl([site.catalogue(4), site.page("/a"), site.page("/b"), *others])
    del site.routes["/p0.html"]
    workspace.refresh()
    before = list(workspace.pages(Status))
    workspace.reindex(reread=True)
    assert list(workspace.pages(Status)) == before


def test_a_page_from_before_the_archive_enters_it_at_the_next_refresh(site, workspace):
    same, changed = (
        site.serve(f"/{n}", site.html(text=PRICED.format(n)), ETag='"1"') for n in (1, 2)
    )
    workspace.crawl([same, changed], dedup=False)
    with workspace._open().store.writing() as transaction:  # As an older reader left them.
        for page in list(transaction.pages.get(transaction.pages.ids())):
            transaction.archive.delete(page.id)
            transaction.pages.replace(page, page.verdict, Reading(Body("", page.text[6:])))
    site.serve("/2", site.html(text=PRICED.format(3)))
    assert workspace.holdings().unarchived == 2
    assert workspace.refresh().replaced == 1
    assert not any(request.headers["If-None-Match"] for request in site.log)
    assert [len(workspace.history(url).versions) for url in (same, changed)] == [0, 1]
    assert (workspace.holdings().unarchived, workspace.page(same).text) == (0, PRICED.format(1))
