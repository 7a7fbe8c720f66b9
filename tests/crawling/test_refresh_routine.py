"""A refresh finds a site's new pages, and asks first for what is likely to have changed."""

import time
from datetime import UTC, datetime

import pytest

LOOPBACK = ["127.0.0.0/8"]
DAY = 86_400
SUPPER = "周末的晚饭怎样做得又快又好吃"


@pytest.fixture
def later(monkeypatch):
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY)


def sitemap(*entries):
    """Each is an address, or an address and the time at which it changed."""
    rows = ""
    for url, when in ((each, None) if isinstance(each, str) else each for each in entries):
        date = f"<lastmod>{datetime.fromtimestamp(when, UTC).date()}</lastmod>" if when else ""
        rows += f"<url><loc>{url}</loc>{date}</url>"
    return f"<urlset>{rows}</urlset>"


def feed(*urls):
    items = "".join(f"<item><link>{url}</link></item>" for url in urls)
    return f"<rss><channel>{items}</channel></rss>"


LISTS = {
    "sitemap": lambda site, urls: site.serve("/l", sitemap(*urls), Content_Type="text/xml"),
    "feed": lambda site, urls: site.serve("/l", feed(*urls), Content_Type="application/rss+xml"),
    "list": lambda site, urls: site.page("/l", *urls, text="目录"),
    "bare list": lambda site, urls: site.page("/l", *urls, text=""),
    "noindex list": lambda site, urls: site.serve("/l", site.html(*urls), X_Robots_Tag="noindex"),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_new_page_in_a_list_is_found(site, workspace, kind):
    workspace.crawl(site.product("/", LISTS[kind](site, [old := site.product("/p1.html")])))
    LISTS[kind](site, [old, new := site.product("/p2.html", deeper := site.product("/p3.html"))])
    workspace.refresh()
    assert {new, deeper} <= workspace.kept()


def test_so_is_one_in_a_sitemap_that_robots_txt_has_only_now_named(site, workspace):
    workspace.crawl(site.product("/"))
    index = f"<sitemapindex><sitemap><loc>{site.url('/l')}</loc></sitemap></sitemapindex>"
    site.robots(f"Sitemap: {site.serve('/all.xml', index)}")
    LISTS["sitemap"](site, [site.redirect("/new", new := site.product("/new/"), 301)])
    workspace.refresh()
    assert new in workspace.kept()


def test_a_feed_that_was_down_for_a_week_is_read_again(site, workspace):
    workspace.crawl(site.product("/", LISTS["feed"](site, [site.product("/p1.html")])))
    site.serve("/l", "", 404)
    workspace.refresh()
    LISTS["feed"](site, [new := site.product("/p2.html")])
    workspace.refresh()
    assert new in workspace.kept()


def test_other_sites_and_what_the_crawl_left_are_for_the_next_crawl(site, new_site, workspace):
    workspace.crawl(site.catalogue(9), max_pages=3)
    old = [f"/p{number}.html" for number in range(9)]
    site.product("/", *old, site.product("/new.html"), (other := new_site()).product("/"))
    workspace.refresh(allow_networks=LOOPBACK)
    assert (len(workspace.kept()), other.log) == (4, [])
    workspace.crawl(allow_networks=LOOPBACK)
    assert len(workspace.kept()) == 12


def test_it_keeps_to_each_sites_own_limits(site, new_site, workspace):
    workspace.crawl(site.product("/"), exclude=["/bbs/"], max_depth=1)
    workspace.crawl((other := new_site()).product("/"))
    for each in (site, other):
        each.product("/", each.product("/bbs/1"), each.product("/p1", each.product("/p2")))
    workspace.refresh()
    assert (set(site.paths), len(set(other.paths))) == ({"/", "/p1"}, 4)


def test_it_does_not_wander_off_into_a_portal(site, workspace):
    def story(request):
        links = [(f"{request.path}{digit}", SUPPER) for digit in range(5)]
        request.reply(site.html(*links, text=SUPPER + request.path))

    workspace.crawl(site.product("/"))
    site.product("/", *((f"/news/{number}", SUPPER) for number in range(3)))
    site.otherwise = story
    assert workspace.refresh().fetched == 4


@pytest.mark.parametrize("days", [0, 7])
def test_new_pages_that_a_budget_left_are_taken_up(site, workspace, later, days):
    workspace.crawl(site.product("/"))
    site.catalogue(6)
    workspace.refresh(max_pages=3)
    later(days)
    workspace.refresh()
    assert len(workspace.kept()) == 7


def test_a_link_that_led_nowhere_is_tried_again_once_a_month(site, workspace, later):
    workspace.crawl(site.product("/", "/soon.html"))
    url, found = site.product("/soon.html"), []
    for days in (7, 35):
        later(days)
        workspace.refresh()
        found.append(url in workspace.kept())
    assert found == [False, True]


def edit(site, path, words):
    site.page(path, title=path, text=f"型号NU{len(path)}{path[2:-5]}E深沟球轴承，{words}。")


def test_lists_and_pages_that_often_change_go_first(site, workspace, later):
    workspace.crawl(site.catalogue(20))
    for week, words in enumerate(["现货供应", "已经停产"], 1):
        later(7 * week)
        edit(site, "/p13.html", words)
        workspace.refresh()
    later(21)
    site.log.clear()
    workspace.refresh(max_pages=2)
    assert sorted(site.paths) == ["/", "/p13.html"]


def test_a_sitemaps_dates_are_heeded(site, workspace, later):
    pages = {site.product(f"/p{number}.html"): time.time() - 9 * DAY for number in range(20)}
    workspace.crawl(LISTS["sitemap"](site, pages.items()))
    later(7)
    LISTS["sitemap"](site, (pages | {site.url("/p17.html"): time.time()}).items())
    site.log.clear()
    workspace.refresh(max_pages=2, delay=0.001)
    assert site.paths == ["/l", "/p17.html"]


def test_a_small_weekly_budget_comes_to_every_page_and_applies_its_edits(site, workspace, later):
    for path in (paths := [f"/p{number}.html" for number in range(16)]):
        edit(site, path, "套圈经过淬火和磨削加工，现货供应")
    workspace.crawl(site.product("/", *paths), dedup=False)
    for path in paths:
        edit(site, path, "套圈经过淬火和磨削加工，已经停产")
    counts = []
    for week in range(1, 9):
        later(7 * week)
        site.log.clear()
        workspace.refresh(max_pages=7)
        assert "/" in site.paths
        counts.append(len(workspace.found("停产")))
    assert (counts[0], counts[-1]) == (6, 16)


def test_an_unchanged_site_with_validators_sends_no_body_and_moves_no_index(site, workspace):
    site.robots(f"Sitemap: {LISTS['sitemap'](site, [(site.product('/deep'), time.time())])}")
    seed = site.product("/", site.catalogue(3), "/p1.html", site.page("/bare", "/p0.html", text=""))
    bodies, routes = [], {path: site.routes.pop(path) for path in {*site.routes} - {"/robots.txt"}}

    def conditional(request):
        reply = request.reply
        if request.headers["If-None-Match"] == '"1"':
            return reply("", 304)
        bodies.append(request.path)
        request.reply = lambda *answer, **headers: reply(*answer, **headers, ETag='"1"')
        routes[request.path](request)
        del request.reply
        return None

    def index_files():
        files = (workspace.folder / "index").rglob("*")
        return {file: file.stat().st_mtime_ns for file in files if file.suffix != ".lock"}

    site.otherwise = conditional
    workspace.crawl(seed)
    before, fetched = index_files(), list(bodies)
    for _ in range(2):
        assert workspace.refresh().unchanged == len(fetched) == 6
    assert (bodies, index_files()) == (fetched, before)


def test_the_routine_on_postgresql(site, workspace, database):
    workspace.crawl(site.product("/", LISTS["sitemap"](site, [site.product("/1")])), store=database)
    LISTS["sitemap"](site, [(site.url("/1"), time.time()), new := site.product("/2")])
    workspace.refresh()
    assert new in workspace.kept()
