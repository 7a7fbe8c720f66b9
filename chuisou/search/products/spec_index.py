"""The stored specifications as arrays, and which products meet a condition."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from chuisou.products.attributes import Attribute, Attributes, Fit
from chuisou.products.units import COUNT, NO_UNIT, Unit, read_as, unit_of
from chuisou.search.query.understanding import SpecCondition
from chuisou.store.products import SpecName

Ids: TypeAlias = NDArray[np.int64]
"""Of products, ascending and distinct."""

_NOMINAL_SLACK = 0.025  # 10 hp is sold as 7.5 kW, and 8 kgf/cm2 as 0.8 MPa.
_EXACT_SLACK = 1e-9
_MOST_REMEMBERED = 128
# Tables leave these out, and no others.
_OMITTED_UNITS = ("mm", "V", "A", "Hz", "r/min", "℃", "元")
_Value = TypeVar("_Value")


class Values(NamedTuple):
    """One attribute's numbers in one unit, in order of product."""

    ids: Ids
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    """Both are widened by as much as converting them calls for."""
    rows: NDArray[np.int64]
    """A bit for each of its product's rows that has the number."""


class ProductSource(Protocol):
    """The store's `Products`, or others that are arranged as those are."""

    def any(self) -> bool: ...

    def pages(self) -> list[int]: ...

    def lines(self, pages: Sequence[int]) -> dict[int, str]: ...

    def names(self) -> list[SpecName]: ...

    def ranges(self, name: SpecName) -> bytes: ...


class SpecMemory:
    """What has been read from the store, for as long as its products and the list are the same."""

    def __init__(self, state: object = None) -> None:
        self.state = state
        self.lines: dict[int, str] = {}
        self.values: dict[object, Any] = {}


class SpecIndex:
    """Serves one search. Threads may share its memory."""

    def __init__(self, products: ProductSource, attributes: Attributes, memory: SpecMemory) -> None:
        self.attributes = attributes
        self._products, self._memory = products, memory

    def lines(self, pages: Sequence[int]) -> list[str]:
        """For each page, the words of its products, one a line. Empty if it has none."""
        known = self._memory.lines
        if missing := [page for page in pages if page not in known]:
            known |= dict.fromkeys(missing, "") | self._products.lines(missing)
        return [known[page] for page in pages]

    def pages(self) -> list[int]:
        return self._remembered("pages", self._products.pages)

    def is_stated(self, name: str, unit: Unit = NO_UNIT, fit: Fit = Fit.PART) -> bool:
        """Whether any product has a number for this attribute."""
        return any(found <= fit for _, found in self._fitting(name, unit))

    def commonest_unit(self, name: str) -> Unit:
        def find() -> Unit:
            sizes = defaultdict[str, float](float)
            for printed, fit in self._fitting(name, NO_UNIT):
                sizes[printed.unit] += len(self._products.ranges(printed)) / (1 + 9 * fit)
            return unit_of(max(filter(None, sizes), key=sizes.__getitem__, default=""))

        return self._remembered(("unit", name), find)

    def stating(self, condition: SpecCondition) -> Ids:
        """The products that have its attribute, whatever the value."""
        return _distinct(self._values_for(condition).ids)

    def matching(self, condition: SpecCondition) -> Ids:
        values = self._values_for(condition)
        return _distinct(values.ids[_meeting(values, condition)])

    def in_one_row(self, ids: Ids, conditions: Sequence[SpecCondition]) -> Ids:
        """Of products that meet each condition, those with a row that meets them all."""
        return ids[self.rows_meeting(ids, conditions) != 0] if len(conditions) > 1 else ids

    def rows_meeting(self, ids: Ids, conditions: Sequence[SpecCondition]) -> Ids:
        """For each of those products, a bit for each row that does."""
        common = np.full(len(ids), -1)
        for condition in conditions:
            values, rows = self._values_for(condition), np.zeros(len(ids), np.int64)
            at = np.flatnonzero(_meeting(values, condition))
            at = at[is_among(values.ids[at], ids)]
            np.bitwise_or.at(rows, np.searchsorted(ids, values.ids[at]), values.rows[at])
            common &= np.where(rows, rows, -1)  # Some meet it by their name.
        return common

    def values(self, name: str, unit: Unit, *, is_point: bool = False) -> Values:
        """Of each product, only those whose names fit best. Without a name, any in such a unit."""
        return self._remembered((name, unit, is_point), lambda: self._read(name, unit, is_point))

    def _values_for(self, condition: SpecCondition) -> Values:
        return self.values(condition.attribute, condition.unit, is_point=condition.is_point)

    def _remembered(self, key: object, make: Callable[[], _Value]) -> _Value:
        known = self._memory.values
        if (value := known.get(key)) is None:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            value = known[key] = make()
        return value

    @cached_property
    def _names(self) -> list[SpecName]:
        return self._remembered("names", self._products.names)

    def _fitting(self, name: str, unit: Unit) -> list[tuple[SpecName, Fit]]:
        def find() -> Iterator[tuple[SpecName, Fit]]:
            parse = self.attributes.parse
            wanted = parse(name) if parse(name).head else parse(name, unit.dimension)
            spellings = [each for group in wanted.groups for each in group.names] or [name[-2:]]
            may_fit = re.compile("|".join(map(re.escape, spellings)), re.IGNORECASE).search
            implied = self.attributes.implied_dimension(wanted)
            for printed in self._names:
                dimension = unit_of(printed.unit).dimension
                is_near = dimension == implied or may_fit(printed.name)
                if is_near and (fit := wanted.fit(parse(printed.name, dimension))) is not None:
                    yield printed, fit

        return self._remembered(("fitting", name, unit.dimension), lambda: list(find()))

    def _unnamed(self, unit: Unit, is_point: bool) -> Iterator[tuple[SpecName, Fit]]:
        """30kW is the power of the whole machine, and 8公斤 may be its pressure."""
        for printed in self._names:
            stated = unit_of(printed.unit)
            is_weight = (
                is_point and stated.dimension in ("pressure", "force") and read_as(unit, stated)
            )
            if stated.dimension == unit.dimension == "power":
                prominence = self.attributes.parse(printed.name, stated.dimension).prominence
                yield printed, max(prominence, Fit.PRINCIPAL)
            elif stated.dimension == unit.dimension or is_weight:
                yield printed, Fit.SAME

    def _read(self, name: str, unit: Unit, is_point: bool) -> Values:
        wanted = self.attributes.parse(name)
        parts = [np.zeros((0, 5))]
        for printed, fit in self._fitting(name, unit) if name else self._unnamed(unit, is_point):
            if units := _comparable(unit_of(printed.unit), unit, wanted):
                rows = np.frombuffer(self._products.ranges(printed)).reshape(-1, 4)
                ends = _converted(rows[:, 1:3], *units, is_point)
                parts.append(
                    np.column_stack([rows[:, 0], ends, rows[:, 3], np.full(len(rows), fit)])
                )
        keys, low, high, bits, fits = np.concatenate(parts).T
        order = np.lexsort((-high, fits, keys))
        ids, low, high, fits = keys[order].astype(np.int64), low[order], high[order], fits[order]
        is_first = np.diff(ids, prepend=-1) > 0
        chosen = fits == fits[is_first][np.cumsum(is_first) - 1]
        # A machine is as strong as its largest motor, and as large as its longest side.
        if wanted.head.endswith("尺寸") and not is_point:
            chosen = is_first
        elif unit.dimension in ("power", "mass"):
            chosen &= is_first | (fits < Fit.PART)
        return Values(ids[chosen], low[chosen], high[chosen], bits[order][chosen].astype(np.int64))


def _meeting(values: Values, condition: SpecCondition) -> NDArray[np.bool_]:
    """A product's own range need only reach into the wanted one."""
    meets = np.zeros(len(values.ids), bool)
    for least, most in condition.ranges:
        if condition.is_strict:
            least, most = _just_above(least), -_just_above(-most)
        meets |= (values.high >= least) & (values.low <= most)
    return meets


def _comparable(stated: Unit, typed: Unit, wanted: Attribute) -> tuple[Unit, Unit] | None:
    """What the two units mean beside each other, if they are of one dimension."""
    if typed == NO_UNIT or (typed, stated) == (COUNT, NO_UNIT):
        return NO_UNIT, NO_UNIT
    if stated == NO_UNIT and wanted.usual_unit.symbol in _OMITTED_UNITS:
        stated = wanted.usual_unit
    if meant := read_as(typed, stated):
        return stated, meant
    return (
        (meant, typed) if typed.dimension == "force" and (meant := read_as(stated, typed)) else None
    )


def _converted(ends: Any, stated: Unit, unit: Unit, is_point: bool) -> Any:
    is_rounded = is_point or stated.is_nominal or unit.is_nominal
    slack = _NOMINAL_SLACK if is_rounded and not stated.differs_by_tens(unit) else _EXACT_SLACK
    converted = unit.from_base(stated.to_base(ends))
    return converted * (1 + np.sign(converted) * [-slack, slack])


def _just_above(bound: float) -> float:
    """Past the slack of a value that is the bound itself."""
    return bound if math.isinf(bound) else bound + 3 * _EXACT_SLACK * (abs(bound) or 1)


def _distinct(ids: Ids) -> Ids:
    return ids[np.diff(ids, prepend=-1) > 0]


def is_among(ids: Ids, others: Ids) -> NDArray[np.bool_]:
    """For each of the first. The others must ascend."""
    if not len(others):
        return np.zeros(len(ids), bool)
    found: NDArray[np.bool_] = others.take(np.searchsorted(others, ids), mode="clip") == ids
    return found
