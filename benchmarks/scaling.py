"""Workers on real PostgreSQL and OpenSearch servers: faults, speed-up, and the cost of a page.

The servers are started as the tests start them, so OPENSEARCH_HOME must be set.
"""

import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import psycopg
from common import (
    CHUISOU,
    HERE,
    TEST_NETWORK,
    all_seeds,
    arguments,
    crawl_line,
    exported,
    scratch,
    served_web,
)

from chuisou import Workspace
from chuisou.store import Store

sys.path.append(str(HERE.parent / "tests"))
from servers.opensearch import OpenSearch
from servers.postgresql import PostgreSQL

BREADTH_FIRST = ("--strategy", "breadth-first", "--max-pages", 10**6)


@contextmanager
def running(kind: type) -> Iterator:
    with scratch() as folder:
        server = kind(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def workers(count: int, web: Path, name: str, *options: object) -> list[subprocess.Popen]:
    line = [*CHUISOU, *crawl_line(all_seeds(web), web / name, *BREADTH_FIRST, *options)]
    return [subprocess.Popen(line, stderr=subprocess.DEVNULL) for _ in range(count)]


def finish(processes: list[subprocess.Popen]) -> None:
    if any([process.wait() for process in processes]):  # noqa: C419 (all must end)
        raise SystemExit("A worker failed.")


def requests(web: Path) -> dict[str, list[float]]:
    """When each host was asked, since the last call."""
    times = defaultdict(list)
    for line in (web / "requests.log").read_text().splitlines():
        times[line.split()[0]].append(float(line.split()[1]))
    (web / "requests.log").write_text("")
    return times


def faults(corpus: Path, postgresql: PostgreSQL) -> None:
    delay = 0.01
    with served_web(corpus, log=True) as web:
        finish(workers(1, web, "alone", "--delay", 0, "--engine", "tantivy"))
        requests(web)
        store = postgresql.url(postgresql.new_database())
        options = ("--delay", delay, "--engine", "tantivy", "--store", store)
        doomed, *others = workers(3, web, "three", *options)
        time.sleep(20)
        doomed.kill()
        time.sleep(10)
        assert all(worker.poll() is None for worker in others)
        postgresql.stop()
        postgresql.start()
        finish(others)
        alone, three = exported(web / "alone"), exported(web / "three")
        ours, theirs = (Counter(row["url"] for row in rows) for rows in (three, alone))
        print(f"URLs: {theirs.total():,} alone, {ours.total():,} with three workers;", end=" ")
        print(f"{(theirs - ours).total()} lost, {(ours - theirs).total()} extra")
        for name, rows in (("alone", alone), ("three", three)):
            texts = Counter((row["title"], row["text"]) for row in rows if row["status"] == "kept")
            with Workspace(web / name) as workspace:
                workspace.reindex()
                again = len(list(workspace.pages()))
            print(f"{name}: kept {texts.total():,}, {len(texts):,} different, {again:,} on reindex")
        gaps = [b - a for times in requests(web).values() for a, b in pairwise(times)]
        print(f"Shortest of {len(gaps):,} gaps: {min(gaps):.4f} s, at a delay of {delay}")


def outage(corpus: Path, postgresql: PostgreSQL) -> None:
    with served_web(corpus, latency=0.2, log=True) as web, running(OpenSearch) as opensearch:
        store = postgresql.url(postgresql.new_database())
        servers = ("--store", store, "--engine", "opensearch", "--opensearch", opensearch.url)
        limits = ("--delay", 0, "--concurrency", 4, "--max-minutes", 1.75)
        crawling = workers(2, web, "w", *servers, *limits)
        time.sleep(15)
        opensearch.stop()
        requests(web)
        time.sleep(60)
        print(f"Fetched while it was down: {sum(map(len, requests(web).values())):,}")
        opensearch.start()
        finish(crawling)
        indexed = opensearch.ask("GET", "/chuisou*/_count?q=key:*")["count"]
        searched = sum(row["status"] in ("kept", "duplicate") for row in exported(web / "w"))
        print(f"When the workers ended: {searched:,} kept or copies, {indexed:,} indexed")


def speedup(corpus: Path, postgresql: PostgreSQL) -> None:
    with served_web(corpus, latency=0.2, log=True) as web:
        for count in (1, 2):
            store = postgresql.url(postgresql.new_database())
            options = ("--store", store, "--engine", "tantivy", "--delay", 0, "--concurrency", 8)
            finish(workers(count, web, str(count), *options, "--max-minutes", 0.5))
            times = sorted(at for each in requests(web).values() for at in each)
            print(f"{count} workers: {len(times) / (times[-1] - times[0]):.1f} pages a second")


def cost(corpus: Path, postgresql: PostgreSQL) -> None:
    """Of one worker with no delay."""
    writing, held = Store.writing, [0.0]

    @contextmanager
    def timed(store: Store) -> Iterator:
        started = time.perf_counter()
        with writing(store) as transaction:
            yield transaction
        held[0] += time.perf_counter() - started

    Store.writing = timed
    with (
        served_web(corpus) as web,
        running(OpenSearch) as opensearch,
        Workspace(web / "w", create=True) as workspace,
    ):
        store, started = postgresql.url(postgresql.new_database()), time.perf_counter()
        fetched = workspace.crawl(
            all_seeds(web).read_text().split(),
            store=store,
            engine="opensearch",
            opensearch=opensearch.url,
            delay=0,
            strategy="breadth-first",
            allow_networks=[TEST_NETWORK],
        ).fetched
        took, kept = time.perf_counter() - started, list(workspace.pages())
        print(
            f"{fetched / took:.0f} pages a second; the lock {1000 * held[0] / fetched:.1f} ms each"
        )
        opensearch.ask("POST", "/chuisou*/_forcemerge?max_num_segments=1")
        opensearch.ask("POST", "/chuisou*/_flush")
        characters = sum(len(page.text) for page in kept) / len(kept)
        print(f"Kept {len(kept):,} of {fetched:,}, {characters:.0f} characters each;", end=" ")
        print(f"index {workspace.overview().index_bytes / len(kept):,.0f} bytes each")
        with psycopg.connect(store) as connection:
            for table in ("pages", "texts", "imprints", "bodies", "responses", "links"):
                query = f"SELECT count(*), pg_total_relation_size('{table}') FROM {table}"
                count, size = connection.execute(query).fetchone()
                print(f"{table}: {count:,} rows, {size / count:,.0f} bytes each")


PARTS = {part.__name__: part for part in (faults, outage, speedup, cost)}
corpus_folder, chosen = arguments(__doc__, *PARTS)
with running(PostgreSQL) as server:
    for each in chosen:
        PARTS[each](corpus_folder, server)
