"""Weighted SimHash: similar texts get fingerprints that differ in few bits."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_128_digest

BITS = 128


def fingerprint(words: Iterable[str]) -> bytes:
    """A word weighs by its length, a fair guide to rarity that needs no table, and by its count."""
    counts = Counter(words)
    # Fingerprints outlive the process; hash() differs between runs.
    hashes = np.frombuffer(b"".join(map(xxh3_128_digest, map(str.encode, counts))), np.uint8)
    bits = np.unpackbits(hashes).reshape(-1, BITS)
    # Whole numbers, so that every machine rounds alike.
    weights = np.array(
        [min(len(word), 3) * count.bit_length() for word, count in counts.items()], np.int32
    )
    return np.packbits(2 * (weights @ bits) > weights.sum()).tobytes()


def distance(a: bytes, b: bytes) -> int:
    return (int.from_bytes(a) ^ int.from_bytes(b)).bit_count()
