"""The server under load: searches a second and latency, at rest and while a crawl writes."""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, pairwise
from pathlib import Path
from urllib.parse import quote

import jieba
from common import CHUISOU, TEST_NETWORK, chuisou, json_lines, news, scratch, served_web

ENGINES = ("tantivy", "whoosh")
PARTS = ("api", "html", "crawl")
CLIENTS = 16
QUERIES = 5000
WARM_UP_SECONDS = 2
LOOK_EVERY = 0.25


class Client:
    """One keep-alive connection. It parses little, since it shares the cores with the server."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def get(self, target: str) -> bytes | None:
        """The body, or None for any failure."""
        try:
            self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
            reader, writer = self._streams
            writer.write(f"GET {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        except (OSError, EOFError):
            self.close()
            return None
        return body if head.startswith(b"HTTP/1.1 200") else None

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


def two_word_queries(source: Path) -> list[str]:
    """Each from one random page, and escaped."""
    chance, pages = random.Random(0), json_lines(source)
    texts = (jieba.lcut(page["text"]) for page in chance.sample(pages, min(QUERIES, len(pages))))
    words = ([word for word in text if re.fullmatch("[一-鿿]{2,}", word)] for text in texts)
    return [quote(" ".join(chance.sample(each, 2))) for each in words if len(each) > 1]


@contextmanager
def server(workspace: Path) -> Iterator[int]:
    line = [*CHUISOU, "serve", "--port", "0", "-w", str(workspace)]
    log = workspace.with_suffix(".log")
    with log.open("wb") as file, subprocess.Popen(line, stderr=file) as process:
        try:
            while not (found := re.search(r"127\.0\.0\.1:(\d+)/", log.read_text("utf-8"))):
                if process.poll() is not None:
                    raise SystemExit(log.read_text("utf-8"))
                time.sleep(0.1)
            yield int(found[1])
        finally:
            process.terminate()
    for logged in log.read_text("utf-8").splitlines()[1:20]:
        print(f"  logged: {logged}")


def lasting(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end


async def load(port: int, targets: list[str], goes_on: Callable[[], bool]) -> str:
    waiting, times, errors = cycle(targets), list[float](), 0

    async def ask() -> None:
        nonlocal errors
        client = Client(port)
        while goes_on():
            sent = time.perf_counter()
            answer = await client.get(next(waiting))
            times.append(time.perf_counter() - sent)
            errors += answer is None
        client.close()

    started = time.perf_counter()
    await asyncio.gather(*(ask() for _ in range(CLIENTS)))
    rate = (len(times) - errors) / (time.perf_counter() - started)
    cuts = statistics.quantiles(times, n=20)
    return (
        f"{rate:,.0f} searches a second, p50 {1000 * cuts[9]:.1f} ms, "
        f"p95 {1000 * cuts[18]:.1f} ms, {errors} errors in {len(times):,}"
    )


async def freshness(port: int, goes_on: Callable[[], bool]) -> str:
    """How the count of searchable crawled pages grows. Only they are on a host with a port."""
    client, started, rises, count, errors = Client(port), time.monotonic(), [], 0, 0
    is_last = False
    while not is_last:
        is_last = not goes_on()
        errors += await client.get("/crawl") is None
        if body := await client.get(f"/api/search?q={quote('的')}&limit=0&count_sites=true"):
            now = sum(pages for site, pages in json.loads(body)["sites"].items() if ":" in site)
            rises += [time.monotonic() - started] * (now > count)
            count = now
        errors += body is None
        await asyncio.sleep(LOOK_EVERY)
    client.close()
    gaps = [later - earlier for earlier, later in pairwise(rises)]
    return (
        f"{count:,} new pages found without a restart, in {len(rises)} steps over "
        f"{time.monotonic() - started:.0f} s; the first after {min(rises, default=0):.1f} s, "
        f"then at most {max(gaps, default=0):.1f} s apart; {errors} errors"
    )


async def during_crawl(port: int, targets: list[str], line: list[object]) -> list[str]:
    with subprocess.Popen(list(map(str, line)), stderr=subprocess.DEVNULL) as crawl:

        def goes_on() -> bool:
            return crawl.returncode is None

        _, *lines = await asyncio.gather(
            asyncio.to_thread(crawl.wait), load(port, targets, goes_on), freshness(port, goes_on)
        )
    if crawl.returncode:
        raise SystemExit("The crawl failed.")
    return lines


def measure(workspace: Path, queries: list[str], options: argparse.Namespace) -> None:
    targets = {
        "api": [f"/api/search?q={query}" for query in queries],
        "html": [f"/?q={query}" for query in queries],
    }
    with server(workspace) as port:
        asyncio.run(load(port, targets["api"][::-1], lasting(WARM_UP_SECONDS)))
        for part in (part for part in targets if part in options.only):
            print(f"  {part}:", asyncio.run(load(port, targets[part], lasting(options.seconds))))
        if "crawl" in options.only:
            with served_web(options.corpus) as web:
                line = [*CHUISOU, "crawl", "--seeds", web / "seeds.txt", "-w", workspace]
                line += "--allow-network", TEST_NETWORK, "--delay", 0.1
                line += "--max-minutes", options.seconds / 60
                for each in asyncio.run(during_crawl(port, targets["api"], line)):
                    print("  during a crawl:", each)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--pages", type=int, default=50_000)
    parser.add_argument("--seconds", type=float, default=20, help="of each part")
    parser.add_argument(
        "--length", type=int, help="cut the articles into pieces this long, on 500 sites"
    )
    options = parser.parse_args()
    with scratch() as folder:
        source = news(options.corpus, folder, options.pages, options.length)
        queries = two_word_queries(source)
        for engine in options.engines:
            print(f"== {engine}, {options.pages:,} pages, {CLIENTS} clients", flush=True)
            everything = "--threshold", 0, "--no-dedup"
            chuisou("add", source, *everything, "--engine", engine, "-w", folder / engine)
            measure(folder / engine, queries, options)


if __name__ == "__main__":
    main()
