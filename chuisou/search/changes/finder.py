"""The changes of a run or a period, of the pages that match a query now or did before."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from operator import attrgetter

from chuisou.index.analysis import Analyser
from chuisou.index.engine import Snapshot
from chuisou.ingest.changes.runs import latest_run
from chuisou.ingest.products import products_of
from chuisou.search.changes.past import PastProducts, PastTexts
from chuisou.search.changes.results import Change, Changes, LatestRun
from chuisou.search.changes.since import Since, read_since
from chuisou.search.products.spec_index import SpecIndex, SpecMemory
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.understanding import Understanding
from chuisou.search.searcher import Searcher
from chuisou.store import Page, Transaction
from chuisou.store.changes import ChangeLog, Entry, Kind, Logged, Period, ProductChange
from chuisou.store.products import Products


class ChangeFinder:
    """For one request. Unless it is narrowed by a query, it needs no index."""

    def __init__(self, transaction: Transaction, since: Since) -> None:
        self._transaction, self._log = transaction, ChangeLog(transaction.session)
        self._run = latest_run(transaction)
        self._since = None if since is None else read_since(since)
        self._period = (
            Period(since=self._since.timestamp()) if self._since else Period(self._run.number)
        )
        self._matching: list[Entry] | None = None
        self._understood = Understanding()

    def narrow(
        self,
        query: str,
        synonyms: Synonyms,
        specs: Callable[[], SpecIndex],
        snapshot: Snapshot,
        analyser: Analyser,
    ) -> None:
        transaction, logged = self._transaction, defaultdict(list)
        entries = self._log.unindexed(self._period)
        for entry, each in zip(entries, self._log.logged(entries), strict=True):
            logged[entry.page].append(each)
        pages = list(transaction.pages.get(sorted(logged)))
        products = PastProducts(pages, logged)
        present = Searcher(snapshot, analyser, transaction, synonyms, specs, query, "topic")
        past = Searcher(
            PastTexts(pages, logged, analyser),
            analyser,
            transaction,
            synonyms,
            lambda: SpecIndex(products, specs().attributes, SpecMemory()),
            query,
            "topic",
            products=products,
        )
        keys = {*present.all_keys(), *past.all_keys()}
        self._matching = self._log.entries(self._period, of_pages=keys)
        self._understood = max(present.understood, past.understood, key=_conditions_read)

    def some(self, offset: int, limit: int | None) -> Changes:
        end = None if limit is None else offset + limit
        if self._matching is not None:
            return self._changes(self._matching[offset:end], _counts(self._matching))
        entries = self._log.entries(self._period, end)
        return self._changes(entries[offset:], self._log.counts(self._period))

    def by_run(self, limit: int) -> list[Changes]:
        """The first of each run that has any. Its `since` is when the run found the earliest."""
        entries = self._log.entries(self._period) if self._matching is None else self._matching
        runs = (list(run) for _, run in groupby(entries, attrgetter("run")))
        return [
            replace(
                self._changes(run[:limit], _counts(run)), since=_moment(min(it.time for it in run))
            )
            for run in runs
        ]

    def _changes(self, entries: Sequence[Entry], counts: Mapping[Kind, int]) -> Changes:
        pages = self._transaction.pages.get([entry.page for entry in entries])
        run, waiting, stored = self._run, self._log.count_waiting(), self._transaction.products
        return Changes(
            list(map(partial(_change, stored), entries, pages, self._log.logged(entries))),
            sum(counts.values()),
            counts["added"],
            counts["changed"],
            counts["gone"],
            self._since,
            LatestRun(run.task, _moment(run.started), run.is_finished, waiting)
            if run.task
            else None,
            self._understood,
        )


def _change(stored: Products, entry: Entry, page: Page, logged: Logged) -> Change:
    """The models of a new page need no room in the log: they are read from it until it changes."""
    details = logged.details
    if entry.kind == "added" and not details.lines and page.last_changed <= entry.time:
        products = stored.of_page(page.id) or products_of(page)  # A copy's are not stored.
        details.products = [ProductChange(it.name, it.model, entry.kind) for it in products]
    if entry.kind == "added" and not details.note and page.verdict.duplicate_of:
        details.note, details.other_url = "copy", page.verdict.duplicate_of
    name = uuid.uuid5(uuid.NAMESPACE_URL, f"{page.url} {entry.id} {entry.time!r}")
    return Change(page.url, page.heading, entry.kind, _moment(entry.time), details, str(name))


def _counts(entries: Sequence[Entry]) -> Counter[Kind]:
    return Counter(entry.kind for entry in entries)


def _conditions_read(understood: Understanding) -> int:
    """An attribute may be one that only products of the past state."""
    return sum(not each.problem for each in understood.conditions)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC).astimezone()
