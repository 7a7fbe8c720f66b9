"""Reading a document's tables and lines, and deciding whether it has products at all."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from chuisou.extract.blocks import UNSURE, Block, Location, Paragraph, Table
from chuisou.extract.document import Kind
from chuisou.extract.headings import title_parts
from chuisou.products.assembly import assemble
from chuisou.products.attributes import built_in
from chuisou.products.entries import Entry
from chuisou.products.lines import as_lines, read_lines
from chuisou.products.names import looks_like_model, model_in, name_in
from chuisou.products.quotations import stated_currency
from chuisou.products.records import Product
from chuisou.products.tables import TableReader
from chuisou.products.units import Unit, clean, unit_named

_LEAST_EVIDENCE = 4
"""Numbers that a page needs to have a product, if it is no product's page by its look."""
_LINES_ABOVE, _LINES_READ_FOR_A_NAME = 4, 30
_LONGEST_CAPTION, _LONGEST_SUBHEADING = 30, 6
_VALUE_AT_LINE_END = re.compile(r"(?m)[\d](?:[^\n\d。，]{0,12}[；;。]?$)(?<![^\n]{80})")
_STATED_UNITS = re.compile(
    r"(?:[(\[]|单位(?:\(units?\))? ?: ?|(?<![\da-z/ ]) ?(?=[cm]m ?[/,;、和及]))"
    r"(mm|cm|m|毫米|厘米)(?: ?[/,;、和及] ?(kg|g|千克|公斤))?[)\]:。 ]*$",
    re.IGNORECASE,
)


def may_have_products(text: str, kind: str) -> bool:
    """A quick test, which most prose fails."""
    return kind == Kind.PRODUCT or "\t" in text or bool(_VALUE_AT_LINE_END.search(text))


def read_products(blocks: Sequence[Block], heading: str, title: str, kind: str) -> list[Product]:
    """In the order of the document. `kind` is the page's, or empty."""
    entries = list(_entries(blocks))
    evidence = sum(entry.evidence for entry in entries)
    is_listing = any(each.is_one_of_several and (each.model or each.name) for each in entries)
    is_stated = kind != Kind.NEWS and any(entry.model and entry.specs for entry in entries)
    is_captioned = kind != Kind.NEWS and any(it.caption and it.evidence > 2 for it in entries)
    least = 1 if is_listing or is_captioned else _LEAST_EVIDENCE
    if not (kind == Kind.PRODUCT or is_stated or evidence >= least):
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
    return assemble(entries, name or heading)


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
                yield _placed(entry, location)
            continue
        for block in run:
            if isinstance(block, Location):
                location, above = block, [*above, block.sheet] if block.sheet else above
            elif isinstance(block, Table):
                context = [*above[-_LINES_ABOVE:], block.caption]
                caption = _caption(context)
                units = _stated_units(context) + stated_currency(context)
                for entry in tables.read(block, units):
                    entry.caption = entry.caption or caption
                    yield _placed(entry, location)


def _placed(entry: Entry, location: Location) -> Entry:
    """From a picture, a value is marked so, and is left out if it or its label is unsure."""
    entry.location = location
    if location.picture:
        sure = (spec for spec in entry.specs if UNSURE not in spec.name + spec.text)
        entry.specs = [replace(spec, picture=location.picture) for spec in sure]
    return entry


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


def _stated_units(lines: Sequence[str]) -> list[Unit]:
    """That of a table's lengths, and perhaps that of its weights: 单位：mm, or 尺寸和重量 mm/kg."""
    found = (_STATED_UNITS.search(clean(line[-20:])) for line in lines[-3:])
    names = next((match.groups("") for match in found if match), ())
    return list(filter(None, map(unit_named, filter(None, names))))
