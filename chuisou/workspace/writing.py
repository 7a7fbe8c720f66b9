"""The right to change a workspace, and keeping its index level while one does."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from chuisou.errors import WorkspaceError

_SHORTEST_PAUSE = 5.0
_PAUSE_FOR_EACH_SECOND_OF_WORK = 10


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """The system drops these locks when a process dies, however it dies."""
    writer = FileLock(folder / ".writer.lock", timeout=0)
    try:
        writer.acquire()
    except Timeout:
        raise WorkspaceError(
            f"Another chuisou command is changing {folder}. Wait for it to finish, or stop it. "
            "Searching works meanwhile."
        ) from None
    try:
        with FileLock(folder / ".index.lock"):  # A search may be mending the index; wait for it.
            yield
    finally:
        writer.release()


def mend_if_idle(folder: Path, mend: Callable[[], None]) -> None:
    """Unless a writer is at work, or the folder is read-only."""
    lock = FileLock(folder / ".index.lock", timeout=0)
    try:
        lock.acquire()
    except OSError:
        return
    try:
        mend()
    finally:
        lock.release()


@contextmanager
def repeatedly(work: Callable[[], None]) -> Iterator[None]:
    """Do some work now and then in another thread. Slow work is done less often."""
    stop = threading.Event()

    def loop() -> None:
        pause = _SHORTEST_PAUSE
        # The caller does the same work once more at the end, and meets any lasting error then.
        with suppress(WorkspaceError):
            while not stop.wait(pause):
                started = time.thread_time()
                work()
                spent = time.thread_time() - started
                pause = max(_SHORTEST_PAUSE, _PAUSE_FOR_EACH_SECOND_OF_WORK * spent)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
