"""On-topic pages in 2,000 fetches under default settings, beside best-first on anchor text.

The crawls of one part run side by side, since they spend their time waiting for their hosts.
"""

import math
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from common import CHUISOU, HERE, arguments, crawl_line, labelled, served_web
from testweb import page_of

from chuisou import Workspace
from chuisou.store import Status

CRAWLERS = {
    "Chuisou": (CHUISOU, ()),
    "anchor text": (
        [sys.executable, HERE / "anchor_baseline.py"],
        ("--strategy", "best-first", "--render", "never"),
    ),
}
PARTS = {
    "plain": (range(3), False),
    "opaque": (range(3), True),
    "other-plain": (range(10, 13), False),
    "other-opaque": (range(10, 13), True),
}


def crawl(web: Path, name: str) -> tuple[int, float, float]:
    """On-topic pages; seconds from the command's start to the 500th of them, and to its end."""
    (program, options), started = CRAWLERS[name], time.time()
    line = crawl_line(web / "seeds.txt", web / name, "--max-pages", 2000, *options)
    subprocess.run([*program, *line], check=True, capture_output=True)
    took, wanted, seen = time.time() - started, labelled(web, "on"), {}
    with Workspace(web / name) as workspace:
        for page in workspace.pages(Status):
            seen.setdefault(page_of(page.url), page.first_seen - started)
    times = sorted(at for page, at in seen.items() if page in wanted)
    return len(times), times[499] if len(times) >= 500 else math.inf, took


def compare(corpus: Path, seeds: range, *, opaque: bool) -> None:
    with ExitStack() as stack, ThreadPoolExecutor(len(seeds) * len(CRAWLERS)) as pool:
        webs = [
            stack.enter_context(
                served_web(corpus, seed, 0.1, opaque=opaque, port=8801 + seed + 50 * opaque)
            )
            for seed in seeds
        ]
        runs = {}
        for web, name in product(webs, CRAWLERS):
            runs.setdefault(name, []).append(pool.submit(crawl, web, name))
            time.sleep(8)  # Starting takes a core.
        for name, started in runs.items():
            counts, to_500, took = zip(*(run.result() for run in started), strict=True)
            print(
                f"  {name}: {statistics.mean(counts):.0f} {counts}; the first 500 in",
                f"{[round(each, 1) for each in to_500]} s, all in {[round(t) for t in took]} s",
            )


corpus_folder, chosen = arguments(__doc__, *PARTS)
for part in chosen:
    print(part)
    compare(corpus_folder, PARTS[part][0], opaque=PARTS[part][1])
