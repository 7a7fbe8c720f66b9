"""The pages in a WARC or WET archive."""

import os
import zlib
from collections.abc import Iterator
from io import BufferedReader, FileIO

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import DecompressingBufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from chuisou.extract.document import LARGEST_PAGE, Document, NotReadable, one_line
from chuisou.extract.formats import WITHOUT_LINKS, Extract
from chuisou.urls import LONGEST_URL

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
            raise ArchiveLoadFailed(f"a record has over {_LARGEST_HEADERS >> 20} MiB of headers")
        return line

    def reset_room(self) -> None:
        self._room = _LARGEST_HEADERS


def read_warc(file: FileIO, extract: Extract) -> Iterator[tuple[str, Document | NotReadable]]:
    """Raises NotReadable where the archive breaks off, after the pages before that."""
    records, read_up_to = ArchiveIterator(BufferedReader(file)), 0
    records.reader = reader = _Reader(records.fh)
    size = os.fstat(file.fileno()).st_size
    try:
        for record in records:
            reader.reset_room()
            url = one_line(record.rec_headers.get_header("WARC-Target-URI") or "", LONGEST_URL)
            url = url.encode()[:LONGEST_URL].decode(errors="ignore")
            is_page = record.rec_type in ("response", "resource", "conversion")
            content: Document | NotReadable | None = None
            if is_page and url.startswith(("http://", "https://", "file:")):
                try:
                    content = _page(record, url, extract)
                except NotReadable as problem:
                    content = problem
            if _is_cut_short(record):
                break
            records.read_to_end()
            read_up_to = records.offset
            if content:
                yield url, content
    # warcio raises AttributeError where a record's headers stop before its address.
    except (ArchiveLoadFailed, AttributeError, EOFError, zlib.error) as error:
        raise NotReadable("broken archive", one_line(str(error), 200)) from error
    if read_up_to < size:  # warcio takes most cuts for the end of the file.
        raise NotReadable("broken archive", f"it breaks off after byte {read_up_to:,}")


def _is_cut_short(record: ArcWarcRecord) -> bool:
    if record.format == "warc" and not record.rec_headers.get_header("Content-Length"):
        return True
    while record.raw_stream.read(1 << 20):
        pass
    return bool(record.raw_stream.limit)


def _page(record: ArcWarcRecord, url: str, extract: Extract) -> Document:
    headers = record.http_headers or record.rec_headers
    if record.http_headers and not (status := headers.get_statuscode()).startswith("2"):
        raise NotReadable(one_line(f"HTTP {status}", 8), broken=not status.startswith("3"))
    body = record.content_stream().read(LARGEST_PAGE + 1)
    if len(body) > LARGEST_PAGE:
        raise NotReadable.too_large()
    robots = [value for name, value in headers.headers if name.lower() == "x-robots-tag"]
    return extract(
        body, url, one_line(headers.get_header("Content-Type") or ""), [*robots, *WITHOUT_LINKS]
    )
