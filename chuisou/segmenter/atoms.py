"""Runs of characters that belong together by their form: numbers, dates, models, emoji.

Each gap between two characters gets a strength. No word may start or end at a FIXED gap. A LOOSE
gap holds only where no longer dictionary word claims the characters.
"""

from chuisou.dictionaries.characters import (
    CODE_MASK,
    DIGIT,
    HAN,
    KIND_SHIFT,
    LAST_CODE,
    LETTER,
    MARK,
    NUMERAL,
    SPACE,
    SYMBOL,
)
from chuisou.dictionaries.wordlists import STANDARDS_BODIES
from chuisou.kernels import Ints, new_bytes, new_ints, step

FREE, LOOSE, FIXED = range(3)


def _codes(characters: str) -> tuple[int, ...]:
    return tuple(map(ord, characters))


_CONNECTORS = _codes("-/_×*&'")
_NUMBER_CONNECTORS = _codes(".:·")
_UNIT_SIGNS = _codes("%‰°℃℉#")
_MAGNITUDES = _codes("万亿")
_REPEATED = _codes("-….")
_YEAR, _MONTH, _DAY, _ORDINAL, _DOT, _COMMA, _BLANK, _SLASH = _codes("年月日第., /")
_PLUS_MINUS, _DEGREE, _JOINER, _T = _codes("±°\u200dt")
_BODIES = tuple(int.from_bytes(body.encode(), "little") for body in STANDARDS_BODIES)


@step
def classify(text: Ints, characters: Ints) -> Ints:
    """The kind and folded code of each character."""
    codes = new_ints(len(text))
    for i in range(len(text)):
        codes[i] = characters[min(text[i], LAST_CODE)]
    return codes


@step
def kind_at(codes: Ints, i: int) -> int:
    return codes[i] >> KIND_SHIFT if 0 <= i < len(codes) else SPACE


@step
def code_at(codes: Ints, i: int) -> int:
    return codes[i] & CODE_MASK if 0 <= i < len(codes) else 0


@step
def _is_latin(kind: int) -> bool:
    return LETTER <= kind <= DIGIT


@step
def _is_flag_letter(code: int) -> bool:
    return 0x1F1E6 <= code <= 0x1F1FF


@step
def _digits_from(codes: Ints, i: int) -> int:
    """How many digits or numerals start at `i`, counting up to four."""
    count = 0
    while count < 4 and kind_at(codes, i + count) in (DIGIT, NUMERAL):
        count += 1
    return count


@step
def _names_standard(codes: Ints, end: int) -> bool:
    """Whether the letters before `end` are such as GB/T or ISO."""
    if code_at(codes, end - 1) == _T and code_at(codes, end - 2) == _SLASH:
        return kind_at(codes, end - 3) == LETTER
    letters, start = 0, end
    while end - start < 5 and _is_latin(kind_at(codes, start - 1)):
        start -= 1
        letters = letters << 8 | code_at(codes, start) & 0xFF
    return letters in _BODIES


@step
def _connects(text: Ints, codes: Ints, i: int) -> bool:
    """Whether the sign at `i`, between Latin letters or digits, makes one token of them."""
    code, left, right = code_at(codes, i), kind_at(codes, i - 1), kind_at(codes, i + 1)
    if code in _CONNECTORS:
        return True
    if left == DIGIT and right == DIGIT:
        thousands = kind_at(codes, i + 2) == kind_at(codes, i + 3) == DIGIT != kind_at(codes, i + 4)
        return code in _NUMBER_CONNECTORS or (text[i] == _COMMA and thousands)
    if code == _DOT:  # Not the dot of a numbered list, nor one that ends a sentence.
        return left == LETTER and text[i + 1] == code_at(codes, i + 1)
    return code == _BLANK and right == DIGIT and _names_standard(codes, i)


@step
def _bind_date(codes: Ints, gaps: Ints, month: int) -> None:
    """Bind 2024年, 3月 and 5日 around a month. Alone, 3年 and 5日 may as well be durations."""
    gaps[month] = LOOSE
    year = month - 2 if code_at(codes, month - 2) == _YEAR else month - 3
    if code_at(codes, year) == _YEAR and _digits_from(codes, year - 1):
        gaps[year] = LOOSE
    day = month + 1 + _digits_from(codes, month + 1)
    if day > month + 1 and code_at(codes, day) == _DAY:
        gaps[day] = LOOSE


@step
def _bind_number(codes: Ints, gaps: Ints, i: int) -> None:
    """Bind the digit or numeral at `i` to what follows it."""
    following = code_at(codes, i + 1)
    if following == _MONTH:
        _bind_date(codes, gaps, i + 1)
    elif following in _MAGNITUDES or kind_at(codes, i) == kind_at(codes, i + 1) == NUMERAL:
        gaps[i + 1] = LOOSE
    elif following in _UNIT_SIGNS and kind_at(codes, i) == DIGIT:
        gaps[i + 1] = FIXED


@step
def _bind_sign(text: Ints, codes: Ints, gaps: Ints, i: int) -> None:
    code, right = code_at(codes, i), kind_at(codes, i + 1)
    following = code_at(codes, i + 1)
    leads = (code == _PLUS_MINUS and right == DIGIT) or (code == _DEGREE and right == LETTER)
    repeats = kind_at(codes, i) == SPACE == right or (code in _REPEATED and code == following)
    if _is_latin(right) and _is_latin(kind_at(codes, i - 1)) and _connects(text, codes, i):
        gaps[i] = gaps[i + 1] = LOOSE
    elif leads or repeats:
        gaps[i + 1] = LOOSE
    elif _is_flag_letter(code) and _is_flag_letter(following) and gaps[i] == FREE:
        gaps[i + 1] = FIXED


@step
def gap_strengths(text: Ints, codes: Ints) -> Ints:
    """`gaps[i]` is the strength of the gap before character `i`; both ends are FREE."""
    gaps = new_bytes(len(codes) + 1)
    for i in range(len(codes)):
        kind = codes[i] >> KIND_SHIFT
        if kind == HAN:
            continue
        if kind == NUMERAL and code_at(codes, i - 1) == _ORDINAL:
            gaps[i] = LOOSE
        if _is_latin(kind) and _is_latin(kind_at(codes, i + 1)):
            gaps[i + 1] = FIXED
        elif kind in (NUMERAL, DIGIT):
            _bind_number(codes, gaps, i)
        elif kind in (SYMBOL, SPACE):
            _bind_sign(text, codes, gaps, i)
        elif kind == MARK and kind_at(codes, i - 1) != SPACE:
            gaps[i] = FIXED
            in_word = _is_latin(kind_at(codes, i - 1)) and _is_latin(kind_at(codes, i + 1))
            if in_word or (code_at(codes, i) == _JOINER and kind_at(codes, i + 1) == SYMBOL):
                gaps[i + 1] = FIXED
    gaps[len(codes)] = FREE
    return gaps
