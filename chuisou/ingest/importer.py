"""Passing local files through the pipeline."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from chuisou.extract import Document, NotReadable
from chuisou.extract.sources import Entry, file_url, read_file
from chuisou.extract.worker import Extractor
from chuisou.ingest.pipeline import Appraisal, Pipeline, verdict_on
from chuisou.ingest.stats import RunStats
from chuisou.store import Pages, Status, Store, Verdict
from chuisou.urls import host_of

_PAGES_PER_COMMIT = 500
_CHARACTERS_PER_COMMIT = 1_000_000
_SECONDS_PER_COMMIT = 1


def import_files(
    files: Sequence[Path],
    store: Store,
    pipeline: Pipeline,
    is_blocked: Callable[[str], bool],
    stats: RunStats,
) -> None:
    seen: dict[str, int] = {}
    failed: set[str] = set()

    def record(pages: Pages, source: str, entry: Entry, appraisal: Appraisal | None) -> Verdict:
        url, content = entry.url, entry.content
        if is_blocked(host_of(url)):
            return pipeline.reject(pages, url, Verdict(Status.SKIPPED, "site removed"))
        if isinstance(content, NotReadable):
            verdict = pipeline.reject(pages, url, verdict_on(content))
        elif seen.setdefault(url, _digest(content)) != _digest(content):
            detail = f"another text in this run is also named {url}"
            url = source + entry.fragment
            verdict = pipeline.reject(pages, url, Verdict(Status.FAILED, "repeated id", detail))
        else:
            verdict = pipeline.record(pages, url, content, appraisal=appraisal)
        if verdict.status is Status.FAILED:
            failed.add(url)
        return verdict

    sources = {file_url(file): file for file in files}
    for batch in _batches(_entries(sources)):
        texts = [
            (each.url, each.content) for _, each in batch if isinstance(each.content, Document)
        ]
        appraisals = iter(pipeline.appraise(texts))
        with store.writing() as transaction:
            for source, entry in batch:
                appraisal = next(appraisals) if isinstance(entry.content, Document) else None
                stats.count_read(record(transaction.pages, source, entry, appraisal), entry.place)
    with store.writing() as transaction:  # Lines that were mended since an earlier run.
        transaction.pages.forget_failures(
            lambda url: url not in failed and url.partition("#")[0] in sources
        )


def _entries(sources: Mapping[str, Path]) -> Iterator[tuple[str, Entry]]:
    with closing(Extractor()) as extract:
        for source, file in sources.items():
            yield from ((source, entry) for entry in read_file(file, extract))


def _batches(entries: Iterable[tuple[str, Entry]]) -> Iterator[list[tuple[str, Entry]]]:
    """Files are read between transactions, so that no other writer waits for a slow one."""
    batch, characters, started = [], 0, time.monotonic()
    for source, entry in entries:
        batch.append((source, entry))
        characters += len(entry.content.text) if isinstance(entry.content, Document) else 0
        is_full = len(batch) == _PAGES_PER_COMMIT or characters > _CHARACTERS_PER_COMMIT
        if is_full or time.monotonic() > started + _SECONDS_PER_COMMIT:
            yield batch
            batch, characters, started = [], 0, time.monotonic()
    yield batch


def _digest(content: Document) -> int:
    return hash((content.title, content.text))
