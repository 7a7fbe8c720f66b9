"""The end of a refresh: which of a site's setbacks are the pages' own, and which the site's."""

import time
from collections import Counter
from contextlib import closing

from chuisou.crawler.refresh.notices import Rewrite, find_notices
from chuisou.extract import Document, Response
from chuisou.extract.worker_client import ReaderProcess
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.stats import RunStats
from chuisou.messages import Message
from chuisou.reasons import Reason
from chuisou.store import Page, State, Status, Store, Transaction, Verdict
from chuisou.store.archive import SETBACK
from chuisou.store.revisits import DAY
from chuisou.store.setbacks import Kind, Setback, Stage

FAILING_DAYS, FAILING_REFRESHES = 30, 3
"""A page that has failed for this long, and in this many refreshes in a row, is gone."""

# A site whose database is down may still serve a static page or two.
_FEWEST_FAILING, _FAILING_FOR_EACH_HEALTHY = 5, 4


def settle(
    store: Store, pipeline: Pipeline, stats: RunStats, started: float, *, is_over: bool
) -> None:
    """Each host in one transaction. If the refresh is not over, it may have more to see of some."""
    with store.reading() as transaction:
        hosts = transaction.setbacks.unsettled_hosts()
        unfinished = {} if is_over else transaction.frontier.waiting_hosts(State.REVISIT, hosts)
    with closing(ReaderProcess()) as reader:
        for host in hosts:
            with store.writing() as transaction:
                site = _Site(transaction, pipeline, reader, stats, host)
                site.settle(started, is_whole=host not in unfinished)


class _Site:
    def __init__(
        self,
        transaction: Transaction,
        pipeline: Pipeline,
        reader: ReaderProcess,
        stats: RunStats,
        host: str,
    ) -> None:
        self._transaction, self._pipeline, self._reader = transaction, pipeline, reader
        self._stats, self._host = stats, host
        self._setbacks = transaction.setbacks.unsettled(host)
        self._rewrites = {
            each.page: rewrite
            for each in self._setbacks
            if each.kind == Kind.REWRITTEN and (rewrite := self._rewrite(self._page(each)))
        }
        are_notices = find_notices(list(self._rewrites.values()))
        self._notices = {
            key for key, is_so in zip(self._rewrites, are_notices, strict=True) if is_so
        }

    def settle(self, started: float, *, is_whole: bool) -> None:
        setbacks = self._transaction.setbacks
        healthy = setbacks.healthy_pages(self._host, started)
        failing = [each for each in self._setbacks if self._is_failing(each)]
        if failing and not is_whole:  # No probe was sent, but any later answer will do for one.
            last_failure = max(self._page(each).last_checked for each in failing)
            if setbacks.healthy_pages(self._host, last_failure):
                failing = [each._replace(stage=Stage.SITE_ANSWERS) for each in failing]
        is_down = self._is_down(failing, healthy)
        if failing and not is_whole and (is_down or healthy < _FEWEST_FAILING):
            return  # The rest of the site will tell.
        if is_down and not healthy:
            self._add_unasked_pages()
        held = Counter(self._settle_page(each, is_down=is_down) for each in self._setbacks)
        if is_down and held[Status.FAILED]:
            cause = Counter(each.reason for each in failing).most_common(1)[0][0]
            self._stats.sites_down.append(self._host)
            self._stats.notes.append(
                Message("host_is_down", host=self._host, why=cause, days=FAILING_DAYS)
            )
        elif notices := sum(each.page in self._notices for each in failing):
            self._stats.notes.append(Message("host_shows_notices", host=self._host, n=notices))

    def _is_failing(self, setback: Setback) -> bool:
        if self._page(setback).verdict.status is Status.GONE:
            return False
        rewrite = self._rewrites.get(setback.page)
        return rewrite is None or rewrite.leaves_topic or setback.page in self._notices

    def _is_down(self, failing: list[Setback], healthy: int) -> bool:
        if healthy and any(e.stage == Stage.OPEN and e.kind != Kind.ERROR for e in failing):
            return True  # It went down during the refresh.
        healthy += sum(map(self._is_new_content, self._rewrites))
        is_most = len(failing) >= max(_FEWEST_FAILING, _FAILING_FOR_EACH_HEALTHY * healthy + 1)
        return is_most or (bool(failing) and not healthy)

    def _is_new_content(self, key: int) -> bool:
        rewrite = self._rewrites.get(key)
        if rewrite is None or key in self._notices:
            return False
        return rewrite.is_on_topic or (rewrite.is_slight and not rewrite.leaves_topic)

    def _add_unasked_pages(self) -> None:
        """The run gave up on the host before it came to them."""
        setbacks, why = self._transaction.setbacks, Verdict(Status.FAILED, Reason.NOT_ASKED)
        for page in self._transaction.pages.get(setbacks.unasked_pages(self._host)):
            setbacks.open(page, Kind.ERROR, why, time.time())
        self._setbacks = setbacks.unsettled(self._host)

    def _settle_page(self, setback: Setback, *, is_down: bool) -> Status:
        page, rewrite = self._page(setback), self._rewrites.get(setback.page)
        setback = setback._replace(refreshes=setback.refreshes + 1, stage=Stage.SETTLED)
        is_overdue = (
            setback.refreshes >= FAILING_REFRESHES
            and time.time() - setback.since >= FAILING_DAYS * DAY
        )
        is_believed = not is_down and setback.page not in self._notices
        verdict = Verdict(Status.FAILED, setback.reason, setback.detail)
        has_outlasted_doubt = (
            is_overdue
            and rewrite
            and (rewrite.is_on_topic or not (is_down or rewrite.leaves_topic))
        )
        if rewrite and (is_believed or has_outlasted_doubt):
            verdict = self._accept(page) or verdict
        elif page.verdict.status is Status.GONE:
            verdict = self._pipeline.hide(self._transaction, page, page.verdict)
        elif setback.kind == Kind.WITHDRAWN and is_believed:
            verdict = self._pipeline.hide(self._transaction, page, verdict)
        elif is_overdue:
            why = Verdict(Status.GONE, Reason.LONG_FAILING, setback.reason)
            verdict = self._pipeline.hide(self._transaction, page, why)
        else:
            self._transaction.setbacks.put(setback)
        if (
            setback.kind != Kind.ERROR or verdict.status is Status.GONE
        ):  # Errors count as they come.
            self._stats.count(verdict, page.url)
        return verdict.status

    def _accept(self, page: Page) -> Verdict | None:
        if (held := self._held(page)) is None:
            return None
        recorded = self._pipeline.record(self._transaction, *held)
        self._stats.replaced += recorded.is_replacement
        return recorded.verdict

    def _page(self, setback: Setback) -> Page:
        return next(self._transaction.pages.get([setback.page]))

    def _held(self, page: Page) -> tuple[Response, Document] | None:
        """Read from the archive each time, since a large site's texts would not fit in memory."""
        response = self._transaction.archive.get(page.id, SETBACK)
        document = response and self._reader.read(response)
        return (response, document) if response and isinstance(document, Document) else None

    def _rewrite(self, page: Page) -> Rewrite | None:
        if (held := self._held(page)) is None:
            return None
        judge, new = self._pipeline.judge, held[1]
        before, after = (
            judge.scorer.cosine(each.title, each.text) >= judge.topical_cosine
            for each in (page.body, new)
        )
        return Rewrite.of(page.url, page.body.text, new.text, (before, after))
