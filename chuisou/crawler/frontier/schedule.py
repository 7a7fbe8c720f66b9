"""Which host goes next: the one with the best link, among those that politeness allows now."""

import heapq
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.frontier.anchors import Role
from chuisou.crawler.frontier.cutoff import Cutoff
from chuisou.crawler.frontier.url_patterns import PatternQueue, PatternQueues

_UNDELAYED_CONNECTIONS = 4


@dataclass(slots=True, eq=False)
class Host:
    """What one run knows of a host: its queues, its delay, and when it may next be asked."""

    name: str
    delay: float
    queues: PatternQueues = field(default_factory=PatternQueues)
    deferred: deque[Request] | None = None
    """Fetches that come before any new link: retries, and those that waited for robots.txt."""
    under_way: int = 0
    asked_at: float = 0
    asked_estimate: float = 0
    """Of the link that it was last asked for."""
    reading_robots: bool = False
    not_before: float = 0
    fetched: int = 0
    failures_in_a_row: int = 0
    is_put_off: bool = False
    sought: frozenset[Role] = frozenset({Role.CONTACTS, Role.OTHER_SITES})
    """Pages that are off the topic, and yet worth one fetch on a host that has a kept page."""
    next_queue: PatternQueue | None = None
    next_estimate: float = 0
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

    def __init__(
        self, delay: float, may_visit: Callable[[Host], bool], cutoff: Cutoff | None = None
    ) -> None:
        """With a cutoff, links are ranked by their estimated yield, and not by priority alone."""
        self.hosts: dict[str, Host] = {}
        self._delay = delay
        self._may_visit = may_visit
        self._cutoff = cutoff
        self._tickets = count(1)
        self._ready: list[tuple[float, int, Host]] = []
        self._waiting: list[tuple[float, int, Host]] = []

    def __getitem__(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(name, self._delay)
        return self.hosts[name]

    def offer(self, host: Host) -> None:
        """Place a host anew, after anything about it has changed."""
        host.ticket = next(self._tickets)
        choice = host.queues.choose(learning=bool(self._cutoff))
        host.next_estimate, host.next_queue = choice or (-math.inf, None)
        is_wanted, wait = self.wants(host), host.wait_left
        if self._cutoff:
            self._tell_cutoff(self._cutoff, host, is_wanted=is_wanted)
        connections = 1 if host.delay or host.reading_robots else _UNDELAYED_CONNECTIONS
        if not is_wanted or host.under_way >= connections:
            return
        if wait > 0:
            self._push(self._waiting, host.not_before, host)
        else:
            self._push(self._ready, -math.inf if host.deferred else -host.next_estimate, host)

    def wants(self, host: Host) -> bool:
        """Whether a host has anything left to fetch."""
        has_work = host.next_queue is not None or bool(host.deferred)
        return has_work and not host.is_put_off and self._may_visit(host)

    def pop(self) -> Host | None:
        """The best host that may be asked now. The caller offers it again."""
        while self._waiting and self._waiting[0][0] <= time.monotonic():
            _, ticket, host = heapq.heappop(self._waiting)
            if ticket == host.ticket:
                self.offer(host)
        if not _has_current(self._ready) or self._seconds_held():
            return None
        return heapq.heappop(self._ready)[2]

    def note_request(self, host: Host, *, is_new_link: bool) -> None:
        host.under_way += 1
        host.asked_at = time.monotonic()
        if is_new_link:
            host.asked_estimate = host.next_estimate
            if self._cutoff:
                self._cutoff.admit(host.next_estimate)

    def note_response(self, host: Host) -> None:
        host.under_way -= 1
        host.wait(host.delay)
        if self._cutoff:
            self._cutoff.note_latency(time.monotonic() - host.asked_at)

    def seconds_to_next(self) -> float | None:
        """None if no host has anything left to fetch."""
        waits = [self._seconds_held()] if _has_current(self._ready) else []
        if _has_current(self._waiting):
            waits.append(max(self._waiting[0][0] - time.monotonic(), 0))
        return min(waits, default=None)

    def _seconds_held(self) -> float:
        return self._cutoff.seconds_held(-self._ready[0][0]) if self._cutoff else 0

    def _tell_cutoff(self, cutoff: Cutoff, host: Host, *, is_wanted: bool) -> None:
        """A link that is under way counts too, since it may lead to more of its kind."""
        cutoff.forget(host.name)
        estimates = [host.next_estimate] * is_wanted
        estimates += [host.asked_estimate] * bool(host.under_way or (is_wanted and host.deferred))
        if estimates and host.under_way:
            cutoff.expect(host.name, max(estimates), host.asked_at, 0)
        elif estimates and host.wait_left > 0:
            cutoff.expect(host.name, max(estimates), time.monotonic(), host.wait_left)

    def _push(self, heap: list[tuple[float, int, Host]], key: float, host: Host) -> None:
        heapq.heappush(heap, (key, host.ticket, host))
        if len(heap) > 1000 + 2 * len(self.hosts):
            heap[:] = sorted(entry for entry in heap if entry[1] == entry[2].ticket)


def _has_current(heap: list[tuple[float, int, Host]]) -> bool:
    while heap and heap[0][1] != heap[0][2].ticket:
        heapq.heappop(heap)
    return bool(heap)
