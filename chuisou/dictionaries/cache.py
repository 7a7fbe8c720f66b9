"""Compiled tables, kept in the user's cache folder under a digest of what they were made from."""

import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from chuisou.files import replace_file

_KEPT_OF_A_NAME = 12
_CHECKSUM_BYTES = 8


@cache
def _recipe() -> bytes:
    """The code and built-in lists that tables are made from."""
    package = Path(__file__).parent
    sources = sorted([*package.glob("*.py"), *package.rglob("*.txt")])
    platform = f"{sys.byteorder} {unicodedata.unidata_version}".encode()
    return xxh3_64_digest(b"\0".join([platform, *(path.read_bytes() for path in sources)]))


def cached(name: str, source: bytes, build: Callable[[], bytes]) -> bytes | memoryview:
    """What `build` returns. A missing, damaged or read-only cache only costs time."""
    folder = Path(os.environ.get("CHUISOU_CACHE") or user_cache_path("chuisou", appauthor=False))
    path = folder / f"{name}-{xxh3_64_hexdigest(_recipe() + source)}.table"
    with suppress(OSError):
        stored = memoryview(path.read_bytes())
        if stored[:_CHECKSUM_BYTES] == xxh3_64_digest(stored[_CHECKSUM_BYTES:]):
            return stored[_CHECKSUM_BYTES:]
    table = build()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(path, xxh3_64_digest(table) + table)
        for old in sorted(folder.glob(f"{name}-*.table"), key=os.path.getmtime)[:-_KEPT_OF_A_NAME]:
            old.unlink()
    return table
