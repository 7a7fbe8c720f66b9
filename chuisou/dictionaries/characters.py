"""What kind each character is, and which other it is a spelling of.

Folding maps one character to one, so that an offset in folded text is an offset in the original.
"""

import unicodedata
from functools import cache

from chuisou.dictionaries.cache import cached
from chuisou.kernels import from_utf32, utf32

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
    plain = unicodedata.normalize("NFKC", character).lower()
    if plain == character or len(plain) > 1:
        return character
    return character if unicodedata.category(character) == "No" else plain  # ①6204 is not 16204.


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
    import numpy as np
    from opencc import OpenCC

    simpler = np.arange(LAST_CODE, dtype=np.int32)
    characters = list(from_utf32(simpler))
    kinds = np.fromiter(map(_kind, characters), np.int32)
    # One a line, so that no phrase rule makes a character's spelling depend on its neighbours.
    han = "\n".join(from_utf32(simpler[kinds == HAN]))
    simpler[kinds == HAN] = np.frombuffer(utf32(OpenCC("t2s").convert(han)[::2]), np.int32)
    folded = np.frombuffer(utf32("".join(map(_fold, characters))), np.int32)
    folded = simpler[simpler[folded]]  # A few simplified forms have a simpler form of their own.
    table = np.append(kinds[folded] << KIND_SHIFT | folded, MARK << KIND_SHIFT | LAST_CODE)
    return table.astype(np.int32).tobytes()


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
