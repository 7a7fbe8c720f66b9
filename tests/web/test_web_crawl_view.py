"""The crawl view and `reindex` beside a server, on each kind of store and index."""

import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from showroom import LATHE, serving, write_records

from chuisou import Workspace
from chuisou.settings import SETTINGS_FILE, write_settings

COOKING = "五花肉切块焯水，加冰糖炒出糖色，小火慢炖，出锅前撒一点香菜。"
TEXTS = {
    "/": "本站汇集数控机床、轴承和减速机的制造厂家。",
    "/lathe": LATHE,
    "/reprint": LATHE + "欢迎转载。",
    "/bearing": "深沟球轴承 6204-2RS 的套圈经过淬火和磨削，用于电机和减速机。",
    "/canteen": f"{COOKING}周末的食堂还有萝卜排骨汤和番茄炒蛋，大家吃完去公园散步，路过机床厂。",
    "/pork": COOKING,
}
LINKS = "/lathe", "/reprint", "/go", "/canteen", "/pork", "/private", "/missing"
REDIRECTS = {"/go": "/go-on", "/go-on": "/bearing"}
PATHS = (
    "/?q=车床",
    "/?q=车床&view=suppliers",
    "/?view=products",
    "/api/search?q=车床",
    "/api/complete?q=数控",
    "/api/crawl",
    "/page?url={site}/lathe&q=车床",
    "/explain?url={site}/lathe",
)
LONG = {"timeout": 30_000}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/lathe":
            self.server.gate.wait()
        body = "User-agent: *\nDisallow: /private" if self.path == "/robots.txt" else ""
        if self.path in TEXTS:
            links = "".join(f"<a href={it}>机床</a>" for it in LINKS if self.path == "/")
            body = f"<meta charset=utf-8><p>{TEXTS[self.path]}</p>{links}"
        self.send_response(200 if body else 302 if self.path in REDIRECTS else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Location", REDIRECTS.get(self.path, ""))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    """A crawl of it cannot end while its `gate` is clear."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        server.url, server.gate = f"http://127.0.0.1:{server.server_port}", threading.Event()
        server.gate.set()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.gate.set()
        server.shutdown()


@pytest.fixture(params=["whoosh", "postgresql tantivy", "opensearch", "postgresql opensearch"])
def workspace(request, tmp_path):
    """It has no pages yet."""
    settings = {"engine": request.param.split()[-1]}
    if "postgresql" in request.param:
        settings["store"] = request.getfixturevalue("database")
    if "opensearch" in request.param:
        settings["opensearch"] = request.getfixturevalue("opensearch").url
    with Workspace(tmp_path / "live", create=True) as empty:
        empty.reindex(**settings)
        yield empty


one_backend = pytest.mark.parametrize("workspace", ["whoosh"], indirect=True)
each_store = pytest.mark.parametrize("workspace", ["whoosh", "postgresql tantivy"], indirect=True)


def crawl_line(chuisou, site, workspace):
    return chuisou.line("crawl", site.url, "--delay", 0, "-w", workspace.folder)


def crawl(chuisou, site, workspace):
    subprocess.run(crawl_line(chuisou, site, workspace), check=True, capture_output=True)


def test_the_view_follows_a_crawl_and_ends_with_its_figures(site, workspace, chuisou, visit):
    site.gate.clear()
    with serving(workspace.folder) as server:
        tab = visit(f"{server.url}/crawl")
        activity = tab.locator("#activity")
        expect(activity).to_have_text("No crawl is running")
        line = crawl_line(chuisou, site, workspace)
        with subprocess.Popen(line, stderr=subprocess.PIPE, encoding="utf-8") as run:
            try:
                expect(activity).to_have_text("A crawl is running", **LONG)
            finally:
                site.gate.set()
            progress = run.communicate()[1]
        expect(activity).to_have_text("No crawl is running", **LONG)

        fetched = re.findall(r"fetched (\d+)", progress)[-1]
        expect(tab.locator("#counts .fetched dd")).to_have_text(fetched, **LONG)
        assert int(fetched) == len(TEXTS) + len(REDIRECTS) + 1  # And /missing, but not /private.
        expect(tab.locator("#setbacks")).to_contain_text("robots.txt forbids it")
        copies = tab.locator("#copies td")
        expect(copies).to_have_count(1)
        assert set(re.findall("/lathe|/reprint", copies.inner_text())) == {"/lathe", "/reprint"}
        kept = int(tab.inner_text("#counts .kept dd"))
        expect(tab.locator("#hubs td")).to_have_text([f"{site.url}/", str(kept - 1)])
        assert server.json("/api/search", q="6204-2RS")["hits"][0]["url"].endswith("/bearing")
        tab.close()
        assert server.stop() == ""


@one_backend
def test_a_killed_crawl_is_not_running(site, workspace, chuisou, visit):
    site.gate.clear()
    with serving(workspace.folder) as server:
        tab = visit(f"{server.url}/crawl")
        line = crawl_line(chuisou, site, workspace)
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as run:
            try:
                expect(tab.locator("#activity")).to_have_text("A crawl is running", **LONG)
            finally:
                run.kill()
        expect(tab.locator("#activity")).to_have_text("No crawl is running", **LONG)
        tab.close()


@one_backend
def test_the_view_says_when_it_leaves_a_selected_figure_alone(workspace, tmp_path, visit):
    with serving(workspace.folder) as server:
        tab = visit(f"{server.url}/crawl")
        kept, status = tab.locator("#counts .kept dd"), tab.get_by_role("status")
        tab.get_by_label("Explain a URL").fill("half typ")
        kept.select_text()
        workspace.add(write_records(tmp_path / "new.jsonl", [{"id": "lathe", "text": LATHE}]))
        expect(status).to_have_text("What you have selected is not being updated", **LONG)
        expect(kept).to_have_text("0")
        expect(tab.locator("#cosines rect.in")).to_have_count(1)
        tab.evaluate("getSelection().empty()")
        expect(kept).to_have_text("1", **LONG)
        expect(status).to_be_empty()
        expect(tab.get_by_label("Explain a URL")).to_have_value("half typ")
        tab.get_by_role("button", name="Pause").click()
        expect(status).to_have_text("Not updating")
        expect(tab.locator("#activity")).to_be_hidden()
        tab.close()


@one_backend
def test_a_new_r_leaves_the_labels_true_until_reindex(site, workspace, chuisou, visit):
    crawl(chuisou, site, workspace)
    write_settings(workspace.folder / SETTINGS_FILE, {"threshold": 0.9})
    with serving(workspace.folder) as server:
        why = visit(f"{server.url}/explain?url={site.url}/bearing")
        expect(why.locator(".reminder")).to_contain_text("chuisou reindex")
        expect(why.locator(".verdict dl")).to_contain_text(
            re.compile(r"at the time\s+Kept\s+Cosine today\s.* is below r = 0.9")
        )
        tab = visit(f"{server.url}/crawl")
        label = tab.locator("#just_below tr", has_text="/bearing").locator(".badge")
        expect(label).to_have_text("Kept")
        expect(tab.locator(".reminder")).to_be_visible()
        workspace.reindex()
        expect(tab.locator(".reminder")).to_have_count(0, **LONG)
        expect(label).to_have_text("Off topic")
        tab.close()


@each_store
def test_each_r_keeps_as_many_pages_as_the_view_says(site, workspace, chuisou, visit, tmp_path):
    crawl(chuisou, site, workspace)
    supplier = [{"url": "https://www.kept.example/menu", "text": "今天的午饭是番茄炒蛋。"}]
    workspace.add(write_records(tmp_path / "kept.jsonl", supplier))
    workspace.reindex(keep_sites=["kept.example"])
    with serving(workspace.folder) as server:
        tab = visit(f"{server.url}/crawl", java_script_enabled=False)
        offers = re.findall(
            r"chuisou reindex --threshold (\S+)\D+(\d+)", tab.inner_text("#choices")
        )
    assert len({count for _, count in offers}) == len(offers) > 3
    for r, count in offers:
        workspace.reindex(threshold=float(r))
        assert len(list(workspace.pages())) == int(count), r


def test_every_view_answers_while_the_index_is_built_anew(site, workspace, chuisou):
    crawl(chuisou, site, workspace)
    line = chuisou.line("reindex", "--threshold", 0, "-w", workspace.folder)
    with serving(workspace.folder) as server:
        assert server.json("/api/search", q="五花肉")["total"] == 0
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as run:

            def ask(paths):
                answers = set()
                while not answers or run.poll() is None:
                    for path in paths:
                        answer = server.get(quote(path.format(site=site.url), safe="/?&=:"))
                        is_search = path.startswith("/api/search") and answer.status == 200
                        answers.add(answer.status)
                        assert not is_search or json.loads(answer.text)["full_matches"] == 1
                return answers

            with ThreadPoolExecutor(2) as clients:
                assert list(clients.map(ask, (PATHS[::2], PATHS[1::2]))) == [{200}, {200}]
        assert run.returncode == 0
        assert server.json("/api/search", q="五花肉")["full_matches"] == 2
        assert server.stop() == ""
