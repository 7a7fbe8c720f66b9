"""The kernel that turns a text into its TF-IDF vector, with no string made on the way."""

import math
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from chuisou.dictionaries.characters import CODE_MASK, DIGIT, KIND_SHIFT, LETTER, SPACE
from chuisou.dictionaries.layers import LONGEST_WORD, span_cost
from chuisou.dictionaries.vocabulary import Vocabulary, probed_slots
from chuisou.kernels import (
    Floats,
    Ints,
    Kernel,
    as_ints,
    new_floats,
    new_ints,
    on_arrays,
    step,
    titled_text,
)
from chuisou.segmenter.atoms import classify, code_at, kind_at
from chuisou.segmenter.entry import word_offsets

Tables: TypeAlias = tuple[Ints, Floats, Floats, Floats, float, int]
"""The dictionary, stop words, the topic, IDF, an unseen term's IDF, and a title's repeats."""

_LONGEST_INNER_WORD = 8
_KEY_MASK = 2**42 - 1  # A float holds such a key exactly.

_BLANK, _E, _S = map(ord, " es")
_CELL_BREAKS = tuple(map(ord, "\t\n"))
_SHORTEST_MODEL = 4
_MODEL_REPEATS = 3  # So that a few rows outweigh a letterhead.

MODEL_TERM = "型号"
"""What a listed model number counts as. Its feature is an empty span."""

# A feature is a word, a part of one, or two. Once they are tallied, it stands for all of its term.
_START, _END, _WORD, _COUNT = range(4)
_INTS = 4


@step
def _longer_key(key: int, code: int) -> int:
    return (key * 1_000_003 + (code & CODE_MASK)) & _KEY_MASK


@step
def _key(codes: Ints, start: int, end: int) -> int:
    """Never 0, which marks an empty slot."""
    key = 0
    for i in range(start, end):
        key = _longer_key(key, codes[i])
    return key + 1


_MODEL_KEY = reduce(_longer_key, map(ord, MODEL_TERM), 0) + 1


@step
def _first_slot(table: Floats, key: int) -> int:
    return (((key ^ key >> 21) & 0x7FFFFFFF) * 0x9E3779B1 >> 24) & len(table) - 2


@step
def _slot(table: Floats, key: int) -> int:
    """Where a key is or belongs, in a hash table of keys each followed by its value."""
    slot = _first_slot(table, key)
    while table[slot] != key and table[slot] != 0:
        slot = (slot + 2) & len(table) - 2
    return slot


@step
def _value(table: Floats, key: int) -> float:
    value: float = table[_slot(table, key) + 1]
    return value


@step
def _table_size(slots: int) -> int:
    size = 16
    while size < 2 * slots:
        size *= 2
    return size


def term_table(terms: Vocabulary, values: ArrayLike) -> Floats:
    """A small table is left nearly empty, so that most misses end at once."""
    table = np.zeros(_table_size(max(3 * len(terms) // 2, min(6 * len(terms), 1 << 15))))
    keys = np.zeros(len(terms), np.int64)
    for longer, places in terms.columns():
        keys[longer] = on_arrays(_longer_key)(keys[longer], terms.codes[places])
    keys, which = np.unique(keys + 1, return_inverse=True)
    slots = 2 * probed_slots(0, on_arrays(_first_slot)(table, keys) // 2, len(table) // 2 - 1)
    table[slots], table[slots[which] + 1] = keys, values
    return table.data


@step
def _note(features: Ints, size: int, start: int, end: int, word: int) -> int:
    features[size + _START], features[size + _END], features[size + _WORD] = start, end, word
    return size + _INTS


@step
def _singular_end(codes: Ints, start: int, end: int, key: int, direction: Floats) -> int:
    """Where the topic's term ends, if this is one or its English plural. Otherwise 0."""
    if _value(direction, key):
        return end
    if end - start > 3 and code_at(codes, end - 1) == _S:
        if _value(direction, _key(codes, start, end - 1)):
            return end - 1
        if code_at(codes, end - 2) == _E and _value(direction, _key(codes, start, end - 2)):
            return end - 2
    return 0


@step
def _is_listed_model(codes: Ints, start: int, end: int) -> bool:
    """Whether a word of letters and digits heads a cell or line, and stands by itself."""
    if code_at(codes, start - 1) not in _CELL_BREAKS or kind_at(codes, end) != SPACE:
        return False
    has_letter = has_digit = False
    for at in range(start, end):
        has_letter |= kind_at(codes, at) == LETTER
        has_digit |= kind_at(codes, at) == DIGIT
    return has_letter and has_digit and end - start >= _SHORTEST_MODEL


@step
def _note_figure(
    codes: Ints, start: int, end: int, word: int, direction: Floats, features: Ints, size: int
) -> int:
    """A term of the topic that follows a number, as in 37kW and 10m3/h. Or else a model number."""
    for at in range(max(start + 1, end - _LONGEST_INNER_WORD), end):
        follows_number = kind_at(codes, at - 1) == DIGIT != kind_at(codes, at)
        if follows_number and _value(direction, _key(codes, at, end)):
            return _note(features, size, at, end, word)
    if _is_listed_model(codes, start, end) and _value(direction, _MODEL_KEY):
        return _note(features, size, start, start, word)
    return size


@step
def _find_features(
    codes: Ints, offsets: Ints, layers: Ints, stops: Floats, direction: Floats, features: Ints
) -> int:
    """Each word and the words inside it: a page on 深沟球轴承 is a page on 轴承.

    Units, model numbers and two-word phrases are features only if the topic has them.
    """
    size, phrase_start = 0, -1
    for word in range(1, len(offsets)):
        start, end = offsets[word - 1], offsets[word]
        key, length, kind, highest = _key(codes, start, end), end - start, 0, 0
        for i in range(start, end):
            kind, highest = max(kind, codes[i] >> KIND_SHIFT), max(highest, codes[i] & CODE_MASK)
        # Numbers and lone characters would only lengthen the vector.
        is_wordlike = kind <= LETTER and 1 < length <= LONGEST_WORD
        term_end = _singular_end(codes, start, end, key, direction)
        if term_end or (is_wordlike and not _value(stops, key)):
            size = _note(features, size, start, term_end or end, word)
        elif kind > LETTER:
            size = _note_figure(codes, start, end, word, direction, features, size)
        if length > 1 and phrase_start >= 0:
            key = _key(codes, phrase_start, end)
            term_end = _singular_end(codes, phrase_start, end, key, direction)
            if term_end:  # Numba cannot compile := here.
                size = _note(features, size, phrase_start, term_end, word)
        if highest != _BLANK:
            phrase_start = start if length > 1 else -1
        if is_wordlike and highest > 127 and length <= _LONGEST_INNER_WORD:
            for part in range(2, length):
                for at in range(start, end - part + 1):
                    is_word = span_cost(layers, codes, at, at + part) > 0
                    if is_word and not _value(stops, _key(codes, at, at + part)):
                        size = _note(features, size, at, at + part, word)
            if _value(direction, _key(codes, end - 1, end)):  # The head of a noun: 泵, 阀.
                size = _note(features, size, end - 1, end, word)
    return size


@step
def _tally(
    codes: Ints, features: Ints, title_length: int, title_repeats: int, places: Floats, keys: Floats
) -> int:
    """Move the first feature of each term to the front, and count the words that have it."""
    for i in range(len(places)):
        places[i] = 0
    terms = 0
    for at in range(0, len(features), _INTS):
        start, end, word = features[at + _START], features[at + _END], features[at + _WORD]
        key = _key(codes, start, end) if start < end else _MODEL_KEY
        slot = _slot(places, key)
        if places[slot] == 0:
            places[slot], places[slot + 1], keys[terms] = key, terms * _INTS, key
            _note(features, terms * _INTS, start, end, 0)
            features[terms * _INTS + _COUNT] = 0
            terms += 1
        first = int(places[slot + 1])
        if features[first + _WORD] != word:
            features[first + _WORD] = word
            in_text = 1 if start < end else _MODEL_REPEATS
            features[first + _COUNT] += title_repeats if start < title_length else in_text
    return terms


@step
def _weigh_terms(
    features: Ints, idf: Floats, unseen: float, direction: Floats, weights: Floats, shares: Floats
) -> float:
    """`shares` comes in holding the terms' keys."""
    for term in range(len(shares)):  # With no branch, these cache misses overlap.
        weights[term] = idf[_first_slot(idf, int(shares[term]))]
    squares = cosine = 0.0
    for term in range(len(shares)):
        key, count = int(shares[term]), features[term * _INTS + _COUNT]
        # The logarithm keeps one much-repeated word from deciding.
        weights[term] = (_value(idf, key) or unseen) * (1 + math.log(count) if count > 1 else 1.0)
        shares[term] = weights[term] * _value(direction, key)
        squares += weights[term] * weights[term]
    length = math.sqrt(squares)
    for term in range(len(shares)):
        shares[term] /= length
        cosine += shares[term]
    return min(max(cosine, 0.0), 1.0)


@step
def _vector(
    codes: Ints, title_length: int, offsets: Ints, tables: Tables
) -> tuple[float, Ints, Floats, Floats]:
    layers, stops, direction, idf, unseen_idf, title_repeats = tables
    features = new_ints(_INTS * (_LONGEST_INNER_WORD // 2) * len(codes))
    most = _find_features(codes, offsets, layers, stops, direction, features) // _INTS
    places, keys = new_floats(_table_size(2 * most)), new_floats(most)
    terms = _tally(codes, features[: most * _INTS], title_length, title_repeats, places, keys)
    weights, shares = new_floats(terms), keys[:terms]
    cosine = _weigh_terms(features, idf, unseen_idf, direction, weights, shares)
    return cosine, features[: terms * _INTS], weights, shares


@Kernel
def weigh(
    data: bytes, title_length: int, offsets: Ints, characters: Ints, tables: Tables
) -> tuple[float, Ints, Floats, Floats]:
    """The cosine, and for each term its feature, its weight and its share of the cosine."""
    return _vector(classify(as_ints(data), characters), title_length, offsets, tables)


@Kernel
def cosines(
    data: bytes,
    bounds: bytes,
    tables: Tables,
    characters: Ints,
    reverse: Ints,
    forward: Ints,
    model: Ints,
) -> Floats:
    """Of `titled_texts`. The last arguments are a segmenter's tables."""
    found = new_floats(len(as_ints(bounds)) // 2)
    for i in range(len(found)):
        text, title_length = titled_text(as_ints(data), as_ints(bounds), i)
        codes = classify(text, characters)
        offsets = word_offsets(text, codes, reverse, forward, model)
        found[i] = _vector(codes, title_length, offsets, tables)[0]
    return found


def spans(features: Ints) -> list[tuple[int, int]]:
    return list(zip(features[_START::_INTS].tolist(), features[_END::_INTS].tolist(), strict=True))


def counts(features: Ints) -> list[int]:
    return list(features[_COUNT::_INTS].tolist())
