"""The addresses of the pictures in a page's own content, as against its menus and teasers."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chuisou.extract.encoding import decode_page
from chuisou.extract.formats.registry import PICTURE, format_of_file
from chuisou.extract.response import Response
from chuisou.urls import LONGEST_URL, absolute, file_url, path_of

MOST_PICTURES = 40

# A script swaps these for the placeholder in `src`: data-src, data-original, lazyload, _src, file.
_LAZY = re.compile(r".+src|.*(?:lazy|original|echo).*|data-(?:url|ima?ge?)|file")
_LOOKS_LIKE_AN_ADDRESS = re.compile(r"[^\s/.]*[/.]")
_NARROWEST = 200  # In pixels. No table is legible in less.
_AROUND_THE_CONTENT = "nav, aside, footer, body > header, #header, #footer, .footer"
_NOT_READ = re.compile(r"(?i)^(?:data|blob|about):|\.(?:svg|ico)(?:\?|$)")


def picture_urls(response: Response) -> list[str]:
    """In the page's order. A saved page has only those that were saved with it."""
    encoding, markup = decode_page(response.body, response.header("content-type"), response.url)
    tree, base = LexborHTMLParser(markup), response.url
    if response.source:
        urls = (_saved(reference, base) for reference in _references(tree))
    else:
        if declared := tree.css_first("base[href]"):
            base = absolute(declared.attributes["href"] or "", base) or base
        urls = (absolute(reference, base, encoding) for reference in _references(tree))
    return list(dict.fromkeys(url.partition("#")[0] for url in urls if url))[:MOST_PICTURES]


def _saved(reference: str, page: str) -> str | None:
    is_relative = not re.match(r"[/\\]|[^/]*:", reference) and "\0" not in reference
    if not (is_relative and page.startswith("file:") and "#" not in page):
        return None
    url = urljoin(page, reference.replace("\\", "/").partition("?")[0])
    return None if "%00" in url else file_url(path_of(url))


def _references(tree: LexborHTMLParser) -> Iterator[str]:
    around = {image.mem_id for image in tree.css(f":is({_AROUND_THE_CONTENT}) img")}
    links = {image.mem_id: link for link in tree.css("a[href]") for image in link.css("img")}
    for image in tree.css("img"):
        reference = "" if image.mem_id in around else _best(image, links.get(image.mem_id)).strip()
        if 0 < len(reference) <= LONGEST_URL and not _NOT_READ.search(reference):
            yield reference


def _best(image: LexborNode, link: LexborNode | None) -> str:
    """The largest form of it. None for an icon, or for one that leads to another page."""
    target = (link.attributes["href"] or "").strip() if link else ""
    if format_of_file(target.partition("?")[0]) is PICTURE:
        return target
    if target and not target.startswith(("#", "javascript:")):
        return ""
    attributes = {name: value for name, value in image.attributes.items() if value}
    width = attributes.get("width", "").removesuffix("px")
    if len(width) < 4 and width.isdecimal() and 1 < int(width) < _NARROWEST:
        return ""
    lazy = (
        value
        for name, value in attributes.items()
        if _LAZY.fullmatch(name) and "srcset" not in name and _LOOKS_LIKE_AN_ADDRESS.match(value)
    )
    choices = attributes.get("data-srcset") or attributes.get("srcset") or ""
    return next(lazy, "") or _widest(choices) or attributes.get("src", "")


def _widest(srcset: str) -> str:
    choices = re.findall(
        r"(?:^|(?<=[\s,]))([^\s,]\S*)\s+(\d{1,5}(?:\.\d)?)[wx]", srcset[:LONGEST_URL]
    )
    return str(max(choices, key=lambda choice: float(choice[1]), default=("",))[0])
