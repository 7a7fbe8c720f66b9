"""What a refresh stores at once, and what it holds back until the whole site has been seen."""

import time

from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.results import NOT_MODIFIED, VALIDATORS, Problem, Success
from chuisou.crawler.frontier.schedule import Host
from chuisou.crawler.recorder import Recorder
from chuisou.crawler.refresh.notices import is_rewritten, loses_words
from chuisou.extract import Document, Response
from chuisou.ingest.changes import has_changed
from chuisou.ingest.judge import Appraisal
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.stats import RunStats
from chuisou.reasons import Reason
from chuisou.store import JUDGED, Page, QueuedLink, State, Status, Transaction, Verdict
from chuisou.store.setbacks import Kind
from chuisou.urls import origin_of

_MOST_FAILED_PROBES = 2
_REWRITTEN = Verdict(Status.FAILED, Reason.NOTICE)


class RefreshRecorder(Recorder):
    """A response that would cost a page any of its words is archived, and noted as a setback."""

    def __init__(self, pipeline: Pipeline, stats: RunStats, started: float) -> None:
        super().__init__(pipeline, stats)
        self._started = started
        self._probes: dict[str, int] = {}

    def conditions(self, transaction: Transaction, url: str) -> dict[str, str]:
        page = transaction.pages.find(url)
        if page is None or page.verdict.status in (Status.GONE, Status.FAILED):
            return {}
        if page.verdict.reason in (Reason.NEEDS_LOGIN, Reason.NEEDS_CAPTCHA):
            return {}  # Its validators are the barrier's.
        headers = transaction.archive.headers(page.id)
        quoted = {name: headers.get(validator, [""])[0] for validator, name in VALIDATORS.items()}
        return {name: v for name, v in quoted.items() if v and v.isascii() and v.isprintable()}

    def accepts(self, transaction: Transaction, link: QueuedLink, success: Success) -> bool:
        """The target of a redirect must be the page that moved, and not a notice or login form."""
        page = transaction.pages.find(link.url)
        if not link.redirects or (page and page.has_text):
            return True
        chain = transaction.frontier.trail(link.url, link.redirects + 1)[1:]
        sources = list(filter(None, (transaction.pages.find(hop.url) for hop in chain)))
        if not any(each.verdict.status in JUDGED for each in sources):
            return True  # It takes no page's place, so it is simply new.
        return isinstance(target := success.document, Document) and any(
            self._hide_if_moved(transaction, each, link.url, target) for each in sources
        )

    def record_page(
        self,
        transaction: Transaction,
        request: Request,
        success: Success,
        appraisal: Appraisal | None,
    ) -> Verdict | None:
        response, document = success.response, success.document
        page = transaction.pages.find(response.url)
        if page is None or not (page.has_text or response.status == NOT_MODIFIED):
            return super().record_page(transaction, request, success, appraisal)
        verdict: Verdict | None = page.verdict
        if response.status == NOT_MODIFIED:
            self._pipeline.confirm(transaction, page, response.time)
            self._stats.unchanged += not request.is_probe
        else:
            refusal = self._pipeline.refusal(document)
            if refusal and refusal.reason != Reason.NOINDEX:
                return self._set_back(transaction, page, Kind.ERROR, refusal, response)
            assert isinstance(document, Document)
            is_in_doubt = is_rewritten if request.is_probe else loses_words
            if has_changed(transaction.archive, page, response, document) and is_in_doubt(
                page.body.text, document.text
            ):
                return self._set_back(transaction, page, Kind.REWRITTEN, _REWRITTEN, response)
            verdict = super().record_page(transaction, request, success, appraisal)
        if request.is_probe:
            transaction.setbacks.note_site_answers(request.link.host)
            self._probes.pop(request.link.host, None)
        return verdict

    def record_problem(
        self, transaction: Transaction, url: str, problem: Problem
    ) -> Verdict | None:
        page, verdict = transaction.pages.find(url), problem.verdict
        if page is None or not page.has_text or verdict.reason == Reason.ROBOTS_FORBID:
            return super().record_problem(transaction, url, problem)
        kind = Kind.WITHDRAWN if problem.is_final else Kind.ERROR
        counted = self._set_back(transaction, page, kind, verdict, problem.response)
        target = transaction.pages.find(verdict.redirects_to) if verdict.redirects_to else None
        # A dead site may send everything to its home page, which thin pages resemble.
        if target and target.verdict.status in JUDGED and _path(target.url) == _path(url):
            self._hide_if_moved(
                transaction, page, target.url, Document(target.title, target.body.text)
            )
        return counted

    def finish_host(self, transaction: Transaction, host: Host) -> None:
        """Ask again for a page that answered well. If it no longer does, the site has gone down."""
        probes, setbacks = self._probes.get(host.name, 0), transaction.setbacks
        if probes == _MOST_FAILED_PROBES or not setbacks.is_in_doubt(host.name):
            return
        if link := setbacks.healthy_link(host.name, self._started):
            self._probes[host.name] = probes + 1
            transaction.frontier.set_state(link.id, State.REVISIT)  # So a killed run comes back.
            host.defer(Request(link, link.url, is_probe=True))

    def _set_back(
        self,
        transaction: Transaction,
        page: Page,
        kind: Kind,
        verdict: Verdict,
        response: Response | None,
    ) -> Verdict | None:
        self._pipeline.reject(transaction, page.url, verdict, response)
        if page.verdict.status is Status.GONE and kind is not Kind.REWRITTEN:
            return page.verdict
        transaction.setbacks.open(page, kind, verdict, time.time())
        return verdict if kind is Kind.ERROR else None

    def _hide_if_moved(
        self, transaction: Transaction, page: Page, url: str, target: Document
    ) -> bool:
        """The old address goes at once, so that the new one is no copy of it."""
        is_same = page.title == target.title and not is_rewritten(page.body.text, target.text)
        if has_moved := page.has_text and is_same:
            self._pipeline.hide(transaction, page, Verdict.redirect(url))
        return has_moved


def _path(url: str) -> str:
    return url.removeprefix(origin_of(url))
