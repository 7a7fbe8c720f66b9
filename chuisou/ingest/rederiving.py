"""Deriving each page again: its verdict from its text, and if need be that from the archive."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing

from chuisou.extract import Document, NotReadable, Response
from chuisou.extract.worker_client import ReaderProcess
from chuisou.ingest.pictures.scans import with_scans
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.reader_version import note_all_reread
from chuisou.ingest.stats import RunStats
from chuisou.store import JUDGED, Page, Transaction, Verdict

_READ_AHEAD = 16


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
    with closing(ReaderProcess()) as reader:
        for page, document in _documents(transaction, reader):
            if document is not None:
                verdict = pipeline.rederive(pages, page, document)
                stats.count_read(verdict, page.url)
                if isinstance(document, Document):
                    on_document(page.url, verdict, document)
            elif page.verdict.status in JUDGED:
                stats.count_read(pipeline.judge_again(pages, page))
        _reread_versions(transaction, pipeline, reader)
    note_all_reread(transaction)


def _documents(
    transaction: Transaction, reader: ReaderProcess
) -> Iterator[tuple[Page, Document | NotReadable | None]]:
    """The reader works ahead, on another core."""
    ahead: deque[tuple[Page, Response | None, Future[Document | NotReadable] | None]] = deque()

    def drain(until: int) -> Iterator[tuple[Page, Document | NotReadable | None]]:
        while len(ahead) > until:
            page, response, reading = ahead.popleft()
            yield (
                page,
                with_scans(transaction, response, reading.result())
                if response and reading
                else None,
            )

    for page in transaction.pages.get(transaction.pages.ids()):
        response = transaction.archive.get(page.id)
        reading = reader.submit(response) if response and response.is_success else None
        ahead.append((page, response, reading))
        yield from drain(_READ_AHEAD)
    yield from drain(0)


def _reread_versions(transaction: Transaction, pipeline: Pipeline, reader: ReaderProcess) -> None:
    history = transaction.history
    for key in history.pages():
        for number in history.numbers(key):
            response = transaction.archive.get(key, number)
            document = response and with_scans(
                transaction, response, reader.submit(response).result()
            )
            if isinstance(document, Document) and not pipeline.refusal(document):
                history.rewrite(key, number, document.title, document.text)
