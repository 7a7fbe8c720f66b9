"""Refreshing a workspace, copies across hosts, and removing a site."""

import pytest

from chuisou.errors import InputError

LOOPBACK = ["127.0.0.0/8"]
LATHES = "本厂改产数控车床和立式加工中心，主轴和导轨经过精密磨削。"


@pytest.mark.parametrize(
    ("validator", "condition", "value"),
    [
        ("ETag", "If-None-Match", 'W/"7"'),
        ("Last_Modified", "If-Modified-Since", "Mon, 03 Mar 2025 08:00:00 GMT"),
    ],
)
def test_refresh_asks_conditionally(site, workspace, validator, condition, value):
    workspace.crawl(url := site.serve("/", site.html(), **{validator: value}))
    site.serve("/", "", 304)
    for _ in range(2):
        assert workspace.refresh().unchanged == 1
    assert [request.headers[condition] for request in site.requests("/")] == [None, value, value]
    assert workspace.found("轴承") == [url]


def test_refresh_updates_a_changed_page_and_fetches_its_new_links(site, workspace):
    workspace.crawl(url := site.product("/"))
    site.page("/", new := site.product("/new"), text=LATHES)
    workspace.refresh()
    assert (workspace.found("轴承"), workspace.found("加工中心")) == ([new], [url])


WITHDRAWALS = {
    "404": lambda site: site.serve("/", "", 404),
    "410": lambda site: site.serve("/", "", 410),
    "noindex": lambda site: site.serve("/", site.html(), X_Robots_Tag="noindex"),
    "robots.txt": lambda site: site.robots("User-agent: *", "Disallow: /$"),
    "off topic": lambda site: site.recipe("/"),
}
PASSING_ERRORS = {
    "500": lambda site: site.serve("/", "", 500),
    "403": lambda site: site.serve("/", "", 403),
    "down": lambda site: setattr(site, "is_down", True),
    "robots.txt 503": lambda site: site.serve("/robots.txt", "", 503),
    "empty": lambda site: site.serve("/"),
    "captcha": lambda site: site.serve("/", "<p>请输入验证码</p>"),
    "notice": lambda site: site.redirect("/", site.recipe("/closed-today")),
}


@pytest.mark.parametrize("how", WITHDRAWALS)
def test_refresh_drops_a_withdrawn_page(site, workspace, how):
    workspace.crawl([site.product("/"), other := site.product("/other")])
    WITHDRAWALS[how](site)
    workspace.refresh()
    assert workspace.found("轴承") == [other]
    history = workspace.history(site.url())
    assert any("轴承" in each.text for each in (history.page, *history.versions))


@pytest.mark.parametrize("how", PASSING_ERRORS)
def test_passing_error_removes_nothing(site, workspace, how):
    workspace.crawl(url := site.product("/"))
    PASSING_ERRORS[how](site)
    assert workspace.refresh().statuses["kept"] == 0
    assert workspace.found("轴承") == [url]


def test_refresh_follows_a_page_that_moved_for_good(site, workspace):
    workspace.crawl(site.page("/old"))
    site.redirect("/old", new := site.page("/new"), 301)
    workspace.refresh()
    assert workspace.found("轴承") == [new]


def test_unfinished_refresh_resumes(site, workspace):
    workspace.crawl(site.catalogue(5))
    site.log.clear()
    workspace.refresh(max_pages=4)
    workspace.refresh()
    assert len(site.paths) == len(set(site.paths)) == 6


def test_dead_host_does_not_keep_the_others_from_being_refreshed(site, new_site, workspace):
    dead = new_site()
    workspace.crawl([site.product("/"), dead.catalogue(40)])
    dead.is_down = True
    workspace.refresh()
    workspace.refresh()
    assert site.paths == ["/"] * 3


def test_refresh_does_not_forget_which_hosts_are_exhausted(site, workspace):
    workspace.crawl(site.recipe("/", *(site.recipe(f"/r/{n}.html") for n in range(400))))
    workspace.refresh()
    assert workspace.crawl().fetched < 10


def test_first_copy_fetched_is_kept_across_schemes_and_www(new_site, workspace):
    names = ["maker.test", "www.maker.test"]
    sites = [new_site(name, certified_as=tls and name) for name in names for tls in (None, True)]
    first, *copies = [site.page("/") for site in sites]
    workspace.crawl(first)
    workspace.crawl(copies, insecure_hosts=["maker.test"])
    assert workspace.found("轴承") == [first]
    assert [workspace.page(url).verdict.duplicate_of for url in copies] == [first] * 3


def test_copy_takes_the_place_of_a_page_that_is_gone(site, workspace):
    for path in ("/a", "/b", "/c"):
        workspace.crawl(site.serve(path, site.html(), ETag='"1"'))
        site.serve(path, "", 304)
    site.serve("/a", "", 404)
    workspace.refresh()
    assert workspace.found("轴承") == [site.url("/b")]
    assert workspace.page(site.url("/c")).verdict.duplicate_of == site.url("/b")


def test_removed_page_stays_out_until_it_is_a_seed(site, workspace):
    workspace.crawl(site.catalogue(2))
    url = site.url("/p0.html")
    assert workspace.remove(url) == 1
    site.redirect("/p1.html", url, 301)
    site.log.clear()
    workspace.refresh()
    workspace.crawl(site.product("/more", url))
    assert "/p0.html" not in site.paths
    workspace.crawl(url)
    assert url in workspace.kept()


def test_removed_site_is_erased_and_kept_out(site, new_site, workspace):
    spam, shop = new_site("spam.test"), new_site("shop.spam.test")
    home = site.product("/", spam.product("/"), shop.product("/"))
    workspace.crawl(home, allow_networks=LOOPBACK)
    assert workspace.remove("spam.test") == 2
    assert workspace.found("轴承") == [home]
    assert workspace.page(spam.url()).text == ""
    spam.log.clear()
    shop.log.clear()
    seed = site.product("/more", spam.url("/new"), site.redirect("/out", shop.url("/new")))
    workspace.crawl(seed, allow_networks=LOOPBACK)
    workspace.refresh(allow_networks=LOOPBACK)
    assert spam.log == shop.log == []
    with pytest.raises(InputError, match="removed_sites"):
        workspace.crawl(spam.url())


def test_copy_takes_the_place_of_a_removed_page(site, new_site, workspace):
    workspace.crawl(site.page("/"))
    workspace.crawl(copy := new_site().page("/"))
    workspace.remove(site.host)
    assert workspace.found("轴承") == [copy]


def test_refresh_comes_to_the_end_of_a_long_chain(site, workspace):
    pages = [site.recipe(f"/list_{n}.html", f"/list_{n + 1}.html") for n in range(20)]
    workspace.crawl(pages[0], strategy="breadth-first")
    assert workspace.refresh().fetched == 20
