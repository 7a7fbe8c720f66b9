"""Deriving the products of the pages that have changed, and arranging them for searches."""

import math
import re
from array import array
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter

from chuisou.dictionaries.characters import fold
from chuisou.extract.blocks import Paragraph
from chuisou.products.attributes import SIDES, built_in
from chuisou.products.reader import may_have_products, read_products
from chuisou.products.records import MOST_ROWS, Product
from chuisou.products.units import clean
from chuisou.products.values import SIDE
from chuisou.store import Page, Transaction
from chuisou.store.copies import all_copies
from chuisou.store.pages import ON_TOPIC
from chuisou.store.products import PLACE_BITS, PageProducts, SpecName

_PAGES_AT_ONCE = 200
_EVERY_ROW = -1
_OPTIONS = re.compile("[^×xX*/]+/[^×xX*]+")
_BEARING = re.compile("(?i)[轴軸]承|bearing")
_BEARING_SIZES = {"d": ["内径"], "D": ["外径"], "B": ["宽度"]}  # The symbols of ISO 15.
_SIDE_OF = dict(zip("lwbhd", "长宽宽高深", strict=True))


def update_products(transaction: Transaction) -> None:
    pages, products = transaction.pages, transaction.products
    if (revision := products.revision()) == pages.revision() and not products.is_outdated():
        return
    repeats = {copy.key for copy in all_copies(transaction.session) if copy.lead != copy.key}
    while changes := pages.changes(revision, _PAGES_AT_ONCE, ON_TOPIC):
        read = pages.get([key for _, key, is_on in changes if is_on and key not in repeats])
        products.replace([key for _, key, _ in changes], list(filter(None, map(_derive, read))))
        revision = changes[-1][0]
    products.set_revision(revision)


def has_products(page: Page) -> bool:
    return _derive(page) is not None


def products_of(page: Page) -> list[Product]:
    if not may_have_products(page.text, page.body.kind):
        return []
    # The tabs of a plain text may not be in their columns, so they make no table.
    blocks = page.blocks or [Paragraph(line) for line in page.text.split("\n") if "\t" not in line]
    return read_products(blocks, page.heading, page.title, page.body.kind)[: 1 << PLACE_BITS]


def _derive(page: Page) -> PageProducts | None:
    return arranged(page, products) if (products := products_of(page)) else None


def arranged(page: Page, products: list[Product]) -> PageProducts:
    """As searches need them."""
    heading = page.heading
    ranges: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
    for key, product in enumerate(products, page.id << PLACE_BITS):
        _add_ranges(ranges, key, product)
    is_one_kind = len({product.name for product in products}) == 1
    lines = "\n".join(_words(product, heading * is_one_kind) for product in products)
    packed: dict[SpecName, bytes] = defaultdict(bytes)
    for (name, unit), numbers in ranges.items():
        packed[SpecName(clean(name), unit)] += numbers.tobytes()
    return PageProducts(page.id, products, fold(lines), packed)


def _add_ranges(ranges: dict[tuple[str, str], "array[float]"], key: int, product: Product) -> None:
    is_bearing = bool(_BEARING.search(product.name))
    options = _number_of_options(product)
    for (name, text), run in groupby(product.specs, attrgetter("name", "text")):
        specs = list(run)
        is_in_step = options == len(specs) and _OPTIONS.fullmatch(text)
        numbers = [
            (
                spec.unit,
                (
                    key,
                    -math.inf if spec.min is None else spec.min,
                    math.inf if spec.max is None else spec.max,
                    1 << at % MOST_ROWS if is_in_step else product.rows.get(spec.key, _EVERY_ROW),
                ),
            )
            for at, spec in enumerate(specs)
            if spec.is_numeric
        ]
        for unit, ends in numbers:
            ranges[name, unit].extend(ends)
        if 1 < len(numbers) == len(re.split("[×xX*]", text)):
            others = _sides(name, "×".join(SIDE.findall(clean(text))), len(numbers))
        else:
            others = _BEARING_SIZES.get(name.rpartition(" ")[2], []) * is_bearing
        for other, (unit, ends) in zip(others, numbers, strict=False):
            ranges[other, unit].extend(ends)


def _number_of_options(product: Product) -> int:
    """0.7/0.8/1.0 MPa beside 3.8/3.6/3.2 m3/min are three rows written as one. Otherwise 0.

    Pairs may have nothing to do with each other, as 220/380 V and 50/60 Hz.
    """
    counts = Counter(
        it.key for it in product.specs if "/" in it.text and _OPTIONS.fullmatch(it.text)
    )
    lengths = Counter(count for count in counts.values() if count > 2)
    length, values = max(lengths.items(), key=itemgetter(1), default=(0, 0))
    return length if values > 1 and not product.rows else 0


@lru_cache(maxsize=1 << 10)
def _sides(name: str, marked: str, count: int) -> list[str]:
    """The names under which a size's numbers are found as a length, a width and a height."""
    text = clean(name).lower()
    if stated := SIDES.search(f"{marked.lower()} {text}"):
        order = [_SIDE_OF.get(side, side) for side in re.sub("[×x* 度]", "", stated[0])]
    else:
        is_box = count == 3 and built_in().parse(text).head.endswith("尺寸") and "(" not in text
        order = list("长宽高") * is_box
    whole = re.sub(r"\(.*", "", SIDES.sub("", text))
    return [f"{whole} {side}" for side in order] if len(order) == count else []


def _words(product: Product, heading: str) -> str:
    values = (f"{spec.name}={spec.text}" for spec in product.specs if not spec.is_numeric)
    return "\t".join(
        [f"{product.model} {product.name} {heading * (heading != product.name)}", *values]
    )
