"""Every command, the Python API and the HTTP API, on an input and on one ten times as large.

The texts are news articles from the 30,000th on, which no default was adjusted against. It prints
a Markdown table, and draws docs/images/commands.svg.
"""

import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from urllib.parse import quote

from common import (
    CHUISOU,
    HERE,
    all_seeds,
    arguments,
    crawl_line,
    json_lines,
    news,
    scratch,
    seconds,
    served_web,
    watched,
)
from products import made_up_page

from chuisou import Segmenter, Workspace
from chuisou.cli import chuisou as commands
from chuisou.comparison.chart import bar_chart

sys.path.append(str(HERE.parent / "tests"))
from servers.postgresql import PostgreSQL

SIZES = (1_000, 10_000)
PYTHON = sys.executable
FASTEST = [PYTHON, HERE / "fastest_search.py"]
RJIEBA = (
    "import rjieba, sys; [print(*rjieba.cut(it)) for it in open(sys.argv[1], encoding='utf-8')]"
)
UNTIMED = {"serve", "picture"}  # The calls time one, and the other copies a file.
KINDS = ("空压机", "数控车床", "离心泵", "卷扬机", "减速机")
CONDITION = "功率30kW以下"


class Job(NamedTuple):
    name: str
    words: list[object]
    alternative: list[object] | None = None


def product_jobs(folder: Path, texts: list[str]) -> Iterator[Job]:
    """On made-up pages of ten products each. A tenth of them then get other values."""
    home, files = ("-w", folder / "products"), folder / "pages"

    def write(numbers: range, seed: int) -> None:
        for number in numbers:
            (site := files / str(number // 40)).mkdir(parents=True, exist_ok=True)
            chance, kind = random.Random(number), KINDS[number % len(KINDS)]
            page = made_up_page(chance, kind, texts[number], number, 10)
            (site / f"{number}.html").write_text(page.replace(".1<", f".{seed}<"), "utf-8")

    add = ["add", files, "--threshold", 0, "--engine", "tantivy", *home]
    write(range(len(texts)), 1)
    yield Job("add, product pages", add)
    write(range(0, len(texts), 10), 2)
    yield Job("add, those again", add)
    yield Job("changes", ["changes", *home])
    yield Job("changes, to Excel", ["changes", "-o", folder / "changes.xlsx", *home])
    yield Job("products", ["products", KINDS[0], CONDITION, *home])
    yield Job("export, products to Excel", ["export", "--products", "-o", folder / "a.xlsx", *home])
    yield Job("export, WARC", ["export", "-o", folder / "a.warc.gz", *home])


def jobs(corpus: Path, folder: Path, web: Path, size: int, store: str) -> Iterator[Job]:
    """In an order in which each finds what it needs."""
    source = news(corpus, folder, size, 2000, skip=30_000)
    records, pages = json_lines(source), size // 2
    text, paper, gold, examples = (folder / name for name in ("a.txt", "b.txt", "gold", "c.jsonl"))
    text.write_text("\n".join(each["text"] for each in records), "utf-8")
    paper.write_text("\n".join(each["text"] for each in records[:5]), "utf-8")
    sentences = (corpus / "segmentation" / "pku.train.txt").read_text("utf-8").splitlines()
    gold.write_text("\n".join(sentences[:size]), "utf-8")
    examples.write_text("\n".join(source.read_text("utf-8").split("\n")[: size // 10]), "utf-8")
    added, crawled, query = ("-w", folder / "tantivy"), ("-w", folder / "crawled"), "企业 生产"

    yield Job("demo", ["demo", "-w", folder / "demo"])
    yield Job("segment", ["segment", text], [PYTHON, "-c", RJIEBA, text])
    yield Job("compare", ["compare", gold])
    yield Job("dict train", ["dict", "train", gold, "-o", folder / "model"])
    yield Job("topic learn", ["topic", "learn", examples, "-o", folder / "topic"])
    yield Job("topic show", ["topic", "show", "--try", source])
    yield Job("dedup", ["dedup", source])
    peer = (
        [*FASTEST, "index", folder / "peer", source],
        [*FASTEST, "search", folder / "peer", query],
    )
    for engine, others in (("Whoosh", (None, None)), ("Tantivy", peer)):
        home = "-w", folder / engine.lower()
        add = ["add", source, "--threshold", 0, "--engine", engine.lower(), *home]
        yield Job(f"add, {engine}", add, others[0])
        yield Job(f"search, {engine}", ["search", query, *home], others[1])
    yield from product_jobs(folder, [each["text"][:300] for each in records[:pages]])
    yield Job("suppliers", ["suppliers", query, *added])
    yield Job("similar", ["similar", paper, *added])
    yield Job("explain", ["explain", records[0]["url"], *added])
    yield Job("history", ["history", records[0]["url"], *added])
    for name in ("status", "export", "dict mine", "reindex"):
        yield Job(name, [*name.split(), *added])
    yield Job("report", ["report", "-o", folder / "report.html", *added])
    limits = ("--delay", 0, "--max-pages", pages, "--render", "never")
    crawl = crawl_line(all_seeds(web), crawled[1], "--strategy", "breadth-first", *limits)
    bare = [PYTHON, HERE / "plain_crawlers.py", "bare", all_seeds(web), pages, folder]
    yield Job("crawl", crawl, bare)
    yield Job("refresh", ["refresh", *limits, "--allow-network", "127.0.1.0/24", *crawled])
    yield Job("seeds", ["seeds", *crawled])
    yield Job("remove", ["remove", "127.0.1.1", *crawled])
    yield Job("move", ["move", "--store", store, *crawled])


@contextmanager
def served(workspace: Path) -> Iterator[Callable[[str], bytes]]:
    line = [*CHUISOU, "serve", "--port", "0", "-w", str(workspace)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"127\.0\.0\.1:(\d+)", said) for said in server.stderr)
            port = int(next(filter(None, addresses))[1])
            with closing(HTTPConnection("127.0.0.1", port)) as connection:

                def get(path: str) -> bytes:
                    connection.request("GET", path)
                    response = connection.getresponse()
                    assert response.status == 200, path
                    return response.read()

                yield get
        finally:
            server.terminate()


def calls(folder: Path) -> Iterator[tuple[str, float]]:
    """The mean milliseconds of a call, on Tantivy."""
    for name, listed in (("tantivy", page_calls), ("products", product_calls)):
        with Workspace(folder / name) as workspace, served(folder / name) as get:
            for label, call, values in listed(workspace, partial(getter, get)):
                call(values[0])
                yield label, 1000 * fmean(seconds(partial(call, each)) for each in values)


def getter(get: Callable[[str], bytes], start: str) -> Callable[[str], bytes]:
    return lambda value: get(start + quote(value, safe=""))


def page_calls(workspace: Workspace, fetch: Callable) -> Iterator[tuple[str, Callable, list]]:
    chance, cut = random.Random(0), Segmenter().cut
    pages = chance.sample(list(workspace.pages()), 100)
    words = [[word for word in cut(page.text) if len(word) > 1] for page in pages]
    queries = [" ".join(chance.sample(each, 2)) for each in words if len(each) > 1]
    starts, urls = [query[0] for query in queries], [page.url for page in pages]
    yield "search()", workspace.search, queries
    yield "search(one_per_site=True)", partial(workspace.search, one_per_site=True), queries
    yield "suppliers(limit=10)", partial(workspace.suppliers, limit=10), queries
    yield "complete()", workspace.complete, starts
    yield "related()", workspace.related, urls
    for start, values in (
        ("/api/search?q=", queries),
        ("/api/suppliers?q=", queries),
        ("/api/complete?q=", starts),
        ("/api/page?url=", urls),
        ("/?q=", queries),
    ):
        yield f"GET {start}", fetch(start), values


def product_calls(workspace: Workspace, fetch: Callable) -> Iterator[tuple[str, Callable, list]]:
    queries = [f"{kind} 功率{power}kW以下" for kind in KINDS for power in range(10, 400, 40)]
    fives = [workspace.products(kind, 5).products for kind in KINDS]
    yield "products(limit=10)", partial(workspace.products, limit=10), queries
    yield "compare()", workspace.compare, fives
    yield "changes(limit=10)", partial(workspace.changes, limit=10), KINDS
    for start, values in (
        ("/api/products?q=", queries),
        ("/?view=products&q=", queries),
        ("/api/changes?q=", KINDS),
        ("/?view=changes&q=", KINDS),
        ("/api/changes.atom?q=", KINDS),
    ):
        yield f"GET {start}", fetch(start), values


def main(corpus: Path) -> None:
    timed: dict[str, list[tuple[float, int, float | None]]] = {}
    called: dict[str, list[float]] = {}
    with scratch() as home, served_web(corpus) as web:
        postgresql = PostgreSQL(home)
        postgresql.start()
        try:
            for size in SIZES:
                with scratch() as folder:
                    store = postgresql.url(postgresql.new_database())
                    for job in jobs(corpus, folder, web, size, store):
                        took, memory, _ = watched([*CHUISOU, *job.words])
                        other = job.alternative and watched(job.alternative)[0]
                        timed.setdefault(job.name, []).append((took, memory, other))
                    for name, milliseconds in calls(folder):
                        called.setdefault(name, []).append(milliseconds)
        finally:
            postgresql.stop()
    untimed = commands.commands.keys() - {re.split("[ ,]", name)[0] for name in timed} - UNTIMED
    assert not untimed, untimed
    print("| Command | Small s | Large s | Large MB | Alternative, small / large s |")
    print("|---|--:|--:|--:|--:|")
    for name, (small, large) in timed.items():
        other = f"{small[2]:.1f} / {large[2]:.1f}" if large[2] else ""
        print(f"| {name} | {small[0]:.1f} | {large[0]:.1f} | {large[1]} | {other} |")
    print("\n| Call | Small ms | Large ms |\n|---|--:|--:|")
    for name, (small, large) in called.items():
        print(f"| `{name}` | {small:.1f} | {large:.1f} |")
    bars = {}
    for name, sizes in timed.items():
        if name.startswith(("segment", "crawl")) or name.endswith(("Whoosh", "Tantivy")):
            bars[f"chuisou {name}"] = [took for took, _, _ in sizes]
        if sizes[0][2]:
            bars[f"fastest other {name.split(',')[0]}"] = [other for _, _, other in sizes]
    titles = ("Seconds, small input", "Seconds, ten times as large")
    panels = dict(zip(titles, zip(*bars.values(), strict=True), strict=True))
    (HERE.parent / "docs/images/commands.svg").write_text(bar_chart(list(bars), panels), "utf-8")


main(arguments(__doc__)[0])
