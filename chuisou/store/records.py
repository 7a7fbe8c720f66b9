"""The values that go into the store and come out of it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from itertools import compress
from typing import NamedTuple

from chuisou.extract.blocks import Block, Location, own_blocks, unpack, unpack_locations
from chuisou.extract.headings import own_heading
from chuisou.messages import english
from chuisou.reasons import Reason


class Status(StrEnum):
    """What became of a page."""

    KEPT = "kept"
    OFF_TOPIC = "off-topic"
    DUPLICATE = "duplicate"
    FAILED = "failed"
    SKIPPED = "skipped"
    GONE = "gone"


JUDGED = (Status.KEPT, Status.OFF_TOPIC, Status.DUPLICATE)
"""Verdicts on a page's text, which other settings could change."""
WITH_TEXT = (*JUDGED, Status.GONE)


@dataclass(frozen=True, slots=True)
class Verdict:
    """What became of a page, with the evidence."""

    status: Status
    reason: str = ""
    """A `Reason` or an HTTP status, for counting."""
    detail: str = ""
    cosine: float | None = None
    duplicate_of: str | None = None
    fingerprint: bytes | None = None
    redirects_to: str | None = None

    @classmethod
    def redirect(cls, url: str) -> "Verdict":
        return cls(
            Status.SKIPPED, Reason.REDIRECT, english("leads_to_url", url=url), redirects_to=url
        )

    @property
    def explanation(self) -> str:
        return ": ".join(filter(None, (self.reason, self.detail)))


class Body(NamedTuple):
    """What was read from a page's current response."""

    title: str = ""
    text: str = ""
    headline: str = ""
    items: bytes = b""
    """Hashes of what a list page lists."""
    published: str = ""
    """The date that the page states, as YYYY-MM-DD."""
    kind: str = ""
    blocks: bytes = b""
    """Packed. Empty for plain text."""
    locations: bytes = b""
    """Packed. Where in the text each page, sheet or packed file starts."""


class Reading(NamedTuple):
    """A body, and what is stored beside it for the sake of its whole site."""

    body: Body = Body()
    imprint: str = ""
    site: str = ""


class OwnText(NamedTuple):
    """A web page without its site's template. Each part is empty where the body serves as it is."""

    heading: str = ""
    text: str = ""
    shown: bytes = b""
    """For each of the body's blocks, whether it is part of this text."""


class PictureText(NamedTuple):
    """What was read in the pictures that a web page shows."""

    text: str = ""
    blocks: bytes = b""


@dataclass(frozen=True, slots=True)
class Page:
    """A URL, file or record as the store has it. Times are in seconds since 1970."""

    id: int
    url: str
    verdict: Verdict
    body: Body
    own: OwnText
    pictured: PictureText
    first_seen: float
    last_checked: float
    last_changed: float
    """When its text last changed, or it went or came back."""

    @property
    def has_text(self) -> bool:
        return self.verdict.status in WITH_TEXT

    @property
    def title(self) -> str:
        return self.body.title

    @property
    def text(self) -> str:
        """What is indexed and shown. Its verdict and versions go by the body's."""
        own = self.own.text or self.body.text
        return f"{own}\n{self.pictured.text}" if self.pictured.text else own

    @property
    def heading(self) -> str:
        """What the page is called, without its site's name and keywords."""
        body = self.body
        return self.own.heading or _heading(body.title, body.headline, body.kind)

    @property
    def blocks(self) -> list[Block]:
        """Those of `text`. Empty for plain text."""
        blocks = unpack(self.body.blocks)
        own = compress(blocks, self.own.shown) if self.own.shown else own_blocks(blocks)
        return [*own, *unpack(self.pictured.blocks)]

    @property
    def full_title(self) -> str:
        """The title after the headline, if that says something more."""
        title, headline = self.body.title, self.body.headline
        return title if headline in title else " - ".join(filter(None, (headline, title)))


class Listing(NamedTuple):
    """As much of a `Page` as a hit shows, at a third of the cost."""

    key: int
    url: str
    cosine: float | None
    title: str
    headline: str
    published: str
    kind: str
    own_heading: str | None
    text: str = ""
    locations: bytes | None = None

    @property
    def heading(self) -> str:
        return self.own_heading or _heading(self.title, self.headline, self.kind)


def _heading(title: str, headline: str, kind: str) -> str:
    is_web_page = headline or kind
    return own_heading(title, headline) if is_web_page else title


def location_at(locations: bytes, offset: int) -> Location:
    """The page or sheet that holds this place in the text."""
    starts = unpack_locations(locations)
    return next((location for start, location in reversed(starts) if start <= offset), Location())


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
    score: float = 0
    parent_cosine: float = 0
    depth: int = 0
    redirects: int = 0
    idle: int = 0
    """How many pages in a row led here without adding anything."""
    parent: int | None = None
    anchor: str = ""
    id: int = 0
