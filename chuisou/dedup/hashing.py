"""Hashing inside kernels. Fingerprints outlive the process, so these functions must not change."""

from chuisou.kernels import Ints, new_ints, step

HASH_MASK = 0x7FFFFFFF


@step
def mix(a: int, b: int) -> int:
    """31 bits from two numbers below 2**31."""
    mixed = a * 0x2545F491 + (b + 1) * 0x5BD1E995
    mixed = ((mixed ^ mixed >> 31) & HASH_MASK) * 0x85EBCA6B
    return (mixed ^ mixed >> 29) & HASH_MASK


def hash_of(folded_word: str) -> int:
    """As a sample hashes its words."""
    value = 0
    for character in folded_word:
        value = mix(value, ord(character))
    return value


@step
def new_tally(keys: int) -> Ints:
    """A hash table for this many keys. Each slot is four numbers: a key and three counts."""
    slots = 8
    while slots < 3 * keys:
        slots *= 2
    tally = new_ints(4 * slots)
    for i in range(len(tally)):
        tally[i] = 0
    return tally


@step
def slot_of(tally: Ints, key: int) -> int:
    """Where the counts of a key start. A new key gets zeros."""
    key |= 1  # Zero marks an empty slot.
    mask = len(tally) - 4
    slot: int = key << 1 & mask
    while tally[slot] != key and tally[slot] != 0:
        slot = (slot + 4) & mask
    tally[slot] = key
    return slot + 1
