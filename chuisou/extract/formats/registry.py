"""The one list of formats: their suffixes, media types and readers."""

import re
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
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
    """Bad files can crash or stall its library, or make it take all memory."""
    may_list_links: bool = False
    """Sitemaps and feeds are often served under its media types."""
    is_download: bool = False
    """Servers label it anyhow, so its file name counts. Failing a heading, it is the title."""
    holds_pictures: bool = False
    """A file may be large for its text."""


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
_OFFICE_OPEN = "application/vnd.openxmlformats-officedocument"
EXCEL = Format(
    "excel",
    (
        "application/vnd.ms-excel",
        f"{_OFFICE_OPEN}.spreadsheetml.sheet",
        "application/msexcel",
        "application/x-msexcel",
        "application/x-excel",
        "application/x-xls",
    ),
    (".xlsx", ".xlsm", ".xls", ".et"),  # WPS names its .xls files .et, and its .doc files .wps.
    may_crash=True,
    is_download=True,
    holds_pictures=True,
)
WORD = Format(
    "word",
    ("application/msword", f"{_OFFICE_OPEN}.wordprocessingml.document", "application/vnd.ms-word"),
    (".docx", ".docm", ".doc", ".wps"),
    may_crash=True,
    is_download=True,
    holds_pictures=True,
)
CSV = Format(
    "delimited",
    ("text/csv", "text/tab-separated-values", "application/csv", "text/comma-separated-values"),
    (".csv", ".tsv"),
    may_crash=True,
    is_download=True,
)
MHTML = Format(
    "mhtml",
    ("multipart/related", "message/rfc822", "application/x-mimearchive"),
    (".mhtml", ".mht"),
    is_download=True,
)
ZIP = Format(
    "zip_files",
    ("application/zip", "application/x-zip-compressed"),
    (".zip",),
    is_container=True,
    may_crash=True,
    is_download=True,
)
TIFF = "image/tiff"
_PICTURE_SIGNATURES = {
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"(?s)RIFF....WEBP"),
    "image/bmp": re.compile(rb"(?s)BM....\0\0\0\0"),
    TIFF: re.compile(rb"II\*\0|MM\0\*"),
}
PICTURE = Format(
    "picture",
    tuple(_PICTURE_SIGNATURES),
    (".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff"),
    holds_pictures=True,
)
SHOWN_BY_BROWSERS = frozenset(PICTURE.media_types) - {TIFF}

FORMATS = HTML, PDF, TEXT, JSON_LINES, WARC, EXCEL, WORD, CSV, MHTML, ZIP, PICTURE
ZIP_SIGNATURES = b"PK\x03\x04", b"PK\x05\x06"
ACCEPT = f"{','.join(HTML.media_types)},{PDF.media_types[0]};q=0.9,*/*;q=0.8"
"""The value of that request header."""

_BY_MEDIA_TYPE = {media_type: each for each in FORMATS for media_type in each.media_types}
_UNTYPED = ("", "application/octet-stream")
_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title|div|p|a)[\s>]", re.I)
_STARTS_AS_HTML = re.compile(
    rb"(?is)[^<]{0,8}\s*(?:<[?!][^>]*>\s*)*<(?:html|head|body|meta|style|script|table|div|p|h\d)[\s>]"
)
_STARTS_AS_MIME = re.compile(rb"(?i)\W*(?:(?:[\w-]+:|[ \t]).*\n)*?MIME-Version:")
_STARTS_AS_OTHER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml|\{\\rtf)|Rar!|7z\xbc\xaf")
_BINARY = re.compile(rb"(?s)(?!\xff\xfe|\xfe\xff).*?[\0-\x08]")  # UTF-16 text has a mark.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_STREAMS = {"WordDocument": WORD, "Workbook": EXCEL, "Book": EXCEL, "EncryptedPackage": EXCEL}
_SAMPLE = 2048
_UNREAD_TYPES = ("image/", "audio/", "video/", "font/")
_UNREAD_SUFFIX = re.compile(
    r"\.(?:jpe?g|png|gif|bmp|webp|svg|ico|tiff?|mp[34]|avi|flv|wmv|mov|swf|wav|rar|7z|tgz|iso"
    r"|exe|apk|dmg|msi|css|js|woff2?|ttf|pptx?|dwg|dxf|ste?p|ige?s)$",
    re.IGNORECASE,
)


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@lru_cache(maxsize=16)
def format_of_file(name: str) -> Format | None:
    return next((each for each in FORMATS if name.lower().endswith(each.suffixes)), None)


def format_of_body(body: bytes, content_type: str, name: str = "") -> Format | None:
    """Servers often give a download the wrong type, so a signature outweighs label and name."""
    media_type = media_type_of(content_type)
    labelled, named = _BY_MEDIA_TYPE.get(media_type), format_of_file(name)
    # A record's name is the address that it tells of.
    claimed = named if named and named.is_download and labelled is not JSON_LINES else labelled
    if body.startswith(b"%PDF-"):
        return PDF
    if body.startswith(ZIP_SIGNATURES):
        return _format_of_zip(body, claimed)
    if body.startswith(_COMPOUND_FILE):
        return _format_of_compound_file(body, claimed)
    if claimed is PICTURE:
        return PICTURE if picture_type(body) else None
    if claimed and claimed.is_download:
        return _format_of_export(body[:_SAMPLE], claimed, labelled)
    if media_type in _UNTYPED:
        return HTML if _LOOKS_LIKE_HTML.search(body, 0, _SAMPLE) else None
    return labelled


def picture_type(body: bytes) -> str:
    """The media type that its first bytes show. Empty if it is no picture that can be read."""
    return next((kind for kind, start in _PICTURE_SIGNATURES.items() if start.match(body)), "")


def _format_of_zip(body: bytes, claimed: Format | None) -> Format | None:
    from zipfile import BadZipFile, ZipFile

    with suppress(BadZipFile, NotImplementedError, ValueError), ZipFile(BytesIO(body)) as archive:
        names = {name.replace("\\", "/").lower() for name in archive.namelist()}
        if names & {"xl/workbook.xml", "xl/workbook.bin"}:
            return EXCEL
        if any(name.startswith("word/document") for name in names):
            return WORD
        if names & {"[content_types].xml", "mimetype", "meta-inf/manifest.mf"}:
            return None  # Slides, an OpenDocument file or a program.
        return ZIP
    return claimed if claimed in (EXCEL, WORD) else ZIP  # Its reader will say what is wrong.


def _format_of_compound_file(body: bytes, claimed: Format | None) -> Format | None:
    """By its streams' names. A document with a workbook in it has both, and so has the reverse."""
    found = (
        (body.find(f"{stream}\0".encode("utf-16-le")), kind) for stream, kind in _STREAMS.items()
    )
    kinds = [kind for offset, kind in sorted(found) if offset > 0]
    if claimed in (EXCEL, WORD) and (claimed in kinds or not kinds):
        return claimed
    return kinds[0] if kinds else None


def _format_of_export(start: bytes, claimed: Format, labelled: Format | None) -> Format | None:
    """Web applications export HTML or plain text under Office's names, since Office opens those."""
    if _STARTS_AS_MIME.match(start):
        return MHTML
    if _STARTS_AS_HTML.match(start.replace(b"\0", b"")):
        return HTML
    if _STARTS_AS_OTHER.match(start):
        return None
    if _BINARY.match(start) or not start:
        return claimed
    if labelled is HTML and _LOOKS_LIKE_HTML.search(start):
        return HTML
    return {EXCEL: CSV, WORD: TEXT}.get(claimed, claimed)


def has_unread_suffix(path: str) -> bool:
    """Whether a link is not worth a request."""
    return bool(_UNREAD_SUFFIX.search(path))


def is_unread_type(content_type: str) -> bool:
    """Whether a body is not worth downloading."""
    return media_type_of(content_type).startswith(_UNREAD_TYPES)
