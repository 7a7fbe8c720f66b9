"""One round of revisits, which may take several runs of `refresh`."""

import time

from chuisou.crawler.frontier.queue import ORDERS
from chuisou.settings import Strategy
from chuisou.store import State, Transaction
from chuisou.store.revisits import DAY, Revisits
from chuisou.urls import site_of

# Past this, going on with a round would miss what the lists have gained since it read them.
_RESUMED_WITHIN = DAY / 2


def is_under_way(transaction: Transaction) -> bool:
    is_recent = time.time() - refresh_started(transaction) < _RESUMED_WITHIN
    return is_recent and bool(transaction.frontier.count(State.REVISIT))


def start_refresh(transaction: Transaction, strategy: Strategy) -> None:
    """Unless a round is under way."""
    if is_under_way(transaction):
        return
    end_refresh(transaction, strategy)
    transaction.setbacks.drop_doubts()
    now, revisits, sites = time.time(), Revisits(transaction.session), followed_sites(transaction)
    transaction.set_metadata("refresh started", repr(now))
    if not transaction.metadata("crawled links"):
        transaction.set_metadata("crawled links", str(revisits.last_link()))
    hosts = [host for host in revisits.hosts() if site_of(host) in sites]
    revisits.mark_failures(hosts, now)
    revisits.mark_link_lists(hosts)
    revisits.mark_pages(now)
    revisits.mark_unfetched(hosts, after=int(transaction.metadata("crawled links")))


def end_refresh(transaction: Transaction, strategy: Strategy) -> None:
    revisits = Revisits(transaction.session)
    revisits.requeue_unread(ORDERS[strategy])
    revisits.unmark()


def note_crawl(transaction: Transaction, strategy: Strategy) -> None:
    """It may have the links that a refresh has not come to. What it leaves is no longer news."""
    Revisits(transaction.session).requeue_unread(ORDERS[strategy])
    transaction.set_metadata("crawled links", "")


def refresh_started(transaction: Transaction) -> float:
    return float(transaction.metadata("refresh started") or 0)


def followed_sites(transaction: Transaction) -> set[str]:
    """Those whose new pages a refresh fetches."""
    seeds = (link.host for link in transaction.frontier.starting_points())
    return set(map(site_of, [*seeds, *Revisits(transaction.session).hosts_with_goods()]))
