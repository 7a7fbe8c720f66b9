"""Products side by side, with one attribute's values together whatever each maker calls it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chuisou.products.attributes import Attributes
from chuisou.products.units import NO_UNIT, Unit, unit_of
from chuisou.search.products.results import ProductHit, Specification
from chuisou.search.results import Table

_MOST_COLUMNS = 500
_WHAT, _WHERE = ("name", "model", "site"), ("url", "page", "sheet", "file")


@dataclass(frozen=True, slots=True)
class Value:
    """What one product states."""

    text: str = ""
    """As printed, with its unit."""
    ranges: tuple[tuple[float | None, float | None], ...] = ()
    """In its column's unit."""

    @property
    def number(self) -> float | None:
        """If it is one number and no more."""
        return (
            self.ranges[0][0] if len(self.ranges) == 1 and len(set(self.ranges[0])) == 1 else None
        )


@dataclass(frozen=True, slots=True)
class Column:
    """One attribute, under the commonest of its names and units."""

    name: str
    unit: str
    values: list[Value]
    """One for each product."""

    @property
    def stated(self) -> int:
        return sum(bool(value.text) for value in self.values)

    @property
    def is_numeric(self) -> bool:
        return any(value.ranges for value in self.values)

    @property
    def differs(self) -> bool:
        """2 t does not differ from 2000 kg."""
        return len({value.ranges or value.text for value in self.values}) > 1

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


class Comparison:
    """The columns are every attribute that any of the products has, the most shared first."""

    def __init__(self, products: Sequence[ProductHit], attributes: Attributes) -> None:
        self.products = products
        found: dict[object, dict[int, list[Specification]]] = defaultdict(lambda: defaultdict(list))
        for at, product in enumerate(products):
            for spec in product.specs:
                dimension = unit_of(spec.unit).dimension
                found[attributes.parse(spec.name, dimension).key, dimension][at].append(spec)
        commonest = sorted(found.values(), key=len, reverse=True)[:_MOST_COLUMNS]
        self.columns = [_column(specs, len(products)) for specs in commonest]

    def shared_columns(self, limit: int) -> list[Column]:
        """Those that a third of the products have, and first the ones that tell them apart."""
        shared = [it for it in self.columns if 3 * it.stated >= len(self.products)]
        return sorted(shared or self.columns, key=lambda column: not column.differs)[:limit]

    def as_table(self) -> Table:
        """A row for each product."""
        header = [*_WHAT, *(column.heading for column in self.columns), *_WHERE]
        rows = [
            [
                *(getattr(product, name) for name in _WHAT),
                *(_cell(column.values[at]) for column in self.columns),
                *(getattr(product, name) or "" for name in _WHERE),
            ]
            for at, product in enumerate(self.products)
        ]
        return header, rows

    def side_by_side(self) -> Table:
        """A column for each product, after one that says where they differ."""
        names, rows = self.as_table()
        marks = [
            "",
            "",
            "",
            *("≠" * column.differs for column in self.columns),
            *[""] * len(_WHERE),
        ]
        lines = [list(line) for line in zip(names, marks, *rows, strict=True) if any(line[2:])]
        return ["attribute", "differs", *(it.model or it.name for it in self.products)], lines


def _cell(value: Value) -> Any:
    return value.text if (number := value.number) is None else plain_number(number)


def plain_number(number: float) -> float:
    """22 and not 22.0."""
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def _column(specs_by_product: dict[int, list[Specification]], count: int) -> Column:
    firsts = [specs[0] for specs in specs_by_product.values()]
    name = Counter(spec.name for spec in firsts).most_common(1)[0][0]
    unit = unit_of(Counter(spec.unit for spec in firsts).most_common(1)[0][0])
    values = [Value()] * count
    for at, specs in specs_by_product.items():
        texts = list(dict.fromkeys(spec.shown for spec in specs))
        if len({spec.unit for spec in specs}) == 1:  # 0.7 / 0.8 MPa.
            texts[:-1] = (text.removesuffix(f" {specs[0].unit}") for text in texts[:-1])
        ranges = (_converted(spec, unit) for spec in specs if (spec.min, spec.max) != (None, None))
        values[at] = Value(" / ".join(texts), tuple(ranges))
    return Column(name, unit.symbol, values)


def _converted(spec: Specification, unit: Unit) -> tuple[float | None, float | None]:
    if spec.unit == unit.symbol or unit == NO_UNIT:
        return spec.min, spec.max
    stated = unit_of(spec.unit)
    low, high = (
        None if end is None else float(f"{unit.from_base(stated.to_base(end)):.6g}")
        for end in (spec.min, spec.max)
    )
    return low, high
