"""The date that a page states for itself, as YYYY-MM-DD, or "" when in doubt."""

import json
import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from chuisou.extract.layout import Layout, Piece

EARLIEST = date(1990, 1, 1)

_DAY = r"(\d{4}) ?[-/.年－／] ?(\d\d?) ?[-/.月－／] ?(\d\d?)"
_VALUE = re.compile(rf"\s*(?:{_DAY}(?!\d)|(\d{{4}})(\d\d)(\d\d)(?:$|[T ]))")
_IN_TEXT = re.compile(rf"(?<![\dA-Za-z/-]){_DAY}(?=\D|$|\d\d:)")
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
    r"[实實]施|交[货貨]|[开開][展幕始]|展[会會览覽]|[会會][议議]|活[动動]|[举舉][办辦]|[报報]名|申[请請]"
)
_RANGE = re.compile(r"日? ?(?:[-~～—–]+|至|到) ?\d")
_BYLINE_WORD = re.compile(
    "[来來]源|作者|[编編][辑輯]|[浏瀏][览覽]|[点點][击擊]|[阅閱][读讀]|人[气氣]"
)
_CLOCK = re.compile(r"日? ?\d\d?:\d\d(?![:\d]* ?[-~～—至])")
_SENTENCE = re.compile("[。；！？]|，.*，")
_LONGEST_BYLINE = 120
_MOST_DATES = 40
_REACH = 5  # Pieces from a headline to its byline.
_LINKED_HEADLINE = 8


def read_date(value: object) -> str:
    found = _VALUE.match(str(value)) if isinstance(value, str | int) else None
    return _checked(found) if found else ""


def _checked(found: re.Match[str]) -> str:
    try:
        day = date(*map(int, filter(None, found.groups())))
    except ValueError:
        return ""
    # Tomorrow may have begun where the site is.
    return day.isoformat() if EARLIEST <= day <= date.today() + timedelta(1) else ""


def published(
    tree: LexborHTMLParser,
    markup: str,
    metas: list[dict[str, str | None]],
    text: str,
    layout: Layout,
    title: str,
) -> str:
    """`text` has a line for each piece of the layout."""
    declared = map(read_date, _declared(tree, markup, metas))
    return next(filter(None, declared), "") or _byline(text, layout, title)


def _declared(
    tree: LexborHTMLParser, markup: str, metas: list[dict[str, str | None]]
) -> Iterator[object]:
    named = {
        meta["content"]
        for meta in metas
        if (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower()
        in _META_NAMES
    }
    if len(days := set(map(read_date, named)) - {""}) == 1:  # Each entry of a list may have one.
        yield days.pop()
    if "datePublished" in markup:
        scripts = tree.css("script[type='application/ld+json']")
        stated = {read_date(day) for script in scripts for day in _linked_data(script.text())}
        if len(stated) == 1:
            yield stated.pop()
    if "</time>" in markup:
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
    headings = tree.css("h1")
    articles = tree.css("article")[:_MOST_DATES]
    if len(articles) > 1:  # A list, unless one alone has the page's heading.
        articles = [each for each in articles if each.css_first("h1")]
    if len(articles) != 1 or not headings or articles[0].css_first("h1 a"):
        return None
    times = articles[0].css("time")
    marked = [
        each
        for each in times
        if "pubdate" in each.attrs or "published" in str(each.attributes).lower()
    ]
    if len(own := marked or times) != 1 or (
        own[0].parent
        and own[0].parent.tag in ("li", "p")
        and not marked
        and len(own[0].parent.text()) > 40
    ):
        return None
    return own[0].attrs.get("datetime") or own[0].text()


def _byline(text: str, layout: Layout, title: str) -> str:
    pieces = layout.pieces
    signed: list[str] = []
    at = position = 0
    headings: set[int] | None = None
    for hint in islice(_MAY_BE_DATE.finditer(text), _MOST_DATES):
        at, position = at + text.count("\n", position, hint.start()), hint.start()
        line = pieces[at].text
        found = _IN_TEXT.search(line) if len(line) <= _LONGEST_BYLINE else None
        if not found or _SENTENCE.search(line) or pieces[at].linked > 0.6 * len(line):
            continue
        before, after = line[: found.start()], line[found.end() :]
        if not before and at and len(pieces[at - 1].text) < 8:  # Its label, in another cell.
            before = (
                pieces[at - 1].text if pieces[at - 1].text.endswith(("：", ":", "间", "期")) else ""
            )
        is_labelled = bool(_PUBLISHED.search(before))
        if _RANGE.match(after) or (not is_labelled and _OTHER_DATE.search(before)):
            continue
        is_signed = is_labelled or bool(_BYLINE_WORD.search(line))
        if not (is_signed or _CLOCK.match(after) or len(line) - len(found[0]) <= 3 > len(before)):
            continue
        if headings is None:
            headings = {block.start for block in layout.blocks if block.tag == "h1"}
        for i in range(at - 1, max(at - 1 - _REACH, -1), -1):
            if _is_entry(pieces[i]) and not _repeats_title(pieces[i], title):
                break
            if i in headings or _repeats_title(pieces[i], title):
                # A short heading above a bare date is a column's, such as 新闻中心.
                if is_signed or (len(pieces[i].text) > 6 and "星期" not in after):
                    return _checked(found)
                break
        else:
            if is_signed and not _is_entry(pieces[at]):
                signed.append(_checked(found))
            continue
        if is_signed:
            signed.append("")  # An entry's date, which casts doubt on any other.
    return signed[0] if len(signed) == 1 else ""


def _is_entry(piece: Piece) -> bool:
    """Another page's headline. A trail of links to the home page is not one."""
    return piece.linked >= max(_LINKED_HEADLINE, 0.6 * len(piece.text)) and ">" not in piece.text


def _repeats_title(piece: Piece, title: str) -> bool:
    is_name = piece.text.endswith("公司")  # Under which a banner may show today's date.
    return len(piece.text) >= 4 and title.startswith(piece.text) and not is_name
