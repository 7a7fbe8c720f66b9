"""What the words beside an edit say of it. The lists are model-written.

They settle what a site's pages cannot: a price may rise on all of them just as a counter does, and
one file has no other pages to be compared with.
"""

import re
from datetime import date
from itertools import islice

from chuisou.dictionaries.characters import normalize
from chuisou.extract.dates import DAY, checked_date
from chuisou.extract.formats.html.lines import is_contact
from chuisou.ingest.changes.edits import DATE, NUMBER, Edit
from chuisou.products.attributes import built_in
from chuisou.products.units import COUNT, NO_UNIT, Unit, unit_named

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
_CLAUSE_END = re.compile(r"[,。;|·]|[(\[【](?![^()\[\]【】]*[)\]】])")
_UNIT = re.compile(r" ?([A-Za-zμ][A-Za-z/·²³\d]{0,7}|[一-鿿]{1,4})")
_DIGITS = re.compile(r"\d[-\d ]{5,18}\d")
_PHONE = re.compile(r"(?<![\d.])(?:1[3-9]\d{9}|0\d{2,3}-\d{7,8}|[48]00-\d{3,4}-\d{3,4})(?!\d)")
# A page may show its own speed, the weather and its visitors.
_NOT_OF_GOODS = ("time", "temperature", COUNT.dimension)
_LONGEST_LABEL, _DAYS_OF_TODAY = 8, 1


def tells_availability(text: str) -> bool:
    return bool(_AVAILABILITY.search(normalize(text)))


def is_of_an_offer(edit: Edit) -> bool:
    """It may well be in a price, a specification, a term of sale or a phone number."""
    is_hinted = edit.kind != DATE and (_has_unit(edit) or _has_attribute(edit))
    return is_surely_of_an_offer(edit) or (is_hinted and not is_counter(edit))


def is_surely_of_an_offer(edit: Edit) -> bool:
    """A number needs both its attribute and its unit, since 流量 may count visits."""
    if not edit.kind and tells_availability(edit.old) != tells_availability(edit.new):
        return True
    if is_counter(edit):
        return False
    labels = _labels(edit)
    if edit.kind == DATE or _TERMS.search(labels):
        return bool(_TERMS.search(labels))
    if _PRICE_BEFORE.search(labels) or _PRICE_AFTER.match(normalize(edit.right)):
        return True
    if edit.kind == NUMBER and _is_phone(edit):
        return True
    return _has_attribute(edit) and (not edit.kind or bool(edit.heads) or _has_unit(edit))


def is_counter(edit: Edit) -> bool:
    is_named = _COUNTER_BEFORE.search(_labels(edit)) or _COUNTER_AFTER.match(normalize(edit.right))
    return edit.kind == NUMBER and bool(is_named) and not _has_unit(edit)


def is_stamp(edit: Edit) -> bool:
    """A date that says when the page was made or served, or that stands alone."""
    if edit.kind != DATE:
        return False
    is_alone = not any(map(str.isalpha, edit.left + edit.right + edit.heads))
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


def _has_attribute(edit: Edit) -> bool:
    names = (label[-_LONGEST_LABEL:] for label in _labels(edit).split("\n"))
    return any(map(_is_of_goods, (built_in().parse(name).usual_unit for name in names)))


def _has_unit(edit: Edit) -> bool:
    unit = _UNIT.match(edit.right) if edit.kind == NUMBER else None
    starts = (unit[1][:length] for length in range(len(unit[1]), 0, -1)) if unit else ()
    is_word = bool(unit and unit[1].isascii())  # Only Chinese runs on after a unit.
    return any(
        _is_of_goods(unit_named(it) or NO_UNIT) for it in islice(starts, 1 if is_word else None)
    )


def _is_of_goods(unit: Unit) -> bool:
    return unit != NO_UNIT and unit.dimension not in _NOT_OF_GOODS


def _is_phone(edit: Edit) -> bool:
    place, around = len(edit.left), edit.left + edit.new + edit.right
    phones = _DIGITS if is_contact(_labels(edit)) else _PHONE
    return any(it.start() <= place < it.end() for it in phones.finditer(around))
