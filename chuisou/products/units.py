"""Units of measure: their spellings, standard symbols, and conversion within a dimension."""

import math
import re
import unicodedata
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from chuisou.dictionaries.characters import fold

# By dimension: a symbol, its size, and other spellings. A first spelling wins where case is lost.
_SIMPLE = {
    "length": "mm .001 毫米 公厘; cm .01 厘米 公分; dm .1 分米; m 1 米 公尺; km 1e3 千米 公里; "
    'μm 1e-6 um 微米; in .0254 inch inches 英寸 英吋 吋 寸 ′′ ” "; ft .3048 英尺',
    "area": "mm2 1e-6 平方毫米 毫米2; cm2 1e-4 平方厘米 厘米2; m2 1 平方米 平米 米2; 亩 666.67",
    "volume": "m3 1 立方米 立方 方 米3; Nm3 1 标方 标准立方米; L .001 升 公升; cm3 1e-6 立方厘米; "
    "mL 1e-6 毫升 cc; mm3 1e-9; in3 1.6387e-5; gal .003785 加仑",
    "mass": "kg 1 kgs 公斤 千克; t 1e3 吨 公吨 ton tons; g .001 克; mg 1e-6 毫克; 斤 .5; "
    "lb .45359 lbs 磅",
    "time": "s 1 sec 秒 秒钟; ms .001 毫秒; μs 1e-6 us 微秒; min 60 分钟 分; "
    "h 3600 hr hrs hour hours 小时 时; d 86400 day 天 日; 月 2.6298e6 个月; 年 3.15576e7 years",
    "power": "kW 1e3 千瓦; W 1 瓦 瓦特; MW 1e6 兆瓦; mW .001 毫瓦; hp 745.7 马力 匹; PS 735.5",
    "apparent power": "kVA 1e3 千伏安; VA 1 伏安; MVA 1e6; kvar 1e3 千乏",
    "energy": "kWh 3.6e6 kW·h 千瓦时; Wh 3600 瓦时; J 1 焦耳 焦; kJ 1e3 千焦; MJ 1e6; "
    "kcal 4186.8 千卡 大卡",
    "voltage": "V 1 伏 伏特; kV 1e3 千伏; mV .001 毫伏; MV 1e6",
    "current": "A 1 安 安培; mA .001 毫安; kA 1e3 千安; μA 1e-6 uA 微安",
    "charge": "Ah 1 安时; mAh .001 毫安时",
    "resistance": "Ω 1 欧 欧姆 ohm; kΩ 1e3 千欧; MΩ 1e6 兆欧 兆欧姆; mΩ .001 毫欧; GΩ 1e9",
    "resistivity": "Ω·cm .01; Ω·m 1",
    "capacitance": "μF 1 uF 微法; nF .001; pF 1e-6",
    "frequency": "Hz 1 赫兹 赫; kHz 1e3 千赫 千赫兹; MHz 1e6 兆赫; GHz 1e9",
    "force": "N 1 牛 牛顿; kN 1e3 千牛; MN 1e6; daN 10; kgf 9.80665 公斤力; tf 9806.65 吨力",
    "torque": "N·m 1 Nm 牛米 牛·米 牛顿米; kN·m 1e3 kNm 千牛米; kgf·m 9.80665 kg·m 公斤米; "
    "kgf·cm .0980665 kg·cm; t·m 9806.65 吨米",
    "pressure": "MPa 1e6 兆帕; kPa 1e3 千帕; Pa 1 帕; GPa 1e9; hPa 100; bar 1e5 barg 巴; "
    "mbar 100 毫巴; kgf/cm2 98066.5 kg/cm2 公斤/平方厘米 公斤/厘米2; psi 6894.76 psig; "
    "mmH2O 9.80665 毫米水柱; mmHg 133.322 torr; atm 101325",
    "temperature": "℃ 1 摄氏度 °(C) degree(C); ℉ .5555555556",
    "angle": "° 1 度 deg",
    "turns": "r 1 转 rev 圈",
    "turns/time": "r/min .0166666667 rpm r.p.m; 1/min .0166666667 min-1 每分钟",
    "volume/time": "cfm .000471947; gpm .00006309; L/min .0000166666667 lpm",
    "noise": "dB(A) 1 dBA; dB 1 分贝",
    "acceleration": "G 1",
    "share": "% 1; ppm 1e-4",
    "mesh": "目 1 mesh",
    "viscosity": "mPa·s 1 cps; Pa·s 1e3",
    "light": "lm 1 流明",
    "Rockwell hardness": "HRC 1",
    "Brinell hardness": "HB 1 HBW",
    "Vickers hardness": "HV 1",
    "price": "元 1 RMB 人民币; 万元 1e4",
    "price in dollars": "美元 1 USD 美金",
    "price in euros": "欧元 1 EUR",
}
_NANOMETRE = "nm"  # In any other case it is a torque.
_COUNTED = (
    "个 只 件 台 套 根 次 片 块 张 支 条 袋 包 箱 瓶 罐 桶 盘 卷 组 把 层 级 档 挡 相 极 缸 轴 孔 "
    "齿 路 芯 位 工位 人 头 模 pcs pc ph spool roll set bag"
)
_DIMENSIONS = {"force/area": "pressure"}
_NOMINAL = {"kgf/cm2", "psi", "hp", "PS", "kgf", "tf"}  # The trade calls 8 kgf/cm2 0.8 MPa.
_AS_A_WEIGHT = {("kg", "pressure"): "kgf/cm2", ("kg", "force"): "kgf", ("t", "force"): "tf"}
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_BEFORE_NFKC = str.maketrans({"，": ";", "〜": "~", "∽": "~", "≦": "≤", "≧": "≥", "º": "°"})
_PRODUCT_SIGN = re.compile(r"[.•*･・⋅-](?=[a-zA-Z米])")


class Unit(NamedTuple):
    symbol: str
    dimension: str
    size: float
    """In some one unit of its dimension."""

    def to_base(self, value: float) -> float:
        return (value - 32 * (self.symbol == "℉")) * self.size

    def from_base(self, value: float) -> float:
        return value / self.size + 32 * (self.symbol == "℉")

    @property
    def is_nominal(self) -> bool:
        return self.symbol in _NOMINAL

    def differs_by_tens(self, other: "Unit") -> bool:
        exponent = math.log10(self.size / other.size)
        return math.isclose(exponent, round(exponent), abs_tol=1e-6)


NO_UNIT = Unit("", "", 1)
COUNT = Unit("", "count", 1)


def clean(text: str) -> str:
    """Half width and Simplified, with Latin letters in their own case, since mW is not MW."""
    if text.isascii():
        return text
    spelt = unicodedata.normalize("NFKC", text.translate(_BEFORE_NFKC))
    return _NOT_ASCII.sub(lambda run: fold(run[0]), spelt)


def _spellings() -> dict[str, Unit]:
    spelt: dict[str, Unit] = {}
    for dimension, entries in _SIMPLE.items():
        for symbol, size, *others in map(str.split, entries.split(";")):
            unit = Unit(symbol, dimension, float(size))
            spelt |= {clean(name): unit for name in (symbol, *others)}
    spelt |= {noun: Unit(noun, "count", 1) for noun in _COUNTED.split()}
    return spelt | dict.fromkeys((_NANOMETRE, "纳米"), Unit(_NANOMETRE, "length", 1e-9))


_EXACT = _spellings()
_ANY_CASE = {name.lower(): unit for name, unit in reversed(_EXACT.items())}


def _one_of(names: list[str]) -> str:
    escaped = (re.escape(name).replace("·", "(?: ?[·.•*･・⋅-])?") for name in names)
    return "|".join(sorted(escaped, key=len, reverse=True))


_GAUGE = r"(?:bar|psi) g"
_ATOM = rf"(?:{_GAUGE}|{_one_of(list(_ANY_CASE))})(?:\^[23])?(?![a-wyz]|x(?! ?[\dφ]))"
_SUPPLY = r"(?:v ?[ad]c(?![a-z]))"
UNIT = rf"(?i:{_SUPPLY}|{_ATOM}(?: ?[/每] ?(?!1/){_ATOM}){{0,2}})"
"""A pattern for any unit in clean text, compound ones included."""


_FOLDED_UNIT = re.compile(f"℃|{UNIT}")


@lru_cache(maxsize=1 << 10)
def unit_named(text: str) -> Unit | None:
    """Of clean text. What is only counted, such as 台, has no symbol."""
    name = _PRODUCT_SIGN.sub("·", re.sub(r"(?i)(?<=v) ?[ad]c$|[ ^]", "", text))
    if unit := _simple(text) or _simple(name):
        return COUNT if unit.dimension == "count" else unit
    first, *rest = map(_simple, re.split("[/每]", name))
    if first is None or None in rest:
        return None
    for below in filter(None, rest):
        if below.dimension != "count":  # 30 m a spool is 30 m.
            dimension = f"{first.dimension}/{below.dimension}"
            symbol, size = f"{first.symbol}/{below.symbol}", first.size / below.size
            first = Unit(symbol, _DIMENSIONS.get(dimension, dimension), size)
    return COUNT if first.dimension == "count" else first


def unit_of(symbol: str) -> Unit:
    return unit_named(clean(symbol)) or NO_UNIT


def spellings_at(text: str, start: int) -> tuple[int, list[str]]:
    """Where the unit that starts here in folded text ends, and its other spellings."""
    match = _FOLDED_UNIT.match(text, start)
    if not (match and (unit := unit_named(clean(match[0]))) and unit.symbol):
        return start, []
    if not (names := [name for name, other in _EXACT.items() if other == unit]):  # A compound.
        above, _, below = unit.symbol.partition("/")
        parts = (
            [name for name, it in _EXACT.items() if it.symbol == part][:3]
            for part in (above, below)
        )
        names = [f"{a}/{b}" for a, b in product(*parts)]
    others = (name.lower() for name in (*names, unit.symbol) if name[0].isalpha() or name in "℃")
    return match.end(), [name for name in dict.fromkeys(others) if name != match[0]]


def read_as(unit: Unit, wanted: Unit) -> Unit | None:
    """What people mean by `unit` where the likes of `wanted` are expected, if it can mean one.

    公斤 is then a pressure, 度 a temperature, and the 吨 of an output is tonnes an hour.
    """
    if unit.dimension == wanted.dimension:
        return unit
    if weight := _AS_A_WEIGHT.get((unit.symbol, wanted.dimension)):
        return _EXACT[weight]
    if (unit.dimension, wanted.dimension) == ("angle", "temperature"):
        return _EXACT["°C"]
    if wanted.dimension == f"{unit.dimension}/time":
        return unit_named(f"{unit.symbol or '个'}/{wanted.symbol.partition('/')[2]}")
    return None


def as_meant(unit: Unit, usual: Unit) -> Unit:
    """The unit of a printed value, for which 公斤 or 度 alone would mislead."""
    return (usual.dimension in ("pressure", "temperature") and read_as(unit, usual)) or unit


def _simple(name: str) -> Unit | None:
    return _EXACT.get(name) or _ANY_CASE.get(name.lower())
