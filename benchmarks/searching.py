"""Indexing and searching beside two alternatives: speed, memory, size, and copied text."""

import json
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import fastest_search
import jieba
import usual_search
from common import CHUISOU, HERE, arguments, news, scratch, seconds, watched
from ranking import full_match_rate

from chuisou import Workspace

USUAL = [sys.executable, HERE / "usual_search.py"]
SIZES = {"articles": (20_000, None), "10k": (10_000, 200), "100k": (100_000, 200)}
FASTEST = [sys.executable, HERE / "fastest_search.py"]
RUNS = 3


def queries(source: Path) -> dict[str, list[str]]:
    """Words as jieba cuts them, so that the usual stack finds them."""
    chance = random.Random(0)
    lines = chance.sample(source.read_text("utf-8").split("\n")[:-1], 400)
    texts = [jieba.lcut(json.loads(line)["text"]) for line in lines]
    texts = [[word for word in text if re.fullmatch("[一-鿿]+", word)] for text in texts]
    longer = [[word for word in text if len(word) > 1] for text in texts]
    common = Counter(word for text in longer for word in set(text)).most_common(50)
    lone = [word for text in texts for word in text if len(word) == 1]
    return {
        "two words": [" ".join(chance.sample(text, 2)) for text in longer if len(text) > 1],
        "common word": [word for word, _ in common],
        "one character": chance.sample(lone, 50),
    }


def latencies(search: Callable[[str], object], kinds: dict[str, list[str]]) -> str:
    search("预热")
    shown = []
    for kind, batch in kinds.items():
        times = statistics.quantiles([seconds(partial(search, each)) for each in batch], n=20)
        shown.append(f"{kind} {1000 * times[9]:.2f} / {1000 * times[18]:.2f}")
    return "p50 / p95 ms: " + ", ".join(shown)


def new_process(command: list[object]) -> str:
    run = partial(subprocess.run, list(map(str, command)), capture_output=True, check=True)
    return f"new process {seconds(run, RUNS):.2f} s, {watched(command)[1]} MB"


def megabytes(folder: Path) -> str:
    return f"{sum(file.stat().st_size for file in folder.rglob('*')) / 1e6:.1f} MB"


def measure(corpus: Path, count: int, length: int | None) -> None:
    with scratch() as folder:
        source = news(corpus, folder, count, length)
        kinds = queries(source)
        query = kinds["two words"][0]
        for name, script, module, processes in (
            ("Whoosh with jieba", USUAL, usual_search, [2]),
            ("Tantivy with rjieba", FASTEST, fastest_search, []),
        ):
            home = folder / module.__name__
            took, memory, _ = watched([*script, "index", home, source, *processes])
            print(f"{name}: {count / took:,.0f} a second, {memory} MB")
            print(f"  index with its texts {megabytes(home)}")
            print(" ", latencies(module.searcher(str(home)), kinds))
            print(" ", new_process([*script, "search", home, query]))
        for engine, runs in (("tantivy", RUNS), ("whoosh", 1)):
            add = [*CHUISOU, "add", source, "--threshold", 0, "--engine", engine, "-w"]
            adds = sorted(watched([*add, folder / f"{engine}{run}"]) for run in range(runs))
            home, rates = folder / f"{engine}0", [round(count / took) for took, _, _ in adds]
            print(f"{engine}: {statistics.median(rates):,} a second {rates}, {adds[0][1]} MB")
            with Workspace(home) as workspace:
                store = workspace.overview().store_bytes / 1e6
                print(f"  index {megabytes(home / 'index')}, store {store:.1f} MB")
                print(" ", latencies(workspace.search, kinds))
                print(" ", new_process([*CHUISOU, "search", query, "-w", home]))
                if "copied" in chosen:
                    print(f"  copied text found: {full_match_rate(workspace):.1%}")


corpus_folder, chosen = arguments(__doc__, *SIZES, "copied")
for name in filter(SIZES.get, chosen):
    print(f"== {name}")
    measure(corpus_folder, *SIZES[name])
