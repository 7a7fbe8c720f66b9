"""From a document's entries to its products."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from chuisou.extract.blocks import Block, Location, Paragraph, Table
from chuisou.extract.document import Kind
from chuisou.extract.headings import title_parts
from chuisou.products.attributes import built_in
from chuisou.products.entries import Entry
from chuisou.products.lines import as_lines, read_lines
from chuisou.products.names import looks_like_model, model_in, name_in, names_a_kind
from chuisou.products.records import Product, Spec
from chuisou.products.tables import TableReader
from chuisou.products.units import NO_UNIT, Unit, clean, unit_named

_LEAST_EVIDENCE = 4
"""Numbers that a page needs to have a product, if it is no product's page by its look."""
_LINES_ABOVE, _LINES_READ_FOR_A_NAME = 4, 30
_LONGEST_CAPTION, _LONGEST_SUBHEADING = 30, 6
_MOST_CHOICES = 3
_MOST_SHARED = 100
_VALUE_AT_LINE_END = re.compile(r"(?m)[\d](?:[^\n\d。，]{0,12}[；;。]?$)(?<![^\n]{80})")
_STATED_UNIT = re.compile(r"(?:[(\[]|单位 ?: ?)(mm|cm|m|毫米|厘米)[)\]:。 ]*$", re.IGNORECASE)


def may_have_products(text: str, kind: str) -> bool:
    """A quick test, which most prose fails."""
    return kind == Kind.PRODUCT or "\t" in text or bool(_VALUE_AT_LINE_END.search(text))


def read_products(blocks: Sequence[Block], heading: str, title: str, kind: str) -> list[Product]:
    """In the order of the document. `kind` is the page's, or empty."""
    entries = list(_entries(blocks))
    evidence = sum(entry.evidence for entry in entries)
    is_listing = any(each.is_one_of_several and (each.model or each.name) for each in entries)
    is_stated = kind != Kind.NEWS and any(entry.model and entry.specs for entry in entries)
    if not (
        kind == Kind.PRODUCT or is_stated or evidence >= (1 if is_listing else _LEAST_EVIDENCE)
    ):
        return []
    name = next(
        filter(
            None, _names(entries, heading, title, blocks[: _LINES_READ_FOR_A_NAME * bool(evidence)])
        ),
        "",
    )
    if not (evidence or is_stated or (name and name in heading + title)):
        return []
    if not evidence:  # Then any table is of something else, but for the attributes that we know.
        for entry in entries:
            entry.specs = [spec for spec in entry.specs if built_in().parse(spec.name).head]
    return _assemble(entries, name or heading)


def _names(entries: list[Entry], heading: str, title: str, top: Sequence[Block]) -> Iterator[str]:
    """What may name the page's product, the likeliest first."""
    yield next((entry.name for entry in entries if not entry.is_one_of_several), "")
    yield name_in(heading) or heading * looks_like_model(model_in(heading))
    yield from (entry.caption for entry in entries)
    yield from map(name_in, title_parts(title)[:1])
    yield from (name_in(block.text) for block in top if _is_plain_line(block))


def _is_plain_line(block: Block) -> bool:
    return isinstance(block, Paragraph) and not block.is_link


def _entries(blocks: Iterable[Block]) -> Iterator[Entry]:
    tables, location, above = TableReader(), Location(), list[str]()
    for is_text, run in groupby(_unfolded(blocks), lambda block: isinstance(block, Paragraph)):
        if is_text:
            above = [block.text for block in run if _is_plain_line(block)]
            if len(above) > _LINES_ABOVE:
                tables.forget_header()
            for at, entry in read_lines(above):
                if entry.specs:
                    entry.caption = _caption(above[max(at - _LINES_ABOVE, 0) : at])
                entry.location = location
                yield entry
            continue
        for block in run:
            if isinstance(block, Location):
                location, above = block, [*above, block.sheet] if block.sheet else above
            elif isinstance(block, Table):
                context = [*above[-_LINES_ABOVE:], block.caption]
                caption = _caption(context)
                for entry in tables.read(block, _stated_unit(context)):
                    entry.caption, entry.location = entry.caption or caption, location
                    yield entry


def _unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        lines = as_lines(block) if isinstance(block, Table) else []
        yield from map(Paragraph, lines) if lines else [block]


def _caption(lines: Sequence[str]) -> str:
    """The nearest line names a product, or only says 技术参数 and the one before does."""
    for line in reversed(lines):
        if name := name_in(line):
            return name if len(name) <= _LONGEST_CAPTION else ""
        if sum(map(str.isalnum, line)) > _LONGEST_SUBHEADING:
            break
    return ""


def _stated_unit(lines: Sequence[str]) -> Unit:
    found = (_STATED_UNIT.search(clean(line[-20:])) for line in lines[-3:])
    return next((unit_named(match[1]) or NO_UNIT for match in found if match), NO_UNIT)


def _assemble(entries: list[Entry], name: str) -> list[Product]:
    """Entries of one model are one product. Those of none describe every product of the page."""
    for entry in entries:
        if not entry.is_one_of_several:
            entry.model = _model_of(entry.model)
    _name_by_captions(entries)
    rows = [entry for entry in entries if entry.is_one_of_several and (entry.specs or entry.model)]
    # Beside a table of models, one without any is a chart of their performance.
    if len({entry.model for entry in rows} - {""}) > 1 or not any(entry.evidence for entry in rows):
        rows = [entry for entry in rows if entry.model or (entry.name and entry.evidence)]
    singles = [entry for entry in entries if not entry.is_one_of_several]
    model = next((it.model for it in singles if it.model and not rows), "") or model_in(name)
    models = [_key(entry.model) for entry in rows]

    def is_of_the_series(entry: Entry) -> bool:
        key = _key(entry.model)
        return not key or (
            bool(rows)
            and key not in models
            and (
                key == _key(model)
                or not any(models)
                or any(each.startswith(key) for each in models)
            )
        )

    kept = set(map(id, rows))
    shared = [entry for entry in singles if is_of_the_series(entry)]
    own = [
        entry
        for entry in entries
        if (id(entry) in kept if entry.is_one_of_several else not is_of_the_series(entry))
    ]
    has_several_captions = len(set(filter(names_a_kind, {entry.caption for entry in own}))) > 1
    products: dict[object, Product] = {}
    for entry in own or [Entry(location=shared[0].location if shared else Location())]:
        key = (
            (_key(entry.model), entry.name * entry.is_one_of_several, entry.size)
            if entry.model
            else (entry.name, *entry.specs[:1])
        )
        own_name = (
            entry.name
            or entry.caption * (has_several_captions and names_a_kind(entry.caption))
            or name
        )
        new = Product(own_name, entry.model or model_in(entry.name) or model, [], entry.location)
        products.setdefault(key, new).specs += entry.specs
    common = _common_specs(shared, list(products.values()))
    for product in products.values():
        product.specs = _distinct([*product.specs, *common])
    return list(products.values())


def _model_of(text: str) -> str:
    """Sites often fill this field with the product's name."""
    is_name = not text[:1].isascii() or name_in(re.sub(r"[ -~]", "", text))
    return model_in(text) if is_name or not looks_like_model(text) else text


def _name_by_captions(entries: list[Entry]) -> None:
    """Where each of several lists stands under a model number, each is of that model."""
    unnamed = [it for it in entries if it.evidence and not (it.model or it.is_one_of_several)]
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
    common = []
    for entry in shared:
        is_summary = any(
            it.is_numeric and _subject(it.name, it.unit) in stated for it in entry.specs
        )
        for _, run in groupby(entry.specs, lambda spec: (spec.name, spec.text)):
            first, *others = run
            is_vague = first.is_numeric and is_summary and first.min != first.max
            if _subject(first.name, first.unit) not in stated and not is_vague:
                common += [first, *others] if len(others) < _MOST_CHOICES else []
    return common[:_MOST_SHARED]


def _subject(name: str, unit: str) -> object:
    attribute = built_in().parse(name)
    return attribute.key if attribute.prominence > 1 else attribute.groups or name


def _distinct(specs: list[Spec]) -> list[Spec]:
    """Each value once, though the two sides of 75×75 are both kept."""
    values = [tuple(run) for _, run in groupby(specs, lambda spec: (spec.name, spec.text))]
    return [spec for value in dict.fromkeys(map(_once, values)) for spec in value]


def _once(value: tuple[Spec, ...]) -> tuple[Spec, ...]:
    """Two rows in turn may state the same value."""
    for size in range(1, len(value)):
        is_repeat = value == value[:size] * (len(value) // size)
        if is_repeat and (size > 1 or not re.search("[×xX*]", value[0].text)):
            return value[:size]
    return value
