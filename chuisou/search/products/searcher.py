"""Products as callers get them: a page of results, all of them, or some by id."""

import zlib
from collections.abc import Iterator, Sequence

from chuisou.errors import InputError
from chuisou.index.analysis import Analyser
from chuisou.index.engine import Condition, Snapshot
from chuisou.messages import Message
from chuisou.products.records import Product
from chuisou.search.dropped import DroppedFinder
from chuisou.search.products.comparison import Comparison, plain_number
from chuisou.search.products.filters import PRODUCTS_SAMPLED, filters_of
from chuisou.search.products.finder import ProductFinder
from chuisou.search.products.results import ProductHit, ProductResults, Specification
from chuisou.search.products.spec_index import SpecIndex
from chuisou.search.query.planner import plan
from chuisou.search.query.suggestions import Suggester
from chuisou.search.query.synonyms import Synonyms
from chuisou.store import Transaction
from chuisou.store.products import PLACE_BITS
from chuisou.urls import host_of, site_of

_CHECK_BITS = 12
_LARGEST_ID = 2**63 - 1


def search_products(
    snapshot: Snapshot,
    analyser: Analyser,
    transaction: Transaction,
    synonyms: Synonyms,
    specs: SpecIndex,
    query: str,
    shown: slice,
    sort: str,
    wants_filters: bool,
) -> ProductResults:
    finder = ProductFinder(snapshot, analyser, synonyms, specs, transaction.firms)
    found = finder.find(query, sort)
    results = ProductResults(len(found.ids), [], found.understood)
    results.products = list(_hits(transaction, found.ids[shown].tolist()))
    for hit, is_named in zip(results.products, found.are_named[shown], strict=True):
        hit.match = "product" if is_named else "page"
    if wants_filters:
        step = max(len(found.ids) // PRODUCTS_SAMPLED, 1)
        sample = list(_hits(transaction, sorted(found.ids.tolist())[::step]))
        results.filters = filters_of(
            Comparison(sample, specs.attributes),
            results.total,
            finder.counter(found),
        )
    if not results.total:

        def full(text: str) -> Condition:
            return plan(text, snapshot, analyser, synonyms).full

        dropped = DroppedFinder(snapshot, analyser, transaction)
        results.dropped = dropped.find(full(query), found.understood, full)
    if not results.total and (words := found.understood.words):

        def count(text: str) -> int:
            return snapshot.count(full(text))

        if not count(words) and (better := Suggester(snapshot, analyser).correct(words, 0, count)):
            results.suggestion = " ".join(
                [better, *(it.text for it in found.understood.conditions)]
            )
    return results


def all_products(transaction: Transaction) -> Iterator[ProductHit]:
    return _hits(transaction, transaction.products.ids())


def look_up(transaction: Transaction, products: Sequence[int | ProductHit]) -> list[ProductHit]:
    ids = [each for each in products if isinstance(each, int)]
    keys = [each >> _CHECK_BITS for each in ids if 0 < each <= _LARGEST_ID]
    found = {hit.id: hit for hit in _hits(transaction, keys)}
    if missing := [key for key in ids if key not in found]:
        raise InputError(Message("product_id_is_unknown", id=missing[0]))
    return [found[each] if isinstance(each, int) else each for each in products]


def _hits(transaction: Transaction, ids: Sequence[int]) -> Iterator[ProductHit]:
    urls = transaction.pages.urls(list({key >> PLACE_BITS for key in ids}))
    for key, product in transaction.products.get(ids):
        url, where = urls[key >> PLACE_BITS], product.location
        specs = [
            Specification(
                it.name,
                it.text,
                it.min and plain_number(it.min),
                it.max and plain_number(it.max),
                it.unit,
                it.picture,
            )
            for it in product.specs
        ]
        site, place = site_of(host_of(url)), (where.page, where.sheet, where.file)
        yield ProductHit(url, site, product.name, product.model, specs, _id(key, product), *place)


def _id(key: int, product: Product) -> int:
    """A key is a place on a page. The checksum keeps an id from naming that place's next holder."""
    text = "\n".join([product.name, product.model, *(spec.text for spec in product.specs)])
    return key << _CHECK_BITS | zlib.crc32(text.encode()) % (1 << _CHECK_BITS)
