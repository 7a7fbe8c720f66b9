"""What the sockets, event loops and limits of Windows and macOS do to a crawl."""

import asyncio
import socket
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from chuisou.crawler.fetch import event_loop
from chuisou.extract import worker_client
from chuisou.retry_after import seconds_to_wait

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it plays them on Linux")


class WinError(OSError):
    """As Python raises one whose code it has no error number for."""

    def __init__(self, code):
        super().__init__(22, "系统的说明。")
        self.winerror = code

    def __str__(self):
        return f"[WinError {self.winerror}] {self.strerror}"


@pytest.mark.parametrize(
    ("codes", "detail"),
    [
        ([1225], "the connection was refused"),
        ([1231, 1225], "the connection was refused"),
        ([1231], "Network is unreachable"),
        ([121], "Connection timed out"),
        ([1234], "system error 1234"),
    ],
)
def test_a_failed_connection_names_its_cause(workspace, monkeypatch, codes, detail):
    """The host has an address for each code."""
    errors = {f"127.0.0.{at}": WinError(code) for at, code in enumerate(codes, 1)}
    found = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (it, 80)) for it in errors]

    async def connect(_loop, _socket, address):
        raise errors[address[0]]

    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
    monkeypatch.setattr(asyncio.SelectorEventLoop, "sock_connect", connect)
    (verdict,) = workspace.crawl("http://maker.test/").failures.values()
    assert verdict.explanation == f"cannot connect: {detail}"


def test_a_loop_in_another_thread_leaves_ctrl_c_to_the_main_one(
    site, workspace, tmp_path, monkeypatch
):
    threads = []

    class Proactor(asyncio.SelectorEventLoop):
        """That of Windows takes the signals' pipe if either is done in the main thread."""

        def __init__(self):
            threads.append(threading.current_thread())
            super().__init__()

        def close(self):
            threads.append(threading.current_thread())
            super().close()

    async def cell():
        workspace.crawl(site.product("/"))
        (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4")
        workspace.add(tmp_path / "a.pdf")

    for module in (event_loop, worker_client):
        monkeypatch.setattr(module, "NEW_LOOP", Proactor)
    asyncio.run(cell())
    assert len(threads) == 4
    assert threading.main_thread() not in threads


def test_a_crawl_has_more_connections_than_its_shell_allows_files(new_site, workspace):
    program = """
import resource, sys
from chuisou import Workspace
resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
print(Workspace(sys.argv[1], create=True).crawl(sys.argv[2:], delay=0).failed)
"""
    sites = [new_site() for _ in range(32)]
    together = threading.Barrier(len(sites), timeout=20)
    for site in sites:
        site.verify_request = lambda *_: together.wait() >= 0
    line = [sys.executable, "-c", program, workspace.folder, *(it.product("/") for it in sites)]
    assert subprocess.run(line, capture_output=True, timeout=100).stdout.strip() == b"0"
    assert not together.broken


def test_a_date_without_a_zone_is_not_read_as_local_time(monkeypatch):
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "CST-8")
            time.tzset()
            assert 3000 < seconds_to_wait(formatdate(time.time() + 3600)) <= 3600
    finally:
        time.tzset()
