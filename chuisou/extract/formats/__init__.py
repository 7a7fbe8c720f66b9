"""A reader for each format, and choosing among them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module
from types import ModuleType

from chuisou.extract.directives import robots_directives
from chuisou.extract.document import Document, Link, NotReadable, one_line
from chuisou.extract.file_names import file_name, name_in, stem_of
from chuisou.extract.formats.registry import (
    HTML,
    Format,
    format_of_body,
    format_of_file,
    media_type_of,
)
from chuisou.extract.forwarding import refresh_target
from chuisou.extract.response import NO_STATUS, RENDERED, Response
from chuisou.messages import english
from chuisou.reasons import Reason, http_reason
from chuisou.urls import canonical, has_route, redirect_target, without_route

WITHOUT_LINKS = ("nofollow",)
"""As `robots`, for a page whose links nobody will follow."""


def read_response(response: Response) -> Document | NotReadable:
    """The same whether it has just come or is from the archive. Only a crawled one gives links."""
    if not response.is_success:
        return NotReadable(http_reason(response.status), broken=response.status // 100 != 3)
    robots = [*response.headers.get("x-robots-tag", ()), *(response.source and WITHOUT_LINKS)]
    refresh = refresh_target(response.header("refresh"))
    onward = refresh and redirect_target(refresh, response.url)
    content_type = response.content_type or (HTML.media_types[0] if onward else "")
    try:
        document = extract(response.body, response.url, content_type, robots, file_name(response))
    except NotReadable as problem:
        return problem
    is_as_served = response.status != NO_STATUS and RENDERED not in response.headers
    if is_as_served and document.gaps and has_route(response.url):  # All routes share this body.
        links = (Link(without_route(response.url)), *document.links)
        return Document(document.title, "", links, obstacle=Reason.NEEDS_JAVASCRIPT)
    if onward and "nofollow" not in robots_directives(robots):
        return replace(document, links=(Link(canonical(onward)), *document.links))
    return document


def extract(
    body: bytes, url: str, content_type: str = "", robots: Iterable[str] = (), name: str = ""
) -> Document:
    """`robots` holds the values of any X-Robots-Tag headers, and `name` is that of the file if the
    URL does not end in it. Raises NotReadable."""
    try:
        return _extract(body, url, content_type, robots_directives(robots), name or name_in(url))
    except NotReadable:
        raise
    except Exception as error:  # Whatever a parser makes of one page, the run goes on.
        parts = english("page_is_not_understood"), one_line(str(error), 200)
        raise NotReadable(Reason.UNREADABLE_PAGE, ": ".join(filter(None, parts))) from error


def format_of_response(response: Response) -> Format | None:
    return format_of_body(response.body, response.content_type, file_name(response))


@cache
def reader_of(kind: Format) -> ModuleType:
    return import_module(f"{__name__}.{kind.module}")


def _extract(body: bytes, url: str, content_type: str, directives: set[str], name: str) -> Document:
    from chuisou.extract.formats.feeds import listed_links  # A search loads no reader.

    kind = format_of_body(body, content_type, name)
    if (kind is None or kind.may_list_links) and (links := listed_links(body, url)):
        return Document("", "", () if "nofollow" in directives else links, lists_links=True)
    if kind is None:
        raise NotReadable(Reason.NOT_A_PAGE, _unread_kind(content_type, name), broken=False)
    if kind.is_download and not body:
        raise NotReadable(Reason.EMPTY_FILE)
    document: Document = reader_of(kind).read(body, url, content_type, directives)
    if not document.title and (named := format_of_file(name)) and named.is_download:
        document = replace(document, title=one_line(stem_of(name, url)))
    return replace(document, noindex=True) if "noindex" in directives else document


def _unread_kind(content_type: str, name: str) -> str:
    if (named := format_of_file(name)) and named.is_download:
        return english("format_belies_name")
    return media_type_of(content_type) or english("type_is_unknown")
