"""Which specifications of several products are one attribute, and their values in one unit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from chuisou.dictionaries.characters import fold
from chuisou.products.attributes import Attribute, Attributes, Fit
from chuisou.products.units import NO_UNIT, Unit, clean, unit_named, unit_of
from chuisou.search.products.results import ProductHit, Specification

Range: TypeAlias = tuple[float | None, float | None]

_MOST_COLUMNS = 500
_OTHER_ATTRIBUTES = "其他参数"
_SHORTEST_SPECIFIC_HEAD = 4
_ONLY_FIGURES = re.compile(r"[\d\s./~()（）\[\]-]+")
_NUMBER_AND_REST = re.compile(r"\d+(?:\.\d+)? ?(.*)")


@dataclass(frozen=True, slots=True)
class Value:
    """What one product states. All is empty if it states nothing."""

    text: str = ""
    """As printed, with its unit."""
    ranges: tuple[Range, ...] = ()
    """The least and most of each number, in its column's unit. An open end is null."""
    name: str = ""
    """As printed, if that says more than its column's name."""
    unit: str = ""
    """That of `text`."""
    picture: int = 0
    """The id of the stored picture that it was read from by OCR. Otherwise 0."""

    @property
    def number(self) -> float | None:
        """If it is one number and no more."""
        return (
            self.ranges[0][0] if len(self.ranges) == 1 and len(set(self.ranges[0])) == 1 else None
        )

    @property
    def is_plain(self) -> bool:
        """Whether its number and unit say all that its text does."""
        match = self.number is not None and _NUMBER_AND_REST.fullmatch(clean(self.text))
        return bool(match and (not match[1] or (self.unit and unit_named(match[1]))))


@dataclass(frozen=True, slots=True)
class Column:
    """One attribute, under the most general of its names and the commonest of its units."""

    name: str
    """The attribute."""
    unit: str
    """The standard symbol, or empty."""
    differs: bool
    """Whether the products that state it disagree. 2 t does not differ from 2000 kg."""
    values: list[Value]
    """One for each product."""

    @property
    def stated(self) -> int:
        return sum(bool(value.text) for value in self.values)

    @property
    def is_numeric(self) -> bool:
        return any(value.ranges for value in self.values)

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


class _Named(NamedTuple):
    """The specifications under names that are equal but for their spelling."""

    attribute: Attribute
    dimension: str
    labels: Counter[str]
    specs: dict[int, list[Specification]]
    """By the product's place."""


def columns_of(products: Sequence[ProductHit], attributes: Attributes) -> list[Column]:
    """The most shared first, and otherwise as they were printed."""
    found: dict[object, _Named] = {}
    for at, product in enumerate(products):
        labels = _labels(product, attributes)
        for spec in product.specs:
            label, dimension = labels[spec.name], unit_of(spec.unit).dimension
            attribute = attributes.parse(label, dimension)
            if (key := (attribute.key, dimension)) not in found:
                found[key] = _Named(attribute, dimension, Counter(), {})
            found[key].labels[label] += at not in found[key].specs
            found[key].specs.setdefault(at, []).append(spec)
    by_use = sorted(found.values(), key=lambda it: -len(it.specs))
    places = {id(named): place for place, named in enumerate(found.values())}
    merged = sorted(
        _merged(by_use[:_MOST_COLUMNS]),
        key=lambda each: (-sum(len(it.specs) for it in each), min(places[id(it)] for it in each)),
    )
    columns = [_column(each, len(products), attributes) for each in merged]
    rarest = by_use[_MOST_COLUMNS:]
    return [*columns, _shared_column(rarest, len(products))] if rarest else columns


def _shared_column(names: Sequence[_Named], products: int) -> Column:
    """One for all the attributes that get none of their own."""
    texts: list[dict[str, None]] = [{} for _ in range(products)]
    for named in names:
        for at, specs in named.specs.items():
            texts[at] |= dict.fromkeys(f"{spec.name}: {spec.shown}" for spec in specs)
    values = [Value("; ".join(each)) for each in texts]
    return Column(_OTHER_ATTRIBUTES, "", len({it for it in values if it.text}) > 1, values)


def _labels(product: ProductHit, attributes: Attributes) -> dict[str, str]:
    """Each name, less the merged header over it if the rest is clear without."""
    tails = {spec.name: spec.name.rpartition(" ")[2] for spec in product.specs}
    uses = Counter(tails.values())
    return {
        name: tail if uses[tail] == 1 and _is_specific(attributes.parse(tail)) else name
        for name, tail in tails.items()
    }


def _merged(names: Sequence[_Named]) -> Iterator[list[_Named]]:
    """The most general name leads each column, and one with a unit before one without."""
    by_head: dict[object, list[list[_Named]]] = defaultdict(list)
    for named in sorted(names, key=lambda it: (_lacks_unit(it), len(it.attribute.key[1]))):
        columns = by_head[named.attribute.key[0] or named.attribute.key]
        fitting = (each for each in columns if all(_may_join(named, it) for it in each))
        if (column := next(fitting, None)) is None:
            columns.append([named])
        else:
            column.append(named)
    for columns in by_head.values():
        yield from columns


def _lacks_unit(named: _Named) -> bool:
    return named.dimension == NO_UNIT.dimension


def _may_join(named: _Named, member: _Named) -> bool:
    """主电机功率 joins 功率, unless some product has both. 冷却泵功率 never does."""
    if not named.specs.keys().isdisjoint(member.specs):
        return False
    general, particular = member.attribute, named.attribute
    if named.dimension != member.dimension:
        return _lacks_unit(named) and general.key == particular.key
    if ("最小" in general.key[1]) != ("最小" in particular.key[1]):  # A bare name means the most.
        return False
    fit = general.fit(particular)
    says_more = set(general.key[1]) <= set(particular.key[1])  # Unlike 输出转速 and 电机转速.
    return says_more and (fit == Fit.PRINCIPAL or (fit == Fit.PART and _is_specific(general)))


def _is_specific(attribute: Attribute) -> bool:
    """回转直径 and 工件长度 say what is measured, and 直径 does not."""
    is_long = len(attribute.head) >= _SHORTEST_SPECIFIC_HEAD and not attribute.head.isascii()
    return is_long or bool(attribute.head and attribute.prominence == Fit.PART)


def _column(members: Sequence[_Named], count: int, attributes: Attributes) -> Column:
    leader = members[0]
    units = Counter(specs[0].unit for member in members for specs in member.specs.values())
    unit = unit_of(max(filter(None, units), key=units.__getitem__, default=""))
    values = [Value()] * count
    for member in members:
        for at, specs in member.specs.items():
            says_more = (
                attributes.parse(specs[0].name, member.dimension).key != leader.attribute.key
            )
            values[at] = _value(specs, unit, specs[0].name if says_more else "")
    meanings = {it.ranges or fold(it.text) for it in values if it.text}
    return Column(_name(members, attributes), unit.symbol, len(meanings) > 1, values)


def _name(members: Sequence[_Named], attributes: Attributes) -> str:
    """In simplified characters, unless every maker prints traditional ones."""
    attribute, _, counts, _ = members[0]
    name = max(counts, key=lambda it: (bool(attributes.parse(it).head), " " not in it, counts[it]))
    if attribute.groups and not attribute.head:  # Known by its unit alone, as 主轴马达 is in kW.
        name = attribute.key[0] if not attribute.qualifiers else f"{name} {attribute.key[0]}"
    printed = (specs[0].name for member in members for specs in member.specs.values())
    return clean(name) if any(clean(each) == each for each in printed) else name


def _value(specs: Sequence[Specification], unit: Unit, name: str) -> Value:
    texts = list(dict.fromkeys(spec.shown for spec in specs))
    if len({spec.unit for spec in specs}) == 1:  # 0.7 / 0.8 MPa.
        texts[:-1] = (text.removesuffix(f" {specs[0].unit}") for text in texts[:-1])
    ranges = tuple(
        _converted(spec, unit)
        for spec in specs
        if (spec.min, spec.max) != (None, None) and bool(spec.unit) == bool(unit.symbol)
    )
    text = " / ".join(texts)
    if specs[0].unit and _ONLY_FIGURES.fullmatch(text):  # 118(160), under a label in kW.
        text = f"{text} {specs[0].unit}"
    return Value(text, ranges, name, specs[0].unit, max(spec.picture for spec in specs))


def _converted(spec: Specification, unit: Unit) -> Range:
    if spec.unit == unit.symbol:
        return spec.min, spec.max
    stated = unit_of(spec.unit)
    digits = 3 if stated.is_nominal or unit.is_nominal else 6  # 10 hp is not 7.45700 kW.
    low, high = (
        None if end is None else float(f"{unit.from_base(stated.to_base(end)):.{digits}g}")
        for end in (spec.min, spec.max)
    )
    return low, high
