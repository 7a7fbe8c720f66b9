"""What a page may ask for, and answering it from the run's cache or with the crawler's client."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from chuisou.crawler.crawl import Crawl
from chuisou.crawler.fetch.messages import FetchError
from chuisou.crawler.fetch.results import Problem, Redirect, Result, interpret_error
from chuisou.crawler.outcomes import MOST_REDIRECTS
from chuisou.crawler.rendering.politeness import PoliteClient
from chuisou.extract import Response
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import Status, Verdict
from chuisou.urls import belongs_to, host_of, hostname_of, origin_of, split_domain, without_route

MOST_REQUESTS = 100
"""For one page, not counting those that the cache answers."""

_MOST_BYTES = 64 << 20  # That one page is given.
_AT_ONCE = 6
_CACHE_BYTES = 64 << 20
_MOST_STALLS = 2
# A crawler's visit is none to count, and some of these never answer from China.
_VISITOR_COUNTERS = frozenset(
    "google-analytics.com googletagmanager.com doubleclick.net hm.baidu.com "
    "zz.bdstatic.com zhanzhang.baidu.com cnzz.com 51.la".split()
)
_FOR_ANY_ORIGIN = ("accept", "origin", "referer")


@dataclass(frozen=True, slots=True)
class Subrequest:
    """A request that a page makes."""

    url: str
    method: str
    headers: Mapping[str, str]
    body: bytes | None
    is_script: bool
    """The page gets to run the answer, and not to read it."""

    @property
    def is_script_file(self) -> bool:
        return self.is_script and self.url.partition("?")[0].endswith((".js", ".mjs"))

    @property
    def key(self) -> Hashable:
        """Anything but a script file may depend on who asks, and from which page."""
        if self.is_script_file:
            return self.url
        return self.url, self.method, self.body, self.is_script, frozenset(self.headers.items())

    def redirected(self, redirect: Redirect) -> "Subrequest":
        request = replace(self, url=without_route(redirect.url))
        if origin_of(request.url) != origin_of(self.url):
            kept = {name: self.headers[name] for name in _FOR_ANY_ORIGIN if name in self.headers}
            request = replace(request, headers=kept)
        is_repeated = redirect.response.status in (307, 308)
        return request if is_repeated else replace(request, method="GET", body=None)


@dataclass(slots=True)
class Traffic:
    """What one page has asked for so far."""

    page: str
    requests: int = 0
    received: int = 0
    seconds: float = 0
    """On the wire, but for script files that came, since a slow site may have many."""
    connections: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE))
    has_asked_for_data: bool = False
    failures: list[str] = field(default_factory=list)
    """For the user, those of its own site first."""
    may_gain_later: bool = False
    """A request to its own site failed in a way that may pass."""


class Network:
    """The only way out of the browser. Each hop of a redirect passes every check again."""

    def __init__(self, crawl: Crawl, client: PoliteClient) -> None:
        self._scope, self._timeout = crawl.scope, crawl.settings.timeout
        self._client = client
        self._cache: OrderedDict[Hashable, Response | Redirect] = OrderedDict()
        self._cached_bytes = 0
        self._fetching: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._stalls: Counter[str] = Counter()

    async def fetch(self, request: Subrequest, traffic: Traffic) -> Response | None:
        """None if it is refused or fails."""
        origin = origin_of(traffic.page)
        for _ in range(MOST_REDIRECTS + 1):
            if belongs_to(host_of(request.url), _VISITOR_COUNTERS):
                return None
            traffic.has_asked_for_data |= not request.is_script_file
            answer = self._refusal(request, traffic) or await self._answer(request, traffic)
            if isinstance(answer, Problem):
                _note_failure(traffic, request.url, answer)
                return None
            if not isinstance(answer, Redirect):
                traffic.received += len(answer.body)
                if traffic.received > _MOST_BYTES:
                    return None
                # The browser cannot do this check: it sees no redirect, and Playwright waives it.
                readers = answer.header("access-control-allow-origin").strip()
                is_open = origin_of(request.url) == origin or readers in ("*", origin)
                return answer if is_open or request.is_script else None
            request = request.redirected(answer)
        _note_failure(traffic, request.url, _refused(Reason.REDIRECT_LOOP))
        return None

    def _refusal(self, request: Subrequest, traffic: Traffic) -> Problem | None:
        url = request.url
        if request.method not in ("GET", "HEAD", "POST"):
            return _refused(english("method_is_never_sent", method=request.method))
        if self._scope.forbids(url):
            return _refused(english("request_is_excluded"))
        is_privileged = hostname_of(host_of(url)) in self._scope.seed_hostnames
        if (is_privileged or self._scope.headers_for(url)) and not _is_own(url, traffic.page):
            return _refused(english("request_is_not_the_seeds_own"))
        self._scope.note_reference(traffic.page, url)
        return None

    async def _answer(self, request: Subrequest, traffic: Traffic) -> Response | Redirect | Problem:
        async with self._fetching.setdefault(key := request.key, asyncio.Lock()):
            if key in self._cache:
                self._cache.move_to_end(key)
                return self._cache[key]
            async with traffic.connections:
                result = await self._send(request, traffic)
            if isinstance(result, Problem):
                if result.may_pass or result.is_refusal or result.response is None:
                    return result
                return self._remember(request, result.response)  # The page may expect a 404.
            return self._remember(
                request, result if isinstance(result, Redirect) else result.response
            )

    async def _send(self, request: Subrequest, traffic: Traffic) -> Result:
        if self._stalls[resource := request.url.partition("?")[0]] >= _MOST_STALLS:
            return interpret_error(FetchError(Reason.TIMED_OUT))
        has_had_its_share = traffic.received > _MOST_BYTES or traffic.seconds > self._timeout
        if has_had_its_share or traffic.requests >= MOST_REQUESTS:
            return _refused(english("page_asks_for_too_much"))
        traffic.requests += 1
        result, seconds = await self._client.send(
            request.url, request.headers, request.method, request.body
        )
        has_failed = result.response is None
        traffic.seconds += seconds if has_failed or not request.is_script_file else 0
        if seconds > self._timeout / 2 and (has_failed or not _is_own(request.url, traffic.page)):
            self._stalls[resource] += 1  # Such as a chat window's long poll.
        return result

    def _remember(self, request: Subrequest, answer: Response | Redirect) -> Response | Redirect:
        may_store = "no-store" not in _response(answer).header("cache-control").lower()
        # Any other redirect may be a detour that sets a cookie, and happens once.
        is_lasting = not isinstance(answer, Redirect) or answer.is_permanent
        if request.method == "GET" and is_lasting and (may_store or request.is_script_file):
            self._cache[request.key] = answer
            self._cached_bytes += _size(answer)
            while self._cached_bytes > _CACHE_BYTES:
                self._cached_bytes -= _size(self._cache.popitem(last=False)[1])
        return answer


def _response(answer: Response | Redirect) -> Response:
    return answer.response if isinstance(answer, Redirect) else answer


def _size(answer: Response | Redirect) -> int:
    return len(_response(answer).body) + 4096


def _refused(why: str) -> Problem:
    return Problem(Verdict(Status.SKIPPED, why))


def _note_failure(traffic: Traffic, url: str, problem: Problem) -> None:
    is_own, why = _is_own(url, traffic.page), problem.verdict.explanation
    traffic.may_gain_later |= is_own and (problem.may_pass or problem.is_refusal)
    traffic.failures.insert(0 if is_own else len(traffic.failures), f"{url}: {why}")


def _is_own(url: str, page: str) -> bool:
    """Whether the two lie under one registered name."""
    first, second = hostname_of(host_of(url)), hostname_of(host_of(page))
    if first == second:
        return True
    domain = split_domain(first)
    return all(domain) and domain == split_domain(second)
