"""A cell's value as its number format shows it (ECMA-376, part 1, 18.8.31).

Dates are written as ISO 8601 whatever their format, so that none is ambiguous.
"""

import math
import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from python_calamine import CellError

_TOKEN = re.compile(
    r"""(?ix) "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*]
    | (?P<condition>\[[<>=][^]]*]) | \[[^]]*] | [_*].
    | (?P<digits>general | G/通用格式 | @ | (?:[#0]\\?\ )?[#?]+/[#?\d]+
                | (?:[#0?][#0?,]*(?:\.[#0?]*)? | \.[#0?]+) (?:e[+-]0+)?)
    | (?P<end>;) | (?P<percent>%) | (?P<bare>.)"""
)
_ROUNDING = Context(400, ROUND_HALF_UP)


class _Section(NamedTuple):
    """The format for positive numbers, for negative ones, or for zero."""

    before: str = ""
    digits: str = ""
    after: str = ""
    scale: int = 1


def shown(value: object, number_format: str) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case int() | float() if math.isfinite(value):
            return _number(value, _sections(number_format))
        case datetime():
            return f"{value.date()} {shown(value.time(), '')}"
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return value.value
    return str(value)


@lru_cache(1024)
def _sections(number_format: str) -> tuple[_Section, ...]:
    """A format with conditions, or with digits in several places, gives way to the bare number."""
    sections = [_Section()]
    for token in _TOKEN.finditer(number_format):
        kind, last = token.lastgroup, sections[-1]
        if kind == "condition" or (kind == "digits" and last.digits):
            return (_Section(),)
        if kind == "end":
            sections.append(_Section())
        elif kind == "digits":
            sections[-1] = last._replace(digits=token[kind])
        elif kind:
            if last.digits:
                last = last._replace(after=last.after + token[kind])
            else:
                last = last._replace(before=last.before + token[kind])
            sections[-1] = last._replace(scale=100) if kind == "percent" else last
    return tuple(sections)


def _number(value: float, sections: tuple[_Section, ...]) -> str:
    index = 1 if value < 0 else 2 if value == 0 else 0
    before, digits, after, scale = sections[index if index < len(sections) else 0]
    # Some formats mark a negative number only by its colour.
    sign = "-" * (value < 0 and not (len(sections) > 1 and {"-", "("} & set(before)))
    if before and not digits:
        return before
    return f"{sign}{before}{_digits(abs(value) * scale, digits)}{after}"


def _digits(number: float, pattern: str) -> str:
    if "/" in pattern and pattern[0] in "#0?":
        return _fraction(number, pattern.partition("/")[2])
    if not pattern or pattern.strip("#0?,."):
        return str(int(number)) if number % 1 == 0 and number < 1e15 else _general(number)
    whole, _, decimals = pattern.rstrip(",").partition(".")
    thousands = len(pattern) - len(pattern.rstrip(","))
    exact = Decimal(f"{number:.15g}").scaleb(-3 * thousands)  # Excel keeps 15 digits.
    rounded = exact.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING)
    left, _, right = format(rounded, ",f" if "," in whole else "f").partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    return left.zfill(whole.count("0")) + (right and f".{right}")


def _general(number: float) -> str:
    text = f"{number:.11g}" if number < 1e9 else f"{number:.15g}"
    return format(Decimal(text), "f") if 1e-10 < number < 1e21 else text.upper()


def _fraction(number: float, denominator: str) -> str:
    largest = int(denominator) if denominator.isdecimal() else 10 ** len(denominator) - 1
    whole, rest = divmod(Fraction(number).limit_denominator(largest or 1), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"
