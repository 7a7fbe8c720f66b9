"""The store names the oldest reader that any of its archived pages was read with."""

from chuisou.extract import document
from chuisou.store import Transaction


def note_reader(transaction: Transaction) -> None:
    """Before a run stores pages."""
    if transaction.archive.is_empty() or _oldest(transaction) > document.READER_VERSION:
        note_all_reread(transaction)


def note_all_reread(transaction: Transaction) -> None:
    transaction.set_metadata("reader", str(document.READER_VERSION))


def is_reread_due(transaction: Transaction) -> bool:
    return _oldest(transaction) < document.READER_VERSION and not transaction.archive.is_empty()


def _oldest(transaction: Transaction) -> int:
    return int(transaction.metadata("reader") or 0)
