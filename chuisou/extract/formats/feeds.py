"""Sitemaps, RSS and Atom: files that are lists of links."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from html import escape, unescape
from io import BytesIO
from itertools import islice

from w3lib.encoding import html_to_unicode, read_bom

from chuisou.extract.codings import GZIP_SIGNATURE, decoded_body
from chuisou.extract.dates import DAY, EARLIEST
from chuisou.extract.document import LARGEST_PAGE, Link, NotReadable, one_line, visible
from chuisou.extract.formats.html.links import LONGEST_HINT
from chuisou.extract.link_lists import is_text_list, xml_root
from chuisou.urls import absolute, canonical

MOST_LISTED = 50_000
"""The limit that the sitemap protocol sets."""

_PROLOG = re.compile(rb"(?s)(?:[^<]|<!--.*?-->|<[?!][^>]*>)*+")
_ADDRESS = re.compile(r"(?i)(?<!\S)https?://\S++(?: ++(?!https?://)\S++)*+")
_REFERENCE = re.compile(
    r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|[lg]t|quot|apos);)(?:#\w{1,9};)?"
)
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
_DATES = ("lastmod", "updated", "modified", "date", "pubDate", "published")
"""Those of a change come before those of publication."""
_LOOSE_TIME = re.compile(rf"{DAY}日?(?:[T ]+(\d\d?):(\d\d?)(?::(\d\d?))?)?")
_CHINA = timezone(timedelta(hours=8))
_LONGEST_PROLOG = _LONGEST_ENDING = 2048


def listed_links(body: bytes, url: str) -> tuple[Link, ...]:
    """Empty for any other kind of file."""
    if body.startswith(GZIP_SIGNATURE):
        body = decoded_body(body, {"content-encoding": ["gzip"]})
    if (encoding := read_bom(body)[0]) and encoding != "utf-8":
        body = body.decode(encoding, "replace").encode()
    if markup := _xml_list(body):
        references = _xml_references(markup)
    elif is_text_list(body):
        lines = _ADDRESS.finditer(html_to_unicode(None, body)[1])
        references = (Link(line[0]) for line in lines)
    else:
        return ()
    links: dict[str, Link] = {}
    for listed in islice(references, MOST_LISTED):
        if listed.url.strip() and (target := absolute(listed.url, url)):
            link = listed._replace(url=canonical(target))
            if link.modified >= links.get(link.url, link).modified:
                links[link.url] = link
    if not links and len(body) > LARGEST_PAGE:  # It was let through as a list.
        raise NotReadable.too_large()
    return tuple(links.values())


def _xml_list(body: bytes) -> str:
    """The text from the root's tag on, without what a script printed before it, or ""."""
    if not (found := xml_root(body)):
        return ""
    start, closing = found.start(1) - 1, b"</%b>" % found[1]
    # A text that merely quotes a feed does not end with it.
    ending = body[-_LONGEST_ENDING:].rstrip()
    is_plain = start < _LONGEST_PROLOG and _PROLOG.fullmatch(body, 0, start)
    if not is_plain and not (closing in ending and ending.endswith(b">")):
        return ""
    declared = body.rfind(b"<?xml ", 0, start)
    declaration = body[declared : body.find(b">", declared) + 1] if declared >= 0 else b""
    mark = body[:3] if read_bom(body)[0] else b""
    return html_to_unicode(None, mark + declaration + body[start:])[1]


def _xml_references(markup: str) -> Iterator[Link]:
    from lxml import etree

    # After one stray & or illegal character, libxml2 drops the & of every later address.
    markup = visible(_REFERENCE.sub(lambda found: found[1] or escape(unescape(found[0])), markup))
    entries = etree.iterparse(
        BytesIO(markup.encode()),
        tag=_ENTRIES,
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
        no_network=True,
    )
    with suppress(etree.XMLSyntaxError):  # Nothing was left to recover.
        for _, entry in entries:
            fields: dict[str, str] = {}
            for child in entry.iterchildren("{*}*"):
                name = child.tag.rpartition("}")[2].rpartition(":")[2]
                if child.get("rel", "alternate") == "alternate":
                    fields.setdefault(name, child.get("href") or child.text or "")
            bare = entry.text if entry.tag.endswith("sitemap") else ""  # Some indexes omit <loc>.
            times = (_time(fields[name].strip()) for name in _DATES if name in fields)
            yield Link(
                fields.get("loc") or fields.get("link") or bare or "",
                one_line(fields.get("title", ""), LONGEST_HINT),
                modified=next(filter(None, times), 0),
            )
            entry.clear()


def _time(text: str) -> float:
    """In seconds since 1970, or 0. One with no zone is China's, and a bare day is its midnight."""
    for read in (datetime.fromisoformat, _loose_time, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            if (moment := read(text)).year >= EARLIEST.year:
                return moment.replace(tzinfo=moment.tzinfo or _CHINA).timestamp()
    return 0


def _loose_time(text: str) -> datetime:
    if not (found := _LOOSE_TIME.match(text)):
        raise ValueError(text)
    year, month, day, hour, minute, second = map(int, found.groups("0"))
    return datetime(year, month, day, hour, minute, second)
