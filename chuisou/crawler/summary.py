"""What a run tells its user at the end."""

from collections.abc import Iterator, Sequence
from itertools import islice

from chuisou.ingest.stats import RunStats
from chuisou.store import Frontier, State, Status, Transaction

_SHOWN_SEEDS = 10


def why_it_ended(frontier: Frontier, state: State, stats: RunStats, budget: str) -> Iterator[str]:
    """`state` is that of the links that the run was to fetch."""
    left = frontier.count(state)
    if left and budget:
        yield f"Stopped at {budget} with {left:,} links queued. Run it again to go on."
    elif left:
        yield f"{left:,} links are left on hosts that are exhausted, put off or out of scope."
    elif not stats.fetched and not stats.statuses and state is State.QUEUED:
        yield "Every link has been fetched already. `chuisou refresh` revisits the pages."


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
            yield f"  skipped: {page.url}: {page.verdict.explanation}"
    if stats.statuses[Status.OFF_TOPIC]:
        yield f"No page reached r = {threshold:g}."
        for page in shown:
            if page.verdict.cosine is not None:
                yield f"  cosine {page.verdict.cosine:.4f}  {page.url}"
        yield (
            "Try seeds nearer the topic, another --topic, or `chuisou reindex --threshold R` "
            "with a lower R. `chuisou explain URL` shows the terms behind a score."
        )
