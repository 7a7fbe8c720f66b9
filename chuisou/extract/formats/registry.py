"""The one list of formats: their suffixes, media types and readers."""

import re
from typing import NamedTuple


class Format(NamedTuple):
    """A kind of file. Its module, in this package, is imported when the first such file is met.

    The module has `read(body, url, content_type, directives)`, which gives a Document. That of a
    container has `entries(file, origin, read)` instead, or as well.
    """

    module: str
    media_types: tuple[str, ...]
    """The first is given to files."""
    suffixes: tuple[str, ...]
    is_container: bool = False
    """One file holds many pages."""
    may_crash: bool = False
    """Its library is native code that bad files have been known to crash or stall."""
    may_list_links: bool = False
    """Sitemaps and feeds are often served under its media types."""


HTML = Format(
    "html",
    ("text/html", "application/xhtml+xml"),
    (".html", ".htm", ".xhtml", ".shtml", ".shtm", ".asp", ".aspx", ".jsp", ".php"),
    may_list_links=True,
)
PDF = Format("pdf", ("application/pdf",), (".pdf",), may_crash=True)
TEXT = Format("text", ("text/plain",), (".txt", ".text", ".md"), may_list_links=True)
JSON_LINES = Format(
    "json_lines", ("application/jsonl",), (".jsonl", ".ndjson", ".json"), is_container=True
)
WARC = Format("warc", (), (".warc", ".warc.gz", ".wet", ".wet.gz"), is_container=True)

FORMATS = HTML, PDF, TEXT, JSON_LINES, WARC
ACCEPT = f"{','.join(HTML.media_types)},{PDF.media_types[0]};q=0.9,*/*;q=0.8"
"""The value of that request header."""

_BY_MEDIA_TYPE = {media_type: each for each in FORMATS for media_type in each.media_types}
_UNTYPED = ("", "application/octet-stream")
_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title|div|p|a)[\s>]", re.I)
_UNREAD_TYPES = ("image/", "audio/", "video/", "font/", "application/zip")
_UNREAD_SUFFIX = re.compile(
    r"\.(?:jpe?g|png|gif|bmp|webp|svg|ico|tiff?|mp[34]|avi|flv|wmv|mov|swf|wav|zip|rar|7z|tgz|iso"
    r"|exe|apk|dmg|msi|css|js|woff2?|ttf|docx?|xlsx?|pptx?|dwg|dxf|ste?p|ige?s)$",
    re.IGNORECASE,
)


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def format_of_file(name: str) -> Format | None:
    return next((each for each in FORMATS if name.lower().endswith(each.suffixes)), None)


def format_of_body(body: bytes, content_type: str) -> Format | None:
    """Servers often give a download the wrong type, so a signature outweighs the label."""
    if body.startswith(b"%PDF-"):
        return PDF
    if (media_type := media_type_of(content_type)) in _UNTYPED:
        return HTML if _LOOKS_LIKE_HTML.search(body, 0, 2048) else None
    return _BY_MEDIA_TYPE.get(media_type)


def has_unread_suffix(path: str) -> bool:
    """Whether a link is not worth a request."""
    return bool(_UNREAD_SUFFIX.search(path))


def is_unread_type(content_type: str) -> bool:
    """Whether a body is not worth downloading."""
    return media_type_of(content_type).startswith(_UNREAD_TYPES)
