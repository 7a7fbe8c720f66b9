"""Reading many responses in order, on several cores, while the caller deals with earlier ones."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats import read_response
from chuisou.extract.response import Response
from chuisou.extract.worker_client import ReaderProcess, may_crash

_MOST_READERS = 4  # More would wait for the caller, and each may take much memory.
_MOST_AHEAD = 500  # Enough to keep them busy while the caller commits.
_MOST_BYTES_AHEAD = 32 << 20
_SECONDS_ALONE = 1.0  # A run that reads for less gains nothing by starting processes.
_LARGEST_SENT = 1 << 20  # Of a safe format. No such page comes near a reader's limits.

_Item = TypeVar("_Item")
_Result: TypeAlias = Document | NotReadable | None


class _Sent(NamedTuple):
    reading: Future[Document | NotReadable]
    reader: ReaderProcess
    size: int


class Job(NamedTuple, Generic[_Item]):
    item: _Item
    response: Response | None
    is_unread: bool = True
    """One that needs no reading waits its turn, and takes memory meanwhile."""


def read_ahead(jobs: Iterable[Job[_Item]]) -> Iterator[tuple[_Item, _Result]]:
    """Each item with what was read from its response, if that was unread."""
    ahead, held = deque[tuple[_Item, _Sent | _Result, int]](), 0
    with ExitStack() as stack:
        readers = _Readers(stack)
        for item, response, is_unread in jobs:
            size = len(response.body) if response else 0
            ahead.append((item, readers.start(response) if response and is_unread else None, size))
            held += size
            while ahead and (
                len(ahead) > _MOST_AHEAD
                or held > _MOST_BYTES_AHEAD
                or not isinstance(ahead[0][1], _Sent)
            ):
                item, started, size = ahead.popleft()
                held -= size
                yield item, readers.finish(started)
        yield from ((item, readers.finish(started)) for item, started, _ in ahead)


class _Readers:
    """Each process starts with its first job."""

    def __init__(self, stack: ExitStack) -> None:
        count = min(os.cpu_count() or 1, _MOST_READERS)
        self._loads = {stack.enter_context(closing(ReaderProcess())): 0 for _ in range(count)}
        self._seconds_alone = 0.0

    def start(self, response: Response) -> _Sent | _Result:
        size = len(response.body)
        is_worth_sending = self._seconds_alone > _SECONDS_ALONE and size <= _LARGEST_SENT
        if is_worth_sending or may_crash(response):
            reader = min(self._loads, key=self._loads.__getitem__)
            self._loads[reader] += size
            return _Sent(reader.submit(response), reader, size)
        started = time.monotonic()
        document = read_response(response)
        self._seconds_alone += time.monotonic() - started
        return document

    def finish(self, started: _Sent | _Result) -> _Result:
        if not isinstance(started, _Sent):
            return started
        self._loads[started.reader] -= started.size
        return started.reading.result()
