"""The record: pages, verdicts, fingerprints and the frontier, in SQL. It decides nothing."""

from chuisou.store.database import Batch, Store, Transaction
from chuisou.store.frontier import Frontier
from chuisou.store.pages import Pages
from chuisou.store.records import JUDGED, Body, Page, QueuedLink, State, Status, Validators, Verdict

__all__ = [
    "JUDGED",
    "Batch",
    "Body",
    "Frontier",
    "Page",
    "Pages",
    "QueuedLink",
    "State",
    "Status",
    "Store",
    "Transaction",
    "Validators",
    "Verdict",
]
