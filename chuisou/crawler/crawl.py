"""One run of a crawl: its start, what to fetch next, and its end. It does no I/O but SQL."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from chuisou.crawler.arrivals import Arrival, Arrivals
from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.results import Result
from chuisou.crawler.fetch.robots import Robots
from chuisou.crawler.frontier.cutoff import Cutoff
from chuisou.crawler.frontier.host_leases import HostLeases, SharedHostLeases
from chuisou.crawler.frontier.link_limits import LinkLimits, StoredLimits
from chuisou.crawler.frontier.link_scoring import LinkScorer
from chuisou.crawler.frontier.queue import Queue
from chuisou.crawler.frontier.schedule import Host, Schedule
from chuisou.crawler.frontier.scope import Scope
from chuisou.crawler.frontier.seeds import add_seeds, ask_again
from chuisou.crawler.frontier.shared_scope import (
    agree_on_scope,
    note_new_starts,
    removed_sites,
    starts_version,
)
from chuisou.crawler.logins import note_logins
from chuisou.crawler.outcomes import Outcomes
from chuisou.crawler.recorder import Recorder
from chuisou.crawler.refresh.queue import RefreshQueue
from chuisou.crawler.refresh.recorder import RefreshRecorder
from chuisou.crawler.refresh.rounds import end_refresh, note_crawl, refresh_started, start_refresh
from chuisou.crawler.refresh.settling import settle
from chuisou.crawler.rendering.programs import choose_program
from chuisou.crawler.summary import advice, why_it_ended
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.stats import RunStats
from chuisou.settings import USUAL_BUDGET, Settings
from chuisou.store import Batch, QueuedLink, State, Store, Transaction
from chuisou.store.rendering import Renderings
from chuisou.urls import host_of, origin_of, without_route


class Crawl:
    """Ask it for requests, and give it their results. It may be killed between any two calls."""

    def __init__(
        self,
        store: Store,
        pipeline: Pipeline,
        settings: Settings,
        seeds: Sequence[str],
        stats: RunStats,
        *,
        revisit: bool,
        started: float,
    ) -> None:
        """`started` is on the monotonic clock."""
        self.settings = crawl = settings.crawl
        self.browser = choose_program(crawl.render)
        self._store = store
        self._pipeline = pipeline
        self.batch = Batch(store)
        """Whoever drives the crawl commits this before it waits for anything."""
        self._threshold = pipeline.judge.threshold
        self.stats = stats
        self._revisit = revisit
        self._deadline = started + 60 * (crawl.max_minutes or float("inf"))
        self._budget = USUAL_BUDGET if crawl.max_pages is None else crawl.max_pages
        is_learning = crawl.strategy == "focused" and not revisit
        cutoff = Cutoff(crawl, self._budget, started) if is_learning else None
        self._schedule = Schedule(crawl.delay, self._may_visit, cutoff)
        self.leases = leases = SharedHostLeases(crawl.delay) if store.is_shared else HostLeases()
        queue = RefreshQueue if revisit else Queue
        with store.writing() as transaction:
            self._start(transaction, seeds, queue.state)
        with store.reading() as transaction:  # Other workers need not wait for these scans.
            frontier = transaction.frontier
            pipeline.judge.recall(transaction.pages)
            self.scope = Scope(self.settings, settings.removed_sites, frontier.starting_points())
            self._starts_version = starts_version(transaction)
            self._note_removals(transaction)
            scorer = LinkScorer(pipeline.judge, frontier)
            self._queue = queue(transaction, self._schedule, scorer, crawl.strategy, leases)
            self._refresh_started = refresh_started(transaction)
            self.stale_before = self._refresh_started if revisit else 0
            """A picture that was last checked before this is fetched again."""
            if revisit and crawl.max_pages is None:
                self._budget += frontier.count(State.REVISIT)
        self._recorder = (
            RefreshRecorder(pipeline, stats, self._refresh_started)
            if revisit
            else Recorder(pipeline, stats)
        )
        self._outcomes = Outcomes(
            self._recorder, self._queue, self._schedule, self.scope, stats, crawl.delay
        )

    @property
    def spent_budget(self) -> str:
        """The option that ended this run, if any did."""
        if self.stats.fetched >= self._budget:
            return "--max-pages"
        return "--max-minutes" if time.monotonic() >= self._deadline else ""

    @property
    def seconds_left(self) -> float | None:
        """Of --max-minutes."""
        return self._deadline - time.monotonic() if self.settings.max_minutes else None

    def seconds_to_next(self) -> float | None:
        """None if nothing is left to start, unless a response brings more."""
        waits = [self._schedule.seconds_to_next(), self.leases.pause]
        if self.spent_budget or not (known := [wait for wait in waits if wait is not None]):
            return None
        return max(min(*known, self._deadline - time.monotonic()), 0)

    def heartbeat(self) -> None:
        """Among workers, call this every `leases.pause` seconds."""
        with self.batch.step() as transaction:
            self._note_removals(transaction)
            self._note_starts(transaction)
            taken = self.leases.heartbeat(transaction, self._schedule)
        self.batch.commit()
        if taken:
            with self._store.reading() as transaction:
                self._queue.load(transaction.frontier, taken)

    def leave(self) -> None:
        with self.batch.step() as transaction:
            self.leases.leave(transaction, self._schedule)
        self.batch.commit()

    def next_request(self) -> Request | None:
        while not self.spent_budget and (host := self._schedule.pop()):
            is_new_link = not host.deferred
            is_mine = self.leases.holds(host.name) and not self.scope.is_removed(host.name)
            request = self._prepare(host) if is_mine else None
            if request is None and self._is_finished(host):
                with self.batch.step() as transaction:
                    self._recorder.finish_host(transaction, host)
            if request:
                self._schedule.note_request(host, is_new_link=is_new_link)
                if request.is_counted:
                    host.fetched += 1
                    self.stats.fetched += 1
            self._schedule.offer(host)
            if request:
                return request
        return None

    def finish(self, results: Sequence[tuple[Request, Result]]) -> None:
        """Responses, their verdicts and their new links commit together."""
        self.batch.commit()
        with self.batch.look() as transaction:
            arrivals = Arrivals(transaction, self._pipeline, self._queue, results)
        with self.batch.step() as transaction:
            self._note_removals(transaction)
            for arrival in arrivals.ready(transaction):
                host = self._schedule[arrival.request.link.host]
                self._schedule.note_response(host)
                self._outcomes.record(transaction, host, arrival)
                self._notice_if_finished(transaction, host)
            self.leases.share_news(transaction)
        self.batch.commit()
        for request, _ in results:
            self._schedule.offer(self._schedule[request.link.host])

    def pass_over(self, request: Request) -> None:
        """In place of `finish`, for a page that this run cannot read: what is stored stands."""
        host = self._schedule[request.link.host]
        self._schedule.note_response(host)
        with self.batch.step() as transaction:
            self._queue.release(transaction, request.link, State.HELD)
            self._notice_if_finished(transaction, host)
        self._schedule.offer(host)

    def fetch_again(self, links: Iterable[QueuedLink]) -> None:
        """Links that are done with go first in their hosts' queues, in this run or the next."""
        with self.batch.step() as transaction:
            for link in links:
                transaction.frontier.set_state(link.id, State.HELD)
                self._schedule[link.host].defer(Request(link, link.url))
                self._schedule.offer(self._schedule[link.host])

    @contextmanager
    def occupying(self, name: str) -> Iterator[Host]:
        """Take one of a host's connections, for a request that is for no link.

        Whoever sends it minds `Host.wait_left`, and calls `Host.wait` afterwards.
        """
        host = self._schedule[name]
        host.under_way += 1
        self._schedule.offer(host)
        try:
            yield host
        finally:
            host.under_way -= 1
            self._schedule.offer(host)

    def leave_host(self, name: str) -> None:
        """After requests for no link. Its last link may have been done with while they went on."""
        host = self._schedule[name]
        with self.batch.step() as transaction:
            self._notice_if_finished(transaction, host)
        self.batch.commit()
        self._schedule.offer(host)

    def robots_of(self, origin: str) -> Robots | None:
        return self._outcomes.robots.get(origin)

    def sum_up(self, seeds: Sequence[str]) -> None:
        """Settle a refresh. Note why the run ended, and what to try if it kept nothing."""
        stats, limit = self.stats, self.settings.max_pages_per_host
        is_capped = any(host.fetched == limit for host in self._schedule.hosts.values())
        budget = self.spent_budget or ("--max-pages-per-host" if is_capped else "")
        if self._revisit:
            settle(self._store, self._pipeline, stats, self._refresh_started, is_over=not budget)
        with self._store.reading() as transaction:
            stats.notes += why_it_ended(transaction.frontier, self._queue.state, stats, budget)
            stats.notes += advice(transaction, seeds, stats, self._threshold)
        if self._revisit and not budget:  # Or a dead host would be all that later ones visit.
            with self._store.writing() as transaction:
                end_refresh(transaction, self.settings.strategy)

    def _start(self, transaction: Transaction, seeds: Sequence[str], state: State) -> None:
        crawl, hosts = self.settings, list(map(host_of, seeds))
        task = "refresh" if self._revisit else f"{crawl.strategy} crawl"
        self.is_first = is_first = self.leases.join(transaction, task)
        if self._store.is_shared:
            self.settings = crawl = agree_on_scope(transaction, crawl, is_first=is_first)
        if is_first:
            transaction.frontier.requeue_held()
        add_seeds(transaction, seeds, crawl.strategy)
        note_new_starts(transaction)
        if not self._revisit:
            ask_again(transaction, seeds, crawl.headers)
            note_crawl(transaction, crawl.strategy)
            note_logins(transaction, crawl.headers)
            StoredLimits(transaction).note(transaction, hosts, LinkLimits.of(crawl))
            if self.browser.path:
                Renderings(transaction.session).take_up(seeds)
        elif is_first:
            start_refresh(transaction, crawl.strategy)
        self.leases.announce_waiting(transaction, state, None if is_first else hosts)

    def _note_removals(self, transaction: Transaction) -> None:
        """Another worker may remove a site at any time."""
        if self._store.is_shared:
            self.scope.remove_sites(removed_sites(transaction))

    def _note_starts(self, transaction: Transaction) -> None:
        """Before any host is leased, or one that another worker added would seem out of scope."""
        if (version := starts_version(transaction)) != self._starts_version:
            self._starts_version = version
            self.scope.add_starts(transaction.frontier.starting_points())

    def _notice_if_finished(self, transaction: Transaction, host: Host) -> None:
        if self._is_finished(host):
            self._recorder.finish_host(transaction, host)

    def _is_finished(self, host: Host) -> bool:
        is_busy = host.under_way or host.deferred or host.queues.has_links()
        return not is_busy and self.leases.holds(host.name)

    def _may_visit(self, host: Host) -> bool:
        limit = self.settings.max_pages_per_host
        is_allowed = self.scope.has_host(host.name) and (limit is None or host.fetched < limit)
        return is_allowed and self.leases.holds(host.name)

    def _prepare(self, host: Host) -> Request | None:
        """The host's next request, or None if its next link needed none."""
        if host.deferred:
            request = host.deferred.popleft()
        elif (link := self._take(host)) is None:
            return None
        elif self.scope.limits.admit(link) and not self._queue.is_futile(link):
            request = Request(link, link.url)
        else:
            with self.batch.step() as transaction:
                self._queue.release(transaction, link, State.HELD)
            return None
        if request.is_robots:
            return self._with_headers(request)
        if request.attempt and request.is_counted:
            self.stats.retract_failure(request.link.url)
        origin = origin_of(request.url)
        if (robots := self._outcomes.robots.get(origin)) is None or robots.is_stale:
            host.defer(replace(request, attempt=0))
            host.reading_robots = True
            request = Request(request.link, f"{origin}/robots.txt", is_robots=True)
        elif refusal := robots.refusal(without_route(request.url)):
            with self.batch.step() as transaction:
                self._outcomes.record(transaction, host, Arrival(request, refusal))
            return None
        return self._with_headers(request)

    def _take(self, host: Host) -> QueuedLink | None:
        """It needs no lock: only the worker that leases a host takes its links."""
        with self.batch.look() as transaction:
            link = self._queue.take(transaction, host)
            if link and self.scope.is_other_port(link.host):
                for parent in transaction.frontier.trail(link.url, 2)[1:]:
                    self.scope.note_reference(parent.url, link.url)
            return link

    def _with_headers(self, request: Request) -> Request:
        headers = self.scope.headers_for(request.url)
        if not request.is_robots:
            with self.batch.look() as transaction:
                headers |= self._recorder.conditions(transaction, request.link.url)
        return replace(request, headers=headers)
