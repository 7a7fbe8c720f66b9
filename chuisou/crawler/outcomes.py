"""What follows from each response: a verdict, new links, another try, or a rest for the host."""

import time
from dataclasses import replace
from itertools import islice

from chuisou.crawler.arrivals import Arrival
from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.results import Problem, Redirect, Result, Success
from chuisou.crawler.fetch.robots import Robots
from chuisou.crawler.frontier.queue import Queue
from chuisou.crawler.frontier.schedule import Host, Schedule
from chuisou.crawler.frontier.scope import Scope
from chuisou.crawler.frontier.shared_scope import note_new_starts
from chuisou.crawler.health import Health
from chuisou.crawler.recorder import Recorder
from chuisou.extract import Link
from chuisou.ingest.stats import RunStats
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import State, Status, Transaction, Verdict
from chuisou.urls import absolute, canonical, host_of, origin_of

MOST_REDIRECTS = 10

_MOST_SITEMAPS = 20
_UNJUDGED = Verdict(Status.SKIPPED)


class Outcomes:
    """Acts on the result of each request, within the caller's transaction."""

    def __init__(
        self,
        recorder: Recorder,
        queue: Queue,
        schedule: Schedule,
        scope: Scope,
        stats: RunStats,
        delay: float,
    ) -> None:
        self.robots: dict[str, Robots] = {}
        """By origin."""
        self._recorder = recorder
        self._queue = queue
        self._schedule = schedule
        self._scope = scope
        self._stats = stats
        self._health = Health(stats, delay)

    def record(self, transaction: Transaction, host: Host, arrival: Arrival) -> None:
        """Also for a request that robots.txt kept from being sent."""
        request, result = arrival.request, arrival.result
        if isinstance(result, Problem) and result.wait:
            self._health.obey(host, result.wait)
        if self._scope.is_removed(host.name):  # While the request was under way.
            self._queue.release(transaction, request.link, State.QUEUED)
        elif request.is_robots:
            self._record_robots(transaction, host, request, result)
        elif request.is_health_check:
            self._health.note_check(host, result)
        elif isinstance(result, Problem):
            self._record_problem(transaction, host, request, result)
        elif isinstance(result, Redirect):
            self._record_redirect(transaction, host, request, result)
        else:
            host.failures_in_a_row = 0
            self._record_page(transaction, arrival, result)

    def _record_robots(
        self, transaction: Transaction, host: Host, request: Request, result: Result
    ) -> None:
        if isinstance(result, Redirect) and request.hops < MOST_REDIRECTS:
            self._scope.note_reference(request.url, result.url)
            host.defer(replace(request, url=result.url, hops=request.hops + 1))
            return
        if isinstance(result, Problem) and self._health.retry(host, request, result):
            return
        robots = self.robots[origin_of(request.link.url)] = Robots.of(result)
        host.reading_robots = False
        host.delay = max(host.delay, robots.rules.crawl_delay)
        self._health.obey(host, host.delay)
        sitemaps = filter(None, (absolute(url, request.url) for url in robots.rules.sitemaps))
        links = [
            Link(canonical(url), modified=time.time()) for url in islice(sitemaps, _MOST_SITEMAPS)
        ]
        self._queue.follow(
            transaction, request.link, _UNJUDGED, self._queue.read(request.link, links)
        )

    def _record_page(self, transaction: Transaction, arrival: Arrival, success: Success) -> None:
        request, link = arrival.request, arrival.request.link
        if not self._recorder.accepts(transaction, link, success):
            self._conclude(transaction, request, None, State.QUEUED)
            return
        verdict = self._recorder.record_page(transaction, request, success, arrival.appraisal)
        reward = self._queue.follow(transaction, link, verdict or _UNJUDGED, arrival.leads)
        self._conclude(transaction, request, verdict, State.DONE, reward)

    def _record_redirect(
        self, transaction: Transaction, host: Host, request: Request, redirect: Redirect
    ) -> None:
        link, target = request.link, canonical(redirect.url)
        chain = transaction.frontier.trail(link.url, link.redirects + 1)
        start = next((hop for hop in chain if hop.url == target), None)
        is_circling = request.is_return and transaction.frontier.known([target])
        if target == link.url and request.hops < 2:  # To set a cookie or add a session id.
            host.defer(replace(request, url=redirect.url, hops=request.hops + 1, attempt=0))
        elif target == link.url or is_circling or link.redirects >= MOST_REDIRECTS:
            verdict = Verdict(
                Status.FAILED, Reason.REDIRECT_LOOP, english("redirect_leads_back_to", url=target)
            )
            self._record_problem(transaction, host, request, Problem(verdict, redirect.response))
        else:
            moved = Problem(Verdict.redirect(target), redirect.response, redirect.is_permanent)
            counted = self._recorder.record_problem(transaction, link.url, moved)
            if link.depth == 0:
                self._scope.add_site(host_of(target))
                note_new_starts(transaction)
            if start:  # A detour that sets a cookie is no loop, so the start gets one more try.
                transaction.frontier.set_state(start.id, State.HELD)
                self._schedule[start.host].defer(Request(start, redirect.url, is_return=True))
                self._schedule.offer(self._schedule[start.host])
            else:
                self._queue.redirect(transaction, link, target)
            self._conclude(transaction, request, counted, State.DONE)

    def _record_problem(
        self, transaction: Transaction, host: Host, request: Request, problem: Problem
    ) -> None:
        link = request.link
        verdict = self._recorder.record_problem(transaction, link.url, problem)
        if self._health.retry(host, request, problem):
            self._count(request, problem.verdict)
        elif problem.may_pass or problem.is_refusal:
            self._queue.postpone(transaction, link)
            self._count(request, verdict)
            self._health.note_failure(transaction.frontier, host, problem)
        else:
            self._conclude(transaction, request, verdict, State.DONE, 0)

    def _conclude(
        self,
        transaction: Transaction,
        request: Request,
        verdict: Verdict | None,
        state: State,
        reward: float | None = None,
    ) -> None:
        self._queue.release(transaction, request.link, state, reward)
        self._count(request, verdict)

    def _count(self, request: Request, verdict: Verdict | None) -> None:
        if verdict and request.is_counted:
            self._stats.count(verdict, request.link.url)
