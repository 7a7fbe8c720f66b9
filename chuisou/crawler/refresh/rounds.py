"""One round of revisits, which may take several runs of `refresh`."""

import time

from chuisou.crawler.refresh.settling import DAY
from chuisou.store import State, Transaction

# A gone page is asked for in every round at first, and then only now and then.
_RECENTLY_GONE_DAYS = 90
_LONG_GONE_PAUSE_DAYS = 30


def start_refresh(transaction: Transaction) -> None:
    """Unless a round is under way."""
    if not transaction.frontier.count(State.REVISIT):
        now = time.time()
        transaction.set_metadata("refresh started", repr(now))
        transaction.frontier.start_revisit(
            now - _RECENTLY_GONE_DAYS * DAY, now - _LONG_GONE_PAUSE_DAYS * DAY
        )


def refresh_started(transaction: Transaction) -> float:
    return float(transaction.metadata("refresh started") or 0)
