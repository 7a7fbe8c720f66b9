"""Passing local files through the pipeline."""

from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path

from chuisou.extract import Content, NotReadable
from chuisou.extract.sources import Entry, read_file
from chuisou.pipeline import Pipeline, verdict_on
from chuisou.progress import Tally
from chuisou.store import Pages, Status, Store, Verdict
from chuisou.urls import host_of

_PAGES_PER_COMMIT = 200


def import_files(
    files: Iterable[Path],
    store: Store,
    pipeline: Pipeline,
    is_blocked: Callable[[str], bool],
    tally: Tally,
) -> None:
    seen: dict[str, int] = {}

    def record(pages: Pages, entry: Entry) -> Verdict:
        url, content, place, _ = entry
        if is_blocked(host_of(url)):
            return pipeline.reject(pages, url, Verdict(Status.SKIPPED, "site removed"))
        if isinstance(content, NotReadable):
            return pipeline.reject(pages, url, verdict_on(content))
        if seen.setdefault(url, _digest(content)) != _digest(content):
            detail = f"another text in this run is also named {url}"
            return pipeline.reject(
                pages, f"{url} ({place})", Verdict(Status.FAILED, "repeated id", detail)
            )
        return pipeline.record(pages, url, content)

    entries = chain.from_iterable(map(read_file, files))
    for first in entries:
        with store.transaction() as transaction:
            for entry in chain([first], islice(entries, _PAGES_PER_COMMIT - 1)):
                tally.count_read(record(transaction.pages, entry), entry.place)


def _digest(content: Content) -> int:
    return hash((content.title, content.text))
