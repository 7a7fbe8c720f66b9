"""Making a document of blocks, for the formats that have no markup of a web page."""

from collections.abc import Iterable

from chuisou.extract.blocks import Block, pack, pack_locations, text_of
from chuisou.extract.document import Document, one_line
from chuisou.extract.garbled import is_garbled
from chuisou.extract.imprint import text_imprint


def assemble(title: str, blocks: Iterable[Block], url: str) -> Document:
    text = text_of(blocks := tuple(blocks))
    return Document(
        one_line(title),
        text,
        packed_blocks=pack(blocks),
        packed_locations=pack_locations(blocks),
        garbled=is_garbled(text),
        imprint=text_imprint(text, url),
    )
