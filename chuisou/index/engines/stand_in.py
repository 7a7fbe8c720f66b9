"""A writable folder with the files of a read-only build, for an engine whose readers write."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_hexdigest

from chuisou.dictionaries.cache import cache_folder
from chuisou.files import file_lock, stamp

_FILES = "[!.]*"


@contextmanager
def stand_in(build: Path) -> Iterator[Path]:
    """What is mapped within it stays readable afterwards."""
    with TemporaryDirectory(prefix="chuisou-", ignore_cleanup_errors=True) as links:
        if _link(build, Path(links)):
            yield Path(links)
            return
    # Copies outlast the command: they take time, and Windows deletes no mapped file.
    copies = cache_folder() / "indexes" / xxh3_64_hexdigest(os.fsencode(build.resolve().parent))
    (copy := copies / build.name).mkdir(0o700, parents=True, exist_ok=True)
    with file_lock(copies / ".lock", wait=True):
        for earlier in set(copies.glob(_FILES)) - {copy}:
            shutil.rmtree(earlier, ignore_errors=True)
        _update(copy, build)
        yield copy


def _link(build: Path, folder: Path) -> bool:
    """Windows lets few users make links."""
    try:
        for path in build.absolute().glob(_FILES):
            (folder / path.name).symlink_to(path)
    except OSError:
        return False
    return True


def _update(copy: Path, build: Path) -> None:
    for path in copy.glob(_FILES):
        if not (build / path.name).exists():
            with suppress(OSError):
                path.unlink()
    for path in build.glob(_FILES):
        original, copied = stamp(path), stamp(target := copy / path.name)
        if original and not (copied and copied[1:] == original[1:]):
            with suppress(FileNotFoundError):  # A later commit has no use for it.
                target.unlink(missing_ok=True)  # Or it would change under those who map it.
                shutil.copyfile(path, target)
                os.utime(target, ns=(original[2], original[2]))
