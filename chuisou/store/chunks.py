"""Splitting a long list of values, since a statement takes only so many."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Value = TypeVar("Value")

_CHUNK = 500


def chunks(values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    return (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))
