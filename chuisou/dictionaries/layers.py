"""The layered dictionary: its layout in one flat array, and the look-up.

Words are keyed from their last character, for reverse matching.

1. The first layer has one entry for every character.
2. Each of those points to a small hash table of the stems that end in it: one entry for each
   character that can come before. The entry says whether the stem is a word, and how long the
   longest word under it is.
3. Each stem points to what is left of its longer words, in tables of the same form.

An entry is one integer. From the low bits: the character, the word's cost (0 if it is no word),
the longest length under it, and the size and place of its table in the next layer.
"""

import math

from chuisou.dictionaries.characters import CODE_MASK
from chuisou.kernels import Ints, step

LONGEST_WORD = 63
_COST, _LONGEST, _SIZE, _PLACE = 21, 28, 34, 39
_HIGHEST_COST = 127
_CORPUS_WORDS = 60_000_000


def cost_of_count(count: float) -> int:
    """Minus the log of a word's probability, in quarters."""
    return min(max(round(4 * math.log(_CORPUS_WORDS / count)), 1), _HIGHEST_COST)


UNKNOWN_COST = cost_of_count(1)


@step
def first_slot(code: int, mask: int) -> int:
    return (code * 0x9E3779B1 >> 15) & mask


def new_entry(code: Ints, cost: Ints, longest: Ints, size_bits: Ints, place: Ints) -> Ints:
    return code | cost << _COST | longest << _LONGEST | size_bits << _SIZE | place << _PLACE


@step
def entry_before(layers: Ints, entry: int, code: int) -> int:
    """The entry for `code` followed by the characters of `entry`, or 0."""
    place, mask = entry >> _PLACE, (1 << (entry >> _SIZE & 31)) - 1
    slot = first_slot(code, mask)
    found: int = layers[place + slot]
    while found != 0 and found & CODE_MASK != code:
        slot = (slot + 1) & mask
        found = layers[place + slot]
    return found


@step
def longest_under(entry: int) -> int:
    return entry >> _LONGEST & LONGEST_WORD


@step
def word_cost(entry: int) -> int:
    """0 if the entry is only part of a word."""
    return entry >> _COST & _HIGHEST_COST


@step
def span_cost(layers: Ints, codes: Ints, start: int, end: int) -> int:
    """The cost of the word `codes[start:end]`, or 0 if there is none such."""
    entry = layers[codes[end - 1] & CODE_MASK]
    for length in range(2, end - start + 1):
        if length > longest_under(entry):
            return 0
        entry = entry_before(layers, entry, codes[end - length] & CODE_MASK)
    return word_cost(entry)
