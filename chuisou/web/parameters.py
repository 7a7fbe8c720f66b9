"""What a request may ask for. Each model both checks an address and describes it in OpenAPI."""

from typing import Annotated, Literal, Self, TypeVar

from fastapi import Query
from fastapi.exceptions import RequestValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from starlette.requests import Request

from chuisou.errors import InputError
from chuisou.index.engine import Order
from chuisou.search.changes.since import read_since
from chuisou.search.query.syntax import LONGEST_QUERY
from chuisou.urls import LONGEST_URL
from chuisou.web.paging import DEEPEST_RESULT, PER_PAGE
from chuisou.web.refusals import RefusalError

LAST_PAGE = DEEPEST_RESULT // PER_PAGE
PRODUCTS_PER_PAGE = CHANGES_PER_PAGE = 20
MOST_COMPARED = 20
FEED_PERIOD = "90d"


def _checked_since(since: str) -> str:
    try:
        if since:
            read_since(since)
    except InputError:
        raise RefusalError(400, "bad_since") from None
    return since


_Query = Annotated[
    str,
    Field(max_length=LONGEST_QUERY, description='Words, "phrases", OR, -word, site: and title:'),
]
_Sort = Annotated[Order, Field(description="By BM25, by cosine to the topic, or newest first")]
_Site = Annotated[
    str | None,
    Field(max_length=LONGEST_URL, description="One key of `sites`. Empty means local files"),
]
_Attribute = Annotated[
    str,
    Field(max_length=200, description="An attribute, after a minus for the largest first"),
]
_Ids = Annotated[
    str,
    Field(
        pattern=rf"^([0-9]{{1,19}}(,[0-9]{{1,19}}){{0,{MOST_COMPARED - 1}}})?$",
        description=f"The `id` of up to {MOST_COMPARED} products, with commas between",
    ),
]
_Since = Annotated[
    str,
    Field(max_length=40, description="A date, a date and time, or a number of days such as 7d"),
    AfterValidator(_checked_since),
]
_Limit = Annotated[int, Field(ge=0, le=DEEPEST_RESULT, description="How many results to give")]
_Url = Annotated[
    str, Field(max_length=LONGEST_URL, description="A hit's `url`, or as the page displays it")
]
_Model = TypeVar("_Model", bound=BaseModel)

Asked = Annotated[_Model, Query()]
"""Marks a route's argument that the framework fills from the address."""


class _Ticked(BaseModel):
    ids: _Ids

    @property
    def products(self) -> list[int]:
        return list(dict.fromkeys(int(each) for each in self.ids.split(",") if each))


class SearchPage(_Ticked):
    """The address of the search page. Chat programs add parameters of their own, which may stay."""

    q: _Query = ""
    view: Literal["pages", "products", "suppliers", "changes"] = "pages"
    sort: _Sort = "relevance"
    site: _Site = None
    sites: Literal["best", "all"] = "best"
    page: int = Field(1, ge=1, le=LAST_PAGE)
    by: _Attribute = ""
    ids: _Ids = ""
    since: _Since = ""

    @property
    def per_page(self) -> int:
        return {"products": PRODUCTS_PER_PAGE, "changes": CHANGES_PER_PAGE}.get(self.view, PER_PAGE)

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.per_page


class ComparisonPage(SearchPage):
    """It keeps the search that it came from, to lead back there."""

    rows: Literal["all", "differences"] = "all"


class PageOfSearch(BaseModel):
    """The address of a stored text or an explanation."""

    url: _Url
    q: _Query = ""


class Call(BaseModel):
    """A request to the API. A parameter that it would not obey is refused."""

    model_config = ConfigDict(extra="forbid")

    lang: Literal["en", "zh"] = Field(
        default="en",
        description="The language of errors, feeds and workbooks, if not the browser's",
    )


class Compared(Call, _Ticked):
    pass


class Paged(Call):
    """A query, and which of its results are wanted."""

    q: _Query
    limit: _Limit = PER_PAGE
    page: int = Field(1, ge=1, le=DEEPEST_RESULT, description="Which page of `limit` results")

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.page * self.limit > DEEPEST_RESULT:
            raise RefusalError(400, "too_deep", n=DEEPEST_RESULT)
        return self


class Listing(Paged):
    sort: _Sort = "relevance"


class Products(Paged):
    q: _Query = ""
    limit: _Limit = PRODUCTS_PER_PAGE
    sort: _Attribute = ""
    filters: bool = Field(False, description="Fill in `filters`")


class Changes(Paged):
    q: _Query = ""
    limit: _Limit = CHANGES_PER_PAGE
    since: _Since = ""


class Feed(Call):
    q: _Query = ""
    since: _Since = FEED_PERIOD


class Search(Listing):
    site: _Site = None
    exact: bool = Field(False, description="Leave out partial matches")
    one_per_site: bool = Field(False, description="Only the best hit of each site")
    count_sites: bool = Field(False, description="Fill in `sites`")


class Typed(Call):
    q: str = Field(max_length=LONGEST_QUERY, description="What has been typed so far")


class OnePage(Call):
    url: _Url


async def refuse_repeats(request: Request) -> None:
    """The framework would obey only the last of them."""
    given = request.query_params
    for name in given:
        if len(given.getlist(name)) > 1:
            raise RefusalError(400, "repeated_parameter", name=name)


def in_address(asked: BaseModel) -> dict[str, str]:
    return {name: str(value) for name, value in asked.model_dump(exclude_defaults=True).items()}


def refusal_of(request: Request, error: RequestValidationError) -> RefusalError:
    """The framework's finding, in words that can be translated."""
    (query,) = request.scope["route"].dependant.query_params
    known = query.field_info.annotation.model_json_schema()["properties"]
    # A misspelt name is also the likeliest cause of a missing one.
    problem = min(error.errors(), key=lambda it: it["type"] != "extra_forbidden")
    name, bounds = str(problem["loc"][-1]), problem.get("ctx", {})
    if problem["type"] == "extra_forbidden":
        return RefusalError(400, "unknown_parameter", name=name, choices=", ".join(sorted(known)))
    if problem["type"] == "missing":
        return RefusalError(400, "missing_parameter", name=name)
    if problem["type"] == "string_too_long":
        code = "query_too_long" if name == "q" else "parameter_too_long"
        return RefusalError(400, code, name=name, n=bounds["max_length"])
    if name == "ids":
        return RefusalError(400, "bad_ids", n=MOST_COMPARED)
    allowed = known[name]
    if "maximum" in allowed:
        least, most = allowed["minimum"], allowed["maximum"]
        return RefusalError(400, "bad_number", name=name, least=least, most=most)
    choices = ", ".join(allowed.get("enum", ("true", "false")))
    return RefusalError(400, "bad_choice", name=name, choices=choices)
