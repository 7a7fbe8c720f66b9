"""Making a document of blocks, for the formats that have no markup of a web page."""

from collections.abc import Iterable

from msgspec.structs import replace

from chuisou.extract.blocks import (
    Block,
    Location,
    Paragraph,
    own_blocks,
    pack,
    pack_locations,
    text_of,
)
from chuisou.extract.document import LARGEST_PAGE, Document, NotReadable, one_line
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint
from chuisou.extract.tidying import tidy
from chuisou.messages import english
from chuisou.reasons import Reason

LONGEST_HEADING = 80
"""A longer line is prose, and makes no title."""


def assemble(title: str, blocks: Iterable[Block], url: str) -> Document:
    text = text_of(blocks := tuple(blocks))
    if len(text) > LARGEST_PAGE:
        raise NotReadable(Reason.TOO_LARGE, english("text_is_too_long", most=LARGEST_PAGE))
    return Document(
        one_line(title),
        text,
        packed_blocks=pack(blocks),
        packed_locations=pack_locations(blocks),
        garbled=is_garbled(text),
        imprint=text_imprint(text, url),
    )


def combine(parts: Iterable[tuple[str, Document]], url: str, title: str = "") -> Document:
    """One document of several, each of which comes after the name of its file."""
    blocks: list[Block] = []
    for name, part in parts:
        lines = () if part.packed_blocks else filter(None, map(tidy, part.text.split("\n")))
        own = [*own_blocks(part.blocks), *map(Paragraph, lines)]
        if own and not isinstance(own[0], Location):
            blocks.append(Location(file=name))
        blocks += (replace(it, file=name) if isinstance(it, Location) else it for it in own)
    return assemble(title, blocks, url)
