"""Runs: each `crawl`, `refresh` and `add` is one, with all the commands that it takes to finish."""

import time

from chuisou.ingest.stats import LISTED_CHANGES, RunStats
from chuisou.store import Transaction
from chuisou.store.changes import ChangeLog, Period, Run

_STATE = "run"


def latest_run(transaction: Transaction) -> Run:
    return Run.read(transaction.metadata(_STATE))


def save_run(transaction: Transaction, run: Run) -> None:
    transaction.set_metadata(_STATE, str(run))


def start_run(transaction: Transaction, task: str, *, resumes: bool) -> None:
    """Or go on with one that was killed, that other workers are at, or that this task `resumes`."""
    run, next_page = latest_run(transaction), ChangeLog(transaction.session).next_page()
    unlogged = min(run.next_page or next_page, next_page)
    if run.is_finished and not (resumes and task == run.task):
        run = Run(run.number + 1, task, time.time(), unlogged)
    run.is_finished, run.next_page = False, unlogged
    save_run(transaction, run)


def finish_run(transaction: Transaction, stats: RunStats, *, is_shared: bool) -> None:
    """After the pipeline has finished. It gives the stats the changes of the whole run."""
    from chuisou.store.leases import Leases

    run, log = latest_run(transaction), ChangeLog(transaction.session)
    run.is_finished = not (is_shared and Leases(transaction.session).workers())
    save_run(transaction, run)
    counts = log.counts(Period(run.number))
    stats.added, stats.changed, stats.gone = counts["added"], counts["changed"], counts["gone"]
    stats.had_pages, stats.uncompared = run.first_page > 1, log.count_waiting()
    first = log.entries(Period(run.number), LISTED_CHANGES)
    pages = transaction.pages.get([entry.page for entry in first])
    stats.first_changes = [
        (entry.kind, page.heading, page.url) for entry, page in zip(first, pages, strict=True)
    ]
