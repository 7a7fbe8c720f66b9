"""The text layer of a PDF, as paragraphs and tables in reading order.

A PDF holds only glyphs and lines at positions. `text_layer` and `artwork` read those from PDFium,
and `extract.geometry` lays them out. `scans` says which pages need OCR.
"""

from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

import pypdfium2

from chuisou.extract.blocks import Block, Location
from chuisou.extract.document import Document, NotReadable
from chuisou.extract.formats.assembly import assemble
from chuisou.extract.formats.pdf.artwork import Artwork
from chuisou.extract.formats.pdf.scans import Unread, unread_of
from chuisou.extract.formats.pdf.text_layer import read_words
from chuisou.extract.formats.pdf.titles import choose_title, main_heading
from chuisou.extract.geometry.lines import attach_scripts, phrases_of
from chuisou.extract.geometry.paragraphs import paragraphs
from chuisou.extract.geometry.regions import regions_of
from chuisou.extract.geometry.words import Frame, Region, Word, body_size
from chuisou.messages import english
from chuisou.reasons import Reason

MOST_PAGES = 5000

_THIN = 50  # Characters for each scanned page. With more, the text layer can be judged alone.


class Contents(NamedTuple):
    declared_title: str
    heading: str
    """That of the first page with text."""
    blocks: list[Block]
    unread: dict[int, Unread]
    """By page."""


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    declared, heading, blocks, unread = read_blocks(body)
    scans = tuple(number for number, parts in unread.items() if parts.is_scan)
    if not (blocks or scans):
        raise NotReadable(Reason.NO_TEXT, english("pdf_has_no_text_layer"), broken=False)
    document = assemble(choose_title(declared, heading, url), blocks, url)
    return replace(
        document,
        scans=scans,
        illustrated=tuple(number for number, parts in unread.items() if parts.pictures),
        obstacle=Reason.NEEDS_OCR if scans and len(document.text) < _THIN * len(scans) else "",
    )


def read_blocks(body: bytes) -> Contents:
    declared = heading = ""
    blocks: list[Block] = []
    unread = {}
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            if len(document) > MOST_PAGES:
                raise NotReadable(
                    Reason.TOO_LARGE, english("pdf_has_too_many_pages", most=MOST_PAGES)
                )
            with suppress(UnicodeDecodeError):
                declared = document.get_metadata_value("Title")
            for number, page in enumerate(document, 1):
                with closing(page):
                    words, artwork = read_words(page), Artwork(page)
                    unread[number] = unread_of(page, words, artwork)
                regions, size = _lay_out(words, artwork)
                if regions:
                    heading = heading if blocks else main_heading(regions, size)
                    blocks += [Location(page=number), *paragraphs(regions, size)]
    except pypdfium2.PdfiumError as error:
        raise NotReadable(Reason.UNREADABLE_PDF, str(error)) from error
    return Contents(declared, heading, blocks, unread)


def _lay_out(by_frame: dict[Frame, list[Word]], artwork: Artwork) -> tuple[list[Region], float]:
    """A page's lines and tables in reading order, and the size of its body text."""
    if not by_frame:
        return [], 0
    # The page is turned so that most of its text is upright, whatever its /Rotate says.
    upright = max(by_frame, key=lambda it: (it.is_square, sum(len(w.text) for w in by_frame[it])))
    words = attach_scripts(by_frame.pop(upright))
    size = body_size(words)
    slanted: list[Word] = []
    for frame, others in by_frame.items():
        phrases = [_turned(it, frame, upright) for it in phrases_of(attach_scripts(others))]
        (words if frame.is_square else slanted).extend(phrases)
    return regions_of(words, artwork.rulings(upright), slanted), size


def _turned(word: Word, source: Frame, target: Frame) -> Word:
    corners = (word.left, word.top), (word.right, word.bottom)
    xs, ys = zip(*(target.from_page(*source.to_page(*corner)) for corner in corners), strict=True)
    top, bottom = min(ys), max(ys)
    baseline = (top + bottom) / 2 + 0.3 * word.size
    return Word(word.text, min(xs), max(xs), baseline, word.size, word.order, is_turned=True)
