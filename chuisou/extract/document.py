"""What is read from a page, whatever its format."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from msgspec import msgpack

from chuisou.extract.blocks import Block, unpack
from chuisou.messages import english
from chuisou.reasons import Reason

READER_VERSION = 1
"""Rises whenever the same bytes would give another document. `reindex` then reads the archive."""

LARGEST_PAGE = 32 * 2**20
"""In bytes, after decompression."""
LONGEST_TITLE = 300

# Controls, zero-width and direction marks, and lone surrogates, which no database stores.
_INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)


class NotReadable(Exception):  # noqa: N818
    """One page cannot be read. `reason` is for counting, and `detail` for people."""

    def __init__(self, reason: str, detail: str = "", *, broken: bool = True) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail
        self.broken = broken
        """False for a sound file of a kind that holds no text to read."""

    @classmethod
    def too_large(cls) -> "NotReadable":
        return cls(Reason.TOO_LARGE, english("size_limit", mib=LARGEST_PAGE >> 20))


class Kind(StrEnum):
    """What a web page is."""

    PRODUCT = "product"
    LIST = "list"
    NEWS = "news"
    ABOUT = "about"
    """The firm: its home, profile, contact and jobs pages."""
    OTHER = ""


class Link(NamedTuple):
    url: str
    anchor: str = ""
    context: str = ""
    """The text beside a link whose own text says little."""
    modified: float = 0
    """When a sitemap or feed says that the page last changed, in seconds since 1970, or 0."""


@dataclass(frozen=True, slots=True)
class Document:
    """What a reader makes of a response. It depends on the bytes, URL and headers alone."""

    title: str
    text: str
    links: tuple[Link, ...] = ()
    noindex: bool = False
    headline: str = ""
    """What the page calls itself, which its title may not say."""
    items: tuple[str, ...] = ()
    """What it lists, if it is a list of other pages."""
    garbled: bool = False
    obstacle: str = ""
    """Why a page with little text may have more for a person, such as `needs a login`."""
    lists_links: bool = False
    """A sitemap or feed."""
    imprint: str = ""
    """The lines, from anywhere on the page, that may say who runs the site."""
    published: str = ""
    """The date that the page states for itself, as YYYY-MM-DD."""
    kind: Kind = Kind.OTHER
    site: str = ""
    """Of a web page: the site, or the folder of a saved one, whose template it would have."""
    gaps: tuple[str, ...] = ()
    """Of a web page: names for the places that its scripts may fill."""
    scripts: int = 0
    """How many script files it loads."""
    warnings: tuple[str, ...] = ()
    """What had to be left out, for the user to hear of."""
    scans: tuple[int, ...] = ()
    """The frames, from 1, whose text only OCR can read: pages of a PDF, or a picture itself."""
    illustrated: tuple[int, ...] = ()
    """The other pages of a PDF that have a picture, which may be of a table."""
    packed_blocks: bytes = b""
    packed_locations: bytes = b""

    @property
    def blocks(self) -> tuple[Block, ...]:
        """What `text` is made of. Empty for plain text, in which each line is a paragraph."""
        return unpack(self.packed_blocks)

    def __reduce__(self) -> tuple[object, ...]:
        # Pickle takes several times as long over a page's links.
        return _decode_document, (msgpack.encode(self),)


def _decode_document(packed: bytes) -> Document:
    return msgpack.decode(packed, type=Document)


def visible(text: str) -> str:
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def one_line(text: str, limit: int = LONGEST_TITLE) -> str:
    return " ".join(visible(text).split())[:limit]
