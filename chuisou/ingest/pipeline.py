"""The one path from a response to the store, for crawls and files alike."""

import time
from dataclasses import replace
from typing import NamedTuple

from chuisou.dedup.lists import pack_items
from chuisou.extract import Document, NotReadable, Response
from chuisou.ingest.changes import has_changed, is_alias, is_unarchived, lines_lost
from chuisou.ingest.changes.log import log_changes
from chuisou.ingest.copies import revise_leads, update_copies
from chuisou.ingest.firms import update_firms
from chuisou.ingest.judge import Appraisal, Judge
from chuisou.ingest.own_texts import update_own_texts
from chuisou.ingest.products import update_products
from chuisou.ingest.reader_version import is_reread_due
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import JUDGED, Body, Page, Pages, Reading, Status, Transaction, Verdict
from chuisou.store.archive import CURRENT, SETBACK
from chuisou.store.changes import ChangeLog, Pending
from chuisou.store.dropped import DroppedPages

_SECONDS_WITHOUT_PRODUCTS = 30


class Recorded(NamedTuple):
    verdict: Verdict
    is_replacement: bool = False
    """The page had another text, which is now an earlier version unless it proves to be noise."""


def verdict_on(problem: NotReadable) -> Verdict:
    status = Status.FAILED if problem.broken else Status.SKIPPED
    return Verdict(status, problem.reason, problem.detail)


class Pipeline:
    """Archives a response, and stores its text and verdict, all in the caller's transaction.

    A stored text gives way only to another text, and then stays as an earlier version. Whoever
    records pages must call `finish` at the end of the run.
    """

    def __init__(self, judge: Judge, history: int, *, verdicts_stand: bool) -> None:
        """`verdicts_stand` if the stored verdicts were reached under the judge's very settings."""
        self.judge = judge
        self.history = history
        self.noisy_versions = 0
        """How many replacements have proved to differ by counters and the like alone."""
        self._verdicts_stand = verdicts_stand
        self._products_due = time.monotonic() + _SECONDS_WITHOUT_PRODUCTS

    def refusal(self, document: Document | NotReadable) -> Verdict | None:
        """The verdict on what has no text to judge."""
        if isinstance(document, NotReadable):
            return verdict_on(document)
        if document.garbled:
            detail = english("bytes_belie_encoding")
            return Verdict(Status.FAILED, Reason.WRONG_ENCODING, detail)
        if document.noindex or document.lists_links:
            return Verdict(Status.SKIPPED, Reason.NOINDEX if document.noindex else Reason.LINK_LIST)
        if document.obstacle and not self.judge.scorer.cosine("", document.text):
            return Verdict(Status.SKIPPED, document.obstacle)
        if not any(map(str.isalnum, document.text)):
            return Verdict(Status.SKIPPED, Reason.NO_TEXT)
        return None

    def record(
        self,
        transaction: Transaction,
        response: Response,
        document: Document | NotReadable,
        appraisal: Appraisal | None = None,
    ) -> Recorded:
        if time.monotonic() > self._products_due:  # A long run's can be searched meanwhile.
            update_products(transaction)
            self._products_due = time.monotonic() + _SECONDS_WITHOUT_PRODUCTS
        if refusal := self.refusal(document):
            if refusal.reason == Reason.NOINDEX:
                return Recorded(self.withdraw(transaction, response.url, refusal, response))
            return Recorded(self.reject(transaction, response.url, refusal, response, document))
        assert isinstance(document, Document)
        if page := transaction.pages.find(response.url):
            return self._record_again(transaction, page, response, document, appraisal)
        pages, reading = transaction.pages, _reading(document)
        judgement = self.judge.judge(pages, response.url, reading.body, appraisal, None)
        key = pages.add(response.url, judgement.verdict, reading, response.time)
        self.judge.remember(pages, key, reading.body, judgement)
        transaction.archive.add(key, CURRENT, response)
        return Recorded(judgement.verdict)

    def reject(
        self,
        transaction: Transaction,
        url: str,
        verdict: Verdict,
        response: Response | None = None,
        document: Document | NotReadable | None = None,
    ) -> Verdict:
        """Note that a URL gave no text of its own. Any earlier text and its verdict stay."""
        pages, now = transaction.pages, response.time if response else time.time()
        if page := pages.find(url):
            key = page.id
            pages.set_checked(page, now)
            if not page.has_text:
                pages.replace(page, verdict, _reading(document))
        else:
            key = pages.add(url, verdict, _reading(document), now)
        slot = SETBACK if page and page.has_text else CURRENT
        if response:
            transaction.archive.replace(key, slot, response)
        elif page:
            transaction.archive.delete(key, [slot])
        return verdict

    def withdraw(
        self, transaction: Transaction, url: str, verdict: Verdict, response: Response | None = None
    ) -> Verdict:
        """As `reject`, but a page that has a text is now gone."""
        self.reject(transaction, url, verdict, response)
        page = transaction.pages.find(url)
        return self.hide(transaction, page, verdict) if page and page.has_text else verdict

    def hide(self, transaction: Transaction, page: Page, why: Verdict) -> Verdict:
        """Take a page out of the results. Its text, versions and responses stay."""
        verdict = replace(why, status=Status.GONE)
        transaction.pages.set_verdict(page, verdict)
        transaction.setbacks.clear(page.id)
        if page.verdict.status is not Status.GONE:
            transaction.pages.set_checked(page, time.time(), has_changed=True)
            transaction.pages.mark_stale(page.url)
            pending = Pending(page.verdict.status, Status.GONE, page.body, Body(), page.own.shown)
            pending.reason, pending.fingerprint = verdict.explanation, page.verdict.fingerprint
            pending.is_alias = is_alias(page)
            ChangeLog(transaction.session).put_pending(page.id, pending)
        return verdict

    def confirm(self, transaction: Transaction, page: Page, when: float) -> None:
        """The page has answered with its own text, or said that it is unchanged."""
        transaction.pages.set_checked(page, when, has_changed=page.verdict.status is Status.GONE)
        transaction.setbacks.clear(page.id)
        transaction.archive.delete(page.id, [SETBACK])

    def rederive(self, pages: Pages, page: Page, document: Document | NotReadable) -> Verdict:
        """Take a new reading of the page's current response. That is no change of the page."""
        refusal = self.refusal(document)
        if refusal and not page.has_text:
            pages.replace(page, refusal, _reading(document))
            return refusal
        if refusal:  # A reader that now makes nothing of it must not cost the text.
            return self.judge_again(pages, page)
        assert isinstance(document, Document)
        if page.verdict.status is not Status.GONE:
            return self._replace_text(pages, page, document, None)
        pages.replace(page, page.verdict, _reading(document))
        return page.verdict

    def judge_again(self, pages: Pages, page: Page) -> Verdict:
        if page.verdict.status not in JUDGED:
            return page.verdict
        judgement = self.judge.judge(pages, page.url, page.body, None, page)
        pages.set_verdict(page, judgement.verdict)
        self.judge.remember(pages, page.id, page.body, judgement)
        return judgement.verdict

    def judge_copies(self, pages: Pages) -> None:
        """Those whose originals have changed or gone, and which may now be the only ones.

        Doing so at each change would take time in the square of a text's copies.
        """
        for page in pages.get(pages.take_stale_copies()):
            self.judge_again(pages, page)

    def finish(self, transaction: Transaction) -> None:
        """What depends on all the pages together. After a kill, the next run does it."""
        self.judge_copies(transaction.pages)
        self.derive(transaction)
        DroppedPages(transaction).update()

    def derive(self, transaction: Transaction) -> None:
        """What rests on a page's own text."""
        is_due = True
        while is_due:
            update_own_texts(transaction)
            update_copies(transaction)
            update_products(transaction)
            update_firms(transaction)
            is_due = revise_leads(transaction)
        self.noisy_versions += log_changes(transaction, self.history, lambda it: _reading(it).body)

    def _record_again(
        self,
        transaction: Transaction,
        page: Page,
        response: Response,
        document: Document,
        appraisal: Appraisal | None,
    ) -> Recorded:
        pages, archive = transaction.pages, transaction.archive
        is_changed = has_changed(archive, page, response, document)
        pending = _pending(transaction, page, response, document, is_changed=is_changed)
        self.confirm(transaction, page, response.time)
        if is_changed and not page.has_text:
            pages.set_changed(page.id, response.time)
        if pending and is_changed and page.has_text:
            pending.version = transaction.history.push(page, response.time)
        archive.replace(page.id, CURRENT, response)
        verdict = self._replace_text(pages, page, document, appraisal)
        if pending:
            pending.now = verdict.status
            ChangeLog(transaction.session).put_pending(page.id, pending)
        return Recorded(verdict, is_changed and page.has_text)

    def _replace_text(
        self, pages: Pages, page: Page, document: Document, appraisal: Appraisal | None
    ) -> Verdict:
        body = (reading := _reading(document)).body
        if self._verdicts_stand and page.verdict.status in JUDGED and page.body == body:
            pages.replace(page, page.verdict, reading)
            return page.verdict
        judgement = self.judge.judge(pages, page.url, body, appraisal, page)
        pages.replace(page, judgement.verdict, reading)
        self.judge.remember(pages, page.id, body, judgement)
        if page.verdict.status is Status.KEPT:
            pages.mark_stale(page.url)
        return judgement.verdict


def _pending(
    transaction: Transaction,
    page: Page,
    response: Response,
    document: Document,
    *,
    is_changed: bool,
) -> Pending | None:
    """What it takes to compare the page with what it was. None if that is sure to show nothing."""
    archive, was, body = transaction.archive, page.verdict.status, _reading(document).body
    is_outdated = body != page.body and is_reread_due(transaction)
    # A delivery date or a phone number may stand in a line that the reader sets aside.
    has_other_asides = page.body.blocks not in (b"", body.blocks) and not is_outdated
    is_legacy = is_unarchived(archive, page, document)
    may_differ = is_changed or has_other_asides or is_legacy
    if not may_differ and was in JUDGED:
        return None
    before, shown = (page.body, page.own.shown) if may_differ else (body, b"")
    pending = Pending(was, was, before, body, shown, response.time)
    pending.is_crawled, pending.is_by_an_older_reader = not response.source, is_outdated
    if is_legacy:
        pending.lost = lines_lost(page, document)
    return pending


def _reading(document: Document | NotReadable | None) -> Reading:
    """Even a page with nothing to judge may have a title, and a footer that names its firm."""
    if not isinstance(document, Document) or document.garbled or document.noindex:
        return Reading()
    body = Body(
        document.title,
        document.text,
        document.headline,
        pack_items(document.items),
        document.published,
        document.kind.value,
        document.packed_blocks,
        document.packed_locations,
    )
    return Reading(body, document.imprint, document.site)
