"""The archive on the test web: its size, its cost to a crawl, reading it again, and kills.

Set CHUISOU_RELEASED to a checkout of the first release to measure that in the same run, and to kill
the upgrade of a workspace which it has crawled.
"""

import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from common import CHUISOU, all_seeds, arguments, chuisou, crawl_line, exported, served_web, watched

from chuisou import Workspace
from chuisou.store import Status

BREADTH_FIRST = ("--delay", 0, "--strategy", "breadth-first")
WITH_NETWORK = ("--delay", 0, "--allow-network", "127.0.1.0/24")
RELEASED = os.environ.get("CHUISOU_RELEASED")


def released(*words: object) -> list[object]:
    return ["env", f"PYTHONPATH={RELEASED}", sys.executable, "-P", "-m", "chuisou", *words]


def archive_on_disk(workspace: Path) -> int:
    """With the indexes and the unused parts of pages."""
    query = (
        "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) "
        "WHERE tbl_name IN ('bodies', 'responses')"
    )
    with closing(sqlite3.connect(workspace / "store.sqlite")) as connection:
        return connection.execute(query).fetchone()[0]


def size(corpus: Path) -> None:
    with served_web(corpus) as web:
        for name, options in (
            ("the whole web", (*BREADTH_FIRST, "--max-pages", 10**6)),
            ("5,000 pages breadth-first", (*BREADTH_FIRST, "--max-pages", 5000)),
            ("2,000 pages focused", ("--delay", 0, "--max-pages", 2000)),
        ):
            chuisou(*crawl_line(all_seeds(web), web / name, *options))
            with Workspace(web / name) as workspace:
                count, raw, stored = workspace.holdings().archive
            print(
                f"{name}: {count:,} responses of {raw / 1e6:.1f} MB; archive {stored / raw:.3f} of "
                f"that, and on disk {archive_on_disk(web / name) / raw:.3f}"
            )


def speed(corpus: Path) -> None:
    times: dict[str, list[float]] = {}
    with served_web(corpus) as web:
        crawls = {
            "5,000 focused": (all_seeds(web), "--delay", 0, "--max-pages", 5000),
            "3,000 of real sites": (
                web / "sites.txt",
                *BREADTH_FIRST,
                "--same-site",
                "--max-pages",
                3000,
            ),
            "5,000 breadth-first": (all_seeds(web), *BREADTH_FIRST, "--max-pages", 5000),
        }
        versions = {"": lambda *words: [*CHUISOU, *words]} | (
            {", released": released} if RELEASED else {}
        )
        for _ in range(3):
            for name, (seeds, *options) in crawls.items():
                for version, command in versions.items():
                    shutil.rmtree(folder := web / f"workspace{version}", ignore_errors=True)
                    took = watched(command(*crawl_line(seeds, folder, *options)))[0]
                    times.setdefault(f"crawl {name}{version}", []).append(took)
            for words in (["reindex", "--reread"], ["refresh", *WITH_NETWORK]):
                took = watched([*CHUISOU, *words, "-w", web / "workspace"])[0]
                times.setdefault(f"{words[0]} of those", []).append(took)
    for name, each in times.items():
        print(f"{name}: {statistics.median(each):.2f} s of", *(f"{one:.1f}" for one in each))


def holdings(folder: Path) -> tuple[dict[str, str], tuple[int, int]]:
    """Each page's text, and the numbers of responses and versions. It checks the index too."""
    with Workspace(folder) as workspace:
        held, hits = workspace.holdings(), workspace.search("机", 10**6, exact=True).hits
        kept = [page.url for page in workspace.pages() if "机" in page.text]
        assert set(kept) <= {hit.url for hit in hits}, "the index lacks kept pages"
        assert len(hits) == len({hit.url for hit in hits}), "the index has a page twice"
        texts = {page.url: page.body.text for page in workspace.pages(Status)}
    return texts, (held.archive.responses, held.versions)


def killed(words: list[object], times: int, seconds: tuple[float, float]) -> int:
    """Returns how many kills came before the command's end. It is then run to its end."""
    rng, landed = random.Random(0), 0
    for _ in range(times):
        with subprocess.Popen(
            [*CHUISOU, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            time.sleep(rng.uniform(*seconds))
            landed += process.poll() is None
            process.kill()
    chuisou(*words)
    return landed


def kills(corpus: Path) -> None:
    with served_web(corpus) as web:
        whole, broken, old = (
            crawl_line(all_seeds(web), web / name, *BREADTH_FIRST, "--max-pages", 10**6)
            for name in ("whole", "broken", "old")
        )
        chuisou(*whole)
        expected = holdings(web / "whole")
        landed = killed(broken, 8, (1, 4))
        print(
            f"crawl, {landed} kills: the same as unbroken: {holdings(web / 'broken') == expected}"
        )
        refresh = ["refresh", *WITH_NETWORK, "--max-pages", 10**6, "-w"]
        landed = killed([*refresh, web / "broken"], 7, (1, 4))
        print(f"refresh, {landed} kills: still the same: {holdings(web / 'broken') == expected}")
        if RELEASED:
            watched(released(*old))
            before = watched(released("export", "--all", "-w", web / "old"))[2]
            print(f"upgrade, {killed_upgrades(web / 'old', 5)} kills: the same pages:", end=" ")
            pairs = zip(before.split("\n")[:-1], exported(web / "old"), strict=True)
            print(all(json.loads(then).items() <= now.items() for then, now in pairs))
            chuisou(*refresh, web / "old")
            with Workspace(web / "old") as workspace:
                print(f"Pages with no response after a refresh: {workspace.holdings().unarchived}")


def killed_upgrades(folder: Path, times: int) -> int:
    """Each gets further than the last: the upgrade is too quick to hit by the clock."""
    landed = 0
    for attempt in range(times):
        with subprocess.Popen(
            [sys.executable, "-c", _STALLING, str(folder), str(3 + 6 * attempt)],
            stdout=subprocess.PIPE,
        ) as process:
            landed += bool(process.stdout and process.stdout.readline())
            process.kill()
    return landed


_STALLING = """
import itertools, sys, time
import sqlalchemy as sa
from chuisou import Workspace

changes = itertools.count(1)

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def stall(connection, cursor, sql, *_):
    if not sql.lstrip().startswith(("SELECT", "PRAGMA")) and next(changes) == int(sys.argv[2]):
        print("stalled", flush=True)
        time.sleep(60)

Workspace(sys.argv[1]).overview()
"""

PARTS = {part.__name__: part for part in (size, speed, kills)}
corpus_folder, chosen = arguments(__doc__, *PARTS)
for each in chosen:
    PARTS[each](corpus_folder)
