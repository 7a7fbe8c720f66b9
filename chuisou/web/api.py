"""The JSON API. Each route's docstring goes into /openapi.json."""

from collections.abc import Callable

from fastapi import APIRouter, Depends, Request, Response

from chuisou.search import Results, Suppliers
from chuisou.search.changes.results import Changes
from chuisou.search.products.results import ProductResults
from chuisou.web import answers, change_views, lookups, parameters
from chuisou.web.openapi import REFUSALS, described
from chuisou.web.parameters import Asked
from chuisou.web.responses import as_json
from chuisou.web.state import AppState, state_of

_LONGEST_QUICK_LIST = 100

router = APIRouter(
    prefix="/api",
    dependencies=[Depends(parameters.refuse_repeats)],
    responses=REFUSALS,
    generate_unique_id_function=lambda route: route.name,
)


@router.get("/search", response_model=described(Results))
async def search(request: Request, asked: Asked[parameters.Search]) -> Response:
    """What `chuisou search --format json` prints, with the places of the matches."""
    state = state_of(request)
    return await _listed(state, asked, lambda: as_json(lookups.hits(state.workspace, asked)))


@router.get("/suppliers", response_model=described(Suppliers))
async def suppliers(request: Request, asked: Asked[parameters.Listing]) -> Response:
    """Each firm that has a full match, with the contact details that it publishes."""
    state = state_of(request)
    return await _listed(state, asked, lambda: as_json(lookups.suppliers(state.workspace, asked)))


@router.get("/products", response_model=described(ProductResults))
async def products(request: Request, asked: Asked[parameters.Products]) -> Response:
    """What `chuisou products --format json` prints. Without a query, every product."""
    state = state_of(request)
    return await _listed(state, asked, lambda: as_json(lookups.products(state.workspace, asked)))


@router.get("/changes", response_model=described(Changes))
async def changes(request: Request, asked: Asked[parameters.Changes]) -> Response:
    """What `chuisou changes --format json` prints. Without `since`, those of the latest run."""
    state = state_of(request)
    return await state.slowly(lambda: as_json(lookups.changes(state.workspace, asked)))


@router.get(
    "/changes.atom", response_class=Response, responses={200: {"content": {change_views.ATOM: {}}}}
)
async def changes_atom(request: Request, asked: Asked[parameters.Feed]) -> Response:
    """An entry for each change, up to 500 of one run, and one entry for the rest of that run."""
    return await state_of(request).slowly(lambda: change_views.feed(request, asked))


@router.get("/compare", response_model=described(answers.Comparison))
async def compare(request: Request, asked: Asked[parameters.Compared]) -> Response:
    """Products, with each attribute's values together and in one unit."""
    state = state_of(request)
    found = await state.quickly(lambda: lookups.compared(state.workspace, asked.products))
    return as_json(answers.Comparison(found.products, found.columns))


@router.get("/complete", response_model=described(answers.Completions))
async def complete(request: Request, asked: Asked[parameters.Typed]) -> Response:
    """The text with its last word finished, from the words of the kept pages."""
    state = state_of(request)
    found = await state.quickly(lambda: state.workspace.complete(asked.q))
    return as_json(answers.Completions(found))


@router.get("/page", response_model=described(answers.StoredPage))
async def page(request: Request, asked: Asked[parameters.OnePage]) -> Response:
    """A page's stored text and verdict, its copies, and similar pages."""
    url, state = asked.url, state_of(request)
    return await state.quickly(
        lambda: as_json(answers.StoredPage.among(*lookups.stored(state.workspace, url)))
    )


@router.get("/explain", response_model=described(answers.Explanation))
async def explain(request: Request, asked: Asked[parameters.OnePage]) -> Response:
    """Why a page was kept or dropped, and how the crawl reached it."""
    url, state = asked.url, state_of(request)
    found = await state.slowly(lambda: lookups.explained(state.workspace, url))
    return as_json(answers.Explanation.of(found))


@router.get("/crawl", response_model=described(answers.Crawl))
async def crawl(request: Request, _: Asked[parameters.Call]) -> Response:
    """How the crawl is going, as of a moment ago."""
    return as_json(answers.Crawl.of(await state_of(request).report.value()))


async def _listed(
    state: AppState, asked: parameters.Paged, work: Callable[[], Response]
) -> Response:
    return await (state.slowly if asked.limit > _LONGEST_QUICK_LIST else state.quickly)(work)
