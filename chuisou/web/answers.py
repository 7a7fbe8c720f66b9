"""The API's answers, where they are not a search's own results. OpenAPI quotes their notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from chuisou.search import Hit
from chuisou.search.products.columns import Column
from chuisou.search.products.results import ProductHit
from chuisou.store import Page, Status
from chuisou.store.statistics import Bucket, HostCount, Hub, ReasonCount
from chuisou.web.crawl_report import CrawlReport
from chuisou.workspace import reports


@dataclass
class Refusal:
    """Why a request gets no answer."""

    error: str
    """A fixed code, such as `query_too_long`."""
    message: str
    """The cause, for people, in the language of `lang` or Accept-Language."""


@dataclass
class Comparison:
    """Products side by side."""

    products: Sequence[ProductHit]
    """In the order of `ids`."""
    columns: list[Column]
    """Every attribute that any of them has, the most shared first."""


@dataclass
class Completions:
    """Ways to finish a query."""

    completions: list[str]
    """Up to eight whole queries, the likeliest first."""


@dataclass
class JudgedPage:
    """A page with its verdict."""

    url: str
    """Its address, or a record's id."""
    title: str
    """Its whole title."""
    status: Status
    """The verdict. Only `kept` pages and their copies are searched."""
    reason: str
    """A fixed English phrase or an HTTP status. Empty for most kept pages."""
    detail: str
    """More about the reason, in English, or empty."""
    cosine: float | None
    """How near it was to the topic when it was judged. Null if it had no text."""
    duplicate_of: str | None
    """The page that it is a copy of, or null."""

    @staticmethod
    def of(page: Page) -> "JudgedPage":
        verdict = page.verdict
        why = verdict.reason, verdict.detail, verdict.cosine, verdict.duplicate_of
        return JudgedPage(page.url, page.title, verdict.status, *why)


@dataclass
class StoredPage(JudgedPage):
    """A page with its verdict and its text."""

    text: str
    """Without its site's template. A table has a line for each row, with tabs between cells."""
    heading: str
    """Its title without its site's name and keywords."""
    kind: str
    """Of a web page: `product`, `list`, `news`, `about`, or empty if it is not clear."""
    first_seen: float
    """When it was first fetched or added, in seconds since 1970."""
    last_checked: float
    """When it was last fetched or added, in seconds since 1970."""
    last_changed: float
    """When its text last changed, or it went or came back, in seconds since 1970."""
    date: str
    """The one that the page states, as YYYY-MM-DD, or else empty."""
    copies: list[str]
    """The pages that are copies of it."""
    similar: list[Hit]
    """Up to five kept pages on the same subject."""

    @classmethod
    def among(cls, page: Page, copies: list[Page], similar: list[Hit]) -> Self:
        return cls(
            **vars(JudgedPage.of(page)),
            text=page.text,
            heading=page.heading,
            kind=page.body.kind,
            first_seen=page.first_seen,
            last_checked=page.last_checked,
            last_changed=page.last_changed,
            date=page.body.published,
            copies=[copy.url for copy in copies],
            similar=similar,
        )


@dataclass
class Term:
    """A term that both the page and the topic have."""

    term: str
    """In lower case and Simplified."""
    share: float
    """What it adds to the cosine. Below 0 if it counts against the page."""


@dataclass
class Link:
    """One step of the way that the crawl took."""

    url: str
    """Where it leads."""
    anchor: str
    """Its text, or empty."""
    is_redirect: bool
    """Whether the step before redirected here."""


@dataclass
class Explanation:
    """Why a page was kept or dropped, and how the crawl reached it."""

    url: str
    """As the workspace spells it."""
    page: JudgedPage | None
    """Null for a link that is still queued."""
    cosine: float | None
    """Under today's settings, which the stored verdict may predate. Null without a text."""
    threshold: float
    """Today's r."""
    terms: list[Term]
    """The ten that weigh most, for or against. The highest share comes first."""
    other_terms: int
    """How many more there are."""
    other_share: float
    """Their shares together. All shares add up to the cosine, unless that would be below 0."""
    trail: list[Link]
    """The link to it first, and a seed last."""
    copies: list[str]
    """The pages that are copies of it."""

    @classmethod
    def of(cls, found: reports.Explanation) -> Self:
        return cls(
            url=found.url,
            page=JudgedPage.of(found.page) if found.page else None,
            cosine=found.relevance.cosine if found.relevance else None,
            threshold=found.threshold,
            terms=[Term(*each) for each in found.terms],
            other_terms=found.other_terms,
            other_share=found.other_share,
            trail=[Link(link.url, link.anchor, link.redirects > 0) for link in found.trail],
            copies=found.copies,
        )


@dataclass
class Crawl:
    """How the crawl is going, over all its runs."""

    taken: float
    """When these figures were counted, in seconds since 1970."""
    is_running: bool
    """Whether a crawl or a refresh is running."""
    needs_reindex: bool
    """Whether the verdicts predate today's settings, until `chuisou reindex` is run."""
    topic: str
    """The name of the built-in topic, or of the topic's file."""
    engine: str
    """`whoosh`, `tantivy` or `opensearch`."""
    threshold: float
    """r, the least cosine of a kept page."""
    fetched: int
    """URLs, files and records with a verdict, less the URLs that could not be requested."""
    queued: int
    """Links that are still to be fetched."""
    counts: dict[Status, int]
    """How many pages have each verdict."""
    harvest_rate: float
    """Kept pages for each one fetched."""
    harvest: list[Bucket]
    """The fetched pages in order of first fetch, in up to 60 parts."""
    histogram: list[reports.Bin]
    """The pages by their cosine, from 0 upwards."""
    just_below: list[JudgedPage]
    """The ten pages nearest below r, the nearest first."""
    just_above: list[JudgedPage]
    """The ten nearest of those that reach r."""
    copies: list[JudgedPage]
    """The ten latest copies."""
    best_hosts: list[HostCount]
    """The ten hosts with the most kept pages."""
    hubs: list[Hub]
    """The ten pages whose links led to the most kept ones."""
    reasons: list[ReasonCount]
    """All pages, by verdict and reason."""

    @classmethod
    def of(cls, report: CrawlReport) -> Self:
        course, overview = report.course, report.overview
        return cls(
            taken=report.taken,
            is_running=report.is_running,
            needs_reindex=report.needs_reindex,
            topic=report.topic,
            engine=report.engine,
            threshold=course.threshold,
            fetched=overview.fetched,
            queued=overview.queued,
            counts=report.counts,
            harvest_rate=report.harvest_rate,
            harvest=course.harvest,
            histogram=course.histogram,
            just_below=list(map(JudgedPage.of, course.just_below)),
            just_above=list(map(JudgedPage.of, course.just_above)),
            copies=list(map(JudgedPage.of, course.copies)),
            best_hosts=report.best_hosts,
            hubs=report.hubs,
            reasons=overview.reasons,
        )
