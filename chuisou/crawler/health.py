"""What failures mean for their host: another try, a rest, or no more requests in this run."""

from dataclasses import replace

from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.results import Problem, Result
from chuisou.crawler.frontier.schedule import Host
from chuisou.ingest.stats import RunStats
from chuisou.messages import Message
from chuisou.store import Frontier

ATTEMPTS = 3
FAILURES_TO_CHECK = 8
"""After this many pages in a row, the host is asked for one that used to work."""
FAILURES_TO_PUT_OFF = 32
"""Even if that one still does, as a static home page may while the database is down."""
LONGEST_WAIT = 600
"""In seconds. A host that asks for more is left until the next run."""

_MOST_DOUBLINGS = 4


class Health:
    """Tells a few broken pages from a host that is down or has shut us out."""

    def __init__(self, stats: RunStats, delay: float) -> None:
        self._stats = stats
        self._delay = delay

    def retry(self, host: Host, request: Request, problem: Problem) -> bool:
        """Whether the request will be sent again."""
        if not problem.retry or request.attempt + 1 == ATTEMPTS or host.is_put_off:
            return False
        host.wait(host.delay * 2**request.attempt)
        host.defer(replace(request, attempt=request.attempt + 1))
        return True

    def obey(self, host: Host, seconds: float) -> None:
        if seconds > max(LONGEST_WAIT, self._delay):
            self._put_off(host, Message("host_asks_for_a_wait", seconds=seconds))
        else:
            host.wait(seconds)

    def note_failure(self, frontier: Frontier, host: Host, problem: Problem) -> None:
        """A page has had all its tries."""
        if problem.is_refusal:  # We may have been too fast for it.
            host.wait(host.delay * 2 ** min(host.failures_in_a_row, _MOST_DOUBLINGS))
        host.failures_in_a_row += 1
        if host.failures_in_a_row % FAILURES_TO_CHECK:
            return
        link = host.failures_in_a_row < FAILURES_TO_PUT_OFF and frontier.last_answered(host.name)
        if link:
            host.defer(Request(link, link.url, is_health_check=True))
        else:
            self.note_check(host, problem)

    def note_check(self, host: Host, result: Result) -> None:
        if isinstance(result, Problem) and (result.may_pass or result.is_refusal):
            why = result.verdict.reason
            if result.is_refusal:
                self._put_off(host, Message("host_keeps_refusing", why=why))
            else:
                self._put_off(host, Message("host_keeps_failing", why=why))

    def _put_off(self, host: Host, cause: Message) -> None:
        if not host.is_put_off:
            host.is_put_off = True
            self._stats.notes.append(Message("host_is_put_off", host=host.name, cause=cause))
