"""What a workspace can say about itself and about one page."""

from dataclasses import dataclass
from pathlib import Path

from chuisou.errors import InputError
from chuisou.store import JUDGED, Page, QueuedLink, Status, Transaction
from chuisou.store.statistics import HostCount, ReasonCount
from chuisou.topic import Relevance
from chuisou.urls import absolute, canonical
from chuisou.workspace.rules import Rules

_LONGEST_TRAIL = 50


@dataclass(frozen=True, slots=True)
class Overview:
    reasons: list[ReasonCount]
    hosts: list[HostCount]
    queued: int
    store_bytes: int
    index_bytes: int

    def count(self, status: Status) -> int:
        return sum(row.pages for row in self.reasons if row.status is status)


@dataclass(frozen=True, slots=True)
class Explanation:
    url: str
    page: Page | None
    """None for a link that is still queued."""
    relevance: Relevance | None
    """Under today's settings, which the stored verdict may predate."""
    threshold: float
    trail: list[QueuedLink]
    """The link to it first, and a seed last."""
    copies: list[str]


def explain(transaction: Transaction, name: str, rules: Rules) -> Explanation:
    from chuisou.extract.content import visible
    from chuisou.extract.sources import file_url

    pages = transaction.pages
    web_address = absolute(name)
    for url in (visible(name), canonical(web_address) if web_address else file_url(Path(name))):
        page, trail = pages.find(url), transaction.frontier.trail(url, _LONGEST_TRAIL)
        if page or trail:
            has_text = page is not None and page.verdict.status in JUDGED
            relevance = rules.scorer().read(page.title, page.text) if page and has_text else None
            copies = [copy.url for copy in pages.get(pages.copies(url))]
            return Explanation(url, page, relevance, rules.threshold, trail, copies)
    raise InputError(
        f"This workspace has never seen {visible(name)}. `chuisou export --all` lists what it has."
    )
