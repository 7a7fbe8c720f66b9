"""Deriving each page again: its verdict from its text, and if need be that from the archive."""

from collections.abc import Callable, Iterator

from chuisou.extract import Document, NotReadable, Response
from chuisou.extract.reading_ahead import Job, read_ahead
from chuisou.ingest.pictures.scans import with_scans
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.reader_version import note_all_reread
from chuisou.ingest.stats import RunStats
from chuisou.store import JUDGED, Page, Transaction, Verdict


def judge_all(transaction: Transaction, pipeline: Pipeline, stats: RunStats) -> None:
    """In order of first fetch."""
    pages = transaction.pages
    pipeline.judge.forget(pages)
    for page in pages.get(pages.ids(JUDGED)):
        stats.count_read(pipeline.judge_again(pages, page))


def reread_all(
    transaction: Transaction,
    pipeline: Pipeline,
    stats: RunStats,
    on_document: Callable[[str, Verdict, Document], None],
) -> None:
    """As `judge_all`, from the archived responses. A page with none keeps its text."""
    pages = transaction.pages
    pipeline.judge.forget(pages)
    for page, document in _documents(transaction):
        if document is not None:
            verdict = pipeline.rederive(pages, page, document)
            stats.count_read(verdict, page.url)
            if isinstance(document, Document):
                on_document(page.url, verdict, document)
        elif page.verdict.status in JUDGED:
            stats.count_read(pipeline.judge_again(pages, page))
    _reread_versions(transaction, pipeline)
    note_all_reread(transaction)


def _documents(transaction: Transaction) -> Iterator[tuple[Page, Document | NotReadable | None]]:
    def jobs() -> Iterator[Job[tuple[Page, Response | None]]]:
        for page in transaction.pages.get(transaction.pages.ids()):
            response = transaction.archive.get(page.id)
            yield Job((page, response), response, bool(response and response.is_success))

    for (page, response), document in read_ahead(jobs()):
        yield page, with_scans(transaction, response, document) if response and document else None


def _reread_versions(transaction: Transaction, pipeline: Pipeline) -> None:
    history = transaction.history
    jobs = (
        Job((key, number, response), response)
        for key in history.pages()
        for number in history.numbers(key)
        if (response := transaction.archive.get(key, number))
    )
    for (key, number, response), read in read_ahead(jobs):
        document = read and with_scans(transaction, response, read)
        if isinstance(document, Document) and not pipeline.refusal(document):
            history.rewrite(key, number, document.title, document.text)
