"""What is read from a document."""

from msgspec import Struct

from chuisou.extract.blocks import Location

RULES_VERSION = 2
"""Rises whenever the same blocks would give other products, which are then read again."""

MOST_ROWS = 52
"""The bits that a double holds. A product's further rows share them."""


class Spec(Struct, frozen=True, array_like=True, gc=False):
    """One specification. A size, or a choice of values, is several of these under one name."""

    name: str
    text: str
    """The whole value, as printed."""
    min: float | None = None
    max: float | None = None
    """As printed. An open end is None, and both are for a text value."""
    unit: str = ""
    """Its standard symbol, such as kW or m3/h."""
    picture: int = 0
    """The id of the stored picture that it was read from, if it was."""

    @property
    def key(self) -> str:
        return f"{self.name}\t{self.text}"

    @property
    def is_numeric(self) -> bool:
        return self.min is not None or self.max is not None


class Product(Struct, array_like=True):
    """One thing that can be ordered."""

    name: str = ""
    model: str = ""
    specs: list[Spec] = []
    location: Location = Location()
    rows: dict[str, int] = {}
    """If a table gives it several rows: by `Spec.key`, a bit for each row that has that value."""
