import gzip
import tracemalloc
import zlib

import brotli
import pytest
from file_entries import read_file

from chuisou.extract.document import LARGEST_PAGE
from chuisou.store.bodies import zstd

TEXT = "数控车床的主轴采用高精度轴承。"
PAGE = f"<html><meta charset=utf-8><p>{TEXT}</p>".encode()


def chunked(body):
    parts = [body[start : start + 16] for start in range(0, len(body), 16)]
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])


def read(folder, headers, body):
    """The entry of this response, which must not cost the one after it."""
    records = b""
    for number, (extra, payload) in enumerate([(f"{headers}\r\n", body), ("", PAGE)]):
        block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{extra}\r\n".encode() + payload
        fields = f"WARC-Type: response\r\nWARC-Target-URI: http://a.example/{number}\r\n"
        records += f"WARC/1.1\r\n{fields}Content-Length: {len(block)}\r\n\r\n".encode()
        records += block + b"\r\n\r\n"
    (folder / "a.warc").write_bytes(records)
    entry, following = read_file(folder / "a.warc")
    assert following.document.text == TEXT
    return entry


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Encoding: br", brotli.compress(PAGE)),
        ("Content-Encoding: zstd", zstd.compress(PAGE)),
        ("Content-Encoding: zstd", zstd.compress(PAGE[:20]) + zstd.compress(PAGE[20:])),
        ("content-encoding: X-GZIP", gzip.compress(PAGE) + b"\n<!-- 0.1 s -->"),
        ("Content-Encoding: deflate", zlib.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE, wbits=-15)),
        ("Content-Encoding: gzip, br", brotli.compress(gzip.compress(PAGE))),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: Chunked", chunked(gzip.compress(PAGE))),
        ("Transfer-Encoding: gzip, chunked", chunked(gzip.compress(PAGE))),
        ("Content-Encoding: utf-8", PAGE),
        *((f"Content-Encoding: {it}\r\nTransfer-Encoding: chunked", PAGE) for it in ("gzip", "br")),
    ],
    ids=lambda value: value.replace("\r\n", " ") if isinstance(value, str) else "",
)
def test_the_decoded_body_is_read_and_archived(tmp_path, headers, body):
    entry = read(tmp_path, headers, body)
    assert (entry.document.text, entry.response.body) == (TEXT, PAGE)


def test_a_damaged_body_is_named(tmp_path):
    entry = read(tmp_path, "Content-Encoding: zstd", zstd.compress(PAGE)[:9] + bytes(50))
    assert entry.document.args == ("broken compression", "the body is not valid zstd")


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", lambda body: gzip.compress(body, 1)),
        ("br", lambda body: brotli.compress(body, quality=1)),
        ("zstd", zstd.compress),
    ],
)
def test_a_bomb_is_refused_without_being_unpacked(tmp_path, coding, compress):
    bomb = compress(bytes(8 * LARGEST_PAGE))
    tracemalloc.start()
    try:
        entry = read(tmp_path, f"Content-Encoding: {coding}", bomb)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (entry.document.reason, entry.response) == ("too large", None)
    assert peak < 5 * LARGEST_PAGE
