"""The pictures that product pages show: which they are, and what they add to each page's text."""

from collections.abc import Iterable

from chuisou.extract.blocks import Block, pack, text_of
from chuisou.extract.document import Kind
from chuisou.products.names import name_in
from chuisou.store import Page, Transaction
from chuisou.store.pages import ON_TOPIC
from chuisou.store.records import PictureText

_STATE = "picture links"
_PAGES_AT_ONCE = 200


def link_all(transaction: Transaction) -> None:
    """For each page that has changed since the last time, in a run with `ocr` or without."""
    pages, revision = transaction.pages, int(transaction.metadata(_STATE) or 0)
    while changes := pages.changes(revision, _PAGES_AT_ONCE, ON_TOPIC):
        for page in pages.get([key for _, key, is_on_topic in changes if is_on_topic]):
            link(transaction, page)
        revision = changes[-1][0]
    transaction.set_metadata(_STATE, str(revision))


def link(transaction: Transaction, page: Page) -> None:
    """From its archived response."""
    from chuisou.extract.formats.html.pictures import picture_urls

    if page.verdict.status not in ON_TOPIC:
        return
    response = transaction.archive.get(page.id) if _is_of_a_product(page) else None
    transaction.pictures.link(page.id, picture_urls(response) if response else [])
    if response or page.pictured.text:
        _update_text(transaction, page)


def _is_of_a_product(page: Page) -> bool:
    """One whose values are all in pictures may show no sign of that but its heading."""
    body = page.body
    is_web_page = bool(body.blocks and not body.locations and (body.kind or body.headline))
    return is_web_page and (
        body.kind == Kind.PRODUCT or (body.kind == Kind.OTHER and bool(name_in(page.heading)))
    )


def update_texts(transaction: Transaction, keys: Iterable[int]) -> None:
    for page in transaction.pages.get(sorted(set(keys))):
        _update_text(transaction, page)


def _update_text(transaction: Transaction, page: Page) -> None:
    from chuisou.extract.transcripts import Transcript, picture_blocks

    blocks: list[Block] = []
    for picture in transaction.pictures.shown_by(page.id) if page.has_text else ():
        if picture.transcript:
            blocks += picture_blocks(
                picture.id, Transcript.unpack(picture.transcript), page.body.text
            )
    pictured = PictureText(text_of(blocks), pack(blocks)) if blocks else PictureText()
    if pictured != page.pictured:
        transaction.pictures.set_text(page.id, pictured)
        transaction.pages.revise(page.id)
