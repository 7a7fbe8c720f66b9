"""Reading as a process of its own: responses on standard input, results on standard output.

It ends when its input does, so it outlives no parent, however that dies.
"""

import faulthandler
import gc
import math
import os
import pickle
import signal
import struct
import sys
import time
from collections.abc import Callable
from typing import Any

from chuisou.extract.formats import read_response

HEADER = struct.Struct("<Q")
LONGEST_READ = 120
"""In seconds. A worker that is left idle for as long ends too."""


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(data)) + data


def serve() -> None:
    serve_with(read_response, LONGEST_READ)


def serve_with(work: Callable[[Any], object], most_seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000, 20, 100)
    jobs, results, armed = sys.stdin.buffer, sys.stdout.buffer, -math.inf
    sys.stdout = sys.stderr  # Whatever a library prints must not pass for a result.
    result: object = os.getpid()  # On Windows, the process that was started may only launch this.
    while True:
        results.write(frame(result))
        results.flush()
        if not (header := jobs.read(HEADER.size)):
            return
        # This timer rings inside C code too. Setting it takes half as long as reading a page.
        if time.monotonic() > armed + 1:
            faulthandler.dump_traceback_later(most_seconds, exit=True)
            armed = time.monotonic()
        result = work(pickle.loads(jobs.read(*HEADER.unpack(header))))


if __name__ == "__main__":
    serve()
