"""What a request may ask for. Each model both checks an address and describes it in OpenAPI."""

from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field, ValidationError, model_validator
from starlette.requests import Request

from chuisou.index.engine import Order
from chuisou.search.query.syntax import LONGEST_QUERY
from chuisou.urls import LONGEST_URL
from chuisou.web.refusals import RefusalError

DEEPEST_RESULT = 5000
PER_PAGE = 10
LAST_PAGE = DEEPEST_RESULT // PER_PAGE

_LONGEST_QUERY_STRING = 32_000  # The longest URL, all in Chinese and escaped, fits.

_Query = Annotated[
    str,
    Field(max_length=LONGEST_QUERY, description='Words, "phrases", OR, -word, site: and title:'),
]
_Sort = Annotated[Order, Field(description="By BM25, by cosine to the topic, or newest first")]
_Site = Annotated[
    str | None,
    Field(max_length=LONGEST_URL, description="One key of `sites`. Empty means local files"),
]
_Model = TypeVar("_Model", bound=BaseModel)


class Nothing(BaseModel):
    pass


class SearchPage(BaseModel):
    q: _Query = ""
    view: Literal["pages", "suppliers"] = "pages"
    sort: _Sort = "relevance"
    site: _Site = None
    page: int = Field(1, ge=1, le=LAST_PAGE)

    @property
    def offset(self) -> int:
        return (self.page - 1) * PER_PAGE


class Listing(BaseModel):
    q: _Query
    sort: _Sort = "relevance"
    limit: int = Field(PER_PAGE, ge=0, le=DEEPEST_RESULT)
    page: int = Field(1, ge=1, le=DEEPEST_RESULT, description="Of `limit` results each")

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.limit

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.page * self.limit > DEEPEST_RESULT:
            raise RefusalError(400, "too_deep", n=DEEPEST_RESULT)
        return self


class Search(Listing):
    site: _Site = None
    exact: bool = Field(False, description="Leave out partial matches")
    one_per_site: bool = Field(False, description="Only the best hit of each site")
    count_sites: bool = Field(False, description="Fill in `sites`")


class Typed(BaseModel):
    q: str = Field(max_length=LONGEST_QUERY, description="What has been typed so far")


class OnePage(BaseModel):
    url: str = Field(max_length=LONGEST_URL, description="A hit's `url`")


class PageOfSearch(OnePage):
    q: _Query = ""


def given(request: Request) -> dict[str, str]:
    """Read strictly, since a query with its bad bytes replaced would quietly find other things."""
    raw: bytes = request.scope["query_string"]
    if len(raw) > _LONGEST_QUERY_STRING:
        raise RefusalError(414, "address_too_long", n=LONGEST_QUERY)
    if b"%00" in raw:
        raise RefusalError(400, "bad_text")
    try:
        return dict(parse_qsl(raw.decode(), keep_blank_values=True, errors="strict"))
    except UnicodeDecodeError:
        raise RefusalError(400, "bad_text") from None


def read(request: Request, model: type[_Model]) -> _Model:
    try:
        return model.model_validate(given(request))
    except ValidationError as error:
        problem = error.errors()[0]
    name, bounds = str(problem["loc"][0]), problem.get("ctx", {})
    if problem["type"] == "missing":
        raise RefusalError(400, "missing_parameter", name=name)
    if problem["type"] == "string_too_long":
        code = "query_too_long" if name == "q" else "parameter_too_long"
        raise RefusalError(400, code, name=name, n=bounds["max_length"])
    allowed = model.model_json_schema()["properties"][name]
    if "maximum" in allowed:
        least, most = allowed["minimum"], allowed["maximum"]
        raise RefusalError(400, "bad_number", name=name, least=least, most=most)
    choices = ", ".join(allowed.get("enum", ("true", "false")))
    raise RefusalError(400, "bad_choice", name=name, choices=choices)


def described(model: type[BaseModel]) -> list[dict[str, Any]]:
    """As OpenAPI lists parameters."""
    schema = model.model_json_schema()
    return [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": one}
        for name, one in schema["properties"].items()
    ]
