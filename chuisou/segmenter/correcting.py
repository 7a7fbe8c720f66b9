"""A linear model that corrects maximum matching, one gap at a time.

Each gap is judged by the characters around it and by the words that matching found there. Features
are hashed into one table of small integer weights.
"""

from chuisou.dictionaries.characters import CODE_MASK, SPACE
from chuisou.dictionaries.layers import span_cost
from chuisou.kernels import Ints, new_bytes, new_ints, step
from chuisou.segmenter.atoms import FIXED, code_at, kind_at
from chuisou.segmenter.matching import longest_word

WEIGHTS = 1 << 20
FEATURES = 18
WEIGHT_UNIT = 32
"""The stored weight that stands for 1 in log odds."""
MATCH_PRIOR = 2
"""The log odds that matching is right, where the model has learned nothing."""


@step
def _mix(a: int, b: int) -> int:
    mixed = (a + 1) * 0x2545F491 + b * 0x1B873593
    return (mixed ^ mixed >> 29) & 0x3FFFFFFF


@step
def describe(layers: Ints, codes: Ints, gaps: Ints, cuts: Ints, rival: Ints) -> tuple[Ints, Ints]:
    """For each character, the matched word that holds it. For each gap, what matching saw."""
    words, evidence = new_ints(len(codes)), new_ints(len(cuts))
    ending, starting, spanning = new_bytes(len(cuts)), new_bytes(len(cuts)), new_bytes(len(cuts))
    costs, lengths = new_bytes(len(codes)), new_bytes(len(codes))
    start = word = 0
    for end in range(1, len(cuts)):
        word = _mix(word, codes[end - 1] & CODE_MASK)
        length = longest_word(layers, codes, gaps, end)
        ending[end] = starting[end - length] = min(length, 5)
        for i in range(end - length + 1, end):
            spanning[i] = max(spanning[i], min(length, 5))
        if cuts[end]:
            cost = span_cost(layers, codes, start, end) >> 3
            for i in range(start, end):
                words[i], costs[i], lengths[i] = _mix(word, i - start), cost, min(end - start, 5)
            start, word = end, 0
    for i in range(1, len(codes)):
        matched = cuts[i] | rival[i] << 1 | lengths[i - 1] << 2 | lengths[i] << 5
        overlaps = ending[i] | starting[i] << 3 | spanning[i] << 6
        evidence[i] = matched | overlaps << 8 | costs[i - 1] << 17 | costs[i] << 21
    return words, evidence


@step
def find_features(codes: Ints, words: Ints, evidence: Ints, i: int, slots: Ints) -> None:
    """Fill `slots` with the places of the weights that bear on the gap before character `i`."""
    a, b, c, d = (
        code_at(codes, i - 2),
        code_at(codes, i - 1),
        code_at(codes, i),
        code_at(codes, i + 1),
    )
    kinds = kind_at(codes, i - 1) | kind_at(codes, i) << 3
    wider_kinds = kinds | kind_at(codes, i - 2) << 6 | kind_at(codes, i + 1) << 9
    seen = evidence[i]
    cut, matched = seen & 1, seen & 0xFF
    pair, left, right = _mix(b, c), words[i - 1], words[i]
    features = (
        b, c, _mix(a, b), pair, _mix(c, d), _mix(a, pair), _mix(pair, d),
        _mix(a, matched), _mix(b, matched), _mix(c, matched), _mix(d, matched),
        _mix(left, cut), _mix(right, cut), _mix(left, right),
        _mix(wider_kinds, cut), _mix(kinds, matched), seen & 0x1FFFF, _mix(seen >> 17, matched),
    )  # fmt: skip
    for n in range(FEATURES):
        slots[n] = (features[n] + n * 0x9E377) & (WEIGHTS - 1)


@step
def is_open(codes: Ints, gaps: Ints, i: int) -> bool:
    """Whether the model has a say. Gold text shows nothing of spaces."""
    return gaps[i] != FIXED and kind_at(codes, i - 1) != SPACE and kind_at(codes, i) != SPACE


@step
def corrected(
    weights: Ints, layers: Ints, codes: Ints, gaps: Ints, cuts: Ints, rival: Ints
) -> Ints:
    words, evidence = describe(layers, codes, gaps, cuts, rival)
    slots, better = new_ints(FEATURES), new_bytes(len(cuts))
    better[0] = 1
    for i in range(1, len(cuts)):
        better[i] = cuts[i]
        if is_open(codes, gaps, i):
            find_features(codes, words, evidence, i, slots)
            score = (2 * cuts[i] - 1) * MATCH_PRIOR * WEIGHT_UNIT
            for n in range(FEATURES):
                score += weights[slots[n]]
            better[i] = int(score > 0)
    return better


@step
def restore_terms(own_layers: Ints, codes: Ints, matched: Ints, cuts: Ints) -> None:
    """Undo the model's changes to the matched words that are in the user's own dictionary."""
    start = 0
    for end in range(1, len(cuts)):
        if matched[end]:
            if span_cost(own_layers, codes, start, end):
                for i in range(start, end + 1):
                    cuts[i] = matched[i]
            start = end
