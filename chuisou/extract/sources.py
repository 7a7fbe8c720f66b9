"""Local files and folders as a stream of pages. A bad file or line is reported, not raised."""

import io
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from chuisou.errors import InputError
from chuisou.extract.document import NotReadable
from chuisou.extract.entry import Entry, Origin
from chuisou.extract.formats.entries import entries_of
from chuisou.extract.formats.registry import format_of_file
from chuisou.extract.reading_ahead import Job, read_ahead
from chuisou.extract.side_files import (
    is_hidden,
    is_lock_file,
    is_page_folder,
    refuse_lock_file,
    skipped_folder,
)
from chuisou.files import open_bytes
from chuisou.messages import Message, system_cause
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
            if not is_lock_file(path):  # Windows lets nobody open one.
                open_bytes(path).close()
            files.append(path)
            continue
        found = _files_under(path)
        if not found:
            raise InputError(Message("folder_holds_no_files", path=path))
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
        page_folders = {it for it in folders if is_page_folder(Path(folder, it), Path.is_file)}
        names += page_folders  # Each is passed on whole, to be named as skipped.
        folders[:] = (
            name
            for name in set(folders) - page_folders
            if not is_hidden(name) and not os.access(Path(folder, name, SETTINGS_FILE), os.F_OK)
        )
        paths = (Path(folder, name) for name in names if not is_hidden(name))
        found.extend(path for path in paths if not path.is_fifo())
    return sorted(found)


def _entries_in(path: Path) -> Iterator[Entry]:
    origin = Origin(file_url(path), os.fsencode(path).decode("utf-8", "replace"), time.time())
    try:
        refuse_lock_file(path)
        if path.is_dir() and is_page_folder(path, Path.is_file):
            raise skipped_folder()
        with io.FileIO(path) as file:
            yield from entries_of(file, format_of_file(path.name), origin)
    except OSError as error:
        detail = system_cause(error)
        yield Entry(origin.url, NotReadable(Reason.UNREADABLE_FILE, detail), origin.name)
    except NotReadable as problem:
        yield Entry(origin.url, problem, origin.name)


def read_files(files: Iterable[Path]) -> Iterator[tuple[str, Entry]]:
    """Each entry after the URL of its file."""
    found = ((file_url(file), _entries_in(file)) for file in files)
    jobs = (Job((url, it), it.response, it.is_unread) for url, entries in found for it in entries)
    for (source, entry), document in read_ahead(jobs):
        yield source, entry if document is None else entry.read_as(document)


def read_texts(paths: Iterable[Path], on_problem: Callable[[str], None]) -> Iterator[Text]:
    """The pages that have a text. Those that should have one and do not are reported."""
    for _, entry in read_files(find_files(paths)):
        if isinstance(document := entry.document, NotReadable):
            if document.broken:
                why = ": ".join(filter(None, document.args))
                on_problem(Message("warning_for_place", where=entry.place, why=why))
        elif document.garbled:
            on_problem(Message("warning_for_place", where=entry.place, why=Reason.WRONG_ENCODING))
        elif document.text.strip() and not entry.is_setback:
            yield Text(entry.url, document.title, document.text, entry.label, entry.group)
