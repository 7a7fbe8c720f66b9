"""Which links must wait although their own host is free, because better ones will soon be due.

Politeness gives each host the same rate, and poor hosts outnumber good ones. Taking whatever is
free would therefore spend most of a page budget on them.
"""

import heapq
import math
import time

from chuisou.settings import CrawlSettings

GOOD = 0.4
"""A link goes at once if its estimate is this share of the best one's."""
WORTH_A_TRY = 0.1
"""From this share up, it goes while the allowance for exploring lasts."""

_FIRST_ALLOWANCE = 0.2  # Of the page budget.
_ALLOWANCE_FOR_GOOD = 0.2
_ROUNDS_WORTH_WAITING = 10
_REMEMBERED_RESPONSES = 50


class Cutoff:
    """Knows the estimates of the hosts that are busy or resting, and holds back far poorer links.

    Times are counted in rounds, each a delay and a usual response, so they suit any network.
    """

    def __init__(self, settings: CrawlSettings, budget: int, started: float) -> None:
        self._delay, self._started = settings.delay, started
        self._latency, self._responses = 0.0, 0
        self._budget = budget or 1
        self._allowance = _FIRST_ALLOWANCE * self._budget
        self._seconds_per_page = 60 * (settings.max_minutes or math.inf) / self._budget
        self._admitted = 0
        self._due: dict[str, tuple[float, float, str]] = {}
        self._best_first: list[tuple[float, float, str]] = []

    def expect(self, host: str, estimate: float, since: float, wait: float) -> None:
        """A host has been busy since then, or rests. One that takes too long holds up no other."""
        patience = _ROUNDS_WORTH_WAITING * (self._delay + self._latency)
        if wait <= patience:
            entry = self._due[host] = -min(estimate, 1), since + patience, host
            heapq.heappush(self._best_first, entry)
        if len(self._best_first) > 1000 + 2 * len(self._due):
            self._best_first = sorted(self._due.values())

    def forget(self, host: str) -> None:
        self._due.pop(host, None)

    def note_latency(self, seconds: float) -> None:
        self._responses += 1
        self._latency += (seconds - self._latency) / min(self._responses, _REMEMBERED_RESPONSES)

    def seconds_held(self, estimate: float) -> float:
        """The longest that a link with this estimate has to wait. An answer may free it sooner."""
        best, until = self._best()
        # What exploring finds is worth less, the less of the budget is left to fetch it with.
        left = 1 - self._admitted / self._budget if self._allowance >= 1 else 0
        if estimate >= best * (GOOD - (GOOD - WORTH_A_TRY) * left):
            return 0
        # Under a time limit, there is no point in saving pages that could not be spent.
        on_pace = self._started + (self._admitted + 1) * self._seconds_per_page
        return max(min(until, on_pace) - time.monotonic(), 0)

    def admit(self, estimate: float) -> None:
        is_good = estimate >= GOOD * self._best()[0]
        self._allowance = max(self._allowance + (_ALLOWANCE_FOR_GOOD if is_good else -1), 0)
        self._admitted += 1

    def _best(self) -> tuple[float, float]:
        """The highest estimate that is worth waiting for, and until when."""
        while self._best_first:
            negated, until, host = entry = self._best_first[0]
            if self._due.get(host) is entry and until > time.monotonic():
                return -negated, until
            heapq.heappop(self._best_first)
        return 0, 0
