"""Running a coroutine to its end, even in a thread that has an event loop, as in a notebook."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from chuisou.extract.worker_client import NEW_LOOP

_POLL = 0.1  # On Windows, Ctrl-C does not end a longer wait.


def run_to_end(work: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C cancels the work, and is raised once that has cleaned up."""
    runner = asyncio.Runner(loop_factory=NEW_LOOP)
    if not _has_running_loop():
        with runner:
            return runner.run(work)

    def run() -> None:
        with runner:
            task.get_loop().run_until_complete(task)

    cancellations = _cancellations()
    with ThreadPoolExecutor(1) as thread:
        task = thread.submit(lambda: runner.get_loop().create_task(work)).result()
        job = thread.submit(run)
        try:
            while not wait([job], _POLL).done:
                if _cancellations() > cancellations:  # All that Ctrl-C does under asyncio.run.
                    raise asyncio.CancelledError
        finally:
            with suppress(RuntimeError):  # The work is over, and its loop closed.
                task.get_loop().call_soon_threadsafe(task.cancel)
    return job.result()


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _cancellations() -> int:
    return caller.cancelling() if (caller := asyncio.current_task()) else 0
