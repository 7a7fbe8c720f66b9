"""How well search ranks, beside plain BM25: judged queries and model numbers. And `--domain-only`.

    python benchmarks/ranking.py CORPUS

CORPUS holds `retrieval/captions` and `retrieval/keywords` (each with `docs.jsonl`, `queries.tsv`
and TREC `qrels.txt`), the pages `catalogue/`, and `catalogue.tsv` (file, model number, name).
"""

import argparse
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import jieba
import rjieba
import tantivy
from common import json_lines
from tantivy import Occur, Query

from chuisou import Workspace
from chuisou.dictionaries.wordlists import domain_terms
from chuisou.urls import host_of, site_of

ENGINES = ("whoosh", "tantivy")
DEPTH = 10
COPIED_RUNS = 1000

Search = Callable[[str], list[str]]
"""From a query to the names of its best pages."""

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


def ndcg(search: Search, folder: Path) -> float:
    """The mean over the queries that have a relevant document."""
    judged: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for name, _, document, gain in rows(folder / "qrels.txt", None):
        judged[name][document] = int(gain)
    return fmean(
        dcg(judged[name].get(url, 0) for url in search(query)) / ideal
        for name, query in rows(folder / "queries.tsv")
        if (ideal := dcg(sorted(judged[name].values(), reverse=True)[:DEPTH]))
    )


def right_product_first(search: Search, products: Iterable[tuple[str, str]]) -> float:
    return fmean(any(url.endswith(f"/{file}") for url in search(it)[:1]) for file, it in products)


def ours(workspace: Workspace) -> Search:
    return lambda query: [hit.url for hit in workspace.search(query, DEPTH).hits]


def plain_bm25(workspace: Workspace, cut: Callable[[str], Iterable[str]]) -> Search:
    """Tantivy's, of any of the query's terms, over the same titles and texts."""
    builder = tantivy.SchemaBuilder().add_text_field("url", stored=True, tokenizer_name="raw")
    schema = builder.add_text_field("text", tokenizer_name="whitespace").build()
    writer = (index := tantivy.Index(schema)).writer(num_threads=1)
    for page in workspace.pages():
        terms = cut(f"{page.title}\n{page.text}".lower())
        writer.add_document(tantivy.Document(url=page.url, text=" ".join(terms)))
    writer.commit()
    index.reload()
    reader = index.searcher()

    def search(query: str) -> list[str]:
        terms = (it for it in cut(query.lower()) if any(map(str.isalnum, it)))
        any_term = [(Occur.Should, Query.term_query(schema, "text", it)) for it in terms]
        hits = reader.search(Query.boolean_query(any_term), DEPTH).hits
        return [reader.doc(address)["url"][0] for _, address in hits]

    return search


def characters_and_pairs(text: str) -> list[str]:
    """As Lucene's CJK analyzer with unigrams."""
    return re.findall("[一-鿿]|[a-z0-9]+", text) + re.findall("(?=([一-鿿]{2}))", text)


def rivals(source: Path) -> Iterator[tuple[str, Search]]:
    for engine in ENGINES:
        with indexed(source, engine=engine) as workspace:
            yield f"Chuisou on {engine}", ours(workspace)
            if engine == ENGINES[-1]:
                yield "BM25 of rjieba's words", plain_bm25(workspace, rjieba.cut_for_search)
                yield "BM25 of characters and pairs", plain_bm25(workspace, characters_and_pairs)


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
    for name in ("captions", "keywords"):
        folder = corpus / "retrieval" / name
        for rival, search in rivals(folder / "docs.jsonl"):
            print(f"{ndcg(search, folder):.3f}  nDCG@{DEPTH}, {name}: {rival}")
    for rival, search in rivals(corpus / "catalogue"):
        for label, products in (("as printed", printed), ("without - and /", joined)):
            print(f"{right_product_first(search, products):.3f}  product first, {label}: {rival}")
    domain_only(corpus)


if __name__ == "__main__":
    main()
