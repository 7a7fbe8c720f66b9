"""Undoing the transfer and content codings of an HTTP body (RFC 9110, section 8.4).

As in a browser, what follows a compressed stream is ignored, and so is gzip's checksum.
"""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import Any

import brotli  # type: ignore[import-untyped]

from chuisou.extract.document import NotReadable
from chuisou.extract.formats.registry import format_of_body
from chuisou.extract.link_lists import LARGEST_LIST, check_size
from chuisou.extract.response import Headers
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.zstandard import zstd

LARGEST_ENCODED = LARGEST_LIST + LARGEST_LIST // 8
"""In bytes. It leaves room for the sizes of chunks."""
GZIP_SIGNATURE = b"\x1f\x8b"

_MOST_CODINGS = 4
_MOST_FRAMES = 64  # Each copies the rest of the body.
_LONGEST_TAIL = 1024
_GZIP_HEADER = 10
_BINARY = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_ERRORS = (zlib.error, zstd.ZstdError, brotli.error)


def decoded_body(body: bytes, headers: Headers) -> bytes:
    """Raises NotReadable. Little more than the size limit is ever unpacked."""
    body = decoded_start(body, headers, LARGEST_ENCODED + 1)
    check_size(body, len(body))
    return body


def decoded_start(body: bytes, headers: Headers, size: int) -> bytes:
    """Up to `size` bytes of a body, which may itself be cut short. Raises NotReadable."""
    declared = ",".join(
        [*headers.get("content-encoding", ()), *headers.get("transfer-encoding", ())]
    )
    codings = declared.lower().replace(",", " ").split()
    if len(codings) > _MOST_CODINGS:
        raise NotReadable(
            Reason.BROKEN_COMPRESSION, english("too_many_codings", most=_MOST_CODINGS)
        )
    for coding in reversed(codings):
        if len(body) > LARGEST_ENCODED:
            raise NotReadable.too_large()
        if coding in _DECODERS:  # Browsers ignore others, such as `utf-8`.
            body = _decoded(body, coding, size)
    return body[:size]


def _decoded(body: bytes, coding: str, size: int) -> bytes:
    try:
        if plain := _DECODERS[coding](body, size):
            return plain
    except _ERRORS:
        plain = None
    # Servers mislabel plain files, and archives made in a browser keep the header of a body that
    # the browser had decompressed.
    if format_of_body(body, "") or not _BINARY.search(body, 0, 256):
        return body
    if plain is None:
        raise NotReadable(
            Reason.BROKEN_COMPRESSION, english("body_is_not_in_its_coding", coding=coding)
        )
    return plain


def _dechunk(body: bytes, _: int) -> bytes:
    from warcio.bufferedreaders import ChunkedDataReader  # Only archives still have chunks.

    return bytes(ChunkedDataReader(BytesIO(body)).read())


def _frames(new_decoder: Callable[[], Any], body: bytes, size: int) -> tuple[bytes, bool]:
    """A stream may be in several parts. The flag says that the first did not break off."""
    decoder = new_decoder()
    plain: bytes = decoder.decompress(body, size)
    if not decoder.eof:
        return plain, len(plain) >= size
    with suppress(*_ERRORS):
        for _ in range(_MOST_FRAMES):
            if len(plain) >= size or not (rest := decoder.unused_data):
                return plain, True
            decoder = new_decoder()
            plain += decoder.decompress(rest, size - len(plain))
        raise NotReadable(
            Reason.BROKEN_COMPRESSION, english("too_many_compressed_parts", most=_MOST_FRAMES)
        )
    return plain, True


def _inflate(body: bytes, size: int) -> bytes:
    """Deflate in gzip's wrapper, in zlib's or in none. Old PHP wraps it with a false checksum."""
    with suppress(zlib.error):
        return _frames(partial(zlib.decompressobj, wbits=32 + zlib.MAX_WBITS), body, size)[0]
    decoder = zlib.decompressobj(wbits=-zlib.MAX_WBITS)
    plain = decoder.decompress(body[_GZIP_HEADER * body.startswith(GZIP_SIGNATURE) :], size)
    if not decoder.eof and len(plain) < size:  # Plain text can pass for the start of a stream.
        raise zlib.error
    return plain


def _unzstd(body: bytes, size: int) -> bytes:
    plain, is_whole = _frames(zstd.ZstdDecompressor, body, size)
    if not is_whole:
        raise zstd.ZstdError
    return plain


def _unbrotli(body: bytes, size: int) -> bytes:
    with suppress(brotli.error):
        return bytes(brotli.Decompressor().process(body, output_buffer_limit=size))
    # It refuses bytes after the end of the stream, so that end is sought a byte at a time.
    decoder, plain = brotli.Decompressor(), bytearray()
    for piece in (body[:-_LONGEST_TAIL], *(bytes([byte]) for byte in body[-_LONGEST_TAIL:])):
        plain += decoder.process(piece, output_buffer_limit=size - len(plain))
        if decoder.is_finished() or len(plain) >= size:
            return bytes(plain)
    raise brotli.error


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "chunked": _dechunk,
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
