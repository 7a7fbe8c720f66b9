"""An open file as the pages that it holds, whether it lies in a folder or in a zip file."""

import io
import os
from collections.abc import Iterator
from stat import S_ISREG

from chuisou.extract.document import LARGEST_PAGE, NotReadable
from chuisou.extract.entry import UNREAD, Entry, Origin
from chuisou.extract.formats import read_response, reader_of
from chuisou.extract.formats.registry import Format
from chuisou.extract.response import NO_STATUS, Response
from chuisou.messages import english
from chuisou.reasons import Reason

LARGEST_ILLUSTRATED = 128 << 20
"""For a quotation with a photograph in each row."""


def entries_of(file: io.FileIO, kind: Format | None, origin: Origin) -> Iterator[Entry]:
    """`kind` is what its name says. What is wrong with the whole file is the last entry.

    Most are still `UNREAD`.
    """
    status = os.fstat(file.fileno())
    try:
        if not (kind and kind.is_container):
            yield _single_page(file, origin, kind)
        elif S_ISREG(status.st_mode) and not status.st_size:
            raise NotReadable(Reason.EMPTY_FILE)
        else:
            yield from reader_of(kind).entries(file, origin)
    except NotReadable as problem:
        yield Entry(origin.url, problem, origin.name)


def read_here(entry: Entry) -> Entry:
    """With its document, read in this process."""
    response = entry.response
    return entry.read_as(read_response(response)) if response and entry.is_unread else entry


def _single_page(file: io.FileIO, origin: Origin, kind: Format | None) -> Entry:
    largest = LARGEST_ILLUSTRATED if kind and kind.holds_pictures else LARGEST_PAGE
    body = io.BufferedReader(file).read(largest + 1)
    if len(body) > largest and kind:
        raise NotReadable(Reason.TOO_LARGE, english("size_limit", mib=largest >> 20))
    headers = {"content-type": [kind.media_types[0]]} if kind else {}
    response = Response(origin.url, origin.time, NO_STATUS, headers, body, origin.url)
    return Entry(origin.url, UNREAD, origin.name, response, is_of_unknown_kind=kind is None)
