"""What the workers of one store agree on: their run's scope, and the sites that stay out."""

from collections.abc import Iterable

from msgspec import json, structs

from chuisou.errors import WorkspaceError
from chuisou.messages import Message
from chuisou.settings import CrawlSettings
from chuisou.store import Transaction

_SCOPE_SETTINGS = ("same_site", "sites", "include", "exclude", "max_depth")


def agree_on_scope(
    transaction: Transaction, own: CrawlSettings, *, is_first: bool
) -> CrawlSettings:
    """The first worker sets it. A later one takes it over, and may not ask for another."""
    if is_first:
        scope = {name: getattr(own, name) for name in _SCOPE_SETTINGS}
        transaction.set_metadata("scope", json.encode(scope).decode())
        return own
    theirs = json.decode(transaction.metadata("scope") or "{}", type=CrawlSettings)
    scope, unset = {name: getattr(theirs, name) for name in _SCOPE_SETTINGS}, CrawlSettings()
    for name, value in scope.items():
        if getattr(own, name) not in (value, getattr(unset, name)):
            raise WorkspaceError(
                Message("workers_have_another_scope", name=name, value=json.encode(value).decode())
            )
    return structs.replace(own, **scope)


def starts_version(transaction: Transaction) -> int:
    """It rises with each new starting point, so that no worker need keep scanning for those."""
    return int(transaction.metadata("starts") or 0)


def note_new_starts(transaction: Transaction) -> None:
    transaction.set_metadata("starts", str(starts_version(transaction) + 1))


def removed_sites(transaction: Transaction) -> list[str]:
    return transaction.metadata("removed sites").split()


def set_removed_sites(transaction: Transaction, sites: Iterable[str]) -> None:
    transaction.set_metadata("removed sites", " ".join(sorted(set(sites))))
