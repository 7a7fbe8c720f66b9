"""Local files and folders as a stream of pages. A bad file or line is reported, not raised."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TextIO

from chuisou.errors import InputError
from chuisou.extract.dates import read_date
from chuisou.extract.document import LARGEST_PAGE, Document, NotReadable, one_line, visible
from chuisou.extract.formats import WITHOUT_LINKS, Extract, extract
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint
from chuisou.extract.worker import Extractor
from chuisou.files import as_text, open_bytes
from chuisou.settings import INDEX_FOLDER, SETTINGS_FILE, STORE_FILE, SYNONYMS_FILE
from chuisou.urls import LONGEST_URL

_HTML = (".html", ".htm", ".xhtml", ".shtml", ".shtm", ".asp", ".aspx", ".jsp", ".php")
_TEXT = (".txt", ".text", ".md")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_WARC = (".warc", ".warc.gz", ".wet", ".wet.gz")
# Pandas and Python write a missing value as NaN.
_decode_json = json.JSONDecoder(strict=False, parse_constant=lambda _: None).decode


class Entry(NamedTuple):
    url: str
    content: Document | NotReadable
    place: str
    """The file, and the line or record in it, as a person would look for it."""
    label: str = ""
    """The `label` of a JSON line."""
    fragment: str = ""
    """What names that line or record after the file's URL, such as `#line=3`."""
    group: str = ""
    """The `group` of a JSON line."""


class Text(NamedTuple):
    url: str
    title: str
    text: str
    label: str = ""
    group: str = ""


def file_url(path: Path) -> str:
    return Path(os.path.abspath(path)).as_uri()  # noqa: PTH100 (resolving would follow links)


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


def read_file(path: Path, extract: Extract = extract) -> Iterator[Entry]:
    url, name = file_url(path), path.name.lower()
    try:
        with io.FileIO(path) as file:
            if name.endswith(_JSON_LINES + _WARC) and path.is_file() and not path.stat().st_size:
                raise NotReadable("empty file")
            if name.endswith(_JSON_LINES):
                with as_text(file) as lines:
                    yield from _json_lines(lines, url, path)
            elif name.endswith(_WARC):
                from chuisou.extract.formats.warc import read_warc

                for number, (target, content) in enumerate(read_warc(file, extract), 1):
                    place = f"{_shown(path)}, page {number}"
                    yield Entry(target, content, place, fragment=f"#page={number}")
            else:
                yield Entry(url, _single_page(file, url, name, extract), _shown(path))
    except OSError as error:
        yield Entry(url, NotReadable("unreadable file", error.strerror or str(error)), _shown(path))
    except NotReadable as problem:
        yield Entry(url, problem, _shown(path))


def read_texts(paths: Iterable[Path], on_problem: Callable[[str], None]) -> Iterator[Text]:
    """The pages that have a text. Those that should have one and do not are reported."""
    with closing(Extractor()) as extract:
        entries = (entry for file in find_files(paths) for entry in read_file(file, extract))
        for url, content, place, label, _, group in entries:
            if isinstance(content, NotReadable):
                if content.broken:
                    on_problem(f"{place}: {': '.join(filter(None, content.args))}")
            elif content.garbled:
                on_problem(f"{place}: wrong encoding")
            elif content.text.strip():
                yield Text(url, content.title, content.text, label, group)


def _shown(path: Path) -> str:
    return os.fsencode(path).decode("utf-8", "replace")


def _single_page(file: io.FileIO, url: str, name: str, extract: Extract) -> Document:
    body = io.BufferedReader(file).read(LARGEST_PAGE + 1)
    is_page = name.endswith((*_HTML, *_TEXT, ".pdf"))
    if len(body) > LARGEST_PAGE and is_page:
        raise NotReadable.too_large()
    if name.endswith(_TEXT):
        text = visible(as_text(io.BytesIO(body)).read()).strip()
        return Document(
            one_line(text.partition("\n")[0].lstrip("# "), 60), text, garbled=is_garbled(text)
        )
    media_type = "text/html" if name.endswith(_HTML) else "application/pdf" if is_page else ""
    return extract(body, url, media_type, WITHOUT_LINKS)


def _json_lines(lines: TextIO, url: str, path: Path) -> Iterator[Entry]:
    for number, line in enumerate(iter(lambda: lines.readline(LARGEST_PAGE), ""), 1):
        place, fragment = f"{_shown(path)}, line {number}", f"#line={number}"
        try:
            if len(line) == LARGEST_PAGE:
                while lines.readline(LARGEST_PAGE)[-1:] not in ("\n", ""):
                    pass
                raise NotReadable.too_large()
            if number == 1 and (line.strip() in ("[", "{") or line.startswith("[{")):
                detail = "it holds one JSON value, where each line must be an object of its own"
                yield Entry(url, NotReadable("not JSON Lines", detail), _shown(path))
                return
            if line := line.strip("\ufeff \t\n"):
                yield _json_page(line, place, fragment)
        except NotReadable as problem:
            yield Entry(url + fragment, problem, place)


def _json_page(line: str, place: str, fragment: str) -> Entry:
    try:
        record = _decode_json(line)
    except (ValueError, RecursionError) as error:
        detail = (
            f"{error.msg.removesuffix(' at')} at column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else str(error)
        )
        raise NotReadable("broken JSON", detail) from error
    if not isinstance(record, dict):
        raise NotReadable("bad record", "not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    name = fields.get("url") or fields.get("id")
    text, title = fields.get("text"), fields.get("title")
    if type(name) not in (str, int) or not (url := one_line(str(name), LONGEST_URL + 1)):
        raise NotReadable("bad record", 'it needs an "id" or a "url"')
    if len(url.encode()) > LONGEST_URL:  # PostgreSQL indexes no value over about 2,700 bytes.
        raise NotReadable("bad record", f"an id or url may have {LONGEST_URL:,} bytes of UTF-8")
    if not isinstance(text, str) or isinstance(title, dict | list):
        raise NotReadable(
            "bad record", 'it needs a "text", and that and any "title" must be strings'
        )
    content = Document(
        one_line(str(title or "")),
        visible(text),
        garbled=is_garbled(text),
        imprint=text_imprint(text, url),
        published=read_date(fields.get("date")),
    )
    label, group = (str(fields.get(name, "")).strip() for name in ("label", "group"))
    return Entry(url, content, place, label.lower(), fragment, group)
