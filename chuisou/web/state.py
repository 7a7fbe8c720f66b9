"""What all the requests to one server share."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar, cast

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request

from chuisou import demo
from chuisou.files import Watched
from chuisou.web.crawl_report import crawl_report
from chuisou.workspace import Workspace

_Result = TypeVar("_Result")

_SEARCHES_AT_ONCE = 2  # Each holds the GIL for about half of its time, so more would fight over it.
_SLOW_JOBS_AT_ONCE = 2
_FRESH_SECONDS = 1.5


class CachedResult(Generic[_Result]):
    """One computation, in a thread, for all who ask while it runs or shortly after."""

    def __init__(self, compute: Callable[[], _Result]) -> None:
        self._compute = compute
        self._job: asyncio.Future[_Result] | None = None
        self._expires = 0.0

    async def value(self) -> _Result:
        if self._job is None or (self._job.done() and time.monotonic() > self._expires):
            self._job = asyncio.ensure_future(to_thread.run_sync(self._run))
        return await asyncio.shield(self._job)

    def _run(self) -> _Result:
        started = time.monotonic()
        try:
            return self._compute()
        finally:  # On a large store, watchers still get only a fifth of a core.
            ended = time.monotonic()
            self._expires = ended + max(_FRESH_SECONDS, 4 * (ended - started))


class AppState:
    """Blocking work runs in the framework's threads. However much is slow, searches get theirs."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.overview = CachedResult(workspace.overview)
        self.report = CachedResult(partial(crawl_report, workspace))
        self.stopped_sites = Watched(
            workspace.folder / demo.SITES_FILE, lambda file: demo.noted_sites(file.parent)
        )
        self._quick = CapacityLimiter(_SEARCHES_AT_ONCE)
        self._slow = CapacityLimiter(_SLOW_JOBS_AT_ONCE)

    async def quickly(self, work: Callable[[], _Result]) -> _Result:
        return await to_thread.run_sync(work, limiter=self._quick)

    async def slowly(self, work: Callable[[], _Result]) -> _Result:
        return await to_thread.run_sync(work, limiter=self._slow)


def state_of(request: Request) -> AppState:
    return cast(AppState, request.app.state.shared)
