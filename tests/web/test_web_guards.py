import json
import socket
import threading

import pytest
import uvicorn
from showroom import LATHE, Client, write_records

from chuisou import Workspace
from chuisou.web.app import create_app


@pytest.mark.parametrize(
    ("target", "status", "code"),
    [
        pytest.param("search?q=" + "a" * 1001, 400, "query_too_long", id="long"),
        pytest.param("complete?q=" + "%E8%BD%B4" * 1001, 400, "query_too_long", id="long typed"),
        pytest.param("search?q=" + "a" * 40_000, 414, "address_too_long", id="longer"),
        pytest.param("page?url=" + "a" * 2001, 400, "parameter_too_long", id="long url"),
        pytest.param("search?q=a&page=" + "9" * 5000, 400, "bad_number", id="many digits"),
        ("search?q=a&page=0", 400, "bad_number"),
        ("search?q=a&page=two", 400, "bad_number"),
        ("search.csv?q=a&limit=-1", 400, "bad_number"),
        ("suppliers?q=a&limit=1000000", 400, "bad_number"),
        ("search?q=a&limit=100&page=51", 400, "too_deep"),
        ("search?q=a&sort=price", 400, "bad_choice"),
        ("search?q=a&exact=maybe", 400, "bad_choice"),
        ("search?q=a%00", 400, "bad_text"),
        ("search?q=%D6%E1%B3%D0", 400, "bad_text"),
        ("search?q=%ED%A0%80", 400, "bad_text"),
        ("search", 400, "missing_parameter"),
        ("page?url=nowhere", 404, "unknown_page"),
        ("explain?url=http://[bad/", 404, "unknown_page"),
        ("explain?url=", 404, "unknown_page"),
        ("nothing", 404, "not_found"),
    ],
)
def test_the_api_says_what_is_wrong_with_a_request(server, target, status, code):
    answer = server.get(f"/api/{target}")
    assert (answer.status, json.loads(answer.text)["error"]) == (status, code)


@pytest.mark.parametrize(
    ("target", "name", "code"),
    [
        ("search?q=a&offset=10", "offset", "unknown_parameter"),
        ("search?q=a&order=date", "order", "unknown_parameter"),
        ("search?query=a", "query", "unknown_parameter"),
        ("search.csv?q=a&limt=3", "limt", "unknown_parameter"),
        ("suppliers?q=a&site=a.example", "site", "unknown_parameter"),
        ("changes.atom?limit=3", "limit", "unknown_parameter"),
        ("crawl?since=7d", "since", "unknown_parameter"),
        ("search?q=a&site=a.example&site=b.example", "site", "repeated_parameter"),
        ("products.xlsx?q=a&q=b", "q", "repeated_parameter"),
        ("search?q=a&lang=fr", "lang", "bad_choice"),
    ],
)
def test_a_parameter_that_would_not_be_obeyed_is_named(server, target, name, code):
    answer = server.get(f"/api/{target}")
    refusal = json.loads(answer.text)
    assert (answer.status, refusal["error"]) == (400, code)
    assert f"“{name}”" in refusal["message"]


def test_a_shared_link_may_have_gained_parameters(server):
    assert server.get("/?q=a&from=groupmessage").status == 200


def test_a_page_says_it_in_the_visitors_language(server):
    answer = server.get("/?q=a&page=501", headers={"Accept-Language": "zh-CN,en;q=0.5"})
    assert answer.status == 400
    assert "1 到 500 之间的整数" in answer.text
    assert "UTF-8 文本" in server.get("/?q=%FF&lang=zh").text
    assert 'href="../../static/base.css' in server.get("/no/such/page").text


@pytest.mark.parametrize(
    "query", ["", " ", "(", '"', "-", "site:", "OR", "\t\n", "轴" * 1000], ids=len
)
def test_odd_queries_are_no_errors(server, query):
    for path in ("/", "/api/search", "/api/search.csv", "/api/suppliers", "/api/complete"):
        assert server.get(path, q=query).status == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.2", 200),
        ("[::1]:80", 200),
        ("evil.example", 403),
        ("localhost.evil.example", 403),
        ("127.0.0.1.evil.example:8000", 403),
        ("", 403),
    ],
)
def test_only_this_machines_names_are_answered(server, host, status):
    for path in ("/", "/api/crawl", "/openapi.json"):
        assert server.get(path, headers={"Host": host}).status == status


def test_it_only_reads(server):
    for method in ("POST", "PUT", "DELETE", "OPTIONS"):
        answer = server.get("/api/crawl", method)
        assert (answer.status, answer.headers["allow"]) == (405, "GET, HEAD")
    head, whole = (server.get("/?q=6204", method) for method in ("HEAD", "GET"))
    assert (head.status, head.text) == (200, "")
    assert int(head.headers["content-length"]) == len(whole.text.encode())


@pytest.mark.parametrize("path", ["/", "/?page=0", "/crawl", "/api/crawl", "/static/icon.svg"])
def test_every_answer_carries_the_policy(server, path):
    headers = server.get(path).headers
    policy = headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["referrer-policy"] == "no-referrer"


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/static/../app.py", "/static/..%2Fapp.py"])
def test_nothing_else_is_served(server, path):
    assert server.get(path).status == 404


@pytest.fixture
def own(tmp_path):
    """A client of a server in this process, and its workspace's folder."""
    with Workspace(tmp_path / "secret-folder", create=True) as workspace:
        pages = write_records(tmp_path / "pages.jsonl", [{"id": "lathe", "text": LATHE}])
        workspace.add(pages, domain_only=True)
        server = uvicorn.Server(uvicorn.Config(create_app(workspace, None), log_config=None))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            client = Client(listener.getsockname()[1])
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            yield client, workspace.folder
            server.should_exit = True
            thread.join()


def test_a_server_for_other_machines_takes_any_host(own):
    assert own[0].get("/", headers={"Host": "search.example"}).status == 200


@pytest.mark.parametrize(
    ("name", "content"),
    [("chuisou.toml", "not = [toml"), ("synonyms.txt", "a => b"), ("chuisou.toml", None)],
)
def test_a_broken_workspace_is_logged_and_not_shown(own, caplog, name, content):
    client, folder = own
    assert client.get("/", q="车床").status == 200
    if content:
        (folder / name).write_text(content)
    else:
        (folder / name).unlink()
    for path in ("/", "/api/search"):
        answer = client.get(path, q="车床")
        assert answer.status == 503
        assert "secret-folder" not in answer.text
    assert "secret-folder" in caplog.text


def test_a_query_that_the_index_cannot_answer_is_the_visitors_fault(own):
    answer = own[0].get("/api/search", q="车床 -今天")
    assert (answer.status, json.loads(answer.text)["error"]) == (400, "bad_query")


def test_a_download_is_refused_and_not_cut_short(own, monkeypatch):
    monkeypatch.setattr("chuisou.web.downloads.MOST_ROWS", 0)
    answer = own[0].get("/api/search.csv", q="车床")
    assert (answer.status, json.loads(answer.text)["error"]) == (400, "too_many_rows")
    assert own[0].get("/api/search.csv", q="车床", limit=1).status == 200


def test_a_bug_shows_no_traceback(own, monkeypatch):
    monkeypatch.setattr(Workspace, "search", lambda *_, **__: 1 / 0)
    answer = own[0].get("/", q="车床")
    assert answer.status == 500
    assert "ZeroDivision" not in answer.text
    assert "default-src 'none'" in answer.headers["content-security-policy"]
