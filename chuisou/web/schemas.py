"""The shapes of the API's answers, for its OpenAPI description.

No answer passes through these, which would slow each search. The tests check that answers fit.
"""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, with_config

from chuisou.contacts import Contacts, Sourced
from chuisou.search import Hit, Results, Supplier, Suppliers
from chuisou.search.changes.results import Change, Changes, LatestRun
from chuisou.search.products.columns import Column, Value
from chuisou.search.products.results import (
    Choice,
    Filter,
    ProductHit,
    ProductResults,
    Specification,
)
from chuisou.search.query.understanding import Interpretation, QueryTerm, Understanding
from chuisou.search.results import Dropped, DroppedPage
from chuisou.store import Status
from chuisou.store.changes import Details, LineChange, ProductChange, ValueChange

_Time = Annotated[float, Field(description="Seconds since 1970, UTC")]
_CONFIG = ConfigDict(
    extra="forbid", use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
)

for _own_shape in (Hit, Results, Sourced, Contacts, Supplier, Suppliers):
    with_config(_CONFIG)(_own_shape)
for _product_shape in (Specification, ProductHit, Choice, Filter, ProductResults, Value, Column):
    with_config(_CONFIG)(_product_shape)
for _change_shape in (LineChange, ValueChange, ProductChange, Details, Change, LatestRun, Changes):
    with_config(_CONFIG)(_change_shape)
for _query_shape in (QueryTerm, Interpretation, Understanding, Dropped, DroppedPage):
    with_config(_CONFIG)(_query_shape)


class _Shape(BaseModel):
    model_config = _CONFIG


class Refusal(_Shape):
    error: str
    """A fixed code, such as `query_too_long`."""
    message: str


REFUSALS: dict[int | str, Any] = {
    "4XX": {"model": Refusal, "description": "A request that cannot be answered"},
    503: {"model": Refusal, "description": "The workspace cannot be read just now"},
}


class Comparison(_Shape):
    products: list[ProductHit]
    columns: list[Column]
    """Every attribute that any of them has, the most shared first."""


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
    heading: str
    kind: str
    first_seen: _Time
    last_checked: _Time
    last_changed: _Time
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


class Bucket(_Shape):
    ended: _Time
    pages: int
    kept: int


class Bin(_Shape):
    least_cosine: float
    pages: int
    would_keep: int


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
    harvest: list[Bucket]
    """All pages in order of first fetch."""
    histogram: list[Bin]
    just_below: list[JudgedPage]
    just_above: list[JudgedPage]
    best_hosts: list[Host]
    hubs: list[Hub]
    reasons: list[Reason]
