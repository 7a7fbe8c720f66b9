"""The JSON API, and the same lists as CSV. Each route's docstring goes into /openapi.json."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from chuisou.search import Results, Suppliers
from chuisou.web import lookups, parameters, records, schemas
from chuisou.web.parameters import read
from chuisou.web.responses import as_csv, as_json
from chuisou.web.state import AppState, state_of

_LONGEST_QUICK_LIST = 100

router = APIRouter(
    prefix="/api",
    responses={
        "4XX": {"model": schemas.Refusal, "description": "A request that cannot be answered"},
        503: {"model": schemas.Refusal, "description": "The workspace cannot be read just now"},
    },
    generate_unique_id_function=lambda route: route.name,
)


def _route(path: str, asks: type[BaseModel], gives: type | None) -> Callable[..., Any]:
    """The models only describe the route. With no model to give, it gives CSV."""
    extra = {"parameters": parameters.described(asks)}
    if gives:
        return router.get(path, response_model=gives, openapi_extra=extra)
    success: dict[int | str, Any] = {200: {"content": {"text/csv": {}}}}
    return router.get(path, response_class=Response, responses=success, openapi_extra=extra)


@_route("/search", parameters.Search, Results)
async def search(request: Request) -> Response:
    """What `chuisou search --format json` prints, with the places of the matches."""
    asked, state = read(request, parameters.Search), state_of(request)
    return await _listed(state, asked, lambda: as_json(_search(state, asked)))


@_route("/search.csv", parameters.Search, None)
async def search_csv(request: Request) -> Response:
    """What `chuisou search --format csv` prints."""
    asked, state = read(request, parameters.Search), state_of(request)
    return await _listed(
        state, asked, lambda: as_csv(_search(state, asked).as_table(), "search", asked.q)
    )


@_route("/suppliers", parameters.Listing, Suppliers)
async def suppliers(request: Request) -> Response:
    """Each site that has a full match, with the contact details that it publishes."""
    asked, state = read(request, parameters.Listing), state_of(request)
    return await _listed(state, asked, lambda: as_json(_suppliers(state, asked)))


@_route("/suppliers.csv", parameters.Listing, None)
async def suppliers_csv(request: Request) -> Response:
    """What `chuisou suppliers --format csv` prints."""
    asked, state = read(request, parameters.Listing), state_of(request)
    return await _listed(
        state, asked, lambda: as_csv(_suppliers(state, asked).as_table(), "suppliers", asked.q)
    )


@_route("/complete", parameters.Typed, schemas.Completions)
async def complete(request: Request) -> Response:
    """The text with its last word finished, from the words of the kept pages."""
    asked, state = read(request, parameters.Typed), state_of(request)
    return as_json({"completions": await state.quickly(lambda: state.workspace.complete(asked.q))})


@_route("/page", parameters.OnePage, schemas.StoredPage)
async def page(request: Request) -> Response:
    """A page's stored text and verdict, its copies, and similar pages."""
    url, state = read(request, parameters.OnePage).url, state_of(request)
    return await state.quickly(
        lambda: as_json(records.stored(lookups.stored(state.workspace, url)))
    )


@_route("/explain", parameters.OnePage, schemas.Explanation)
async def explain(request: Request) -> Response:
    """Why a page was kept or dropped, and how the crawl reached it."""
    url, state = read(request, parameters.OnePage).url, state_of(request)
    found = await state.slowly(lambda: lookups.explained(state.workspace, url))
    return as_json(records.explanation(found))


@_route("/crawl", parameters.Nothing, schemas.Crawl)
async def crawl(request: Request) -> Response:
    """How the crawl is going, as of a moment ago."""
    read(request, parameters.Nothing)
    return as_json(records.crawl(await state_of(request).report.value()))


async def _listed(
    state: AppState, asked: parameters.Listing, work: Callable[[], Response]
) -> Response:
    return await (state.slowly if asked.limit > _LONGEST_QUICK_LIST else state.quickly)(work)


def _search(state: AppState, asked: parameters.Search) -> Results:
    return state.workspace.search(
        asked.q,
        asked.limit,
        exact=asked.exact,
        offset=asked.offset,
        order=asked.sort,
        site=asked.site,
        one_per_site=asked.one_per_site,
        count_sites=asked.count_sites,
    )


def _suppliers(state: AppState, asked: parameters.Listing) -> Suppliers:
    return state.workspace.suppliers(asked.q, asked.limit, offset=asked.offset, order=asked.sort)
