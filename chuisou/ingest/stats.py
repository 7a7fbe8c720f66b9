"""Counting the verdicts of one run."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from chuisou.extract import Document, NotReadable
from chuisou.messages import Message
from chuisou.store import Status, Verdict

LISTED_CHANGES = 5
LISTED_FAILURES = 10
LISTED_SKIPS = 20

_LOG = logging.getLogger("chuisou")


@dataclass
class RunStats:
    """The counts of one run. It updates them as it goes, so another thread can show them."""

    fetched: int = 0
    unchanged: int = 0
    replaced: int = 0
    """Pages that had another text, which is now an earlier version."""
    added: int = 0
    changed: int = 0
    gone: int = 0
    """These three count what `Workspace.changes` lists. They are set when the run ends."""
    first_changes: list[tuple[str, str, str]] = field(default_factory=list)
    """The kind, heading and URL of each."""
    uncompared: int = 0
    """Pages that differ, and wait until the refresh has seen the rest of their site."""
    had_pages: bool = False
    """Otherwise this was the first run, in which all is new."""
    pictures_seen: int = 0
    """Pictures and scanned pages that OCR has dealt with, those that it passed over included."""
    pictures_passed_over: int = 0
    pictures_left: int = 0
    pictures_to_fetch: int = 0
    sites_down: list[str] = field(default_factory=list)
    statuses: Counter[Status] = field(default_factory=Counter)
    failures: dict[str, Verdict] = field(default_factory=dict)
    """The first few, by where they happened."""
    skips: dict[str, Verdict] = field(default_factory=dict)
    """The first few of the files or records that were added and skipped."""
    off_topic: dict[str, Verdict] = field(default_factory=dict)
    """The first few of those that were added and left out for their cosine."""
    notes: list[str] = field(default_factory=list)
    """What the user should know when the run ends."""
    announce: Callable[[str], object] = field(default=_LOG.warning, repr=False)
    """Is told what the user should know at once."""
    _warnings: int = field(default=0, repr=False)

    def count(self, verdict: Verdict, place: str = "") -> None:
        self.statuses[verdict.status] += 1
        if verdict.status is Status.FAILED and len(self.failures) < LISTED_FAILURES:
            self.failures[place] = verdict

    def count_read(self, verdict: Verdict, place: str = "") -> None:
        """For a page that took no request."""
        self.fetched += 1
        self.count(verdict, place)

    def count_added(self, verdict: Verdict, place: str) -> None:
        """A crawl skips much as a matter of course, but whoever adds a file expects to find it."""
        self.count_read(verdict, place)
        listed = {Status.SKIPPED: self.skips, Status.OFF_TOPIC: self.off_topic}.get(verdict.status)
        if listed is not None and len(listed) < LISTED_SKIPS:
            listed[place] = verdict

    def warn(self, place: str, document: Document | NotReadable) -> None:
        """Pass on what a reader had to leave out of a page."""
        for warning in document.warnings if isinstance(document, Document) else ():
            self._warnings += 1
            if self._warnings <= LISTED_FAILURES:
                self.notes.append(Message("warning_for_place", where=place, why=warning))
            elif self._warnings == LISTED_FAILURES + 1:
                self.notes.append(Message("more_such_warnings"))

    def retract_failure(self, place: str) -> None:
        self.statuses[Status.FAILED] -= 1
        self.failures.pop(place, None)

    @property
    def failed(self) -> int:
        return self.statuses[Status.FAILED]

    @property
    def skipped(self) -> int:
        return self.statuses[Status.SKIPPED]

    @property
    def harvest_rate(self) -> float:
        """Kept pages for each one fetched."""
        return self.statuses[Status.KEPT] / max(self.fetched, 1)
