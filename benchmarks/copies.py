"""What searching copies and dropped pages costs, in processor time on Tantivy or Whoosh."""

import json
import random
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median

from common import arguments, chuisou, json_lines, news, scratch

from chuisou import Workspace
from chuisou.store import Status, Store
from chuisou.store.dropped import DroppedPages

corpus, parts = arguments(__doc__, "index", "family", "dropped")
rng = random.Random(0)


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return 1e3 * (time.process_time() - started)


def spread(search: Callable[[str], object], queries: list[str]) -> str:
    search(queries[0])
    times = sorted(milliseconds(partial(search, query)) for query in queries)
    return f"{median(times):.1f} / {times[len(times) * 95 // 100]:.1f} ms"


def runs(texts: Iterable[str], length: int) -> list[str]:
    """One of Chinese from each text that has any."""
    each = ([text[at : at + length] for at in range(len(text) - length)] for text in texts)
    usable = ([run for run in all_runs if min(run) >= "一" and run.isalpha()] for all_runs in each)
    return [rng.choice(found) for found in usable if found]


def index_of_duplicates(work: Path) -> None:
    texts = [row["text"] for row in json_lines(corpus / "duplicates.jsonl")]
    queries = runs(rng.sample(texts, 200), 4)
    for engine in ("whoosh", "tantivy"):
        options = "--threshold", 0, "--engine", engine, "-w", work / engine
        chuisou("add", corpus / "duplicates.jsonl", *options)
        with Workspace(work / engine) as workspace:
            took = spread(partial(workspace.search, suggest=False), queries)
            print(f"{engine}: {workspace.overview().index_bytes:,} bytes; p50 / p95 {took}")


def one_family(work: Path, count: int) -> None:
    """Each copy is on a site of its own, and adds the query's words to the shared text."""
    text = json_lines(corpus / "duplicates.jsonl")[0]["text"]
    added = ("".join(rng.choices("岚砚澜栖岳柯普宇泰桐舟海", k=4)) for _ in range(count))
    records = [
        {"url": f"http://d{number}.example/", "text": text + f"。NSK轴承，{name}" * (number > 0)}
        for number, name in enumerate(added)
    ]
    (work / "family.jsonl").write_text("\n".join(map(json.dumps, records)), "ascii")
    chuisou("add", work / "family.jsonl", "--threshold", 0, "-w", work / f"family{count}")
    with Workspace(work / f"family{count}") as workspace:
        copies, query = sum(1 for _ in workspace.pages([Status.DUPLICATE])), f"NSK {text[:4]}"
        search = spread(workspace.search, [query] * 5)
        suppliers = spread(partial(workspace.suppliers, limit=10), [query] * 5)
        print(f"{copies:,} copies of one page: search {search}, suppliers {suppliers}")


def dropped_pages(work: Path) -> None:
    path = news(corpus, work, 100_000, 400)
    texts = [row["text"] for row in json_lines(path)]
    chuisou("add", path, "--threshold", 0.9, "-w", work / "dropped")
    with Store(work / "dropped" / "store.sqlite").writing() as transaction:
        transaction.set_metadata("dropped", " another")  # So they are made again.
        each = milliseconds(DroppedPages(transaction).update) / len(texts)
    print(f"{len(texts):,} dropped pages: {1e3 * each:.0f} µs each to make the filters")
    with Workspace(work / "dropped") as workspace:
        for length in (2, 4, 8):
            queries = runs(rng.sample(texts, 100), length)
            told = sum(bool(workspace.search(query).dropped) for query in queries) / len(queries)
            print(f"Runs of {length}: {told:.0%} told of; {spread(workspace.search, queries)}")
        absent = [f"QZ{rng.randrange(10**4)}" for _ in range(100)]
        print(f"Models that no page has: {spread(workspace.search, absent)}")


with scratch() as work:
    if "index" in parts:
        index_of_duplicates(work)
    for count in (1_000, 4_000) if "family" in parts else ():
        one_family(work, count)
    if "dropped" in parts:
        dropped_pages(work)
