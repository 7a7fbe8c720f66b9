"""WARC and WET files (ISO 28500): reading their pages, and writing responses as one."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http.client import responses as status_phrases
from importlib.metadata import version
from io import BufferedReader, BytesIO, FileIO
from itertools import count
from typing import BinaryIO
from urllib.parse import quote, unquote

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import DecompressingBufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from chuisou.extract.codings import LARGEST_ENCODED, decoded_body
from chuisou.extract.document import NotReadable, one_line
from chuisou.extract.entry import UNREAD, Entry, Origin
from chuisou.extract.response import NO_STATUS, Response, headers_of
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.urls import LONGEST_URL, page_name

_ADDRESSES = ("http://", "https://", "file:")
_RECORD_ID = "urn:chuisou:id:"  # A target must be a URI, and a record's id may be any text.
_SETBACK, _GONE = "Chuisou-Setback", "Chuisou-Gone"
_LARGEST_HEADERS = 1 << 20


class _Reader(DecompressingBufferedReader):  # type: ignore[misc]
    """warcio would hold headers of any size, and a small file can unpack to gigabytes of them."""

    _room = _LARGEST_HEADERS

    def read(self, length: int | None = None) -> bytes:
        self.reset_room()  # The lines of a chunked body are no headers.
        return bytes(super().read(length))

    def readline(self, length: int | None = None) -> bytes:
        line = bytes(super().readline(self._room if length is None else min(length, self._room)))
        self._room -= len(line)
        if not self._room:
            raise ArchiveLoadFailed(
                english("warc_headers_are_too_large", mib=_LARGEST_HEADERS >> 20)
            )
        return line

    def reset_room(self) -> None:
        self._room = _LARGEST_HEADERS


def entries(file: FileIO, origin: Origin) -> Iterator[Entry]:
    """Raises NotReadable where the archive breaks off, after the pages before that."""
    records, read_up_to = ArchiveIterator(BufferedReader(file)), 0
    records.reader = reader = _Reader(records.fh)
    size, numbers = os.fstat(file.fileno()).st_size, count(1)
    try:
        for record in records:
            reader.reset_room()
            response = _response(record, origin)
            if _is_cut_short(record):
                break
            records.read_to_end()
            read_up_to = records.offset
            if response:
                yield _entry(record, response, origin, next(numbers))
    # warcio raises AttributeError where a record's headers stop before its address.
    except (ArchiveLoadFailed, AttributeError, EOFError, zlib.error) as error:
        raise NotReadable(Reason.BROKEN_ARCHIVE, one_line(str(error), 200)) from error
    if read_up_to < size:  # warcio takes most cuts for the end of the file.
        raise NotReadable(Reason.BROKEN_ARCHIVE, english("warc_breaks_off", byte=read_up_to))


def _is_cut_short(record: ArcWarcRecord) -> bool:
    if record.format == "warc" and not record.rec_headers.get_header("Content-Length"):
        return True
    while record.raw_stream.read(1 << 20):
        pass
    return bool(record.raw_stream.limit)


def _response(record: ArcWarcRecord, origin: Origin) -> Response | None:
    """Its body is as it was sent. None for a record that is no page."""
    target = record.rec_headers.get_header("WARC-Target-URI") or ""
    is_page = record.rec_type in ("response", "resource", "conversion")
    if not (is_page and target.lower().startswith((*_ADDRESSES, _RECORD_ID))):
        return None
    name = unquote(target[len(_RECORD_ID) :]) if target.startswith(_RECORD_ID) else target
    url = page_name(one_line(name, LONGEST_URL).encode()[:LONGEST_URL].decode(errors="ignore"))
    if http := record.http_headers:
        code, pairs = http.get_statuscode(), http.headers
        status = int(code) if code.isdecimal() and len(code) == 3 else 500
    else:
        status, pairs = NO_STATUS, [("content-type", record.content_type or "")]
    headers = headers_of((name, one_line(value, _LARGEST_HEADERS)) for name, value in pairs)
    body = record.raw_stream.read(LARGEST_ENCODED + 1)
    return Response(url, _time(record) or origin.time, status, headers, body, origin.url)


def _time(record: ArcWarcRecord) -> float | None:
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
        if 1970 < moment.year < 3000:  # Windows can show no other.
            return moment.timestamp()
    return None


def _entry(record: ArcWarcRecord, response: Response, origin: Origin, number: int) -> Entry:
    place, fragment = english("page_of_file", path=origin.name, number=number), f"#page={number}"
    try:
        response = response._replace(body=decoded_body(response.body, response.headers))
    except NotReadable as problem:
        return Entry(response.url, problem, place, None, fragment)
    is_setback, is_gone = (record.rec_headers.get_header(it) == "true" for it in (_SETBACK, _GONE))
    return Entry(
        response.url,
        UNREAD,
        place,
        response,
        fragment,
        is_dated=True,
        is_setback=is_setback,
        is_gone=is_gone,
    )


def write_warc(
    file: BinaryIO, responses: Iterable[tuple[Response, bool, bool]], *, gzip: bool
) -> None:
    """Each response comes with what `Entry.is_setback` and `Entry.is_gone` are to be."""
    writer = WARCWriter(file, gzip=gzip, warc_version="1.1")
    about = {"software": f"Chuisou/{version('chuisou')}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("", about))
    for response, is_setback, is_gone in responses:
        url, size = response.url, len(response.body)
        fields = {
            "WARC-Date": f"{datetime.fromtimestamp(response.time, UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        }
        marks = {_SETBACK: is_setback, _GONE: is_gone}
        is_file = response.status == NO_STATUS
        is_address = url.startswith(_ADDRESSES) and " " not in url
        record = writer.create_warc_record(
            url if is_address else _RECORD_ID + quote(url, safe=""),
            "resource" if is_file else "response",
            BytesIO(response.body),
            size,
            (response.header("content-type") or "application/octet-stream") if is_file else "",
            warc_headers_dict=fields | {name: "true" for name, is_so in marks.items() if is_so},
            http_headers=None if is_file else _http_headers(response),
        )
        writer.write_record(record)


def _http_headers(response: Response) -> StatusAndHeaders:
    line = f"{response.status} {status_phrases.get(response.status, 'Unknown')}"
    pairs = [
        (name.title(), value)
        for name, values in response.headers.items()
        for value in values
        if name.isascii()
    ]
    return StatusAndHeaders(line, [*pairs, ("Content-Length", str(len(response.body)))], "HTTP/1.1")
