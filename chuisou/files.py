"""Reading the text files that users bring, and replacing files safely."""

import io
import os
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, BinaryIO, Generic, TextIO, TypeVar

from xxhash import xxh3_64

from chuisou.errors import InputError
from chuisou.messages import Message, system_cause

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs")
# uchardet takes no list of candidates, so its names for ours are listed here.
_UCHARDET_CODECS = {"GB18030": "gb18030", "BIG5": "big5hkscs", "UTF-16": "utf-16"}
_CHECKSUM_BYTES = 8
_SAMPLE_BYTES = 1 << 20
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5)  # In seconds.
_OPEN_FILES = 10_240  # The most that macOS grants.

_Value = TypeVar("_Value")


def encoding_of_text(sample: bytes) -> str:
    """chardet is right from two characters on, but one bad byte rules out GBK or Big5."""
    import chardet

    guess = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )
    return guess["encoding"] or "utf-8"


def encoding_of_records(sample: bytes) -> str:
    """Programs cut fields in mid-character. uchardet bears that, but needs a sentence to go on."""
    import cchardet

    return _UCHARDET_CODECS.get(cchardet.detect(sample)["encoding"] or "", "utf-8-sig")


def as_text(
    stream: io.RawIOBase | io.BufferedIOBase, detect: Callable[[bytes], str] = encoding_of_text
) -> TextIO:
    """Decode a stream lazily. Bytes that make no sense become U+FFFD."""
    buffered = io.BufferedReader(stream, _SAMPLE_BYTES)
    return io.TextIOWrapper(buffered, detect(buffered.peek(_SAMPLE_BYTES)), errors="replace")


class WholeLines(io.RawIOBase):
    """A pipe, passed on in whole lines: half a UTF-8 character can pass for a GBK one."""

    def __init__(self, pipe: io.FileIO, before_waiting: Callable[[], object]) -> None:
        self._pipe, self._before_waiting, self._held = pipe, before_waiting, bytearray()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held, room = self._held, len(buffer)
        while b"\n" not in held and len(held) < room:
            self._before_waiting()
            if not (more := self._pipe.read(room)):
                break
            held += more
        size = held.rfind(b"\n", 0, room) + 1 or min(len(held), room)
        buffer[:size] = held[:size]
        del held[:size]
        return size


def open_bytes(path: Path) -> io.FileIO:
    try:
        return io.FileIO(path)
    except OSError as error:
        raise InputError(Message("cannot_read_file", path=path, why=system_cause(error))) from error


def open_text(path: Path) -> TextIO:
    return as_text(open_bytes(path))


def mapped(path: Path) -> mmap:
    """Processes share its pages. It stays open for as long as anything refers to it."""
    with path.open("rb") as file:
        return mmap(file.fileno(), 0, access=ACCESS_READ)


def line_error(path: Path, number: int, problem: str | InputError) -> InputError:
    return InputError(Message("problem_in_line", path=path, number=number, problem=problem))


def numbered_lines(path: Path, *, comments: bool = True) -> Iterator[tuple[int, str]]:
    """The stripped lines of a list file, without blank ones and those that start with `#`."""
    with open_text(path) as file:
        for number, raw in enumerate(file, 1):
            line = raw.replace("\ufeff", "").strip()
            if not line or (comments and line.startswith("#")):
                continue
            if "\ufffd" in line or "\0" in line:
                raise line_error(path, number, Message("line_has_unreadable_characters"))
            yield number, line


def write_checked(path: Path, *parts: bytes | memoryview) -> None:
    """With a checksum, for a file that only saves time."""
    digest = xxh3_64()
    for part in parts:
        digest.update(part)
    with replacing(path) as file:
        file.writelines([digest.digest(), *parts])


def read_checked(path: Path) -> memoryview | None:
    """Mapped, so that processes share it and none copies it. None if it is missing or damaged."""
    with suppress(OSError, ValueError):  # An empty one cannot be mapped.
        stored = memoryview(mapped(path))
        if stored[:_CHECKSUM_BYTES] == xxh3_64(stored[_CHECKSUM_BYTES:]).digest():
            return stored[_CHECKSUM_BYTES:]
    return None


def replace_file(path: Path, content: bytes, *, private: bool = False) -> None:
    with replacing(path, private=private) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Write a file so that readers, and a crash, see either all of it or none."""
    if path.exists() and not path.is_file():  # A pipe or device must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            if private:
                draft.chmod(0o600)
            elif target.exists():  # Its owner may have made it private.
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: draft.replace(target))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.chmod(0o600)  # Windows deletes no read-only file.
        with suppress(OSError):
            draft.unlink()


def patiently(work: Callable[[], _Value]) -> _Value:
    """On Windows, access is denied for as long as a virus scanner or a reader holds a file."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return work()
        time.sleep(pause)
    return work()


def is_writable(path: Path) -> bool:
    """For a file or a folder. It tries, since on Windows `os.access` ignores permissions."""
    if not os.access(path, os.W_OK):
        return False
    try:
        if path.is_dir():  # `tempfile` would believe `os.access`, and keep trying other names.
            (probe := path / f".{uuid.uuid4().hex}.tmp").touch()
            with suppress(OSError):
                probe.unlink()
        else:
            path.open("r+b").close()
    except OSError as error:
        return not isinstance(error, PermissionError)  # A full disk is named when it matters.
    return True


def allow_many_open_files() -> None:
    """macOS starts a program with 256, and each host of a crawl keeps a connection."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < (wanted := min(hard, _OPEN_FILES) if hard >= 0 else _OPEN_FILES):
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def stamp(path: str | Path) -> tuple[int, int, int] | None:
    """Changes when a file is edited or replaced. None if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def folder_size(folder: Path) -> int:
    return sum(found[1] for found in map(stamp, folder.iterdir()) if found)


@contextmanager
def file_lock(path: Path, *, wait: bool) -> Iterator[bool]:
    """Without `wait`, gives False if another has the lock or the folder is read-only.

    The system drops the lock when a process dies, however it dies.
    """
    from filelock import FileLock

    lock = FileLock(path, timeout=-1 if wait else 0)
    with suppress(*() if wait else (OSError,)):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()


class Watched(Generic[_Value]):
    """What is read from a file, and read again whenever the file has changed."""

    def __init__(self, path: Path, read: Callable[[Path], _Value]) -> None:
        self._path, self._name, self._read = path, str(path), read
        self._known: tuple[object, _Value] | None = None

    def value(self) -> _Value:
        now, known = stamp(self._name), self._known
        if known is None or known[0] != now:
            known = self._known = now, self._read(self._path)
        return known[1]
