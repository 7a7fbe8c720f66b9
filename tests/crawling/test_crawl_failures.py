"""Redirects, errors, and what a later run tries again."""

import asyncio
import time

import pytest

from chuisou.crawler.fetch import client
from chuisou.crawler.health import ATTEMPTS, FAILURES_TO_CHECK, FAILURES_TO_PUT_OFF
from chuisou.crawler.outcomes import MOST_REDIRECTS


def test_redirect_chain_is_followed_and_each_step_listed(site, workspace):
    target = end = site.product("/end")
    for status in (301, 302, 303, 307, 308):
        target = site.redirect(f"/{status}", target, status)
    workspace.crawl(target, max_depth=0)
    assert workspace.kept() == {end}
    assert workspace.outcome(target) == ("skipped", "redirect")


def test_page_reached_by_link_and_by_redirect_is_fetched_once(site, workspace):
    workspace.crawl(site.product("/", site.redirect("/old", "/new"), site.product("/new")))
    assert sorted(site.paths) == ["/", "/new", "/old"]


@pytest.mark.parametrize("length", [1, 2, 3])
def test_redirect_loop_is_reported(site, workspace, length):
    for step in range(length):
        site.redirect(f"/{step}", f"/{(step + 1) % length}")
    stats = workspace.crawl(site.url("/0"))
    assert [verdict.reason for verdict in stats.failures.values()] == ["redirect loop"]
    assert len(site.paths) <= 3 * length


def test_endless_redirects_are_given_up(site, workspace):
    site.otherwise = lambda request: request.reply("", 302, Location=request.path + "x")
    assert workspace.crawl(site.url()).failed == 1
    assert len(site.paths) == MOST_REDIRECTS + 1


@pytest.mark.parametrize("by_way_of", ["/", "/;jsessionid=AB.n1", "/check"])
def test_redirect_that_sets_a_cookie_is_no_loop(site, workspace, by_way_of):
    def guarded(request):
        if request.headers["Cookie"] == "seen=a/b==":
            request.reply(site.html())
        elif request.path == "/check":
            request.reply("", 302, Location="/", Set_Cookie="seen=a/b==")
        else:
            cookie = None if by_way_of == "/check" else "seen=a/b=="
            request.reply("", 302, Location=by_way_of, Set_Cookie=cookie)

    site.otherwise = guarded
    stats = workspace.crawl(site.url())
    assert workspace.kept() == {site.url()}
    assert stats.failed == 0


def test_raw_gbk_in_a_redirect_goes_back_as_the_same_bytes(site, workspace):
    workspace.crawl(site.redirect("/", "/l.asp?c=轴承".encode("gbk").decode("latin-1")))
    assert site.paths == ["/", "/l.asp?c=%D6%E1%B3%D0"]


def test_host_that_was_down_is_fetched_by_the_next_run(site, workspace):
    site.is_down = True
    url = site.catalogue(2)
    assert workspace.crawl(url).failed == 1
    assert workspace.page(url).verdict.status == "failed"
    site.is_down = False
    workspace.crawl(url)
    assert len(workspace.kept()) == 3


def test_unknown_host_is_listed_and_tried_by_the_next_run(new_site, names, workspace):
    url = new_site("maker.test").product("/")
    names.remove("maker.test")
    workspace.crawl(url)
    assert workspace.outcome(url) == ("failed", "unknown host")
    names.add("maker.test")
    workspace.crawl()
    assert workspace.kept() == {url}


def test_server_error_is_retried_and_a_missing_page_is_not(site, workspace):
    stats = workspace.crawl(site.product("/", site.serve("/error", "", 500), "/missing"))
    assert stats.failed == 2
    workspace.crawl()
    assert len(site.requests("/error")) == 2 * ATTEMPTS
    assert len(site.requests("/missing")) == 1


@pytest.mark.parametrize(
    "answer",
    [
        b"not HTTP at all\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n<p>cut off",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 5\r\n\r\n\xff\0\0\0\0",
        b"HTTP/1.1 302 Found\r\nContent-Length: 0\r\n\r\n",
        b"HTTP/1.1 304 Not Modified\r\n\r\n",
    ],
)
def test_broken_answer_is_listed_and_the_crawl_goes_on(site, workspace, answer):
    def broken(request):
        request.wfile.write(answer)
        request.close_connection = True

    site.routes["/broken"] = broken
    stats = workspace.crawl(site.product("/", "/broken", site.product("/good")))
    assert list(stats.failures) == [site.url("/broken")]
    assert len(workspace.kept()) == 2


def test_host_that_keeps_failing_is_put_off(site, workspace):
    site.otherwise = lambda request: request.reply("", 500)
    stats = workspace.crawl(site.product("/", *(f"/{number}" for number in range(100))))
    assert len(set(site.paths)) < FAILURES_TO_PUT_OFF + 8
    assert f"{site.host} is put off" in stats.notes[0]


@pytest.mark.parametrize(("broken", "status"), [(6, 500), (20, 503), (20, 403)])
def test_broken_pages_cost_a_healthy_site_nothing_else(site, workspace, broken, status):
    bad = [(site.serve(f"/p{n}.html", "", status), "深沟球轴承") for n in range(broken)]
    good = [site.product(f"/p{n}.html") for n in range(100, 130)]
    stats = workspace.crawl(site.product("/", *bad, *good))
    assert (len(workspace.kept()), stats.failed, stats.notes) == (31, broken, [])
    tries = {len(site.requests(f"/p{n}.html")) for n in range(broken)}
    assert tries == {1 if status == 403 else ATTEMPTS}


@pytest.mark.parametrize(
    ("answer", "next_run"),
    [((403, ""), "crawl"), ((403, "请输入验证码"), "refresh"), ((503, ""), "refresh")],
)
def test_host_that_shuts_us_out_is_put_off_and_tried_again(site, workspace, answer, next_run):
    seed, routes = site.catalogue(40), site.routes
    site.routes, site.otherwise = (
        {},
        lambda request: (
            routes[request.path](request) if len(site.paths) <= 7 else request.reply(*answer[::-1])
        ),
    )
    stats = workspace.crawl(seed, delay=0.001)
    assert f"{site.host} is put off" in stats.notes[0]
    assert len(asked := set(map(site.url, site.paths))) == 7 + FAILURES_TO_CHECK
    site.routes = routes
    getattr(workspace, next_run)()
    assert workspace.kept() >= asked


def test_each_refusal_in_a_row_doubles_the_wait(site, workspace):
    workspace.crawl(
        site.product("/", *(site.serve(f"/{n}", "", 403) for n in range(4))), delay=0.05
    )
    assert site.log[-1].at - site.log[-2].at >= 4 * 0.05


@pytest.mark.parametrize("strategy", ["focused", "breadth-first"])
def test_pages_that_always_fail_do_not_bar_the_rest_for_ever(site, workspace, strategy):
    broken = [site.serve(f"/{number}", "", 500) for number in range(FAILURES_TO_PUT_OFF + 9)]
    seed = site.product("/", *broken, last := site.product("/999"))
    for _ in range(3):
        workspace.crawl(seed, strategy=strategy)
    assert last in workspace.kept()


def test_seed_that_gave_nothing_is_asked_again_when_named_again(site, workspace):
    workspace.crawl(site.url())
    workspace.crawl(site.product("/"))
    assert workspace.kept() == {site.url()}


def test_crawl_that_keeps_nothing_shows_the_scores_and_what_to_try(site, workspace):
    seeds = [site.recipe("/soup"), site.redirect("/", site.recipe("/home"))]
    notes = "\n".join(workspace.crawl(seeds).notes)
    for path in ("/soup", "/home"):
        assert f"{workspace.page(site.url(path)).verdict.cosine:.4f}  {site.url(path)}" in notes
    assert "--threshold" in notes


def test_crawl_that_keeps_nothing_says_why_a_seed_was_skipped(site, workspace):
    site.robots("User-agent: *", "Disallow: /")
    assert f"{site.url()}: robots.txt forbids it" in "\n".join(workspace.crawl(site.url()).notes)


def test_a_time_out_caused_by_our_own_stall_is_tried_again(site, workspace, monkeypatch):
    read, stalls = client._read, [1.6]

    async def stalling(response):
        if response.url.path == "/" and stalls:
            time.sleep(stalls.pop())
            await asyncio.sleep(0.05)
        return await read(response)

    monkeypatch.setattr(client, "_read", stalling)
    workspace.crawl(seed := site.product("/"), timeout=0.5)
    assert (site.paths, list(workspace.kept())) == (["/", "/"], [seed])
