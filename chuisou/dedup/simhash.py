"""Weighted SimHash: similar texts get fingerprints that differ in few bits.

A fingerprint is five 32-bit numbers: 128 bits of SimHash, then a hash of the text's figures. Pages
on one template may agree in all 128 bits, and the figures tell which of them to try first.
"""

import struct
from collections.abc import Sequence

from chuisou.dedup.features import COUNTERS, HAS_DIGIT, features_of, pair_feature
from chuisou.dedup.hashing import HASH_MASK, new_counter, slot_of
from chuisou.dictionaries.characters import character_table
from chuisou.kernels import Ints, Kernel, as_ints, new_ints, step, titled_text, titled_texts
from chuisou.segmenter.atoms import classify

BITS = 128
PARTS = BITS // 32
SIMHASH_BYTES = BITS // 8

_FINGERPRINT = struct.Struct(f"{SIMHASH_BYTES + 4}s")
_MULTIPLIERS = (0x2C1B3C6D, 0x297A2D39, 0x7FEB352D, 0x68E31DA5)  # Odd, and one for each part.
_COUNTER_ENDINGS = tuple({pair_feature(*map(ord, label[-2:])): 0 for label in COUNTERS})
_MOST_IN_A_BYTE = 240


@step
def _weighted(features: Ints) -> Ints:
    """Each as often as it weighs: by the logarithm of its count, so no slogan outweighs a text."""
    weighted, size, counter = new_ints(len(features)), 0, new_counter(len(features))
    for feature in features:
        slot = slot_of(counter, feature)
        weighted[size] = feature
        size += counter[slot] & counter[slot] + 1 == 0  # The first, second, fourth, eighth...
        counter[slot] += 1
    return weighted[:size]


@step
def _hash_figures(title: Ints, text: Ints) -> int:
    """Their order and repeats do not matter, and nor do visit counts."""
    count = total = 0
    for features in (title, text):
        for feature in features:
            count += feature >= HAS_DIGIT
    counter = new_counter(count)
    for features in (title, text):
        for i in range(len(features) if count else 0):
            if features[i] >= HAS_DIGIT and not (i and features[i - 1] in _COUNTER_ENDINGS):
                slot = slot_of(counter, features[i])
                total, counter[slot] = (total + features[i] * (1 - counter[slot])) & HASH_MASK, 1
    return total


@step
def _signed(bits: int) -> int:
    return (bits ^ 1 << 31) - (1 << 31)


@step
def _majority(hashes: Ints, ones: Ints) -> int:
    """The bits that most of the hashes have. Each sum counts four bits at once, a byte for each."""
    for bit in range(32):
        ones[bit] = 0
    for start in range(0, len(hashes), _MOST_IN_A_BYTE):
        some = hashes[start : start + _MOST_IN_A_BYTE]
        for shift in range(8):
            sums = 0
            for i in range(len(some)):
                sums += some[i] >> shift & 0x01010101
            for byte in range(4):
                ones[8 * byte + shift] += sums >> 8 * byte & 0xFF
    bits = 0
    for bit in range(32):
        bits |= int(2 * ones[bit] > len(hashes)) << bit
    return bits


@step
def _fingerprint(codes: Ints, title_length: int, parts: Ints) -> int:
    """Fills in the parts, and returns the weight of all features."""
    features = features_of(codes[title_length:])
    parts[PARTS] = _hash_figures(features_of(codes[:title_length]), features)
    features = _weighted(features)
    hashes, ones = new_ints(len(features)), new_ints(32)
    for part, multiplier in enumerate(_MULTIPLIERS):
        for i in range(len(features)):
            bits = features[i] * multiplier & 0xFFFFFFFF
            hashes[i] = _signed(bits ^ bits >> 15)
        parts[part] = _signed(_majority(hashes, ones))
    return len(features)


@Kernel
def _fingerprints(data: bytes, bounds: bytes, characters: Ints) -> tuple[Ints, Ints]:
    weights = new_ints(len(as_ints(bounds)) // 2)
    parts = new_ints((PARTS + 1) * len(weights))
    for i in range(len(weights)):
        text, title_length = titled_text(as_ints(data), as_ints(bounds), i)
        weights[i] = _fingerprint(
            classify(text, characters), title_length, parts[(PARTS + 1) * i :]
        )
    return parts, weights


def fingerprints(pages: Sequence[tuple[str, str]]) -> list[tuple[bytes, int]]:
    """Of titles with their texts, each with its weight. A title counts among the figures only."""
    data, bounds = titled_texts(pages)
    parts, weights = _fingerprints.sized(len(data))(data, bounds, character_table())
    return [
        (it, weight)
        for (it,), weight in zip(_FINGERPRINT.iter_unpack(parts), weights.tolist(), strict=True)
    ]


def distance(a: bytes, b: bytes) -> int:
    return (int.from_bytes(a[:SIMHASH_BYTES]) ^ int.from_bytes(b[:SIMHASH_BYTES])).bit_count()


def near(weight: int) -> int:
    """How many bits a copy may differ in. One edit moves a short text further than a long one."""
    return 34 if weight < 150 else 32 if weight < 600 else 30
