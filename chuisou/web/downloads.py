"""The lists as CSV and Excel files. Each route's docstring goes into /openapi.json."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeVar

from fastapi import APIRouter, Depends, Request, Response

from chuisou.search.results import Table
from chuisou.web import lookups, parameters
from chuisou.web.openapi import REFUSALS
from chuisou.web.paging import MOST_ROWS
from chuisou.web.parameters import Asked
from chuisou.web.refusals import RefusalError
from chuisou.web.responses import TABLE_FORMATS, as_file
from chuisou.web.state import state_of
from chuisou.workspace import Workspace


class _Counted(Protocol):
    total: int


_Route = TypeVar("_Route", bound=Callable[..., Any])
_Asked = TypeVar("_Asked", bound=parameters.Paged)
_Found = TypeVar("_Found", bound=_Counted)

router = APIRouter(
    prefix="/api", dependencies=[Depends(parameters.refuse_repeats)], responses=REFUSALS
)


def _in_each_format(route: _Route) -> _Route:
    for suffix, media_type in TABLE_FORMATS.items():
        router.get(
            f"/{route.__name__}.{suffix}",
            operation_id=f"{route.__name__}_{suffix}",
            response_class=Response,
            responses={200: {"content": {media_type: {}}}},
        )(route)
    return route


@_in_each_format
async def search(request: Request, asked: Asked[parameters.Search]) -> Response:
    """The table of `chuisou search`. Without `limit` or `page`, every hit."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = _all_or_part(request, asked, partial(lookups.hits, workspace))
        return found.as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def suppliers(request: Request, asked: Asked[parameters.Listing]) -> Response:
    """The table of `chuisou suppliers`. Without `limit` or `page`, every firm."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = _all_or_part(request, asked, partial(lookups.suppliers, workspace, snippets=False))
        return found.as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def products(request: Request, asked: Asked[parameters.Products]) -> Response:
    """The table of `chuisou products`. Without `limit` or `page`, every product."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = _all_or_part(request, asked, partial(lookups.products, workspace))
        return workspace.compare(found.products).as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def changes(request: Request, asked: Asked[parameters.Changes]) -> Response:
    """The table of `chuisou changes`. Without `limit` or `page`, every change."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = _all_or_part(request, asked, partial(lookups.changes, workspace))
        return found.as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def compare(request: Request, asked: Asked[parameters.Compared]) -> Response:
    """A column for each product, and a row for each attribute."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        return lookups.compared(workspace, asked.products).side_by_side(), len(asked.products)

    return await _download(request, "", table)


def _all_or_part(request: Request, asked: _Asked, find: Callable[[_Asked], _Found]) -> _Found:
    """A list that is too long to hold in memory is refused, and never cut short unasked."""
    if request.query_params.keys() & {"limit", "page"}:
        return find(asked)
    total = find(asked.model_copy(update={"limit": 0})).total
    if total > MOST_ROWS:
        raise RefusalError(400, "too_many_rows", total=total, n=MOST_ROWS)
    return find(asked.model_copy(update={"limit": MOST_ROWS}))


async def _download(
    request: Request, query: str, make: Callable[[Workspace], tuple[Table, int]]
) -> Response:
    state = state_of(request)

    def answer() -> Response:
        table, total = make(state.workspace)
        return as_file(request, table, query, total)

    return await state.slowly(answer)
