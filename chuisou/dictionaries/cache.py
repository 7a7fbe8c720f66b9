"""Compiled tables, kept in the user's cache folder under a digest of what they were made from."""

import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from chuisou.files import file_lock, read_checked, write_checked

_KEPT_OF_A_NAME = 12


@cache
def _recipe() -> bytes:
    """The code and built-in lists that tables are made from."""
    package = Path(__file__).parent
    sources = sorted([*package.glob("*.py"), *package.rglob("*.txt")])
    platform = f"{sys.byteorder} {unicodedata.unidata_version}".encode()
    return xxh3_64_digest(b"\0".join([platform, *(path.read_bytes() for path in sources)]))


def cached(name: str, source: bytes, build: Callable[[], bytes]) -> bytes | memoryview:
    """What `build` returns. A missing, damaged or read-only cache only costs time."""
    path = _path(name, source)
    if (stored := read_checked(path)) is not None:
        return stored
    with ExitStack() as lock:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock_file = path.with_name(f"{name}.lock")
            lock_file.open("ab").close()  # On Windows, one that cannot be written may seem held.
            lock.enter_context(file_lock(lock_file, wait=True))
        if (stored := read_checked(path)) is not None:  # Another process has built it meanwhile.
            return stored
        _write(name, path, table := build())
    return table


def claim_first_run() -> bool:
    """True once for each cache and release, and never if the cache cannot be written."""
    path = _path("first_run", b"")
    return read_checked(path) is None and _write("first_run", path, b"")


def cache_folder() -> Path:
    return Path(os.environ.get("CHUISOU_CACHE") or user_cache_path("chuisou", appauthor=False))


def _path(name: str, source: bytes) -> Path:
    return cache_folder() / f"{name}-{xxh3_64_hexdigest(_recipe() + source)}.table"


def _write(name: str, path: Path, table: bytes) -> bool:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_checked(path, table)
        by_age = sorted(path.parent.glob(f"{name}-*.table"), key=os.path.getmtime)
        for old in by_age[:-_KEPT_OF_A_NAME]:
            old.unlink()
        return True
    return False
