"""Title, main text, links and robots directives of an HTML page."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from chuisou.extract.dates import published
from chuisou.extract.directives import ROBOT_NAME, robots_directives
from chuisou.extract.document import Document, NotReadable, one_line, visible
from chuisou.extract.encoding import decode_page
from chuisou.extract.formats.html.layout import Layout, lay_out
from chuisou.extract.formats.html.links import find_links
from chuisou.extract.formats.html.main_text import main_text
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import html_imprint
from chuisou.reasons import Reason

DEEPEST_NESTING = 10_000

_THIN_TEXT = 200
_ASKS_FOR_LOGIN = re.compile("请先?登[录陆]|登[录陆]后|(?:log|sign) ?in to", re.IGNORECASE)
_ASKS_FOR_CAPTCHA = re.compile(
    "(?:人机|安全|滑[块动])验证|输入验证码|captcha|you are (?:a )?human", re.IGNORECASE
)
_ASKS_FOR_SCRIPTS = re.compile(
    "(?:启用|开启|enable|requires?) ?javascript|加载中|正在加载|loading[.…]", re.IGNORECASE
)
# Tags that need no closing are left out.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:a|area|br|col|dd|dt|hr|img|input|li|link|meta|option|p|t[dhr])[\s/>])([a-z][a-z\d]*)"
)


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    encoding, markup = decode_page(body, content_type, url)
    _check_nesting(markup)
    tree = LexborHTMLParser(markup)
    metas = [meta.attributes for meta in tree.css("meta[content]")]
    directives = directives | robots_directives(
        meta["content"] or ""
        for meta in metas
        if (meta.get("name") or "").lower() in ("robots", ROBOT_NAME)
    )
    heading = tree.css_first("title:not(svg title)") or tree.css_first("h1")
    title = one_line(heading.text()) if heading else ""
    layout = lay_out(tree.body) if tree.body else Layout()
    main = main_text(layout, title)
    all_text = "\n".join([block.text for block in layout.blocks])
    text = visible(main.text)
    return Document(
        title=title,
        text=text,
        headline=one_line(main.headline),
        items=tuple(map(visible, main.items)),
        links=() if "nofollow" in directives else find_links(tree, metas, url, encoding),
        noindex="noindex" in directives,
        garbled=is_garbled(title + text, encoding) or is_garbled(text, encoding),
        obstacle=_obstacle(tree, title + text) if len(text) < _THIN_TEXT else "",
        imprint=html_imprint(tree, metas, all_text, layout.margins),
        published=published(tree, metas, all_text, layout, title),
    )


def _obstacle(tree: LexborHTMLParser, shown: str) -> str:
    if tree.css_first("input[type=password]") or _ASKS_FOR_LOGIN.search(shown):
        return Reason.NEEDS_LOGIN
    if _ASKS_FOR_CAPTCHA.search(shown) or tree.css_first("[class*=captcha], [id*=captcha]"):
        return Reason.NEEDS_CAPTCHA
    is_shell = len(shown) < _THIN_TEXT / 2 and not tree.css_first("body p, a[href], frame, iframe")
    shown += "".join(notice.text() for notice in tree.css("noscript"))
    if (is_shell or _ASKS_FOR_SCRIPTS.search(shown)) and tree.css_first("script"):
        return Reason.NEEDS_JAVASCRIPT
    return ""


def _check_nesting(markup: str) -> None:
    """Parsing takes time in the square of the depth, so a bottomless page would stall a crawl."""
    tags = markup.count("<")
    if tags <= DEEPEST_NESTING or tags - markup.count("</") <= DEEPEST_NESTING:
        return
    unclosed: Counter[str] = Counter()
    depth = 0
    for closes, name in _NESTING_TAG.findall(markup.lower()):
        change = -(unclosed[name] > 0) if closes else 1
        unclosed[name] += change
        depth += change
        if depth > DEEPEST_NESTING:
            raise NotReadable(Reason.TOO_DEEP, f"over {DEEPEST_NESTING:,} levels of HTML")
