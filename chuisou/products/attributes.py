"""Attribute names that find each other: 重量 and 整机质量, but never 内径 and 外径.

A name is a head, such as 功率, and qualifiers, such as 主轴电机. Heads come from a list.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from chuisou.dictionaries.wordlists import entry_lines
from chuisou.files import line_error
from chuisou.messages import Message
from chuisou.products.units import NO_UNIT, Unit, clean, unit_named

BUILT_IN = Path(__file__).with_name("attributes.txt")
TEXT = Unit("", "text", 1)
"""Stands for the unit of an attribute whose values are words, such as 材质."""

SIDES = re.compile(
    r"(?<![a-z])(?:[长宽高厚深lwhdb]度? ?[×x*] ?){1,2}[长宽高厚深lwhdb]度?(?![a-z\d-])"
)
"""As in 长×宽×高 and W*H*D."""

_LONGEST_NAME = 40
_LINE = re.compile(r"(?P<names>[^\[\]]+)(?:\[(?P<unit>[^\[\]]+)\])?")
_SYMBOL = re.compile(r"(?:.*尺寸 +)?(φ?[A-Za-z]{1,2}\d?)")  # In a drawing, d is not D.
_HAN = re.compile("[一-鿿]")
_BRACKETS = re.compile(r"\([^()]*\)?|\[[^\[\]]*\]?")
# Beside Chinese, Latin is a translation or a symbol, unless it leads a word, as in X轴.
_NOT_CHINESE = re.compile(r"(?:[^\Wa-z一-鿿]|[\W_]|[a-z]++(?![一-鿿]))+")
_SAME = {
    **dict.fromkeys(("最高", "极限", "maximum", "max"), "最大"),
    **dict.fromkeys(("最低", "minimum", "min"), "最小"),
    **dict.fromkeys(("电动机", "马达", "motor"), "电机"),
    **dict.fromkeys(("柴油机", "汽油机", "引擎", "engine"), "发动机"),
    **dict.fromkeys(("使用", "运行", "操作", "适用", "working", "operating"), "工作"),
}
_SPELLINGS = re.compile("|".join(_SAME))
_SAYS_NOTHING = re.compile(
    "额定|标称|公称|标准|理论|技术|参考|大概|大约|范围|整机|整车|机器|设备|机床|机组|主机|产品|"
    "外[形型观部]|外(?=尺寸)|尺寸|规格|参数|型号|配套|配用|配置|适配|装机|总|约|值|的|rated|nominal|total|range"
)
_PRINCIPAL = re.compile("最大|工作|输出|主轴|主|电机|发动机|动力|驱动|有效")
_WEAK_HEADS = ("尺寸", "规格", "能力", "范围", "size", "dimensions")
_NAMED_BY_UNIT = "kW V A Hz MPa ℃ N·m r/min dB(A)".split()


class Fit(IntEnum):
    """How well a printed name answers a wanted one. Of a product's, only the best count."""

    SAME = 0
    PRINCIPAL = 1
    """主电机功率 for 功率, or the reverse."""
    PART = 2
    """冷却泵功率 for 功率."""


class Group(NamedTuple):
    """One line of the list."""

    names: tuple[str, ...]
    unit: Unit
    """The usual one, if any."""


class Attribute(NamedTuple):
    head: str
    """Empty if no listed name is in it."""
    groups: tuple[Group, ...]
    qualifiers: str
    remarks: str
    """What stood in brackets."""

    @property
    def usual_unit(self) -> Unit:
        return self.groups[0].unit if self.groups else NO_UNIT

    @property
    def key(self) -> tuple[str, str]:
        """Equal for names that would head the same column."""
        extreme = "".join(re.findall("最[大小]", self.remarks))
        return self.groups[0].names[0] if self.groups else "", extreme + self.qualifiers

    def fit(self, printed: "Attribute") -> Fit | None:
        if set(self.groups).isdisjoint(printed.groups) and (self.groups or printed.groups):
            return None
        wanted, stated = self.key[1], printed.key[1]
        if wanted == stated:
            return Fit.SAME
        if not self.groups:
            return Fit.PART if wanted and wanted in stated else None
        particular, other = _PRINCIPAL.sub("", wanted), _PRINCIPAL.sub("", stated)
        if particular not in other + printed.remarks or ("最大" in wanted and "最小" in stated):
            return None
        is_implied = particular or not other  # 电机功率 is 功率, but not 加热功率.
        if not is_implied and any(each not in stated for each in _PRINCIPAL.findall(wanted)):
            return None
        return Fit.PRINCIPAL if particular == other else Fit.PART

    @property
    def prominence(self) -> Fit:
        """Whether it is of the product as a whole."""
        if not self.qualifiers:
            return Fit.SAME
        return Fit.PART if _PRINCIPAL.sub("", self.qualifiers) else Fit.PRINCIPAL


class Attributes:
    """The list of names. A name on several lines finds the names of each."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self.groups = list(groups)
        self._groups_of: dict[str, tuple[Group, ...]] = {}
        for group in self.groups:
            for name in group.names:
                self._groups_of[name] = (*self._groups_of.get(name, ()), group)
        self._longest = max(map(len, self._groups_of))
        self._by_dimension = {
            group.unit.dimension: group
            for group in reversed(self.groups)
            if group.unit.symbol in _NAMED_BY_UNIT
        }
        self.parse = lru_cache(maxsize=1 << 16)(self._parse)

    def implied_dimension(self, attribute: Attribute) -> str | None:
        """That of the values which are this attribute under any name."""
        found = (name for name, group in self._by_dimension.items() if group in attribute.groups)
        return next(found, None)

    def _parse(self, name: str, dimension: str = "") -> Attribute:
        """By its value's dimension, 主轴马达 in kW is a power, and 电源 in Hz a frequency."""
        text = (printed := clean(name)).lower()
        if (symbol := _SYMBOL.fullmatch(printed)) and text not in self._groups_of:
            return Attribute("", (), symbol[1], "")
        remarks = _SPELLINGS.sub(lambda it: _SAME[it[0]], "".join(_BRACKETS.findall(text)))
        text = SIDES.sub("尺寸", _BRACKETS.sub(" ", text).strip() or text)
        is_chinese = _HAN.search(text)
        text = (_NOT_CHINESE.sub(" ", text) if is_chinese else re.sub(r"[\W_]+", " ", text)).strip()
        heads = list(self._heads(text))
        start, end = next((it for it in heads if text[slice(*it)] not in _WEAK_HEADS), None) or (
            heads[0] if heads else (0, 0)
        )
        head = text[start:end]
        groups = self._groups_of.get(head, ())
        implied = self._by_dimension.get(dimension)
        if implied and all(group.unit.dimension != dimension for group in groups):
            groups = (implied,)
        rest = _SPELLINGS.sub(lambda it: _SAME[it[0]], text[:start] + text[end:])
        qualifiers = _SAYS_NOTHING.sub("", rest).replace(" ", "")
        return Attribute(head, groups, qualifiers if groups else qualifiers or text, remarks)

    def _heads(self, text: str) -> Iterator[tuple[int, int]]:
        """The listed names in it: from the right, and the longest that ends at each place."""
        for end in range(len(text), 0, -1):
            for start in range(max(end - self._longest, 0), end):
                if (name := text[start:end]) in self._groups_of:
                    is_word = f" {name} " in f" {text} "[start : end + 2]
                    is_last = len(name) == 1 and end == len(text) and text[-2:-1] not in "最加超"
                    if is_word or (not name.isascii() and (len(name) > 1 or is_last)):
                        yield start, end
                        break


def _read_groups(path: Path) -> Iterator[Group]:
    for number, line in entry_lines(path):
        text = clean(re.sub(r'\s+#\s.*|"', "", line))  # A spreadsheet may quote each cell.
        if not (match := _LINE.fullmatch(text.strip(",;\t "))):
            raise line_error(path, number, Message("attribute_line_is_malformed"))
        cells = re.split(r"[,;、\t]|(?<![ -~]) +| +(?![ -~])", match["names"].lower())
        names = tuple(dict.fromkeys(filter(None, (cell.strip() for cell in cells))))
        symbol = (match["unit"] or "").strip()
        unit = TEXT if symbol == "text" else unit_named(symbol) if symbol else NO_UNIT
        if unit is None:
            raise line_error(path, number, Message("unit_is_unknown", symbol=symbol))
        if any(len(name) > _LONGEST_NAME for name in names):
            raise line_error(path, number, Message("attribute_name_is_too_long", n=_LONGEST_NAME))
        if names:
            yield Group(names, unit)


@cache
def built_in() -> Attributes:
    return Attributes(_read_groups(BUILT_IN))


def read_attributes(path: Path) -> Attributes:
    """The user's lines, if there are any, and the built-in ones.

    A line that starts with a built-in name adds to that name's line. Its other names leave theirs.
    """
    if not path.exists():
        return built_in()
    groups = list(built_in().groups)
    for own in _read_groups(path):
        first = own.names[0]
        kept = next((group for group in groups if first in group.names), None)
        names = tuple(dict.fromkeys((*(kept.names if kept else ()), *own.names)))
        unit = kept.unit if kept and own.unit == NO_UNIT else own.unit
        groups = [
            Group(names, unit)
            if group is kept
            else group._replace(names=tuple(it for it in group.names if it not in own.names[1:]))
            for group in groups
        ] + [Group(names, unit)] * (kept is None)
    return Attributes(group for group in groups if group.names)
