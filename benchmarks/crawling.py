"""Crawls of the test web: speed, a large frontier, latency and search quality."""

import sys
from collections import Counter
from pathlib import Path

from common import (
    CHUISOU,
    HERE,
    all_seeds,
    arguments,
    chuisou,
    crawl_line,
    exported,
    labelled,
    served_web,
    watched,
)
from testweb import page_of

from chuisou import Workspace
from chuisou.store import QueuedLink, State, Store
from chuisou.urls import host_of

QUERIES = "轴承 模具 机床 液压 主轴 齿轮 刀具 密封 油缸 活塞 "
QUERIES += "电机 泵 加工 精度 压力 报警 设备 制造 钢筋 故障"


def speed(corpus: Path) -> None:
    """A plain install renders nothing. `auto` is the default with the extra `browser`."""
    with served_web(corpus) as web:
        for seeds, pages in ((all_seeds(web), 5000), (web / "sites.txt", 3000)):
            options = ["--delay", 0, "--max-pages", pages, "--strategy", "breadth-first"]
            for run, render in enumerate(("never", "never", "never", "auto")):
                line = crawl_line(seeds, web / f"{pages}-{run}", *options, "--render", render)
                took, memory, _ = watched([*CHUISOU, *line])
                print(f"{seeds.name}, render {render}: {pages / took:.0f} a second, {memory} MB")
            for kind in ("bare", "bare", "usual")[: 2 + (pages == 5000)]:
                script = [sys.executable, HERE / "plain_crawlers.py", kind]
                took, memory, count = watched([*script, seeds, pages, web])
                print(f"{seeds.name}, {kind} Scrapy: {int(count) / took:.0f} a second, {memory} MB")


def frontier(corpus: Path) -> None:
    with served_web(corpus) as web:
        hosts = [host_of(url) for url in all_seeds(web).read_text().split()]
        for size in (10_000, 1_000_000):
            folder, options = web / str(size), ("--delay", 0, "--strategy", "breadth-first")
            chuisou(*crawl_line(all_seeds(web), folder, *options, "--max-pages", 0))
            store = Store(folder / "store.sqlite")
            with store.writing() as transaction:  # Too deep to be reached in this run.
                for start in range(0, size, 10_000):
                    places = (
                        (hosts[i % len(hosts)], i % 50, i) for i in range(start, start + 10_000)
                    )
                    transaction.frontier.add(
                        (
                            QueuedLink(
                                f"http://{host}/d{d}/{i}.html",
                                host,
                                f"d{d}/#?",
                                -99,
                                depth=99,
                                parent=1,
                                anchor="链接文字" * 3,
                            )
                            for host, d, i in places
                        ),
                        State.QUEUED,
                    )
            store.close()
            took, memory, _ = watched(
                [*CHUISOU, *crawl_line(all_seeds(web), folder, *options, "--max-pages", 5000)]
            )
            print(f"Frontier of {size:,}: {5000 / took:.0f} pages a second, {memory} MB")


def latency(corpus: Path) -> None:
    with served_web(corpus, latency=0.2) as web:
        for render in ("never", "auto"):
            options = "--same-site", "--max-minutes", 0.3, "--render", render
            chuisou(*crawl_line(all_seeds(web), web / render, *options))
            counts = sorted(Counter(host_of(row["url"]) for row in exported(web / render)).values())
            print(f"Render {render}: pages from each host in 18 s, at 1.2 s a request: {counts}")


def claim(corpus: Path) -> None:
    general = ("--strategy", "breadth-first", "--threshold", 0)
    with served_web(corpus) as web:
        for name, options in (("focused", ()), ("general", general)):
            chuisou(
                *crawl_line(
                    web / "seeds.txt", web / name, "--delay", 0, "--max-pages", 2000, *options
                )
            )
            workspace = Workspace(web / name)
            tops = [workspace.search(query, 10, exact=True).hits for query in QUERIES.split()]
            shown = [page_of(hit.url) for hits in tops for hit in hits]
            on, off = (sum(map(labelled(web, it).__contains__, shown)) for it in ("on", "off"))
            places = 10 * len(tops)
            print(f"{name}: top tens {on / places:.2f} on topic, {off / places:.2f} off;", end=" ")
            print(
                f"{len(list(workspace.pages())):,} pages, index "
                f"{workspace.overview().index_bytes / 1e6:.1f} MB"
            )


PARTS = {part.__name__: part for part in (speed, frontier, latency, claim)}
corpus_folder, chosen = arguments(__doc__, *PARTS)
for each in chosen:
    PARTS[each](corpus_folder)
