"""The kernel that turns a text into its TF-IDF vector, with no string made on the way."""

import math
from array import array
from collections.abc import Mapping

from chuisou.dictionaries.characters import CODE_MASK, KIND_SHIFT, LETTER
from chuisou.dictionaries.layers import LONGEST_WORD, span_cost
from chuisou.kernels import Floats, Ints, Kernel, as_ints, new_floats, new_ints, step, utf32
from chuisou.segmenter.atoms import classify, gap_strengths
from chuisou.segmenter.matching import reverse_match

_LONGEST_INNER_WORD = 8
_TITLE_REPEATS = 3  # A product page may say little beyond its title.
_KEY_PRIME = 2**42 - 11  # A float holds such a key exactly.
_START, _END, _WORD = range(3)
_FEATURE_INTS = 3


@step
def _key(codes: Ints, start: int, end: int) -> int:
    """Never 0, which marks an empty slot."""
    key = 0
    for i in range(start, end):
        key = (key * 1_000_003 + (codes[i] & CODE_MASK)) % _KEY_PRIME
    return key + 1


@step
def _slot(table: Floats, key: int) -> int:
    """Where a key is or belongs, in a hash table of keys each followed by its value."""
    mask = len(table) - 2
    slot = (((key ^ key >> 21) & 0x7FFFFFFF) * 0x9E3779B1 >> 24) & mask
    while table[slot] != key and table[slot] != 0:
        slot = (slot + 2) & mask
    return slot


@step
def _value(table: Floats, key: int) -> float:
    value: float = table[_slot(table, key) + 1]
    return value


@step
def _table_size(terms: int) -> int:
    size = 16
    while size < 3 * terms:
        size *= 2
    return size


def term_table(values: Mapping[str, float]) -> Floats:
    table = array("d", bytes(8 * _table_size(len(values))))
    for term, value in values.items():
        key = _key(as_ints(utf32(term)), 0, len(term))
        slot = _slot(table, key)
        table[slot], table[slot + 1] = key, value
    return memoryview(table)


@step
def _note(features: Ints, size: int, start: int, end: int, word: int) -> int:
    features[size + _START], features[size + _END], features[size + _WORD] = start, end, word
    return size + _FEATURE_INTS


@step
def _features(text: Ints, codes: Ints, layers: Ints, stops: Floats, direction: Floats) -> Ints:
    """Each word and the words inside it: a page on 深沟球轴承 is a page on 轴承."""
    cuts = reverse_match(layers, codes, gap_strengths(text, codes))
    features, size = new_ints(_FEATURE_INTS * (_LONGEST_INNER_WORD // 2) * len(codes)), 0
    start, is_alphabetic, is_ascii = 0, True, True
    for end in range(1, len(cuts)):
        is_alphabetic = is_alphabetic and codes[end - 1] >> KIND_SHIFT <= LETTER
        is_ascii = is_ascii and codes[end - 1] & CODE_MASK < 128
        if not cuts[end]:
            continue
        key, length = _key(codes, start, end), end - start
        # Numbers and lone characters would only lengthen the vector.
        has_subject = is_alphabetic and 1 < length <= LONGEST_WORD and not _value(stops, key)
        if has_subject or _value(direction, key):
            size = _note(features, size, start, end, end)
        if is_alphabetic and not is_ascii and 1 < length <= _LONGEST_INNER_WORD:
            for part in range(2, length):
                for at in range(start, end - part + 1):
                    is_word = span_cost(layers, codes, at, at + part) > 0
                    if is_word and not _value(stops, _key(codes, at, at + part)):
                        size = _note(features, size, at, at + part, end)
            if _value(direction, _key(codes, end - 1, end)):  # The head of a noun: 泵, 阀.
                size = _note(features, size, end - 1, end, end)
        start, is_alphabetic, is_ascii = end, True, True
    return features[:size]


@Kernel
def weigh(
    data: bytes,
    title_start: int,
    characters: Ints,
    layers: Ints,
    stops: Floats,
    direction: Floats,
    idf: Floats,
    unseen_idf: float,
) -> tuple[float, Ints, Floats, Floats]:
    """The cosine, and for each term its start and end, its weight and its share of the cosine."""
    text = as_ints(data)
    codes = classify(text, characters)
    features = _features(text, codes, layers, stops, direction)
    most = len(features) // _FEATURE_INTS
    numbers = new_floats(_table_size(most))
    for i in range(len(numbers)):
        numbers[i] = 0
    places, counts, last_word, terms = new_ints(2 * most), new_ints(most), new_ints(most), 0
    for at in range(0, len(features), _FEATURE_INTS):
        start, end = features[at + _START], features[at + _END]
        key = _key(codes, start, end)
        slot = _slot(numbers, key)
        if numbers[slot] == 0:
            numbers[slot], numbers[slot + 1] = key, terms
            places[2 * terms], places[2 * terms + 1] = start, end
            counts[terms] = last_word[terms] = 0
            terms += 1
        term = int(numbers[slot + 1])
        if last_word[term] != features[at + _WORD]:
            last_word[term] = features[at + _WORD]
            counts[term] += _TITLE_REPEATS if start > title_start else 1
    weights, shares, squares, cosine = new_floats(terms), new_floats(terms), 0.0, 0.0
    for term in range(terms):
        key = _key(codes, places[2 * term], places[2 * term + 1])
        # The logarithm keeps one much-repeated word from deciding.
        weights[term] = (1 + math.log(counts[term])) * (_value(idf, key) or unseen_idf)
        shares[term] = weights[term] * _value(direction, key)
        squares += weights[term] * weights[term]
    for term in range(terms):
        shares[term] /= math.sqrt(squares)
        cosine += shares[term]
    return min(max(cosine, 0.0), 1.0), places[: 2 * terms], weights, shares
