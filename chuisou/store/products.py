"""Products, and their numbers arranged for searching.

A row of `specs` holds all of one page's numbers under one name, so that an attribute is read whole
into arrays with few rows.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa
from msgspec import msgpack

from chuisou.products.records import RULES_VERSION, Product
from chuisou.store.schema import metadata, product_texts, products, spec_names, specs
from chuisou.store.session import Session, among

PLACE_BITS = 20
"""A product's id is its page's, shifted by this, plus its place on the page."""

_STATE = "products"
_PRODUCTS_AT_ONCE = 1_000
_DECODER = msgpack.Decoder(Product)

_GET = sa.select(products).where(among(products.c.id, "ids"))
_ANY = sa.select(sa.exists().select_from(product_texts))
_READ_STATE = sa.select(metadata.c.value).where(metadata.c.name == _STATE)
_TEXTS = sa.select(product_texts).where(among(product_texts.c.page, "pages"))
_HOLDERS = sa.select(product_texts.c.page).where(among(product_texts.c.page, "pages"))
_NAMED = specs.c.name == sa.bindparam("name"), specs.c.unit == sa.bindparam("unit")
_RANGES = sa.select(specs.c.ranges).where(*_NAMED).order_by(specs.c.page)
_NAMES_OF = sa.select(specs.c.name, specs.c.unit).where(among(specs.c.page, "pages")).distinct()
_IS_NAME = spec_names.c.name == sa.bindparam("name"), spec_names.c.unit == sa.bindparam("unit")
_ADD_NAME = spec_names.insert().from_select(
    ["name", "unit"],
    sa.select(*(sa.bindparam(each, type_=sa.Text) for each in ("name", "unit"))).where(
        ~sa.exists().where(*_IS_NAME)
    ),
)
_DROP_UNUSED_NAME = spec_names.delete().where(*_IS_NAME, ~sa.exists().where(*_NAMED))
_IS_OF_PAGE = products.c.id.between(sa.bindparam("first"), sa.bindparam("last"))
_OF_PAGE = sa.select(products.c.data).where(_IS_OF_PAGE).order_by(products.c.id)
_DELETE = products.delete().where(_IS_OF_PAGE)


class SpecName(NamedTuple):
    name: str
    """Half width and Simplified."""
    unit: str


class PageProducts(NamedTuple):
    """All that is stored of one page's products."""

    page: int
    products: Sequence[Product]
    lines: str
    """The words of each product, one a line."""
    ranges: Mapping[SpecName, bytes]
    """Four doubles for each number: its product's id, its two ends, and its rows as bits."""


class Products:
    """They follow the pages by revision, as the index does."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def revision(self) -> int:
        """The last that they were derived at, by today's rules. Otherwise 0."""
        version, _, revision = (self._sql.value(_READ_STATE) or "").partition(" ")
        return int(revision) if version == str(RULES_VERSION) else 0

    def is_outdated(self) -> bool:
        """Whether they were derived by other rules, or never."""
        return not (self._sql.value(_READ_STATE) or "").startswith(f"{RULES_VERSION} ")

    def set_revision(self, revision: int) -> None:
        self._sql.run(metadata.delete().where(metadata.c.name == _STATE))
        self._sql.run(metadata.insert(), {"name": _STATE, "value": f"{RULES_VERSION} {revision}"})

    def get(self, ids: Sequence[int]) -> Iterator[tuple[int, Product]]:
        """In the order given."""
        for start in range(0, len(ids), _PRODUCTS_AT_ONCE):
            batch = list(ids[start : start + _PRODUCTS_AT_ONCE])
            found = dict[int, bytes](self._sql.rows(_GET, {"ids": batch}))
            yield from ((key, _DECODER.decode(found[key])) for key in batch if key in found)

    def of_page(self, page: int) -> list[Product]:
        return list(map(_DECODER.decode, self._sql.column(_OF_PAGE, _ids_of(page))))

    def any(self) -> bool:
        return bool(self._sql.value(_ANY))

    def count(self) -> int:
        return int(self._sql.value(sa.select(sa.func.count()).select_from(products)))

    def ids(self) -> list[int]:
        return self._sql.column(sa.select(products.c.id).order_by(products.c.id))

    def pages(self) -> list[int]:
        """Those that have any."""
        return sorted(self._sql.column(sa.select(product_texts.c.page)))

    def lines(self, pages: Sequence[int]) -> dict[int, str]:
        return dict(self._sql.rows(_TEXTS, {"pages": list(pages)}))

    def names(self) -> list[SpecName]:
        return sorted(map(SpecName._make, self._sql.rows(sa.select(spec_names))))

    def ranges(self, name: SpecName) -> bytes:
        return b"".join(self._sql.column(_RANGES, name._asdict()))

    def replace(self, pages: Sequence[int], found: Sequence[PageProducts]) -> None:
        """These pages now have what was found, and otherwise none."""
        run_each, holders = self._sql.run_each, self._sql.column(_HOLDERS, {"pages": list(pages)})
        old_names = self._delete(holders) if holders else []
        rows = (
            {"id": each.page << PLACE_BITS | place, "data": msgpack.encode(product)}
            for each in found
            for place, product in enumerate(each.products)
        )
        run_each(products.insert(), list(rows))
        run_each(product_texts.insert(), [{"page": it.page, "lines": it.lines} for it in found])
        run_each(
            specs.insert(),
            [
                {"name": name, "unit": unit, "page": each.page, "ranges": ranges}
                for each in found
                for (name, unit), ranges in each.ranges.items()
            ],
        )
        run_each(_ADD_NAME, _as_rows({name for each in found for name in each.ranges}))
        run_each(_DROP_UNUSED_NAME, _as_rows(old_names))

    def clear(self) -> None:
        for table in (products, product_texts, spec_names, specs):
            self._sql.run(table.delete())
        self.set_revision(0)

    def _delete(self, pages: list[int]) -> list[SpecName]:
        """Returns the names that they used."""
        names = list(map(SpecName._make, self._sql.rows(_NAMES_OF, {"pages": pages})))
        self._sql.run_each(_DELETE, list(map(_ids_of, pages)))
        for table in (product_texts, specs):
            self._sql.run(table.delete().where(among(table.c.page, pages)))
        return names


def _ids_of(page: int) -> dict[str, int]:
    return {"first": page << PLACE_BITS, "last": (page + 1 << PLACE_BITS) - 1}


def _as_rows(names: Iterable[SpecName]) -> list[dict[str, str]]:
    return [name._asdict() for name in names]
