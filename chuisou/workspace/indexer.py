"""Indexing pages in a second process, while a command stores them.

It only saves time. The command syncs the index itself at the end, and meets any error then.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from chuisou.errors import ChuisouError
from chuisou.settings import SETTINGS_FILE, read_settings
from chuisou.workspace.contents import Contents

_SECONDS_BETWEEN_COMMITS = 3.0
_SHORT_RUN = 1.0  # In seconds. Such a run does not start the process.
_START_UP = 2.0  # A run that ends sooner does not wait for it.
_POLL = 0.05


@contextmanager
def background_indexer(folder: Path, *, at_once: bool) -> Iterator[None]:
    """A line on its input says that all is stored. The end of its input says that we have died."""
    command, started = [sys.executable, "-P", "-m", __name__, str(folder)], list[Popen[bytes]]()
    timer = threading.Timer(
        0 if at_once else _SHORT_RUN,
        lambda: started.append(Popen(command, 0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)),
    )
    timer.start()
    is_worth_waiting, ready_at = False, time.monotonic() + _START_UP
    try:
        yield
        is_worth_waiting = at_once or time.monotonic() > ready_at
    finally:
        timer.cancel()
        timer.join()
        for process in started:
            with process:
                try:
                    if is_worth_waiting:
                        _finish(process)
                finally:
                    process.kill()


def _finish(process: "Popen[bytes]") -> None:
    assert process.stdin is not None
    with suppress(OSError):
        process.stdin.write(b"\n")
    process.wait()


def _index_until_told(folder: Path) -> None:
    """Pages stream into the engine as they come, so only the last commit is left at the end."""
    all_is_stored, has_seen_all = threading.Event(), False

    # On Windows, loading NumPy hangs for as long as another thread waits for standard input.
    orders = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        while os.read(orders, 1):
            all_is_stored.set()
        os._exit(0)

    def linger() -> bool:
        nonlocal has_seen_all
        if has_seen_all:
            return False
        has_seen_all = all_is_stored.wait(_POLL)
        return has_seen_all or time.monotonic() < commit_at

    threading.Thread(target=listen, daemon=True).start()
    settings = read_settings(folder / SETTINGS_FILE)
    contents = Contents(folder, settings)
    while not has_seen_all:
        has_seen_all = all_is_stored.wait(4 * _POLL)  # Another process may want the lock.
        commit_at = time.monotonic() + _SECONDS_BETWEEN_COMMITS
        try:
            contents.sync(settings, wait=False, linger=linger)
        except ChuisouError:  # A server may come back.
            all_is_stored.wait(_SECONDS_BETWEEN_COMMITS)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    getattr(os, "nice", int)(4)  # It yields to the command, yet a busy server does not starve it.
    gc.set_threshold(50_000, 20, 100)
    _index_until_told(Path(sys.argv[1]))
    os._exit(0)  # The command is waiting, and unloading Numba takes a while.
