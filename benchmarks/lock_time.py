"""For how long two workers on PostgreSQL hold the writers' lock, for each page of the test web.

The time runs from when the lock is granted until the commit returns. Every transaction counts.
"""

import argparse
import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import HERE, TEST_NETWORK, all_seeds, scratch, served_web

WORKERS = 2


def work(web: Path, store: str, pages: int) -> None:
    """One worker, of whichever release is on the path. Prints its totals."""
    from chuisou import Workspace
    from chuisou.settings import CrawlSettings
    from chuisou.store import Store
    from chuisou.store.backends import Postgres

    begin, writing = Postgres.begin_writing, Store.writing
    totals: Counter[str] = Counter()
    granted = []

    def timed_begin(*arguments: object) -> object:
        rules = begin(*arguments)
        granted.append((time.perf_counter(), time.thread_time()))
        return rules

    @contextmanager
    def timed_writing(store: Store) -> Iterator:
        with writing(store) as transaction:
            yield transaction
        clock, processor = granted.pop()
        stage = "fetching" if asyncio._get_running_loop() else "around"
        totals[stage] += time.perf_counter() - clock
        totals[f"{stage} CPU"] += time.thread_time() - processor
        totals["commits"] += 1

    Postgres.begin_writing, Store.writing = timed_begin, timed_writing
    with scratch() as folder, Workspace(folder, create=True) as workspace:
        totals["pages"] = workspace.crawl(
            (web / "all.txt").read_text().split(),
            store=store,
            engine="tantivy",
            delay=0,
            max_pages=pages,
            allow_networks=[TEST_NETWORK],
            **({"render": "never"} if hasattr(CrawlSettings(), "render") else {}),
        ).fetched
    print(json.dumps(totals))


def measure(release: Path, web: Path, store: str, pages: int) -> Counter[str]:
    line = [sys.executable, __file__, "--work", str(web), store, str(pages // WORKERS)]
    environment = os.environ | {"PYTHONPATH": str(release.resolve())}
    workers = [
        subprocess.Popen(line, env=environment, stdout=subprocess.PIPE) for _ in range(WORKERS)
    ]
    outputs = [worker.communicate()[0] for worker in workers]
    if any(worker.returncode for worker in workers):
        raise SystemExit("A worker failed.")
    return sum((Counter(json.loads(output)) for output in outputs), Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("releases", nargs="*", type=Path, default=[HERE.parent], help="folders")
    parser.add_argument("--pages", type=int, default=5000)
    chosen = parser.parse_args()
    sys.path.append(str(HERE.parent / "tests"))
    from servers.postgresql import PostgreSQL

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with scratch() as folder, served_web(chosen.corpus, port=port) as web:
        all_seeds(web)
        server = PostgreSQL(folder)
        server.start()
        try:
            for release in chosen.releases:
                totals = measure(release, web, server.url(server.new_database()), chosen.pages)
                each = {name: 1000 * total / totals["pages"] for name, total in totals.items()}
                print(
                    f"{release}: {totals['pages']:,} pages in {totals['commits']:,} commits. "
                    f"For each, {each['fetching'] + each['around']:.2f} ms: "
                    f"{each['fetching']:.2f} while fetching ({each['fetching CPU']:.2f} of the "
                    f"worker's CPU), {each['around']:.2f} before and after "
                    f"({each['around CPU']:.2f})"
                )
        finally:
            server.stop()


if sys.argv[1:2] == ["--work"]:
    work(Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
else:
    main()
