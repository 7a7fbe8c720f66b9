"""Opening zip files, which .xlsx and .docx files are too, without unpacking a bomb."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from chuisou.extract.document import NotReadable
from chuisou.messages import english
from chuisou.reasons import Reason

MOST_MEMBERS = 20_000
ALWAYS_UNPACKED = 64 << 20
HIGHEST_RATIO = 100
"""A sheet's XML unpacks to 10 or 20 times its size, and a bomb to 1,000 times at each level."""

_ENCRYPTED = 0x1


class Allowance:
    """What one file may unpack to, together with the zip files inside it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._bytes = ALWAYS_UNPACKED + HIGHEST_RATIO * file.seek(0, SEEK_END)
        self._members = MOST_MEMBERS

    def spend(self, members: list[ZipInfo]) -> None:
        """By their stated sizes, beyond which `zipfile` reads nothing."""
        self._bytes -= sum(member.file_size for member in members)
        self._members -= len(members)
        if self._members < 0:
            raise NotReadable(
                Reason.TOO_LARGE, english("zip_has_too_many_files", most=MOST_MEMBERS)
            )
        if self._bytes < 0:
            detail = english("zip_unpacks_too_far", ratio=HIGHEST_RATIO)
            raise NotReadable(Reason.TOO_LARGE, detail)


def needs_password() -> NotReadable:
    return NotReadable(Reason.PASSWORD, english("save_without_password"))


def open_zip(file: IO[bytes], allowance: Allowance | None = None) -> ZipFile:
    try:
        archive = ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        detail = english("zip_contents_are_damaged")
        raise NotReadable(Reason.BROKEN_ARCHIVE, detail) from error
    (allowance or Allowance(file)).spend(archive.infolist())
    return archive


@contextmanager
def open_member(archive: ZipFile, member: ZipInfo) -> Iterator[IO[bytes]]:
    if member.flag_bits & _ENCRYPTED:
        raise needs_password()
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Only these are read in pieces.
        detail = english("zip_method_is_not_read", method=member.compress_type)
        raise NotReadable(Reason.UNREADABLE_FILE, detail)
    try:
        with archive.open(member) as stream:
            yield stream
    except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error) as error:
        raise NotReadable(Reason.BROKEN_ARCHIVE, english("zip_data_is_damaged")) from error
