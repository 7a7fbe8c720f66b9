"""Several `chuisou crawl` processes on one PostgreSQL store."""

import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise

import pytest

from chuisou import Workspace
from chuisou.errors import WorkspaceError
from chuisou.store import Status

REPRINT = (
    "深沟球轴承的游隙要按配合和温升来选。过盈配合会使内圈胀大，电机轴承因此多选较大的一组游隙。" * 3
)


@pytest.fixture
def start_worker(chuisou, database):
    with ExitStack() as stack:

        def start(*arguments, folder="shared"):
            line = chuisou.line("crawl", "--store", database, "-w", folder, *arguments)
            process = subprocess.Popen(line, cwd=chuisou.folder, stderr=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def finish(worker, status=0):
    said = worker.communicate(timeout=120)[1]
    assert worker.returncode == status, said
    assert "Traceback" not in said
    return said


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.log)]


def test_workers_survive_a_kill_and_a_restart_politely_and_keep_one_copy(
    new_site, start_worker, postgresql, tmp_path
):
    sites, delay = [new_site() for _ in range(6)], 0.15
    for site, neighbour in pairwise([*sites, sites[0]]):
        # Half of each site can be reached only from another, which another worker may have.
        hidden = [site.product(f"/hidden/{number}.html") for number in range(20)]
        neighbour.product("/partners.html", *hidden, site.url())
        own = (site.product(f"/p{number}.html") for number in range(20))
        site.product("/", *own, "/partners.html", site.page("/reprint.html", text=REPRINT))
    options = (sites[0].url(), "--strategy", "breadth-first", "--delay", delay)
    options += tuple(site.url() for site in sites[1:])
    doomed, *others = [start_worker(*options, folder=name) for name in ("a", "b", "b")]
    wait_until(lambda: sum(len(site.log) for site in sites) > 90)
    doomed.kill()
    wait_until(lambda: sum(len(site.log) for site in sites) > 120)
    postgresql.stop()
    postgresql.start()
    assert all("Waiting up to" in finish(worker) for worker in others)

    with Workspace(tmp_path / "b") as workspace:
        pages = list(workspace.pages(Status))
        expected = {site.url(path) for site in sites for path in site.routes}
        assert sorted(page.url for page in pages) == sorted(expected)
        reprints = Counter(page.verdict.status for page in pages if "reprint" in page.url)
        assert reprints == {Status.KEPT: 1, Status.DUPLICATE: 5}
        assert workspace.search("轴承").full_matches == len(pages) - 5
    assert min(gap for site in sites for gap in gaps(site)) >= delay


def test_a_late_worker_gets_its_share_and_obeys_the_crawl_delay(new_site, start_worker):
    sites = [new_site() for _ in range(4)]
    for site in sites:
        site.robots("User-agent: *", "Crawl-delay: 0.3")
    first = start_worker(*(site.catalogue(25) for site in sites), "--delay", 0)
    wait_until(lambda: all(site.paths for site in sites))
    counts = [
        finish(each).rpartition("fetched ")[2] for each in (start_worker("--delay", 0), first)
    ]
    fetched = [int(count.split()[0]) for count in counts]
    assert sum(fetched) == 4 * 26
    assert min(fetched) > 5
    assert min(gap for site in sites for gap in gaps(site)) >= 0.3


def test_a_worker_that_stops_at_its_budget_hands_its_hosts_back(site, workspace, database):
    workspace.crawl([site.catalogue(5)], store=database, max_pages=2)
    workspace.crawl()
    assert sorted(site.paths) == sorted(site.routes)
    assert workspace.refresh().fetched == 6


@pytest.mark.parametrize("difference", ["topic", "threshold", "strategy"])
def test_a_worker_with_other_settings_is_refused(
    site, start_worker, database, tmp_path, difference
):
    url = site.catalogue(1)
    gate = site.hold("/")
    first = start_worker(url, "--delay", 0)
    assert gate.reached.wait(60)
    (tmp_path / "soup.txt").write_text("排骨\n萝卜\n", encoding="utf-8")
    value = {"topic": tmp_path / "soup.txt", "threshold": 0.5, "strategy": "best-first"}[difference]
    message = "running a focused crawl" if difference == "strategy" else "is not the one in use"
    with (
        Workspace(tmp_path / "other", create=True) as other,
        pytest.raises(WorkspaceError, match=message),
    ):
        other.crawl([url], store=database, **{difference: value})
    gate.release.set()
    assert "kept 2" in finish(first)


def test_a_reindex_under_other_rules_stops_the_running_workers(
    site, start_worker, workspace, database
):
    url = site.catalogue(1)
    gate = site.hold("/p0.html")
    worker = start_worker(url, "--delay", 0)
    assert gate.reached.wait(60)
    workspace.reindex(store=database, threshold=0.9)
    gate.release.set()
    assert "reindexed with another topic" in finish(worker, status=1)
    assert workspace.kept() == set()


def test_a_site_that_one_removes_stays_out_for_all(site, start_worker, workspace, database):
    url = site.catalogue(1)
    gate = site.hold("/p0.html")
    worker = start_worker(url, "--delay", 0)
    assert gate.reached.wait(60)
    workspace.reindex(store=database)
    workspace.remove(url.rstrip("/"))
    gate.release.set()
    finish(worker)
    asked = len(site.log)
    finish(start_worker(url, "--delay", 0, folder="late"))
    assert (workspace.kept(), len(site.log)) == (set(), asked)
    workspace.reindex(removed_sites=[])
    assert workspace.crawl([url]).fetched == 2


def test_a_worker_that_joins_keeps_to_the_scope_of_the_run(
    new_site, start_worker, workspace, database
):
    slow, other = new_site(), new_site()
    url, gate = slow.catalogue(0), slow.hold("/")
    first = start_worker(url, "--delay", 0, "--exclude", "p1")
    assert gate.reached.wait(60)
    with pytest.raises(WorkspaceError, match=r'`exclude` = \["p1"\]'):
        workspace.crawl(store=database, exclude=["p0"])
    late = start_worker(other.catalogue(3), "--delay", 0, folder="late")
    wait_until(lambda: "/p2.html" in other.paths)
    gate.release.set()
    finish(first)
    finish(late)
    assert sorted(other.paths) == ["/", "/p0.html", "/p2.html"]


def test_a_running_worker_takes_up_the_seeds_of_a_later_one(new_site, start_worker):
    slow, other = new_site(), new_site()
    url, gate = slow.catalogue(0), slow.hold("/")
    first = start_worker(url, "--delay", 0, "--same-site")
    assert gate.reached.wait(60)
    finish(start_worker(other.catalogue(2), "--max-pages", 0, folder="late"))
    wait_until(lambda: "/p1.html" in other.paths)
    gate.release.set()
    finish(first)
    assert sorted(other.paths) == ["/", "/p0.html", "/p1.html"]
