"""Old and sloppy servers: what a browser loads is fetched, and what it cannot is explained."""

import asyncio
import gzip
import re
import socket
import ssl
import struct
import time
import zlib

import brotli
import pytest
import trustme
from odd_answers import DH_1024, LOADED, PAGE, REFUSED, TEXT, answer

from chuisou.crawler.fetch.client import HttpClient
from chuisou.crawler.fetch.messages import FetchError
from chuisou.extract import LARGEST_PAGE, NotReadable, read_response
from chuisou.settings import CrawlSettings
from chuisou.urls import host_of
from chuisou.zstandard import zstd

SLOPPY = LOADED["no colon"]


def fetch(*urls, headers=None, settings=None, **options):
    """The responses or errors, from one client. A function among the URLs is called in its turn."""

    async def send_all():
        results = []
        hosts = [host_of(url) for url in urls if "//127.0.0.1" in str(url)]
        client = HttpClient(CrawlSettings(**{"timeout": 10} | (settings or {})), hosts)
        for url in urls:
            if callable(url):
                url()
                continue
            try:
                results.append(await client.send(url, headers or {}, **options))
            except (FetchError, NotReadable) as error:
                results.append(error)
        await client.close()
        return results

    return asyncio.run(send_all())


def serve_raw(site, path, raw, *, piece=None, close=True):
    def route(request):
        request.close_connection = close
        for start in range(0, len(raw), piece or len(raw) + 1):
            request.wfile.write(raw[start : start + (piece or len(raw))])
            time.sleep(0.0005)

    site.routes[path] = route
    return site.url(path)


@pytest.mark.parametrize("name", LOADED)
def test_what_a_browser_loads_is_read_whole_or_in_pieces(site, name):
    raw = LOADED[name]
    urls = serve_raw(site, "/a", raw), serve_raw(site, "/b", raw, piece=len(raw) // 23)
    assert [read_response(response).text for response in fetch(*urls)] == [TEXT, TEXT]


@pytest.mark.parametrize("name", REFUSED)
def test_what_a_browser_refuses_is_explained_in_words(site, name):
    raw, words = REFUSED[name]
    for error in fetch(serve_raw(site, "/a", raw), serve_raw(site, "/b", raw, piece=len(raw) // 9)):
        assert words in error.detail


def test_a_crawl_stores_such_answers(site, workspace):
    names = "no colon", "140 headers", "length and chunks", "x-gzip", "two types"
    urls = [serve_raw(site, f"/{n}", LOADED[name]) for n, name in enumerate(names)]
    statuses = workspace.crawl(urls).statuses
    assert statuses["kept"] + statuses["duplicate"] == len(urls)


def test_headers_after_a_bad_line_count_and_only_one_request_is_repeated(site):
    raw = answer("Powered by ASP", "Set-Cookie : a=1", "X Y: 1", "Set-Cookie: b=洛阳")
    url = serve_raw(site, path := "/a|b^[c]?d={1}&e=%D6`|\\", raw, close=False)
    responses = fetch(url, url, headers={"user-agent": "Ours/1"})
    assert [response.body for response in responses] == [PAGE, PAGE]
    assert site.paths == [path] * 3
    assert site.log[2].headers["Cookie"] == "a=1; b=%C2%E5%D1%F4"
    assert site.log[2].headers.get_all("User-Agent") == ["Ours/1"]


def test_post_is_never_sent_twice(site, monkeypatch):
    handler = site.RequestHandlerClass
    monkeypatch.setattr(handler, "do_POST", handler.do_GET, raising=False)
    (error,) = fetch(serve_raw(site, "/", SLOPPY), method="POST")
    assert (error.reason, site.paths) == ("broken response", ["/"])


def test_sloppy_host_is_refused_once_its_name_leads_to_a_private_address(new_site, monkeypatch):
    site, moved = new_site("maker.test"), [(socket.AF_INET, 1, 6, "", ("127.0.0.2", 0))]
    url = serve_raw(site, "/", SLOPPY)
    response, error = fetch(
        url,
        lambda: monkeypatch.setattr(socket, "getaddrinfo", lambda *_: moved),
        url,
        settings={"allow_networks": ("127.0.0.1/32",)},
    )
    assert (response.body, error.reason) == (PAGE, "private address")


def test_sloppy_host_has_its_redirects_left_to_the_crawl(site):
    raw = answer("No colon", "Location: /next", status="HTTP/1.1 302 Found")
    (response,) = fetch(serve_raw(site, "/", raw))
    assert (response.header("location"), set(site.paths)) == ("/next", {"/"})


def test_sloppy_host_is_asked_through_the_given_proxy_only(site, new_site, monkeypatch):
    proxy, url = new_site(), serve_raw(site, "/", SLOPPY)
    serve_raw(proxy, url, SLOPPY)
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "")
    assert (fetch(url)[0].body, proxy.log) == (PAGE, [])
    monkeypatch.setenv("no_proxy", "*")
    assert fetch(url, settings={"proxy": f"http://a:b@{proxy.host}"})[0].body == PAGE
    assert [it.headers["Proxy-Authorization"] for it in proxy.log] == ["Basic YTpi"] * 2
    assert len(site.log) == 2


@pytest.mark.parametrize(("size", "reason"), [(2**20, "too large"), (0, "timed out")])
def test_sloppy_host_meets_the_limits(site, size, reason):
    def endless(request):
        request.wfile.write(answer("No colon", length=False))
        while True:
            request.wfile.write(b" " * (size + 1))
            time.sleep(0.001)

    site.routes["/"] = endless
    assert fetch(site.url(), settings={"timeout": 30 if size else 0.5})[0].reason == reason


def test_bytes_after_the_length_never_pass_for_the_next_response(site):
    first = serve_raw(site, "/a", answer() + answer(body=b"planted"), close=False)
    assert [it.body for it in fetch(first, site.serve("/b", "own"))] == [PAGE, b"own"]


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        (b"HTTP/1.1 200 OK\r\n", b"X: " + b"x" * 5000 + b"\r\n"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n", b"X: 1\r\n"),
    ],
    ids=["headers", "trailers"],
)
def test_endless_headers_are_refused(site, start, piece):
    def endless(request):
        request.wfile.write(start)
        while True:
            request.wfile.write(piece * 1000)

    site.routes["/"] = endless
    assert fetch(site.url())[0].reason == "broken response"


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("x-gzip", lambda body: gzip.compress(body, 1)[:-8] + bytes(8)),
        ("deflate", lambda body: zlib.compress(body, 1, wbits=-15)),
        ("gzip, gzip", lambda body: gzip.compress(gzip.compress(body, 1))),
        ("br", lambda body: brotli.compress(body, quality=1) + b"\n"),
        ("zstd", lambda body: zstd.compress(body[: len(body) // 8]) * 8),
    ],
)
def test_bomb_is_refused_in_every_coding(site, coding, compress):
    url = site.serve("/", compress(bytes(3 * LARGEST_PAGE)), Content_Encoding=coding)
    assert fetch(url)[0].reason == "too large"
    assert fetch(url, first_bytes=100_000)[0].body == bytes(100_000)


def test_picture_is_downloaded_only_when_asked_for(site):
    url = site.serve("/", b"\x89PNG", Content_Type="image/png")
    assert (fetch(url)[0].body, fetch(url, any_type=True)[0].body) == (b"", b"\x89PNG")


COOKIES = [
    "city=洛阳".encode("gbk"),
    "city=洛阳".encode(),
    "城市=昞厖".encode("gbk"),  # Their bytes include a backslash, and Latin-1's line break.
    b'a="b c"',
    b'a={"b": "c,d\\n"}',
    b"a%20b c=%D6%E1",
    b"path=1",
    b"nameless",
]


@pytest.mark.parametrize("cookie", COOKIES)
def test_redirect_that_needs_its_cookie_back_byte_for_byte(site, workspace, cookie):
    pair = cookie.decode("latin-1")
    site.otherwise = lambda request: (
        request.reply(site.html())
        if request.headers["Cookie"] == pair
        else request.reply("", 302, Location="/", Set_Cookie=f"{pair}; Path=/; HttpOnly")
    )
    workspace.crawl(site.url())
    assert workspace.kept() == {site.url()}


def test_raw_cookie_goes_with_a_body_and_beside_given_ones(site, monkeypatch):
    handler = site.RequestHandlerClass
    monkeypatch.setattr(handler, "do_POST", handler.do_GET, raising=False)
    site.otherwise = lambda it: it.reply(it.rfile.read(6), Set_Cookie="a=\xd6\xe1")
    given, body = {"cookie": "a=1; b=2; b=3"}, "轴承".encode()
    responses = fetch(site.url(), site.url(), headers=given, method="POST", body=body)
    assert [response.body for response in responses] == [body, body]
    assert [it.headers["Cookie"] for it in site.log] == [given["cookie"], "b=2; b=3; a=\xd6\xe1"]


def test_cookie_attributes_still_hold(site):
    urls = [
        site.serve("/1", Set_Cookie="a=\xd6; Path=/only"),
        site.serve("/2", Set_Cookie="b=1; Secure"),
        site.serve("/3", Set_Cookie="c=1"),
        site.serve("/4", Set_Cookie="c=; Expires=Thu, 01 Jan 1980 00:00:00 GMT"),
    ]
    fetch(*urls, site.url("/5"), site.url("/only"))
    assert [it.headers["Cookie"] for it in site.log] == [None] * 3 + ["c=1", None, "a=\xd6"]


@pytest.fixture(scope="module")
def rsa_certificate(authority):
    return authority.issue_cert("127.0.0.1", "maker.test", key_type=trustme.KeyType.RSA)


@pytest.fixture
def old_site(new_site, rsa_certificate, tmp_path):
    """It speaks TLS 1.2, picks by its own order, and answers with the suite that it picked."""

    def start(ciphers, name="127.0.0.1"):
        site = new_site(name, certified_as=name)
        site.tls = tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.maximum_version = ssl.TLSVersion.TLSv1_2
        tls.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        (tmp_path / "dh.pem").write_text(DH_1024)
        tls.load_dh_params(tmp_path / "dh.pem")
        rsa_certificate.configure_cert(tls)
        site.otherwise = lambda it: it.reply(it.connection.cipher()[0], Connection="close")
        return site

    return start


OLD_SUITES = {
    "AES128-GCM-SHA256": "AES128-GCM-SHA256",
    "AES256-SHA": "AES256-SHA",
    "ECDHE-RSA-AES128-SHA": "ECDHE-RSA-AES128-SHA",
    "DHE-RSA-AES128-GCM-SHA256:AES128-SHA": "AES128-SHA",  # Some OpenSSL builds have no DHE.
    "AES128-SHA:ECDHE-RSA-AES256-SHA": "ECDHE-RSA-AES256-SHA",
    "AES128-SHA:ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES128-GCM-SHA256": "ECDHE-RSA-AES128-GCM-SHA256",
}


@pytest.mark.usefixtures("trusted_authority")
@pytest.mark.parametrize("ciphers", OLD_SUITES)
def test_old_tls_gets_its_best_suite_and_the_choice_is_remembered(old_site, ciphers):
    site = old_site(ciphers)
    assert {it.body.decode() for it in fetch(*[site.url()] * 5)} == {OLD_SUITES[ciphers]}
    assert site.connections <= 5 + 2


@pytest.mark.usefixtures("trusted_authority")
def test_old_tls_has_its_certificate_checked_unless_excused(old_site, workspace):
    right, wrong = old_site("AES128-SHA", "maker.test"), old_site("AES128-SHA", "other.test")
    workspace.crawl([right.product("/"), wrong.product("/")])
    assert (workspace.kept(), wrong.log) == ({right.url()}, [])
    assert workspace.outcome(wrong.url()) == ("failed", "bad certificate")
    workspace.crawl(insecure_hosts=["other.test"])
    assert wrong.url() in workspace.kept()


@pytest.mark.usefixtures("trusted_authority")
@pytest.mark.parametrize("ciphers", OLD_SUITES)
def test_sloppy_host_gets_the_same_suite(old_site, ciphers):
    site = old_site(ciphers)
    site.otherwise = lambda it: it.reply(it.connection.cipher()[0], **{"X Y": "1"})
    assert fetch(site.url())[0].body.decode() == OLD_SUITES[ciphers]


@pytest.mark.usefixtures("trusted_authority")
@pytest.mark.parametrize("is_excused", [False, True])
@pytest.mark.parametrize("fault", ["name", "authority"])
def test_sloppy_host_has_its_certificate_checked(new_site, authority, fault, is_excused):
    site = new_site(certified_as="127.0.0.1")
    url = serve_raw(site, "/", SLOPPY)
    bad = (
        authority.issue_cert("b.test") if fault == "name" else trustme.CA().issue_cert("127.0.0.1")
    )
    settings = {"insecure_hosts": ("127.0.0.1",) * is_excused}
    first, second = fetch(url, lambda: bad.configure_cert(site.tls), url, settings=settings)
    assert first.body == PAGE
    assert (second.body == PAGE) if is_excused else (second.reason == "bad certificate")


@pytest.mark.usefixtures("trusted_authority")
def test_server_that_hangs_up_on_a_modern_offer_gets_an_older_one(old_site):
    site = old_site("AES128-SHA")

    def verify_request(connection, _):
        hello = connection.recv(4096, socket.MSG_PEEK)
        start = 46 + hello[43]
        suites = hello[start : start + int.from_bytes(hello[start - 2 : start])]
        return (0x2F,) in struct.iter_unpack(">H", suites)

    site.verify_request = verify_request
    assert fetch(site.url())[0].body == b"AES128-SHA"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.usefixtures("trusted_authority")
def test_failures_to_connect_are_explained_in_words(old_site, site):
    ancient = old_site("AES128-SHA")
    ancient.tls.minimum_version = ancient.tls.maximum_version = ssl.TLSVersion.TLSv1
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        expected = {
            ancient.url(): "older than version 1.2",
            old_site("NULL-SHA256").url(): "no secure connection could be agreed",
            f"https://{site.host}/": "does not answer in TLS",
            f"http://127.0.0.1:{deaf.getsockname()[1]}/": "connection was refused",
        }
        site.finish_request = lambda it, _: it.recv(4096) and it.sendall(answer())
        errors = fetch(*expected)
    for error, words in zip(errors, expected.values(), strict=True):
        assert (error.reason, words in error.detail) == ("cannot connect", True), error
        assert not re.search("Error|_", error.detail)
