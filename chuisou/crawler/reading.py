"""Reading pages in a second process.

That uses another core, and a page that crashes or stalls a parser costs only itself. Otherwise it
would end every later run too, since it stays first in the queue.
"""

import asyncio
import pickle
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections import deque
from contextlib import suppress

from chuisou.crawler.fetch.messages import Response
from chuisou.errors import ChuisouError
from chuisou.extract import Document, NotReadable, worker
from chuisou.extract.worker import LONGEST_READ

_TRIAL = worker.frame((b"", "", "text/plain"))


class Reader:
    def __init__(self) -> None:
        self._process: Process | None = None
        self._jobs: deque[tuple[bytes, asyncio.Future[Document | NotReadable]]] = deque()
        self._has_jobs = asyncio.Event()

    async def read(self, url: str, response: Response) -> Document | NotReadable:
        robots = response.headers.get("x-robots-tag", ())
        job = worker.frame((response.body, url, response.header("content-type"), robots))
        result: asyncio.Future[Document | NotReadable] = asyncio.Future()
        self._jobs.append((job, result))
        self._send(job)
        self._has_jobs.set()
        return await result

    async def serve(self) -> None:
        """Runs until cancelled, starting a new process whenever one fails."""
        try:
            while True:
                await self._serve_until_failure()
                self._resolve(worker.breakdown())
        finally:
            while self._jobs:
                self._resolve(NotReadable("the crawl has ended"))

    async def _serve_until_failure(self) -> None:
        self._process = process = await asyncio.create_subprocess_exec(
            *worker.COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=1 << 20
        )
        try:
            self._send(b"".join([_TRIAL, *(job for job, _ in self._jobs)]))
            if await _next_result(process) is None:  # No page is to blame for this.
                raise ChuisouError(f"Cannot start `{' '.join(worker.COMMAND)}` to read pages.")
            while (
                await self._has_jobs.wait() and (result := await _next_result(process)) is not None
            ):
                self._resolve(result)
        finally:
            self._process = None
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    def _resolve(self, result: Document | NotReadable) -> None:
        if not (waiting := self._jobs.popleft()[1]).cancelled():
            waiting.set_result(result)
        if not self._jobs:
            self._has_jobs.clear()

    def _send(self, data: bytes) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(data)


async def _next_result(process: Process) -> Document | NotReadable | None:
    assert process.stdout is not None
    with suppress(TimeoutError, asyncio.IncompleteReadError):
        async with asyncio.timeout(LONGEST_READ):
            (size,) = worker.HEADER.unpack(await process.stdout.readexactly(worker.HEADER.size))
            result: Document | NotReadable = pickle.loads(await process.stdout.readexactly(size))
            return result
    return None
