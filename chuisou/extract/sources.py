"""Local files and folders as a stream of pages. A bad file or line is reported, not raised."""

import io
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from chuisou.errors import InputError
from chuisou.extract.document import LARGEST_PAGE, NotReadable
from chuisou.extract.entry import Entry, Origin, Read
from chuisou.extract.formats import read_response, reader_of
from chuisou.extract.formats.registry import Format, format_of_file
from chuisou.extract.response import NO_STATUS, Response
from chuisou.extract.worker import ReaderProcess
from chuisou.files import open_bytes
from chuisou.reasons import Reason
from chuisou.settings import INDEX_FOLDER, SETTINGS_FILE, STORE_FILE, SYNONYMS_FILE
from chuisou.urls import file_url


class Text(NamedTuple):
    url: str
    title: str
    text: str
    label: str = ""
    group: str = ""


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named, without hidden ones and workspaces."""
    files = []
    for path in paths:
        if not path.is_dir():
            open_bytes(path).close()
            files.append(path)
            continue
        found = _files_under(path)
        if not found:
            raise InputError(f"The folder {path} holds no files.")
        files += found
    return list({file_url(file): file for file in files}.values())


def _files_under(top: Path) -> list[Path]:
    found: list[Path] = []
    # A folder that cannot be listed is passed on, to be reported as unreadable.
    for folder, folders, names in os.walk(top, onerror=lambda e: found.append(Path(e.filename))):
        if SETTINGS_FILE in names:  # Closing the store's file would drop SQLite's locks on it.
            own = SETTINGS_FILE, STORE_FILE, SYNONYMS_FILE
            names = [name for name in names if not name.startswith(own)]
            folders[:] = set(folders) - {INDEX_FOLDER}
        folders[:] = (
            name
            for name in folders
            if not name.startswith(".")
            and not os.access(Path(folder, name, SETTINGS_FILE), os.F_OK)
        )
        paths = (Path(folder, name) for name in names if not name.startswith("."))
        found.extend(path for path in paths if not path.is_fifo())
    return sorted(found)


def read_file(path: Path, read: Read = read_response) -> Iterator[Entry]:
    origin = Origin(file_url(path), os.fsencode(path).decode("utf-8", "replace"), time.time())
    kind = format_of_file(path.name)
    try:
        with io.FileIO(path) as file:
            if not (kind and kind.is_container):
                yield _single_page(file, origin, kind, read)
            elif path.is_file() and not path.stat().st_size:
                raise NotReadable(Reason.EMPTY_FILE)
            else:
                yield from reader_of(kind).entries(file, origin, read)
    except OSError as error:
        detail = error.strerror or str(error)
        yield Entry(origin.url, NotReadable(Reason.UNREADABLE_FILE, detail), origin.name)
    except NotReadable as problem:
        yield Entry(origin.url, problem, origin.name)


def read_files(files: Iterable[Path]) -> Iterator[tuple[str, Entry]]:
    """Each entry after the URL of its file."""
    with closing(ReaderProcess()) as reader:
        for file in files:
            source = file_url(file)
            yield from ((source, entry) for entry in read_file(file, reader.read))


def read_texts(paths: Iterable[Path], on_problem: Callable[[str], None]) -> Iterator[Text]:
    """The pages that have a text. Those that should have one and do not are reported."""
    for _, entry in read_files(find_files(paths)):
        if isinstance(document := entry.document, NotReadable):
            if document.broken:
                on_problem(f"{entry.place}: {': '.join(filter(None, document.args))}")
        elif document.garbled:
            on_problem(f"{entry.place}: {Reason.WRONG_ENCODING}")
        elif document.text.strip() and not entry.is_setback:
            yield Text(entry.url, document.title, document.text, entry.label, entry.group)


def _single_page(file: io.FileIO, origin: Origin, kind: Format | None, read: Read) -> Entry:
    body = io.BufferedReader(file).read(LARGEST_PAGE + 1)
    if len(body) > LARGEST_PAGE and kind:
        raise NotReadable.too_large()
    headers = {"content-type": [kind.media_types[0]]} if kind else {}
    response = Response(origin.url, origin.time, NO_STATUS, headers, body, origin.url)
    document = read(response)
    # A folder also holds photographs, programs and keys, which have no place in an archive.
    is_document = kind is not None or not isinstance(document, NotReadable)
    return Entry(origin.url, document, origin.name, response if is_document else None)
