"""Numbers with units, as makers print them and buyers type them.

A phrase is numbers joined by signs for ranges, sizes and alternatives, between words for bounds:
`≤80`, `Φ4-8mm`, `600×400×148`, `380/660V`, `2米以上`. All text here has been through `clean`.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from chuisou.products.units import COUNT, NO_UNIT, UNIT, Unit, unit_named, unit_of

_AT_MOST = (
    "≤|<=|=<|不超过|不大于|不高于|不多于|小于等于|小于或等于|至多|最多|最大|最高|"
    "ra ?≤|[常室]温 ?[-~至]|max\\.?|up to"
)
_AT_LEAST = "≥|>=|=>|不小于|不低于|不少于|大于等于|大于或等于|至少|最少|最小|最低|min\\.?"
_BELOW, _ABOVE = "<|小于|低于|少于|不到|不足|under|below", ">|大于|高于|多于|超过|over|above"
_ABOUT = "约|大约|大概|≈|approx\\.?|about"
COMPARISON = f"{_AT_MOST}|{_AT_LEAST}|{_BELOW}|{_ABOVE}|{_ABOUT}"

_NUMBER = r"\d+(?:[.,]\d+)*(?: ?[×x*] ?10\^[-+]?\d{1,2}|\^[-+]?\d{1,2}(?![.\d]))?(?:万(?!元))?"
_MARK = r"(?:φ|dn|ac|dc|ra|hrc|hbw?|hv|¥|交流|直流)"
_TOLERANCE = rf"(?:±|\+/-) ?{_NUMBER}|\^[-+]\d[.\d]*(?:_[-+]?\d[.\d]*)?"
_WIRING = r"(?-i:[DYP]|-\dP)(?![a-z\d])|△"  # Delta, star and poles.


def _term(group: str) -> str:
    """One number with its unit. `group` opens each part."""
    return (
        rf"{group}{_MARK} ?)?{group}(?:[-+±]|\+/-|零下)? ?)(?:{_MARK} ?)?{group}{_NUMBER})"
        rf"(?: ?(?:{_TOLERANCE})(?: ?%)?)?(?: ?(?!{_WIRING})(?:/ (?=\D)|-(?=hz))?{group}{UNIT}))?"
        rf"(?: ?(?:{_TOLERANCE}) ?{UNIT}?)?(?: ?(?:{_WIRING}|[ad]c(?![a-z\d])))?"
    )


_TERM = re.compile(_term("("), re.IGNORECASE)
_JOINT = re.compile(
    r" ?(?:(?P<range>~+|-+|→|至|到|to|[和与](?=[^,;]{1,16}之间)|\.{2,3})"
    r"|(?P<times>[×x*])|(?P<or>[/、]|或者?)) ?",
    re.IGNORECASE,
)
_BEFORE = re.compile(
    f"(?:(?P<at_most>{_AT_MOST})|(?P<at_least>{_AT_LEAST})|(?P<below>{_BELOW})|(?P<above>{_ABOVE})"
    f"|(?P<about>{_ABOUT})|从|介于) ?",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r" ?(?:(?P<at_most>及?以[下内]|之内|max\b)|(?P<at_least>及?以上|起(?!重)|\+(?! ?\d))"
    r"|(?P<about>左右|上下)|之间)",
    re.IGNORECASE,
)
_START = re.compile(
    rf"[<>≤≥]|(?<![a-z\d.^_])(?<![a-z\d][-/])(?:{COMPARISON}|从|介于|{_MARK}|零下|[-+±\d])",
    re.IGNORECASE,
)
_RUNS_ON = re.compile(r"[a-z\d#]|[-/.:+_⁄][a-z\d]| \d+[/⁄]\d+(?![\d.])", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d?(?:,\d{3})+(?:\.\d+)?|[1-9]\d\d(?:,\d00)+")
_DECIMAL_COMMA = re.compile(r"\d+,\d|0,\d+|\d,\d5")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_PLAIN = re.compile(r"(?:0|[1-9]\d{0,7})(?:\.\d{1,9})?")
_MOST_TERMS = 24
_DENOMINATORS = (2, 3, 4, 5, 6, 8, 16, 32, 64)
_STEEPEST_FALL = 4
_LARGEST_MULTIPLIER = 12
_SIDES = {"mm2": "mm", "mm3": "mm", "cm2": "cm", "cm3": "cm", "m2": "m", "m3": "m"}


class Quantity(NamedTuple):
    min: float | None
    max: float | None
    unit: Unit


class Phrase(NamedTuple):
    start: int
    end: int
    quantities: list[Quantity]
    """Empty if its reading is in doubt."""
    bound: str
    """`at_most`, `at_least`, `below`, `above`, `about`, or empty."""
    is_size: bool
    """Its quantities are the sides of one thing, and not a choice."""
    has_unit: bool
    """One of its own."""


class _Term(NamedTuple):
    joint: str
    """What ties it to the one before: `range`, `times`, `or`, or nothing."""
    value: float | None
    unit: Unit | None
    mark: str
    is_in_myriads: bool = False


def find_phrases(
    text: str, units: Sequence[Unit] = (), *, has_decimal_commas: bool = False
) -> list[Phrase]:
    """`units` are those of its label. Numbers inside a code, such as M12 or Y2-355L, are none."""
    found, at = [], 0
    while start := _START.search(text, at):
        phrase = _phrase_at(text, start.start(), units, has_decimal_commas)
        found += [phrase] if phrase else []
        at = phrase.end if phrase else start.end()
    return found


def _phrase_at(text: str, start: int, units: Sequence[Unit], commas: bool) -> Phrase | None:
    before = _BEFORE.match(text, start)
    terms: list[_Term] = []
    at, end, joint = before.end() if before else start, start, ""
    while len(terms) < _MOST_TERMS and (match := _TERM.match(text, at)):
        terms.append(_read_term(match, joint, commas))
        end = match.end()
        if not (sign := _JOINT.match(text, end)):
            break
        at, joint = sign.end(), sign.lastgroup or ""
        at -= sign[0].endswith("--") and (terms[-1].value or 0) < 0  # -40--10, but 10--20.
    if not terms:
        return None
    after = _AFTER.match(text, end)
    bound = (after and after.lastgroup) or (before and before.lastgroup) or ""
    end = after.end() if after else end
    has_unit = any(term.unit for term in terms)
    is_code = (
        _RUNS_ON.match(text, end)
        and text[end - 1].isascii()
        and not (has_unit and text[end] == " ")
    )
    terms = [] if is_code else _resolved(terms, units)
    quantities = [_bounded(each, bound) for each in _quantities(terms)]
    is_size = any(term.joint == "times" for term in terms[1:])
    return Phrase(start, end, quantities, bound, is_size, has_unit)


def _read_term(match: re.Match[str], joint: str, has_decimal_commas: bool) -> _Term:
    mark, sign, digits, unit = ((each or "").strip() for each in match.groups())
    value = _number(digits, has_decimal_commas)
    if value and sign in ("-", "零下"):
        value = -value
    named = unit or {"¥": "元"}.get(mark, mark * mark.upper().startswith("H"))
    return _Term(joint, value, unit_named(named), mark.lower(), digits.endswith("万"))


def _number(text: str, has_decimal_commas: bool) -> float | None:
    digits, _, exponent = text.removesuffix("万").partition("^")
    if exponent:
        digits = re.sub(r" ?[×xX*] ?10$", "", digits) if digits != "10" else "1"
    if _THOUSANDS.fullmatch(digits) or (has_decimal_commas and _DOTTED_THOUSANDS.fullmatch(digits)):
        digits = digits.replace("," if "," in digits else ".", "")
    elif _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(",", ".")
    if not _PLAIN.fullmatch(digits):  # A date, a phone number or a code.
        return None
    if exponent and "10^" not in text:  # A tolerance, raised.
        exponent = ""
    return float(f"{digits}e{int(exponent or 0) + 4 * text.endswith('万')}")


def _resolved(terms: list[_Term], units: Sequence[Unit]) -> list[_Term]:
    """Each with its unit, and without counts such as the 3 of 3×400V. None, if one is in doubt."""
    if any(term.value is None for term in terms):
        return []
    stated = [term.unit for term in terms if term.unit]
    joints = [term.joint for term in terms[1:]]
    if joints and not stated and joints == ["or"] * (len(units) - 1):  # V/Hz over 380/50.
        return [term._replace(unit=unit) for term, unit in zip(terms, units, strict=True)]
    unit = stated[-1] if stated else units[0] if units else NO_UNIT
    if "times" in joints:
        if unit.symbol in _SIDES and not stated:
            unit = unit_of(_SIDES[unit.symbol])
        elif (stated or [unit])[0].dimension not in ("length", ""):
            terms = _without_multiplier(terms)
    marks = {term.mark for term in terms}
    if marks & {"dn", "φ"} and unit.dimension not in ("length", ""):
        return []
    if "dn" in marks and unit.symbol == "in":  # DN65 among the inches of its column.
        unit = NO_UNIT
    if _is_fraction(terms, unit):
        ratio = (terms[0].value or 0) / (terms[1].value or 1)
        # A pipe's 1/2" is a name, and no length.
        return [_Term("", ratio, unit, "")] if unit.symbol == "hp" else []
    resolved = []
    for term in reversed(terms):
        resolved.append(term._replace(unit=(unit := term.unit or unit)))
    return resolved[::-1]


def _without_multiplier(terms: list[_Term]) -> list[_Term]:
    at = next(i for i, term in enumerate(terms) if term.joint == "times")
    counts = [
        i
        for i, term in ((at - 1, terms[at - 1]), (at, terms[at]))
        if term.unit in (None, COUNT) and term.value in range(1, _LARGEST_MULTIPLIER + 1)
    ]
    if len(counts) == 2 and terms[at - 1].value == terms[at].value:
        counts.pop()
    if len(counts) != 1 or sum(term.joint == "times" for term in terms) > 1:
        return []
    rest = terms[: counts[0]] + terms[counts[0] + 1 :]
    return [term._replace(joint="") if term.joint == "times" else term for term in rest]


def _is_fraction(terms: list[_Term], unit: Unit) -> bool:
    """11/4 is how 1¼ comes out once it has lost its space."""
    return unit.symbol in ("hp", "in") and any(
        below.joint == "or"
        and not above.unit
        and below.value in _DENOMINATORS
        and (
            above.value == 1
            or (unit.symbol == "in" and (above.value or 0) % 2 == 1)
            or (above.value, below.value) == (3, 4)
        )
        for above, below in pairwise(terms)
    )


def _quantities(terms: list[_Term]) -> list[Quantity]:
    runs: list[list[_Term]] = []
    for term in terms:
        last = runs[-1][-1].unit if runs else None
        if term.joint == "range" and last and term.unit and last.dimension == term.unit.dimension:
            runs[-1].append(term)
        else:
            runs.append([term])
    found = []
    for run in runs:
        if len(run) != 2:  # 4-8-12 m is a choice, but 2024-1-13 is a date.
            values = [term.value or 0 for term in run]
            if len(run) > 1 and (run[0].unit == NO_UNIT or values != sorted(map(abs, values))):
                return []
            found += [Quantity(term.value, term.value, term.unit or NO_UNIT) for term in run]
        elif span := _range(*run):
            found.append(span)
        else:
            return []
    return found


def _range(first: _Term, second: _Term) -> Quantity | None:
    assert first.value is not None and first.unit and second.value is not None and second.unit  # noqa: PT018
    low = first.value
    if second.is_in_myriads and not first.is_in_myriads and low * 1e4 < second.value:  # 1-2万.
        low *= 1e4
    if first.unit != second.unit:  # 100mA to 3A.
        low = float(f"{second.unit.from_base(first.unit.to_base(low)):.9g}")
    is_holes = second.mark == "φ" and not first.mark  # 4-φ18 is four holes.
    # A fan's pressure is printed falling, but 400-50 is a voltage and a frequency.
    steepest = 1 if second.unit == NO_UNIT else _STEEPEST_FALL
    if is_holes or low > steepest * second.value > 0:
        return None
    return Quantity(min(low, second.value), max(low, second.value), second.unit)


def _bounded(quantity: Quantity, bound: str) -> Quantity:
    if quantity.min != quantity.max:
        return quantity
    if bound in ("at_most", "below"):
        return quantity._replace(min=None)
    return quantity._replace(max=None) if bound in ("at_least", "above") else quantity
