"""What kind each character is, and which other it is a spelling of.

Folding maps one character to one, so that an offset in folded text is an offset in the original.
"""

import unicodedata
from array import array
from functools import cache

from chuisou.dictionaries.cache import cached

# Kinds, ordered so that kernels can test for a group with one comparison.
HAN, NUMERAL, LETTER, DIGIT, SYMBOL, SPACE, MARK = range(7)
KIND_SHIFT = 21
CODE_MASK = (1 << KIND_SHIFT) - 1
LAST_CODE = 0x33FFF
"""Above this lie only tags, variation selectors and private use: all are treated as marks."""

_NUMERALS = "〇零一二三四五六七八九十百千万亿两"
_LOOKALIKES = {
    **dict.fromkeys("Øø∅⌀Фф", "φ"),  # Ways of typing the diameter sign.
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("✕╳", "×"),
    "○": "〇",
    "∶": ":",
    "²": "2",
    "³": "3",
}


def _fold(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if unicodedata.category(character) == "No":  # ①6204 is not 16204.
        return character
    plain = unicodedata.normalize("NFKC", character).lower()
    return plain if len(plain) == 1 else character


def _kind(character: str) -> int:
    category, code = unicodedata.category(character), ord(character)
    if character in _NUMERALS:
        return NUMERAL
    is_kana_or_hangul = (category == "Lo" and code >= 0x2E80) or character == "ー"
    if 0x3400 <= code <= 0x9FFF or code >= 0x20000 or is_kana_or_hangul:
        return HAN  # All of them are matched a character at a time.
    if category == "Nd":
        return DIGIT
    if category[0] == "L" or category == "Nl" or 0x3380 <= code <= 0x33DF:  # Ⅱ and ㎜
        return LETTER
    if category[0] == "M" or character == "\u200d" or 0x1F3FB <= code <= 0x1F3FF:  # Skin tones.
        return MARK
    return SPACE if character.isspace() else SYMBOL


def _build_table() -> bytes:
    from opencc import OpenCC

    folded = [_fold(chr(code)) for code in range(LAST_CODE)]
    han = sorted({character for character in folded if _kind(character) == HAN})
    # One a line, so that no phrase rule makes a character's spelling depend on its neighbours.
    simplified = dict(zip(han, OpenCC("t2s").convert("\n".join(han)).split("\n"), strict=True))
    for _ in range(2):  # A few simplified forms have a simpler form of their own.
        folded = [simplified.get(character, character) for character in folded]
    table = array("i", (_kind(each) << KIND_SHIFT | ord(each) for each in folded))
    table.append(MARK << KIND_SHIFT | LAST_CODE)
    return table.tobytes()


@cache
def character_table() -> memoryview:
    """For each code point up to LAST_CODE, its kind and the code point it folds to."""
    return memoryview(cached("characters", b"", _build_table)).cast("i")


class _Folding(dict[int, int]):
    def __missing__(self, code: int) -> int:
        self[code] = character_table()[min(code, LAST_CODE)] & CODE_MASK
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower case, half width and Simplified, at the same length."""
    return text.translate(_FOLDING)


def normalize(word: str) -> str:
    """Folded, with ligatures such as ㎜ spelled out. The length may change."""
    return fold(unicodedata.normalize("NFKC", fold(word)))
