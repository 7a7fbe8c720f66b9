"""Handing a crawl's results to the pipeline."""

from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.results import Problem, Success
from chuisou.crawler.frontier.schedule import Host
from chuisou.ingest.judge import Appraisal
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.stats import RunStats
from chuisou.store import QueuedLink, Transaction, Verdict


class Recorder:
    """Takes each response at its word. A refresh has one that does not.

    A verdict of None means that there is none to count yet.
    """

    def __init__(self, pipeline: Pipeline, stats: RunStats) -> None:
        self._pipeline = pipeline
        self._stats = stats

    def conditions(self, transaction: Transaction, url: str) -> dict[str, str]:
        """The headers that make a request conditional."""
        return {}

    def accepts(self, transaction: Transaction, link: QueuedLink, success: Success) -> bool:
        """False for a page that is left to a later crawl."""
        return True

    def record_page(
        self,
        transaction: Transaction,
        request: Request,
        success: Success,
        appraisal: Appraisal | None,
    ) -> Verdict | None:
        recorded = self._pipeline.record(transaction, success.response, success.document, appraisal)
        self._stats.replaced += recorded.is_replacement
        self._stats.warn(success.response.url, success.document)
        return recorded.verdict

    def record_problem(
        self, transaction: Transaction, url: str, problem: Problem
    ) -> Verdict | None:
        note = self._pipeline.withdraw if problem.is_final else self._pipeline.reject
        return note(transaction, url, problem.verdict, problem.response)

    def finish_host(self, transaction: Transaction, host: Host) -> None:
        """The host has no request left or under way. This may give it another."""
