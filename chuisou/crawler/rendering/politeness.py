"""Sending a page's requests as politely as the crawl's own: by robots.txt and the delay."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from chuisou.crawler.crawl import Crawl
from chuisou.crawler.fetch.client import HttpClient
from chuisou.crawler.fetch.messages import FetchError, Request
from chuisou.crawler.fetch.results import Problem, Redirect, Result, interpret, interpret_error
from chuisou.crawler.fetch.robots import LARGEST_FILE, Robots
from chuisou.crawler.health import Health
from chuisou.crawler.outcomes import MOST_REDIRECTS
from chuisou.extract import NotReadable
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import QueuedLink
from chuisou.urls import host_of, origin_of

_UNDELAYED_CONNECTIONS = 4
_POLL = 0.02
_PUT_OFF = interpret_error(FetchError(Reason.DOWNLOAD_FAILED, english("its_host_is_put_off")))


class Exchange(NamedTuple):
    result: Result
    seconds: float = 0
    """On the wire, without the wait for a turn."""


class PoliteClient:
    """Shares each host's clock and connections with the crawl's schedule."""

    def __init__(self, crawl: Crawl, client: HttpClient) -> None:
        self._crawl = crawl
        self._client = client
        self._health = Health(crawl.stats, crawl.settings.delay)
        self._idle: Counter[str] = Counter()
        """Of each host's requests under way, those that have nothing on the wire."""
        self._robots: dict[str, Robots] = {}
        self._reading_robots: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextmanager
    def answered(self, name: str) -> Iterator[None]:
        """For a page that has come, and that the crawl counts as under way until it is rendered."""
        with self._crawl.occupying(name) as host:
            host.wait(host.delay)
        with self._idling(name):
            yield

    async def send(
        self,
        url: str,
        headers: Mapping[str, str],
        method: str,
        body: bytes | None,
        *,
        any_type: bool = False,
    ) -> Exchange:
        """It follows no redirect."""
        if refusal := (await self._robots_of(origin_of(url))).refusal(url):
            return Exchange(refusal)
        return await self._send(url, headers, method=method, body=body, any_type=any_type)

    async def _send(self, url: str, headers: Mapping[str, str], **options: Any) -> Exchange:
        with self._crawl.occupying(name := host_of(url)) as host:
            with self._idling(name):
                while not host.is_put_off and (
                    host.wait_left > 0
                    or host.under_way - self._idle[name]
                    >= (1 if host.delay else _UNDELAYED_CONNECTIONS)
                ):
                    await asyncio.sleep(max(host.wait_left, _POLL))
            if host.is_put_off:
                return Exchange(_PUT_OFF)
            started = time.monotonic()
            try:
                response = await self._client.send(url, self._with_login(url, headers), **options)
                result = interpret(Request(QueuedLink(url, name, ""), url), response)
            except (FetchError, NotReadable) as error:
                result = interpret_error(error)
            finally:
                host.wait(host.delay)
            if isinstance(result, Problem):
                self._health.obey(host, result.wait)
            return Exchange(result, time.monotonic() - started)

    def _with_login(self, url: str, headers: Mapping[str, str]) -> dict[str, str]:
        """The page's header names are in lower case. The user's values win."""
        given = {name.lower(): value for name, value in self._crawl.scope.headers_for(url).items()}
        if "cookie" in given and "cookie" in headers:
            given["cookie"] = f"{headers['cookie']}; {given['cookie']}"
        return {**headers, **given}

    async def _robots_of(self, origin: str) -> Robots:
        """The crawl reads a file again if it comes to that origin, since it wants the sitemaps."""
        async with self._reading_robots[origin]:
            known = self._crawl.robots_of(origin), self._robots.get(origin)
            if robots := next((each for each in known if each and not each.is_stale), None):
                return robots
            url = f"{origin}/robots.txt"
            for _ in range(MOST_REDIRECTS + 1):
                result, _ = await self._send(url, {}, first_bytes=LARGEST_FILE + 1)
                if not isinstance(result, Redirect):
                    break
                url = result.url
            robots = self._robots[origin] = Robots.of(result)
            with self._crawl.occupying(host_of(origin)) as host:
                host.delay = max(host.delay, robots.rules.crawl_delay)
                self._health.obey(host, host.delay)
            return robots

    @contextmanager
    def _idling(self, name: str) -> Iterator[None]:
        self._idle[name] += 1
        try:
            yield
        finally:
            self._idle[name] -= 1
