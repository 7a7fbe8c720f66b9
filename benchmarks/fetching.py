"""HTTP clients on the answers of old and sloppy servers, and their CPU time for a request.

Usage: python benchmarks/fetching.py [-v]

Needs chromium on PATH and `pip install playwright pycurl curl-cffi pyreqwest`. Each library has
its most lenient options. aiohttp, pycurl and wreq are lent Chuisou's decoder of compressed bodies.
"""

import argparse
import asyncio
import runpy
import shutil
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from multiprocessing import Process
from pathlib import Path
from unittest.mock import patch

import aiohttp
import curl_cffi
import pycurl
import wreq
from aiohttp.http_parser import HttpResponseParserPy
from playwright.async_api import async_playwright
from pyreqwest.client import ClientBuilder

from chuisou.crawler.fetch.client import HttpClient
from chuisou.extract.codings import decoded_body
from chuisou.extract.response import headers_of
from chuisou.settings import CrawlSettings

Get = Callable[[str], Awaitable[bytes]]

ODD = runpy.run_path(str(Path(__file__).parents[1] / "tests/crawling/odd_answers.py"))
SOUND = ODD["LOADED"] | ODD["MISSED"]
CASES = SOUND | {name: raw for name, (raw, _) in ODD["REFUSED"].items()}
USUAL = ODD["answer"](*(f"X-Header-{n}: some value" for n in range(10)), body=ODD["PAGE"] * 200)
REQUESTS, AT_ONCE, ROUNDS = 3200, 16, 3


def serve(listener: socket.socket) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(EOFError, OSError):
            while (path := (await reader.readuntil(b"\r\n\r\n")).split()[1][1:]) == b"usual":
                writer.write(USUAL)
            writer.write(list(CASES.values())[int(path)] if path.isdigit() else b"")
        writer.close()

    async def run() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(run())


@asynccontextmanager
async def chromium() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        async with await browser.new_page() as tab:
            await tab.goto(url, timeout=4000)
            return (await tab.inner_text("body")).encode()

    async with async_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-proxy-server", only_loopback]
        )
        yield get


@asynccontextmanager
async def chuisou() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        return (await client.send(url, {})).body

    client = HttpClient(CrawlSettings(allow_networks=["127.0.0.1"]), [])
    yield get
    await client.close()


@asynccontextmanager
async def aiohttp_c() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        async with session.get(url) as response:
            codings = response.headers.getall("content-encoding", [])
            return decoded_body(await response.read(), {"content-encoding": codings})

    limits = {"max_line_size": 1 << 18, "max_field_size": 1 << 18, "max_headers": 4096}
    async with aiohttp.ClientSession(auto_decompress=False, **limits) as session:
        yield get


@asynccontextmanager
async def aiohttp_python() -> AsyncIterator[Get]:
    with patch("aiohttp.client_proto.HttpResponseParser", HttpResponseParserPy):
        async with aiohttp_c() as get:
            yield get


@asynccontextmanager
async def libcurl() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        curl, lines, pieces = idle.pop() if idle else pycurl.Curl(), [], []
        curl.setopt(pycurl.URL, url)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.HEADERFUNCTION, lines.append)
        curl.setopt(pycurl.WRITEFUNCTION, pieces.append)
        await multi.perform(curl)
        idle.append(curl)
        fields = (line.decode("latin-1").partition(":") for line in lines)
        headers = headers_of((name.strip(), value) for name, _, value in fields)
        codings = headers.get("content-encoding", [])
        return decoded_body(b"".join(pieces), {"content-encoding": codings})

    idle: list[pycurl.Curl] = []
    async with pycurl.AsyncCurlMulti() as multi:
        yield get


@asynccontextmanager
async def curl_impersonate() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        return (await session.get(url)).content

    async with curl_cffi.AsyncSession(max_clients=AT_ONCE, proxies={"all": ""}) as session:
        yield get


@asynccontextmanager
async def reqwest() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        return bytes(await (await client.get(url).build().send()).bytes())

    builder = ClientBuilder().no_proxy().http1_ignore_invalid_headers_in_responses(True)
    builder = builder.http1_allow_obsolete_multiline_headers_in_responses(True)
    async with builder.http1_allow_spaces_after_header_name_in_responses(True).build() as client:
        yield get


@asynccontextmanager
async def wreq_client() -> AsyncIterator[Get]:
    async def get(url: str) -> bytes:
        async with client.get(url) as response:
            codings = [str(it, "latin-1") for it in response.headers.get_all("content-encoding")]
            return decoded_body(bytes(await response.bytes()), {"content-encoding": codings})

    options = wreq.Http1Options(
        max_headers=4096,
        allow_spaces_after_header_name_in_responses=True,
        allow_obsolete_multiline_headers_in_responses=True,
        ignore_invalid_headers_in_responses=True,
    )
    raw = dict.fromkeys(["gzip", "deflate", "brotli", "zstd"], False)
    async with wreq.Client(no_proxy=True, http1_options=options, **raw) as client:
        yield get


CLIENTS = {
    "Chromium": chromium,
    "Chuisou": chuisou,
    "aiohttp, C parser": aiohttp_c,
    "aiohttp, Python parser": aiohttp_python,
    "pycurl": libcurl,
    "curl_cffi": curl_impersonate,
    "pyreqwest": reqwest,
    "wreq": wreq_client,
}


async def loads(get: Get, url: str) -> bool:
    with suppress(Exception):
        body = await asyncio.wait_for(get(url), 10)
        return any(ODD["TEXT"].encode(encoding) in body for encoding in ("utf-8", "gbk"))
    return False


async def cpu_time(get: Get, url: str) -> float:
    """In microseconds for a request, over connections that are kept open."""

    async def ask() -> None:
        for _ in range(REQUESTS // AT_ONCE):
            await get(url)

    started = time.process_time()
    await asyncio.gather(*(ask() for _ in range(AT_ONCE)))
    return (time.process_time() - started) / REQUESTS * 1e6


async def compare(origin: str, *, verbose: bool) -> None:
    print(f"{'':24}{'loads':>10}{'broken, yet loads':>20}{'CPU µs':>8}")
    for name, client in CLIENTS.items():
        loaded = set()
        for number, case in enumerate(CASES):
            async with client() as get:  # The server hangs up, so no connection may be reused.
                if await loads(get, f"{origin}/{number}"):
                    loaded.add(case)
        async with client() as get:
            rounds = () if client is chromium else range(ROUNDS)
            times = [await cpu_time(get, f"{origin}/usual") for _ in rounds]
        sound = SOUND.keys()
        share, cost = f"{len(loaded & sound)} of {len(sound)}", f"{min(times):.0f}" if times else ""
        print(f"{name:24}{share:>10}{len(loaded - sound):20}{cost:>8}")
        if verbose:
            print("  differs in:", "; ".join(sorted(loaded ^ sound)) or "none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    verbose = parser.parse_args().verbose
    with socket.create_server(("127.0.0.1", 0)) as listener:
        Process(target=serve, args=[listener], daemon=True).start()
        asyncio.run(compare(f"http://127.0.0.1:{listener.getsockname()[1]}", verbose=verbose))


if __name__ == "__main__":
    main()
