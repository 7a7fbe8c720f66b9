"""A server that is busy, blocked, guarded or not what it should be."""

import json
import logging
import ssl
import subprocess
import sys
import time
from base64 import b64encode
from traceback import format_exception
from urllib.parse import quote

import pytest
import trustme
from servers.opensearch import Request, proxy_to

from chuisou import Workspace
from chuisou.errors import UnavailableError, WorkspaceError

pytest.importorskip("opensearchpy", reason="the extra `opensearch` is not installed")

from chuisou.index.engines.opensearch import engine as opensearch_engine
from chuisou.index.engines.opensearch.server import Server

PASSWORD = "s3cret@密/码:%["
LOGIN = "Basic " + b64encode(f"reader:{PASSWORD}".encode()).decode()
REJECTED = {"type": "rejected_execution_exception", "reason": "queue is full"}


@pytest.fixture
def proxy(opensearch):
    with proxy_to(opensearch) as started:
        yield started


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(opensearch_engine, "_SHORTEST_PATIENCE", 0.5)
    monkeypatch.setattr("chuisou.workspace.indexer._SHORT_RUN", 60)  # One client a fault.
    with Workspace(tmp_path / "chuisou-workspace", create=True) as opened:
        yield opened


@pytest.fixture
def add(workspace, proxy, tmp_path):
    def add_pages(count, **settings):
        lines = (json.dumps({"id": f"p{n}", "text": f"数控车床 CK{n}"}) for n in range(count))
        (tmp_path / "pages.jsonl").write_text("\n".join(lines), encoding="ascii")
        chosen = {"engine": "opensearch", "opensearch": proxy.url} | settings
        return workspace.add(tmp_path / "pages.jsonl", threshold=0, dedup=False, **chosen)

    return add_pages


def failing_items(status, error, keys):
    """Each time that a key is in the list, its document is kept from the server once."""

    def fault(request):
        if "/_bulk" in request.path:
            lines = request.body.splitlines(keepends=True)
            items, request.body = [], b""
            for action, fields in zip(lines[::2], lines[1::2], strict=True):
                if (key := json.loads(fields)["key"]) in keys:
                    keys.remove(key)
                    items.append({"index": {"status": status, "error": error}})
                else:
                    request.body += action + fields
                    items.append(None)
            real = iter(request.forward()[0]["items"] if request.body else ())
            request.reply({"items": [item or next(real) for item in items]})

    return fault


def guard(request):
    if (given := request.headers["Authorization"]) != LOGIN:
        request.reply({"error": f"Not {given}"}, 401)


@pytest.mark.parametrize("status", [429, 503])
def test_items_that_a_busy_server_rejects_are_sent_again(add, workspace, proxy, status):
    proxy.fault = failing_items(status, REJECTED, keys := [2, 5, 5])
    assert not add(6).notes
    assert not keys
    assert workspace.search("车床").total == 6


def test_a_lasting_429_leaves_the_pages_for_the_next_command(add, workspace, proxy):
    proxy.fault = failing_items(429, REJECTED, [2] * 100)
    assert "queue is full" in add(3).notes[0]
    proxy.fault = None
    assert workspace.search("车床").total == 3


def test_a_refused_item_is_named_and_not_passed_over(add, workspace, proxy):
    proxy.fault = failing_items(400, {"type": "mapper_parsing_exception", "reason": "bad"}, [2])
    with pytest.raises(WorkspaceError, match=r"page 2.*mapper_parsing_exception: bad") as caught:
        add(3)
    assert not isinstance(caught.value, UnavailableError)
    assert workspace.search("车床").total == 3


def test_requests_shrink_to_what_the_server_takes(add, workspace, proxy):
    proxy.fault = lambda request: len(request.body) > 1500 and request.reply("", 413)
    add(40)
    proxy.fault = lambda request: "/_bulk" in request.path and request.reply("", 413)
    with pytest.raises(WorkspaceError, match="max_content_length"):
        add(42)
    proxy.fault = None
    assert workspace.search("车床").total == 42


def test_a_page_that_fits_no_request_costs_only_itself(add, workspace, proxy, tmp_path):
    def add_manual(text):
        path = tmp_path / "manual.jsonl"
        path.write_text(json.dumps({"id": "manual-7", "text": text}), encoding="ascii")
        return " ".join(workspace.add(path, threshold=0, dedup=False).notes)

    add(3)
    add_manual("磨床")
    proxy.fault = lambda request: len(request.body) > 3000 and request.reply("", 413)
    said = add_manual(" ".join(f"磨床 M{number}" for number in range(1000)))
    assert "manual-7" in said
    assert "max_content_length" in said
    add(6)
    workspace.close()
    assert (workspace.search("车床").total, workspace.search("M5", exact=True).total) == (6, 0)
    assert workspace.search("磨床", exact=True).total == 0
    assert "manual-7" in " ".join(workspace.reindex().notes)
    proxy.fault = None
    assert "manual-7" not in " ".join(workspace.reindex().notes)
    assert workspace.search("磨床", exact=True).total == 1


def test_requests_shrink_to_what_the_server_has_memory_for(add, workspace, proxy):
    def fault(request):
        sizes = f"operation_bytes={len(request.body)}, max_coordinating_and_primary_bytes=1500"
        if len(request.body) > 1500:
            request.reply({"error": REJECTED | {"reason": f"[coordinating_{sizes}]"}}, 429)

    proxy.fault = fault
    assert not add(40).notes
    proxy.fault = None
    assert workspace.search("车床").total == 40


@pytest.mark.parametrize(
    ("block", "remedy"), [("write", "Lift the block"), ("read_only_allow_delete", "disk")]
)
def test_a_blocked_index_says_so_and_catches_up(add, workspace, opensearch, block, remedy):
    before = opensearch.ask("GET", "/_alias").keys()
    add(1)
    (index,) = opensearch.ask("GET", "/_alias").keys() - before
    opensearch.ask("PUT", f"/{index}/_settings", {f"index.blocks.{block}": True})
    if block == "write":
        with pytest.raises(WorkspaceError, match=remedy):
            add(2)
    else:  # This one the server sets and lifts by itself.
        assert remedy in add(2).notes[0]
    opensearch.ask("PUT", f"/{index}/_settings", {f"index.blocks.{block}": None})
    assert workspace.search("车床").total == 2


def test_retry_after_is_obeyed(proxy):
    times, waits = [], ["1", None, "30"]

    def fault(request):
        times.append(time.monotonic())
        if wait := waits.pop(0):
            request.reply({"error": REJECTED}, 429, Retry_After=wait)

    proxy.fault, server = fault, Server(proxy.url, None)
    server.ask("GET", "/", patience=10)
    assert times[1] - times[0] >= 1
    for _ in range(2):
        with pytest.raises(UnavailableError):
            server.ask("GET", "/")
    assert len(times) == 3


@pytest.mark.parametrize(
    "fault",
    [
        Request.hang_up,
        lambda request: time.sleep(1),
        lambda request: request.reply("<h1>Bad gateway</h1>", 502),
        lambda request: request.reply({"error": {"type": "cluster_block_exception"}}, 503),
        lambda request: request.reply("", 429, Retry_After="soon"),
    ],
)
def test_a_server_that_may_come_back_is_unavailable(proxy, fault):
    proxy.fault = fault
    with pytest.raises(UnavailableError, match=proxy.place):
        Server(proxy.url, None).ask("GET", "/", timeout=0.2, patience=0.2)


@pytest.mark.parametrize(
    ("content", "status", "remedy"),
    [
        ("", 302, "Redirects are not followed"),
        ({"error": {"type": "security_exception"}}, 403, "indices_all"),
        ("<h1>Not found</h1>", 404, "Check the setting"),
        ("<h1>Welcome</h1>", 200, "is not OpenSearch"),
    ],
)
def test_a_refusal_names_the_remedy(proxy, content, status, remedy):
    proxy.fault = lambda request: (
        request.path == "/a" and request.reply(content, status, Location=f"{proxy.url}/")
    )
    with pytest.raises(WorkspaceError, match=remedy) as caught:
        Server(proxy.url, None).ask("GET", "/a")
    assert not isinstance(caught.value, UnavailableError)


@pytest.mark.parametrize("flaw", [{"timed_out": True}, {"_shards": {"total": 2, "successful": 1}}])
def test_an_unfinished_search_is_an_error(add, workspace, proxy, flaw):
    add(1)
    proxy.fault = lambda request: (
        "/_search" in request.path and request.reply(request.forward()[0] | flaw)
    )
    with pytest.raises(UnavailableError, match="did not finish"):
        workspace.search("车床")


def test_tls_a_login_and_a_path_prefix(add, workspace, proxy, monkeypatch, tmp_path, chuisou):
    def fault(request):
        _, prefix, rest = request.path.split("/", 2)
        request.path = f"/{rest}" if prefix == "search" else "/_nothing/_here"
        guard(request)

    authority, proxy.tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(proxy.tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    proxy.fault, url = fault, f"https://reader@{proxy.place}/search/"
    with pytest.raises(WorkspaceError, match="opensearch_certificates"):
        add(1, opensearch=url)
    monkeypatch.setenv("CHUISOU_OPENSEARCH_PASSWORD", PASSWORD)
    add(2, opensearch=url, opensearch_certificates="../ca.pem")
    assert workspace.search("车床").total == 2
    monkeypatch.delenv("CHUISOU_OPENSEARCH_PASSWORD")
    assert "CHUISOU_OPENSEARCH_PASSWORD" in chuisou("search", "车床", status=1).stderr


def test_faults_of_tls_name_the_remedy(proxy, tmp_path):
    authority, url, trusted = trustme.CA(), f"https://{proxy.place}", tmp_path / "ca.pem"
    with pytest.raises(WorkspaceError, match="must name a PEM file"):
        Server(url, trusted)
    authority.cert_pem.write_to_path(trusted)
    proxy.finish_request = lambda stream, _: stream.recv(9999) and stream.send(b"HTTP/1.1 400 \r\n")
    with pytest.raises(WorkspaceError, match="with http://"):
        Server(url, trusted).ask("GET", "/")
    del proxy.finish_request
    proxy.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("other.example").configure_cert(proxy.tls)
    with pytest.raises(WorkspaceError, match="mismatch"):
        Server(url, trusted).ask("GET", "/")


def test_the_password_is_never_shown(proxy, caplog, recwarn):
    caplog.set_level(logging.DEBUG)
    url = f"http://reader:{quote(PASSWORD, safe='')}@{proxy.place}"
    proxy.fault, server = guard, Server(url, None)
    server.ask("GET", "/")
    shown = [server.name]
    echo = {"error": f"{LOGIN} {PASSWORD}"}
    for fault in (Request.hang_up, lambda it: it.reply(echo, 401, Warning='299 x "deprecated"')):
        proxy.fault = fault
        with pytest.raises(WorkspaceError) as caught:
            server.ask("GET", "/", patience=0)
        shown += format_exception(caught.value)
    assert not [each for each in [*shown, caplog.text] if "s3cret" in each or LOGIN in each]
    assert not [each for each in caplog.records if each.name.startswith("opensearch")]
    assert not [each for each in recwarn if "deprecated" in str(each.message)]


def test_only_this_engine_needs_the_client_library(tmp_path):
    (tmp_path / "page.txt").write_text("数控车床", encoding="utf-8")
    without = "import sys; sys.modules['opensearchpy'] = None; import chuisou.cli as c; c.main()"

    def add(*options):
        line = [sys.executable, "-c", without, "add", "page.txt", *options]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert add().returncode == 0
    refused = add("--engine", "opensearch")
    assert refused.returncode == 1
    assert 'pip install ".[opensearch]"' in refused.stderr
