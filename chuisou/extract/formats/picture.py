"""A picture file. It has no text until OCR has read it, which `ingest.pictures` sees to."""

import struct
from contextlib import suppress

from chuisou.extract.document import Document, NotReadable, one_line
from chuisou.extract.file_names import name_in, stem_of
from chuisou.extract.formats.registry import TIFF, picture_type
from chuisou.messages import english
from chuisou.reasons import Reason

MOST_FRAMES = 1000

_ENTRY_BYTES = 12


def read(body: bytes, url: str, content_type: str, directives: set[str]) -> Document:
    """Of an animation, only the first frame counts."""
    frames = _tiff_pages(body) if picture_type(body) == TIFF else 1
    return Document(
        one_line(stem_of(name_in(url), url)),
        "",
        obstacle=Reason.NEEDS_OCR,
        scans=tuple(range(1, frames + 1)),
    )


def _tiff_pages(body: bytes) -> int:
    """By the chain of its directories. The plain install has no imaging library to ask."""
    order, link, seen = "<" if body.startswith(b"II") else ">", 4, set[int]()
    with suppress(struct.error):
        while (start := struct.unpack_from(f"{order}I", body, link)[0]) and start not in seen:
            link = start + 2 + _ENTRY_BYTES * struct.unpack_from(f"{order}H", body, start)[0]
            seen.add(start)
            if len(seen) > MOST_FRAMES:
                raise NotReadable(
                    Reason.TOO_LARGE, english("tiff_has_too_many_pages", most=MOST_FRAMES)
                )
    return max(len(seen), 1)
