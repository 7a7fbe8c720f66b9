"""The browser keeps the crawler's rules, and a bad page costs only itself."""

import os
import signal
import subprocess
import threading
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
from scripted import PROSE, data, needs_browser, rendered, script, shell

from chuisou.crawler.rendering import browser, tab

pytestmark = needs_browser

LOOPBACK = ["127.0.0.0/8"]
_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


def words_of(process):
    """Its command line, which is empty once it has ended."""
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline()).split()
    return []


def test_robots_and_the_delay_hold_on_every_host(new_site, workspace):
    site, cdn = new_site("maker.test"), new_site("cdn.test")
    site.robots("User-agent: *", "Disallow: /private/")
    cdn.robots("User-agent: *", "Disallow: /ads/", "Crawl-delay: 0.4")
    sources = [script(each, f"/{n}.js", "") for each in (site, cdn) for n in range(3)]
    sources += site.url("/private/a.js"), cdn.redirect("/moved.js", "/ads/a.js"), "/skip/a.js"
    tags = "".join(f'<script src="{source}"></script>' for source in sources)
    # Its time-out is shorter than its wait for a turn.
    code = "fetch('/a'); fetch('/b', {signal: AbortSignal.timeout(100)}).then(() => show(prose))"
    home = site.serve("/", shell(code, tags))
    seeds = [home, site.product("/plain")]
    workspace.crawl(seeds, delay=0.2, allow_networks=LOOPBACK, exclude=["/skip/"])
    assert workspace.kept() == {*seeds}
    assert {*site.paths} == {"/", "/plain", "/0.js", "/1.js", "/2.js", "/a", "/b"}
    assert {*cdn.paths} == {"/0.js", "/1.js", "/2.js", "/moved.js"}
    for each, delay in ((site, 0.2), (cdn, 0.4)):
        assert min(b.at - a.at for a, b in pairwise(each.log)) >= delay
        assert {request.headers["User-Agent"].partition("/")[0] for request in each.log} == {
            "Chuisou"
        }


def test_login_goes_to_its_site_from_its_own_pages_only(new_site, workspace):
    site, cdn, other = new_site("maker.test"), new_site("cdn.test"), new_site("other.test")
    data(site, "/prices", "底价", Access_Control_Allow_Origin="*")
    data(cdn, "/closed", "内部")
    data(cdn, "/open", "型号XW5", Access_Control_Allow_Origin="*")
    site.redirect("/away", cdn.url("/closed"))
    get = "const get = (...all) => fetch(...all).then(r => r.json()).then(t => show(`<p>${t}`));"
    foreign = other.serve("/", shell(f"{get} show(prose); get('{site.url('/prices?theirs')}')"))
    code = f"""{get} show(prose + '<a href={foreign}>齿轮</a>'); document.cookie = 'made=2';
        get('/prices', {{headers: {{'X-Token': document.cookie}}}}); get('{cdn.url("/open")}');
        get('{cdn.url("/closed")}'); get('/away', {{headers: {{Authorization: 'own'}}}})"""
    home = site.serve("/", shell(code), Set_Cookie="given=1")
    login = {site.host: {"Cookie": "login=3", "X-Key": "4"}}
    workspace.crawl(home, headers=login, allow_networks=LOOPBACK, dedup=False)

    (sent,) = (request.headers for request in site.requests("/prices"))
    assert {*sent["Cookie"].split("; ")} == {"given=1", "made=2", "login=3"}
    assert (sent["X-Key"], sent["X-Token"]) == ("4", "given=1; made=2")
    for request in (*cdn.log, *other.log):
        assert not {"cookie", "x-key", "authorization"} & {*map(str.lower, request.headers)}
    text = workspace.page(home).body.text
    assert ("底价" in text, "XW5" in text, "内部" in text) == (True, True, False)
    assert foreign in workspace.kept()
    assert "/prices?theirs" not in site.paths


BAD_PAGES = {
    "const all = []; for (;;) all.push(new Uint8Array(1 << 25).fill(1))": "unreadable page",
    "app.dataset.a = 'a'.repeat(34e6)": "too large",
    "for (const n of 'abc') fetch(n, {method: 'PUT', body: n.repeat(4e5)})": "unreadable page",
    "__chuisou = {scroll: () => 0, json: () => '{'}": "unreadable page",
}
PUSHY_PAGES = [
    "for (let i = 0; i < 120; i++) fetch('/x' + i)",
    "(async () => { for (;;) await fetch('/again') })()",
    "eval = JSON.stringify = null",
]


def test_bad_pages_cost_only_themselves(site, workspace, monkeypatch):
    monkeypatch.setattr(browser, "MOST_MEMORY", 600 << 20)
    monkeypatch.setattr(tab, "_MOST_BYTES_ASKED", 1 << 20)
    bad = {site.serve(f"/{n}", shell(code)): why for n, (code, why) in enumerate(BAD_PAGES.items())}
    pushy = {
        site.serve(f"/p{n}", shell(f"show(prose); {code}")) for n, code in enumerate(PUSHY_PAGES)
    }
    workspace.crawl([*bad, *pushy], dedup=False)
    assert workspace.kept() == pushy
    assert {url: workspace.outcome(url)[1] for url in bad} == bad
    assert sum(path.startswith("/x") for path in site.paths) == 100


def test_page_that_loops_holds_up_no_other_host(new_site, workspace):
    looping, good = (new_site().serve("/", shell(code)) for code in ("for (;;);", "show(prose)"))
    workspace.crawl([looping, good], timeout=5)
    assert (workspace.outcome(looping), workspace.kept()) == (("failed", "timed out"), {good})


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver"])
def test_page_gets_another_try_if_the_whole_browser_ends(site, workspace, victim):
    def end_it(request):
        site.serve("/data")
        family = psutil.Process().children(recursive=True)
        next(each for each in family if victim in words_of(each)).kill()
        request.reply()

    site.routes["/data"] = end_it
    url = site.serve("/", shell("fetch('/data', {method: 'POST'}).then(() => show(prose))"))
    workspace.crawl(url)
    assert workspace.kept() == {url}


def test_max_minutes_ends_a_rendering_and_leaves_the_page_for_the_next_run(site, workspace):
    url = site.serve("/", shell("fetch('/slow').then(() => show(prose))"))
    site.serve("/slow")
    gate = site.hold("/slow")
    assert rendered(workspace.crawl(url, max_minutes=0.04)) == 0
    gate.release.set()
    workspace.crawl()
    assert PROSE in workspace.page(url).body.text


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_no_browser_outlives_the_crawl(site, chuisou, how):
    is_running = threading.Event()
    site.routes["/began"] = lambda request: (request.reply(), is_running.set())
    url = site.serve("/", shell("fetch('/began').then(() => { for (;;); })"))
    line = chuisou.line("crawl", url, "--delay", 0)
    with psutil.Popen(line, cwd=chuisou.folder, stderr=subprocess.PIPE) as crawl:
        assert is_running.wait(60)
        family = crawl.children(recursive=True)
        words = [word for each in family for word in words_of(each)]
        crawl.send_signal(signal.SIGINT if how == "interrupt" and os.name != "nt" else _KILL)
        _, left = psutil.wait_procs(family, 45)
        assert list(filter(words_of, left)) == []
        assert b"Traceback" not in crawl.stderr.read()
    profile = next(word for word in words if word.startswith("--user-data-dir="))
    assert not Path(profile.partition("=")[2]).exists()
    assert ("--no-sandbox" in words) == browser._is_root()
