"""What the benchmarks share."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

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


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of some runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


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
def served_web(corpus: Path, seed: int = 0, latency: float = 0) -> Iterator[Path]:
    """Runs the test web. Yields a folder with its seeds.txt, sites.txt and labels.tsv."""
    with scratch() as folder:
        options = ["--seed", str(seed), "--latency", str(latency), "--port", "8801"]
        command = [sys.executable, str(HERE / "testweb.py"), str(corpus), str(folder), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    raise SystemExit("The test web did not start.")
                yield folder
            finally:
                server.kill()
