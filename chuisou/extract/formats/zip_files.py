"""Zip files. Added, each member is a page. Crawled, they make one, since they have one address."""

import io
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, TypeAlias
from urllib.parse import quote
from zipfile import ZipFile, ZipInfo

from chuisou.extract.document import Document, NotReadable, one_line
from chuisou.extract.entry import Entry, Origin
from chuisou.extract.formats.assembly import combine
from chuisou.extract.formats.entries import entries_of, read_here
from chuisou.extract.formats.registry import ZIP, format_of_file
from chuisou.extract.formats.unpacking import Allowance, open_member, open_zip
from chuisou.extract.side_files import is_hidden, is_page_folder, refuse_lock_file, skipped_folder
from chuisou.files import as_text
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.urls import LONGEST_URL

DEEPEST_NESTING = 3

_NAME_IS_UTF8 = 0x800
_UNREAD_SCAN = english("scans_in_zip_need_adding")

_Member: TypeAlias = tuple[PurePosixPath, io.FileIO | NotReadable]


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    parts, problems = [], []
    # Members are read as files are, since no header says how they are encoded.
    for path, entry in _entries(io.BytesIO(body), Origin("file:///", "", 0)):
        if isinstance(document := read_here(entry).document, NotReadable):
            problems.append((path, document))
        elif document.garbled:
            problems.append((path, NotReadable(Reason.WRONG_ENCODING)))
        elif document.scans and not document.text:
            problems.append((path, NotReadable(Reason.NO_TEXT, _UNREAD_SCAN, broken=False)))
        else:
            parts.append((str(path), document))
    if parts:
        left_out = (
            english("zip_member_is_left_out", path=path, why=problem.reason)
            for path, problem in problems
        )
        return replace(combine(parts, url), warnings=tuple(left_out))
    path, problem = max(problems, key=lambda each: each[1].broken)
    detail = ": ".join(filter(None, [str(path), problem.detail]))
    raise NotReadable(problem.reason, detail, broken=problem.broken)


def entries(file: io.FileIO, origin: Origin) -> Iterator[Entry]:
    return (entry for _, entry in _entries(file, origin))


def _entries(file: IO[bytes], origin: Origin) -> Iterator[tuple[PurePosixPath, Entry]]:
    for path, content in _members(file, PurePosixPath(), Allowance(file), 1):
        fragment = f"#{quote(str(path))}"[:LONGEST_URL]
        member = Origin(origin.url + fragment, f"{origin.name}, {path}", origin.time)
        if isinstance(content, NotReadable):
            yield path, Entry(member.url, content, member.name, fragment=fragment)
            continue
        for entry in entries_of(content, format_of_file(path.name), member):
            response = entry.response and entry.response._replace(source=origin.url)
            yield path, entry._replace(response=response, fragment=fragment + entry.fragment)


def _members(
    file: IO[bytes], folder: PurePosixPath, allowance: Allowance, depth: int
) -> Iterator[_Member]:
    """A zip file inside counts as a folder. Each member's file is gone when the next comes."""
    if depth > DEEPEST_NESTING:
        raise NotReadable(Reason.TOO_DEEP, english("zip_is_too_deep", most=DEEPEST_NESTING))
    with open_zip(file, allowance) as archive:
        if not (files := _files(archive, folder)):
            raise NotReadable(Reason.NO_TEXT, english("zip_is_empty"), broken=False)
        paths, page_folders = {path for path, _ in files}, set()
        for path, member in files:
            if parents := [it for it in path.parents if is_page_folder(it, paths.__contains__)]:
                if parents[-1] not in page_folders:
                    page_folders.add(parents[-1])
                    yield parents[-1], skipped_folder()
                continue
            try:
                refuse_lock_file(path)
                yield from _unpacked(archive, member, path, allowance, depth)
            except NotReadable as problem:
                yield path, problem


def _unpacked(
    archive: ZipFile, member: ZipInfo, path: PurePosixPath, allowance: Allowance, depth: int
) -> Iterator[_Member]:
    """To a file with no name, so that no member's path can lead anywhere."""
    with TemporaryFile() as copy:
        with open_member(archive, member) as stream:
            shutil.copyfileobj(stream, copy)
        copy.seek(0)
        with io.FileIO(copy.fileno(), closefd=False) as file:
            file.seek(0)
            if format_of_file(path.name) is ZIP:
                yield from _members(file, path, allowance, depth + 1)
            else:
                yield path, file


def _files(archive: ZipFile, folder: PurePosixPath) -> list[tuple[PurePosixPath, ZipInfo]]:
    """Windows writes names in its own code page, unmarked, which `zipfile` takes for CP437."""
    members = archive.infolist()
    unmarked = [each for each in members if not each.flag_bits & _NAME_IS_UTF8]
    raw = "\n".join(" ".join(each.orig_filename.splitlines()) for each in unmarked).encode("cp437")
    decoded = dict(zip(unmarked, as_text(io.BytesIO(raw)).read().split("\n"), strict=False))
    names = (one_line(decoded.get(each, each.filename)).replace("\\", "/") for each in members)
    return [
        (folder / name.lstrip("/"), member)
        for name, member in zip(names, members, strict=True)
        if not name.endswith("/") and not any(map(is_hidden, name.split("/")))
    ]
