"""Reading in a process of its own, where a page that crashes or stalls a parser costs only itself.

Jobs go to its standard input, and results come from its standard output. It ends when its input
does, so it outlives no parent, however that dies.
"""

import faulthandler
import gc
import math
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

from chuisou.errors import ChuisouError
from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats import format_of_response, read_response
from chuisou.extract.response import Response
from chuisou.reasons import Reason

COMMAND = (sys.executable, "-P", "-m", __name__)
LONGEST_READ = 120
"""In seconds."""
MOST_MEMORY = 2 << 30
"""In bytes."""

_SECONDS_BETWEEN_CHECKS = 0.05
_PID_BYTES = 8
_LARGEST_BATCH = 32  # So that the caller has one to work on while the next is read.


class ReaderProcess:
    """Reads responses in order. The process starts when it is first needed."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "reader")
        self._waiting: deque[tuple[Response, Future[Document | NotReadable]]] = deque()
        self._process: Popen[bytes] | None = None
        self._cap: _MemoryCap | None = None
        self._starting = threading.Lock()
        self._is_closed = False

    def start(self) -> None:
        """Saves the first page a wait."""
        self._thread.submit(self._running)

    def submit(self, response: Response) -> Future[Document | NotReadable]:
        """The caller can work meanwhile, on another core."""
        reading = Future[Document | NotReadable]()
        self._waiting.append((response, reading))
        self._thread.submit(self._read_waiting)
        return reading

    def read(self, response: Response) -> Document | NotReadable:
        """For a caller that would only wait: formats that are safe are read in this process."""
        kind = format_of_response(response)
        return (
            self.submit(response).result() if kind and kind.may_crash else read_response(response)
        )

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
            if process := self._process:
                process.kill()
        self._thread.shutdown()
        self._stop()

    def _read_waiting(self) -> None:
        """Several in one exchange, since waking a thread for each would slow a crawl."""
        jobs = [self._waiting.popleft() for _ in range(min(len(self._waiting), _LARGEST_BATCH))]
        try:
            results = self._read([response for response, _ in jobs]) if jobs else []
        except Exception as error:
            for _, reading in jobs:
                reading.set_exception(error)
        else:
            for (_, reading), result in zip(jobs, results, strict=True):
                reading.set_result(result)

    def _read(self, responses: list[Response]) -> list[Document | NotReadable]:
        process = self._running()
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            process.stdin.write(pickle.dumps(responses))
            process.stdin.flush()
            results: list[Document | NotReadable] = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._stop()
            if len(responses) > 1:  # Find the one to blame.
                return [self._read([each])[0] for each in responses]
            if self._cap and self._cap.was_exceeded:
                detail = f"reading it takes over {MOST_MEMORY >> 20:,} MiB of memory"
                return [NotReadable(Reason.TOO_LARGE, detail)]
            return [NotReadable(Reason.UNREADABLE_PAGE, "it crashes or stalls the parser")]
        return results

    def _running(self) -> "Popen[bytes]":
        if process := self._process:
            return process
        with self._starting:
            if not self._is_closed:
                process = self._process = Popen(COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        if not (process and process.stdout and (pid := process.stdout.read(_PID_BYTES))):
            self._stop()  # No page is to blame for this.
            raise ChuisouError(f"Cannot start `{' '.join(COMMAND)}` to read pages.")
        self._cap = _MemoryCap(int.from_bytes(pid))
        return process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if self._cap:
            self._cap.lift()
        if process:
            with suppress(OSError), process:
                process.kill()


class _MemoryCap:
    """Kills a process that takes too much memory.

    It watches from outside: Windows has no `setrlimit`, and native code can keep a thread of the
    process itself from running.
    """

    def __init__(self, pid: int) -> None:
        self.was_exceeded = False
        self._lifted = threading.Event()
        threading.Thread(target=self._watch, args=(pid,), daemon=True).start()

    def lift(self) -> None:
        self._lifted.set()

    def _watch(self, pid: int) -> None:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(pid)
            while not self._lifted.wait(_SECONDS_BETWEEN_CHECKS):
                if process.memory_info().rss > MOST_MEMORY:
                    self.was_exceeded = True
                    process.kill()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000, 20, 100)
    jobs, results = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # Whatever a library prints must not pass for a result.
    # On Windows the process that was started may be only a launcher of this one.
    results.write(os.getpid().to_bytes(_PID_BYTES))
    while True:
        results.flush()
        results.write(pickle.dumps(_read_in_time(pickle.load(jobs))))


def _read_in_time(responses: list[Response]) -> list[Document | NotReadable]:
    """The timer rings inside C code too, so a stalled parser cannot stay on as an orphan."""
    results, armed = [], -math.inf
    for response in responses:
        if time.monotonic() > armed + 1:  # It starts a thread, which takes half as long as a page.
            faulthandler.dump_traceback_later(LONGEST_READ, exit=True)
            armed = time.monotonic()
        results.append(read_response(response))
    faulthandler.cancel_dump_traceback_later()
    return results


if __name__ == "__main__":
    with suppress(EOFError):
        _serve()
