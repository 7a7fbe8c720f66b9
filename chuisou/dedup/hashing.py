"""Hashing inside kernels. Fingerprints outlive the process, so `mix` must not change."""

from chuisou.kernels import Ints, new_ints, step

HASH_MASK = 0x7FFFFFFF


@step
def mix(a: int, b: int) -> int:
    """31 bits from two numbers below 2**31."""
    mixed = a * 0x2545F491 + (b + 1) * 0x5BD1E995
    mixed = ((mixed ^ mixed >> 31) & HASH_MASK) * 0x85EBCA6B
    return (mixed ^ mixed >> 29) & HASH_MASK


@step
def chain(a: int, b: int) -> int:
    """Quicker than `mix`, and as good for telling sequences apart, though its bits are not random.

    It must differ from `mix`: the look-up seeks out pages whose figures hash alike, so among many
    products it would find the two whose model numbers collide.
    """
    return (a * 0x3D4D51CB + b) & HASH_MASK


@step
def new_counter(keys: int) -> Ints:
    """A hash table for this many keys. Each slot is two numbers: a key and its count."""
    slots = 8
    while slots < 3 * keys:
        slots *= 2
    counter = new_ints(2 * slots)
    for i in range(len(counter)):
        counter[i] = 0
    return counter


@step
def slot_of(counter: Ints, key: int) -> int:
    """Where the count of a key is. A new key gets 0."""
    mask = len(counter) - 2
    slot: int = key & mask
    key = ~key  # Zero marks an empty slot.
    while counter[slot] * (counter[slot] ^ key):  # One branch, which only a collision takes.
        slot = (slot + 2) & mask
    counter[slot] = key
    return slot + 1
