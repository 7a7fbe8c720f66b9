"""What passes between a crawl and whatever does its fetching."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from chuisou.extract import Document, NotReadable
from chuisou.store import QueuedLink, Validators


@dataclass(frozen=True, slots=True)
class Request:
    link: QueuedLink
    url: str
    """The link's own, unless this is for its robots.txt or follows a redirect in place."""
    is_robots: bool = False
    attempt: int = 0
    hops: int = 0
    is_return: bool = False
    """A chain of redirects has led back to this link, where it began."""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: bytes
    headers: Mapping[str, list[str]]
    """By lower-case name, with the values read as Latin-1."""
    content: Document | NotReadable | None = None
    """What the body holds, if it is a page's."""

    def header(self, name: str) -> str:
        return self.headers.get(name, [""])[0]

    @property
    def validators(self) -> Validators:
        values = (self.header("etag"), self.header("last-modified"))
        return Validators(*(v if v and v.isascii() and v.isprintable() else None for v in values))


class FetchError(Exception):
    """No response came."""

    def __init__(self, reason: str, detail: str = "", *, retry: bool = False) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail
        self.retry = retry
        """Whether it is worth trying again within this run."""
