"""What `add` does with picture files and scans."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from chuisou.extract import LARGEST_PAGE, Document, NotReadable
from chuisou.extract.entry import Entry
from chuisou.extract.formats import format_of_response
from chuisou.extract.formats.registry import PICTURE, format_of_file, picture_type
from chuisou.extract.sources import read_files
from chuisou.ingest.pictures.scans import with_scans
from chuisou.ingest.pictures.shown import link_all, update_texts
from chuisou.ingest.pictures.transcriber import Transcriber
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.store import Store
from chuisou.store.pages import ON_TOPIC
from chuisou.urls import file_url, path_of


class PictureFiles:
    """For one run. A picture that is named is read whatever it looks like; others need `ocr`."""

    def __init__(self, store: Store, transcriber: Transcriber, paths: Sequence[Path]) -> None:
        """`paths` are the files and folders that the user named."""
        self._store, self._transcriber = store, transcriber
        self._named = set(map(file_url, paths))
        folders = {path if path.is_dir() else path.parent for path in paths}
        self._folders = tuple(f"{file_url(folder).rstrip('/')}/" for folder in folders)
        self._shown: set[str] = set()

    def rounds(self, files: Sequence[Path]) -> Iterator[Sequence[Path]]:
        """Pages come first, since a picture that a product page shows is part of that page."""
        if not self._transcriber.setting:
            yield files
            return
        yield [file for file in files if format_of_file(file.name) is not PICTURE]
        self._take_shown()
        yield [file for file in files if format_of_file(file.name) is PICTURE]

    def entries(self, files: Sequence[Path]) -> Iterator[tuple[str, Entry]]:
        """As `read_files`, each with its scans read."""
        return ((source, self._with_text(entry)) for source, entry in read_files(files))

    def _with_text(self, entry: Entry) -> Entry:
        document, response = entry.document, entry.response
        is_named = entry.url in self._named
        if isinstance(document, NotReadable):
            if document.reason != Reason.NOT_A_PAGE or format_of_file(entry.url) is not PICTURE:
                return entry
            detail = english("picture_format_is_unknown")
            return _refused(entry, Reason.UNREADABLE_PICTURE, detail, broken=is_named)
        if response is None or not (document.scans or document.illustrated):
            return entry
        is_screened = not is_named and format_of_response(response) is PICTURE
        if is_screened and (refusal := self._refusal(entry.url)):
            return _refused(entry, *refusal)
        if self._transcriber.is_on:
            frames = document.scans
            problems = self._transcriber.read_now(response.body, frames, is_screened=is_screened)
            if problems and len(problems) == len(frames) and not document.text:
                return _refused(entry, problems[0].reason, problems[0].detail, broken=True)
            left_out = (english("scanned_page_is_left_out", why=each.reason) for each in problems)
            document = replace(document, warnings=(*document.warnings, *left_out))
        with self._store.writing() as transaction:
            read = with_scans(transaction, response, document)
        if is_screened and isinstance(read, Document) and not read.text:
            detail = english("picture_looks_textless")
            return _refused(entry, Reason.NO_TEXT, detail)
        return entry._replace(document=read)

    def _refusal(self, url: str) -> tuple[Reason, str] | None:
        if not self._transcriber.setting:
            return Reason.NOT_A_PAGE, english("picture_needs_naming")
        if not self._transcriber.is_on:
            return Reason.NEEDS_OCR, ""
        return (
            (Reason.NOT_A_PAGE, english("picture_is_part_of_a_page"))
            if url in self._shown
            else None
        )

    def _take_shown(self) -> None:
        """A page may name any path, so only those within the named folders are opened."""
        with self._store.writing() as transaction:
            link_all(transaction)
            links = transaction.pictures.wanted(ON_TOPIC, time.time())
        for url, _ in links if self._transcriber.is_on else ():
            if url.startswith(self._folders) and url not in self._shown:
                self._shown.add(url)
                body = _picture_at(path_of(url))
                with self._store.writing() as transaction:
                    update_texts(transaction, transaction.pictures.set_fetched(url, body))


def _picture_at(path: Path) -> bytes | None:
    try:
        body = path.read_bytes() if path.is_file() and path.stat().st_size <= LARGEST_PAGE else b""
    except OSError:
        return None
    return body if picture_type(body) else None


def _refused(entry: Entry, reason: str, detail: str, *, broken: bool = False) -> Entry:
    """Photographs have no place in the archive."""
    return entry._replace(document=NotReadable(reason, detail, broken=broken), response=None)
