"""Sending responses to the worker, where one that crashes or stalls a parser costs only itself."""

import asyncio
import pickle
import sys
import threading
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any, Generic, TypeVar

from chuisou.errors import ChuisouError
from chuisou.extract import worker
from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats import format_of_response, read_response
from chuisou.extract.response import Response
from chuisou.messages import Message, english
from chuisou.reasons import Reason

COMMAND = (sys.executable, "-P", "-m", worker.__name__)
MOST_MEMORY = 2 << 30
"""In bytes."""
# On Windows, Jupyter makes the default a loop that cannot start processes. This one takes over
# Ctrl-C if it is made or closed in the main thread, so leave both to the thread that runs it.
NEW_LOOP = getattr(asyncio, "ProactorEventLoop", asyncio.new_event_loop)

_SECONDS_BETWEEN_CHECKS = 0.05

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Client(Generic[_Job, _Result]):
    """Has jobs done in order, on another core. It starts a new worker whenever one has ended."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._jobs: deque[tuple[bytes, asyncio.Future[_Result | NotReadable]]] = deque()
        self._process: Process | None = None
        self._serving: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Call it early to save the first page a wait."""
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())

    async def read(self, what: _Job) -> _Result | NotReadable:
        job, result = worker.frame(what), asyncio.Future[_Result | NotReadable]()
        self._jobs.append((job, result))
        self._send(job)
        self.start()
        return await result

    async def close(self) -> None:
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])
        self._fail_all(ChuisouError(Message("reading_was_stopped")))

    async def _serve(self) -> None:
        try:
            while True:
                await self._serve_one_process()
                if not self._jobs:
                    return
        except (ChuisouError, OSError) as error:
            self._fail_all(error)

    async def _serve_one_process(self) -> None:
        """Only a new worker's first job is blamed for its end. An old one may end for idleness."""
        self._process = process = await asyncio.create_subprocess_exec(
            *self._command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=1 << 20
        )
        capping, has_read = None, False
        try:
            self._send(b"".join(job for job, _ in self._jobs))
            if (pid := await _receive(process)) is None:
                raise ChuisouError(Message("cannot_start_reader", command=" ".join(self._command)))
            capping = asyncio.create_task(_cap_memory(pid))
            while (result := await _receive(process)) is not None:
                self._resolve(result)
                has_read = True
            if self._jobs and not has_read:
                self._resolve(_breakdown(is_too_large=capping.done() and capping.result()))
        finally:
            self._process = None
            if capping:
                capping.cancel()
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    def _send(self, data: bytes) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(data)

    def _resolve(self, result: _Result | NotReadable) -> None:
        if not (waiting := self._jobs.popleft()[1]).done():
            waiting.set_result(result)

    def _fail_all(self, error: Exception) -> None:
        while self._jobs:
            if not (waiting := self._jobs.popleft()[1]).done():
                waiting.set_exception(error)


class WorkerClient(Client[Response, Document]):
    """Reads responses."""

    def __init__(self) -> None:
        super().__init__(COMMAND)


class WorkerProcess(Generic[_Job, _Result]):
    """A `Client` for callers with no event loop. It starts when it is first needed."""

    def __init__(self, command: Sequence[str]) -> None:
        self._client = Client[_Job, _Result](command)
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None

    def submit(self, job: _Job) -> Future[_Result | NotReadable]:
        """The caller can work meanwhile."""
        if self._running is None:
            loop = Future[asyncio.AbstractEventLoop]()
            thread = threading.Thread(target=_run_new_loop, args=[loop], daemon=True)
            thread.start()
            self._running = loop.result(), thread
        return asyncio.run_coroutine_threadsafe(self._client.read(job), self._running[0])

    def close(self) -> None:
        if self._running:
            (loop, thread), self._running = self._running, None
            asyncio.run_coroutine_threadsafe(self._client.close(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()


class ReaderProcess(WorkerProcess[Response, Document]):
    """Reads responses, for callers with no event loop."""

    def __init__(self) -> None:
        super().__init__(COMMAND)

    def read(self, response: Response) -> Document | NotReadable:
        """For a caller that would only wait: formats that are safe are read in this process."""
        return self.submit(response).result() if may_crash(response) else read_response(response)


def may_crash(response: Response) -> bool:
    """If so, it is never read in the caller's own process."""
    kind = format_of_response(response)
    return bool(kind and kind.may_crash)


def _run_new_loop(made: Future[asyncio.AbstractEventLoop]) -> None:
    try:
        made.set_result(NEW_LOOP())
    except OSError as error:
        return made.set_exception(error)
    with closing(made.result()) as loop:
        return loop.run_forever()


async def _receive(process: Process) -> Any:
    """None once the process has ended."""
    assert process.stdout is not None
    with suppress(asyncio.IncompleteReadError):
        (size,) = worker.HEADER.unpack(await process.stdout.readexactly(worker.HEADER.size))
        return pickle.loads(await process.stdout.readexactly(size))
    return None


async def _cap_memory(pid: int) -> bool:
    """Returns whether it had to kill the process. Windows has no `setrlimit`, so it watches."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        while process.memory_info().rss <= MOST_MEMORY:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
        process.kill()
        return True
    return False


def _breakdown(*, is_too_large: bool) -> NotReadable:
    if is_too_large:
        return NotReadable(
            Reason.TOO_LARGE, english("reading_takes_too_much_memory", mib=MOST_MEMORY >> 20)
        )
    return NotReadable(Reason.UNREADABLE_PAGE, english("parser_crashes_or_stalls"))
