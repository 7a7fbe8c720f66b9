"""The shapes of the API's answers, for its OpenAPI description.

No answer passes through these, which would slow each search. The tests check that answers fit.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from chuisou.store import Status

_Spans = Annotated[
    list[tuple[int, int]],
    Field(description="Each match's start and end, in Unicode code points (not UTF-16 units)"),
]
_Time = Annotated[float, Field(description="Seconds since 1970, UTC")]


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Refusal(_Shape):
    error: str
    """A fixed code, such as `query_too_long`."""
    message: str


class Hit(_Shape):
    url: str
    """For an added record this is its id, which may be any text. Check it before linking."""
    title: str
    snippet: str
    score: float
    match: Literal["full", "partial"]
    copies: int
    site: str
    date: str
    """The one that the page states, as YYYY-MM-DD, or else empty."""
    cosine: float
    title_highlights: _Spans
    snippet_highlights: _Spans


class Results(_Shape):
    total: int
    """Partial matches included, unless `exact`."""
    full_matches: int
    hits: list[Hit]
    sites: dict[str, int]
    """The full matches of each, or failing any, the partial ones."""
    suggestion: str | None
    """What the query may have meant."""


class Fact(_Shape):
    value: str
    source: str
    """The page that states it."""


class Contacts(_Shape):
    company: Fact | None
    province: Fact | None
    phone: Fact | None
    email: Fact | None


class Supplier(_Shape):
    site: str
    pages: int
    contacts: Contacts
    hits: list[Hit]


class Suppliers(_Shape):
    total: int
    suppliers: list[Supplier]
    siteless_pages: int
    """Matches in local files and bare records, which belong to no supplier."""
    suggestion: str | None


class Completions(_Shape):
    completions: list[str]


class JudgedPage(_Shape):
    url: str
    title: str
    status: Status
    reason: str
    detail: str
    cosine: float | None
    duplicate_of: str | None


class StoredPage(JudgedPage):
    text: str
    date: str
    copies: list[str]
    similar: list[Hit]


class Term(_Shape):
    term: str
    share: float
    """What it adds to the cosine."""


class Link(_Shape):
    url: str
    anchor: str
    is_redirect: bool


class Explanation(_Shape):
    url: str
    page: JudgedPage | None
    """Null for a link that is still queued."""
    cosine: float | None
    """Under today's settings, which the stored verdict may predate."""
    threshold: float
    terms: list[Term]
    trail: list[Link]
    """The link to it first, and a seed last."""
    copies: list[str]


class Stretch(_Shape):
    ended: _Time
    pages: int
    kept: int


class Bin(_Shape):
    least_cosine: float
    pages: int


class Host(_Shape):
    host: str
    pages: int
    kept: int
    entry: str


class Hub(_Shape):
    url: str
    kept: int


class Reason(_Shape):
    status: Status
    reason: str
    pages: int
    example: str


class Crawl(_Shape):
    taken: _Time
    topic: str
    engine: str
    threshold: float
    fetched: int
    queued: int
    counts: dict[Status, int]
    harvest_rate: float
    harvest: list[Stretch]
    """All pages in order of first fetch."""
    histogram: list[Bin]
    just_below: list[JudgedPage]
    just_above: list[JudgedPage]
    best_hosts: list[Host]
    hubs: list[Hub]
    reasons: list[Reason]
