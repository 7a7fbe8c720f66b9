"""One walk over an HTML tree, which flattens it to text blocks and the elements that hold them."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

_UNSEEN = frozenset(
    "script style noscript template svg canvas select textarea button object video audio head "
    "title link iframe noframes noembed rt rp -comment nav footer".split()
)
_CELLS = frozenset(("td", "th"))
BLOCKS = _CELLS | frozenset(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure form h1 h2 h3 h4 h5 h6 header hr legend li main marquee menu ol "
    "p pre section summary table tr ul".split()
)
_BOILERPLATE_TAGS = frozenset(("aside", "menu"))
_BOILERPLATE_NAMES = re.compile(
    r"(?<![a-z])(?:(?:main|top|sub|left|side|site)?(?:nav|menu)(?:bar|box|list|igation)?|"
    r"foot(?:er)?|bottom|side(?:bar)?|topbar|(?:bread)?crumbs?|copyright|comments?|share|"
    r"related|recommend|friend(?:links?)?|pagination|login|qrcode|kefu)(?![a-z])"
)
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])")


@dataclass(slots=True)
class TextBlock:
    """A paragraph, heading, list item or table cell."""

    text: str
    linked: int
    """How many of its characters are link text."""
    follows_cell: bool


@dataclass(slots=True)
class Element:
    """An element that holds `blocks[start:end]`."""

    start: int
    end: int
    tag: str
    is_boilerplate: bool
    """Named as a menu, footer or the like."""
    pictures: int
    """How many linked pictures it holds."""


@dataclass(slots=True)
class Layout:
    blocks: list[TextBlock] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    """Each after the elements that it holds."""
    margins: list[LexborNode] = field(default_factory=list)
    """The <nav> and <footer> elements, which are not laid out."""


@lru_cache(maxsize=4096)
def _is_boilerplate(tag: str, *names: str | None) -> bool:
    words = _WORD_START.sub(" ", " ".join(filter(None, names))).lower()
    return tag in _BOILERPLATE_TAGS or (tag != "body" and bool(_BOILERPLATE_NAMES.search(words)))


def lay_out(body: LexborNode) -> Layout:
    layout = Layout()
    blocks, elements = layout.blocks, layout.elements
    run: list[str] = []
    linked = open_links = pictures = 0
    follows_cell = False

    def end_block() -> None:
        nonlocal linked, follows_cell
        text = " ".join("".join(run).split())
        if text:
            blocks.append(TextBlock(text, linked and min(linked, len(text)), follows_cell))
            follows_cell = False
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
                    get = node.attributes.get
                    boilerplate = _is_boilerplate(tag, get("class"), get("id"), get("role"))
                    elements.append(
                        Element(start, len(blocks), tag, boilerplate, pictures - pictures_before)
                    )
                if tag in _CELLS:
                    follows_cell = follows_cell or len(blocks) == start + 1
                elif tag == "tr":
                    follows_cell = False
            elif tag == "link":
                open_links -= 1
                if run and run[-1][-1:].isascii():  # <a>40Cr</a><a>42CrMo</a>
                    run.append(" ")
            if not open_elements:
                return layout
        elif node.is_text_node:
            if run or not node.is_empty_text_node:
                run.append(text := node.text_content or "")
                if open_links:
                    linked += len(text.strip())
        elif (tag := node.tag or "") not in _UNSEEN:
            if tag in BLOCKS:
                if run:
                    end_block()
            elif tag == "a" and (node.attrs.get("href") or "#")[0] != "#":
                tag = "link"
                open_links += 1
            elif tag == "img" and open_links:
                pictures += 1
            if (child := node.first_child) is not None or not open_elements:
                open_elements.append((node, tag, len(blocks), pictures))
                node = child
                continue
            open_links -= tag == "link"
        elif tag in ("nav", "footer"):
            layout.margins.append(node)
        node = node.next
