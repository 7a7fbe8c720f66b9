"""What a header cell or a line's label says: an attribute and its unit, or something else."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from chuisou.products.attributes import TEXT, built_in
from chuisou.products.units import COUNT, NO_UNIT, UNIT, Unit, as_meant, clean, read_as, unit_named

LONGEST_LABEL = 60
_LONGEST_UNIT = 20


class Role(Enum):
    SPEC = auto()
    MODEL = auto()
    NAME = auto()
    CODE = auto()
    """Such as 规格 or 编号: the model, if there is no better."""
    CORNER = auto()
    """Such as 项目 or 参数值: it only says what kind of cells follow."""
    UNIT = auto()
    ASIDE = auto()
    """Such as 序号 or 备注."""
    FOREIGN = auto()
    """Of a firm, a job or an article, and not of a product."""


_WHOSE = "(?:产品|商品|货物|设备|物料|机器|机床|整机|订购|订货|基本|标准)?"
_ROLES = {
    Role.MODEL: rf"{_WHOSE}(?:规格及?)?(?:型号|机型|型式号)(?:及?规格|名称)?"
    "|model(?:no|number)?|partno",
    Role.NAME: rf"{_WHOSE}(?:名称|品名)(?:及?规格)?|产品|(?:product|item)?name|products?",
    Role.CODE: rf"{_WHOSE}(?:规格|编号|代号|货号|料号|编码|代码)"
    "|[^序信图符]号|.{1,5}(?:型号|代号)|size|code|sku",
    Role.CORNER: "(?:主要|基本|具体|详细|技术|性能|测试|检测|典型|标准|规格|产品|参数|型号)*"
    "(?:项目?|详情|参数|指标|数据|数?值|结果|内容|性能|特性|规格|名称|型号|类别|标准){1,2}"
    "|items?|parameters?|values?|specs?|specifications?|data",
    Role.UNIT: "(?:计量)?单位|units?",
    Role.ASIDE: "序号?|no|备注|注意?|说明|图片?|图号|.*页码|.*曲线号|操作|详情|remarks?|notes?"
    "|(?:测试|试验|检测)方法|.*(?:特点|简介|介绍|概述|描述|优势|须知)"
    "|合计|小计|总计|金额|总价",
    Role.FOREIGN: ".*(?:电话|热线|手机|传真|邮箱|邮件|邮编|地址|网址|联系|微信|职位|岗位|招聘|"
    "学历|薪|年龄|性别|人数|地点|日期|发布|更新|浏览|点击|作者|编辑|来源|关键[词字]|标签|版权|"
    "备案|公司|企业|注册|成立|员工|营业|年份|年度|[上下]一[篇条个页]|分享|"
    "当前位置|客服|经验|故障).*"
    "|.*(?:tel|fax|phone|e?mail|address|qq|date|https?)",
}
_ROLE = re.compile("|".join(f"(?P<{role.name}>{words})" for role, words in _ROLES.items()))
_HAN = re.compile("[一-鿿]")
_ENGLISH = re.compile("[A-Za-z][a-z]{3}|^N[oO]\\b")
_BULLET = re.compile(r"^(?:[^\w(（Φφ∅Ø]+|[①-⑳]|[(（]?\d{1,2}[、.)）](?!\d))+|[\s:：*]+$")
_UNITS = rf"{UNIT}(?: ?[/×x*] ?{UNIT}){{0,2}}"
_UNIT_IN_BRACKETS = re.compile(
    rf"(?<![dD][bB])(?P<open>[(\[]) ?(?:单位 ?: ?)?(?P<unit>{_UNITS}) ?[)\]](?P<other>)"
)
_LAST_WORD = re.compile(
    rf"(?P<open>)(?<![a-zA-Z\d×*.(])(?P<unit>{_UNITS})(?: ?[(\[](?P<other>[ -~]{{1,6}})[)\]])?"
    r"(?:/[a-z]+|[A-Z]{2,3})?$"
)
_ONLY_UNIT = re.compile(
    rf"(?i:(?P<max>最大|max|≤)|(?P<min>最小|min\.|≥))?[. ]*[(\[]?({_UNITS})[)\]]?"
)
_BETWEEN_UNITS = re.compile(r"[×x*]|/(?! ?(?i:min|h|s)\b)")
_NEVER_BELOW = ("frequency", "turns/time", "voltage", "current", "power", "pressure")
_SYMBOL = re.compile(r"(?i)[φϕ]?[a-z]{1,2}[\d']?")
_HOLES = re.compile(r"(?i)[nz]\d? ?[-×x*] ?[φϕ]?[dm]")
_GAP_IN_A_WORD = re.compile(r"(?<![一-鿿]{2})(?<=[一-鿿]) +(?=[一-鿿](?![一-鿿]))")


class Label(NamedTuple):
    name: str
    """As printed, without its unit."""
    role: Role = Role.SPEC
    units: tuple[Unit, ...] = ()
    usual: Unit = NO_UNIT
    """The unit that the list of attributes gives for it."""
    is_listed: bool = False
    bound: str = ""
    """`max` or `min`, where the unit's cell says so."""

    @property
    def unit(self) -> Unit:
        return self.units[0] if self.units else NO_UNIT

    @property
    def is_quantity(self) -> bool:
        return bool(self.units) or self.usual != TEXT

    @property
    def is_attribute(self) -> bool:
        return self.role is Role.SPEC and (self.is_listed or self.unit not in (NO_UNIT, COUNT))

    @property
    def is_price(self) -> bool:
        return self.usual.dimension == "price"

    @property
    def is_symbol(self) -> bool:
        """A letter that stands for a length in a drawing."""
        return not self.is_listed and bool(_SYMBOL.fullmatch(clean(self.name).rpartition(" ")[2]))


@lru_cache(maxsize=1 << 12)
def read_label(*path: str) -> Label:
    """From the cells that head a value, outermost first."""
    names, bound = list[str](), ""
    units: tuple[Unit, ...] = ()
    for cell in path:
        text = _GAP_IN_A_WORD.sub("", cell.strip())
        only = _ONLY_UNIT.fullmatch(clean(text)) if names else None
        if only and _is_unit_below(text, only[3], names[-1], has_unit=bool(units)):
            units, bound = _units(only[3]), "max" * bool(only["max"]) + "min" * bool(only["min"])
        elif text := _BULLET.sub("", text):
            name, own = (text, ()) if _HOLES.fullmatch(clean(text)) else _without_unit(text)
            names, units = [*names, name], own or units
    if any(map(_HAN.search, names)):  # The rest are translations.
        names = [name for name in names if _HAN.search(name) or not _ENGLISH.search(name)]
    roles = list(map(_role, names))
    telling = [it for it, role in zip(names, roles, strict=True) if role not in _SAYING_NOTHING]
    name = " ".join(telling or names[:1])
    role = _role(name) if len(telling) < 2 else Role.FOREIGN if Role.FOREIGN in roles else Role.SPEC
    if roles[-1:] == [Role.MODEL] and names[-1].startswith("产品"):  # Not that of a part.
        role = Role.MODEL
    attribute = built_in().parse(name)
    usual = attribute.usual_unit
    # Under n-φd, 4-18 is no range.
    if name.endswith(("型号", "代号", "编号", "码")) or _HOLES.search(clean(" ".join(path))):
        units, usual = (), TEXT
    else:
        units = tuple(as_meant(unit, usual) for unit in units)
    return Label(name, role, units, usual, bool(attribute.head), bound)


_SAYING_NOTHING = (Role.CORNER, Role.UNIT)


def is_unit(text: str) -> bool:
    return bool(_ONLY_UNIT.fullmatch(clean(text)))


def _is_unit_below(text: str, spelling: str, name: str, *, has_unit: bool) -> bool:
    """Under 连接尺寸, d is a diameter and no day."""
    if not _SYMBOL.fullmatch(text):
        return _fits(spelling, name, True)
    return _fits(spelling, name, not has_unit and (len(text) > 1 or text in "mtsNV"))


def _role(name: str) -> Role:
    text = re.sub(r"\([^()]*\)", "", clean(name).lower())
    chinese = "".join(_HAN.findall(text))  # Without any translation beside it.
    text = chinese if len(chinese) > 1 else re.sub(r"[\W_]", "", text)
    match = _ROLE.fullmatch(text[:LONGEST_LABEL])
    return Role[match.lastgroup] if match and match.lastgroup else Role.SPEC


def _without_unit(text: str) -> tuple[str, tuple[Unit, ...]]:
    """The unit ends the label, or stands in brackets before a translation."""
    cleaned = clean(text)
    starts = range(max(len(cleaned) - _LONGEST_UNIT, 1), len(cleaned))
    endings = filter(None, (_LAST_WORD.match(cleaned, at) for at in starts))
    for match in chain(endings, reversed(list(_UNIT_IN_BRACKETS.finditer(cleaned, 1)))):
        before, units = cleaned[: match.start()], _units(match["unit"])
        other = unit_named(match["other"] or "")
        if other and units and other.dimension != units[0].dimension:  # The Ps of Ps(MPa).
            continue
        is_set_off = bool(match["open"] or (other and before[-1] == " ")) or before[-1] in "/-,;:"
        if before.strip() and _fits(match["unit"], before, is_set_off):
            # Cleaning may change the length, so the name is cut from the printed text.
            start, end = (_printed_place(text, at) for at in match.span())
            name = f"{text[:start].rstrip(' /-－—,，:：;')} {text[end:].strip()}".strip()
            return name, units + ((other,) if other else ())
    return text, ()


def _printed_place(text: str, clean_place: int) -> int:
    return next(at for at in range(len(text), -1, -1) if len(clean(text[:at])) <= clean_place)


def _fits(spelling: str, name: str, is_set_off: bool) -> bool:
    """The L of 排量L is a unit, and that of 长度L is not. Nor is the 度 of 硬度."""
    units = _units(spelling)
    if not units:
        return False
    groups = built_in().parse(name).groups
    if any(spelling.lower() in it.names and it.unit == NO_UNIT for it in groups):  # Kv.
        return False
    if spelling.lower() == "min" and groups and groups[0].unit.dimension != "time":
        return False
    is_letters = all(len(part.strip()) == 1 for part in re.split("[/×x*]", spelling))
    is_chinese = _HAN.match(spelling) and "/" not in spelling
    if _HAN.match(spelling) and built_in().parse(name + spelling[0]).head.endswith(spelling[0]):
        return is_set_off
    if not (is_letters and spelling[0].isalpha() and "/" not in spelling) and not is_chinese:
        return not (is_letters and len(units) > 1)  # L×W×H
    usual = [group.unit for group in groups]
    if any(read_as(units[0], each) for each in usual) and units[0] != COUNT:
        return is_set_off or name[-1] == " " or not is_chinese or len(spelling) > 1
    is_length = any(each.dimension == "length" for each in usual)
    return is_set_off and (bool(is_chinese) or not is_length or spelling == "m")


def _units(spelling: str) -> tuple[Unit, ...]:
    """Several where the value has a number for each, as under V/Hz."""
    parts = [unit_named(part.strip()) for part in _BETWEEN_UNITS.split(spelling)]
    first, *others = (part.dimension if part else "" for part in parts)
    is_list = any(each in _NEVER_BELOW or each == first != "count" for each in others)
    if not is_list and (whole := unit_named(spelling)):
        return (whole,)
    return tuple(filter(None, parts)) if all(parts) else ()
