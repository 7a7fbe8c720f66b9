"""The pages in a WARC or WET archive."""

import zlib
from collections.abc import Iterator
from io import BufferedReader, FileIO

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from chuisou.extract.content import LARGEST_PAGE, Content, NotReadable, one_line
from chuisou.extract.formats import extract
from chuisou.urls import LONGEST_URL


def read_warc(file: FileIO) -> Iterator[tuple[str, Content | NotReadable]]:
    """Raises NotReadable where the archive breaks off, after the pages before that."""
    try:
        for record in ArchiveIterator(BufferedReader(file)):
            url = one_line(record.rec_headers.get_header("WARC-Target-URI") or "", LONGEST_URL)
            is_page = record.rec_type in ("response", "resource", "conversion")
            if is_page and url.startswith(("http://", "https://", "file:")):
                try:
                    yield url, _page(record, url)
                except NotReadable as problem:
                    yield url, problem
    except (ArchiveLoadFailed, EOFError, zlib.error) as error:
        raise NotReadable("broken archive", one_line(str(error), 200)) from error


def _page(record: ArcWarcRecord, url: str) -> Content:
    headers = record.http_headers or record.rec_headers
    if record.http_headers and not (status := headers.get_statuscode()).startswith("2"):
        raise NotReadable(one_line(f"HTTP {status}", 8), broken=not status.startswith("3"))
    body = record.content_stream().read(LARGEST_PAGE + 1)
    if len(body) > LARGEST_PAGE:
        raise NotReadable.too_large()
    record.raw_stream.read(LARGEST_PAGE)
    if getattr(record.raw_stream, "limit", 0):
        raise NotReadable("broken archive", "it ends in the middle of this page")
    robots = [value for name, value in headers.headers if name.lower() == "x-robots-tag"]
    return extract(body, url, one_line(headers.get_header("Content-Type") or ""), robots)
