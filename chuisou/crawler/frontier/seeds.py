"""Putting a run's seeds into the frontier."""

from collections.abc import Iterable, Sequence

from chuisou.crawler.frontier.link_scoring import SEED
from chuisou.crawler.frontier.queue import ORDERS, priority_under
from chuisou.crawler.frontier.url_patterns import pattern_of
from chuisou.reasons import Reason, http_reason
from chuisou.settings import Strategy
from chuisou.store import QueuedLink, State, Status, Transaction
from chuisou.urls import host_of, typed_site

_REFUSALS = (Reason.NEEDS_LOGIN, Reason.NEEDS_CAPTCHA, http_reason(403), Reason.ROBOTS_FORBID)


def add_seeds(transaction: Transaction, seeds: Sequence[str], strategy: Strategy) -> None:
    """Make the frontier ready for a run."""
    frontier = transaction.frontier
    if transaction.metadata("strategy") != strategy:
        frontier.reorder(ORDERS[strategy])
        transaction.set_metadata("strategy", strategy)
    known = frontier.known(seeds)
    priority = priority_under(strategy, SEED, SEED, 0)
    links = [
        QueuedLink(url, host_of(url), pattern_of(url), priority, SEED, SEED)
        for url in dict.fromkeys(seeds)
    ]
    frontier.add((link for link in links if link.url not in known), State.QUEUED)
    for link in links:
        if link.url in known:
            frontier.make_seed(link._replace(id=known[link.url].id))


def ask_again(transaction: Transaction, seeds: Sequence[str], with_login: Iterable[str]) -> None:
    """Naming a seed again, or giving a site's login, asks for another try at what has no text."""
    for url, link in transaction.frontier.known(seeds).items():
        verdict = (page := transaction.pages.find(url)) and page.verdict
        if verdict and (
            verdict.status in (Status.FAILED, Status.GONE)
            or verdict.reason in (*_REFUSALS, Reason.REMOVED)
        ):
            transaction.frontier.set_state(link.id, State.QUEUED)
    if hosts := [prefix + typed_site(site) for site in with_login for prefix in ("", "www.")]:
        transaction.frontier.requeue_barred(hosts, _REFUSALS)
