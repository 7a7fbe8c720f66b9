"""Noticing that an added file is an earlier one under a new name.

A file that has merely been deleted stays searchable, since the archive has its bytes.
"""

import os

from chuisou.extract import Response
from chuisou.ingest.pipeline import Pipeline
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import JUDGED, Status, Transaction, Verdict
from chuisou.urls import path_of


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


def _is_missing(url: str) -> bool:
    return url.startswith("file:") and not os.path.lexists(path_of(url))
