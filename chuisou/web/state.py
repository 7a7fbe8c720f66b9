"""What all the requests to one server share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar, cast

from starlette.requests import Request

from chuisou.web.crawl_report import crawl_report
from chuisou.web.threads import CachedResult, Limiter
from chuisou.workspace import Workspace

_Result = TypeVar("_Result")


class AppState:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._limiter = Limiter()
        self._slow = ThreadPoolExecutor(2, "slow")
        self._watching = ThreadPoolExecutor(2, "watching")
        self.overview = CachedResult(workspace.overview, self._watching)
        self.report = CachedResult(partial(crawl_report, workspace), self._watching)

    async def quickly(self, work: Callable[[], _Result]) -> _Result:
        return await self._limiter.run(work)

    async def slowly(self, work: Callable[[], _Result]) -> _Result:
        """However much of this is waiting, it takes no thread from the searches."""
        return await asyncio.get_running_loop().run_in_executor(self._slow, work)

    def close(self) -> None:
        for threads in (self._limiter.threads, self._slow, self._watching):
            threads.shutdown(cancel_futures=True)


def state_of(request: Request) -> AppState:
    return cast(AppState, request.app.state.state)
