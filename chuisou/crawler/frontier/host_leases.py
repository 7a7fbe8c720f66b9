"""Which hosts are this crawl's to visit: all of them, unless it is one of several workers."""

import math
import time
import uuid
from collections.abc import Sequence

from chuisou.crawler.frontier.schedule import Host, Schedule
from chuisou.errors import WorkspaceError
from chuisou.messages import Message
from chuisou.store import QueuedLink, State, Transaction
from chuisou.store.leases import Leases

LEASE_SECONDS = 10.0
MOST_HOSTS = 2000

_PAUSE = 0.2
_GATHERING = 0.05  # A turn at the writers' lock costs more than storing a page does.
_RENEW_AFTER = LEASE_SECONDS / 5
_TRUSTED_FOR = LEASE_SECONDS / 2


class HostLeases:
    """A crawl that has the store to itself."""

    first_hosts: Sequence[str] | None = None
    """None for all."""
    pause: float | None = None
    """Seconds between calls of `heartbeat`. None once no other worker can bring more work."""
    gathering = 0.0
    """The seconds for which a result waits, so that others share its commit."""

    def join(self, transaction: Transaction, task: str) -> bool:
        """Returns whether this starts a run, as against helping with one."""
        return True

    def announce_waiting(
        self, transaction: Transaction, state: State, hosts: Sequence[str] | None
    ) -> None:
        """These hosts, or any, may have had links queued before the run."""

    def holds(self, host: str) -> bool:
        return True

    def note(self, link: QueuedLink) -> None:
        """A link has been queued, or has risen."""

    def share_news(self, transaction: Transaction) -> None:
        """Call it in the transaction that queued the links."""

    def heartbeat(self, transaction: Transaction, schedule: Schedule) -> list[str]:
        """Returns the hosts that it has newly taken, whose queues are still to be read."""
        return []

    def leave(self, transaction: Transaction, schedule: Schedule) -> None:
        pass


class SharedHostLeases(HostLeases):
    """A worker leases its share of the hosts that have links waiting, and returns each when dry."""

    first_hosts = ()

    def __init__(self, delay: float) -> None:
        self.pause: float | None = _PAUSE
        self._name = uuid.uuid4().hex
        self._delay = delay
        self._waits: dict[str, float] = {}  # For each leased host, as the store has it.
        self._leaving: set[str] = set()
        self._news: dict[str, float] = {}
        self._renewed = -math.inf

    def join(self, transaction: Transaction, task: str) -> bool:
        leases = Leases(transaction.session)
        others, their_task = leases.workers(), transaction.metadata("task")
        if others and task != their_task:
            raise WorkspaceError(
                Message(
                    "workers_run_another_task",
                    their_task=their_task,
                    task=task,
                    seconds=LEASE_SECONDS,
                )
            )
        transaction.set_metadata("task", task)
        leases.renew(self._name, LEASE_SECONDS)
        return not others

    def announce_waiting(
        self, transaction: Transaction, state: State, hosts: Sequence[str] | None
    ) -> None:
        Leases(transaction.session).announce(transaction.frontier.waiting_hosts(state, hosts))

    def holds(self, host: str) -> bool:
        is_trusted = time.monotonic() < self._renewed + _TRUSTED_FOR
        return is_trusted and host in self._waits and host not in self._leaving

    def note(self, link: QueuedLink) -> None:
        if not self.holds(link.host):
            self._news[link.host] = max(link.priority, self._news.get(link.host, -math.inf))

    def share_news(self, transaction: Transaction) -> None:
        Leases(transaction.session).announce(self._news)
        self._news = {}

    def heartbeat(self, transaction: Transaction, schedule: Schedule) -> list[str]:
        leases = Leases(transaction.session)
        if time.monotonic() > self._renewed + _RENEW_AFTER:
            self._renew(leases, schedule)
        for name, recorded in self._waits.items():
            if (wait := max(schedule[name].delay, schedule[name].wait_left)) > recorded:
                leases.slow_down(self._name, name, LEASE_SECONDS, wait)
                self._waits[name] = wait
        idle = (host for name in self._waits if not (host := schedule[name]).under_way)
        done = [host for host in idle if host.name in self._leaving or not schedule.wants(host)]
        self._release(leases, done)
        workers = max(leases.workers(), 1)
        self.gathering = _GATHERING * (workers > 1)
        busy = leases.busy_hosts(MOST_HOSTS * workers)
        share, kept = math.ceil(busy / workers), [n for n in self._waits if n not in self._leaving]
        self._leaving.update(kept[share:])
        taken = leases.claim(self._name, max(share - len(kept), 0), LEASE_SECONDS, self._delay)
        self._waits |= dict.fromkeys(taken, self._delay)
        self.pause = _PAUSE if busy else None
        return taken

    def leave(self, transaction: Transaction, schedule: Schedule) -> None:
        leases = Leases(transaction.session)
        self._leaving.update(self._waits)
        self._release(leases, [schedule[name] for name in self._waits])
        leases.sign_out(self._name)

    def _renew(self, leases: Leases, schedule: Schedule) -> None:
        has_lapsed = time.monotonic() >= self._renewed + _TRUSTED_FOR
        self._renewed = time.monotonic()
        self._waits = {name: self._waits[name] for name in leases.renew(self._name, LEASE_SECONDS)}
        self._leaving &= self._waits.keys()
        for name in self._waits if has_lapsed else ():
            schedule.offer(schedule[name])

    def _release(self, leases: Leases, hosts: list[Host]) -> None:
        unfinished = (host for host in hosts if host.name in self._leaving)
        leases.announce({host.name: host.queues.best_priority() for host in unfinished})
        leases.release(self._name, {host.name: _wait(host) for host in hosts})
        for host in hosts:
            del self._waits[host.name]
            self._leaving.discard(host.name)


def _wait(host: Host) -> float:
    """Before anyone may ask it again. A request under way may have only just arrived."""
    return max(host.wait_left, host.delay + 1 if host.under_way else 0)
