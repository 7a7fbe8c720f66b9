"""Whether a page has changed, or has only been read differently."""

from itertools import pairwise

from chuisou.extract import Document, Response
from chuisou.store import Page
from chuisou.store.archive import CURRENT, Archive


def has_changed(archive: Archive, page: Page, response: Response, document: Document) -> bool:
    if (page.title, page.body.text) == (document.title, document.text):
        return False
    if CURRENT in archive.slots(page.id) or not document.packed_blocks or not page.has_text:
        return not archive.is_current(page.id, response.body)
    # With no bytes to compare, it is enough that all it said still stands somewhere on it.
    said = [block.text for block in document.blocks] + [link.anchor for link in document.links]
    return not _pairs(f"{page.title} {page.body.text}") <= _pairs(" ".join([document.title, *said]))


def _pairs(text: str) -> set[tuple[str, str]]:
    return {pair for word in text.split() for pair in pairwise(word)}
