"""Weighted SimHash: similar texts get fingerprints that differ in few bits.

A fingerprint is five 32-bit numbers: 128 bits of SimHash, then a hash of the text's figures. Pages
on one template may agree in all 128 bits, and the figures tell which of them to try first.
"""

from chuisou.dedup.features import COUNTERS, HAS_DIGIT, features_of, pair_feature
from chuisou.dedup.hashing import HASH_MASK, new_counter, slot_of
from chuisou.dictionaries.characters import character_table
from chuisou.kernels import Ints, Kernel, as_ints, new_ints, step
from chuisou.segmenter.atoms import classify

BITS = 128
PARTS = BITS // 32
SIMHASH_BYTES = BITS // 8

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


@Kernel
def _fingerprint(data: bytes, first: int, characters: Ints) -> tuple[Ints, int]:
    codes = classify(as_ints(data), characters)
    features = features_of(codes[first:])
    figures, features = _hash_figures(features_of(codes[:first]), features), _weighted(features)
    parts, hashes, ones = new_ints(PARTS + 1), new_ints(len(features)), new_ints(32)
    for part, multiplier in enumerate(_MULTIPLIERS):
        for i in range(len(features)):
            bits = features[i] * multiplier & 0xFFFFFFFF
            hashes[i] = _signed(bits ^ bits >> 15)
        parts[part] = _signed(_majority(hashes, ones))
    parts[PARTS] = figures
    return parts, len(features)


def fingerprint(data: bytes, first: int) -> tuple[bytes, int]:
    """With the weight of all features. What lies before `first` counts among the figures only."""
    parts, weight = _fingerprint.sized(len(data))(data, first, character_table())
    return parts.tobytes(), weight


def distance(a: bytes, b: bytes) -> int:
    return (int.from_bytes(a[:SIMHASH_BYTES]) ^ int.from_bytes(b[:SIMHASH_BYTES])).bit_count()


def near(weight: int) -> int:
    """How many bits a copy may differ in. One edit moves a short text further than a long one."""
    return 34 if weight < 150 else 32 if weight < 600 else 30
