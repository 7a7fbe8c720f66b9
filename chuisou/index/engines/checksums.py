"""Noticing that a build's files were overwritten, since neither engine checks what it reads.

Segment files never change once written. Hashing them all would hold up every command, so only
those with another time or size than before are hashed again.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import msgspec
from xxhash import xxh3_64

from chuisou.files import is_writable, replace_file
from chuisou.messages import english

_FILE = "checksums.json"

_Checksums: TypeAlias = dict[str, tuple[int, int, str]]
"""Each file's time, size and digest."""


def verify(folder: Path) -> _Checksums:
    try:
        known = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Checksums)
    except FileNotFoundError:
        return {}
    found = _checksums(folder, list(known), known)
    for name, (_, _, digest) in found.items():
        if digest != known[name][2]:
            raise ValueError(english("index_file_has_changed", name=name))
    # As in a copy, which need be hashed only once.
    if not found.items() <= known.items() and is_writable(folder / _FILE):
        with suppress(OSError):
            replace_file(folder / _FILE, msgspec.json.encode(found))
    return found


@contextmanager
def checked(folder: Path) -> Iterator[None]:
    """Hold this around a commit, which must not merge damage into new files."""
    known = verify(folder)
    yield
    names = [each.name for each in folder.glob("[!.]*") if each.suffix != ".json"]
    replace_file(folder / _FILE, msgspec.json.encode(_checksums(folder, names, known)))


def _checksums(folder: Path, names: list[str], known: _Checksums) -> _Checksums:
    found = {}
    for name in names:
        with suppress(FileNotFoundError):  # A later commit has no use for it.
            status = (path := folder / name).stat()
            state = status.st_mtime_ns, status.st_size
            if name in known and known[name][:2] == state:
                found[name] = known[name]
                continue
            with path.open("rb") as file:
                found[name] = (*state, hashlib.file_digest(file, xxh3_64).hexdigest())
    return found
