"""The commands: seed files, exit statuses, and real processes that are stopped or shared."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from click.testing import CliRunner

from chuisou import cli


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in this process."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        delay = ["--delay", "0"] if arguments[0] in ("crawl", "refresh") else []
        line = [arguments[0], *delay, *arguments[1:]]
        result = CliRunner().invoke(cli.chuisou, line, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_seed_file_is_read_however_it_was_saved(site, run, tmp_path, encoding):
    lines = [
        site.url("/a"),
        "",
        "# 轴承厂家",
        f"  {site.url('/产品中心')}  # 数控车床",
        site.url("/a"),
    ]
    (tmp_path / "seeds.txt").write_bytes("\r\n".join(lines).encode(encoding))
    site.product("/a")
    run("crawl", "--seeds", "seeds.txt")
    assert sorted(site.paths) == ["/%E4%BA%A7%E5%93%81%E4%B8%AD%E5%BF%83", "/a"]


@pytest.mark.parametrize("line", ["maker.test", "ftp://maker.test/", "http://[bad/"])
def test_bad_seed_line_is_named_before_anything_is_fetched(site, run, tmp_path, line):
    (tmp_path / "seeds.txt").write_text(f"{site.url()}\n\n{line}\n")
    assert "seeds.txt, line 3" in run("crawl", "--seeds", "seeds.txt", status=1).stderr
    assert site.log == []
    assert not (tmp_path / "chuisou-workspace").exists()


def test_missing_or_empty_seed_file_is_named(run, tmp_path):
    assert "Cannot read seeds.txt" in run("crawl", "--seeds", "seeds.txt", status=1).stderr
    (tmp_path / "seeds.txt").write_text("# none yet\n")
    assert "holds no URL" in run("crawl", "--seeds", "seeds.txt", status=1).stderr


def test_proposed_seeds_start_another_crawl(site, new_site, run, tmp_path):
    maker, kitchen = new_site(), new_site()
    run("crawl", site.recipe("/", maker.catalogue(3), kitchen.recipe("/")))
    proposed = run("seeds").stdout
    assert maker.url() in proposed
    assert kitchen.origin not in proposed
    (tmp_path / "seeds.txt").write_text(proposed, encoding="utf-8")
    assert "kept 4" in run("crawl", "--seeds", "seeds.txt", "-w", "second").stderr


@pytest.mark.parametrize(
    ("option", "value", "complaint"),
    [
        ("--threshold", "1.5", "--threshold"),
        ("--delay", "-1", "delay"),
        ("--delay", "nan", "delay"),
        ("--allow-network", "10.0.0.0/99", "10.0.0.0/99"),
        ("--include", "(", "regular expression"),
        ("--site", "*.maker.test", "host name"),
        ("--proxy", "socks5://maker.test", "http://host:port"),
        ("--header", "no colon", "Name: value"),
        ("--cookie", "a=1\r\nHost: x", "plain ASCII"),
        ("--same-site", "file:///parts.html", "http or https"),
        ("--same-site", "http://user:secret@maker.test/", "logins"),
    ],
)
def test_wrong_usage_exits_with_2_and_touches_nothing(
    site, run, tmp_path, option, value, complaint
):
    message = run("crawl", site.url(), option, value, status=2).stderr
    assert complaint in message
    assert "secret" not in message
    assert (site.log, list(tmp_path.iterdir())) == ([], [])


def test_commands_that_need_a_start_say_so(run):
    assert "Give a URL" in run("crawl", status=2).stderr
    assert "No workspace" in run("refresh", status=1).stderr
    assert "No workspace" in run("remove", "maker.test", status=1).stderr


def test_crawl_fails_only_if_every_page_does(site, run):
    assert f"{site.url('/gone')}: HTTP 404" in run("crawl", site.url("/gone"), status=1).stderr
    done = run("crawl", site.product("/", "/missing", site.recipe("/soup")))
    assert "fetched 3  kept 1  off topic 1  duplicate 0  failed 1" in done.stderr
    assert done.stdout == ""


def test_crawl_fails_if_its_seed_only_redirects_to_a_failure(site, run):
    assert "HTTP 404" in run("crawl", site.redirect("/", "/gone"), status=1).stderr


def test_refresh_fails_if_no_page_could_be_reached(site, run):
    run("crawl", site.product("/"))
    run("refresh")
    site.is_down = True
    assert "failed 1" in run("refresh", status=1).stderr


def test_header_and_cookie_options_are_sent_but_not_saved(site, run, tmp_path):
    run("crawl", site.product("/"), "--header", "X-Key: a:secret", "--cookie", "member=secret")
    headers = site.log[-1].headers
    assert (headers["X-Key"], headers["Cookie"]) == ("a:secret", "member=secret")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"secret" in path.read_bytes()]


def test_remove_says_how_many_pages_went(site, run):
    run("crawl", site.catalogue(2))
    assert f"the site {site.host}: 3 pages" in run("remove", site.origin).stderr
    assert run("export").stdout == ""


@contextmanager
def stalled_crawl(chuisou, site):
    """A real process that has stored 20 pages of 50 and is waiting for the next."""
    seed = site.catalogue(49)
    gate = site.hold("/p19.html")
    arguments = ("crawl", seed, "--delay", "0.001", "--strategy", "breadth-first")
    with subprocess.Popen(
        chuisou.line(*arguments), cwd=chuisou.folder, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            assert gate.reached.wait(100)
            yield process, gate
        finally:
            process.kill()
            gate.release.set()


@pytest.mark.parametrize("how", ["kill -9", "Ctrl-C"])
def test_stopped_crawl_resumes_with_each_page_once(chuisou, site, workspace, how):
    if how == "Ctrl-C" and sys.platform == "win32":
        pytest.skip("Windows sends Ctrl-C to the whole console")
    with stalled_crawl(chuisou, site) as (process, _):
        if how == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            message = process.communicate(timeout=25)[1]
            assert process.returncode == 1
            assert "run the same command" in message
            assert "Traceback" not in message
    assert len(workspace.found("轴承")) == 20
    workspace.crawl(site.url())
    everything = sorted(map(site.url, site.routes))
    assert sorted(page.url for page in workspace.pages()) == everything
    assert sorted(workspace.found("轴承")) == everything
    assert len(site.paths) == 51


def test_running_crawl_opens_no_port_allows_search_and_refuses_a_second(chuisou, site, run):
    run("crawl", earlier := site.product("/earlier"))
    with stalled_crawl(chuisou, site) as (process, gate):
        parent = psutil.Process(process.pid)
        family = [parent, *parent.children(recursive=True)]
        states = {connection.status for each in family for connection in each.net_connections()}
        assert psutil.CONN_ESTABLISHED in states
        assert psutil.CONN_LISTEN not in states
        assert earlier in run("search", "轴承", "--limit", "100").stdout
        assert "Another chuisou command" in run("crawl", site.url(), status=1).stderr
        gate.release.set()
        assert "kept 50" in process.communicate(timeout=100)[1]
        assert process.returncode == 0
