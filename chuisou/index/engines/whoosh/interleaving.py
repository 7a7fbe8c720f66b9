"""Laying out one record for each term with NumPy, since a price list can have millions of terms."""

from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Ragged(NamedTuple):
    """A part of each record that varies in size."""

    data: NDArray[Any]
    sizes: NDArray[Any]
    """In bytes."""


Part: TypeAlias = bytes | NDArray[Any] | Ragged
"""The same bytes in each record, an array with an element for each, or a stretch of one."""


def size_of(*parts: Part) -> Any:
    """Of each record, in bytes."""
    return sum(
        each.sizes if isinstance(each, Ragged) else getattr(each, "itemsize", len(each))
        for each in parts
    )


def interleaved(count: int, *parts: Part) -> NDArray[np.uint8]:
    """So many records, end to end."""
    stretches: list[Ragged] = []
    for is_ragged, group in groupby(parts, lambda part: isinstance(part, Ragged)):
        run: list[Any] = list(group)
        stretches += run if is_ragged else [_side_by_side(count, run)]
    sizes = np.column_stack([each.sizes for each in stretches])
    owners = np.tile(np.arange(len(stretches), dtype=np.uint8), count).repeat(sizes.ravel())
    records = np.empty(len(owners), np.uint8)
    for number, (data, _) in enumerate(stretches):
        records[owners == number] = data.view(np.uint8)
    return records


def only(is_chosen: NDArray[np.bool_], *parts: bytes | NDArray[Any]) -> Ragged:
    """Parts that the other records lack."""
    chosen = [each if isinstance(each, bytes) else each[is_chosen] for each in parts]
    return Ragged(_side_by_side(int(is_chosen.sum()), chosen).data, is_chosen * size_of(*parts))


def _side_by_side(count: int, parts: list[bytes | NDArray[Any]]) -> Ragged:
    table, start = np.empty((count, size_of(*parts)), np.uint8), 0
    for part in parts:
        width = size_of(part)
        table[:, start : start + width] = np.frombuffer(part, np.uint8).reshape(-1, width)
        start += width
    return Ragged(table.ravel(), np.full(count, start))
