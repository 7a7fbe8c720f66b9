"""The date that a page states for itself, as YYYY-MM-DD, or "" when in doubt."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chuisou.extract.dates import DAY, checked_date, read_date
from chuisou.extract.formats.html.layout import Layout, TextBlock

_IN_TEXT = re.compile(rf"(?<![\dA-Za-z/-]){DAY}(?=\D|$|\d\d:)")
_MAY_BE_DATE = re.compile(r"[-/.年－／](?<=\d{4}.) ?\d\d? ?[-/.月－／] ?\d.*")
_META_NAMES = frozenset(
    "article:published_time og:published_time og:release_date bytedance:published_time pubdate "
    "publishdate publish_date publish-date publishtime publish_time datepublished "
    "firstpublishedtime dc.date.issued dcterms.issued citation_publication_date".split()
)
_PUBLISHED = re.compile(
    r"(?i)(?:[发發][布佈表稿](?:[时時][间間]|日期|[于於])?|(?:添加|[录錄]入|上[传傳])(?:[时時][间間]|日期)|"
    r"(?:published|posted)(?: on)?)\W*$"
)
_OTHER_DATE = re.compile(
    r"(?i)今[天日]|[现現]在|[当當]前|today|©|copyright|截[止至]|有效|成立|注[册冊]|生[产產]|出[厂廠]|"
    r"[实實]施|交[货貨]|[开開][展幕始]|展[会會览覽]|[会會][议議]|活[动動]|[举舉][办辦]|[报報]名|申[请請]|"
    "推[荐薦]"
)
_RANGE = re.compile(r"日? ?(?:[-~～—–]+|至|到) ?\d")
_BYLINE_WORD = re.compile(
    r"(?i)[来來]源|作者|[编編][辑輯]|[浏瀏][览覽]|[点點][击擊]|[阅閱][读讀]|人[气氣]|"
    r"(?:author|source|views|hits|clicks?) ?[:：]"
)
_TRAIL = re.compile(r"(?i)(?:[首主] ?[页頁]|home) ?[-»>›/]")
_CLOCK = re.compile(r"日? ?\d\d?:\d\d(?![:\d]* ?[-~～—至])")
_SENTENCE = re.compile("[。；！？]|，.*，")
_LABEL = re.compile(".{0,5}(?:[:：]|[时時][间間]|日期)")
_MARKED = re.compile("(?i)pubdate|published")
_LONGEST_BYLINE = 120
_MOST_DATES = 40
_REACH = 5  # Blocks from a headline to its byline.
_SHORTEST_HEADLINE = 7


def published(
    tree: LexborHTMLParser,
    metas: list[dict[str, str | None]],
    text: str,
    layout: Layout,
    title: str,
) -> str:
    """`text` has a line for each block of the layout."""
    declared = map(read_date, _declared(tree, metas))
    return next(filter(None, declared), "") or _byline(text, layout, title)


def _declared(tree: LexborHTMLParser, metas: list[dict[str, str | None]]) -> Iterator[object]:
    named = {
        meta["content"]
        for meta in metas
        if (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower()
        in _META_NAMES
    }
    if len(days := set(map(read_date, named)) - {""}) == 1:  # Each entry of a list may have one.
        yield days.pop()
    marked = tree.css("script[type='application/ld+json'], time")
    scripts = [each.text() for each in marked if each.tag == "script"]
    if len(days := {read_date(day) for script in scripts for day in _linked_data(script)}) == 1:
        yield days.pop()
    if len(marked) > len(scripts):
        yield _article_time(tree)


def _linked_data(script: str) -> list[object]:
    """Only the outermost things: those within are reviews, comments or a list's entries."""
    try:
        data = json.loads(script, strict=False)
    except (ValueError, RecursionError):
        return []
    things = data.get("@graph", [data]) if isinstance(data, dict) else data
    return [
        thing["datePublished"]
        for thing in (things if isinstance(things, list) else ())
        if isinstance(thing, dict) and "datePublished" in thing
    ]


def _article_time(tree: LexborHTMLParser) -> str | None:
    articles = tree.css("article")[:_MOST_DATES]
    own = [each for each in articles if each.css_first("h1") and not each.css_first("h1 a")]
    times = own[0].css("time")[:_MOST_DATES] if len(own) == 1 else []
    marked = [each for each in times if _MARKED.search(str(each.attributes))]
    times = marked or [each for each in times if _stands_alone(each)]
    return times[0].attrs.get("datetime") or times[0].text() if len(times) == 1 else None


def _stands_alone(time: LexborNode) -> bool:
    """Not in a sentence, nor beside the link to another article."""
    holder = time.parent or time
    return holder.tag not in ("li", "a") and not _SENTENCE.search(holder.text(deep=False))


def _byline(text: str, layout: Layout, title: str) -> str:
    """The date under the headline, or else the only one that has a byline's words."""
    blocks, strays = layout.blocks, []
    dated = list(_dated_lines(text, blocks))
    headings = (
        {element.start for element in layout.elements if element.tag == "h1"} if dated else set()
    )
    for at, day, is_signed in dated:
        for i in range(at - 1, max(at - _REACH, 0) - 1, -1):
            if _repeats_title(blocks[i], title) or _heads_page(blocks, i, headings):
                # A short heading above a bare date is a column's, such as 新闻中心.
                if is_signed or len(blocks[i].text) >= _SHORTEST_HEADLINE:
                    return day
                break
            if _is_entry(blocks[i]):
                day = ""  # Another page's date, which casts doubt on any other stray.
                break
        if is_signed:
            strays.append("" if _is_entry(blocks[at]) else day)
    return strays[0] if len(strays) == 1 else ""


def _dated_lines(text: str, blocks: list[TextBlock]) -> Iterator[tuple[int, str, bool]]:
    """Each block that may be a byline, its date, and whether it has a byline's words."""
    at = position = 0
    for hint in islice(_MAY_BE_DATE.finditer(text), _MOST_DATES):
        at, position = at + text.count("\n", position, hint.start()), hint.start()
        line = blocks[at].text
        found = _IN_TEXT.search(line) if len(line) <= _LONGEST_BYLINE else None
        if not found or _SENTENCE.search(line) or blocks[at].linked > 0.6 * len(line):
            continue
        before, after = line[: found.start()], line[found.end() :]
        if not before and at and _LABEL.fullmatch(blocks[at - 1].text):
            before = blocks[at - 1].text
        is_labelled = bool(_PUBLISHED.search(before))
        if _RANGE.match(after) or (not is_labelled and _OTHER_DATE.search(before)):
            continue
        is_signed = is_labelled or bool(_BYLINE_WORD.search(line))
        is_bare = len(before) <= 1 and len(after) <= 2  # Brackets, and 日.
        if is_signed or is_bare or _CLOCK.match(after):
            yield at, checked_date(found), is_signed


def _heads_page(blocks: list[TextBlock], i: int, headings: set[int]) -> bool:
    if blocks[i].linked or blocks[i].text.endswith("公司"):
        return False
    follows_trail = i > 0 and bool(_TRAIL.search(blocks[i - 1].text, 0, 30))
    return i in headings or (follows_trail and _has_one_date(blocks, i))


def _has_one_date(blocks: list[TextBlock], i: int) -> bool:
    """In a list, another entry and its date would follow."""
    return sum(bool(_IN_TEXT.search(each.text, 0, 20)) for each in blocks[i : i + _REACH]) <= 1


def _is_entry(block: TextBlock) -> bool:
    """Another page's headline."""
    is_link = block.linked >= max(_SHORTEST_HEADLINE, 0.6 * len(block.text))
    return is_link and not _TRAIL.search(block.text, 0, 30)


def _repeats_title(block: TextBlock, title: str) -> bool:
    is_name = block.text.endswith("公司")  # Under which a banner may show today's date.
    return len(block.text) >= 4 and title.startswith(block.text) and not is_name
