"""Proxies, headers and cookies."""

import select
import socket
from base64 import b64encode

import pytest

from chuisou.crawler.frontier.scope import Scope
from chuisou.settings import CrawlSettings
from chuisou.store import QueuedLink

SECRETS = {"Authorization": "Bearer secret", "Cookie": "member=secret/a=="}


@pytest.fixture
def proxy(new_site, names):
    """It answers plain requests itself, by their whole URL."""
    names.update(["maker.test", "www.maker.test", "shop.maker.test", "intranet.test"])
    return new_site()


def test_every_request_goes_through_the_proxy(new_site, proxy, workspace):
    site = new_site("maker.test")
    proxy.product(site.url())
    workspace.crawl(site.url(), proxy=f"http://user:secret@{proxy.host}")
    assert workspace.kept() == {site.url()}
    assert proxy.paths == [site.url("/robots.txt"), site.url()]
    assert site.connections == 0
    assert b64encode(b"user:secret").decode() in proxy.log[0].headers["Proxy-Authorization"]


@pytest.mark.usefixtures("trusted_authority")
def test_https_is_tunnelled_and_the_site_never_sees_the_proxy_login(new_site, proxy, workspace):
    site, tunnels = new_site("maker.test", certified_as="maker.test"), []

    class Tunnel(proxy.RequestHandlerClass):
        def do_CONNECT(self):  # noqa: N802
            tunnels.append(self.path)
            self.reply(Content_Length=None)
            self.close_connection = True
            with socket.create_connection(("127.0.0.1", site.server_port)) as far:
                ends = {self.connection: far, far: self.connection}
                while data := (source := select.select(ends, [], [])[0][0]).recv(65536):
                    ends[source].sendall(data)

    proxy.RequestHandlerClass = Tunnel
    workspace.crawl(site.product("/"), proxy=f"http://user:secret@{proxy.host}")
    assert workspace.kept() == {site.url()}
    assert set(tunnels) == {site.host}
    assert not any("Proxy-Authorization" in request.headers for request in site.log)


def test_proxy_is_not_asked_for_a_private_address(new_site, proxy, workspace):
    site, private = new_site("maker.test"), new_site("intranet.test")
    proxy.product(site.url(), private.url())
    workspace.crawl(site.url(), proxy=proxy.origin)
    assert workspace.outcome(private.url()) == ("failed", "private address")
    assert not [path for path in proxy.paths if private.host in path]


def test_wrong_proxy_password_loses_no_link_and_is_not_shown(site, proxy, workspace):
    workspace.crawl(site.catalogue(2), max_pages=1)
    proxy.otherwise = lambda request: request.reply("", 407)
    stats = workspace.crawl(proxy=f"http://user:secret@{proxy.host}")
    assert {verdict.reason for verdict in stats.failures.values()} == {"proxy failed"}
    assert "secret" not in repr(stats)
    workspace.crawl()
    assert len(workspace.kept()) == 3


def test_proxy_in_the_environment_is_not_used_unasked(site, proxy, workspace, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "")
    workspace.crawl(site.product("/"))
    assert (site.paths, proxy.log) == (["/"], [])


def test_headers_and_cookies_reach_no_other_site(site, new_site, workspace):
    other = new_site()
    site.redirect("/robots.txt", other.url("/rules"))
    seed = site.product("/", other.url("/linked"), site.redirect("/out", other.url("/redirected")))
    workspace.crawl(seed, headers={site.host: SECRETS})
    assert all(request.headers[name] == SECRETS[name] for request in site.log for name in SECRETS)
    assert set(other.paths) == {"/rules", "/linked", "/redirected"}
    assert not any("secret" in str(request.headers) for request in other.log)


def test_headers_for_an_https_seed_are_never_sent_in_the_clear():
    seed = QueuedLink("https://a.test/", "a.test", "")
    scope = Scope(CrawlSettings(headers={"a.test": SECRETS}), (), [seed])
    assert scope.headers_for("https://www.a.test/x") == SECRETS
    assert scope.headers_for("http://a.test/x") == {}


def test_cookie_that_a_site_sets_goes_back_to_it_alone(new_site, workspace):
    site, other = new_site("a.test"), new_site("b.test")
    site.serve("/", site.html("/next", other.url()), Set_Cookie="visit=1")
    workspace.crawl(site.url(), headers={site.host: SECRETS}, allow_networks=["127.0.0.0/8"])
    sent = site.requests("/next")[0].headers["Cookie"]
    assert set(sent.split("; ")) == {SECRETS["Cookie"], "visit=1"}
    assert [request.headers["Cookie"] for request in other.log] == [None, None]


def test_given_user_agent_replaces_ours(site, workspace):
    workspace.crawl(site.product("/"), headers={site.host: {"user-agent": "Ours/1"}})
    assert site.log[-1].headers.get_all("User-Agent") == ["Ours/1"]


@pytest.mark.parametrize("status", [401, 403, 302])
@pytest.mark.parametrize("closed", ["/", "/members"])
def test_page_behind_a_login_is_fetched_once_a_cookie_is_given(site, workspace, status, closed):
    site.product("/", site.product("/members"))
    site.serve("/login", "<input type=password>")
    route = site.routes[closed]
    site.routes[closed] = lambda request: (
        route(request)
        if request.headers["Cookie"]
        else request.reply("", status, Location="/login")
    )
    workspace.crawl(site.url())
    assert site.url(closed) not in workspace.kept()
    workspace.crawl(site.url(), headers={site.host: SECRETS})
    assert workspace.kept() == {site.url(), site.url("/members")}
