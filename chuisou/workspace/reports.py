"""What a workspace can say about itself and about one page."""

from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass

from chuisou.errors import InputError, UnavailableError
from chuisou.extract.document import visible
from chuisou.messages import Message
from chuisou.store import Page, QueuedLink, State, Status, Transaction
from chuisou.store.archive import ArchiveSize
from chuisou.store.history import Version
from chuisou.store.setbacks import Setback
from chuisou.store.statistics import Bucket, HostCount, ReasonCount, Statistics
from chuisou.topic import Relevance
from chuisou.urls import absolute, belongs_to, canonical, page_name, typed_file
from chuisou.workspace.contents import Contents
from chuisou.workspace.rules import Rules

WHOOSH_PAGES = 500_000

_WHOOSH_BYTES = 1_500_000_000
_TERMS_SHOWN = 10
_LONGEST_TRAIL = 50
_BUCKETS = 60
_PAGES_LISTED = 10
_BINS_PER_DOUBLING, _DOUBLINGS = 3, 5
_USUAL_R = 0.01


@dataclass(frozen=True, slots=True)
class Overview:
    """Counts and sizes for a whole workspace."""

    reasons: list[ReasonCount]
    hosts: list[HostCount]
    fetched: int
    """The pages, less those that were never requested, as when robots.txt forbids it."""
    queued: int
    store_bytes: int
    index_bytes: int | None
    """None while its server does not answer."""

    @property
    def pages(self) -> int:
        return sum(row.pages for row in self.reasons)

    @property
    def outgrows_whoosh(self) -> bool:
        return self.count(Status.KEPT) > WHOOSH_PAGES or (self.index_bytes or 0) > _WHOOSH_BYTES

    def count(self, status: Status) -> int:
        return sum(row.pages for row in self.reasons if row.status is status)


@dataclass(frozen=True, slots=True)
class Bin:
    """The pages from one cosine up to the next bin's. Copies are not counted."""

    least_cosine: float
    """Where it starts. The first starts at 0, and r starts one."""
    pages: int
    """How many lie in it."""
    would_keep: int
    """How many pages `least_cosine` would keep as r, before new copies are found among them."""


@dataclass(frozen=True, slots=True)
class Course:
    """How a crawl has gone, and how its pages lie around r."""

    threshold: float
    harvest: list[Bucket]
    histogram: list[Bin]
    just_below: list[Page]
    just_above: list[Page]
    """These two start nearest to r."""
    copies: list[Page]
    """The latest to be found."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why one page has its verdict, and how the crawl reached it."""

    url: str
    page: Page | None
    """None for a link that is still queued."""
    relevance: Relevance | None
    """Under today's settings, which the stored verdict may predate."""
    threshold: float
    trail: list[QueuedLink]
    """The link to it first, and a seed last."""
    copies: list[str]
    setback: Setback | None
    """Why its latest check gave no text, if it did not."""

    @property
    def terms(self) -> list[tuple[str, float]]:
        """Those that weigh most, for the page or against it, with what each adds to the cosine."""
        return sorted(self._by_weight()[:_TERMS_SHOWN], key=lambda share: -share[1])

    @property
    def other_terms(self) -> int:
        return len(self._by_weight()[_TERMS_SHOWN:])

    @property
    def other_share(self) -> float:
        """What those add together."""
        return sum(share for _, share in self._by_weight()[_TERMS_SHOWN:])

    @property
    def total_share(self) -> float:
        """What all terms add. That is the cosine, except that a cosine is never below 0."""
        return sum(share for _, share in self._by_weight())

    def _by_weight(self) -> list[tuple[str, float]]:
        shares = self.relevance.shares.items() if self.relevance else ()
        return sorted(shares, key=lambda share: -abs(share[1]))


@dataclass(frozen=True, slots=True)
class PageHistory:
    """A page as it is, and its earlier texts from the oldest on."""

    page: Page
    versions: list[Version]


@dataclass(frozen=True, slots=True)
class Holdings:
    """What the archive and the history hold. Counting it reads a row for each response."""

    archive: ArchiveSize
    versions: int
    unarchived: int
    """Pages that were stored before the archive, and have not been fetched or added since."""
    failing: int


def holdings(transaction: Transaction) -> Holdings:
    return Holdings(
        transaction.archive.size(),
        transaction.history.count(),
        transaction.statistics.unarchived(),
        transaction.setbacks.count(),
    )


def cosine_text(cosine: float, threshold: float) -> str:
    """To four places, or as many more as it takes to stay on its own side of r."""
    texts = (f"{cosine:.{places}f}" for places in range(4, 18))
    faithful = (text for text in texts if (float(text) >= threshold) == (cosine >= threshold))
    return next(faithful, repr(cosine))


def overview(contents: Contents) -> Overview:
    index_bytes = None
    with suppress(UnavailableError):
        index_bytes = contents.index.size()
    with contents.store.reading() as transaction:
        counts = transaction.statistics
        queued = transaction.frontier.count(State.QUEUED, State.HELD)
        return Overview(
            counts.reasons(),
            counts.hosts(),
            counts.fetched(),
            queued,
            contents.store.size(),
            index_bytes,
        )


def course(transaction: Transaction, threshold: float, kept_sites: Set[str]) -> Course:
    counts = transaction.statistics
    listed = *counts.beside(threshold, _PAGES_LISTED), counts.latest_copies(_PAGES_LISTED)
    below, above, copies = (list(transaction.pages.get(keys)) for keys in listed)
    histogram = _histogram(counts, threshold, kept_sites)
    return Course(threshold, counts.harvest(_BUCKETS), histogram, below, above, copies)


def _histogram(counts: Statistics, threshold: float, kept_sites: Set[str]) -> list[Bin]:
    """Cosines spread over orders of magnitude, so the bins widen by a constant factor.

    Their edges are rounded, so that each can be typed as r and then keeps what its bin says.
    """
    reach, middle = _BINS_PER_DOUBLING * _DOUBLINGS, threshold or _USUAL_R
    steps = (step / _BINS_PER_DOUBLING for step in range(-reach, reach + 1))
    rounded = (float(f"{middle * 2**step:.2g}") if step else middle for step in steps)
    edges = [0.0, *(edge for edge in rounded if edge <= 1)]
    reaching, exempt = counts.reaching(edges), [0] * len(edges)
    if kept_sites:
        hosts = [row.host for row in counts.hosts() if belongs_to(row.host, kept_sites)]
        on_those = counts.reaching(edges, hosts)
        exempt = [on_those[0] - count for count in on_those]
    return [
        Bin(edge, count - beyond, count + more)
        for edge, count, beyond, more in zip(
            edges, reaching, [*reaching[1:], 0], exempt, strict=True
        )
    ]


def explain(transaction: Transaction, name: str, rules: Rules) -> Explanation:
    pages, url = transaction.pages, _known_url(transaction, name)
    page, trail = pages.find(url), transaction.frontier.trail(url, _LONGEST_TRAIL)
    relevance = rules.scorer().read(page.title, page.body.text) if page and page.has_text else None
    copies = [copy.url for copy in pages.get(pages.copies(url))]
    setback = transaction.setbacks.get(page.id) if page else None
    return Explanation(url, page, relevance, rules.threshold, trail, copies, setback)


def history(transaction: Transaction, name: str) -> PageHistory:
    if (page := transaction.pages.find(url := _known_url(transaction, name))) is None:
        raise InputError(Message("url_not_fetched_yet", url=url))
    return PageHistory(page, transaction.history.of(page.id))


def _known_url(transaction: Transaction, typed: str) -> str:
    """For a page or link that is named by its address, its file's path or its id."""
    name = visible(typed)
    web_address = absolute(name)
    spellings = [page_name(name), canonical(web_address)] if web_address else [typed_file(name)]
    for url in (name, *spellings):
        if transaction.pages.find(url) or transaction.frontier.trail(url, 1):
            return url
    raise InputError(Message("workspace_never_saw", name=name))
