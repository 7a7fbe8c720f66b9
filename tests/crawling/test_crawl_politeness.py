"""robots.txt, the user agent, and waiting."""

import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from chuisou import Workspace

# Windows' clock ticks every 16 ms.
TICK = 0.02


def gaps(site):
    return [later.at - earlier.at + TICK for earlier, later in pairwise(site.log)]


def test_forbidden_pages_are_listed_and_never_requested(site, workspace):
    site.robots("User-agent: *", "Disallow: /private/", "Allow: /private/open", "Disallow: /*?s=")
    hop = site.redirect("/hop", "/private/b")
    workspace.crawl(site.product("/", "/private/a", "/private/open", "/find?s=1", hop))
    assert site.log[0].path == "/robots.txt"
    assert len(site.requests("/robots.txt")) == 1
    assert set(site.paths) == {"/", "/private/open", "/hop"}
    assert workspace.outcome(site.url("/private/a")) == ("skipped", "robots.txt forbids it")


@pytest.mark.parametrize(
    ("agent", "allowed"), [("Chuisou", "/a"), ("chuisou/0.1", "/a"), ("sou", "/b"), ("chui", "/b")]
)
def test_only_a_group_with_our_name_replaces_the_general_one(site, workspace, agent, allowed):
    site.robots("User-agent: *", "Disallow: /a", "", f"User-agent: {agent}", "Disallow: /b")
    workspace.crawl([site.url("/a"), site.url("/b")])
    assert site.paths == [allowed]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_robots_txt_is_obeyed_however_it_was_saved(site, workspace, encoding):
    site.serve("/robots.txt", "User-agent: * # 所有\r\nDisallow: /a\r\n".encode(encoding))
    workspace.crawl(site.product("/", "/a", "/b"))
    assert site.paths == ["/", "/b"]


@pytest.mark.parametrize("status", [401, 403, 404])
def test_missing_robots_txt_allows_the_host(site, workspace, status):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", status)
    workspace.crawl(url := site.product("/"))
    assert workspace.kept() == {url}


def test_failing_robots_txt_puts_the_host_off_until_the_next_run(site, new_site, workspace):
    site.serve("/robots.txt", "", 503)
    url, other = site.product("/"), new_site().product("/")
    stats = workspace.crawl([url, other])
    assert site.paths == []
    assert workspace.kept() == {other}
    assert "robots.txt" in stats.failures[url].explanation
    assert "put off" in stats.failures[url].explanation
    site.robots()
    workspace.crawl()
    assert workspace.kept() == {url, other}


def test_robots_txt_is_followed_through_redirects(site, new_site, workspace):
    rules = new_site().serve("/rules.txt", "User-agent: *\nDisallow: /a")
    site.redirect("/robots.txt", site.redirect("/moved", rules), 301)
    workspace.crawl(site.product("/", "/a", "/b"))
    assert site.paths == ["/moved", "/", "/b"]


def test_robots_txt_that_redirects_for_ever_counts_as_missing(site, workspace):
    site.redirect("/robots.txt", "/robots.txt")
    workspace.crawl(url := site.product("/"))
    assert workspace.kept() == {url}


def test_user_agent_is_honest_and_asks_for_chinese(site, workspace):
    workspace.crawl(site.product("/"), contact="ops@maker.test")
    assert len(site.log) == 2
    for request in site.log:
        assert request.headers["User-Agent"].startswith("Chuisou/")
        assert "ops@maker.test" in request.headers["User-Agent"]
        assert request.headers["Accept-Language"].startswith("zh")


def test_default_delay_is_a_second_for_each_host(new_site, tmp_path):
    first, second = new_site(), new_site()
    with Workspace(tmp_path, create=True) as workspace:
        workspace.crawl([first.catalogue(1), second.catalogue(1)])
    assert min(gaps(first) + gaps(second)) >= 1
    for one, other in ((first, second), (second, first)):
        assert one.log[1].at < other.log[2].at


def test_crawl_delay_holds_its_host_while_others_go_on(site, new_site, workspace):
    site.robots("User-agent: *", "Crawl-delay: 0.7")
    other = new_site()
    workspace.crawl([site.catalogue(2), other.catalogue(5)])
    assert len(site.paths) == 3
    assert min(gaps(site)) >= 0.7
    assert other.log[-1].at < site.log[-1].at


@pytest.mark.parametrize("value", ["soon", "-5", "nan"])
def test_senseless_crawl_delay_is_ignored(site, workspace, value):
    site.robots("User-agent: *", f"Crawl-delay: {value}")
    assert workspace.crawl(site.catalogue(2)).statuses["kept"] == 3


@pytest.mark.parametrize(
    ("status", "when"),
    [(429, lambda: "1"), (503, lambda: formatdate(time.time() + 2.1, usegmt=True))],
    ids=["seconds", "date"],
)
def test_retry_after_holds_its_host_while_others_go_on(site, new_site, workspace, status, when):
    def busy_once(request):
        site.product("/")
        request.reply("", status, Retry_After=when())

    site.routes["/"], other = busy_once, new_site()
    stats = workspace.crawl([site.url(), other.catalogue(3)])
    assert gaps(site)[-1] >= 1
    assert other.log[-1].at < site.log[-1].at
    assert site.url() in workspace.kept()
    assert (stats.failed, stats.failures) == (0, {})


def test_host_that_asks_for_a_very_long_wait_is_put_off(site, new_site, workspace):
    site.robots("User-agent: *", "Crawl-delay: 86400")
    busy = new_site()
    stats = workspace.crawl([site.product("/"), busy.serve("/", "", 429, Retry_After="86400")])
    assert (site.paths, busy.paths) == ([], ["/"])
    for each in (site, busy):
        assert f"{each.host} is put off" in "\n".join(stats.notes)


def test_host_that_does_not_answer_holds_up_no_other(site, new_site, workspace):
    other = new_site()
    seeds = [site.product("/"), other.product("/", other.product("/a", "/last"))]
    gate = site.hold("/")
    other.routes["/last"] = lambda request: (gate.release.set(), request.reply())
    workspace.crawl(seeds, timeout=20)
    assert site.url() in workspace.kept()
