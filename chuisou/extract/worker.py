"""Extraction as a process of its own: jobs on standard input, results on standard output.

It ends when its input does, so it outlives no parent, however that dies.
"""

import pickle
import signal
import struct
import sys
from typing import Any

from chuisou.extract.content import Content, NotReadable
from chuisou.extract.formats import extract

HEADER = struct.Struct("<I")


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(data)) + data


def _result(job: tuple[Any, ...]) -> Content | NotReadable:
    try:
        return extract(*job)
    except NotReadable as problem:
        return problem


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs, results = sys.stdin.buffer, sys.stdout.buffer
    while header := jobs.read(HEADER.size):
        results.write(frame(_result(pickle.loads(jobs.read(*HEADER.unpack(header))))))
        results.flush()
