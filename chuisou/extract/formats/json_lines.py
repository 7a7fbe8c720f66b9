"""JSON Lines: a page on each line. Each line is archived on its own, so each can be removed."""

import io
import json
from collections.abc import Iterator
from typing import Any

from chuisou.extract.document import LARGEST_PAGE, Document, NotReadable, one_line, visible
from chuisou.extract.entry import Entry, Origin
from chuisou.extract.formats.registry import JSON_LINES
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint
from chuisou.extract.record_dates import record_date
from chuisou.extract.response import NO_STATUS, Response
from chuisou.files import as_text, encoding_of_records
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.urls import LONGEST_URL, page_name

_HEADERS = {"content-type": [JSON_LINES.media_types[0]]}
# Pandas and Python write a missing value as NaN.
_decode_json = json.JSONDecoder(strict=False, parse_constant=lambda _: None).decode


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    """One line, as it is archived."""
    fields = _fields(body.decode(errors="replace"))
    return _document(fields, _name(fields))


def entries(file: io.FileIO, origin: Origin) -> Iterator[Entry]:
    with as_text(file, encoding_of_records) as lines:
        for number, line in enumerate(iter(lambda: lines.readline(LARGEST_PAGE), ""), 1):
            place, fragment = (
                english("line_of_file", path=origin.name, number=number),
                f"#line={number}",
            )
            if len(line) == LARGEST_PAGE:
                while lines.readline(LARGEST_PAGE)[-1:] not in ("\n", ""):
                    pass
                yield Entry(origin.url + fragment, NotReadable.too_large(), place)
            elif number == 1 and (line.strip() in ("[", "{") or line.startswith("[{")):
                detail = english("json_is_one_value")
                raise NotReadable(Reason.NOT_JSON_LINES, detail)
            elif line := line.strip("\ufeff \t\n"):
                yield _entry(line, origin, place, fragment)


def _entry(line: str, origin: Origin, place: str, fragment: str) -> Entry:
    document: Document | NotReadable
    try:
        fields = _fields(line)
        document = _document(fields, url := _name(fields))
    except NotReadable as problem:
        fields, url, document = {}, origin.url + fragment, problem
    response = Response(url, origin.time, NO_STATUS, _HEADERS, line.encode(), origin.url)
    label, group = (str(fields.get(name, "")).strip() for name in ("label", "group"))
    return Entry(url, document, place, response, fragment, label.lower(), group)


def _fields(line: str) -> dict[str, Any]:
    try:
        record = _decode_json(line)
    except (ValueError, RecursionError) as error:
        detail = (
            english("json_error_at_column", cause=error.msg.removesuffix(" at"), column=error.colno)
            if isinstance(error, json.JSONDecodeError)
            else str(error)
        )
        raise NotReadable(Reason.BROKEN_JSON, detail) from error
    if not isinstance(record, dict):
        raise NotReadable(Reason.BAD_RECORD, english("record_is_no_object"))
    return {key.strip().lower(): value for key, value in record.items() if value is not None}


def _name(fields: dict[str, Any]) -> str:
    given = fields.get("url") or fields.get("id")
    if type(given) not in (str, int) or not (name := one_line(str(given), LONGEST_URL + 1)):
        raise NotReadable(Reason.BAD_RECORD, english("record_needs_an_id"))
    if len(name.encode()) > LONGEST_URL:  # PostgreSQL indexes no value over about 2,700 bytes.
        detail = english("record_id_is_too_long", most=LONGEST_URL)
        raise NotReadable(Reason.BAD_RECORD, detail)
    return page_name(name)


def _document(fields: dict[str, Any], url: str) -> Document:
    text, title = fields.get("text"), fields.get("title")
    if not isinstance(text, str) or isinstance(title, dict | list):
        detail = english("record_needs_a_text")
        raise NotReadable(Reason.BAD_RECORD, detail)
    date = record_date(fields.get("date"))
    return Document(
        one_line(str(title or "")),
        visible(text),
        garbled=is_garbled(text),
        imprint=text_imprint(text, url),
        published=date.day,
        warnings=(date.problem,) if date.problem else (),
    )
