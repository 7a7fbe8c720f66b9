"""From an install to the demo's first hit, and `search` as a new process, beside another release.

python benchmarks/first_run.py OTHER_RELEASE [--runs 3]

OTHER_RELEASE is a folder with that release's source. Each release's wheel is installed by uv into
an environment of its own. uv compiles no bytecode and pip does, so both cases are timed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from common import HERE, scratch

SEARCHES_PER_RUN = 5


def install(release: Path, folder: Path) -> Path:
    """Returns the `chuisou` program."""
    uv, environment = ["uv", "--quiet"], folder / "environment"
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, release], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    pins = "--constraints", release / "requirements.lock"
    wheels = folder.glob("*.whl")
    subprocess.run([*uv, "pip", "install", "--python", environment, *pins, *wheels], check=True)
    return environment / ("Scripts" if os.name == "nt" else "bin") / "chuisou"


def to_first_hit(program: Path, folder: Path, *words: str) -> tuple[float, float]:
    """Seconds until it is printed, and CPU seconds of the whole command, children included."""
    variables = {name: it for name, it in os.environ.items() if not name.startswith("PYTHON")}
    variables |= {"CHUISOU_CACHE": str(folder / "cache"), "PYTHONUNBUFFERED": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    before, started = os.times(), time.perf_counter()
    with subprocess.Popen([program, *words], cwd=folder, env=variables, **pipes) as command:
        hits = [time.perf_counter() for line in command.stdout if line.startswith(b"1. ")]
    if command.returncode or not hits:
        raise SystemExit(f"Failed: {program} {' '.join(words)}")
    return hits[0] - started, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    chosen = parser.parse_args()
    releases = {"other": chosen.other, "this": HERE.parent}
    times = defaultdict(lambda: defaultdict(list))
    with scratch() as root:
        programs = {name: install(release, root / name) for name, release in releases.items()}
        for name, program in list(programs.items()) * chosen.runs:
            folder = root / name
            for bytecode in list(folder.rglob("__pycache__")):
                shutil.rmtree(bytecode)
            for what in ("first demo, no bytecode", "first demo, with bytecode"):
                for left_over in ("cache", "chuisou-demo"):
                    shutil.rmtree(folder / left_over, ignore_errors=True)
                times[what][name].append(to_first_hit(program, folder, "demo"))
            for _ in range(SEARCHES_PER_RUN):
                search = to_first_hit(program, folder, "search", "数控车床", "-w", "chuisou-demo")
                times["search"][name].append(search)
    print(f"{'median seconds':28}{'other':>8}{'this':>8}{'ratio':>8}   CPU: other, this")
    for what, runs in times.items():
        (theirs, their_cpu), (ours, our_cpu) = (
            map(median, zip(*runs[name], strict=True)) for name in releases
        )
        print(f"{what:28}{theirs:8.2f}{ours:8.2f}{ours / theirs:8.2f}", end="")
        print(f"{their_cpu:13.2f}{our_cpu:6.2f}")


if __name__ == "__main__":
    main()
