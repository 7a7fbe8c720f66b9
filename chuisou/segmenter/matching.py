"""Maximum matching. Each function returns `cuts`, which has a 1 at each gap that parts words."""

from chuisou.dictionaries.characters import CODE_MASK
from chuisou.dictionaries.layers import (
    UNKNOWN_COST,
    entry_before,
    longest_under,
    span_cost,
    word_cost,
)
from chuisou.kernels import Ints, new_bytes, new_ints, step
from chuisou.segmenter.atoms import FIXED, FREE


@step
def longest_word(layers: Ints, codes: Ints, gaps: Ints, end: int) -> int:
    """The length of the longest dictionary word that ends at `end`, or else 1."""
    entry = layers[codes[end - 1] & CODE_MASK]
    length = best = 1
    while length < longest_under(entry) and length < end:
        length += 1
        entry = entry_before(layers, entry, codes[end - length] & CODE_MASK)
        if word_cost(entry) != 0 and gaps[end - length] != FIXED:
            best = length
    return best


@step
def reverse_match(layers: Ints, codes: Ints, gaps: Ints) -> Ints:
    cuts = new_bytes(len(gaps))
    end = len(codes)
    while end > 0:
        cuts[end] = 1
        atom = end - 1
        while gaps[atom] != FREE:
            atom -= 1
        end = min(atom, end - longest_word(layers, codes, gaps, end))
    cuts[0] = 1
    return cuts


@step
def forward_match(forward_layers: Ints, codes: Ints, gaps: Ints) -> Ints:
    """The mirror image: reverse matching of the reversed text against the reversed words."""
    return mirror(reverse_match(forward_layers, codes[::-1], gaps[::-1]))


@step
def mirror(values: Ints) -> Ints:
    mirrored = new_bytes(len(values))
    for i in range(len(values)):
        mirrored[i] = values[len(values) - 1 - i]
    return mirrored


@step
def offsets_of(cuts: Ints) -> Ints:
    found, count = new_ints(len(cuts)), 0
    for i in range(len(cuts)):
        found[count] = i  # Written at every gap and kept at cuts: a branch here is hard to predict.
        count += cuts[i]
    return found[:count]


@step
def _path_cost(layers: Ints, codes: Ints, cuts: Ints, start: int, end: int) -> int:
    total = 0
    for i in range(start + 1, end + 1):
        if cuts[i]:
            total += span_cost(layers, codes, start, i) or UNKNOWN_COST
            start = i
    return total


@step
def settle(layers: Ints, codes: Ints, cuts: Ints, rival: Ints) -> None:
    """Where two readings differ, change `cuts` to the one whose words are together likelier."""
    start, differs = 0, False
    for end in range(1, len(cuts)):
        if cuts[end] != rival[end]:
            differs = True
        elif cuts[end]:
            if differs and (
                _path_cost(layers, codes, rival, start, end)
                < _path_cost(layers, codes, cuts, start, end)
            ):
                for i in range(start, end):
                    cuts[i] = rival[i]
            start, differs = end, False
