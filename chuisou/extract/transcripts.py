"""What OCR saw in a picture, and the blocks that this makes. It needs no extra.

A transcript holds only phrases and rulings at their places. So better rules for tables, or for what
is unsure, apply to the stored ones without a picture being read again.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct, msgpack

from chuisou.extract.blocks import UNSURE, Block, Location, Paragraph, Table, text_of
from chuisou.extract.document import Document
from chuisou.extract.formats.assembly import assemble
from chuisou.extract.formats.pdf.titles import choose_title
from chuisou.extract.geometry.lines import rows_of
from chuisou.extract.geometry.paragraphs import paragraphs
from chuisou.extract.geometry.regions import regions_of
from chuisou.extract.geometry.rulings import Ruling, Rulings
from chuisou.extract.geometry.words import Word
from chuisou.extract.tidying import tidy
from chuisou.zstandard import zstd

BODY_SIZE = 10
"""Lengths are in points, at the scale that gives the commonest text this size."""

# A wrong character spoils a number or a model, but seldom a label or a sentence.
_SURE_OF_FIGURES, _SURE_OF_WORDS = 0.8, 0.75
_SAME_SIZE = 1.3  # The height of ink tells a size no better than by this factor.
_MOSTLY = 0.7
_SPACE_IN_A_NUMBER = re.compile(r"(?<=\d\.) (?=\d)|(?<=\d) (?=\.\d)")


class Phrase(NamedTuple):
    text: str
    left: float
    right: float
    middle: float
    size: float
    confidence: float
    """The mean of its characters', from 0 to 1."""
    figure_confidence: float
    """The least among its digits and what stands next to them."""

    @property
    def is_sure(self) -> bool:
        return self.confidence >= _SURE_OF_WORDS and self.figure_confidence >= _SURE_OF_FIGURES


class Transcript(Struct, frozen=True, array_like=True):
    phrases: list[Phrase] = []
    horizontal: list[Ruling] = []
    vertical: list[Ruling] = []

    def pack(self) -> bytes:
        return zstd.compress(msgpack.encode(self))

    @classmethod
    def unpack(cls, packed: bytes) -> "Transcript":
        return msgpack.decode(zstd.decompress(packed), type=cls) if packed else cls()

    def blocks(self) -> list[Paragraph | Table]:
        """An unsure cell keeps its place, or the cells after it would pass for its own."""
        words = [word for row in rows_of(map(_word, self.phrases)) for word in row]
        for order, word in enumerate(words):
            word.order = order
        regions = regions_of(words, Rulings.of(self.horizontal, self.vertical))
        blocks = paragraphs(regions, BODY_SIZE)
        return [block for block in blocks if any(map(str.isalnum, block.text))]


def _word(phrase: Phrase) -> Word:
    size = BODY_SIZE if phrase.size < _SAME_SIZE * BODY_SIZE else phrase.size
    text = (phrase.is_sure and _SPACE_IN_A_NUMBER.sub("", tidy(phrase.text))) or UNSURE
    return Word(text, phrase.left, phrase.right, phrase.middle + 0.35 * size, size, 0)


def picture_blocks(picture: int, transcript: Transcript, known: str, page: int = 0) -> list[Block]:
    """After their location, and without those that the text which is `known` has already."""
    known = _squeezed(known)
    blocks = [block for block in transcript.blocks() if not _is_among(block, known)]
    return [Location(page=page, picture=picture), *blocks] if blocks else []


def with_transcripts(
    document: Document, url: str, transcripts: Mapping[int, tuple[int, Transcript]]
) -> Document:
    """Each, with its picture's id, is for a frame. It follows that page's own blocks, if any."""
    pages = {frame: list[Block]() for frame in transcripts} | dict(_by_page(document.blocks))
    blocks: list[Block] = []
    for frame, own in sorted(pages.items()):
        blocks += own
        if frame in transcripts:
            page = 0 if document.scans == (1,) and not document.packed_blocks else frame
            blocks += picture_blocks(*transcripts[frame], text_of(own), page)
    headings = (it.text for it in blocks if isinstance(it, Paragraph) and it.is_heading)
    title = document.title
    if not document.text and (heading := next((it for it in headings if UNSURE not in it), "")):
        title = choose_title(title, heading, url)  # A scanner names its files IMG_0001.
    whole = assemble(title, blocks, url)
    is_read = transcripts.keys() >= {*document.scans}
    return replace(
        whole,
        noindex=document.noindex,
        warnings=document.warnings,
        obstacle="" if is_read else document.obstacle,
    )


def _by_page(blocks: Iterable[Block]) -> Iterator[tuple[int, list[Block]]]:
    page = 0

    def page_of(block: Block) -> int:
        nonlocal page
        page = block.page if isinstance(block, Location) else page
        return page

    return ((number, list(run)) for number, run in groupby(blocks, page_of))


def _is_among(block: Paragraph | Table, known: str) -> bool:
    parts = [cell.text for cell in block.cells] if isinstance(block, Table) else [block.text]
    return sum(len(it) for it in parts if _squeezed(it) in known) > _MOSTLY * sum(map(len, parts))


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text))
