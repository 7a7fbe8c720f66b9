"""Undoing the transfer and content codings of a recorded HTTP body (RFC 9110, section 8.4)."""

import re
from io import BytesIO

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.bufferedreaders import ChunkedDataReader

from chuisou.extract.document import LARGEST_PAGE, NotReadable
from chuisou.extract.formats.registry import format_of_body
from chuisou.extract.response import Headers
from chuisou.reasons import Reason

LARGEST_ENCODED = LARGEST_PAGE + LARGEST_PAGE // 8
"""In bytes. It leaves room for the sizes of chunks."""

_MOST_CODINGS = 4
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")


def decoded_body(body: bytes, headers: Headers) -> bytes:
    """Raises NotReadable. No more than the size limit is ever unpacked."""
    if len(body) > LARGEST_ENCODED:
        raise NotReadable.too_large()
    declared = ",".join(
        [*headers.get("content-encoding", ()), *headers.get("transfer-encoding", ())]
    )
    codings = declared.lower().replace(",", " ").split()
    if len(codings) > _MOST_CODINGS:
        raise NotReadable(Reason.BROKEN_COMPRESSION, f"it has over {_MOST_CODINGS} codings")
    for coding in reversed(codings):
        if coding == "chunked":
            body = ChunkedDataReader(BytesIO(body)).read()
        elif coding in HTTPResponse.CONTENT_DECODERS:  # Browsers ignore others, such as `utf-8`.
            body = _decompressed(body, coding)
        if len(body) > LARGEST_ENCODED:
            break
    if len(body) > LARGEST_PAGE:
        raise NotReadable.too_large()
    return body


def _decompressed(body: bytes, coding: str) -> bytes:
    stream = HTTPResponse(BytesIO(body), {"content-encoding": coding}, preload_content=False)
    try:
        if plain := stream.read(LARGEST_ENCODED + 1):
            return plain
    except DecodeError:
        plain = None
    # Archives made in a browser keep the header of a body that the browser had decompressed.
    if format_of_body(body, "") or not _BINARY.search(body, 0, 256):
        return body
    if plain is None:
        raise NotReadable(Reason.BROKEN_COMPRESSION, f"the body is not valid {coding}")
    return plain
