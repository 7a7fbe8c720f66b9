"""What the benchmarks share."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil

HERE = Path(__file__).parent
CHUISOU = [sys.executable, "-m", "chuisou"]
TEST_NETWORK = "127.0.1.0/24"


def arguments(description: str | None, *parts: str) -> tuple[Path, list[str]]:
    """The corpus folder, and which parts of the benchmark to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path)
    if parts:
        parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    chosen = parser.parse_args()
    return chosen.corpus, getattr(chosen, "only", [])


def json_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def news(corpus: Path, folder: Path, count: int, length: int | None = None, skip: int = 0) -> Path:
    """A file of the first articles, or of the first pieces of this length cut from them."""
    pieces = (
        {
            "id": f"{each['id']}-{start}",
            "url": f"https://site{number % 500}.example/{each['id']}-{start}",
            "title": each["text"][start : start + len(each["title"])],
            "text": each["text"][start : start + (length or len(each["text"]))],
        }
        if length
        else each
        for number, each in enumerate(json_lines(corpus / "news.jsonl")[skip:])
        for start in range(0, len(each["text"]), length or len(each["text"]))
    )
    lines = [json.dumps(piece, ensure_ascii=False) + "\n" for piece in islice(pieces, count)]
    (folder / f"news{count}.jsonl").write_text("".join(lines), "utf-8")
    return folder / f"news{count}.jsonl"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def watched(command: list[object]) -> tuple[float, int, str]:
    """Seconds, the peak memory in MB of a process and its children together, and its output."""
    started, peak = time.perf_counter(), 0
    with TemporaryFile("w+", encoding="utf-8") as output:
        words = list(map(str, command))
        with psutil.Popen(words, stdout=output, stderr=subprocess.DEVNULL) as process:
            while True:
                with suppress(psutil.TimeoutExpired):
                    if process.wait(0.25):
                        raise SystemExit(f"Failed: {' '.join(words)}")
                    break
                with suppress(psutil.Error):
                    family = [process, *process.children()]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
        took = time.perf_counter() - started
        output.seek(0)
        return took, peak // 10**6, output.read()


def crawl_line(seeds: Path, workspace: Path, *options: object) -> list[str]:
    places = ("--seeds", seeds, "-w", workspace, "--allow-network", TEST_NETWORK)
    return ["crawl", *map(str, (*places, *options))]


def all_seeds(web: Path) -> Path:
    (web / "all.txt").write_text((web / "seeds.txt").read_text() + (web / "sites.txt").read_text())
    return web / "all.txt"


def labelled(web: Path, side: str) -> set[str]:
    rows = (line.split("\t") for line in (web / "labels.tsv").read_text("utf-8").splitlines())
    return {page for page, label, _ in rows if label == side}


def chuisou(*words: object) -> str:
    done = subprocess.run([*CHUISOU, *map(str, words)], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def exported(workspace: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, chuisou("export", "--all", "-w", workspace).split("\n")[:-1]))


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def served_web(
    corpus: Path,
    seed: int = 0,
    latency: float = 0,
    *,
    log: bool = False,
    opaque: bool = False,
    port: int = 8801,
) -> Iterator[Path]:
    """Runs the test web. Yields a folder with its seeds.txt, sites.txt and labels.tsv."""
    with scratch() as folder:
        options = ["--seed", str(seed), "--latency", str(latency), "--port", str(port)]
        options += ["--log", str(folder / "requests.log")] * log + ["--opaque"] * opaque
        command = [sys.executable, str(HERE / "testweb.py"), str(corpus), str(folder), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    raise SystemExit("The test web did not start.")
                yield folder
            finally:
                server.kill()
