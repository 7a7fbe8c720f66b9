"""What a page says that it is: its headline, what it lists, and its kind."""

import re
from collections import Counter
from itertools import filterfalse, islice
from urllib.parse import unquote

from chuisou.extract.document import Kind
from chuisou.extract.formats.html import lines
from chuisou.extract.formats.html.layout import Layout
from chuisou.extract.formats.html.main_text import (
    BOILERPLATE,
    CARD,
    DATA,
    LINK,
    MEASURE,
    PROSE,
    MainText,
)
from chuisou.extract.headings import is_firm

_HEADLINE = re.compile(
    r"(?i)(?!(?:产品(?:系列|分类|中心|展示)|联系(?:我们|方式)|contact us|products?(?: series)?)$)"
    r"(?!\W*\d+[、.)）年/-])(?=.*[^\W\d]{2})[^。；：:|>»]{3,60}"
)
_SHORTEST_ITEM, _FEWEST_ITEMS = 6, 5  # Menus have shorter entries.
_SECTIONS = {
    Kind.ABOUT: re.compile(
        r"(?i)[关關][于於]|(?:公司|企[业業]|[厂廠])(?:[简簡]介|介[绍紹]|概[况況]|文化)|[联聯][系絡繫]|"
        r"[荣榮][誉譽]|[资資][质質]|招聘|人才|留言|[销銷]售[网網]|about|contact|compan|honou?r|job|career"
    ),
    Kind.NEWS: re.compile(
        r"(?i)新[闻聞]|[资資][讯訊]|[动動][态態]|知[识識]|文章|news|article|blog"
    ),
    Kind.PRODUCT: re.compile(
        r"(?i)[产產]品|[设設][备備]|系列|prod|goods|chanpin|(?<![a-z])pro(?![a-z])"
    ),
}
_MODEL = re.compile(r"[A-Za-z]-?\d|\d-?[A-Za-z]|\d型")
_HOME = re.compile(r"(?i)https?://[^/]+/(?:(?:index|default)\.\w+)?")
_SAVED_HOME = re.compile(r"(?i)/(?:index|default)\.\w+")
_FEWEST_VALUES = 4


def headline(layout: Layout, main: MainText) -> str:
    """The line that the title repeats, an <h1>, the line above its prose, or its last crumb."""
    blocks, roles = layout.blocks, main.roles
    if main.heading is not None and not is_firm(blocks[main.heading].text):
        return blocks[main.heading].text
    short = {i for i in main.chosen if not blocks[i].linked and _HEADLINE.fullmatch(blocks[i].text)}
    marked = [(each.tag, each.start) for each in layout.elements if each.tag in ("h1", "h2", "h3")]
    tag, first = min(((tag, i) for tag, i in marked if i in short), default=("", None))
    prose = [i for i in main.chosen if roles[i] is PROSE]
    if tag != "h1" and prose:
        at = max(prose, key=lambda i: len(blocks[i].text))
        paragraphs = set(prose) - short
        while at - 1 in paragraphs or (at - 1 in short and at - 2 in paragraphs):  # A subheading.
            at -= 1
        first = next((i for i in range(at - 1, at - 5, -1) if i in short), first)
    if first is not None and not is_firm(blocks[first].text):
        return blocks[first].text
    *above, last = lines.BETWEEN_CRUMBS.split(_breadcrumb(layout, main).rstrip(" >»›→-/"))
    return last if above else ""


def listed_items(layout: Layout, main: MainText, text: str) -> tuple[str, ...]:
    """Empty unless the page is a list of other pages."""
    blocks, roles = layout.blocks, main.roles
    listed = [blocks[i].text for i in main.chosen if roles[i] in (LINK, CARD) and blocks[i].linked]
    items = tuple(item for item in listed if len(item) >= _SHORTEST_ITEM)
    if len(items) < _FEWEST_ITEMS or sum(map(len, items)) <= 0.6 * len(text):
        return ()
    # A page that names one of its links in plain text is that entry's page, beside a sidebar.
    plain = {blocks[i].text for i in main.chosen if not blocks[i].linked}
    return items if plain.isdisjoint(items) else ()


def kind_of(
    layout: Layout, main: MainText, url: str, site: str, heading: str, published: str
) -> Kind:
    """Its shape and the section that it lies in each have a vote."""
    if _HOME.fullmatch(url):
        return Kind.ABOUT
    blocks, roles = layout.blocks, main.roles
    texts = [(roles[i], blocks[i].text) for i in main.chosen]
    size = sum(len(text) for _, text in texts)
    prose = sum(len(text) for role, text in texts if role is PROSE)
    entries = [len(text) for role, text in texts if role is LINK or role is CARD]
    data = (text for role, text in texts if role is DATA or role is MEASURE)
    values = len(list(islice(filterfalse(lines.is_contact, data), _FEWEST_VALUES)))
    is_one_thing = values >= _FEWEST_VALUES or _MODEL.search(heading)
    if _SAVED_HOME.fullmatch(url.removeprefix(site)) and not is_one_thing:
        return Kind.ABOUT
    votes: Counter[Kind] = Counter()
    votes[Kind.PRODUCT] = 2 * (values >= _FEWEST_VALUES) + bool(_MODEL.search(heading))
    votes[Kind.NEWS] = bool(published) + (prose > 0.8 * size and len(heading) > 12)
    votes[Kind.ABOUT] = 3 * bool(len(heading) < 12 and _SECTIONS[Kind.ABOUT].search(heading))
    for sign, weight in ((_breadcrumb(layout, main).removesuffix(heading), 3), (_path(url), 2)):
        if found := [kind for kind, words in _SECTIONS.items() if words.search(sign)]:
            votes[found[0]] += weight
    if len(entries) >= _FEWEST_ITEMS and 2 * sum(entries) > size and not is_one_thing:
        return Kind.ABOUT if votes.most_common(1)[0][0] is Kind.ABOUT else Kind.LIST
    ((kind, count),) = votes.most_common(1)
    return kind if count else Kind.OTHER


def _breadcrumb(layout: Layout, main: MainText) -> str:
    signposts = (
        each.text
        for each, role in zip(layout.blocks, main.roles, strict=True)
        if role is BOILERPLATE and each.linked
    )
    return next(filter(lines.is_breadcrumb, signposts), "")


def _path(url: str) -> str:
    """Of a file, only the last folder is part of its site."""
    parts = url.split("/")
    return unquote("/".join(parts[-2:] if url.startswith("file:") else parts[3:]))
