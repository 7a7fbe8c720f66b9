"""What a search for products gives back. The API sends these as they are."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import to_builtins

from chuisou.search.query.understanding import Understanding
from chuisou.search.results import Dropped


@dataclass(slots=True)
class Specification:
    """A size, or a choice of values, is several of these under one name."""

    name: str
    """The attribute, as printed."""
    text: str
    """The whole value, as printed."""
    min: float | None
    """The least number, not converted. Null for an open end or a text value."""
    max: float | None
    """The greatest number, likewise."""
    unit: str
    """The standard symbol, such as kW or m3/h, or empty."""
    picture: int = 0
    """The id of the stored picture that it was read from by OCR. Otherwise 0."""

    @property
    def shown(self) -> str:
        """The text, with the unit that its label gave."""
        return (
            f"{self.text} {self.unit}"
            if self.unit
            and self.text[-1].isdigit()
            and not (self.text.lower().endswith(self.unit.lower()) or self.text[-1] in "²³")
            else self.text
        )


@dataclass(slots=True)
class ProductHit:
    """One product, and where it is described."""

    url: str
    """The page or file that describes it."""
    site: str
    """That page's host without www. Empty for a file."""
    name: str
    """What the page calls it."""
    model: str
    """Its model number as printed, or empty."""
    specs: list[Specification]
    """Its values, in the order of the page."""
    id: int
    """For comparing. It lapses when the product changes, or moves within its page."""
    page: int
    """The page of a PDF, counting from 1. Otherwise 0."""
    sheet: str
    """The sheet of a workbook, or empty."""
    file: str
    """The file in a crawled zip, or empty."""
    match: Literal["product", "page"] = "product"
    """`page` if a word of the query is on its page, but not in its name, model or values."""

    @property
    def pictures(self) -> list[int]:
        """Those that any of its values were read from."""
        return sorted({spec.picture for spec in self.specs} - {0})

    def as_record(self) -> dict[str, Any]:
        return to_builtins(self)  # type: ignore[no-any-return]


def product_table(products: Iterable[ProductHit]) -> tuple[list[str], Iterator[list[Any]]]:
    """For products of any kinds, which share no columns: all of one's values are in one cell."""
    header = ["name", "model", "site", "specs", "url", "page", "sheet", "file"]

    def row(product: ProductHit) -> list[Any]:
        specs = dict.fromkeys(
            f"{spec.name}: {spec.shown}" + f" (from picture {spec.picture})" * bool(spec.picture)
            for spec in product.specs
        )
        return ["; ".join(specs) if it == "specs" else getattr(product, it) or "" for it in header]

    return header, map(row, products)


@dataclass(slots=True)
class Choice:
    """One way to narrow the results."""

    text: str
    """The value or range, for showing."""
    condition: str
    """What to add to the query."""
    products: int
    """How many would be left."""


@dataclass(slots=True)
class Filter:
    """An attribute in which the results differ."""

    name: str
    """The attribute."""
    choices: list[Choice]
    """Its commonest values, or ranges of them."""


@dataclass(slots=True)
class ProductResults:
    """One page of products, with the total of the whole search."""

    total: int
    """How many products match."""
    products: list[ProductHit]
    """Those on this page of the list."""
    understood: Understanding
    """How the query was read."""
    filters: list[Filter] = field(default_factory=list)
    """If asked for: ways to narrow the list."""
    suggestion: str | None = None
    """What the query may have meant."""
    dropped: Dropped | None = None
    """With no product: the pages dropped as off topic that match, if any do."""

    def as_record(self) -> dict[str, Any]:
        return to_builtins(self)  # type: ignore[no-any-return]
