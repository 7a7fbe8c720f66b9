"""Which pages are rendered, and what a run without a browser says."""

import subprocess
import sys

import pytest
from scripted import PROSE, data, needs_browser, rendered, script, shell, table

from chuisou.crawler.rendering import programs
from chuisou.crawler.rendering.sampling import Sampler
from chuisou.errors import InputError
from chuisou.extract.formats import extract
from chuisou.urls import absolute, canonical, page_name, redirect_target

SCRIPT = "<script src=/site.js></script>"


def read(body):
    return extract(f"<p>{PROSE * 6}</p>{body}".encode(), "http://a.test/", "text/html")


def walk(sampler, pages):
    """The numbers of the pages that are rendered. Each is its body before and after."""
    chosen = []
    for number, bodies in enumerate(pages):
        served, after = map(read, bodies)
        if sampler.wants(served):
            chosen.append(number)
            sampler.learn(served, after, "a.test", has_asked_for_data=False)
        else:
            sampler.skip(served)
    return chosen


@pytest.mark.parametrize(
    ("body", "gap"),
    [
        ("<div id=list7> <!-- 产品 --> </div>", "div#list"),
        ("<table id=t><tr><th>型号</table>", "table#t"),
        ("<li v-for='each in all'>{{ each }}</li>", "template"),
        ("<div>数据加载中</div>", "placeholder"),
        ("<a href='#!/products'>产品</a>", "routes"),
        ("<script>$.ajax({type: 'get', url: '/api/12/specs'})</script>", "request /api//specs"),
    ],
)
def test_gaps_are_named_and_sampled_at_once(body, gap):
    page = read(body + SCRIPT)
    assert gap in page.gaps
    assert Sampler().wants(page)


def test_page_without_scripts_has_no_gaps():
    assert read("<div id=list></div><script type=application/ld+json>{}</script>").gaps == ()


def test_gap_that_stays_empty_is_checked_ever_more_rarely():
    body = f"<ul class=list></ul>{SCRIPT}"
    assert walk(Sampler(), [(body, body)] * 300) == [0, 51, 252]


def test_ever_new_gaps_buy_few_renderings():
    bodies = [f"<div id=list-{chr(0x4E00 + n)}></div>{SCRIPT}" for n in range(200)]
    assert len(walk(Sampler(), list(zip(bodies, bodies, strict=True)))) <= 7


def test_clock_and_a_menu_on_every_page_stop_counting():
    menu = "".join(f"<a href=/{n}>栏目</a>" for n in range(9))
    pages = [
        (f"<div id=menu></div>{SCRIPT}", f"{menu}<p>今天是星期一，您是第{n}位访客。</p>{SCRIPT}")
        for n in range(30)
    ]
    assert walk(Sampler(), pages) == list(range(6))


def test_one_line_is_a_gain_where_content_was_expected():
    pages = [(f"<div id=specs></div>{SCRIPT}", f"<p>额定扭矩{n}0 N·m。</p>") for n in range(9)]
    assert walk(Sampler(), pages) == list(range(9))


def test_script_that_shows_no_sign_is_found_by_a_later_sample():
    pages = [(SCRIPT, table(f"GH{n}", n + 1) + SCRIPT) for n in range(60)]
    assert walk(Sampler(), pages) == list(range(50, 60))


@needs_browser
def test_gain_sends_the_crawl_back_for_pages_that_were_skipped(site, workspace, database):
    """In PostgreSQL, for once."""
    fill = "<script src=/fill.js></script>"
    script(site, "/fill.js", f"box.innerHTML = `{table('GH${location.href.at(-1)}0', 3)}`")
    urls = [site.serve(f"/M{n}", f"<p>{PROSE * 6}</p><div id=box></div>{fill}") for n in range(4)]
    workspace.crawl(urls, render="never", dedup=False, store=database)
    assert workspace.crawl().fetched == 4
    assert {each.url for each in workspace.all_products() if each.model} == {*urls}


@needs_browser
def test_fruitless_sample_spares_the_other_pages(site, workspace):
    body = f"<p>{PROSE * 6}</p><div id=list></div>{SCRIPT}"
    workspace.crawl([site.serve(f"/{n}", body) for n in range(6)], render="never")
    assert workspace.crawl().fetched == 1


@needs_browser
def test_only_pages_whose_table_arrives_by_script_are_rendered(site, workspace):
    code = (
        "if (window.box) fetch(location + '.json').then(r => r.json()).then(t => box.innerHTML = t)"
    )
    script(site, "/site.js", code)

    def page(path, gap):
        data(site, f"{path}.json", table(f"ZQ{len(site.routes)}", 4))
        return site.serve(path, f"<p>{path}{PROSE * 6}</p><div id=toTop></div>{gap}{SCRIPT}")

    news = [page(f"/{n}", "") for n in range(8)]
    products = [page(f"/{n}", "<div id=box></div>") for n in range(8, 11)]
    stats = workspace.crawl(site.product("/", *news, *products), dedup=False)
    assert (stats.fetched, rendered(stats)) == (12, 4)
    assert {each.url for each in workspace.all_products()} >= {*products}

    stats = workspace.crawl([page("/20", ""), page("/21", "<div id=box></div>")])
    assert rendered(stats) == 1


def test_plain_crawl_imports_no_playwright(site, tmp_path):
    crawl = f"chuisou.Workspace('w', create=True).crawl('{site.catalogue(2)}', delay=0)"
    code = f"import sys, chuisou; print({crawl}.fetched, 'playwright' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == [
        b"3",
        b"False",
    ]


def test_without_the_extra_the_run_says_how_many_pages_need_it(site, workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    route = site.url("/app#/p/1")
    site.serve("/app", f"<p>{PROSE * 6}</p>{SCRIPT}")
    stats = workspace.crawl(site.product("/", site.serve("/a", shell("")), route))
    (note,) = stats.notes
    assert note.startswith("2 pages need JavaScript.")
    assert 'pip install ".[browser]"' in note
    assert workspace.outcome(route) == ("skipped", "needs JavaScript")
    assert site.url("/app") in workspace.kept()
    with pytest.raises(InputError, match=r"--render always needs a browser.*\[browser\]"):
        workspace.crawl(render="always")


def test_browser_that_is_missing_or_broken_is_named(site, workspace, monkeypatch):
    url = site.serve("/", shell("show(prose)"))
    monkeypatch.delenv(programs.VARIABLE, raising=False)
    monkeypatch.setattr(programs, "_candidates", lambda: iter(()))
    assert "1 page needs JavaScript. No Chrome, Edge or Chromium" in workspace.crawl(url).notes[0]
    monkeypatch.setenv(programs.VARIABLE, sys.executable)
    assert f"{sys.executable} does not start" in workspace.crawl().notes[0]
    assert workspace.outcome(url) == ("skipped", "needs JavaScript")


@pytest.mark.parametrize(
    ("platform", "variable", "path"),
    [
        ("win32", "PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("win32", "LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("darwin", "HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
    ],
)
def test_browser_is_looked_for_where_it_installs(platform, variable, path, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv(variable, str(tmp_path))
        patch.setenv("USERPROFILE", str(tmp_path))
        patch.setattr(sys, "platform", platform)
        candidates = list(programs._candidates())
    assert str(tmp_path / path) in candidates


@pytest.mark.parametrize(
    ("href", "page"),
    [
        ("#/list?id=1&utm_source=a", "/shop#/list?id=1"),
        ("#!/产品#top", "/shop#!/%E4%BA%A7%E5%93%81"),
        ("?jsessionid=1#/a?_k=x1y2z3", "/shop#/a"),
        *((href, "/shop") for href in ("#/", "#!/", "#!", "#top", "")),
    ],
)
def test_only_a_route_makes_a_fragment_a_page(href, page):
    url = canonical(absolute(href, "http://a.test/shop#/old"))
    assert url == page_name(url) == f"http://a.test{page}"


def test_served_page_links_to_its_routes():
    page = read("<a href=#top>顶部</a><a href=#/pumps>泵</a><a href=#!/valves>阀</a>")
    assert [link.url for link in page.links] == ["http://a.test/#/pumps", "http://a.test/#!/valves"]


def test_route_outlasts_a_redirect_that_names_none():
    assert redirect_target("/cn/", "http://a.test/#/p/1") == "http://a.test/cn/#/p/1"
    assert redirect_target("/cn/#/", "http://a.test/#/p/1") == "http://a.test/cn/"
