"""Overlapping runs of words or characters, and how far two sets of them agree."""

from collections.abc import Sequence, Set
from typing import TypeVar

Item = TypeVar("Item")


def shingles(items: Sequence[str], size: int) -> set[tuple[str, ...]]:
    """Items too few for one run make a single short one."""
    size = min(size, len(items))
    return set(zip(*(items[i:] for i in range(size)), strict=False))


def jaccard(a: Set[Item], b: Set[Item]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0
