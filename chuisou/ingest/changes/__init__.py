"""What has changed on a page, as against what only differs.

The pipeline notes each page that differs. When the run ends, `log` compares those of a site. `diff`
aligns their lines, and `edits` finds what differs within a line. `noise` then tells by the whole
site which of that is a counter, a rotating list (`rotation`, `entries`) or a template (`redesign`).
"""

from itertools import pairwise
from unicodedata import normalize

from chuisou.extract import Document, Response
from chuisou.store import Page
from chuisou.store.archive import CURRENT, Archive
from chuisou.urls import host_of


def has_changed(archive: Archive, page: Page, response: Response, document: Document) -> bool:
    """Whether the page has another text, and has not only been read differently."""
    if (page.title, page.body.text) == (document.title, document.text):
        return False
    if not is_unarchived(archive, page, document):
        return not archive.is_current(page.id, response.body)
    # With no bytes to compare, it is enough that all it said still stands somewhere on it.
    return not _pairs(f"{page.title} {page.body.text}") <= _all_pairs(document)


def is_unarchived(archive: Archive, page: Page, document: Document) -> bool:
    """Its text is by the first release's reader, and cannot be read again by today's."""
    return page.has_text and bool(document.packed_blocks) and CURRENT not in archive.slots(page.id)


def is_alias(page: Page) -> bool:
    """It is its site's second address for a text."""
    original, host = page.verdict.duplicate_of, host_of(page.url)
    return bool(original and host and host_of(original) == host)


def lines_lost(page: Page, document: Document) -> list[str]:
    """Those of the stored text that stand nowhere in the document, however it is laid out."""
    standing = _all_pairs(document)
    return [it for it in (page.title, *page.body.text.split("\n")) if not _pairs(it) <= standing]


def _all_pairs(document: Document) -> set[tuple[str, str]]:
    said = [block.text for block in document.blocks] + [link.anchor for link in document.links]
    return _pairs(" ".join([document.title, *said]))


def _pairs(text: str) -> set[tuple[str, str]]:
    return {pair for word in normalize("NFKC", text).split() for pair in pairwise(word)}
