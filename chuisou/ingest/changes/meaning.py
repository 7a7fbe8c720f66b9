"""What the words beside an edit say of it. The lists are model-written.

They settle what a site's pages cannot: a price may rise on all of them just as a counter does, and
one file has no other pages to be compared with.
"""

import re
from datetime import date

from chuisou.dictionaries.characters import normalize
from chuisou.extract.dates import DAY, checked_date
from chuisou.extract.formats.html.lines import MEASURE, is_contact
from chuisou.ingest.changes.edits import DATE, NUMBER, Edit
from chuisou.products.attributes import built_in
from chuisou.products.units import COUNT, NO_UNIT

_AVAILABILITY = re.compile(
    "停产|停售|停供|下架|召回|缺货|无货|售罄|discontinued|out of stock|sold out|recalled"
)
_PRICE_BEFORE = re.compile(
    r"(?:(?<![评询])价格?|price|金额)[^\d,。;\n]{0,8}$|(?:[¥$€]|rmb|usd) ?$", re.M
)
_PRICE_AFTER = re.compile(r" ?(?:美?元|rmb|usd)")
_TERMS = re.compile(
    "交[货付期]|[发到供出]货|货期|工期|[质保]保|保修|起[订批]|有效期|截止|deliver|lead time|ship|"
    "warrant|valid|moq"
)
_COUNTED = (
    "浏览|点击|访问|阅读|人气|访客|关注|评论|收藏|下载|点赞|热度|在线人数|views?|hits|visit[a-z]*"
)
_COUNTER_BEFORE = re.compile(rf"(?:{_COUNTED})[^\d,。;\n]{{0,4}}$", re.M)
_COUNTER_AFTER = re.compile(rf" ?[次位个名]?人?次? ?(?:{_COUNTED}|在线)")
_STAMP = re.compile("更新|发[布表]|修改|生成|打印|当前|今[天日]|updated|posted|published|modified")
_CLAUSE_END = re.compile(r"[,。;|]|\((?![^()]*\))")
_PHONE = re.compile(r"\d[-\d ]{5,18}\d")
_NOT_OF_GOODS = (
    "time",
    "temperature",
    COUNT.dimension,
)  # A page may show its own speed, and the weather.
_LONGEST_LABEL, _DAYS_OF_TODAY = 8, 1


def tells_availability(text: str) -> bool:
    return bool(_AVAILABILITY.search(normalize(text)))


def is_of_an_offer(edit: Edit) -> bool:
    """It is in a price, a specification, a term of sale or a phone number."""
    if not edit.kind and tells_availability(edit.old) != tells_availability(edit.new):
        return True
    labels, right = _labels(edit), normalize(edit.right)
    if is_counter(edit):
        return False
    if edit.kind == DATE or _TERMS.search(labels):
        return bool(_TERMS.search(labels))
    if _PRICE_BEFORE.search(labels) or _PRICE_AFTER.match(right):
        return True
    if edit.kind == NUMBER and (_has_unit(edit) or _is_phone(edit)):
        return True
    units = (built_in().parse(it[-_LONGEST_LABEL:]).usual_unit for it in labels.split("\n"))
    return any(unit != NO_UNIT and unit.dimension not in _NOT_OF_GOODS for unit in units)


def is_counter(edit: Edit) -> bool:
    is_named = _COUNTER_BEFORE.search(_labels(edit)) or _COUNTER_AFTER.match(normalize(edit.right))
    return edit.kind == NUMBER and bool(is_named) and not _has_unit(edit)


def is_stamp(edit: Edit) -> bool:
    """A date that says when the page was made or served, or that stands alone."""
    if edit.kind != DATE:
        return False
    is_alone = not any(map(str.isalpha, edit.left + edit.right))
    if is_alone or edit.new.endswith(("前", "ago", "刚刚")) or _STAMP.search(_labels(edit)):
        return True
    day = (found := re.match(DAY, edit.new)) and checked_date(found)
    return bool(day and (date.today() - date.fromisoformat(day)).days <= _DAYS_OF_TODAY)


def _labels(edit: Edit) -> str:
    """Its clause up to it, and in a table the heads of its row and column. A line each.

    Words may stand after anything, so their label needs its colon.
    """
    clause = _CLAUSE_END.split(normalize(edit.left.rpartition("\t")[2]))[-1]
    clause = clause if edit.kind else clause.rpartition(":")[0]
    return "\n".join([clause, *map(normalize, edit.heads.split("\n"))])


def _has_unit(edit: Edit) -> bool:
    found = MEASURE.match(f"0{edit.right}")
    return bool(found and "℃" not in found[0])


def _is_phone(edit: Edit) -> bool:
    place, around = len(edit.left), edit.left + edit.new + edit.right
    is_within = any(it.start() <= place < it.end() for it in _PHONE.finditer(around))
    return is_within and is_contact(_labels(edit))
