"""The lines of a page that may say who runs its site or sells its goods.

An imprint has the lines with contact details or a copyright notice, the headings above them, and
the first lines that are a firm's name. Believing them is left to `contacts`.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from chuisou.extract.document import one_line

LONGEST_IMPRINT = 2400
LONGEST_LINE = 300
SITE_NAME = "og:site_name "
OPEN, CLOSE = "{", "}"
"""Lines of their own, around lines that share an element of the page."""
GAP = "…"
"""A line that stands for those left out of a long imprint."""

Span: TypeAlias = tuple[int, int]
"""An element, as its first line and the one after its last."""

_MOST_LINKS = 6
_MOST_FIRMS = 4
_LONGEST_CAPTION = 8
_MOST_DETAILS = 120
_HEADING_REACH = 4  # Lines such as 联系人 may stand between a firm's name and its numbers.
# Each branch starts with a literal, which lets the engine skip ahead by a set of characters.
_CUE = re.compile(
    "话|話|址|箱|@|©|版[权權]|手 ?[机機]|座[机機]|总机|總機|热线|熱線|专线|專線|"
    r"传 ?真|傳 ?真|邮 ?件|郵|电邮|号(?<=\d号)|號(?<=\d號)|"
    "名[称稱]|支持|ICP|ＩＣＰ|Copy[rR]|COPYR|T[eE][lL]|Ｔ|Phone|PHONE|Mob|Fax|FAX|Add|ADD|"
    r"E-?[mM][aA]|Mail|e-?mail|400-|＠|\+86|0\d{1,3}[) -]{1,2}\d{3,4}[ -]?\d{4}|"
    r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}"
)
_LABEL = (
    "(?:[电電] ?[话話]|手 ?[机機]|[座总總][机機]|[热熱专專][线線]|[传傳] ?真|"
    "[邮郵信] ?箱|[邮郵] ?件|[电電][邮郵]|"
    "[地厂廠] ?址|(?:公司|企[业業]|[单單]位)名[称稱]|技[术術]支持|版[权權]所有|"
    "(?<![a-z])(?:tel(?:ephone)?|ＴＥＬ|phone|mob(?:ile)?|fax|e?-?mail|add(?:ress)?))"
    r"(?:[号號][码碼]?)?(?: ?[(（][^()（）]{1,10}[)）])?"
)
_BARE_LABEL = re.compile(rf"(?i)(?!.+(?:公司|[厂廠] ?版))[^:：©]{{0,8}}{_LABEL}[ .:：︰]*")
STREET_ADDRESS = (
    r"^[\W\d]{0,9}[一-鿿]{2,9}[市县縣][一-鿿\d]{1,20}[路街道段巷弄]\d[\d-]{0,6}[号號][^，。]{0,12}$"
)
"""A line that needs no label to be an address."""
_BARE_PHONE = (
    r"^\D{0,16}(?:(?<=\+)86[\d ()-]{10,16}|[48]00[ -][\d -]{7,9}|"
    r"0\d{1,3}[) -]{1,2}\d{3,4}[ -]?\d{4}|"
    r"1[3-9]\d[ -]?\d{4}[ -]?\d{4})(?!\d)(?:\D{0,12}$|[ /、])"
)
_NOTICE = re.compile("©|copyright|版[权權] ?[所归歸属屬]", re.IGNORECASE)
_LABELLED = re.compile(rf"(?i)\D{{0,8}}{_LABEL} ?[:：]|.*©")
_EVIDENCE = re.compile(
    rf"(?i){_LABEL}(?:[ .】\]]*[:：︰] ?\S|[ .】\]]*[(（+＋]?\d)|^\W*[地厂廠] ?址 \S|"
    rf"{_NOTICE.pattern}|(?:ICP|ＩＣＰ) ?[备備证證]|\w[@＠][\w-]+[.．]\w|{_BARE_PHONE}|"
    + STREET_ADDRESS
)
_FIRM_CUE = re.compile("公司|集[团團]|厂|廠|Ltd|LTD|店|商[:：]|家[:：]")
_FIRM = re.compile(
    r"(?i)[^，。；！？]{2,70}(?:公司|集[团團]|[厂廠]|ltd\.?|[舰艦营營卖賣]店)"
    r"(?: ?[(（].{1,8}[)）])?[:：]?|.{0,3}(?:[商家]|店[铺鋪])[:：][^，。；！？]{2,40}"
)
_HEADING = re.compile(r"(?=.*[^\W\d]).{2,80}")
_COUNTER = re.compile(r"(?:[总總]?[访訪][问問]|[浏瀏][览覽])(?:量|人?次?[数數]?) ?[:：] ?\d+")


class _Lines(NamedTuple):
    """A page's text, by the numbers of its lines."""

    text: str
    starts: list[int]

    def number_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def line(self, number: int) -> str:
        """Empty if it is too long to be part of an imprint."""
        if not 0 <= number < len(self.starts) - 1:
            return ""
        start, end = self.starts[number], self.starts[number + 1] - 1
        return self.text[start:end] if end - start <= LONGEST_LINE else ""

    def with_cue(self, cue: re.Pattern[str]) -> Iterator[int]:
        at = 0
        while found := cue.search(self.text, at):
            yield (number := self.number_at(found.start()))
            at = self.starts[number + 1]


def text_imprint(text: str, url: str) -> str:
    """A file or a bare id belongs to no site, and so has none."""
    return _joined(_lines(text, (), ())) if url.startswith(("http://", "https://")) else ""


def html_imprint(
    tree: LexborHTMLParser,
    metas: list[dict[str, str | None]],
    text: str,
    elements: Sequence[Span],
    links: Collection[int],
) -> str:
    """`text` has a line for each block of the page, and `links` are the lines that are links.

    Each of the `elements` comes after those that it holds.
    """
    lines = [
        SITE_NAME + one_line(meta["content"] or "", 80)
        for meta in metas
        if meta.get("property") == "og:site_name"
    ]
    lines += _lines(text, elements, links)
    anchors = tree.css("a:is([href^='tel:'], [href^='mailto:'])")[-_MOST_LINKS:]
    lines += dict.fromkeys(_link_line(a.attrs.get("href") or "", a.text()[:200]) for a in anchors)
    return _joined(lines)


@lru_cache(maxsize=256)
def _link_line(href: str, anchor: str) -> str:
    return f"<{one_line(unquote(href).partition('?')[0], 80)}> {one_line(anchor, 40)}".strip()


def _lines(text: str, elements: Sequence[Span], links: Collection[int]) -> Iterator[str]:
    page = _Lines(text, list(accumulate((len(it) + 1 for it in text.split("\n")), initial=0)))
    details = dict(_details(page))
    named = (number for number in page.with_cue(_FIRM_CUE) if _firm(page.line(number)))
    firms = list(islice(named, _MOST_FIRMS))
    if not (details or firms):
        return
    if len(details) > _MOST_DETAILS:
        numbers = list(details)
        third = _MOST_DETAILS // 3
        details = {number: details[number] for number in numbers[:third] + numbers[-2 * third :]}
        details[numbers[third]] = GAP
    ends = [end for _, end in elements]

    def above(number: int, reach: int) -> Iterator[tuple[int, str]]:
        """The lines just above, unless they are the tail of another part of the page."""
        top = max(number - _HEADING_REACH, 0)
        for at in range(number - 1, max(number - reach, 0) - 1, -1):
            closed = elements[bisect_left(ends, at + 1) : bisect_right(ends, at + 1)]
            if at in details or any(start < top for start, _ in closed):
                return
            yield at, _firm(page.line(at)) or _heading(page.line(at), at in links)

    kept = {}
    for number in firms:  # Each is a group, as it heads nothing far below.
        caption = [line for _, line in above(number, 1) if 0 < len(line) <= _LONGEST_CAPTION]
        kept[number] = "\n".join([OPEN, *caption, _firm(page.line(number)), CLOSE])
    for number, line in details.items():
        kept.update(above(number, 0 if _NOTICE.search(line) else _HEADING_REACH))
    kept = {number: line for number, line in sorted((kept | details).items()) if line}
    groups = _groups(list(kept), [number for number in kept if number in details], elements)
    opening, closing = (Counter(group[side] for group in groups) for side in (0, 1))
    for index, line in enumerate(kept.values()):
        yield from (*[OPEN] * opening[index], line, *[CLOSE] * closing[index + 1])


def _details(page: _Lines) -> Iterator[tuple[int, str]]:
    """A value on the line below its label is joined to it, which leaves its own line empty."""
    last_label = last_value = -2
    for number in page.with_cue(_CUE):
        line, is_label = _judged(page.line(number))
        if number == last_value or not line:
            continue
        if not is_label:
            yield number, line
            continue
        # In a row of column headings, the next cell is not the value.
        follows_label, last_label = number == last_label + 1, number
        value = one_line(page.line(number + 1))
        if value and not (follows_label or _BARE_LABEL.fullmatch(value) or _LABELLED.match(value)):
            last_value = number + 1
            yield number, f"{line.rstrip(' :：︰')}：{value.lstrip(' :：')}"
            yield last_value, ""


def _groups(numbers: list[int], details: list[int], elements: Iterable[Span]) -> set[Span]:
    """As places in `numbers`: what each element holds, if that is several lines and a detail."""
    groups = set()
    for start, end in elements if details else ():
        if end - start > 1 and bisect_left(details, start) < bisect_left(details, end):
            groups.add((bisect_left(numbers, start), bisect_left(numbers, end)))
    return {(start, end) for start, end in groups if 1 < end - start < len(numbers)}


@lru_cache(maxsize=4096)
def _judged(raw: str) -> tuple[str, bool]:
    """The tidied line, or "" if it is no evidence, and whether it is a label with no value."""
    line = one_line(_COUNTER.sub("", raw))  # A visitor count would make each page's differ.
    is_label = bool(_BARE_LABEL.fullmatch(line))
    return line if is_label or _EVIDENCE.search(line) else "", is_label


@lru_cache(maxsize=1024)
def _firm(raw: str) -> str:
    return one_line(raw) if _FIRM.fullmatch(raw.strip()) else ""


@lru_cache(maxsize=1024)
def _heading(raw: str, is_link: bool) -> str:
    """A link is a menu's entry, unless it has a label."""
    line = one_line(_COUNTER.sub("", raw))
    return line if _HEADING.fullmatch(line) and (not is_link or "：" in line) else ""


def _joined(lines: Iterable[str]) -> str:
    imprint = "\n".join(lines)
    if len(imprint) <= LONGEST_IMPRINT:
        return imprint
    # The site's own lines are at the top and, more often, at the bottom.
    third = LONGEST_IMPRINT // 3 - 1
    top, bottom = imprint[:third].rpartition("\n")[0], imprint[-2 * third :].partition("\n")[2]
    return f"{top}\n{GAP}\n{bottom}".strip()
