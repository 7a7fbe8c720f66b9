"""Workspaces on OpenSearch: outages, rebuilds, backups, lost locks and moving in."""

import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from servers.opensearch import Request, proxy_to

from chuisou import Workspace
from chuisou.errors import UnavailableError, WorkspaceError
from chuisou.store import Store
from chuisou.workspace.contents import Contents


@pytest.fixture
def new_workspace(tmp_path, opensearch):
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Workspace(tmp_path / name, create=True))


@pytest.fixture
def workspace(new_workspace):
    return new_workspace("chuisou-workspace")


@pytest.fixture
def add(tmp_path, opensearch):
    def add_pages(workspace, count, text="数控车床", **settings):
        lines = (json.dumps({"id": f"p{n}", "text": f"{text} CK{n}"}) for n in range(count))
        (tmp_path / "pages.jsonl").write_text("\n".join(lines), encoding="ascii")
        chosen = {"engine": "opensearch", "opensearch": opensearch.url} | settings
        return workspace.add(tmp_path / "pages.jsonl", threshold=0, dedup=False, **chosen)

    return add_pages


@pytest.fixture
def indexes(opensearch):
    """The names of those made during the test."""
    before = opensearch.ask("GET", "/_alias").keys()
    return lambda: sorted(opensearch.ask("GET", "/_alias").keys() - before)


@pytest.fixture
def unlocked(workspace, monkeypatch):
    """Opens the workspace as a process does whose lock has ended without its knowing."""
    monkeypatch.setattr(Store, "index_lock", lambda *_, **__: nullcontext(True))
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Contents(workspace.folder, workspace.settings)))


def total(workspace, query="车床"):
    """As a new command sees it: an open workspace looks at its manifest once a second."""
    workspace.close()
    return workspace.search(query, exact=True).total


def test_adding_goes_on_while_the_server_is_down(
    workspace, new_workspace, add, opensearch, chuisou
):
    add(workspace, 2)
    newcomer = new_workspace("new")
    opensearch.stop()
    try:
        assert "next command indexes them" in add(newcomer, 5).notes[0]
        assert "next command indexes them" in chuisou("add", "pages.jsonl").stderr
        with pytest.raises(UnavailableError, match="does not answer"):
            total(workspace)
        assert workspace.overview().index_bytes is None
    finally:
        opensearch.start()
    assert (total(workspace), total(newcomer)) == (5, 5)


def test_the_index_catches_up_during_a_crawl(workspace, opensearch, indexes):
    caught_up = []

    class Chain(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/1":
                proxy.fault = Request.hang_up
            elif self.path == "/4":
                refused, deadline = threading.Event(), time.monotonic() + 60
                proxy.fault = lambda request: (refused.set(), request.hang_up())
                refused.wait(60)
                proxy.fault, path = None, f"/{indexes()[0]}/_count?q=key:*"
                while opensearch.ask("GET", path)["count"] < 4 and time.monotonic() < deadline:
                    time.sleep(0.1)
                caught_up.append(time.monotonic() < deadline)
            following = min(int(self.path[1:]) + 1, 4) if self.path[1:].isdecimal() else 0
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f'<p>本厂生产数控车床。</p><a href="/{following}">下页</a>'.encode())

        def log_message(self, *_):
            pass

    with proxy_to(opensearch) as proxy, ThreadingHTTPServer(("127.0.0.1", 0), Chain) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        settings = {"threshold": 0, "dedup": False, "delay": 0, "timeout": 150}
        seed = f"http://127.0.0.1:{site.server_port}/0"
        try:
            workspace.crawl(seed, engine="opensearch", opensearch=proxy.url, **settings)
        finally:
            site.shutdown()
        assert caught_up == [True]
        assert total(workspace) == 5


def test_searches_go_on_while_other_processes_reindex(workspace, add, chuisou, indexes):
    add(workspace, 50)
    done = threading.Event()

    def keep_searching():
        totals = set()
        while not done.wait(0.01):
            totals.add(workspace.search("车床", count_sites=True).total)
        return totals

    with ThreadPoolExecutor() as pool, Workspace(workspace.folder) as other:
        searchers = [pool.submit(keep_searching) for _ in range(3)]
        try:
            chuisou("reindex")
            for _ in range(5):
                other.reindex()
        finally:
            done.set()
        assert [each.result() for each in searchers] == [{50}] * 3
    assert len(indexes()) == 1


def test_workspaces_share_a_cluster(workspace, new_workspace, add, indexes):
    other = new_workspace("other")
    add(other, 1)
    (theirs,) = indexes()
    add(workspace, 2)
    workspace.reindex()
    assert len(indexes()) == 2
    assert theirs in indexes()
    assert (total(workspace), total(other)) == (2, 1)


def test_a_copied_workspace_comes_to_have_its_own_index(workspace, new_workspace, add, tmp_path):
    add(workspace, 1)
    workspace.close()
    shutil.copytree(workspace.folder, tmp_path / "copy")
    add(workspace, 3)
    assert (total(new_workspace("copy")), total(workspace)) == (1, 3)


def test_a_deleted_index_is_built_again(workspace, add, opensearch, indexes):
    add(workspace, 2)
    opensearch.ask("DELETE", f"/{indexes()[0]}")
    assert total(workspace) == 2


def test_reindex_replaces_a_closed_index(workspace, add, opensearch, indexes):
    add(workspace, 2)
    opensearch.ask("POST", f"/{indexes()[0]}/_close")
    with pytest.raises(WorkspaceError, match="chuisou reindex"):
        total(workspace)
    workspace.reindex()
    assert total(workspace) == 2
    assert len(opensearch.ask("GET", f"/{indexes()[0][:40]}*?expand_wildcards=all")) == 1


def test_an_index_restored_from_a_backup_loses_no_pages(workspace, add, opensearch, indexes):
    add(workspace, 2)
    (index,) = indexes()
    opensearch.ask("PUT", "/_snapshot/backups", {"type": "fs", "settings": {"location": "b"}})
    opensearch.ask("PUT", "/_snapshot/backups/one?wait_for_completion=true", {"indices": index})
    add(workspace, 5)
    opensearch.ask("DELETE", f"/{index}")
    opensearch.ask("POST", "/_snapshot/backups/one/_restore?wait_for_completion=true")
    assert total(workspace) == 5


def test_failed_rebuilds_do_not_pile_up(workspace, add, opensearch, indexes):
    with proxy_to(opensearch) as proxy:
        add(workspace, 2, opensearch=proxy.url)
        proxy.fault = lambda request: "/_bulk" in request.path and request.reply("", 400)
        for _ in range(3):
            with pytest.raises(WorkspaceError):
                workspace.reindex()
        assert len(indexes()) == 1
        assert total(workspace) == 2


def test_a_stale_rebuild_is_not_published(workspace, add, unlocked, indexes):
    add(workspace, 2)
    stale = unlocked()
    with stale.index.changing(wait=True):
        workspace.reindex()
        (newer,) = indexes()
        with pytest.raises(UnavailableError, match="taken over"):
            stale.rebuild(workspace.settings, workspace.rules())
    assert total(workspace) == 2
    assert newer.endswith(unlocked().index.manifest().build.hex)


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_a_stale_indexer_leaves_no_old_page(workspace, add, unlocked, indexes, is_rebuilt):
    add(workspace, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Contents, "sync", lambda *_, **__: None)
        add(workspace, 1, "深沟球轴承")

    def overtake():
        add(workspace, 1, "液压泵")
        if is_rebuilt:
            workspace.reindex()
        return False

    with pytest.raises(WorkspaceError, match="index_not_found" if is_rebuilt else "taken over"):
        unlocked().sync(workspace.settings, wait=True, linger=overtake)
    assert (total(workspace, "轴承"), total(workspace, "液压泵")) == (0, 1)
    assert len(indexes()) == 1


def test_moving_to_the_servers(workspace, add, chuisou, database, opensearch, indexes):
    add(workspace, 3, engine="whoosh")
    before = [hit.url for hit in workspace.search("车床").hits]
    workspace.close()
    chuisou("move", "--store", database, "--engine", "opensearch", "--opensearch", opensearch.url)
    (workspace.folder / "store.sqlite").unlink()
    assert len(indexes()) == 1
    assert sorted(hit.url for hit in workspace.search("车床").hits) == sorted(before)
    add(workspace, 4)
    workspace.reindex()
    assert (total(workspace), len(indexes())) == (4, 1)
