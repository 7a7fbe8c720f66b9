"""Choosing the reader for a response or file."""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

from w3lib.encoding import html_to_unicode

from chuisou.extract.document import Document, NotReadable, visible
from chuisou.extract.formats.feeds import listed_links
from chuisou.extract.formats.html import read_html, robots_directives
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint

Extract: TypeAlias = Callable[[bytes, str, str, Iterable[str]], Document]

WITHOUT_LINKS = ("nofollow",)
"""As `robots`, for a page whose links nobody will follow."""

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNTYPED = ("", "application/octet-stream")
_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title|div|p|a)[\s>]", re.I)


def extract(body: bytes, url: str, content_type: str = "", robots: Iterable[str] = ()) -> Document:
    """`robots` holds the values of any X-Robots-Tag headers. Raises NotReadable."""
    try:
        return _extract(body, url, content_type, robots)
    except NotReadable:
        raise
    except Exception as error:  # Whatever a parser makes of one page, the run goes on.
        raise NotReadable("unreadable page", f"{type(error).__name__}: {error}") from error


def is_pdf(body: bytes, content_type: str) -> bool:
    return _media_type(content_type) == "application/pdf" or body.startswith(b"%PDF-")


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _extract(body: bytes, url: str, content_type: str, robots: Iterable[str]) -> Document:
    media_type = _media_type(content_type)
    directives = robots_directives(robots)
    encoding = "utf-8"
    if is_pdf(body, content_type):
        from chuisou.extract.formats.pdf import read_pdf

        title, text = read_pdf(body)
    elif links := listed_links(body, url):
        return Document("", "", () if "nofollow" in directives else links, lists_links=True)
    elif media_type == "text/plain":
        encoding, text = html_to_unicode(content_type, body, url=url)
        title, text = "", visible(text).strip()
    elif media_type in _HTML_TYPES or (
        media_type in _UNTYPED and _LOOKS_LIKE_HTML.search(body, 0, 2048)
    ):
        encoding, markup = html_to_unicode(content_type, body, url=url)
        return read_html(markup, url, encoding, directives)
    else:
        raise NotReadable("not a page", media_type or "unknown type", broken=False)
    return Document(
        title,
        text,
        noindex="noindex" in directives,
        garbled=is_garbled(text, encoding),
        imprint=text_imprint(text, url),
    )
