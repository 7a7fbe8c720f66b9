"""Deriving firms from the sites that have changed, when a run ends."""

from chuisou.contacts.records import RULES_VERSION, Imprint, Profile
from chuisou.store import Transaction
from chuisou.store.products import PLACE_BITS
from chuisou.urls import site_of

_STATE = "firms"


def are_firms_due(transaction: Transaction) -> bool:
    return transaction.metadata(_STATE) != _state(transaction)


def were_firms_derived(transaction: Transaction) -> bool:
    """Ever, by today's rules."""
    return transaction.metadata(_STATE).startswith(f"{RULES_VERSION} ")


def forget_firms(transaction: Transaction) -> None:
    """The next update then reads every site."""
    transaction.set_metadata(_STATE, "")


def update_firms(transaction: Transaction) -> None:
    """One site can change another's firm, so all profiles are compared if any has changed."""
    if not are_firms_due(transaction):
        return
    from chuisou.contacts.firms import find_firms

    firms, has_changed = transaction.firms, not were_firms_derived(transaction)
    since = 0 if has_changed else min(map(int, transaction.metadata(_STATE).split()[1:]))
    for site in sorted(set(map(site_of, firms.hosts_changed(since)))):
        has_changed |= firms.set_site(site, *read_site(transaction, site))
    if has_changed:
        firms.set_firms(find_firms(firms.profiles()))
    transaction.set_metadata(_STATE, _state(transaction))


def read_site(transaction: Transaction, site: str) -> tuple[list[Profile], dict[int, str]]:
    """Its profiles, and the seller of each page that has one."""
    from chuisou.contacts.profiles import profile_site

    rows = transaction.firms.pages_of(site)
    keys = [key for key, *_ in rows]
    firsts = transaction.products.get([key << PLACE_BITS for key in keys])
    names = {key >> PLACE_BITS: product.name for key, product in firsts}
    pages = [Imprint(*row[1:], names.get(row[0], "")) for row in rows]
    profiles, sellers = profile_site(
        site, pages, lambda numbers: transaction.firms.whole_texts([keys[at] for at in numbers])
    )
    return profiles, {keys[at]: seller for at, seller in sellers.items()}


def _state(transaction: Transaction) -> str:
    """What a firm makes comes from its products, which may trail the pages."""
    return f"{RULES_VERSION} {transaction.pages.revision()} {transaction.products.revision()}"
