"""How well search ranks: judged queries, model numbers, and text copied from a page.

    python benchmarks/ranking.py CORPUS

CORPUS holds `retrieval/captions` and `retrieval/keywords` (each with `docs.jsonl`, `queries.tsv`
and TREC `qrels.txt`), the pages `catalogue/`, and `catalogue.tsv` (file, model number, name).
"""

import argparse
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from chuisou import Workspace

DEPTH = 10
COPIED_RUNS = 1000

# What a person selects in one piece: a Latin word or number, or else one character.
_UNIT = re.compile(r"[0-9A-Za-z０-９Ａ-Ｚａ-ｚ\u0370-\u03ff.．]+|.")


@contextmanager
def indexed(source: Path) -> Iterator[Workspace]:
    with TemporaryDirectory() as folder, Workspace(folder, create=True) as workspace:
        workspace.add(source, threshold=0, dedup=False)
        yield workspace


def rows(path: Path, separator: str | None = "\t") -> list[list[str]]:
    return [line.split(separator) for line in path.read_text(encoding="utf-8").splitlines()]


def dcg(gains: Iterable[int]) -> float:
    """With linear gains, as in trec_eval."""
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def ndcg(workspace: Workspace, folder: Path) -> float:
    """The mean over the queries that have a relevant document."""
    judged: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for name, _, document, gain in rows(folder / "qrels.txt", None):
        judged[name][document] = int(gain)
    return fmean(
        dcg(judged[name].get(hit.url, 0) for hit in workspace.search(query, DEPTH).hits) / ideal
        for name, query in rows(folder / "queries.tsv")
        if (ideal := dcg(sorted(judged[name].values(), reverse=True)[:DEPTH]))
    )


def right_product_first(workspace: Workspace, products: Iterable[tuple[str, str]]) -> float:
    return fmean(
        any(hit.url.endswith(f"/{file}") for hit in workspace.search(model, 1).hits)
        for file, model in products
    )


def copied_runs(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """A page's URL, and 2 to 12 units from one of its lines."""
    pages, chance = list(workspace.pages()), random.Random(0)
    while True:
        page = chance.choice(pages)
        units = _UNIT.findall(chance.choice(page.text.splitlines()))
        start = chance.randrange(len(units) + 1)
        run = "".join(units[start : start + chance.randint(2, 12)])
        if any(map(str.isalnum, run)):
            yield page.url, run


def full_match_rate(workspace: Workspace) -> float:
    return fmean(
        url in (hit.url for hit in workspace.search(run, 10**6, exact=True).hits)
        for _, (url, run) in zip(range(COPIED_RUNS), copied_runs(workspace), strict=False)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    for name in ("captions", "keywords"):
        folder = corpus / "retrieval" / name
        with indexed(folder / "docs.jsonl") as workspace:
            print(f"{ndcg(workspace, folder):.3f}  nDCG@{DEPTH}, {name}")
            if name == "keywords":
                print(f"{full_match_rate(workspace):.3f}  full match, {COPIED_RUNS:,} copied runs")
    printed = [(file, model) for file, model, _ in rows(corpus / "catalogue.tsv")]
    joined = [(file, re.sub("[-/]", "", model)) for file, model in printed]
    with indexed(corpus / "catalogue") as workspace:
        for label, products in (("as printed", printed), ("without - and /", joined)):
            print(f"{right_product_first(workspace, products):.3f}  right product first, {label}")


if __name__ == "__main__":
    main()
