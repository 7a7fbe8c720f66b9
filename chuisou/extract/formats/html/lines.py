"""What one line of a page looks like. A look alone is never reason enough to drop it."""

import re

SENTENCE = re.compile("[。，；！？]|[a-zа-я][,.] |[一-鿿],")
MEASURE = re.compile(
    r"\d ?(?:[mcμ]?m|k?[gwnv]|[mk]pa|rpm|r/min|hz|hp|ml|bar|℃|毫米|千瓦|公斤|吨)(?![a-z])",
    re.IGNORECASE,
)
BETWEEN_CRUMBS = re.compile(r"\s*(?:-*[»>›→]+|\s[-/]\s)\s*")

_FIRST_CRUMB = re.compile(
    r"(?i)(?:[首主] ?[页頁]|home) ?(?:-*[»>›/→]|-)|位 ?置 ?[:：].{0,14}[»>›→]"
)
_SIGNPOST = re.compile(rf"{_FIRST_CRUMB.pattern}|^\W?[上下]一[篇条个页]|^友情链接")
_LONGEST_NOTICE = 200
_LEGAL = re.compile(
    r"版[权權]所有|ICP[备備证]|公网安备|[Cc]opyright\W{0,3}(?:\(c\))?\W*\d|©|[Rr]ights [Rr]eserved"
)
_MAY_BE_LEGAL = re.compile("[版I公Cc©Rr]")  # Far quicker to rule out.
_BYLINE_LABEL = re.compile(
    r"(?:[来來]源|作者|发[布表](?:时间|日期|于|者|人)?|时间|日期|(?:浏览|点击|阅读)(?:次数|[量数])?|人气)[:：]"
)
_DATE_OR_COUNT = re.compile(r"20\d\d[-/.年]\d\d?[-/.月]\d|(?:浏览|点击|阅读|人气)\D{0,4}\d")
_EDITOR = re.compile(r"\W*(?:责任编辑|编辑|责编)[:：] ?[一-鿿]{0,3}(?![一-鿿])")
_MAY_BE_BYLINE = re.compile("[编浏点阅人]|20\\d\\d")
_COUNTER = re.compile(r"\W*(?:浏览|点击|阅读)(?:次数|[量数])[:：]? ?\d")
_TIMESTAMP = re.compile(r"20\d\d[-/.年]\d\d?[-/.月]\d\d?日? ?\d\d:\d\d")
_LABELLED = re.compile(r"[^：:。，]{1,12}[：:] ?[^\s/]")
_CONTACT = re.compile(
    r"(?i)[电電] ?[话話]|[地网網厂廠] ?址|[邮郵信] ?箱|手 ?[机機]|热线|传 ?真|"
    r"邮编|联系|技术支持|@|\btel\b|fax|\bqq\b|微信|www\.|http"
)


def is_breadcrumb(text: str) -> bool:
    return bool(_FIRST_CRUMB.search(text, 0, 28))


def is_signpost(text: str) -> bool:
    """If it holds a link too, it only leads elsewhere."""
    return bool(_SIGNPOST.search(text, 0, 28))


def is_legal_notice(text: str) -> bool:
    if len(text) >= _LONGEST_NOTICE or not _MAY_BE_LEGAL.search(text):
        return False
    return bool(_LEGAL.search(text.partition("。")[0]))


def is_byline(text: str) -> bool:
    """It takes a date, a visit count or an editor's name, since 来源：德国 may be a value."""
    if len(text) >= 80 or not _MAY_BE_BYLINE.search(text) or "。" in text:
        return False
    if _COUNTER.match(text):
        return True
    if not _DATE_OR_COUNT.search(text):
        return "编" in text and bool(_EDITOR.match(text))
    return bool(_BYLINE_LABEL.search(text) or _TIMESTAMP.search(text, 0, 32))


def is_specification(text: str) -> bool:
    """A quantity, or a label with its value."""
    if MEASURE.search(text):
        return True
    return bool(_LABELLED.match(text)) and not _CONTACT.search(text) and not is_legal_notice(text)


def is_contact(text: str) -> bool:
    """Of a table, whether most of its rows are."""
    rows = text.split("\n")
    return 2 * sum(bool(_CONTACT.search(row)) for row in rows) > len(rows)
