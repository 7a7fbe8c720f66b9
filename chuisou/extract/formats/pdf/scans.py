"""Which pages of a PDF show text that is not in their text layer."""

from collections.abc import Mapping
from typing import NamedTuple

import pypdfium2

from chuisou.extract.formats.pdf.artwork import Area, Artwork
from chuisou.extract.geometry.words import Frame, Word

_MOST_STAMPED = 40  # Characters that a scanner adds, such as its name and a page number.
_FEWEST_LETTERS = 60  # A logo has fewer.
_LEAST_WIDTH, _LEAST_HEIGHT = 180, 50  # Of a picture that may be of a table, in points.
_MOST_PICTURES = 20


class Unread(NamedTuple):
    is_scan: bool = False
    """Much of its text is a picture, or letters that are drawn as shapes."""
    pictures: tuple[Area, ...] = ()
    """Otherwise, those with no text over them."""


def unread_of(
    page: pypdfium2.PdfPage, words: Mapping[Frame, list[Word]], artwork: Artwork
) -> Unread:
    characters = sum(len(word.text) for each in words.values() for word in each)
    width, height = page.get_size()
    covered = sum(area.width * area.height for area in artwork.pictures) / max(width * height, 1)
    is_scanned = characters <= _MOST_STAMPED and covered > (0.6 if characters else 0.1)
    if is_scanned or artwork.letters >= _FEWEST_LETTERS:
        return Unread(is_scan=True)
    large = [
        it for it in artwork.pictures if it.width >= _LEAST_WIDTH and it.height >= _LEAST_HEIGHT
    ]
    if not large:
        return Unread()
    places = [
        (frame.to_page(word.x, word.y), len(word.text))
        for frame, each in words.items()
        for word in each
    ]

    def is_bare(area: Area) -> bool:
        return sum(size for point, size in places if area.holds(*point)) <= _MOST_STAMPED

    return Unread(pictures=tuple(filter(is_bare, large[:_MOST_PICTURES])))
