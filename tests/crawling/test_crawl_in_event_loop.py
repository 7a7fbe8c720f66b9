"""Crawling from a thread that already runs an event loop, as a notebook's does."""

import asyncio
import signal
import subprocess
import sys

import pytest

from chuisou.crawler.crawl import Crawl

PROGRAM = """
import asyncio, sys, threading
from chuisou import Workspace

async def cell():
    Workspace(sys.argv[1]).crawl(sys.argv[2], delay=0.001, strategy="breadth-first")

try:
    {run}(cell())
except KeyboardInterrupt:
    for thread in threading.enumerate():
        if thread.daemon:  # asyncio's own, which waits for a process, ends a moment after it.
            thread.join(10)
    print("threads:", threading.active_count())
"""


def in_event_loop(work):
    async def cell():
        return work()

    return asyncio.run(cell())


def test_crawl_and_refresh_work_in_a_running_loop(site, workspace):
    assert in_event_loop(lambda: workspace.crawl(site.catalogue(3))).fetched == 4
    assert in_event_loop(workspace.refresh).fetched == 4
    assert len(workspace.found("轴承")) == 4


def test_error_of_the_crawl_reaches_the_caller(site, workspace, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr(Crawl, "finish", fail)
    with pytest.raises(OSError, match="the disk is full"):
        in_event_loop(lambda: workspace.crawl(site.product("/")))


# In a notebook Ctrl-C raises at once; asyncio.run only cancels its task.
@pytest.mark.parametrize("run", ["asyncio.new_event_loop().run_until_complete", "asyncio.run"])
@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C to the whole console")
def test_ctrl_c_stops_the_crawl_and_the_next_one_resumes(site, workspace, run):
    seed = site.catalogue(5)
    gate = site.hold("/p2.html")
    workspace.crawl(seed, max_pages=1)
    line = [sys.executable, "-c", PROGRAM.format(run=run), workspace.folder, seed]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            assert gate.reached.wait(40)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=25)[0].strip() == b"threads: 1"
        finally:
            process.kill()
            gate.release.set()
    assert workspace.crawl().fetched == 3
    assert len(workspace.found("轴承")) == 6
