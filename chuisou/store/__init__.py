"""The archive, the pages derived from it, and the frontier, in SQL. It decides nothing."""

from chuisou.store.database import Batch, Store, Transaction
from chuisou.store.frontier import Frontier
from chuisou.store.pages import Pages
from chuisou.store.records import (
    JUDGED,
    WITH_TEXT,
    Body,
    Page,
    QueuedLink,
    Reading,
    State,
    Status,
    Verdict,
)

__all__ = [
    "JUDGED",
    "WITH_TEXT",
    "Batch",
    "Body",
    "Frontier",
    "Page",
    "Pages",
    "QueuedLink",
    "Reading",
    "State",
    "Status",
    "Store",
    "Transaction",
    "Verdict",
]
