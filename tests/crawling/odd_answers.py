"""What old and sloppy servers send, byte for byte. benchmarks/fetching.py puts them to Chromium."""

import gzip
import zlib

import brotli

from chuisou.zstandard import zstd

TEXT = "本厂生产深沟球轴承和圆锥滚子轴承，套圈经过淬火和磨削加工。"
PAGE = f"<html><meta charset=utf-8><p>{TEXT}</p></html>".encode()
GBK_PAGE = f"<html><meta charset=utf-8><p>{TEXT}</p></html>".encode("gbk")
GZIP = gzip.compress(PAGE)
LENGTH = f"Content-Length: {len(PAGE)}"
CHUNKED = "Transfer-Encoding: chunked"


def answer(*lines, body=PAGE, status="HTTP/1.1 200 OK", kind="text/html", length=True, end="\r\n"):
    head = [status, *[f"Content-Type: {kind}"] * bool(kind), *lines]
    head += [f"Content-Length: {len(body)}"] * length
    return end.join([*head, end]).encode("gbk") + body


def chunks(body=PAGE, size=b"%x", end=b"\r\n", last=b"0\r\n\r\n"):
    parts = (body[start : start + 50] for start in range(0, len(body), 50))
    return b"".join(size % len(part) + end + part + end for part in parts) + last


def in_chunks(*lines, **form):
    return answer(*lines or [CHUNKED], body=chunks(**form), length=False)


def coded(coding, body):
    return answer(f"Content-Encoding: {coding}", body=body)


LOADED = {
    "plain": answer(),
    # Header lines
    "space in a name": answer("X Powered By: ASP"),
    "space before a colon": answer("Server : IIS"),
    "space before the length's colon": answer(f"Content-Length : {len(PAGE)}", length=False),
    "space before the coding's colon": answer("Content-Encoding : gzip", body=GZIP),
    "space before the chunks' colon": in_chunks("Transfer-Encoding : chunked"),
    "no colon": answer("Powered by ASP"),
    "no name": answer(": ASP"),
    "name in GBK": answer("服务器: ASP"),
    "value in GBK": answer("Server: 服务器"),
    "brackets in a name": answer("X-Cache(1): MISS"),
    "control in a value": answer("Server: a\x01b\x7f"),
    "folded value": answer("Content-Encoding:", "\tgzip", body=GZIP),
    "indented first header": answer(" Server: IIS", "Content-Type: text/html", kind=""),
    "second status line": answer("HTTP/1.1 200 OK"),
    "140 headers": answer(*(f"X-{n}: {n}" for n in range(140))),
    "2,000 headers": answer(*(f"X-{n}: {n}" for n in range(2000))),
    "90 kB header": answer("X-Debug: " + "x" * 90_000),
    "200 kB header": answer("X-Debug: " + "x" * 200_000),
    "bare line feeds": answer(end="\n"),
    "two equal locations": answer("Location: /a", "Location: /a"),
    # Status lines
    "no reason": answer(status="HTTP/1.1 200"),
    "reason in GBK": answer(status="HTTP/1.1 200 成功"),
    "HTTP/2.0 in text": answer(status="HTTP/2.0 200 OK"),
    "blank line first": b"\r\n" + answer(),
    "100 first": b"HTTP/1.1 100 Continue\r\n\r\n" + answer(),
    "103 first": b"HTTP/1.1 103 Early Hints\r\nContent-Type: image/png\r\n\r\n" + answer(),
    # Lengths
    "no length": answer(length=False, status="HTTP/1.0 200 OK"),
    "two equal lengths": answer(LENGTH),
    "a list of equal lengths": answer(f"{LENGTH}, {len(PAGE)}", length=False),
    "length and chunks": in_chunks(LENGTH, CHUNKED),
    "chunks and a short length": in_chunks(CHUNKED, "Content-Length: 5"),
    "bytes after the length": answer() + b"\r\n<!-- 0.1 s -->",
    "bytes after the chunks": in_chunks() + b"<!-- 0.1 s -->",
    "Chunked": in_chunks("Transfer-Encoding: Chunked"),
    "chunked twice": in_chunks(CHUNKED, CHUNKED),
    "padded chunk sizes": in_chunks(size=b"%08X  "),
    "chunk extensions": in_chunks(size=b"%x;a=b"),
    "trailers": in_chunks(last=b"0\r\nContent-Encoding: br\r\n\r\n"),
    "identity transfer": answer("Transfer-Encoding: identity"),
    "unknown transfer": answer("Transfer-Encoding: 8bit"),
    # Content codings
    "gzip": coded("gzip", GZIP),
    "x-gzip": coded("x-gzip", GZIP),
    "GZIP": coded("GZIP", GZIP),
    "gzip and a newline": coded("gzip", GZIP + b"\n"),
    "gzip and a comment": coded("gzip", GZIP + b"<!-- cached -->"),
    "gzip without its end": coded("gzip", GZIP[:-8]),
    "gzip with a wrong checksum": coded("gzip", GZIP[:-8] + bytes(8)),
    "gzip made by hand": coded("gzip", GZIP[:10] + zlib.compress(PAGE)[2:]),
    "gzip twice": coded("gzip, gzip", gzip.compress(GZIP)),
    "gzip in chunks": in_chunks("Content-Encoding: gzip", CHUNKED, body=GZIP),
    "deflate": coded("deflate", zlib.compress(PAGE)),
    "raw deflate": coded("deflate", zlib.compress(PAGE, wbits=-15)),
    "deflate and a newline": coded("deflate", zlib.compress(PAGE) + b"\n"),
    "br": coded("br", brotli.compress(PAGE)),
    "br and a newline": coded("br", brotli.compress(PAGE) + b"\n"),
    "zstd": coded("zstd", zstd.compress(PAGE)),
    "zstd in two frames": coded("zstd", zstd.compress(PAGE[:50]) + zstd.compress(PAGE[50:])),
    "a charset as the coding": coded("utf-8", PAGE),
    "none as the coding": coded("none", PAGE),
    # Content types
    "a type twice in one header": answer(kind="text/html, text/html"),
    "two types": answer("Content-Type: text/html; charset=gbk", kind="image/png", body=GBK_PAGE),
    "two charsets": answer(
        "Content-Type: text/html; charset=gbk", kind="text/html; charset=utf-8", body=GBK_PAGE
    ),
    "a charset, then none": answer(
        "Content-Type: text/html", kind="text/html; charset=gbk", body=GBK_PAGE
    ),
    "a type, then any": answer("Content-Type: */*"),
    "a type, then an empty one": answer("Content-Type:"),
    "a comma in quotes": answer(kind='text/html; a="b,image/png"; charset="gbk"', body=GBK_PAGE),
    "a charset after a space": answer(kind="text/html charset=utf-8"),
    "a charset after a comma": answer(kind="text/html, charset=utf-8"),
    "only a charset": answer(kind="charset=utf-8"),
    "no subtype": answer(kind="html"),
    "any type": answer(kind="*/*"),
    "unknown type": answer(kind="unknown/unknown"),
}

MISSED = {
    "carriage return in a value": answer("Server: a\rb"),
    "two spaces in the status": answer(status="HTTP/1.1  200  OK"),
    "lower-case status": answer(status="http/1.1 200 ok"),
    "HTTP/1.2": answer(status="HTTP/1.2 200 OK"),
    "byte order mark first": b"\xef\xbb\xbf" + answer(),
    "no space after the code": answer(status="HTTP/1.1 200OK"),
    "empty length": answer("Content-Length:", length=False),
    "negative length": answer("Content-Length: -1", length=False),
    "length in words": answer("Content-Length: unknown", length=False),
    "chunks with bare line feeds": in_chunks(end=b"\n", last=b"0\n\n"),
    "chunks claimed by HTTP/1.0": answer(CHUNKED, status="HTTP/1.0 200 OK", length=False),
}
"""Chromium loads these too, but neither HTTP library does."""

REFUSED = {
    "two different lengths": (answer("Content-Length: 5"), "make no sense"),
    "cut short": (answer()[:-60], "breaks off"),
    "cut short in a chunk": (in_chunks()[:-80], "breaks off"),
    "no last chunk": (in_chunks(last=b""), "breaks off"),
    "bad chunk size": (in_chunks(size=b"z%x"), "damaged"),
    "null in a header": (answer("Server: a\0b"), "make no sense"),
    "1 MB of headers": (answer(*["X-Debug: " + "x" * 1000] * 1000), "too long"),
    "damaged gzip": (coded("gzip", GZIP[:10] + b"\xff\0" * 50), "not valid gzip"),
    "nothing": (b"", "hung up without answering"),
    "no HTTP": (b"Welcome to a mail server\r\n\r\n", "not HTTP"),
}
"""Each with words from the explanation."""

DH_1024 = """\
-----BEGIN DH PARAMETERS-----
MIGHAoGBAJ4y3hrqoNaUlyj+V640aJifeGElJ/OCBLX0CR+0KKo6U3tQAKuDJBio
G6CVfRoJNo/9GqsoSy/JcXpYs2/d29hrL6IccT/L4SBa78giWJU0rGPwLy8W3PlB
YxNibR8iliLZxFA5cQD89H8i0w2TjbJFZSR0gsLS8W17eyfWWTjfAgEC
-----END DH PARAMETERS-----
"""
