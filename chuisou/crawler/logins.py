"""Which sites crawls have logged in to. The store has their names, and never the logins."""

from collections.abc import Iterable

from chuisou.store import Transaction
from chuisou.urls import site_of, typed_site


def note_logins(transaction: Transaction, sites: Iterable[str]) -> None:
    if names := set(map(typed_site, sites)):
        names.update(transaction.metadata("login sites").split())
        transaction.set_metadata("login sites", " ".join(sorted(names)))


def login_sites(transaction: Transaction) -> list[str]:
    """Those that a login may be meant for: failing any that had one, the seeds'."""
    seeds = (link for link in transaction.frontier.starting_points() if link.parent is None)
    return transaction.metadata("login sites").split() or sorted({site_of(s.host) for s in seeds})
