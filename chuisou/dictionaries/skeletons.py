"""Folding whole pages, and what is left of a text when all its spellings are made alike."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from chuisou.dictionaries.characters import CODE_MASK, character_table, normalize
from chuisou.kernels import from_utf32, utf32

LIGATURES = "".join(map(chr, [*range(0x2160, 0x2180), *range(0x3380, 0x33E0)]))
"""Such as Ⅱ and ㎜, which are indexed as they are typed."""
UNSTEADY = " -/_#.0x×*"
"""What spellings of one term may differ in: CK-6140 is ck6140, 4.0 is 4, and 2×3 is 2x3."""

_LIGATURE = re.compile(f"[{LIGATURES}\ufb00-\ufb06]")
_UNSTEADY = re.compile(f"[{re.escape(UNSTEADY)}]")


def spell_out(text: str) -> str:
    def spell(ligature: re.Match[str]) -> str:
        is_unit = "\u3380" <= ligature[0] <= "\u33df"  # An atom of its own, even beside letters.
        return f"-{normalize(ligature[0])}-" if is_unit else normalize(ligature[0])

    return _LIGATURE.sub(spell, text)


def fold_page(text: str) -> str:
    """As `characters.fold`, many times faster on a whole page."""
    return from_utf32(_folded(text))


def skeleton(folded: str) -> str:
    """A text's skeleton holds that of each of its index terms."""
    return _UNSTEADY.sub("", folded)


def skeleton_codes(text: str) -> NDArray[np.int32]:
    """The code points of the skeleton of any text."""
    codes = _folded(spell_out(text))
    return codes.compress(_are_steady().take(codes, mode="clip"))


def fold_codes(codes: NDArray[np.int32]) -> NDArray[np.int32]:
    return _folded_codes().take(codes, mode="clip")


def _folded(text: str) -> NDArray[np.int32]:
    return fold_codes(np.frombuffer(utf32(text), np.int32))


@cache
def _folded_codes() -> NDArray[np.int32]:
    codes: NDArray[np.int32] = np.asarray(character_table()) & CODE_MASK
    return codes


@cache
def _are_steady() -> NDArray[np.bool_]:
    unsteady = list(map(ord, UNSTEADY))
    return np.isin(np.arange(max(unsteady) + 2), unsteady, invert=True)
