"""How a query was understood."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from chuisou.products.units import Unit

LOCATED_IN = "所在地 "

Role: TypeAlias = Literal["product", "brand", "model", "wrapping"]
Problem: TypeAlias = Literal["", "unclear", "unstated"]


@dataclass(slots=True)
class QueryTerm:
    """Words of the query that were recognised."""

    text: str
    """As they were typed."""
    role: Role
    """`wrapping`, such as 哪里有卖, is not searched for."""
    meaning: str = ""
    """The standard name of a product or a brand."""


@dataclass(slots=True)
class Interpretation:
    """One condition of the query."""

    text: str
    """As it was typed."""
    meaning: str
    """Such as `功率 ≤ 30 kW`. Empty if it is unclear."""
    problem: Problem = ""
    """`unclear` if it was left out. `unstated` if no product has that attribute in such a unit."""

    @property
    def is_place(self) -> bool:
        return self.meaning.startswith(LOCATED_IN)


@dataclass(slots=True)
class Understanding:
    """A query as words and conditions."""

    words: str = ""
    """What is searched for as text."""
    conditions: list[Interpretation] = field(default_factory=list)
    """Its limits on specifications, and its places."""
    terms: list[QueryTerm] = field(default_factory=list)
    """Its known products, brands and models, and what was set aside."""

    @property
    def wrapping(self) -> list[str]:
        return [term.text for term in self.terms if term.role == "wrapping"]

    @property
    def renamed(self) -> list[QueryTerm]:
        """Those that were taken for another name."""
        return [term for term in self.terms if term.meaning not in ("", term.text)]

    @property
    def attributes(self) -> list[str]:
        """A meaning starts with its attribute, if it has one."""
        return [each.meaning.split()[0] for each in self.conditions if each.meaning]


class SpecCondition(NamedTuple):
    """A number that one product must have."""

    attribute: str
    """Empty if only the unit says what is meant."""
    ranges: tuple[tuple[float, float], ...]
    """Any one will do. An open end is infinite."""
    unit: "Unit"
    is_strict: bool = False
    """The ends themselves are out."""
    typed: str = ""
    """Its numbers, with their unit and bounds, as they were typed."""

    @property
    def is_point(self) -> bool:
        return all(least == most for least, most in self.ranges)

    @property
    def meaning(self) -> str:
        def shown(least: float, most: float) -> str:
            if math.isinf(least):
                return f"{'<' if self.is_strict else '≤'} {most:.12g}"
            if math.isinf(most):
                return f"{'>' if self.is_strict else '≥'} {least:.12g}"
            return f"{least:.12g}" if least == most else f"{least:.12g}–{most:.12g}"

        values = " / ".join(shown(*ends) for ends in self.ranges)
        return " ".join(filter(None, (self.attribute, values, self.unit.symbol)))


class TextCondition(NamedTuple):
    """A word that one product must have under an attribute, as in 材质=不锈钢."""

    attribute: str
    value: str
