"""How well search ranks: judged queries, model numbers, and the domain-only index.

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
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import jieba
from common import json_lines

from chuisou import Workspace
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.urls import host_of, site_of

ENGINES = ("whoosh", "tantivy")
DEPTH = 10
COPIED_RUNS = 1000

# What a person selects in one piece: a Latin word or number, or else one character.
_UNIT = re.compile(r"[0-9A-Za-z０-９Ａ-Ｚａ-ｚ\u00c0-\u024f\u0370-\u052f.．]+|.")


@contextmanager
def indexed(source: Path, **settings: object) -> Iterator[Workspace]:
    with TemporaryDirectory() as folder, Workspace(folder, create=True) as workspace:
        workspace.add(source, threshold=0, dedup=False, **settings)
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
    """A page's URL, and 1 to 12 units from one of its lines."""
    pages, chance = list(workspace.pages()), random.Random(0)
    while True:
        page = chance.choice(pages)
        units = _UNIT.findall(chance.choice(page.text.splitlines()))
        start = chance.randrange(len(units) + 1)
        run = "".join(units[start : start + chance.randint(1, 12)])
        if any(map(str.isalnum, run)):
            yield page.url, chance.choice([run, f'"{run}"'])


def full_match_rate(workspace: Workspace) -> float:
    def is_found(url: str, run: str) -> bool:
        hits = workspace.search(run, 10**6, exact=True, site=site_of(host_of(url))).hits
        if url not in (hit.url for hit in hits):
            print(f"  not found: {run}")
        return url in (hit.url for hit in hits)

    return fmean(is_found(*each) for each in islice(copied_runs(workspace), COPIED_RUNS))


def domain_only(corpus: Path) -> None:
    """What the smaller index saves, and how many of the full index's matches it still finds."""
    source, chance = corpus / "articles.jsonl", random.Random(0)
    for engine in ENGINES:
        with (
            indexed(source, engine=engine) as whole,
            indexed(source, engine=engine, domain_only=True) as small,
        ):
            sizes = (each.overview().index_bytes / 1e6 for each in (whole, small))
            print("{}: index {:.1f} MB, domain only {:.1f} MB".format(engine, *sizes))
            if engine != ENGINES[-1]:
                continue
            texts = [each["text"] for each in json_lines(source) if each["label"] == "on"]
            words = [w for text in chance.sample(texts, 300) for w in jieba.cut(text) if len(w) > 1]
            words = [word for word in words if word.isalpha()]
            terms = [word for word in words if word in domain_terms()]
            for label, pool in (("domain terms", terms), ("any words", words)):
                counts = [
                    [each.search(f'"{word}"', 0).full_matches for each in (small, whole)]
                    for word in chance.sample(pool, 300)
                ]
                print(f"{fmean(a / b for a, b in counts if b):.3f}  recall, {label} from the pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    printed = [(file, model) for file, model, _ in rows(corpus / "catalogue.tsv")]
    joined = [(file, re.sub("[-/]", "", model)) for file, model in printed]
    for engine in ENGINES:
        print(f"== {engine}")
        for name in ("captions", "keywords"):
            folder = corpus / "retrieval" / name
            with indexed(folder / "docs.jsonl", engine=engine) as workspace:
                print(f"{ndcg(workspace, folder):.3f}  nDCG@{DEPTH}, {name}")
        with indexed(corpus / "catalogue", engine=engine) as workspace:
            for label, products in (("as printed", printed), ("without - and /", joined)):
                print(f"{right_product_first(workspace, products):.3f}  product first, {label}")
    domain_only(corpus)


if __name__ == "__main__":
    main()
