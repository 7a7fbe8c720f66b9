"""The Python interface to a workspace. The command line calls nothing else to use one."""

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chuisou.dictionaries.stack import Dictionary
from chuisou.errors import InputError, WorkspaceError
from chuisou.index import Index
from chuisou.progress import Tally
from chuisou.search import Results, search
from chuisou.segmenter.mining import Proposal, mine
from chuisou.settings import (
    INDEX_FOLDER,
    SETTINGS_FILE,
    STORE_FILE,
    Settings,
    read_settings,
    with_changes,
    write_settings,
)
from chuisou.store import Page, State, Status, Store, Verdict
from chuisou.store.statistics import Hub
from chuisou.topic import BUILT_IN_TOPICS
from chuisou.urls import belongs_to, host_of, typed_site, typed_url
from chuisou.workspace.reports import Explanation, Overview, explain
from chuisou.workspace.rules import Rules
from chuisou.workspace.writing import mend_if_idle, repeatedly, sole_writer

if TYPE_CHECKING:
    from chuisou.pipeline import Pipeline
    from chuisou.workspace.similar import Resemblance


class Workspace:
    """
    >>> Workspace("parts").search("数控车床", limit=10).hits

    The methods that judge pages take settings as keywords. Those that decide verdicts (`topic`,
    `threshold`, `dedup`, `engine`) are saved in `chuisou.toml`; those of its [crawl] table hold
    for that run only.
    """

    def __init__(self, folder: str | PathLike[str], *, create: bool = False) -> None:
        """With `create`, a missing workspace is made by the first call that writes to it."""
        self.folder = Path(folder)
        self._settings_file = self.folder / SETTINGS_FILE
        self._parts: tuple[Store, Index] | None = None
        if not create and not self._settings_file.is_file():
            raise WorkspaceError(
                f"No workspace in {self.folder}. Name one with -w, or start one with "
                "`chuisou crawl URL` or `chuisou add PATH`."
            )
        if self._settings_file.is_file():
            self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._parts:
            _close(*self._parts)

    @property
    def settings(self) -> Settings:
        return read_settings(self._settings_file) if self._settings_file.exists() else Settings()

    def rules(self) -> Rules:
        return Rules.read(self.settings, self.folder)

    def search(self, query: str, limit: int = 10, *, exact: bool = False) -> Results:
        """Full matches first. `exact` leaves out the partial ones."""
        store, index = self._open()
        if index.lag() != 0:  # After a killed command, or during a running one.
            mend_if_idle(self.folder, self._level_index)
        return search(query, index, store, limit=limit, exact=exact)

    def crawl(
        self, seeds: Iterable[str] = (), *, tally: Tally | None = None, **settings: Any
    ) -> Tally:
        """Crawl from these seeds, and on from where earlier runs stopped."""
        urls = [typed_url(seed) for seed in ([seeds] if isinstance(seeds, str) else seeds)]
        if not urls and not (self._parts and self._has_links()):
            raise InputError("Nothing to crawl: give a URL, or a file of them with --seeds.")
        removed = set(map(typed_site, self.settings.removed_sites))
        if kept_out := [url for url in urls if belongs_to(host_of(url), removed)]:
            raise InputError(
                f"{kept_out[0]} is on a site under removed_sites in {self._settings_file}."
            )
        return self._fetch(urls, tally or Tally(), settings, revisit=False)

    def refresh(self, *, tally: Tally | None = None, **settings: Any) -> Tally:
        """Fetch the crawled pages again: update the changed ones, and drop those that are gone."""
        return self._fetch([], tally or Tally(), settings, revisit=True)

    def add(
        self, paths: Iterable[str | PathLike[str]], *, tally: Tally | None = None, **settings: Any
    ) -> Tally:
        """Pass files and folders through the same pipeline as crawled pages."""
        from chuisou.extract.sources import find_files
        from chuisou.importer import import_files

        tally = tally or Tally()
        files = find_files(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
        with self._writing(settings, tally) as (store, chosen, pipeline):
            removed = set(map(typed_site, chosen.removed_sites))
            import_files(files, store, pipeline, lambda host: belongs_to(host, removed), tally)
        return tally

    def reindex(self, *, tally: Tally | None = None, **settings: Any) -> Tally:
        """Judge every stored page under today's settings, and build the index anew."""
        tally = tally or Tally()
        with self._configured(settings, tally) as (chosen, rules):
            store, index = self._open()
            with store.transaction() as transaction:
                transaction.set_fact("rules", "")
                rules.pipeline().judge_all(transaction.pages, tally.count_read)
            index.rebuild(chosen.engine, rules.words)
            with store.transaction() as transaction:
                transaction.set_fact("rules", rules.digest())
        return tally

    def remove(self, sites: Iterable[str]) -> int:
        """Erase the pages of these sites and their subdomains, and keep them out. Says how many."""
        names = list(map(typed_site, [sites] if isinstance(sites, str) else sites))
        changes = {"removed_sites": list(dict.fromkeys([*self.settings.removed_sites, *names]))}
        with (
            self._writing(changes, Tally()) as (store, _, pipeline),
            store.transaction() as transaction,
        ):
            hosts = [
                row.host for row in transaction.statistics.hosts() if belongs_to(row.host, names)
            ]
            keys = transaction.pages.ids(hosts=hosts)
            pipeline.erase(transaction.pages, keys, Verdict(Status.SKIPPED, "site removed"))
            transaction.frontier.requeue_hosts(hosts)  # In case it is ever let back in.
        return len(keys)

    def pages(self, statuses: Iterable[Status] = (Status.KEPT,)) -> Iterator[Page]:
        """In order of first fetch."""
        with self._open()[0].transaction() as transaction:
            yield from transaction.pages.get(transaction.pages.ids(statuses))

    def overview(self) -> Overview:
        store, index = self._open()
        with store.transaction() as transaction:
            counts = transaction.statistics
            queued = transaction.frontier.count(State.QUEUED, State.HELD)
            return Overview(counts.reasons(), counts.hosts(), queued, store.size(), index.size())

    def hubs(self, limit: int) -> list[Hub]:
        """The pages that led to the most kept ones."""
        with self._open()[0].transaction() as transaction:
            return transaction.statistics.hubs(limit)

    def explain(self, url: str) -> Explanation:
        with self._open()[0].transaction() as transaction:
            return explain(transaction, url, self.rules())

    def similar(self, text: str, limit: int = 5) -> list["Resemblance"]:
        """The kept pages that are near a text or share passages with it, most shared first."""
        from chuisou.workspace.similar import find_similar

        dictionary, search = Dictionary(self.rules().words), partial(self.search, exact=True)
        with self._open()[0].transaction() as transaction:
            return find_similar(text, transaction.pages, search, dictionary, limit)

    def mine_terms(self, least_count: int = 3) -> list[Proposal]:
        """Terms in the kept pages that the dictionary lacks, the likeliest first."""
        scorer = self.rules().scorer()

        def read_texts() -> Iterator[str]:
            return (f"{page.title}\n{page.text}" for page in self.pages())

        return mine(read_texts, scorer.segmenter, scorer.stop_words, least_count)

    def needs_reindex(self) -> bool:
        """Whether any stored verdict, or the index, predates today's settings."""
        with self._open()[0].transaction() as transaction:
            has_pages = transaction.pages.revision() > 0
            return has_pages and transaction.fact("rules") != self.rules().digest()

    def _open(self) -> tuple[Store, Index]:
        if self._parts is None:
            if not self._settings_file.is_file():
                raise WorkspaceError(f"No workspace in {self.folder} yet. Crawl or add something.")
            store = Store(self.folder / STORE_FILE)
            self._parts = store, Index(self.folder / INDEX_FOLDER, store)
            weakref.finalize(self, _close, *self._parts)
        return self._parts

    def _has_links(self) -> bool:
        with self._open()[0].transaction() as transaction:
            return bool(transaction.frontier.starting_points())

    def _level_index(self) -> None:
        index = self._open()[1]
        if index.lag() is None:
            index.rebuild(self.settings.engine, self.rules().words)
        else:
            index.catch_up()

    def _fetch(
        self, seeds: Sequence[str], tally: Tally, changes: Mapping[str, Any], *, revisit: bool
    ) -> Tally:
        from chuisou.crawler.crawl import Crawl
        from chuisou.crawler.spider import run

        with self._writing(changes, tally) as (store, settings, pipeline):
            crawl = Crawl(store, pipeline, settings, seeds, tally, revisit=revisit)
            with repeatedly(self._level_index):
                run(crawl)
            crawl.sum_up(seeds)
        return tally

    @contextmanager
    def _writing(
        self, changes: Mapping[str, Any], tally: Tally
    ) -> Iterator[tuple[Store, Settings, "Pipeline"]]:
        with self._configured(changes, tally) as (settings, rules):
            store, index = self._open()
            pipeline, digest = rules.pipeline(), rules.digest()
            with store.transaction() as transaction:
                is_empty = transaction.pages.revision() == 0
                pipeline.verdicts_stand = is_empty or transaction.fact("rules") == digest
                transaction.set_fact("rules", digest if pipeline.verdicts_stand else "")
            if is_empty:
                index.rebuild(settings.engine, rules.words)
            self._level_index()
            yield store, settings, pipeline
            self._level_index()

    @contextmanager
    def _configured(
        self, changes: Mapping[str, Any], tally: Tally
    ) -> Iterator[tuple[Settings, Rules]]:
        """Check everything before touching anything, then take the lock and save the changes."""
        before, changes = self.settings, dict(changes)
        if "topic" in changes:
            changes["topic"] = self._topic_setting(changes["topic"])
            if changes["topic"] != before.topic:  # Each topic has a scale of its own.
                changes.setdefault("threshold", None)
        settings = with_changes(before, changes)
        rules = Rules.read(settings, self.folder)
        lasting = {
            name: new
            for name, new in changes.items()
            if getattr(before, name, None) != getattr(settings, name, None)
        }
        is_new = not self._settings_file.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        with sole_writer(self.folder):
            if is_new or lasting:
                write_settings(self._settings_file, lasting)
            if lasting and not is_new:
                tally.notes.append(
                    f"Saved the new {' and '.join(lasting)} in {self._settings_file}."
                )
            yield settings, rules

    def _topic_setting(self, topic: str | PathLike[str]) -> str:
        """A path as it reads from the workspace, which may be moved with the files in it."""
        if topic in BUILT_IN_TOPICS:
            return str(topic)
        path, home = Path(topic).resolve(), self.folder.resolve()
        return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()


def _close(store: Store, index: Index) -> None:
    index.close()
    store.close()
