"""A second process that indexes pages while a command stores them, on another core.

It only saves time. The command levels the index itself at the end, and meets any error then.
"""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from chuisou.errors import ChuisouError
from chuisou.kernels import expect_much_text
from chuisou.settings import SETTINGS_FILE, read_settings
from chuisou.workspace.contents import Contents

_SHORT_RUN = 2.0  # Seconds. Starting a process for such a one would only delay its end.
_SHORTEST_PERIOD = 3.0
_PERIOD_FOR_EACH_SECOND_OF_WORK = 5  # Slow commits are made less often.
_POLL = 0.05


@contextmanager
def following(folder: Path, *, at_once: bool) -> Iterator[None]:
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        command = [sys.executable, "-P", "-m", __name__, str(folder), *["--much"] * at_once]
        quiet = subprocess.DEVNULL
        started.append(subprocess.Popen(command, 0, None, subprocess.PIPE, quiet, quiet))

    timer = threading.Timer(0 if at_once else _SHORT_RUN, start)
    timer.start()
    try:
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
        for process in started:
            with suppress(OSError):
                process.stdin.write(b"\n")  # type: ignore[union-attr]
            process.wait()
    finally:
        for process in started:
            with process:
                process.kill()


class _Follower:
    """A line on standard input says that all is stored. Its end says that the command has died."""

    def __init__(self) -> None:
        self._all_is_stored = threading.Event()
        self._has_seen_all = False
        self._commit_at = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def run(self, folder: Path) -> None:
        settings, work = read_settings(folder / SETTINGS_FILE), 0.0
        with closing(Contents(folder, settings)) as contents:
            while not self._has_seen_all:
                self._has_seen_all = self._all_is_stored.is_set()
                period = max(_SHORTEST_PERIOD, _PERIOD_FOR_EACH_SECOND_OF_WORK * work)
                self._commit_at, before = time.monotonic() + period, time.process_time()
                try:
                    contents.level(settings, wait=False, linger=self._linger)
                except ChuisouError:  # A server may come back.
                    self._all_is_stored.wait(_SHORTEST_PERIOD)
                work = time.process_time() - before
                self._all_is_stored.wait(4 * _POLL)  # Another process may be waiting for the lock.

    def _linger(self) -> bool:
        if self._has_seen_all:
            return False
        self._has_seen_all = self._all_is_stored.wait(_POLL)
        return self._has_seen_all or time.monotonic() < self._commit_at

    def _listen(self) -> None:
        while os.read(sys.stdin.fileno(), 1):
            self._all_is_stored.set()
        os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    getattr(os, "nice", int)(5)  # Its threads should not take the core of the command.
    gc.set_threshold(50_000, 20, 100)
    if "--much" in sys.argv[2:]:
        expect_much_text()
    _Follower().run(Path(sys.argv[1]))
    os._exit(0)  # The command is waiting, and unloading Numba takes a while.
