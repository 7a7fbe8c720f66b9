"""The ASGI application: the routes, and what becomes of an error."""

import logging
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp

from chuisou.errors import ChuisouError, InputError
from chuisou.web import api, downloads, views
from chuisou.web.guard import Guard
from chuisou.web.parameters import refusal_of
from chuisou.web.refusals import RefusalError
from chuisou.web.responses import refuse
from chuisou.web.state import AppState, state_of
from chuisou.workspace import Workspace

_log = logging.getLogger(__name__)


def create_app(workspace: Workspace, loopback_name: str | None = "localhost") -> ASGIApp:
    """Without a `loopback_name`, a request may name any host."""
    app = FastAPI(
        title="Chuisou",
        summary="Searches one workspace and reports on its crawl. Read-only.",
        version=version("chuisou"),
        servers=[{"url": "."}],
        docs_url=None,  # Those two pages load their scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(
            (RefusalError, RequestValidationError, ChuisouError, 404, Exception), _on_error
        ),
    )
    app.state.shared = AppState(workspace)
    app.include_router(api.router)
    app.include_router(downloads.router)
    app.include_router(views.router)
    return Guard(app, loopback_name)


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, RefusalError):
        return refuse(request, error)
    if isinstance(error, RequestValidationError):
        return refuse(request, refusal_of(request, error))
    if isinstance(error, InputError):
        state = state_of(request)
        if await state.quickly(partial(_is_in_order, state.workspace)):
            return refuse(request, RefusalError(400, "bad_query", cause=error))
    if isinstance(error, ChuisouError):
        _log.error(error)  # It names files and servers, so visitors do not get it.
        response = refuse(request, RefusalError(503, "unavailable"))
        response.headers["retry-after"] = "5"
        return response
    if getattr(error, "status_code", None) == 404:
        return refuse(request, RefusalError(404, "not_found"))
    return refuse(request, RefusalError(500, "fault"))  # The server logs the traceback.


def _is_in_order(workspace: Workspace) -> bool:
    """A slip in its settings or other files is an InputError too, but not the visitor's."""
    try:
        workspace.rules()
        workspace.search("", 0)
        workspace.compare([])
    except ChuisouError:
        return False
    return True
