"""A server beside a command that writes to its workspace."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from showroom import serving, write_records

from chuisou import Workspace, demo

PATHS = (
    "/?q=6204",
    "/api/search?q=CK6140",
    "/?q=6205&view=suppliers",
    "/api/complete?q=ck",
    "/crawl",
)


def empty_workspace(folder, engine):
    with Workspace(folder / "live", create=True) as workspace:
        workspace.add(
            write_records(folder / "none.jsonl", [{"id": "x", "text": ""}]), engine=engine
        )
    return folder / "live"


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_no_errors_during_a_crawl_and_its_pages_appear(tmp_path, chuisou, engine):
    folder = empty_workspace(tmp_path, engine)
    with serving(folder) as server, demo.serve() as sites:
        assert "no pages to search yet" in server.get("/?q=6204").text
        line = chuisou.line("crawl", sites["portal"] + "/index.html", "--delay", 0.1, "-w", folder)
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as crawl:

            def ask(path):
                statuses = set()
                while crawl.poll() is None:
                    statuses.add(server.get(path).status)
                    time.sleep(0.03)
                return statuses

            with ThreadPoolExecutor(len(PATHS)) as clients:
                assert list(clients.map(ask, PATHS)) == [{200}] * len(PATHS)
        assert crawl.returncode == 0
        url = server.json("/api/search", q="6204-2RS")["hits"][0]["url"]
        assert url.endswith("/products/6204-2rs.html")
        assert server.json("/api/explain", url=url)["trail"][-1]["url"].startswith(sites["portal"])
        assert "How the crawl reached it" in server.get("/explain", url=url).text
        assert server.stop() == ""
        assert server.process.returncode == 0
