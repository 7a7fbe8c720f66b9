"""Products side by side, with one attribute's values together whatever each maker calls it."""

from collections.abc import Iterable, Sequence
from typing import Any

from chuisou.products.attributes import Attributes
from chuisou.search.products.columns import Column, Value, columns_of
from chuisou.search.products.results import ProductHit
from chuisou.search.results import Table

_FEWEST_SHARED = 5
_WHAT, _WHERE = ("name", "model", "site"), ("url", "page", "sheet", "file")


class Comparison:
    """The columns are every attribute that any of the products has, the most shared first."""

    def __init__(self, products: Sequence[ProductHit], attributes: Attributes) -> None:
        self.products = products
        self.columns = columns_of(products, attributes)
        self.attributes = attributes

    def columns_for(self, name: str) -> list[Column]:
        """The one that answers best to a typed attribute, then any that fill its gaps."""
        wanted, parse = self.attributes.parse(name), self.attributes.parse
        fits = [(it.name != name, wanted.fit(parse(it.name)), it) for it in self.columns]
        chosen, covered = [], set[int]()
        for *_, column in sorted((it for it in fits if it[1] is not None), key=lambda it: it[:2]):
            if gaps := {at for at, value in enumerate(column.values) if value.text} - covered:
                chosen.append(column)
                covered |= gaps
        return chosen

    def shared_columns(self, limit: int, wanted: Iterable[str] = ()) -> list[Column]:
        """Those that a third of the products have, and first the ones that tell them apart.

        Failing enough of those, the commonest. Before all come the attributes that are `wanted`.
        """
        count = sum(3 * it.stated >= len(self.products) for it in self.columns)
        shared = sorted(self.columns[: max(count, _FEWEST_SHARED)], key=lambda it: not it.differs)
        columns = (*(column for name in wanted for column in self.columns_for(name)), *shared)
        return list({id(column): column for column in columns}.values())[:limit]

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
        if any(product.pictures for product in self.products):
            header.append("read from pictures")
            for at, row in enumerate(rows):
                row.append(self._pictured(at))
        return header, rows

    def side_by_side(self) -> Table:
        """A column for each product, after one that says where they differ."""
        names, rows = self.as_table()
        marks = [""] * len(_WHAT) + ["≠" * it.differs for it in self.columns]
        marks += [""] * (len(names) - len(marks))
        lines = [list(it) for it in zip(names, marks, *rows, strict=True) if set(it[2:]) - {""}]
        return ["attribute", "differs", *(it.model or it.name for it in self.products)], lines

    def _pictured(self, at: int) -> str:
        """Which of a product's values came from which picture. A mark would spoil their numbers."""
        return "; ".join(
            f"picture {picture}: "
            + ", ".join(it.name for it in self.columns if it.values[at].picture == picture)
            for picture in self.products[at].pictures
        )


def _cell(value: Value) -> Any:
    return value.text if (number := value.number) is None else plain_number(number)


def plain_number(number: float) -> float:
    """22 and not 22.0."""
    return int(number) if float(number).is_integer() and abs(number) < 1e15 else number
