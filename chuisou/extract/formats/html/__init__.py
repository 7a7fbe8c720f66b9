"""Title, main text, links and robots directives of an HTML page."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from chuisou.extract.blocks import Block, Paragraph, pack, text_of
from chuisou.extract.directives import ROBOT_NAME, robots_directives
from chuisou.extract.document import Document, NotReadable, one_line
from chuisou.extract.encoding import decode_page
from chuisou.extract.formats.html import subject
from chuisou.extract.formats.html.dates import published
from chuisou.extract.formats.html.gaps import find_gaps
from chuisou.extract.formats.html.hidden import without_hidden
from chuisou.extract.formats.html.layout import Layout, lay_out
from chuisou.extract.formats.html.lines import is_signpost
from chuisou.extract.formats.html.links import find_links, scripted_targets
from chuisou.extract.formats.html.main_text import DATA, MainText, main_text
from chuisou.extract.garbled import is_garbled
from chuisou.extract.headings import own_heading
from chuisou.extract.imprint import html_imprint
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.urls import host_of, site_of

DEEPEST_NESTING = 10_000

_THIN_TEXT = 200
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_CLIMB = re.compile(r"""=["']?((?:\.\./)+)""")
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
    links = () if "nofollow" in directives else find_links(tree, metas, url, encoding)
    # Only now, since a menu that drops down has links to follow.
    layout = lay_out(without_hidden(tree.body)) if tree.body else Layout()
    main = main_text(layout, title)
    blocks = list(_blocks(layout, main))
    text, all_text = text_of(blocks), "\n".join([block.text for block in layout.blocks])
    headline = one_line(subject.headline(layout, main))
    date = published(tree, metas, all_text, layout, title)
    spans = [(element.start, element.end) for element in layout.elements]
    linked = {i for i, block in enumerate(layout.blocks) if block.is_link}
    site = site_of(host_of(url)) or _saved_site(markup, url)
    gaps, scripts = find_gaps(tree, all_text)
    obstacle = _obstacle(tree, title + text, gaps) if len(text) < _THIN_TEXT else ""
    return Document(
        title=title,
        text=text,
        packed_blocks=pack(blocks),
        headline=headline,
        kind=subject.kind_of(layout, main, url, site, own_heading(title, headline), date),
        site=site,
        items=subject.listed_items(layout, main, text),
        links=links,
        noindex="noindex" in directives,
        garbled=is_garbled(title + text, encoding) or is_garbled(text, encoding),
        obstacle=obstacle,
        imprint=html_imprint(tree, metas, all_text, spans, linked),
        published=date,
        gaps=() if obstacle == Reason.REDIRECT else gaps,
        scripts=scripts,
    )


def _blocks(layout: Layout, main: MainText) -> Iterator[Block]:
    """With those that were set aside, unless they are links, whose text is their target's."""
    chosen, grids = set(main.chosen), {grid.start: grid for grid in layout.grids}
    headings = {each.start for each in layout.elements if each.tag in _HEADINGS}
    done = 0
    for i, block in enumerate(layout.blocks):
        if i < done:
            continue
        if i in grids and main.roles[i] is DATA:
            done = grids[i].end
            yield grids[i].table
        elif i in chosen or not (block.is_link or (block.linked and is_signpost(block.text))):
            yield Paragraph(block.text, i in headings, i not in chosen, block.is_link)


def _saved_site(markup: str, url: str) -> str:
    """The folder that a saved page's relative links climb to."""
    climbs = Counter(map(len, _CLIMB.findall(markup)))
    depth = max((length for length, count in climbs.items() if count > 1), default=0) // len("../")
    return url.rsplit("/", depth + 1)[0]


def _obstacle(tree: LexborHTMLParser, shown: str, gaps: tuple[str, ...]) -> str:
    if tree.css_first("input[type=password]") or _ASKS_FOR_LOGIN.search(shown):
        return Reason.NEEDS_LOGIN
    if _ASKS_FOR_CAPTCHA.search(shown) or tree.css_first("[class*=captcha], [id*=captcha]"):
        return Reason.NEEDS_CAPTCHA
    is_shell = len(shown) < _THIN_TEXT / 2 and not tree.css_first("body p, a[href], frame, iframe")
    shown += "".join(notice.text() for notice in tree.css("noscript"))
    if (is_shell or _ASKS_FOR_SCRIPTS.search(shown)) and tree.css_first("script"):
        may_fill = tree.css_first("script[src]") or {*gaps} - {"script", "placeholder"}
        only_forwards = not may_fill and scripted_targets(tree)
        return Reason.REDIRECT if only_forwards else Reason.NEEDS_JAVASCRIPT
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
            raise NotReadable(Reason.TOO_DEEP, english("html_is_too_deep", most=DEEPEST_NESTING))
