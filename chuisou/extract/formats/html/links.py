"""The links of an HTML page, with the text that hints at where they lead."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chuisou.extract.document import Link, one_line, visible
from chuisou.extract.forwarding import refresh_target, script_targets
from chuisou.urls import LONGEST_URL, absolute, canonical, has_route, origin_of

MOST_LINKS = 10_000
LONGEST_HINT = 100

_VAGUE_ANCHOR = re.compile(
    r"\W*(?:(?:查看|了解|点击|阅读)?(?:详[情细]|更多|全文|进入|查看|下载)|(?:read )?more)?\W*",
    re.IGNORECASE,
)
_is_vague = lru_cache(maxsize=4096)(_VAGUE_ANCHOR.fullmatch)
_MOST_CONTEXTS = 200  # Each reads a part of the tree again.
_FEW_LINKS = 5  # On a page with more, a script leads to a mobile copy or a login.
_HANDLERS = ("onload", "onclick")
_LINKING = "a[href], area[href], frame[src], iframe[src]"
_FEEDS = "link[type='application/rss+xml'], link[type='application/atom+xml'], link[rel=sitemap]"


def find_links(
    tree: LexborHTMLParser, metas: list[dict[str, str | None]], url: str, encoding: str
) -> tuple[Link, ...]:
    if base := tree.css_first("base[href]"):
        url = absolute(base.attributes["href"] or "", url) or url
    links: dict[str, Link] = {}
    origin, folder = origin_of(url), url.partition("?")[0].rpartition("/")[0] + "/"
    for href, anchor, context in _references(tree, metas):
        # Menus repeat, and resolve alike on every page of a site or folder.
        scope = (
            origin
            if href.startswith(("/", "http://"))
            else folder
            if href[0].isalnum() and ":" not in href
            else url
        )
        if target := _resolve(href, scope, encoding):
            if target not in links or len(anchor) > len(links[target].anchor):
                links[target] = Link(target, anchor, context)
            if len(links) == MOST_LINKS:
                break
    return tuple(links.values())


def scripted_targets(tree: LexborHTMLParser) -> list[str]:
    """Where the page's own scripts send the browser."""
    scripts = [script.text() for script in tree.css("script:not([src])")]
    for name in _HANDLERS:
        scripts += [node.attributes[name] or "" for node in tree.css(f"[{name}]")]
    targets = map(visible, script_targets("\n".join(scripts)))
    return [target for target in targets if _leaves_page(target)]


def _leaves_page(href: str) -> bool:
    return href[:1] not in ("", "#") or has_route(href)


@lru_cache(maxsize=1 << 15)
def _resolve(href: str, base: str, encoding: str) -> str | None:
    target = absolute(href, base, encoding)
    return target and canonical(target)


def _references(
    tree: LexborHTMLParser, metas: list[dict[str, str | None]]
) -> Iterator[tuple[str, str, str]]:
    for meta in metas:
        is_refresh = (meta.get("http-equiv") or "").lower() == "refresh"
        if is_refresh and (target := refresh_target(meta["content"] or "")):
            yield target, "", ""
    nodes, contexts = tree.css(f"{_LINKING}, {_FEEDS}"), 0
    if len(nodes) <= _FEW_LINKS:
        yield from ((target, "", "") for target in scripted_targets(tree))
    for node in nodes:
        attributes = node.attributes
        href = attributes.get("href") or attributes.get("src")
        if not href or not _leaves_page(href) or len(href) > LONGEST_URL:
            continue
        if "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower():
            continue
        anchor = one_line(
            node.text().strip() or attributes.get("title") or _alt(node), LONGEST_HINT
        )
        context = ""
        if contexts < _MOST_CONTEXTS and len(anchor) < 12 and _is_vague(anchor):
            contexts += 1
            context = _context(node, anchor)
        yield href, anchor, context


def _alt(link: LexborNode) -> str:
    pictures = (child for child in link.iter() if child.tag == "img")
    return next((picture.attributes.get("alt") or "" for picture in pictures), "")


def _context(link: LexborNode, anchor: str) -> str:
    """The text of the list item or row that holds a link."""
    holder = link
    for _ in range(2):
        holder = holder.parent or holder
        text = holder.text(separator=" ", strip=True).strip()
        if len(text) > len(anchor):
            return one_line(text, LONGEST_HINT) if len(text) < 3 * LONGEST_HINT else ""
    return ""
