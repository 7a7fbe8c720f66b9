"""robots.txt against RFC 9309, by section."""

import time
from urllib.parse import quote

import pytest

from chuisou.crawler.fetch.robots import Robots, parse
from chuisou.extract import LARGEST_PAGE

BEARING = quote("轴承")


def read(text):
    """Lines are written with | between them."""
    return Robots(parse(text.replace("|", "\n").encode()))


def allows(text, path):
    return read(text).refusal("http://maker.test" + path) is None


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        # 2.2.1
        ("User-agent: CHUISOU|Disallow: /a|User-agent: *|Disallow: /", "a"),
        ("User-agent: chuisou|Disallow: /a|User-agent: x|Disallow: /b|"
         "User-agent: chuisou|Disallow: /c", "ac"),
        ("User-agent: *|Disallow: /a|User-agent: *|Disallow: /b", "ab"),
        ("User-agent: *|Disallow: /|User-agent: chuisou", ""),
        ("User-agent: *|Disallow:|User-agent: x|Disallow: /", ""),
        ("User-agent: chuisou-image|User-agent: 360Spider|Disallow: /", ""),
        ("User-agent: *chui|Disallow: /a|User-agent: *|Disallow: /b", "b"),
        # 2.2.2
        ("Disallow: /a|User-agent: *|Disallow: /b", "b"),
        # 2.2.3
        ("User-agent: * # all|Disallow: /a#b|# old:\u2028Disallow: /c", "a"),
        # 2.2.4
        ("User-agent: *|Sitemap: /map.xml||User-agent: x|Disallow: /a", "a"),
        ("User-agent: *|Crawl-delay: 1|User-agent: x|Disallow: /a", "a"),
        ("User-agent: *|Content-Signal: search=yes|User-agent: x|Disallow: /a", "a"),
        # 2.3.1.5
        ("<html>|User-agent: *|\0nonsense|Disallow:\u3000/a|Disalow /b", "ab"),
    ],
)  # fmt: skip
def test_groups(text, forbidden):
    assert "".join(name for name in "abc" if not allows(text, f"/{name}")) == forbidden


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/a", "/A", False),
        ("/a", "/b/a", False),
        ("*.gif$", "/a.gif.gif", True),
        ("*.gif$", "/a.gif?b", False),
        ("/a*a$", "/a", False),
        ("/a*b*c", "/a/c/b", False),
        ("/a$", "/a$b", False),
        ("/a$b", "/a$b", True),
        ("/a-%24", "/a-$", True),
        ("/a-%2A", "/a-*", True),
        ("/a-%2A", "/a-b", False),
        ("/%62%61%7a", "/baz", True),
        ("/~a", "/%7Ea", True),
        ("/a b", "/a%20b", True),
        ("/a/b", "/a%2Fb", False),
        ("/*?", "/a%3Fb", False),
        ("/轴承", f"/{BEARING.lower()}", True),
        ("/*~", f"/{BEARING}", False),
        ("/*%", f"/{BEARING}", True),
        ("/go?to=https://a.cn", "/go?to=https%3A%2F%2Fa.cn", True),
        ("/go?to=https%3A%2F%2Fa.cn", "/go?to=https://a.cn", True),
        ("/*/login", "/go?to=/login", True),
        ("/", "/robots.txt", False),
    ],
)
def test_patterns(pattern, path, matches):
    assert allows(f"User-agent: *|Disallow: {pattern}", path) != matches


@pytest.mark.parametrize(
    ("allow", "disallow", "path", "is_allowed"),
    [
        ("/a/", "/a/b", "/a/b", False),
        ("/a", "/a", "/a", True),
        ("/$", "/*", "/", True),
        ("/*?v=", "/admin/", "/admin/?v=1", False),
        ("/index.html", "/", "/", False),
    ],
)
def test_rule_with_the_most_octets_wins(allow, disallow, path, is_allowed):
    assert allows(f"User-agent: *|Allow: {allow}|Disallow: {disallow}", path) == is_allowed


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("User-agent: *|User-agent: x|Disallow: /a|Crawl-delay: 2", 2),
        ("User-agent: *|Crawl-delay: 2|User-agent: x|Crawl-delay: 900", 2),
        ("User-agent: x|Crawl-delay: 900|User-agent: *|Disallow: /a", 0),
        ("User-agent: *|Crawl-delay: 900|User-agent: chuisou|Crawl-delay: .5", 0.5),
    ],
)
def test_crawl_delay_is_for_the_robots_named_just_above_it(text, seconds):
    assert read(text).rules.crawl_delay == seconds


def test_each_port_has_its_own_file(site, new_site, workspace):
    other = new_site()
    site.robots("User-agent: *", "Disallow: /")
    workspace.crawl([site.product("/"), other.product("/")])
    assert (site.paths, other.paths) == ([], ["/"])


def test_five_redirects_across_hosts_give_rules_for_the_first_host_only(site, new_site, workspace):
    other = new_site()
    target = other.serve("/rules", "User-agent: *\nDisallow: /a")
    for hop in range(4):
        target = other.redirect(f"/{hop}", target)
    site.redirect("/robots.txt", target)
    workspace.crawl([site.product("/a"), site.product("/b"), other.product("/a")])
    assert workspace.kept() == {site.url("/b"), other.url("/a")}


@pytest.mark.parametrize(("size", "kind"), [(LARGEST_PAGE, "text/plain"), (0, "image/gif")])
def test_first_500_kib_are_obeyed_whatever_the_size_or_type(site, workspace, size, kind):
    rules = "User-agent: *\n#".ljust(500 * 1024 - 14, "#") + "\nDisallow: /a\n"
    site.serve("/robots.txt", rules + "#" * size, Content_Type=kind)
    workspace.crawl([site.product("/a"), site.product("/b")])
    assert site.paths == ["/b"]


def test_rules_are_read_again_after_a_day_even_if_the_machine_slept(site, workspace, monkeypatch):
    clock = time.time

    def home(request):
        site.robots("User-agent: *", "Disallow: /a")
        monkeypatch.setattr(time, "time", lambda: clock() + 24 * 3600 + 1)
        request.reply(site.html("/a", "/b"))

    site.routes["/"] = home
    workspace.crawl(site.url())
    assert [each.path for each in site.log] == ["/robots.txt", "/", "/robots.txt", "/b"]


def test_file_that_is_cut_off_forbids_everything(site, workspace):
    def cut_off(request):
        request.reply("User-agent: *\n", Content_Length=500)
        request.close_connection = True

    site.routes["/robots.txt"] = cut_off
    assert workspace.crawl(site.product("/")).failed == 1
    assert site.paths == []
