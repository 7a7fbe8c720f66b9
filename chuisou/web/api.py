"""The JSON API, and the same lists as CSV. Each route's docstring goes into /openapi.json."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from chuisou.search import Results, Suppliers
from chuisou.web import lookups, parameters, records, schemas
from chuisou.web.parameters import Asked
from chuisou.web.responses import as_csv, as_json
from chuisou.web.state import AppState, state_of

_LONGEST_QUICK_LIST = 100
_CSV: dict[int | str, Any] = {200: {"content": {"text/csv": {}}}}

router = APIRouter(
    prefix="/api",
    responses={
        "4XX": {"model": schemas.Refusal, "description": "A request that cannot be answered"},
        503: {"model": schemas.Refusal, "description": "The workspace cannot be read just now"},
    },
    generate_unique_id_function=lambda route: route.name,
)


@router.get("/search", response_model=Results)
async def search(request: Request, asked: Asked[parameters.Search]) -> Response:
    """What `chuisou search --format json` prints, with the places of the matches."""
    state = state_of(request)
    return await _listed(state, asked, lambda: as_json(_search(state, asked)))


@router.get("/search.csv", response_class=Response, responses=_CSV)
async def search_csv(request: Request, asked: Asked[parameters.Search]) -> Response:
    """What `chuisou search --format csv` prints."""
    state = state_of(request)
    return await _listed(
        state, asked, lambda: as_csv(_search(state, asked).as_table(), "search", asked.q)
    )


@router.get("/suppliers", response_model=Suppliers)
async def suppliers(request: Request, asked: Asked[parameters.Listing]) -> Response:
    """Each site that has a full match, with the contact details that it publishes."""
    state = state_of(request)
    return await _listed(state, asked, lambda: as_json(_suppliers(state, asked)))


@router.get("/suppliers.csv", response_class=Response, responses=_CSV)
async def suppliers_csv(request: Request, asked: Asked[parameters.Listing]) -> Response:
    """What `chuisou suppliers --format csv` prints."""
    state = state_of(request)
    return await _listed(
        state, asked, lambda: as_csv(_suppliers(state, asked).as_table(), "suppliers", asked.q)
    )


@router.get("/complete", response_model=schemas.Completions)
async def complete(request: Request, asked: Asked[parameters.Typed]) -> Response:
    """The text with its last word finished, from the words of the kept pages."""
    state = state_of(request)
    return as_json({"completions": await state.quickly(lambda: state.workspace.complete(asked.q))})


@router.get("/page", response_model=schemas.StoredPage)
async def page(request: Request, asked: Asked[parameters.OnePage]) -> Response:
    """A page's stored text and verdict, its copies, and similar pages."""
    url, state = asked.url, state_of(request)
    return await state.quickly(
        lambda: as_json(records.stored(lookups.stored(state.workspace, url)))
    )


@router.get("/explain", response_model=schemas.Explanation)
async def explain(request: Request, asked: Asked[parameters.OnePage]) -> Response:
    """Why a page was kept or dropped, and how the crawl reached it."""
    url, state = asked.url, state_of(request)
    found = await state.slowly(lambda: lookups.explained(state.workspace, url))
    return as_json(records.explanation(found))


@router.get("/crawl", response_model=schemas.Crawl)
async def crawl(request: Request) -> Response:
    """How the crawl is going, as of a moment ago."""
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
