"""The archive as a WARC file."""

from collections.abc import Iterator
from typing import BinaryIO

from chuisou.extract import Response
from chuisou.extract.formats.warc import write_warc
from chuisou.store import Status, Transaction
from chuisou.store.archive import CURRENT, SETBACK


def export_warc(transaction: Transaction, file: BinaryIO, *, gzip: bool) -> int:
    """Returns how many pages have a text and no response."""
    write_warc(file, _responses(transaction), gzip=gzip)
    return transaction.statistics.unarchived()


def _responses(transaction: Transaction) -> Iterator[tuple[Response, bool, bool]]:
    """Page by page, the oldest of each first."""
    archive, gone = transaction.archive, set(transaction.pages.ids([Status.GONE]))
    for key in transaction.pages.ids():
        slots = sorted(
            archive.slots(key), key=lambda slot: (slot == SETBACK, slot == CURRENT, slot)
        )
        for slot in slots:
            response = archive.get(key, slot)
            assert response is not None
            yield response, slot == SETBACK, key in gone and slot == slots[-1]
