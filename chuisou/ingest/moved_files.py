"""Noticing that an earlier file has a new name, or has been deleted."""

from collections.abc import Iterable, Set
from pathlib import Path

from chuisou.extract import Response
from chuisou.files import stamp
from chuisou.ingest.pipeline import Pipeline
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import JUDGED, Status, Transaction, Verdict
from chuisou.urls import file_url, path_of


class MovedFiles:
    """For one run, in which each text's other files are looked for once."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._bodies: set[int] = set()
        self._originals: set[str] = set()

    def take_over(self, transaction: Transaction, response: Response, verdict: Verdict) -> Verdict:
        """Hide the files that had this one's text and are no more. Returns its verdict then."""
        if response.url.partition("#")[0] != response.source:
            return verdict
        pages, alike = transaction.pages, []
        if (body := hash(response.body)) not in self._bodies:
            self._bodies.add(body)
            alike += transaction.archive.pages_with_body(response.body)
        if (url := verdict.duplicate_of) and url not in self._originals:
            self._originals.add(url)
            alike += [*(page.id for page in [pages.find(url)] if page), *pages.copies(url)]
        moved = [
            page
            for page in pages.get(sorted(set(alike)))
            if page.verdict.status in JUDGED and _is_missing(page.url)
        ]
        if not moved:
            return verdict
        for page in moved:
            why = Verdict(Status.GONE, Reason.FILE_MOVED, english("leads_to_url", url=response.url))
            self._pipeline.hide(transaction, page, why)
        self._pipeline.judge_copies(pages)
        return live.verdict if (live := pages.find(response.url)) else verdict


def hide_deleted(
    transaction: Transaction, pipeline: Pipeline, named: Iterable[Path], met: Set[str]
) -> None:
    """What the named folders and zip files no longer hold. `met` are the URLs that the run read."""
    packs = {url.partition("#")[0] for url in met if "#" in url} - met  # A broken one is in `met`.
    folders = tuple(f"{file_url(path).rstrip('/')}/" for path in named if path.is_dir())
    if not (packs or folders):
        return
    keys = [
        key
        for url, key in transaction.pages.named_from("file:").items()
        if url not in met
        and (url.partition("#")[0] in packs or (url.startswith(folders) and _is_missing(url)))
    ]
    for page in transaction.pages.get(keys):
        if page.verdict.status in JUDGED:
            pipeline.hide(transaction, page, Verdict(Status.GONE, Reason.FILE_DELETED))


def _is_missing(url: str) -> bool:
    """A file that cannot be looked at, as in a locked folder, may well be there."""
    try:
        return url.startswith("file:") and not stamp(path_of(url))
    except OSError:
        return False
