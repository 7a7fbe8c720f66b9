"""Extraction as a process of its own: jobs on standard input, results on standard output.

It ends when its input does, so it outlives no parent, however that dies.
"""

import faulthandler
import pickle
import signal
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats import extract, is_pdf

COMMAND = (sys.executable, "-P", "-m", __name__)
HEADER = struct.Struct("<I")
LONGEST_READ = 120
"""In seconds."""


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(data)) + data


def breakdown() -> NotReadable:
    return NotReadable("unreadable page", "it crashes or stalls the parser")


class Extractor:
    """`extract`, with PDFs sent to a worker: a crash of their library would end this process."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def __call__(self, body: bytes, url: str, content_type: str, robots: Iterable[str]) -> Document:
        if not is_pdf(body, content_type):
            return extract(body, url, content_type, robots)
        process = self._process = self._process or Popen(
            COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            process.stdin.write(frame((body, url, content_type, robots)))
            process.stdin.flush()
            (size,) = HEADER.unpack(process.stdout.read(HEADER.size))
            result: Document | NotReadable = pickle.loads(process.stdout.read(size))
        except (OSError, EOFError, struct.error, pickle.UnpicklingError) as error:
            self.close()
            raise breakdown() from error
        if isinstance(result, NotReadable):
            raise result
        return result

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _result(job: tuple[Any, ...]) -> Document | NotReadable:
    # This timer rings inside C code too, so a stalled parser cannot stay on as an orphan.
    faulthandler.dump_traceback_later(LONGEST_READ, exit=True)
    try:
        return extract(*job)
    except NotReadable as problem:
        return problem
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs, results = sys.stdin.buffer, sys.stdout.buffer
    while header := jobs.read(HEADER.size):
        results.write(frame(_result(pickle.loads(jobs.read(*HEADER.unpack(header))))))
        results.flush()
