"""From a page's entries to its products: joining one model's, and sharing out the series'."""

import re
from collections import defaultdict
from itertools import groupby
from operator import attrgetter

from chuisou.extract.blocks import Location
from chuisou.products.attributes import Fit, built_in
from chuisou.products.entries import Entry
from chuisou.products.names import looks_like_model, model_in, name_in, names_a_kind
from chuisou.products.records import Product, Spec
from chuisou.products.units import clean

_MOST_CHOICES = 3
_MOST_SHARED = 100


def assemble(entries: list[Entry], name: str) -> list[Product]:
    """Entries of one model are one product. Those of none describe every product of the page."""
    singles = [entry for entry in entries if not entry.is_one_of_several]
    for entry in singles:
        entry.model = _model_of(entry.model)
    _name_by_captions(singles)
    rows = _rows_of_products([entry for entry in entries if entry.is_one_of_several])
    model = next((it.model for it in singles if it.model and not rows), "") or model_in(name)
    models = {_key(entry.model) for entry in rows}
    shared = [
        entry for entry in singles if _is_of_the_series(_key(entry.model), _key(model), models)
    ]
    wanted = {*map(id, rows + singles)} - {*map(id, shared)}
    own = [entry for entry in entries if id(entry) in wanted]
    captions = set(filter(names_a_kind, {entry.caption for entry in own}))
    products: dict[tuple[str, str, str], Product] = {}
    for entry in own or [Entry(location=shared[0].location if shared else Location())]:
        key = _key(entry.model), entry.name * entry.is_one_of_several, entry.variant
        if key not in products:
            caption = entry.caption * (len(captions) > 1 and entry.caption in captions)
            own_model = entry.model or model_in(entry.name) or model or entry.size
            products[key] = Product(entry.name or caption or name, own_model, [], entry.location)
        products[key].specs += entry.specs
        if max(entry.rows.values(), default=0) > 1 and not products[key].rows:
            products[key].rows = entry.rows
    common = _common_specs(shared, list(products.values()))
    for product in products.values():
        product.specs = _distinct([*product.specs, *common])
    return list(products.values())


def _rows_of_products(rows: list[Entry]) -> list[Entry]:
    """Beside a table of models, one without any is a chart of their performance."""
    if len({entry.model for entry in rows} - {""}) > 1 or not any(entry.evidence for entry in rows):
        return [entry for entry in rows if entry.model or (entry.name and entry.evidence)]
    return [entry for entry in rows if entry.model or entry.specs]


def _is_of_the_series(model: str, series: str, listed: set[str]) -> bool:
    """Whether an entry of this model describes all the listed ones."""
    if not model or not listed or model in listed:
        return not model
    return model == series or listed == {""} or any(each.startswith(model) for each in listed)


def _model_of(text: str) -> str:
    """Sites often fill this field with the product's name."""
    is_name = not text[:1].isascii() or name_in(re.sub(r"[ -~]", "", text))
    return model_in(text) if is_name or not looks_like_model(text) else text


def _name_by_captions(entries: list[Entry]) -> None:
    """Where each of several lists stands under a model number, each is of that model."""
    unnamed = [it for it in entries if it.evidence and not it.model]
    models = {model for it in unnamed if looks_like_model(model := model_in(it.caption))}
    if len(models) > 1:
        for entry in unnamed:
            entry.model = model if (model := model_in(entry.caption)) in models else ""


def _key(model: str) -> str:
    return re.sub(r"[\s_-]", "", clean(model).lower())


def _common_specs(shared: list[Entry], products: list[Product]) -> list[Spec]:
    """A series' ranges and lists of options say nothing sure of one model."""
    if len(products) == 1:
        return [spec for entry in shared for spec in entry.specs]
    names = {(spec.name, spec.unit) for product in products for spec in product.specs}
    stated = {_subject(name, unit) for name, unit in names}
    common, texts = [], defaultdict[str, set[str]](set)
    for spec in (spec for entry in shared for spec in entry.specs):
        texts[spec.name].add(spec.text)
    for entry in shared:
        is_summary = any(
            it.is_numeric and _subject(it.name, it.unit) in stated for it in entry.specs
        )
        for _, run in groupby(entry.specs, lambda spec: (spec.name, spec.text)):
            first, *others = run
            is_vague = first.is_numeric and is_summary and first.min != first.max
            is_disputed = len(texts[first.name]) > 1  # Each may be of other models.
            if _subject(first.name, first.unit) not in stated and not (is_vague or is_disputed):
                common += [first, *others] if len(others) < _MOST_CHOICES else []
    return common[:_MOST_SHARED]


def _subject(name: str, unit: str) -> object:
    attribute = built_in().parse(name)
    return attribute.key if attribute.prominence is Fit.PART else attribute.groups or name


def _distinct(specs: list[Spec]) -> list[Spec]:
    """Each value once, though the two sides of 75×75 are both kept."""
    values = [tuple(run) for _, run in groupby(specs, attrgetter("name", "text", "picture"))]
    if any(spec.picture for spec in specs):
        values = _unrepeated(values)
    return [spec for value in dict.fromkeys(map(_once, values)) for spec in value]


def _unrepeated(values: list[tuple[Spec, ...]]) -> list[tuple[Spec, ...]]:
    """A picture adds nothing that the text or an earlier picture says."""
    said = [
        (_key(it[0].name), *((s.min, s.max, s.unit) if s.is_numeric else s.text for s in it))
        for it in values
    ]
    source: dict[object, int] = {}
    for key, value in sorted(zip(said, values, strict=True), key=lambda it: it[1][0].picture):
        source.setdefault(key, value[0].picture)
    return [
        value for key, value in zip(said, values, strict=True) if value[0].picture == source[key]
    ]


def _once(value: tuple[Spec, ...]) -> tuple[Spec, ...]:
    """Two rows in turn may state the same value."""
    for size in range(1, len(value)):
        is_repeat = value == value[:size] * (len(value) // size)
        if is_repeat and (size > 1 or not re.search("[×xX*]", value[0].text)):
            return value[:size]
    return value
