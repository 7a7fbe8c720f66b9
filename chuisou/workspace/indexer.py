"""Indexing pages while a command stores them: in a thread, or on another core for a large import.

It only saves time. The command syncs the index itself at the end, and meets any error then.
"""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chuisou.errors import ChuisouError
from chuisou.kernels import expect_much_text
from chuisou.settings import SETTINGS_FILE, Settings, read_settings
from chuisou.workspace.contents import Contents

_SHORTEST_PERIOD = 3.0
_PERIOD_FOR_EACH_SECOND_OF_WORK = 8  # Slow commits are made less often.
_POLL = 0.05


@contextmanager
def indexing_in_thread(contents: Contents, settings: Settings) -> Iterator[None]:
    stop = threading.Event()

    def follow() -> None:
        pause = _SHORTEST_PERIOD
        while not stop.wait(pause):
            started = time.thread_time()
            with suppress(ChuisouError):  # A server may come back.
                contents.sync(settings, wait=False)
            work = time.thread_time() - started
            pause = max(_SHORTEST_PERIOD, _PERIOD_FOR_EACH_SECOND_OF_WORK * work)

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def indexing_in_process(folder: Path) -> Iterator[None]:
    """A line on its input says that all is stored. The end of its input says that we have died."""
    command, quiet = [sys.executable, "-P", "-m", __name__, str(folder)], subprocess.DEVNULL
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as process:
        assert process.stdin is not None
        try:
            yield
            with suppress(OSError):
                process.stdin.write(b"\n")
            process.wait()
        finally:
            process.kill()


def _follow(folder: Path) -> None:
    """Pages stream into the engine as they come, so only the last commit is left at the end."""
    all_is_stored, has_seen_all = threading.Event(), False

    def listen() -> None:
        while os.read(sys.stdin.fileno(), 1):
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
        commit_at = time.monotonic() + _SHORTEST_PERIOD
        try:
            contents.sync(settings, wait=False, linger=linger)
        except ChuisouError:
            all_is_stored.wait(_SHORTEST_PERIOD)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    getattr(os, "nice", int)(10)  # Its threads should not take the core of the command.
    gc.set_threshold(50_000, 20, 100)
    expect_much_text()
    _follow(Path(sys.argv[1]))
    os._exit(0)  # The command is waiting, and unloading Numba takes a while.
