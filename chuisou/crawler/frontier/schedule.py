"""Which host goes next: the one with the best link, among those that politeness allows now."""

import heapq
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.frontier.url_patterns import PatternQueue, PatternQueues

_UNDELAYED_CONNECTIONS = 4
# A learning crawl that starts many fetches at once spends them on poor hosts before the answers
# can teach it better. So it has only a few under way, not counting those that are slow to answer.
_FRESH_FETCHES = 8
_FRESH_SECONDS = 0.025


@dataclass(slots=True, eq=False)
class Host:
    """What one run knows of a host: its queues, its delay, and when it may next be asked."""

    name: str
    delay: float
    queues: PatternQueues = field(default_factory=PatternQueues)
    deferred: deque[Request] | None = None
    """Fetches that come before any new link: retries, and those that waited for robots.txt."""
    under_way: int = 0
    reading_robots: bool = False
    not_before: float = 0
    fetched: int = 0
    failures_in_a_row: int = 0
    is_put_off: bool = False
    seeks_contacts: bool = True
    next_queue: PatternQueue | None = None
    ticket: int = 0
    """Entries in the heaps that bear another ticket are out of date."""

    @property
    def wait_left(self) -> float:
        return self.not_before - time.monotonic()

    def defer(self, request: Request) -> None:
        self.deferred = self.deferred or deque()
        self.deferred.appendleft(request)

    def wait(self, seconds: float) -> None:
        self.not_before = max(self.not_before, time.monotonic() + seconds)


class Schedule:
    """Gives out no host before its wait is over, or beyond its number of connections."""

    def __init__(self, delay: float, may_visit: Callable[[Host], bool], *, learning: bool) -> None:
        self.hosts: dict[str, Host] = {}
        self._delay = delay
        self._may_visit = may_visit
        self._learning = learning
        self._tickets = count(1)
        self._fresh: dict[Host, float] = {}
        self._ready: list[tuple[float, int, Host]] = []
        self._waiting: list[tuple[float, int, Host]] = []

    def __getitem__(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(name, self._delay)
        return self.hosts[name]

    def offer(self, host: Host) -> None:
        """Place a host anew, after anything about it has changed."""
        host.ticket = next(self._tickets)
        connections = 1 if host.delay or host.reading_robots else _UNDELAYED_CONNECTIONS
        if host.under_way >= connections or host.is_put_off or not self._may_visit(host):
            return
        score, host.next_queue = host.queues.choose(learning=self._learning) or (math.inf, None)
        if host.next_queue is None and not host.deferred:
            return
        if host.wait_left > 0:
            self._push(self._waiting, host.not_before, host)
        else:
            self._push(self._ready, -math.inf if host.deferred else -score, host)

    def wants(self, host: Host) -> bool:
        """Whether an idle host has anything left to fetch."""
        has_work = host.next_queue is not None or bool(host.deferred)
        return has_work and not host.is_put_off and self._may_visit(host)

    def pop(self) -> Host | None:
        """The best host that may be asked now. The caller offers it again."""
        while self._waiting and self._waiting[0][0] <= time.monotonic():
            _, ticket, host = heapq.heappop(self._waiting)
            if ticket == host.ticket:
                self.offer(host)
        if not _has_current(self._ready) or self._pause():
            return None
        host = heapq.heappop(self._ready)[2]
        if self._learning:
            self._fresh[host] = time.monotonic()
        return host

    def seconds_to_next(self) -> float | None:
        """None if no host has anything left to fetch."""
        if _has_current(self._ready):
            return self._pause()
        return (
            max(self._waiting[0][0] - time.monotonic(), 0) if _has_current(self._waiting) else None
        )

    def _pause(self) -> float:
        """How long to wait for answers before starting another request."""
        since = time.monotonic() - _FRESH_SECONDS
        self._fresh = {
            host: at for host, at in self._fresh.items() if at > since and host.under_way
        }
        if sum(host.under_way for host in self._fresh) < _FRESH_FETCHES:
            return 0
        return min(self._fresh.values()) - since

    def _push(self, heap: list[tuple[float, int, Host]], key: float, host: Host) -> None:
        heapq.heappush(heap, (key, host.ticket, host))
        if len(heap) > 1000 + 2 * len(self.hosts):
            heap[:] = sorted(entry for entry in heap if entry[1] == entry[2].ticket)


def _has_current(heap: list[tuple[float, int, Host]]) -> bool:
    while heap and heap[0][1] != heap[0][2].ticket:
        heapq.heappop(heap)
    return bool(heap)
