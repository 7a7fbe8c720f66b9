"""Pages that an engine could not take. The store has them, since any process may be indexing."""

from msgspec import json

from chuisou.messages import Message
from chuisou.store import Store, Transaction

_NAME = "left out of the index"


def note_left_out(transaction: Transaction, key: int, cause: str) -> None:
    transaction.set_metadata(_NAME, json.encode(_causes(transaction) | {key: cause}).decode())


def report_left_out(store: Store) -> list[str]:
    """A note for each page that has not been reported yet."""
    with store.writing() as transaction:
        if not (causes := _causes(transaction)):
            return []
        transaction.set_metadata(_NAME, "")
        return [
            Message("page_is_left_out_of_index", url=url, why=causes[key])
            for key, url in transaction.pages.urls(list(causes)).items()
        ]


def _causes(transaction: Transaction) -> dict[int, str]:
    return json.decode(transaction.metadata(_NAME) or "{}", type=dict[int, str])
