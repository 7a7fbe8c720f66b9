"""Sitemaps, RSS and Atom: files that are lists of links."""

import re
import zlib
from collections.abc import Iterator

from chuisou.extract.content import LARGEST_PAGE, Link, NotReadable, one_line
from chuisou.extract.links import LONGEST_HINT
from chuisou.urls import absolute, canonical

MOST_LISTED = 50_000
"""The limit that the sitemap protocol sets."""

_XML_LIST = re.compile(
    rb"(?:[^<]|<[?!][^>]*>)*+<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_TEXT_LIST = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+https?://\S++)++\s*")
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


def listed_links(body: bytes, url: str) -> tuple[Link, ...]:
    """Empty for any other kind of file."""
    if body.startswith(b"\x1f\x8b"):
        body = _gunzip(body)
    if _XML_LIST.match(body, 0, 2048):
        references = _xml_references(body)
    elif _TEXT_LIST.fullmatch(body):
        references = ((line, "") for line in body.decode("utf-8-sig", "replace").split())
    else:
        return ()
    links: dict[str, Link] = {}
    for href, title in references:
        if href and (target := absolute(href.strip(), url)):
            links[canonical(target)] = Link(canonical(target), one_line(title, LONGEST_HINT))
            if len(links) == MOST_LISTED:
                break
    return tuple(links.values())


def _gunzip(body: bytes) -> bytes:
    try:
        body = zlib.decompressobj(wbits=31).decompress(body, LARGEST_PAGE + 1)
    except zlib.error as error:
        raise NotReadable("broken compression", str(error)) from error
    if len(body) > LARGEST_PAGE:
        raise NotReadable.too_large()
    return body


def _xml_references(body: bytes) -> Iterator[tuple[str, str]]:
    from lxml import etree

    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(body.lstrip(), parser)
    for entry in () if root is None else root.iter(*_ENTRIES):
        links = [
            link
            for link in entry.iterfind("{*}link")
            if link.get("rel", "alternate") == "alternate"
        ]
        href = entry.findtext("{*}loc") or (links and (links[0].get("href") or links[0].text))
        yield href or "", entry.findtext("{*}title") or ""
