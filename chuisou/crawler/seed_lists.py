"""Seed lists as buyers keep them: a URL on each line, or a spreadsheet of firms."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from chuisou.crawler.addresses_in_text import addresses_in
from chuisou.errors import InputError
from chuisou.extract.document import NotReadable
from chuisou.extract.formats import reader_of
from chuisou.extract.formats.registry import CSV, EXCEL, Format, format_of_body, format_of_file
from chuisou.extract.formats.sheets import Sheet
from chuisou.files import line_error, numbered_lines, open_bytes
from chuisou.messages import Message
from chuisou.urls import typed_url

_COMMENT = re.compile(r"(?:^|\s)#.*")
_COLUMNS = re.compile("[\t,;，；、]")
_TITLE = re.compile(r"(?i)官网|网址|网站|链接|域名|主页|\b(?:urls?|websites?|links?)\b")
_SECOND_CELL = re.compile(r"\t|^[^?]*\s[^ -~]|\s(?:https?:|www\.)")
_MEANT_AS_ADDRESS = re.compile(r"(?i)https?\b|\bwww|[.,，。](?:com|cn|net)\b")
_LIKE_A_HOST = re.compile(r"(?i)[a-z\d-]+(?:\.[a-z\d-]+)+(?:[:/]\S*)?")
_E_MAIL = re.compile(r"\w ?[@＠#] ?\w")


def read_seeds(path: Path, on_problem: Callable[[str], object]) -> list[str]:
    """A bad line of a plain list is an InputError. A spreadsheet holds much else, so there a cell
    that looks meant as an address and is none goes to `on_problem`, and the rest is read."""
    kind = format_of_file(path.name)
    if kind and kind.is_download:
        found = [url for it in _sheets(path, kind) for url in _in_sheet(it, path, on_problem)]
    else:
        found = list(_in_lines(path))
    if not found:
        raise InputError(Message("seed_list_has_no_url", path=path))
    return list(dict.fromkeys(found))


def _in_lines(path: Path) -> Iterator[str]:
    for index, (number, line) in enumerate(numbered_lines(path)):
        line = _COMMENT.sub("", line).strip()
        if line.startswith(("http://", "https://")) and not _SECOND_CELL.search(line):
            line = re.sub(r" (?=\w)", "%20", line)  # As copied from a browser's address bar.
        try:
            urls = _urls_in(line)
            if not (urls or _COLUMNS.search(line) or (index == 0 and _TITLE.search(line))):
                urls = [typed_url(line)]
        except InputError as error:
            raise line_error(path, number, error) from error
        yield from urls


def _sheets(path: Path, named: Format) -> Iterable[Sheet]:
    with open_bytes(path) as file:
        body = file.readall()
    kind = format_of_body(body, named.media_types[0])
    if kind is None or kind not in (EXCEL, CSV):
        raise InputError(Message("seed_list_is_no_workbook", path=path))
    try:
        return list(reader_of(kind).sheets(body))
    except NotReadable as problem:
        why = ": ".join(filter(None, (problem.reason, problem.detail)))
        raise InputError(Message("cannot_read_file", path=path, why=why)) from problem


def _in_sheet(sheet: Sheet, path: Path, on_problem: Callable[[str], object]) -> Iterator[str]:
    address_columns = set()
    for row, column, text, *_ in sheet.cells:
        text, link = _COMMENT.sub("", text), sheet.links.get((row, column), "")
        try:
            # The text comes first: a cell that is copied and typed over keeps its old link.
            urls = _urls_in(text, link if link.startswith(("http://", "https://")) else "")
            if not urls and column in address_columns and _LIKE_A_HOST.fullmatch(text):
                urls = [typed_url(text)]
        except InputError as error:
            where = ", ".join(filter(None, [str(path), sheet.name]))
            on_problem(Message("seed_row_is_left_out", sheet=where, row=row + 1, error=error))
            continue
        if urls or _TITLE.fullmatch(text):
            address_columns.add(column)
        yield from urls


def _urls_in(text: str, link: str = "") -> list[str]:
    if urls := [*map(typed_url, addresses_in(text))] or [*map(typed_url, filter(None, [link]))]:
        return urls
    if _MEANT_AS_ADDRESS.search(text) and not _E_MAIL.search(text):
        raise InputError(Message("cell_is_no_address", text=text[:200]))
    return []
