"""Taking out what a visitor never sees. Makers hide their tabs just as spammers hide links."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from chuisou.extract.formats.html.layout import BLOCKS
from chuisou.extract.formats.html.lines import is_specification

_NOT_SHOWN = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_OFF_SCREEN = re.compile(r"(?i)(?<![\w-])(?:left|top)\s*:\s*-\d{4,}")
_NO_SIZE = re.compile(r"(?i)font-size\s*:\s*0(?:px|pt|em)?\s*(?:;|$)")
_PANEL_NAME = re.compile(r"(?i)tab|pane|collaps|accordion|more|detail")
_ANY_BLOCK = ", ".join(sorted(BLOCKS - {"br"}))
_NUMBERS = re.compile(r"\d+")
_TABLE_PARTS = ("table", "tbody", "tr", "td", "th")


def without_hidden(body: LexborNode) -> LexborNode:
    styled = body.css(":is([style], [hidden]):not(body, :empty)")
    for node in reversed(styled):  # The inner ones first, since removal frees them.
        if _is_never_seen(node):
            node.decompose()
    return body


def _is_never_seen(node: LexborNode) -> bool:
    attributes = node.attributes
    style = attributes.get("style") or ""
    if not ("hidden" in attributes or _hides(style)):
        # On a wrapper, a size of 0 only closes the gaps between its children.
        return "0" in style and bool(_NO_SIZE.search(style)) and next(node.iter(), None) is None
    if node.tag in _TABLE_PARTS or node.css_first("table, h1"):
        return False
    if "hidden" in attributes and "id" in attributes:  # The page's own script switches it on.
        return False
    if node.tag not in BLOCKS and not node.css_first(_ANY_BLOCK):
        return not _PANEL_NAME.search(_names(node))  # Such as the rest of a shortened paragraph.
    return not _is_panel(node)


@lru_cache(maxsize=1024)
def _hides(style: str) -> bool:
    return bool(_NOT_SHOWN.search(style) or _OFF_SCREEN.search(style))


def _is_panel(node: LexborNode) -> bool:
    """Whether a click shows it: it is named so, is one of a set, or states specifications."""
    text = node.text(separator="\n", strip=True)
    if 2 * sum(len(link.text(strip=True)) for link in node.css("a[href]")) > len(text):
        return False
    if _PANEL_NAME.search(names := _names(node)) or _is_one_of_a_set(node, names):
        return True
    return not node.css_first("a[href*='//']") and any(map(is_specification, text.split("\n")))


def _is_one_of_a_set(node: LexborNode, names: str) -> bool:
    """Tabs are siblings of one tag and name, of which one is shown."""
    words = set(names.split())
    for step in ("prev", "next"):
        sibling = getattr(node, step)
        while sibling is not None and not sibling.is_element_node:
            sibling = getattr(sibling, step)
        if sibling is None or sibling.tag != node.tag:
            continue
        if node.tag in ("li", "dd") or words & set(_names(sibling).split()):
            return True
    return node.parent is not None and bool(_PANEL_NAME.search(_names(node.parent)))


def _names(node: LexborNode) -> str:
    names = map(node.attributes.get, ("class", "id", "role"))
    return _NUMBERS.sub("", " ".join(filter(None, names)))
