"""What a run tells its user at the end."""

from collections.abc import Iterator, Sequence
from itertools import islice

from chuisou.ingest.stats import RunStats
from chuisou.messages import Message
from chuisou.store import Frontier, State, Status, Transaction

_SHOWN_SEEDS = 10


def why_it_ended(frontier: Frontier, state: State, stats: RunStats, budget: str) -> Iterator[str]:
    """`state` is that of the links that the run was to fetch."""
    left = frontier.count(state)
    if left and budget:
        yield Message("crawl_stopped_at_budget", budget=budget, n=left)
    elif left:
        yield Message("crawl_left_links", n=left)
    elif not stats.fetched and not stats.statuses and state is State.QUEUED:
        yield Message("crawl_has_fetched_all")


def advice(
    transaction: Transaction, seeds: Sequence[str], stats: RunStats, threshold: float
) -> Iterator[str]:
    """What to try, if no page has been kept."""
    if not stats.statuses or transaction.pages.any_kept():
        return
    starts = [link.url for link in transaction.frontier.starting_points()]
    pages = filter(None, map(transaction.pages.find, dict.fromkeys([*seeds, *starts])))
    shown = list(islice((page for page in pages if not page.verdict.redirects_to), _SHOWN_SEEDS))
    for page in shown:
        if page.verdict.status is Status.SKIPPED:
            yield Message("seed_was_skipped", url=page.url, why=page.verdict.explanation)
    if stats.statuses[Status.OFF_TOPIC]:
        yield Message("no_page_reached_threshold", threshold=threshold)
        for page in shown:
            if page.verdict.cosine is not None:
                yield Message("seed_scored", cosine=page.verdict.cosine, url=page.url)
        yield (Message("advice_if_nothing_is_kept"))
