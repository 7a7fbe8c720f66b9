"""What can be done for responses before the writers' lock is taken, for which others wait."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.results import Result, Success
from chuisou.crawler.frontier.queue import Leads, Queue
from chuisou.extract import Document
from chuisou.ingest.judge import Appraisal
from chuisou.ingest.pictures.scans import with_scans
from chuisou.ingest.pipeline import Pipeline
from chuisou.store import Pages, Transaction


class Arrival(NamedTuple):
    request: Request
    result: Result
    appraisal: Appraisal | None = None
    leads: Leads = Leads(())


class Arrivals:
    """Results that are stored together: scored, compared and compressed from a snapshot.

    Nothing is decided by it. What another writer outdates meanwhile is done again under the lock.
    """

    def __init__(
        self,
        snapshot: Transaction,
        pipeline: Pipeline,
        queue: Queue,
        results: Sequence[tuple[Request, Result]],
    ) -> None:
        self._pipeline, self._queue = pipeline, queue
        responses = [
            result.response
            for request, result in results
            if isinstance(result, Success) and _is_for_a_page(request)
        ]
        self._urls = [request.link.url for request, _ in results]
        pipeline.judge.share(snapshot.pages)
        snapshot.pages.expect(self._urls)
        self._arrivals = [self._prepare(snapshot.pages, *each) for each in results]
        self._packed = snapshot.archive.pack(responses)

    def ready(self, transaction: Transaction) -> Iterator[Arrival]:
        """Record each in this transaction before taking the next."""
        transaction.pages.expect(self._urls)
        transaction.archive.expect(self._packed)
        transaction.frontier.expect([link.url for it in self._arrivals for link in it.leads.fresh])
        for arrival in self._arrivals:
            if isinstance(result := arrival.result, Success):
                document = with_scans(transaction, result.response, result.document)
                if document is not result.document:
                    result = replace(result, document=document)
                    arrival = self._prepare(transaction.pages, arrival.request, result)
            yield arrival

    def _prepare(self, pages: Pages, request: Request, result: Result) -> Arrival:
        if not (isinstance(result, Success) and _is_for_a_page(request)):
            return Arrival(request, result)
        if not isinstance(document := result.document, Document):
            return Arrival(request, result)
        appraisal = self._appraise(pages, result.response.url, document)
        leads = self._queue.read(request.link, document.links, appraisal.cosine if appraisal else 1)
        return Arrival(request, result, appraisal, leads)

    def _appraise(self, pages: Pages, url: str, document: Document) -> Appraisal | None:
        """None if it has no text to judge, or is likely to keep the verdict that it has."""
        earlier, judge = pages.find(url), self._pipeline.judge
        if self._pipeline.refusal(document) or (earlier and earlier.body.text == document.text):
            return None
        (appraisal,) = judge.appraise([(url, document)])
        return appraisal if earlier else judge.compare_ahead(pages, appraisal)


def _is_for_a_page(request: Request) -> bool:
    return not (request.is_robots or request.is_health_check)
