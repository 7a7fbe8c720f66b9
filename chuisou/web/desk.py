"""What all the requests to one server share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar, cast

from starlette.requests import Request

from chuisou.web.survey import survey
from chuisou.web.threads import Shared, Turns
from chuisou.workspace import Workspace

_Result = TypeVar("_Result")


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._turns = Turns()
        self._slow = ThreadPoolExecutor(2, "slow")
        self._watching = ThreadPoolExecutor(2, "watching")
        self.overview = Shared(workspace.overview, self._watching)
        self.survey = Shared(partial(survey, workspace), self._watching)

    async def quickly(self, work: Callable[[], _Result]) -> _Result:
        return await self._turns.run(work)

    async def slowly(self, work: Callable[[], _Result]) -> _Result:
        """However much of this is waiting, it takes no thread from the searches."""
        return await asyncio.get_running_loop().run_in_executor(self._slow, work)

    def close(self) -> None:
        for threads in (self._turns.threads, self._slow, self._watching):
            threads.shutdown(cancel_futures=True)


def desk_of(request: Request) -> Desk:
    return cast(Desk, request.app.state.desk)
