"""`add` and two-word searches among many short texts, beside rjieba with Tantivy."""

import json
import random
import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import fastest_search
import rjieba
from common import CHUISOU, HERE, arguments, json_lines, scratch, seconds, watched

from chuisou import Workspace

SIZES = {"20k": 20_000, "200k": 200_000, "million": 1_000_000}
QUERIES = 800


def write_texts(corpus: Path, target: Path, count: int) -> list[str]:
    """Each is seven random sentences of news, under the start of an eighth. Returns queries."""
    articles = (each["text"] for each in json_lines(corpus / "news.jsonl"))
    sentences = [it for text in articles for it in re.findall(r"[^。\n]{10,150}。", text)]
    chance, queries = random.Random(0), []
    with target.open("w", encoding="utf-8") as file:
        for number in range(count):
            title, *rest = chance.choices(sentences, k=8)
            url, text = f"https://site{number % 500}.example/{number}", "".join(rest)
            record = {"id": url, "url": url, "title": title[:20], "text": text}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
            if number % (count // QUERIES) == 0:
                words = [it for it in rjieba.cut(text) if re.fullmatch("[一-鿿]{2,}", it)]
                queries += [" ".join(chance.sample(words, 2))] if len(words) > 1 else []
    return queries


def latencies(searches: dict[str, Callable[[str], object]], queries: list[str]) -> None:
    """Each is warmed up by half of the queries, and timed on the other half."""
    for name, search in searches.items():
        taken = [1000 * seconds(partial(search, query)) for query in queries[::2] + queries[1::2]]
        p50, p95 = statistics.quantiles(taken[-QUERIES // 2 :], n=20)[9::9]
        print(f"  search, {name}: p50 {p50:.2f} ms, p95 {p95:.2f} ms")


def measure(corpus: Path, count: int) -> None:
    with scratch() as folder:
        queries = write_texts(corpus, source := folder / "texts.jsonl", count)
        add = [*CHUISOU, "add", source, "--threshold", 0, "--engine"]
        commands = {
            "rjieba with Tantivy": [
                sys.executable,
                HERE / "fastest_search.py",
                "index",
                folder / "peer",
                source,
            ],
            "tantivy": [*add, "tantivy", "-w", folder / "tantivy"],
            "whoosh": [*add, "whoosh", "-w", folder / "whoosh"],
        }
        for name, command in commands.items():
            took, memory, _ = watched(command)
            print(f"  add, {name}: {count / took:,.0f} a second, {memory} MB", flush=True)
        with Workspace(folder / "tantivy") as tantivy, Workspace(folder / "whoosh") as whoosh:
            peer = fastest_search.searcher(str(folder / "peer"))
            searches = dict(zip(commands, (peer, tantivy.search, whoosh.search), strict=True))
            latencies(searches, queries)
            both = {"ten suppliers on tantivy": tantivy, "ten suppliers on whoosh": whoosh}
            latencies({k: partial(it.suppliers, limit=10) for k, it in both.items()}, queries)
        for name in ("tantivy", "whoosh"):
            took, memory, _ = watched([*CHUISOU, "search", queries[0], "-w", folder / name])
            print(f"  search as a new process, {name}: {took:.2f} s, {memory} MB")


if __name__ == "__main__":
    corpus_folder, chosen = arguments(__doc__, *SIZES)
    for size in chosen:
        print(size)
        measure(corpus_folder, SIZES[size])
