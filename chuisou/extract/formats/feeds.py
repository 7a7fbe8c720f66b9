"""Sitemaps, RSS and Atom: files that are lists of links."""

import re
import zlib
from collections.abc import Iterator
from html import escape, unescape
from itertools import islice

from w3lib.encoding import html_to_unicode

from chuisou.extract.document import LARGEST_PAGE, Link, NotReadable, one_line, visible
from chuisou.extract.formats.html.links import LONGEST_HINT
from chuisou.reasons import Reason
from chuisou.urls import absolute, canonical

MOST_LISTED = 50_000
"""The limit that the sitemap protocol sets."""

_XML_LIST = re.compile(
    rb"(?s)(?:[^<]|<!--.*?-->|<[?!][^>]*>)*+<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_TEXT_LIST = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+https?://\S++)++\s*")
_REFERENCE = re.compile(
    r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|[lg]t|quot|apos);)(?:#\w{1,9};)?"
)
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


def listed_links(body: bytes, url: str) -> tuple[Link, ...]:
    """Empty for any other kind of file."""
    if body.startswith(b"\x1f\x8b"):
        body = _gunzip(body)
    if _XML_LIST.match(body, 0, 2048):
        references = _xml_references(html_to_unicode(None, body)[1])
    elif _TEXT_LIST.fullmatch(body):
        references = ((line, "") for line in body.decode("utf-8-sig", "replace").split())
    else:
        return ()
    links: dict[str, Link] = {}
    for href, title in islice(references, MOST_LISTED):
        if href and href.strip() and (target := absolute(href, url)):
            links[canonical(target)] = Link(canonical(target), one_line(title, LONGEST_HINT))
    return tuple(links.values())


def _gunzip(body: bytes) -> bytes:
    try:
        body = zlib.decompressobj(wbits=31).decompress(body, LARGEST_PAGE + 1)
    except zlib.error as error:
        raise NotReadable(Reason.BROKEN_COMPRESSION, str(error)) from error
    if len(body) > LARGEST_PAGE:
        raise NotReadable.too_large()
    return body


def _xml_references(markup: str) -> Iterator[tuple[str, str]]:
    from lxml import etree

    # After one stray & or illegal character, libxml2 drops the & of every later address.
    markup = visible(_REFERENCE.sub(lambda found: found[1] or escape(unescape(found[0])), markup))
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True
    )
    root = etree.fromstring(markup[max(markup.find("<"), 0) :].encode(), parser)
    for entry in () if root is None else root.iter(*_ENTRIES):
        links = [
            link
            for link in entry.iterfind("{*}link")
            if link.get("rel", "alternate") == "alternate"
        ]
        href = entry.findtext("{*}loc") or (links and (links[0].get("href") or links[0].text))
        bare = entry.text if entry.tag.endswith("sitemap") else ""  # Some indexes omit <loc>.
        yield href or bare, entry.findtext("{*}title") or ""
