"""A site that is down loses nothing, and a page that has gone is hidden until it is back."""

import itertools
import random
import time

import pytest

from chuisou.store import Status

DAY = 86_400
PARTS = "深沟球轴承 齿轮减速机 液压油缸 数控车床 注塑模具 离心泵 球阀 滚珠丝杠".split()
USES = "矿山 港口 造纸 纺织 冶金 化工 食品 船舶 电力 建材 农业 印刷".split()
TEMPLATE = "<p>宏远机械厂专业生产轴承、齿轮和减速机。</p>"


def maker(site, size=8):
    """A home page and its products, each with a text of its own."""
    rng, urls = random.Random(size), []
    for number in range(size):
        part, uses = PARTS[number % len(PARTS)], "、".join(rng.sample(USES, 5))
        text = f"HY{number}00型{part}，用于{uses}行业。"
        text += f"{part}经过淬火和磨削加工，重量{number + 3}公斤。"
        urls.append(site.page(f"/p{number}.html", title=f"HY{number}00 {part}", text=text))
    return site.product("/", *urls)


def snapshot(workspace):
    return [
        (page.url, page.verdict, page.body, page.last_changed, workspace.history(page.url).versions)
        for page in workspace.pages(Status)
    ]


def notice(text):
    return lambda request: request.reply(f"<html><body>{text}</body></html>")


def redirect(status, target, text):
    def answer(request):
        if request.path.startswith(target.partition("{")[0]):
            return notice(text)(request)
        return request.reply("", status, Location=target.format(request.path))

    return answer


def stamped_notice(request):
    stamp = f"{request.path} {time.time()} {random.getrandbits(64):x}"
    notice(f"<p>您的访问过于频繁，请稍后再试。如有疑问请联系管理员。{stamp}</p>")(request)


OUTAGES = {
    "404": lambda request: request.reply("", 404),
    "410": lambda request: request.reply("", 410),
    "503": lambda request: request.reply("", 503),
    "403": lambda request: request.reply("", 403),
    "hang-up": lambda request: setattr(request, "close_connection", True),
    "301 to a notice": redirect(301, "/stop.html", "<p>站点已暂停，请联系服务商续费。</p>"),
    "301 to a login": redirect(301, "/login?next={}", "<p>会员中心，欢迎光临。</p>"),
    "302 to a login": redirect(302, "/login?next={}", "<input type=password>"),
    "maintenance": notice("<p>网站维护中</p>"),
    "maintenance, noindex": notice("<meta name=robots content=noindex><p>Back soon.</p>"),
    "members only, in the template": notice(f"{TEMPLATE}<p>本页仅对会员开放。</p>"),
    "a notice that varies": stamped_notice,
    "sold to a stranger": lambda request: notice(
        "<p>{}。</p>".format(
            "".join(random.Random(request.path).choices("甲乙丙丁春夏秋冬山水花鸟", k=90))
        )
    )(request),
}


def go_down(site, outage, *, after=0, spared=()):
    """Returns what brings it back."""
    routes, count = dict(site.routes), itertools.count()

    def answer(request):
        is_up = request.path in routes and (request.path in spared or next(count) < after)
        (routes[request.path] if is_up else OUTAGES[outage])(request)

    site.routes, site.otherwise = {}, answer
    return lambda: vars(site).update(routes=routes, otherwise=None)


@pytest.fixture
def later(monkeypatch):
    real = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: real() + days * DAY)


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_changes_nothing_and_the_site_is_named(site, new_site, workspace, outage):
    workspace.crawl([maker(site), new_site().product("/")])
    before, found = snapshot(workspace), workspace.found("淬火")
    recover = go_down(site, outage)
    for _ in range(2):
        stats = workspace.refresh()
        assert stats.sites_down == [site.host]
        assert any(site.host in note for note in stats.notes)
        assert (snapshot(workspace), workspace.found("淬火")) == (before, found)
    recover()
    assert workspace.refresh().sites_down == []
    assert (snapshot(workspace), workspace.holdings().failing) == (before, 0)


@pytest.mark.parametrize("outage", ["404", "301 to a notice", "a notice that varies"])
@pytest.mark.parametrize("how", [{"after": 6}, {"spared": ["/"]}], ids=["midway", "but for home"])
def test_nor_does_an_outage_that_some_pages_escape(site, workspace, outage, how):
    workspace.crawl(maker(site))
    before = snapshot(workspace)
    go_down(site, outage, **how)
    assert workspace.refresh().sites_down == [site.host]
    assert snapshot(workspace) == before


def test_an_outage_seen_over_several_runs_changes_nothing(site, workspace):
    workspace.crawl(maker(site))
    before = snapshot(workspace)
    go_down(site, "404")
    assert [workspace.refresh(max_pages=4).sites_down for _ in range(3)] == [[], [], [site.host]]
    assert snapshot(workspace) == before


def test_a_notice_on_part_of_a_site_is_named_and_replaces_nothing(site, workspace):
    workspace.crawl(maker(site))
    before = snapshot(workspace)
    for path in ("/p1.html", "/p2.html"):
        site.routes[path] = OUTAGES["members only, in the template"]
    stats = workspace.refresh()
    assert (snapshot(workspace), stats.sites_down) == (before, [])
    assert "shows a notice on 2" in stats.notes[0]
    assert workspace.explain(site.url("/p1.html")).setback.reason == "shows a notice"


def test_a_site_whose_every_page_is_rewritten_is_not_down(site, workspace):
    workspace.crawl(maker(site))
    for number, path in enumerate(list(site.routes)):
        text = f"新款Z{number}{PARTS[-number]}，{USES[number]}专用。"
        text += "本厂改产立式加工中心，主轴和导轨经过精密装配，可按图纸定制夹具。"
        site.page(path, title=f"Z{number}", text=text)
    stats = workspace.refresh()
    assert (stats.sites_down, stats.replaced) == ([], 9)
    assert (len(workspace.found("加工中心")), workspace.found("淬火")) == (9, [])


@pytest.mark.parametrize("status", [404, 410, 301])
def test_a_page_that_goes_is_hidden_and_comes_back(site, workspace, status):
    workspace.crawl(maker(site))
    url, route = site.url("/p7.html"), site.routes["/p7.html"]
    text = workspace.page(url).text
    site.serve("/p7.html", "", status, Location="/")
    stats = workspace.refresh()
    assert (stats.fetched, stats.statuses) == (9, {Status.KEPT: 8, Status.GONE: 1})
    assert (workspace.found("HY700"), workspace.page(url).text) == ([], text)
    assert workspace.refresh().statuses[Status.GONE] == 1
    site.routes["/p7.html"] = route
    workspace.refresh()
    assert (workspace.found("HY700"), workspace.history(url).versions) == ([url], [])


def test_a_site_that_moves_is_followed_and_not_down(site, new_site, workspace):
    workspace.crawl(maker(site))
    maker(new := new_site())
    new.routes["/"] = site.routes["/"]
    site.routes, site.otherwise = {}, lambda r: r.reply("", 301, Location=new.url(r.path))
    assert workspace.refresh().sites_down == []
    assert workspace.kept() == {new.url(path) for path in new.routes}


def test_a_page_behind_a_cookie_detour_is_refreshed(site, workspace):
    text = ["本厂生产深沟球轴承，套圈经过淬火。"]

    def guarded(request):
        if request.headers["Cookie"]:
            return request.reply(site.html(text=text[0]))
        return request.reply("", 302, Location="/gate")

    site.routes["/"] = guarded
    site.redirect("/gate", "/", Set_Cookie="seen=1")
    workspace.crawl(site.url())
    text[0] += "现货供应。"
    assert workspace.refresh().sites_down == []
    assert workspace.found("现货") == [site.url()]


@pytest.mark.parametrize("outage", ["404", "maintenance", "hang-up"])
def test_a_site_that_stays_dead_leaves_the_results_and_can_return(site, workspace, later, outage):
    workspace.crawl(maker(site, 20))
    kept, recover = workspace.kept(), go_down(site, outage)
    for day in (0, 1, 2, 29):
        later(day)
        workspace.refresh()
        assert workspace.kept() == kept
    later(31)
    workspace.refresh()
    assert workspace.found("淬火") == []
    recover()
    workspace.refresh()
    assert workspace.kept() == kept


def test_two_refreshes_far_apart_are_not_enough_to_drop_a_site(site, workspace, later):
    workspace.crawl(maker(site))
    go_down(site, "404")
    for day in (0, 100):
        later(day)
        workspace.refresh()
    assert len(workspace.kept()) == 9


def test_a_page_long_gone_is_asked_for_once_a_month(site, workspace, later):
    workspace.crawl(maker(site))
    del site.routes["/p0.html"]
    asked = []
    for day in (0, 85, 95, 120):
        later(day)
        site.log.clear()
        workspace.refresh()
        asked.append("/p0.html" in site.paths)
    assert asked == [True, True, False, True]


def test_refresh_sends_a_cookie_to_the_site_that_had_one_and_no_other(site, new_site, chuisou):
    other, text = new_site(), ["会员价：深沟球轴承每套12元。"]
    site.routes["/"] = lambda request: request.reply(
        site.html(text=text[0] if request.headers["Cookie"] == "id=s3cret" else "仅对会员开放")
    )
    chuisou("crawl", other.product("/"), "--delay", 0)
    chuisou("crawl", site.url(), "--cookie", "id=s3cret", "--delay", 0)
    assert f"{site.host} is down" in chuisou("refresh", "--delay", 0).stderr
    text[0] = text[0].replace("12", "15")
    assert "1 changed" in chuisou("refresh", "--cookie", "id=s3cret", "--delay", 0).stderr
    assert not any(request.headers["Cookie"] for request in other.log)
    chuisou("crawl", other.url(), "--cookie", "other=1", "--delay", 0)
    assert "--login-site" in chuisou("refresh", "--cookie", "id=s3cret", status=2).stderr
    chuisou("refresh", "--cookie", "id=s3cret", "--login-site", site.host, "--delay", 0)
    assert not any("s3cret" in str(request.headers) for request in other.log)


def test_outages_and_gone_pages_on_postgresql(site, new_site, workspace, database):
    workspace.crawl([maker(site), maker(down := new_site(), 6)], store=database, dedup=False)
    kept = workspace.kept()
    del site.routes["/p0.html"]
    go_down(down, "maintenance")
    assert workspace.refresh().sites_down == [down.host]
    assert workspace.kept() == kept - {site.url("/p0.html")}
