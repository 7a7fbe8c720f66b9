"""One walk over an HTML tree, which flattens it to text blocks and the elements that hold them."""

import re
import string
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

from chuisou.extract.formats.html.lines import is_contact
from chuisou.extract.formats.html.tables import Grid, TableBuilder
from chuisou.extract.tidying import scripts, tidy

_UNSEEN = frozenset(
    "script style noscript template svg canvas select textarea button object video audio head "
    "title link iframe noframes noembed rt rp -comment".split()
)
BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main marquee menu nav ol "
    "p pre section summary table tbody td tfoot th thead tr ul".split()
)
_TABLE_PARTS = frozenset("table caption tbody td tfoot th thead tr h1".split())
_UNNAMED = frozenset("body caption h1 h2 h3 h4 li tbody tfoot th thead tr".split())
_LONG_MENU, _LONGEST_ENTRY = 20, 30
_BOILERPLATE_TAGS = frozenset(("aside", "footer", "menu", "nav"))
_BOILERPLATE_NAMES = re.compile(
    r"(?<![a-z])(?:(?:main|top|sub|left|side|site)?(?:nav|menu)(?:bar|box|list|igation)?|"
    r"foot(?:er)?|bottom|side(?:bar)?|topbar|(?:bread)?crumbs?|copyright|comments?|share|"
    r"related|recommend|friend(?:links?)?|pagination|login|qrcode|kefu)(?![a-z])"
)
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])")
_LATIN = frozenset(string.ascii_letters + string.digits)
_EMPHASIS = frozenset(("b", "big", "font", "strong", "u"))
_TYPEFACE = re.compile(r"(?i)font|color|mso-")
_BOX = re.compile(r"(?i)width|display|float|margin|padding")


@dataclass(slots=True)
class TextBlock:
    """A paragraph, heading or list item, or a line of a table's cell."""

    text: str
    linked: int
    """How many of its characters are link text."""
    is_link: bool


@dataclass(slots=True)
class Element:
    """One that holds `blocks[start:end]`."""

    start: int
    end: int
    tag: str
    is_named_boilerplate: bool
    """Its tag or class is that of a menu, footer or the like."""
    pictures: int
    """How many linked pictures it holds."""


@dataclass(slots=True)
class Layout:
    blocks: list[TextBlock] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    """Each after the elements that it holds."""
    grids: list[Grid] = field(default_factory=list)


def lay_out(body: LexborNode) -> Layout:
    layout = Layout()
    blocks, elements = layout.blocks, layout.elements
    tables: list[TableBuilder] = []
    run: list[str] = []
    linked = open_links = pictures = 0

    def end_block() -> None:
        nonlocal linked
        if text := tidy("".join(run)):
            blocks.append(
                TextBlock(text, linked and min(linked, len(text)), linked > 0.6 * len(text))
            )
        run.clear()
        linked = 0

    # A loop and a stack, since unclosed tags can nest deeper than Python recurses.
    open_elements: list[tuple[LexborNode, str, int, int]] = []
    node: LexborNode | None = body
    while True:
        if node is None:
            node, tag, start, pictures_before = open_elements.pop()
            if tag in BLOCKS:
                if run:
                    end_block()
                if len(blocks) > start:
                    is_named = tag in _BOILERPLATE_TAGS or (
                        tag not in _UNNAMED
                        and _is_named((get := node.attrs.get)("class"), node.id, get("role"))
                    )
                    elements.append(
                        Element(start, len(blocks), tag, is_named, pictures - pictures_before)
                    )
                if tables and tag in _TABLE_PARTS:
                    _close_table_part(layout, tables, node, tag, start)
            elif tag == "link":
                open_links -= 1
                if run and run[-1][-1:].isascii():  # <a>40Cr</a><a>42CrMo</a>
                    run.append(" ")
            elif run and run[-1][-1:] in _LATIN and _starts_another_value(node, run[-1][-1]):
                run.append(" ")
            if not open_elements:
                return layout
        elif node.is_text_node:
            if run or not node.is_empty_text_node:
                run.append(text := node.text_content or "")
                if open_links:
                    linked += len(text.strip())
        elif (tag := node.tag or "") in ("sup", "sub") and run:
            node, text = _scripts(node, "".join(run[-2:]))
            run.append(text)
        elif tag not in _UNSEEN and not (tag == "nav" and _is_long_menu(node)):
            if tag in BLOCKS:
                if run:
                    end_block()
                if tag == "table":
                    tables.append(TableBuilder())
                elif tag == "tr" and tables:
                    tables[-1].start_row()
            elif tag == "a" and (node.attributes.get("href") or "#")[0] != "#":
                tag = "link"
                open_links += 1
            elif tag == "img" and open_links:
                pictures += 1
            if (child := node.first_child) is not None or tag in _TABLE_PARTS or not open_elements:
                open_elements.append((node, tag, len(blocks), pictures))
                node = child
                continue
            open_links -= tag == "link"
        node = node.next


@lru_cache(maxsize=4096)
def _is_named(*names: str | None) -> bool:
    words = _WORD_START.sub(" ", " ".join(filter(None, names))).lower()
    return bool(_BOILERPLATE_NAMES.search(words))


def _is_long_menu(nav: LexborNode) -> bool:
    """Such a one is often most of a page's elements, and none of it would be kept."""
    if (links := len(nav.css("a"))) < _LONG_MENU or nav.css_first("h1, p, table"):
        return False
    text = nav.text(strip=True)
    return len(text) < _LONGEST_ENTRY * links and not is_contact(text)


def _close_table_part(
    layout: Layout, tables: list[TableBuilder], node: LexborNode, tag: str, start: int
) -> None:
    table = tables[-1]
    if tag in ("td", "th"):
        table.add_cell(node.attributes, layout.blocks, start, is_header=tag == "th")
    elif tag == "caption":
        table.caption = start, len(layout.blocks)
    elif tag in ("tbody", "thead", "tfoot"):
        table.end_section()
    elif tag != "tr":
        if tag == "table":
            layout.grids += tables.pop().grids(layout.blocks)
        if tag == "h1" or (layout.grids and layout.grids[-1].start >= start):
            for outer in tables[-1:]:
                outer.holds_layout = True


def _scripts(node: LexborNode, before: str) -> tuple[LexborNode, str]:
    """A <sup> or <sub> with any other of the two that follows it: the last, and their text."""
    parts = {node.tag: node.text()}
    while (following := node.next) is not None and following.tag in ("sup", "sub"):
        node = following
        parts[node.tag] = parts.get(node.tag, "") + node.text()
    return node, scripts(before, parts.get("sup", ""), parts.get("sub", ""))


def _starts_another_value(node: LexborNode, last: str) -> bool:
    """Whether the next element is a box of its own, whose number or word must not run into this.

    Word processors cut one number into several elements too, but only to give each a typeface.
    """
    following = node.next
    if following is None or following.tag in ("-text", "sup", "sub"):
        return False
    if node.tag in _EMPHASIS or following.tag in _EMPHASIS or following.tag in BLOCKS:
        return False
    for attributes in (node.attributes, following.attributes):
        style = attributes.get("style") or ""
        if "lang" in attributes or (_TYPEFACE.search(style) and not _BOX.search(style)):
            return False
    first = following.text()[:1]
    return first in _LATIN and first.isdigit() == last.isdigit()
