"""Telling a page's own text from its menus, footers and lists of other pages.

The text runs from the page's heading, through its densest prose, to the first sign that the page
has turned to other things. Doubt is settled towards keeping: a lost specification cannot be
searched, while a stray line does little harm.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from chuisou.extract.formats.html.layout import Element, Layout, TextBlock

_SENTENCE = re.compile("[。，；！？]|[a-zа-я][,.] |[一-鿿],")
_NOTICE = re.compile(
    "版[权權]所有|ICP[备備证]|公网安备|[Cc]opyright|©|[Rr]ights [Rr]eserved|[当您].{0,5}位置[:：]"
    r"|^首 ?页 ?[>»/]|友情链接|^分享到|^\W?[上下]一[篇条个页][:：]"
)
_BYLINE = re.compile(
    r"\W*(?:(?:文章)?[来來]源|发[布表](?:时间|日期|于)|(?:更新|添加)?时间|(?:浏览|点击|阅读)(?:次数|[量数])?)[:：]"
    r"|\W*(?:(?:责任)?编辑|责编|.{0,2}声明)[:：]|本文来源"
    r"|20\d\d[-/.年]\d\d?[-/.月]\d\d?日? ?\d\d:\d\d"
)
# Each notice and byline has one of these, which are far quicker to rule out.
_MAY_BE_NOTICE = re.compile("[版I公C©Rr置首友享:：源]")
_ELSEWHERE = re.compile(
    r"\W*(?:[评評][论論]|(?:相[关關]|推[荐薦]|[热熱][门門点]|延伸|更多精彩)(?!参数|标准|型号|配件)|猜你|.{0,4}[也都还]在?看"
    r"|[责責]任?[编編]|[编編][辑輯]：|.{0,2}[声聲]明：|[网網]友[评評][论論]|参考(?:文献|资料))"
)
_MEASURE = re.compile(
    r"\d ?(?:[mcμ]?m|k?[gwnv]|[mk]pa|rpm|r/min|hz|hp|ml|bar|℃|毫米|千瓦|公斤|吨)(?![a-z])",
    re.IGNORECASE,
)
_TITLE_PARTS = re.compile(r"\s*[_|｜–—·【】]+\s*|\s+-\s+|-{2,}|-(?=[一-鿿])")
_HEADLINE = re.compile(
    r"(?i)(?!(?:产品(?:系列|分类|中心|展示)|联系(?:我们|方式)|contact us|products?(?: series)?)$)"
    r"(?!\W*\d+[、.)）年/-])(?=.*[^\W\d]{2})[^。；：:|>»]{3,60}"
)
_SHORTEST_ITEM, _FEWEST_ITEMS = 6, 5  # Menus have shorter entries.
_NOTICE_LENGTH = 200
_ARTICLE = 80  # With less prose than this, a page may be a list, whose links are its content.
_ENTRY_BLOCKS = 6
_BLOCK_COST = 4
_LINK_RUN = 3


class Role(Enum):
    BOILERPLATE = auto()
    PROSE = auto()
    LABEL = auto()
    DATA = auto()
    """A cell of a table of values."""
    MEASURE = auto()
    """A line with a quantity. Templates put specifications anywhere, even in sidebars."""
    LINK = auto()
    CARD = auto()
    """Part of a list entry that has a linked picture or a summary."""


BOILERPLATE, PROSE, LABEL, DATA, MEASURE, LINK, CARD = Role  # Quicker to reach than `Role.NAME`.
_VALUES = (DATA, MEASURE)


class MainText(NamedTuple):
    text: str = ""
    headline: str = ""
    items: tuple[str, ...] = ()
    """What the page lists, if it is a list of other pages."""


def main_text(layout: Layout, title: str) -> MainText:
    blocks = layout.blocks
    if not blocks:
        return MainText()
    roles = _roles(layout)
    worth = [0.0, *accumulate(map(_worth, blocks, roles))]

    def worth_of(element: Element) -> float:
        return worth[element.end] - worth[element.start]

    declared = _declared_article(layout, title)
    first, last = (declared.start, declared.end) if declared else (0, len(blocks))
    core = max(
        (each for each in layout.elements if first <= each.start and each.end <= last), key=worth_of
    )
    is_article = worth_of(core) >= _ARTICLE
    heading = _heading(layout, roles, title, core.end if is_article else len(blocks))
    start, end = 0, len(blocks)
    if is_article and heading is not None:
        start, end = min(heading, core.start), last if declared else _end(blocks, roles, core.end)
    unwanted = (BOILERPLATE, LINK) if is_article else (BOILERPLATE,)
    menus_end = heading or 0

    def is_wanted(i: int) -> bool:
        if roles[i] in unwanted or (i < menus_end and roles[i] is LINK):
            return False
        return start <= i < end or roles[i] in _VALUES

    chosen = list(filter(is_wanted, range(len(blocks))))
    text = "".join(("\t" if blocks[i].follows_cell else "\n") + blocks[i].text for i in chosen)[1:]
    listed = [blocks[i].text for i in chosen if roles[i] in (LINK, CARD) and blocks[i].linked]
    items = tuple(item for item in listed if len(item) >= _SHORTEST_ITEM)
    is_list = len(items) >= _FEWEST_ITEMS and sum(map(len, items)) > 0.6 * len(text)
    # A page that names one of its links in plain text is that entry's page, beside a sidebar.
    is_list = is_list and {blocks[i].text for i in chosen if not blocks[i].linked}.isdisjoint(items)
    return MainText(text, _headline(layout, roles, chosen), items if is_list else ())


def _headline(layout: Layout, roles: list[Role], chosen: list[int]) -> str:
    """What the page calls itself: its <h1>, or else the short line above its longest prose."""
    blocks = layout.blocks
    lines = {i for i in chosen if not blocks[i].linked and _HEADLINE.fullmatch(blocks[i].text)}
    marked = [
        (element.tag, element.start)
        for element in layout.elements
        if element.tag in ("h1", "h2", "h3")
    ]
    tag, first = min(((tag, i) for tag, i in marked if i in lines), default=("", None))
    prose = [i for i in chosen if roles[i] is PROSE]
    if tag != "h1" and prose:
        at = max(prose, key=lambda i: len(blocks[i].text))
        paragraphs = set(prose) - lines
        while at - 1 in paragraphs or (at - 1 in lines and at - 2 in paragraphs):  # A subheading.
            at -= 1
        first = next((i for i in range(at - 1, at - 5, -1) if i in lines), first)
    return "" if first is None else blocks[first].text


def _worth(block: TextBlock, role: Role) -> float:
    if role is BOILERPLATE:
        return 0
    if role in _VALUES:
        return len(block.text) / 2
    if role is PROSE:
        return len(block.text) - block.linked - _BLOCK_COST
    return -_BLOCK_COST - block.linked / 2


def _declared_article(layout: Layout, title: str) -> Element | None:
    """The <article> around the <h1> that the title repeats."""
    headings = (element.start for element in layout.elements if element.tag == "h1")
    own = [i for i in headings if title.startswith(layout.blocks[i].text)]
    articles = (element for element in layout.elements if element.tag == "article")
    return next((each for each in articles if own and each.start <= own[0] < each.end), None)


def _heading(layout: Layout, roles: list[Role], title: str, before: int) -> int | None:
    """The first block that repeats the page's own part of the title."""
    own, *others = [part for part in _TITLE_PARTS.split(title) if part] or [""]
    marked = {element.start for element in layout.elements if element.tag == "h1"}
    for i, block in enumerate(layout.blocks[:before]):
        is_plain = roles[i] in (PROSE, LABEL, *_VALUES) and not block.linked
        # A title of one part is often the company's name, which may stand anywhere.
        is_own = (others and block.text == own) or (i in marked and block.text not in others)
        if is_plain and is_own:
            return i
    return None


def _end(blocks: list[TextBlock], roles: list[Role], start: int) -> int:
    links = 0
    for i in range(start, len(blocks)):
        links = links + 1 if roles[i] is LINK else 0
        if links == _LINK_RUN or (len(blocks[i].text) < 80 and _ELSEWHERE.match(blocks[i].text)):
            return i
    return len(blocks)


def _is_notice(text: str) -> bool:
    sentence, _, rest = text.partition("。")
    return bool((len(text) < 60 and not rest and _BYLINE.match(text)) or _NOTICE.search(sentence))


def _own_role(block: TextBlock) -> Role:
    text = block.text
    if len(text) < _NOTICE_LENGTH and _MAY_BE_NOTICE.search(text) and _is_notice(text):
        return BOILERPLATE
    if block.linked > 0.6 * len(text):
        return LINK
    if _SENTENCE.search(text):
        return PROSE
    return MEASURE if not block.linked and _MEASURE.search(text) else LABEL


def _roles(layout: Layout) -> list[Role]:
    blocks, elements = layout.blocks, layout.elements
    roles = list(map(_own_role, blocks))
    lengths = (len(p.text) if r is PROSE else 0 for p, r in zip(blocks, roles, strict=True))
    prose = [0, *accumulate(lengths)]

    def assign(role: Role, chosen: Iterable[Element]) -> None:
        done = len(blocks)  # Backwards, outer elements come first, so each block is visited once.
        for element in reversed(list(chosen)):
            for i in range(element.start, min(element.end, done)):
                if roles[i] not in (BOILERPLATE, MEASURE):
                    roles[i] = role
            done = min(done, element.start)

    def is_minor(element: Element) -> bool:
        # A wrapper named `has-sidebar` is no sidebar: what holds most of the prose is content.
        within = prose[element.end] - prose[element.start]
        return element.end - element.start < len(blocks) and within < max(0.6 * prose[-1], _ARTICLE)

    def is_card(element: Element) -> bool:
        if element.end - element.start > _ENTRY_BLOCKS or not is_minor(element):
            return False
        if not headings.isdisjoint(range(element.start, element.end)):
            return False
        entry = roles[element.start : element.end]
        is_teaser = element.tag == "li" and LINK in entry and PROSE in entry
        return is_teaser or (element.pictures == 1 and (LINK in entry or PROSE not in entry))

    def is_data_row(element: Element) -> bool:
        row = blocks[element.start : element.end]
        return len(row) > 1 and not row[0].linked and all(cell.follows_cell for cell in row[1:])

    headings = {element.start for element in elements if element.tag == "h1"}
    assign(CARD, [b for b in elements if (b.pictures == 1 or b.tag == "li") and is_card(b)])
    assign(DATA, [element for element in elements if element.tag == "tr" and is_data_row(element)])
    assign(BOILERPLATE, [b for b in elements if b.is_boilerplate and is_minor(b)])
    return roles
