"""Weighted SimHash: similar texts get fingerprints that differ in few bits.

A fingerprint is five 32-bit numbers: 128 bits of SimHash, then a hash of the text's figures. Pages
on one template may agree in all 128 bits, and the figures tell which of them to try first.
"""

from chuisou.dedup.hashing import mix
from chuisou.kernels import Ints, step

BITS = 128
PARTS = BITS // 32
FINGERPRINT_INTS = PARTS + 1


@step
def add_feature(sums: Ints, feature: int, weight: int) -> None:
    """Add the weight where the feature's hash has a 1, and subtract it where it has a 0."""
    for part in range(PARTS):
        bits = mix(feature, part) << 1 | feature >> part & 1
        for bit in range(32):
            sums[32 * part + bit] += weight if bits & 1 << bit else -weight


@step
def write_signs(sums: Ints, fingerprint: Ints) -> None:
    for part in range(PARTS):
        bits = 0
        for bit in range(32):
            bits |= int(sums[32 * part + bit] > 0) << bit
        fingerprint[part] = (bits ^ 1 << 31) - (1 << 31)  # As a signed number.


def distance(a: bytes, b: bytes) -> int:
    return (int.from_bytes(a[: BITS // 8]) ^ int.from_bytes(b[: BITS // 8])).bit_count()


def near(words: int) -> int:
    """How many bits a copy may differ in. One edit moves a short text further than a long one."""
    return 34 if words < 100 else 30 if words < 400 else 26
