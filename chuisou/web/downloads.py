"""The lists as CSV and Excel files. Each route's docstring goes into /openapi.json."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response

from chuisou.search.results import Table
from chuisou.web import lookups, parameters, schemas
from chuisou.web.parameters import Asked
from chuisou.web.responses import TABLE_FORMATS, as_file
from chuisou.web.state import state_of
from chuisou.workspace import Workspace

_Route = TypeVar("_Route", bound=Callable[..., Any])

router = APIRouter(prefix="/api", responses=schemas.REFUSALS)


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
    """The table of `chuisou search`. Without `limit` or `page`, the first 5,000 hits."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = lookups.hits(workspace, asked.for_download(request))
        return found.as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def suppliers(request: Request, asked: Asked[parameters.Listing]) -> Response:
    """The table of `chuisou suppliers`. Without `limit` or `page`, the first 5,000."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = lookups.suppliers(workspace, asked.for_download(request), snippets=False)
        return found.as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def products(request: Request, asked: Asked[parameters.Products]) -> Response:
    """The table of `chuisou products`. Without `limit` or `page`, the first 5,000."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = lookups.products(workspace, asked.for_download(request))
        return workspace.compare(found.products).as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def changes(request: Request, asked: Asked[parameters.Changes]) -> Response:
    """The table of `chuisou changes`. Without `limit` or `page`, the first 5,000 changes."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        found = lookups.changes(workspace, asked.for_download(request))
        return found.as_table(), found.total

    return await _download(request, asked.q, table)


@_in_each_format
async def compare(request: Request, asked: Asked[parameters.Compared]) -> Response:
    """A column for each product, and a row for each attribute."""

    def table(workspace: Workspace) -> tuple[Table, int]:
        return lookups.compared(workspace, asked.products).side_by_side(), len(asked.products)

    return await _download(request, "", table)


async def _download(
    request: Request, query: str, make: Callable[[Workspace], tuple[Table, int]]
) -> Response:
    state, path = state_of(request), PurePosixPath(request.scope["path"])

    def answer() -> Response:
        table, total = make(state.workspace)
        return as_file(table, path.suffix[1:], path.stem, query, total)

    return await state.slowly(answer)
