"""One run of a crawl: what to fetch next, and what each answer means. It does no I/O but SQL."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from chuisou.crawler.answers import NOT_MODIFIED, Meaning, Problem, Redirect, interpret
from chuisou.crawler.messages import Answer, Fetch, FetchError
from chuisou.crawler.promise import LinkJudge
from chuisou.crawler.queueing import Queue, plant
from chuisou.crawler.robots import Robots
from chuisou.crawler.schedule import Host, Schedule
from chuisou.crawler.scope import Scope
from chuisou.crawler.territory import SharedTerritory, Territory
from chuisou.extract import Link, NotReadable
from chuisou.pipeline import Pipeline, verdict_on
from chuisou.progress import Tally
from chuisou.settings import Settings
from chuisou.store import Batch, QueuedLink, State, Status, Store, Transaction, Verdict
from chuisou.urls import absolute, canonical, host_of, origin_of, typed_site

MOST_REDIRECTS = 10
ATTEMPTS = 3
FAILURES_TO_PUT_OFF = 12
LONGEST_WAIT = 600
"""In seconds. A host that asks for more is left until the next run."""

_MOST_SITEMAPS = 20
_REDIRECT = "redirect"
_REFUSALS = ("needs a login", "needs a captcha", "HTTP 403", "robots.txt forbids it")


class Crawl:
    def __init__(
        self,
        store: Store,
        pipeline: Pipeline,
        settings: Settings,
        seeds: Sequence[str],
        tally: Tally,
        *,
        revisit: bool,
        started: float,
    ) -> None:
        """`started` is on the monotonic clock."""
        self.settings = crawl = settings.crawl
        self._store = store
        self.batch = Batch(store)
        """Whoever drives the crawl commits this before it waits for anything."""
        self._pipeline = pipeline
        self._tally = tally
        self._revisit = revisit
        self._robots: dict[str, Robots] = {}
        self._deadline = started + 60 * (crawl.max_minutes or float("inf"))
        self._schedule = Schedule(
            crawl.delay, self._may_visit, learning=crawl.strategy == "focused" and not revisit
        )
        self.territory = territory = (
            SharedTerritory(crawl.delay) if store.is_shared else Territory()
        )
        state = State.REVISIT if revisit else State.QUEUED
        with store.writing() as transaction:
            task = "refresh" if revisit else f"{crawl.strategy} crawl"
            if is_first := territory.join(transaction, task):
                transaction.frontier.requeue_held()
            plant(transaction, seeds, crawl.strategy)
            if not revisit:
                self._ask_again(transaction, seeds)
            elif is_first:
                transaction.frontier.start_revisit()
            territory.survey(transaction, state, None if is_first else list(map(host_of, seeds)))
        with store.reading() as transaction:  # Other workers need not wait for these scans.
            frontier = transaction.frontier
            pipeline.recall(transaction.pages)
            self.scope = Scope(crawl, settings.removed_sites, frontier.starting_points())
            self._queue = Queue(
                frontier,
                self._schedule,
                LinkJudge(pipeline, frontier),
                crawl.strategy,
                state,
                territory,
            )

    @property
    def spent_budget(self) -> str:
        """The option that ended this run, if any did."""
        if self._tally.fetched >= self.settings.max_pages:
            return "--max-pages"
        return "--max-minutes" if time.monotonic() >= self._deadline else ""

    def seconds_to_next(self) -> float | None:
        """None if nothing is left to start, unless an answer brings more."""
        waits = [self._schedule.seconds_to_next(), self.territory.pause]
        if self.spent_budget or not (known := [wait for wait in waits if wait is not None]):
            return None
        return max(min(*known, self._deadline - time.monotonic()), 0)

    def tend(self) -> None:
        """Among workers, call this every `territory.pause` seconds."""
        with self.batch.step() as transaction:
            load = partial(self._queue.load, transaction.frontier)
            self.territory.tend(transaction, self._schedule, load)
        self.batch.commit()

    def leave(self) -> None:
        with self.batch.step() as transaction:
            self.territory.leave(transaction, self._schedule)
        self.batch.commit()

    def next_fetch(self) -> Fetch | None:
        while not self.spent_budget and (host := self._schedule.pop()):
            with self.batch.step() as transaction:
                fetch = (
                    self._prepare(transaction, host) if self.territory.holds(host.name) else None
                )
            if fetch:
                host.under_way += 1
                if not fetch.is_robots:
                    host.fetched += 1
                    self._tally.fetched += 1
            self._schedule.offer(host)
            if fetch:
                return fetch
        return None

    def finish(self, fetch: Fetch, outcome: Answer | FetchError | NotReadable) -> None:
        """A page, its verdict and its new links commit together."""
        host = self._schedule[fetch.link.host]
        host.under_way -= 1
        meaning = interpret(fetch, outcome)
        host.wait(host.delay)
        if isinstance(meaning, Problem) and meaning.wait:
            self._obey(host, meaning.wait)
        with self.batch.step() as transaction:
            if fetch.is_robots:
                self._finish_robots(transaction, host, fetch, meaning)
            elif isinstance(meaning, Problem):
                self._finish_problem(transaction, host, fetch, meaning)
            elif isinstance(meaning, Redirect):
                self._finish_redirect(transaction, host, fetch, meaning)
            else:
                host.failures_in_a_row = 0
                self._finish_page(transaction, fetch.link, meaning)
            self.territory.share_news(transaction)
        self._schedule.offer(host)

    def sum_up(self, seeds: Sequence[str]) -> None:
        """Note why the run ended, and what to try if it kept nothing."""
        notes, limit = self._tally.notes, self.settings.max_pages_per_host
        is_capped = any(host.fetched == limit for host in self._schedule.hosts.values())
        budget = self.spent_budget or ("--max-pages-per-host" if is_capped else "")
        with self._store.reading() as transaction:
            left = transaction.frontier.count(State.REVISIT if self._revisit else State.QUEUED)
            if left and budget:
                notes.append(
                    f"Stopped at {budget} with {left:,} links queued. Run it again to go on."
                )
            elif left:
                notes.append(
                    f"{left:,} links are left on hosts that are barren, put off or out of scope."
                )
            elif not self._tally.fetched and not self._tally.statuses and not self._revisit:
                notes.append(
                    "Every link has been fetched already. `chuisou refresh` revisits the pages."
                )
            if self._tally.statuses and not transaction.pages.any_kept():
                notes += self._advice(transaction, seeds)
        if self._revisit and not budget:  # Or a dead host would be all that later ones visit.
            with self._store.writing() as transaction:
                transaction.frontier.end_revisit()

    def _advice(self, transaction: Transaction, seeds: Sequence[str]) -> Iterator[str]:
        starts = [link.url for link in transaction.frontier.starting_points()]
        pages = filter(None, map(transaction.pages.find, dict.fromkeys([*seeds, *starts])))
        shown = list(islice((page for page in pages if page.verdict.reason != _REDIRECT), 10))
        for page in shown:
            if page.verdict.status is Status.SKIPPED:
                yield f"  skipped: {page.url}: {page.verdict.explanation}"
        if self._tally.statuses[Status.OFF_TOPIC]:
            yield f"No page reached r = {self._pipeline.threshold:g}."
            for page in shown:
                if page.verdict.cosine is not None:
                    yield f"  cosine {page.verdict.cosine:.4f}  {page.url}"
            yield (
                "Try seeds nearer the topic, another --topic, or `chuisou reindex --threshold R` "
                "with a lower R. `chuisou explain URL` shows the terms behind a score."
            )

    def _ask_again(self, transaction: Transaction, seeds: Sequence[str]) -> None:
        """Naming a seed again, or giving a login, asks for another try at what was refused."""
        for url, link in transaction.frontier.known(seeds).items():
            verdict = (page := transaction.pages.find(url)) and page.verdict
            if verdict and (verdict.status is Status.FAILED or verdict.reason in _REFUSALS):
                transaction.frontier.set_state(link.id, State.QUEUED)
        sites = map(typed_site, self.settings.headers)
        if hosts := [prefix + site for site in sites for prefix in ("", "www.")]:
            transaction.frontier.requeue_barred(hosts, _REFUSALS)

    def _may_visit(self, host: Host) -> bool:
        limit = self.settings.max_pages_per_host
        is_allowed = self.scope.has_host(host.name) and (limit is None or host.fetched < limit)
        return is_allowed and self.territory.holds(host.name)

    def _prepare(self, transaction: Transaction, host: Host) -> Fetch | None:
        """The host's next request, or None if its next link needed none."""
        if host.deferred:
            fetch = host.deferred.popleft()
        elif (link := self._queue.take(transaction.frontier, host)) is None:
            return None
        elif self.scope.has_link(link) and not self._queue.is_trapped(link):
            fetch = Fetch(link, link.url)
        else:
            self._queue.release(transaction.frontier, link, State.HELD)
            return None
        if fetch.attempt and not fetch.is_robots:
            self._tally.retract_failure(fetch.link.url)
        robots = self._robots.get(origin_of(fetch.link.url))
        if not fetch.is_robots and (robots is None or robots.is_stale):
            host.defer(replace(fetch, attempt=0))
            host.reading_robots = True
            fetch = Fetch(fetch.link, f"{origin_of(fetch.url)}/robots.txt", is_robots=True)
        elif not fetch.is_robots and robots and (refusal := robots.refusal(fetch.url)):
            self._finish_problem(transaction, host, fetch, refusal)
            return None
        headers = self.scope.headers_for(fetch.url)
        if self._revisit and not fetch.is_robots and (page := transaction.pages.find(fetch.url)):
            conditions = zip(("If-None-Match", "If-Modified-Since"), page.validators, strict=True)
            headers |= {name: value for name, value in conditions if value}
        return replace(fetch, headers=headers)

    def _finish_robots(
        self, transaction: Transaction, host: Host, fetch: Fetch, meaning: Meaning
    ) -> None:
        if isinstance(meaning, Redirect) and fetch.hops < MOST_REDIRECTS:
            host.defer(replace(fetch, url=meaning.url, hops=fetch.hops + 1))
            return
        if isinstance(meaning, Problem) and self._retry(host, fetch, meaning):
            return
        robots = self._robots[origin_of(fetch.link.url)] = Robots.of(meaning)
        host.reading_robots = False
        host.delay = max(host.delay, robots.rules.crawl_delay)
        self._obey(host, host.delay)
        sitemaps = filter(None, (absolute(url, fetch.url) for url in robots.rules.sitemaps))
        links = [Link(canonical(url)) for url in islice(sitemaps, _MOST_SITEMAPS)]
        self._queue.follow(transaction.frontier, fetch.link, Verdict(Status.SKIPPED), links)

    def _finish_page(self, transaction: Transaction, link: QueuedLink, answer: Answer) -> None:
        pages = transaction.pages
        if answer.status == NOT_MODIFIED and (page := pages.find(link.url)):
            self._conclude(transaction, link, page.verdict, State.DONE)
            self._tally.unchanged += 1
            return
        content = answer.content or NotReadable("HTTP 304")
        if isinstance(content, NotReadable):
            verdict = self._pipeline.reject(pages, link.url, verdict_on(content))
        else:
            verdict = self._pipeline.record(pages, link.url, content, answer.validators)
        links = () if isinstance(content, NotReadable) else content.links
        reward = self._queue.follow(transaction.frontier, link, verdict, links)
        self._conclude(transaction, link, verdict, State.DONE, reward)

    def _finish_redirect(
        self, transaction: Transaction, host: Host, fetch: Fetch, redirect: Redirect
    ) -> None:
        link, target = fetch.link, canonical(redirect.url)
        chain = transaction.frontier.trail(link.url, link.redirects + 1)
        start = next((hop for hop in chain if hop.url == target), None)
        is_circling = fetch.is_return and transaction.frontier.known([target])
        if target == link.url and fetch.hops < 2:  # To set a cookie or add a session id.
            host.defer(replace(fetch, url=redirect.url, hops=fetch.hops + 1, attempt=0))
        elif target == link.url or is_circling or link.redirects >= MOST_REDIRECTS:
            verdict = Verdict(Status.FAILED, "redirect loop", f"it leads to {target}")
            self._finish_problem(transaction, host, fetch, Problem(verdict))
        else:
            verdict = Verdict(Status.SKIPPED, _REDIRECT, f"to {target}")
            self._pipeline.reject(transaction.pages, link.url, verdict, final=redirect.is_permanent)
            if link.depth == 0:
                self.scope.add_site(host_of(target))
            if start:  # A detour that sets a cookie is no loop, so the start gets one more try.
                transaction.frontier.set_state(start.id, State.HELD)
                self._schedule[start.host].defer(Fetch(start, redirect.url, is_return=True))
                self._schedule.offer(self._schedule[start.host])
            elif redirect.is_permanent or not self._revisit:
                self._queue.redirect(transaction.frontier, link, target)
            self._conclude(transaction, link, verdict, State.DONE)

    def _finish_problem(
        self, transaction: Transaction, host: Host, fetch: Fetch, problem: Problem
    ) -> None:
        link, verdict = fetch.link, problem.verdict
        self._pipeline.reject(transaction.pages, link.url, verdict, final=problem.is_final)
        if self._retry(host, fetch, problem):
            self._tally.count(verdict, link.url)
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
        self._tally.count(verdict, link.url)

    def _retry(self, host: Host, fetch: Fetch, problem: Problem) -> bool:
        if not problem.retry or fetch.attempt + 1 == ATTEMPTS or host.is_put_off:
            return False
        host.wait(host.delay * 2**fetch.attempt)
        host.defer(replace(fetch, attempt=fetch.attempt + 1))
        return True

    def _obey(self, host: Host, seconds: float) -> None:
        if seconds > max(LONGEST_WAIT, self.settings.delay):
            self._put_off(host, f"it asks for a wait of {seconds:,.0f} seconds")
        else:
            host.wait(seconds)

    def _put_off(self, host: Host, why: str) -> None:
        if not host.is_put_off:
            host.is_put_off = True
            self._tally.notes.append(f"{host.name} is put off until the next run: {why}.")
