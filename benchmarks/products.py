"""Products: how rightly they are read and found, how fast among 200,000, and their cost to a crawl.

The folder `makers` must lie beside the corpus.
"""

import random
import re
import statistics
import time
import unicodedata
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from common import (
    CHUISOU,
    TEST_NETWORK,
    all_seeds,
    arguments,
    json_lines,
    scratch,
    seconds,
    served_web,
    watched,
)

from chuisou import Workspace
from chuisou.dictionaries.glossary import glossary
from chuisou.ingest import pipeline

QUERIES = 300
ATTRIBUTES = {
    "kW": ("功率", "电机功率", "额定功率"),
    "kg": ("重量", "整机质量", "净重"),
    "r/min": ("转速", "主轴转速"),
    "MPa": ("工作压力", "额定压力"),
    "mm": ("行程", "最大行程"),
    "t/h": ("产量", "生产能力"),
}
BOUNDS = ("以上", "以下", "左右")
SPELLINGS = {"rpm": "r/min", "吨": "t", "米": "m", "升": "l", "小时": "h"}


def folded(text: str) -> str:
    return re.sub(r"[^\w.]|_", "", unicodedata.normalize("NFKC", text).lower())


def is_same(label: dict[str, Any], spec: Any) -> bool:
    """The same numbers and unit, under a name that has most of the label's characters."""
    wanted, units = set(folded(label["name"])), (folded(label["unit"]), folded(spec.unit))
    return (
        len(wanted & set(folded(spec.name))) >= 0.6 * len(wanted)
        and (label["min"], label["max"]) == (spec.min, spec.max)
        and folded(SPELLINGS.get(units[0], units[0])) == units[1]
    )


def agreement(label: dict[str, Any], product: Any) -> tuple[int, int]:
    """How many of its numbers are right, and how many wrong."""
    rest, right = [it for it in product.specs if (it.min, it.max) != (None, None)], 0
    for wanted in label["specs"]:
        if twin := next((spec for spec in rest if is_same(wanted, spec)), None):
            rest.remove(twin)
            right += 1
    return right, sum(not {it.min, it.max} & set(label.get("unscored", ())) for it in rest)


def by_file(workspace: Workspace) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for product in workspace.all_products():
        found[file_of(product)].append(product)
    return found


def file_of(product: Any) -> str:
    return "/".join(unquote(product.url).split("/")[-2:])


def reading(workspace: Workspace, labels: list[dict[str, Any]]) -> None:
    """Each label is paired with the product that shares most with it. Pages count equally."""
    found, precisions, recalls, named = by_file(workspace), [], [], []
    for page in {*found, *(label["page"] for label in labels)}:
        wanted = dict(enumerate(label for label in labels if label["page"] == page))
        got, right, wrong = dict(enumerate(found[page])), 0, 0
        total = sum(len(label["specs"]) for label in wanted.values())
        pairs = [
            (*agreement(label, it), folded(label["model"]) == folded(it.model), i, j)
            for i, label in wanted.items()
            for j, it in got.items()
        ]
        for count, extra, is_named, i, j in sorted(pairs, key=lambda it: (-it[0], -it[2])):
            if count and i in wanted and got.pop(j, None):
                named += [is_named] * bool(wanted.pop(i)["model"])
                right, wrong = right + count, wrong + extra
        wrong += sum(agreement({"specs": []}, product)[1] for product in got.values())
        recalls += [right / total] if total else []
        precisions += [right / (right + wrong)] if right + wrong else []
    for name, shares in (("precision", precisions), ("recall", recalls), ("model", named)):
        print(f"{name} {statistics.mean(shares):.3f}")


def finding(workspace: Workspace, cases: list[dict[str, Any]]) -> None:
    outcomes = defaultdict(list)
    for case in cases:
        hits = workspace.products(case["query"], None).products
        found = {(file_of(it), model) for it in hits for model in ("", folded(it.model))}
        must, must_not = (
            {(p, folded(m or "")) for p, m in case[it]} for it in ("must", "must_not")
        )
        for kind in ("all", case["kind"]):
            outcomes[kind].append(must <= found and not must_not & found)
    print("queries", {kind: round(statistics.mean(each), 2) for kind, each in outcomes.items()})


def accuracy(corpus: Path) -> None:
    specs, documents = corpus.parent / "makers/specs", corpus.parent / "makers/documents"
    with scratch() as folder, Workspace(folder, create=True) as workspace:
        workspace.add(specs / "pages", threshold=0, dedup=False)
        reading(workspace, json_lines(specs / "products.jsonl"))
        finding(workspace, json_lines(specs / "queries.jsonl"))
        workspace.add([documents / "office", documents / "pdf"])
        found, outcomes = by_file(workspace), defaultdict(list)
        for fact in json_lines(documents / "facts.jsonl"):
            owners = [it for it in found[fact["file"]] if folded(fact["model"]) in folded(it.model)]
            outcomes[fact["file"]].append(any(is_same(fact, it) for p in owners for it in p.specs))
    print({name: f"{sum(it)}/{len(it)}" for name, it in outcomes.items() if "pictures" not in name})


def made_up_page(chance: random.Random, kind: str, prose: str, number: int, models: int) -> str:
    units = chance.sample(sorted(ATTRIBUTES), 4)
    rows = [["型号", *(f"{chance.choice(ATTRIBUTES[unit])}({unit})" for unit in units)]]
    rows += (
        [f"X{number}-{at}", *(f"{10 ** chance.uniform(0, 3):.1f}" for _ in units)]
        for at in range(models)
    )
    table = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    return f"<meta charset=utf-8><title>{kind}</title><h1>{kind}</h1><p>{prose}<table>{table}"


def speed(corpus: Path, products: int = 200_000, models: int = 10) -> None:
    chance, news = random.Random(0), json_lines(corpus / "news.jsonl")
    kinds = chance.sample([kind.name for kind in glossary().narrower("机械设备")], 50)
    texts = [chance.choice(news)["text"][:300] for _ in range(products // models)]

    def conditions() -> str:
        return " ".join(
            f"{ATTRIBUTES[unit][0]}{chance.randint(2, 500)}{unit}{chance.choice(BOUNDS)}"
            for unit in chance.sample(sorted(ATTRIBUTES), 2)
        )

    with scratch() as folder:
        for number, text in enumerate(texts):
            (site := folder / "pages" / str(number // 40)).mkdir(parents=True, exist_ok=True)
            page = made_up_page(chance, chance.choice(kinds), text, number, models)
            (site / f"{number}.html").write_text(page, "utf-8")
        for engine in ("whoosh", "tantivy"):
            with Workspace(folder / engine, create=True) as workspace:
                took = seconds(partial(workspace.add, folder / "pages", threshold=0, engine=engine))
                print(f"{engine}: {workspace.products().total:,} products added in {took:.0f} s")
                cut = workspace.rules().scorer().segmenter.cut
                words = ([it for it in cut(text) if len(it) > 1] for text in texts[:QUERIES])
                runs = {
                    "search, two words": (
                        workspace.search,
                        [" ".join(chance.sample(it, 2)) for it in words],
                    ),
                    "products, two conditions": (
                        workspace.products,
                        [conditions() for _ in range(QUERIES)],
                    ),
                    "the same and a word": (
                        workspace.products,
                        [f"{chance.choice(kinds)} {conditions()}" for _ in range(QUERIES)],
                    ),
                    "search with those": (
                        workspace.search,
                        [f"{chance.choice(kinds)} {conditions()}" for _ in range(QUERIES)],
                    ),
                }
                for name, (ask, queries) in runs.items():
                    times = [1000 * seconds(partial(ask, query, 10)) for query in queries]
                    cuts = statistics.quantiles(times, n=20)
                    print(
                        f"  {name}: p50 {cuts[9]:.1f}, p95 {cuts[18]:.1f}, most {max(times):.0f} ms"
                    )
            line = [*CHUISOU, "products", kinds[0], conditions(), "-w", folder / engine]
            print("  products as a new process: {:.2f} s, {} MB".format(*watched(line)))


def million(corpus: Path) -> None:
    speed(corpus, 1_000_000, 50)


def crawl(corpus: Path) -> None:
    """Products are derived in the crawl's own process, so their time adds to its time."""
    spent, update = [], pipeline.update_products
    pipeline.update_products = lambda transaction: spent.append(
        seconds(partial(update, transaction))
    )
    with served_web(corpus) as web, Workspace(web / "w", create=True) as workspace:
        started, seeds = time.perf_counter(), all_seeds(web).read_text().split()
        workspace.crawl(seeds, delay=0, allow_networks=[TEST_NETWORK], max_pages=100_000)
        took = time.perf_counter() - started
        print(f"{workspace.products().total:,} products: {sum(spent):.2f} s of {took:.1f} s")


if __name__ == "__main__":
    corpus_folder, chosen = arguments(__doc__, "accuracy", "speed", "million", "crawl")
    for part in (accuracy, speed, million, crawl):
        if part.__name__ in chosen:
            part(corpus_folder)
