"""The lines of a page that may say who runs its site. Believing them is left to `contacts`."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from chuisou.extract.document import one_line

LONGEST_IMPRINT = 1500
LONGEST_LINE = 300
SITE_NAME = "og:site_name "

_MOST_LINKS = 6
_HEADING_REACH = 3  # Lines such as 联系人 may stand between a firm's name and its numbers.
# Each branch starts with a literal, which lets the engine skip ahead by a set of characters.
_CUE = re.compile(
    "话|話|址|箱|@|©|版[权權]|手 ?[机機]|座[机機]|总机|總機|热线|熱線|专线|專線|"
    r"传 ?真|傳 ?真|邮 ?件|郵|电邮|号(?<=\d号)|號(?<=\d號)|"
    "名[称稱]|支持|ICP|ＩＣＰ|Copy[rR]|COPYR|T[eE][lL]|Ｔ|Phone|PHONE|Mob|Fax|FAX|Add|ADD|"
    "E-?[mM][aA]|Mail|e-?mail|400-|＠"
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
_LABELLED = re.compile(rf"(?i)\D{{0,8}}{_LABEL} ?[:：]")
_EVIDENCE = re.compile(
    rf"(?i){_LABEL}(?:[ .】\]]*[:：︰] ?\S|[ .】\]]*[(（+＋]?\d)|^\W*[地厂廠] ?址 \S|©|copyright|"
    r"版[权權] ?[所归歸属屬]|(?:ICP|ＩＣＰ) ?[备備证證]|\w[@＠][\w-]+[.．]\w|^\W*400-[\d-]{7,9}$|"
    + STREET_ADDRESS
)
_FIRM = re.compile(
    r"(?i)[^，。；！？]{2,70}(?:公司|集[团團]|[厂廠]|[办辦]事[处處]|[总總]部|[经經][销銷]商|代理商?|"
    r"研究[所院]|合作社|ltd\.?|limited|inc\.?)(?: ?[(（].{1,8}[)）])?[:：]?"
)
_COUNTER = re.compile(r"(?:[总總]?[访訪][问問]|[浏瀏][览覽])(?:量|人?次?[数數]?) ?[:：] ?\d+")


def text_imprint(text: str, url: str) -> str:
    """A file or a bare id belongs to no site, and so has none."""
    return _joined(_lines(text)) if url.startswith(("http://", "https://")) else ""


def html_imprint(tree: LexborHTMLParser, metas: list[dict[str, str | None]], text: str) -> str:
    """`text` has a line for each block of the page."""
    lines = [
        SITE_NAME + one_line(meta["content"] or "", 80)
        for meta in metas
        if meta.get("property") == "og:site_name"
    ]
    lines += _lines(text)
    links = tree.css("a:is([href^='tel:'], [href^='mailto:'])")[-_MOST_LINKS:]
    lines += dict.fromkeys(_link_line(a.attrs.get("href") or "", a.text()[:200]) for a in links)
    return _joined(lines)


@lru_cache(maxsize=256)
def _link_line(href: str, anchor: str) -> str:
    return f"<{one_line(unquote(href).partition('?')[0], 80)}> {one_line(anchor, 40)}".strip()


def _lines(text: str) -> Iterator[str]:
    end = kept_until = 0
    label_end = -2  # No line starts just after this.
    while cue := _CUE.search(text, end):
        start, end = text.rfind("\n", 0, cue.start()) + 1, _line_end(text, cue.end())
        if end - start > LONGEST_LINE:
            continue
        line, is_label = _judged(text[start:end])
        if is_label:
            # In a row of column headings, the next cell is not the value.
            follows_label, label_end = start == label_end + 1, end
            stop = _line_end(text, end + 1)
            value = one_line(text[end:stop]) if stop - end < LONGEST_LINE else ""
            if follows_label or not value or _BARE_LABEL.fullmatch(value) or _LABELLED.match(value):
                continue
            line, end = f"{line.rstrip(' :：︰')}：{value.lstrip(' :：')}", stop
        if line:
            above = text[max(kept_until, start - LONGEST_LINE) : start].splitlines()
            yield from filter(None, map(_firm, above[-_HEADING_REACH:]))
            yield line
            kept_until = end


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


@lru_cache(maxsize=4096)
def _judged(raw: str) -> tuple[str, bool]:
    """The tidied line, or "" if it is no evidence, and whether it is a label with no value."""
    line = one_line(_COUNTER.sub("", raw))  # A visitor count would make each page's differ.
    is_label = bool(_BARE_LABEL.fullmatch(line))
    return line if is_label or _EVIDENCE.search(line) else "", is_label


@lru_cache(maxsize=1024)
def _firm(raw: str) -> str:
    """A name above a number says whose the number is."""
    return one_line(raw) if _FIRM.fullmatch(raw.strip()) else ""


def _joined(lines: Iterable[str]) -> str:
    imprint = "\n".join(lines)
    if len(imprint) <= LONGEST_IMPRINT:
        return imprint
    # The site's own lines are at the top and, more often, at the bottom.
    third = LONGEST_IMPRINT // 3
    top, bottom = imprint[:third].rpartition("\n")[0], imprint[-2 * third :].partition("\n")[2]
    return f"{top}\n{bottom}".strip()
