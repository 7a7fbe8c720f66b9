"""What passes between a crawl and whatever does its fetching."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from chuisou.store import QueuedLink


@dataclass(frozen=True, slots=True)
class Request:
    link: QueuedLink
    url: str
    """The link's own, unless this is for its robots.txt or follows a redirect in place."""
    is_robots: bool = False
    is_probe: bool = False
    """It asks again for a page, only to learn whether its site still answers."""
    is_health_check: bool = False
    """The same, after a run of failures. Nothing of the response is stored."""
    attempt: int = 0
    hops: int = 0
    is_return: bool = False
    """A chain of redirects has led back to this link, where it began."""
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_counted(self) -> bool:
        """In the budget and the statistics."""
        return not (self.is_robots or self.is_probe or self.is_health_check)


class FetchError(Exception):
    """No response came."""

    def __init__(self, reason: str, detail: str = "", *, retry: bool = False) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail
        self.retry = retry
        """Whether it is worth trying again within this run."""
