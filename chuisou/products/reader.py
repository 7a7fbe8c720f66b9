"""Reading a document's tables and lines, and deciding whether it has products at all."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from chuisou.extract.blocks import Block, Location, Paragraph, Table
from chuisou.extract.document import Kind
from chuisou.extract.headings import title_parts
from chuisou.products.assembly import assemble
from chuisou.products.attributes import built_in
from chuisou.products.entries import Entry
from chuisou.products.lines import as_lines, read_lines
from chuisou.products.names import looks_like_model, model_in, name_in
from chuisou.products.records import Product
from chuisou.products.tables import TableReader
from chuisou.products.units import NO_UNIT, Unit, clean, unit_named

_LEAST_EVIDENCE = 4
"""Numbers that a page needs to have a product, if it is no product's page by its look."""
_LINES_ABOVE, _LINES_READ_FOR_A_NAME = 4, 30
_LONGEST_CAPTION, _LONGEST_SUBHEADING = 30, 6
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
