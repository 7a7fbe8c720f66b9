"""Passing local files through the pipeline."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from chuisou.extract import Document, NotReadable
from chuisou.extract.entry import Entry
from chuisou.ingest.judge import Appraisal
from chuisou.ingest.moved_files import MovedFiles, hide_deleted
from chuisou.ingest.pictures.files import PictureFiles
from chuisou.ingest.pipeline import Pipeline
from chuisou.ingest.stats import RunStats
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import Status, Store, Transaction, Verdict
from chuisou.urls import file_url, host_of

_PAGES_PER_COMMIT = 2000
_BYTES_PER_COMMIT = 3_000_000
_SECONDS_PER_COMMIT = 1
_APPRAISED_AT_ONCE = 200


class Importer:
    """One run of `add`. A bad file or line is counted, and the run goes on."""

    def __init__(
        self, pipeline: Pipeline, is_blocked: Callable[[str], bool], stats: RunStats
    ) -> None:
        self._pipeline, self._is_blocked, self._stats = pipeline, is_blocked, stats
        self._moved_files = MovedFiles(pipeline)
        self._seen: dict[str, int] = {}
        self._failed: set[str] = set()

    def run(
        self, named: Sequence[Path], files: Sequence[Path], store: Store, pictures: PictureFiles
    ) -> None:
        """`files` are those that were found among the `named` files and folders."""
        judge, met = self._pipeline.judge, set[str]()
        with store.reading() as transaction:
            judge.recall(transaction.pages)
        rounds = map(pictures.entries, pictures.rounds(files))
        with ThreadPoolExecutor(1) as helper:
            for batch in chain.from_iterable(map(_batches, rounds)):
                met.update(entry.url for _, entry in batch if entry.url.startswith("file:"))
                self._store(batch, store, helper)
        with store.reading() as transaction:
            judge.share(transaction.pages)
        sources = set(map(file_url, files))
        with store.writing() as transaction:
            hide_deleted(transaction, self._pipeline, named, met)
            # Lines that were mended since an earlier run.
            for key in transaction.pages.forget_failures(
                lambda url: url not in self._failed and url.partition("#")[0] in sources
            ):
                transaction.archive.delete(key)

    def _store(self, batch: list[tuple[str, Entry]], store: Store, helper: Executor) -> None:
        """The helper appraises its texts ahead, in kernels that leave this thread free to store."""
        texts = [(it.url, it.document) for _, it in batch if isinstance(it.document, Document)]
        first, *rest = [
            texts[at : at + _APPRAISED_AT_ONCE]
            for at in range(0, len(texts) or 1, _APPRAISED_AT_ONCE)
        ]
        with store.reading() as transaction:
            appraise = self._pipeline.judge.appraiser(transaction.pages)
            # Kernels are compiled in their first call, and Ctrl-C stops only this thread.
            appraisals = chain(appraise(first), chain.from_iterable(helper.map(appraise, rest)))
            packed = transaction.archive.pack(filter(None, (it.response for _, it in batch)))
        with store.writing() as transaction:
            transaction.pages.expect([entry.url for _, entry in batch])
            transaction.archive.expect(packed)
            for source, entry in batch:
                appraisal = next(appraisals) if isinstance(entry.document, Document) else None
                verdict = self._record(transaction, source, entry, appraisal)
                self._stats.count_added(verdict, entry.place)
                self._stats.warn(entry.place, entry.document)

    def _record(
        self, transaction: Transaction, source: str, entry: Entry, appraisal: Appraisal | None
    ) -> Verdict:
        pipeline, url, document, response = (
            self._pipeline,
            entry.url,
            entry.document,
            entry.response,
        )
        if self._is_blocked(host_of(url)):
            return pipeline.reject(transaction, url, Verdict(Status.SKIPPED, Reason.SITE_REMOVED))
        if entry.is_dated and response and (page := transaction.pages.find(url)):
            if transaction.archive.holds(page.id, response):  # Or its versions would double.
                return page.verdict
            if response.time > page.last_checked:
                self._seen.pop(url, None)  # A later visit to a page is no clash of names.
        if entry.is_setback or isinstance(document, NotReadable) or response is None:
            verdict = pipeline.refusal(document) or Verdict(Status.SKIPPED, Reason.NOTICE)
            pipeline.reject(transaction, url, verdict, response)
        elif self._seen.setdefault(url, _digest(document)) != _digest(document):
            detail, url = english("another_text_has_this_name", url=url), source + entry.fragment
            verdict = Verdict(Status.FAILED, Reason.REPEATED_ID, detail)
            pipeline.reject(transaction, url, verdict)
        else:
            verdict, is_replacement = pipeline.record(transaction, response, document, appraisal)
            self._stats.replaced += is_replacement
            verdict = self._moved_files.take_over(transaction, response, verdict)
        if entry.is_gone and (page := transaction.pages.find(url)) and page.has_text:
            verdict = pipeline.hide(transaction, page, Verdict(Status.GONE, verdict.reason))
        if verdict.status is Status.FAILED:
            self._failed.add(url)
        return verdict


def _batches(entries: Iterable[tuple[str, Entry]]) -> Iterator[list[tuple[str, Entry]]]:
    """Files are read between transactions, so that no other writer waits for a slow one."""
    batch, size, started = [], 0, time.monotonic()
    for source, entry in entries:
        batch.append((source, entry))
        size += len(entry.response.body) if entry.response else 0
        is_full = len(batch) == _PAGES_PER_COMMIT or size > _BYTES_PER_COMMIT
        if is_full or time.monotonic() > started + _SECONDS_PER_COMMIT:
            yield batch
            batch, size, started = [], 0, time.monotonic()
    yield batch


def _digest(document: Document) -> int:
    return hash((document.title, document.text))
