"""What follows from each response: a verdict, new links, another try, or a rest for the host."""

from dataclasses import replace
from itertools import islice

from chuisou.crawler.fetch.messages import Request, Response
from chuisou.crawler.fetch.results import NOT_MODIFIED, Problem, Redirect, Result
from chuisou.crawler.fetch.robots import Robots
from chuisou.crawler.frontier.queue import Queue
from chuisou.crawler.frontier.schedule import Host, Schedule
from chuisou.crawler.frontier.scope import Scope
from chuisou.extract import Link, NotReadable
from chuisou.ingest.pipeline import Pipeline, verdict_on
from chuisou.ingest.stats import RunStats
from chuisou.store import QueuedLink, State, Status, Transaction, Verdict
from chuisou.urls import absolute, canonical, host_of, origin_of

REDIRECT = "redirect"
MOST_REDIRECTS = 10
ATTEMPTS = 3
FAILURES_TO_PUT_OFF = 12
LONGEST_WAIT = 600
"""In seconds. A host that asks for more is left until the next run."""

_MOST_SITEMAPS = 20


class Outcomes:
    def __init__(
        self,
        pipeline: Pipeline,
        queue: Queue,
        schedule: Schedule,
        scope: Scope,
        stats: RunStats,
        delay: float,
        *,
        revisit: bool,
    ) -> None:
        self.robots: dict[str, Robots] = {}
        """By origin."""
        self._pipeline = pipeline
        self._queue = queue
        self._schedule = schedule
        self._scope = scope
        self._stats = stats
        self._delay = delay
        self._revisit = revisit

    def record(
        self, transaction: Transaction, host: Host, request: Request, result: Result
    ) -> None:
        host.wait(host.delay)
        if isinstance(result, Problem) and result.wait:
            self._obey(host, result.wait)
        if request.is_robots:
            self._record_robots(transaction, host, request, result)
        elif isinstance(result, Problem):
            self.record_problem(transaction, host, request, result)
        elif isinstance(result, Redirect):
            self._record_redirect(transaction, host, request, result)
        else:
            host.failures_in_a_row = 0
            self._record_page(transaction, request.link, result)

    def _record_robots(
        self, transaction: Transaction, host: Host, request: Request, result: Result
    ) -> None:
        if isinstance(result, Redirect) and request.hops < MOST_REDIRECTS:
            host.defer(replace(request, url=result.url, hops=request.hops + 1))
            return
        if isinstance(result, Problem) and self._retry(host, request, result):
            return
        robots = self.robots[origin_of(request.link.url)] = Robots.of(result)
        host.reading_robots = False
        host.delay = max(host.delay, robots.rules.crawl_delay)
        self._obey(host, host.delay)
        sitemaps = filter(None, (absolute(url, request.url) for url in robots.rules.sitemaps))
        links = [Link(canonical(url)) for url in islice(sitemaps, _MOST_SITEMAPS)]
        self._queue.follow(transaction.frontier, request.link, Verdict(Status.SKIPPED), links)

    def _record_page(self, transaction: Transaction, link: QueuedLink, response: Response) -> None:
        pages = transaction.pages
        if response.status == NOT_MODIFIED and (page := pages.find(link.url)):
            self._conclude(transaction, link, page.verdict, State.DONE)
            self._stats.unchanged += 1
            return
        content = response.content or NotReadable("HTTP 304")
        if isinstance(content, NotReadable):
            verdict = self._pipeline.reject(pages, link.url, verdict_on(content))
        else:
            verdict = self._pipeline.record(pages, link.url, content, response.validators)
        links = () if isinstance(content, NotReadable) else content.links
        reward = self._queue.follow(transaction.frontier, link, verdict, links)
        self._conclude(transaction, link, verdict, State.DONE, reward)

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
            verdict = Verdict(Status.FAILED, "redirect loop", f"it leads to {target}")
            self.record_problem(transaction, host, request, Problem(verdict))
        else:
            verdict = Verdict(Status.SKIPPED, REDIRECT, f"to {target}")
            self._pipeline.reject(transaction.pages, link.url, verdict, final=redirect.is_permanent)
            if link.depth == 0:
                self._scope.add_site(host_of(target))
            if start:  # A detour that sets a cookie is no loop, so the start gets one more try.
                transaction.frontier.set_state(start.id, State.HELD)
                self._schedule[start.host].defer(Request(start, redirect.url, is_return=True))
                self._schedule.offer(self._schedule[start.host])
            elif redirect.is_permanent or not self._revisit:
                self._queue.redirect(transaction.frontier, link, target)
            self._conclude(transaction, link, verdict, State.DONE)

    def record_problem(
        self, transaction: Transaction, host: Host, request: Request, problem: Problem
    ) -> None:
        link, verdict = request.link, problem.verdict
        self._pipeline.reject(transaction.pages, link.url, verdict, final=problem.is_final)
        if self._retry(host, request, problem):
            self._stats.count(verdict, link.url)
        elif problem.may_pass:
            self._conclude(transaction, link, verdict, State.HELD)
            # Or the same few broken pages would get their host put off in every run.
            lower = link.priority - abs(link.priority) / 2
            transaction.frontier.promote([link._replace(priority=lower)])
            host.failures_in_a_row += 1
            if host.failures_in_a_row == FAILURES_TO_PUT_OFF:
                self._put_off(host, f"it keeps failing ({verdict.reason})")
        else:
            self._conclude(transaction, link, verdict, State.DONE, 0)

    def _conclude(
        self,
        transaction: Transaction,
        link: QueuedLink,
        verdict: Verdict,
        state: State,
        reward: float | None = None,
    ) -> None:
        self._queue.release(transaction.frontier, link, state, reward)
        self._stats.count(verdict, link.url)

    def _retry(self, host: Host, request: Request, problem: Problem) -> bool:
        if not problem.retry or request.attempt + 1 == ATTEMPTS or host.is_put_off:
            return False
        host.wait(host.delay * 2**request.attempt)
        host.defer(replace(request, attempt=request.attempt + 1))
        return True

    def _obey(self, host: Host, seconds: float) -> None:
        if seconds > max(LONGEST_WAIT, self._delay):
            self._put_off(host, f"it asks for a wait of {seconds:,.0f} seconds")
        else:
            host.wait(seconds)

    def _put_off(self, host: Host, why: str) -> None:
        if not host.is_put_off:
            host.is_put_off = True
            self._stats.notes.append(f"{host.name} is put off until the next run: {why}.")
