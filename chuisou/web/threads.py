"""Where blocking work runs, so that the event loop stays free and slow work delays no search."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Generic, TypeVar

_Result = TypeVar("_Result")

_AT_ONCE = 2
_PATIENCE = 0.03
_MOST_THREADS = 6
_FRESH_SECONDS = 1.5


class Limiter:
    """Short jobs, two at a time and in order of arrival.

    A search holds the GIL for about half of its time, so more would only fight over it. A job that
    outlasts our patience goes on beside the next one, and so cannot hold up the line.
    """

    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(_MOST_THREADS, "search")
        self._turn = asyncio.Semaphore(_AT_ONCE)

    async def run(self, work: Callable[[], _Result]) -> _Result:
        async with self._turn:
            job = asyncio.get_running_loop().run_in_executor(self.threads, work)
            await asyncio.wait([job], timeout=_PATIENCE)
        return await job


class CachedResult(Generic[_Result]):
    """One computation for all who ask while it runs, or shortly after."""

    def __init__(self, compute: Callable[[], _Result], threads: Executor) -> None:
        self._compute, self._threads = compute, threads
        self._job: asyncio.Future[_Result] | None = None
        self._expires = 0.0

    async def value(self) -> _Result:
        if self._job is None or (self._job.done() and time.monotonic() > self._expires):
            self._job = asyncio.get_running_loop().run_in_executor(self._threads, self._run)
        return await asyncio.shield(self._job)

    def _run(self) -> _Result:
        started = time.monotonic()
        try:
            return self._compute()
        finally:  # On a large store, watchers still get only a fifth of a core.
            ended = time.monotonic()
            self._expires = ended + max(_FRESH_SECONDS, 4 * (ended - started))
