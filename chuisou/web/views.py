"""The pages that people see."""

from functools import partial
from pathlib import PurePath

from fastapi import APIRouter, Request, Response

from chuisou.search import Results, Suppliers
from chuisou.store import Status
from chuisou.urls import site_of
from chuisou.web import change_views, lookups, parameters, product_views
from chuisou.web.paging import PER_PAGE, pager
from chuisou.web.parameters import Asked, in_address
from chuisou.web.refusals import RefusalError
from chuisou.web.rendering import static_files
from chuisou.web.responses import as_page
from chuisou.web.state import state_of
from chuisou.workspace import Workspace

_SITES_SHOWN = 12
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def search(request: Request, asked: Asked[parameters.SearchPage]) -> Response:
    state = state_of(request)
    if asked.view == "products":
        return await state.quickly(partial(product_views.table, request, asked))
    if asked.view == "changes":
        return await state.slowly(partial(change_views.listing, request, asked))
    show = partial(as_page, request, parameters=in_address(asked), asked=asked)
    if not asked.q.strip():
        overview = await state.overview.value()
        sites = {site_of(row.host) for row in overview.hosts if row.host and row.kept}
        return show("home.html", kept=overview.count(Status.KEPT), sites=len(sites))
    found = await state.quickly(partial(_find, state.workspace, asked))
    show = partial(show, found=found, sites_shown=_SITES_SHOWN)
    if not found.total:
        kept = (await state.overview.value()).count(Status.KEPT)
        return show("nothing.html", kept=kept)
    template = "suppliers.html" if isinstance(found, Suppliers) else "results.html"
    return show(template, pager=pager(asked.page, found.total))


@router.get("/compare")
async def compare(request: Request, asked: Asked[parameters.ComparisonPage]) -> Response:
    return await state_of(request).quickly(partial(product_views.comparison, request, asked))


@router.get("/page")
async def page(request: Request, asked: Asked[parameters.PageOfSearch]) -> Response:
    state = state_of(request)

    def answer() -> Response:  # The text may be a book's, so it is also rendered off the loop.
        found = lookups.stored(state.workspace, asked.url)
        highlighter = state.workspace.highlighter(asked.q) if asked.q.strip() else None
        show = partial(as_page, request, "page.html", in_address(asked), **found._asdict())
        return show(q=asked.q, highlighter=highlighter)

    return await state.quickly(answer)


@router.get("/picture/{number}")
async def picture(request: Request, number: str) -> Response:
    return await state_of(request).quickly(partial(product_views.picture, request, number))


@router.get("/crawl")
async def crawl(request: Request) -> Response:
    return as_page(request, "crawl.html", {}, report=await state_of(request).report.value())


@router.get("/explain")
async def explain(request: Request, asked: Asked[parameters.PageOfSearch]) -> Response:
    state = state_of(request)
    show = partial(as_page, request, "explain.html", in_address(asked), typed=asked.url)
    try:
        found = await state.slowly(partial(lookups.explained, state.workspace, asked.url))
    except RefusalError as unknown:  # Shown under the form, where a slip can be put right.
        return show(unknown.status, found=None)
    return show(found=found, needs_reindex=await state.slowly(state.workspace.needs_reindex))


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in static_files():
        raise RefusalError(404, "not_found")
    headers = {"cache-control": "max-age=31536000, immutable"}
    return Response(static_files()[name], 200, headers, _MEDIA_TYPES.get(PurePath(name).suffix))


def _find(workspace: Workspace, asked: parameters.SearchPage) -> Results | Suppliers:
    if asked.view == "suppliers":
        return workspace.suppliers(asked.q, PER_PAGE, offset=asked.offset, order=asked.sort)
    found = workspace.search(
        asked.q, PER_PAGE, offset=asked.offset, order=asked.sort, site=asked.site, count_sites=True
    )
    if asked.site is not None:  # The other sites stay on offer.
        found.sites = workspace.search(asked.q, 0, count_sites=True, suggest=False).sites
    return found
