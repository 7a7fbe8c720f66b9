"""The values that go into the store and come out of it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple


class Status(StrEnum):
    KEPT = "kept"
    OFF_TOPIC = "off-topic"
    DUPLICATE = "duplicate"
    FAILED = "failed"
    SKIPPED = "skipped"


JUDGED = (Status.KEPT, Status.OFF_TOPIC, Status.DUPLICATE)
"""Verdicts on a page's text, which other settings could change."""


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    reason: str = ""
    """One of a few fixed phrases, for counting."""
    detail: str = ""
    cosine: float | None = None
    duplicate_of: str | None = None
    fingerprint: bytes | None = None

    @property
    def explanation(self) -> str:
        return ": ".join(filter(None, (self.reason, self.detail)))


class Validators(NamedTuple):
    """What a conditional request quotes."""

    etag: str | None = None
    last_modified: str | None = None


class Body(NamedTuple):
    """What is kept of a page, so that it can be judged again without a fetch."""

    title: str = ""
    text: str = ""
    headline: str = ""
    items: bytes = b""
    """Hashes of what a list page lists."""
    published: str = ""
    """The date that the page states, as YYYY-MM-DD."""


@dataclass(frozen=True, slots=True)
class Page:
    id: int
    url: str
    verdict: Verdict
    body: Body
    validators: Validators

    @property
    def title(self) -> str:
        return self.body.title

    @property
    def text(self) -> str:
        return self.body.text

    @property
    def full_title(self) -> str:
        """The title after the headline, if that says something more."""
        title, headline = self.body.title, self.body.headline
        return title if headline in title else " - ".join(filter(None, (headline, title)))


class State(IntEnum):
    QUEUED = 0
    DONE = 1
    HELD = 2
    """Failed for now, or outside this run's scope. The next run queues it again."""
    REVISIT = 3


class QueuedLink(NamedTuple):
    url: str
    host: str
    pattern: str
    """Links of one host and pattern form a queue, whose pages tend to be alike."""
    priority: float = 0
    promise: float = 0
    parent_cosine: float = 0
    depth: int = 0
    redirects: int = 0
    idle: int = 0
    """How many pages in a row led here without adding anything."""
    parent: int | None = None
    anchor: str = ""
    id: int = 0
