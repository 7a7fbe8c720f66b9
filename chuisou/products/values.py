"""From a label and its value to specifications. A value is numbers only if it is little else."""

import re
from functools import lru_cache

from chuisou.products.labels import Label
from chuisou.products.quantities import Phrase, Quantity, find_phrases
from chuisou.products.records import Spec
from chuisou.products.units import COUNT, NO_UNIT, UNIT, Unit, as_meant, clean

LONGEST_VALUE = 200
SIDE = re.compile(r"\(?(?<![A-WYZa-wyz])([LWHD长宽高厚深])度?\)?:?(?![A-WYZa-ln-wyz])")

_PLAIN_NUMBER = re.compile(r"(?:0|[1-9]\d{0,6})(?:\.\d\d?)?")
_DOTTED_HUNDREDS = re.compile(r"\d\.\d00(?!\d)")  # 2.500 kg may be two and a half tonnes.
_SPACED_THOUSANDS = re.compile(r"(?<=\d) (?=0\d\d(?!\d))")  # No number starts as 000 does.
_LOST_EXPONENT = re.compile(r"(?<![\d.])10\d\d?(?![\d.])")  # 10¹⁴, copied as 1014.
_PER_WIDTH = re.compile(r"(?i)n ?[/／] ?\d+ ?[cm]?m")
_BOUND_IN_BRACKETS = re.compile(r"(?i)\((?:(min|最小)|max|最大)[.值]?\)")
_CIRCUMSTANCE = re.compile(r"[^,;]{0,8}(?<!短)[下时后]")
_NOTHING = re.compile(r"[\W_]*|无|暂无|N/?A", re.IGNORECASE)
_UNIT_IN_BRACKETS = re.compile(rf"(?<=\d) ?\(({UNIT})\)")
_REMARK = re.compile(r"(?<!dB)(?<!db)(?<!°)(?<!degree)[(\[【][^()\[\]【】]*[)\]】]?")
_WORD = r"[一-鿿]"
# What may stand before a number: a separator, then a few words such as 单线: or 左.
_LEAD = re.compile(rf"[\s,;、/。-]*(?:{_WORD}{{1,6}} ?: ?|[XYZxyz]轴? ?: ?|{_WORD}{{1,3}} ?)?")
_CLAUSE_END = re.compile(r"\s*(?:$|[,;、。/*])|\s+\D")
_EXCEPTION = re.compile("[可选配加改另至到达为于]")


def specs_of(label: Label, text: str, *, has_decimal_commas: bool = False) -> list[Spec]:
    """None for a blank value or a long one."""
    if len(text) > LONGEST_VALUE or _NOTHING.fullmatch(text):
        return []
    if not label.is_quantity:
        return [Spec(label.name, text)]
    if _PLAIN_NUMBER.fullmatch(text) and not label.bound:  # As most cells are.
        return [Spec(label.name, text, value := float(text), value, label.unit.symbol)]
    found = quantities_of(text, label.units, has_decimal_commas)
    if not found or any(_is_doubtful(each, label, text) for each in found):
        return [Spec(label.name, text)]
    specs = []
    for low, high, unit in found:
        if label.bound and low == high:
            low, high = (None, high) if label.bound == "max" else (low, None)
        specs.append(Spec(label.name, text, low, high, as_meant(unit, label.usual).symbol))
    return specs


def _is_doubtful(quantity: Quantity, label: Label, text: str) -> bool:
    """What reads as a quantity, but most likely is another thing or another number."""
    unit, usual, number = quantity.unit, label.usual.dimension, quantity.min or quantity.max or 0
    if unit == NO_UNIT and usual not in ("length", "") and re.search("[×xX*]", text):
        return True  # One of the numbers is a count.
    if unit.dimension == "resistivity":
        return bool(_LOST_EXPONENT.search(text))
    if unit.symbol == "N":
        return bool(_PER_WIDTH.search(text))
    if unit.symbol == "kg":
        return number < 10 and bool(_DOTTED_HUNDREDS.search(text))
    is_model = unit.dimension.endswith("hardness") and not usual.endswith("hardness")
    return is_model or (unit.symbol, usual) == ("lb", "pressure")  # 150LB is a class.


@lru_cache(maxsize=1 << 14)
def quantities_of(
    text: str, units: tuple[Unit, ...] = (), has_decimal_commas: bool = False
) -> tuple[Quantity, ...]:
    """Those that the value starts with. What is in brackets is a remark, or the same again."""
    bare = _UNIT_IN_BRACKETS.sub(r"\1", _without_sides(clean(text)))
    bare = _BOUND_IN_BRACKETS.sub(lambda it: "以上" if it[1] else "以下", bare)
    bare = _SPACED_THOUSANDS.sub("", _REMARK.sub(" ", bare).strip())
    found: list[Quantity] = []
    phrases, done = find_phrases(bare, units, has_decimal_commas=has_decimal_commas), 0
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        lead = bare[done : phrase.start]
        if not (phrase.quantities and _LEAD.fullmatch(lead)) or _EXCEPTION.search(lead):
            break
        if not _stands_alone(bare, phrase, following, has_lead=bool(lead.strip(" ,;、/") or done)):
            break
        is_split = len(phrases) == 2 and lead == " " and not phrases[0].has_unit  # 1 3MPa.
        if done and (is_split or not (lead or phrase.has_unit)):  # 1米5.
            return ()
        found += phrase.quantities
        done = phrase.end
    if any(each.unit not in (NO_UNIT, COUNT) for each in found):
        found = [each for each in found if each.unit != COUNT]
    if len(found) > 1 and found[-1].unit != NO_UNIT:  # 10, 20, 30 mm.
        found = [it._replace(unit=found[-1].unit) if it.unit == NO_UNIT else it for it in found]
    return tuple(found)


def _without_sides(text: str) -> str:
    """L1200×W800 and 1200(长)×800(宽) are both 1200×800."""
    return (
        SIDE.sub("", text)
        if len(SIDE.findall(text)) == len(re.findall("[×xX*]", text)) + 1 > 1
        else text
    )


def _stands_alone(text: str, phrase: Phrase, following: Phrase | None, *, has_lead: bool) -> bool:
    """A number with words around it needs a unit: 304不锈钢 and 5个轮子 are no quantities."""
    is_measured = all(each.unit not in (NO_UNIT, COUNT) for each in phrase.quantities)
    rest = text[phrase.end : following.start if following else None]
    if not rest.strip(" ,;、/。*") and not (has_lead and phrase.start and text[0] > "\u4dff"):
        return True
    if _CIRCUMSTANCE.match(rest) and not rest.startswith((",", ";")):  # 25℃时, 160℃加热后.
        return False
    if has_lead and text[phrase.end - 1] in "LAT" and rest[:1] > "\u4dff":  # 不锈钢316L板.
        return False
    return is_measured and (phrase.has_unit or bool(_CLAUSE_END.match(rest)))
