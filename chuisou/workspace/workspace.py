"""The Python interface to a workspace. The command line and the web page call nothing else."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chuisou.errors import InputError
from chuisou.files import replace_file
from chuisou.ingest.stats import RunStats
from chuisou.kernels import expect_much_text
from chuisou.search.query.synonyms import STARTING_SET
from chuisou.settings import SYNONYMS_FILE, Settings, with_changes, write_settings
from chuisou.store import Status, Store, Verdict
from chuisou.topic import BUILT_IN_TOPICS
from chuisou.urls import belongs_to, host_of, typed_site, typed_url
from chuisou.workspace.contents import Contents
from chuisou.workspace.reading import ReadableWorkspace
from chuisou.workspace.rules import Rules
from chuisou.workspace.writing import adopt_rules, despite_outages, indexing, sole_writer

if TYPE_CHECKING:
    from chuisou.ingest.pipeline import Pipeline

_MANY_BYTES = 2_000_000


class Workspace(ReadableWorkspace):
    """
    >>> Workspace("parts").search("数控车床", limit=10).hits

    The methods that judge pages take settings as keywords. Those above the [crawl] table, such as
    `topic` and `engine`, are saved in `chuisou.toml`; those of that table hold for one run only.
    """

    def crawl(
        self, seeds: Iterable[str] = (), *, stats: RunStats | None = None, **settings: Any
    ) -> RunStats:
        """Crawl from these seeds, and on from where earlier runs stopped."""
        urls = [typed_url(seed) for seed in ([seeds] if isinstance(seeds, str) else seeds)]
        if not urls and not self._has_links(with_changes(self.settings, settings)):
            raise InputError("Nothing to crawl: give a URL, or a file of them with --seeds.")
        removed = set(map(typed_site, self.settings.removed_sites))
        if kept_out := [url for url in urls if belongs_to(host_of(url), removed)]:
            raise InputError(
                f"{kept_out[0]} is on a site under removed_sites in {self._settings_file}."
            )
        return self._fetch(urls, stats or RunStats(), settings, revisit=False)

    def refresh(self, *, stats: RunStats | None = None, **settings: Any) -> RunStats:
        """Fetch the crawled pages again: update the changed ones, and drop those that are gone."""
        return self._fetch([], stats or RunStats(), settings, revisit=True)

    def add(
        self,
        paths: Iterable[str | PathLike[str]],
        *,
        stats: RunStats | None = None,
        **settings: Any,
    ) -> RunStats:
        """Pass files and folders through the same pipeline as crawled pages."""
        from chuisou.extract.sources import find_files
        from chuisou.ingest.importer import import_files

        stats = stats or RunStats()
        files = find_files(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
        if much := sum(file.stat().st_size for file in files if file.is_file()) > _MANY_BYTES:
            expect_much_text()
        with self._writing(settings, stats, much=much) as (store, chosen, pipeline):
            removed = set(map(typed_site, chosen.removed_sites))
            with store.reading() as transaction:
                pipeline.recall(transaction.pages)
            import_files(files, store, pipeline, lambda host: belongs_to(host, removed), stats)
        return stats

    def reindex(self, *, stats: RunStats | None = None, **settings: Any) -> RunStats:
        """Judge every stored page under today's settings, and build the index anew."""
        from chuisou.crawler.frontier.rescoring import judge_again

        stats = stats or RunStats()
        with self._configured(settings, stats, adopt=False) as (contents, chosen, rules, _):
            with contents.store.writing() as transaction:
                if are_new := transaction.metadata("rules") != rules.digest:
                    transaction.set_metadata("rules", "")
                judge_again(transaction, rules.pipeline(), stats.count_read, has_new_rules=are_new)
            with contents.index.changing(wait=True):
                contents.rebuild(chosen, rules)
            with contents.store.writing() as transaction:
                transaction.set_metadata("rules", rules.digest)
        return stats

    def remove(self, sites: Iterable[str]) -> int:
        """Erase the pages of these sites and their subdomains, and keep them out. Says how many."""
        names = list(map(typed_site, [sites] if isinstance(sites, str) else sites))
        changes = {"removed_sites": list(dict.fromkeys([*self.settings.removed_sites, *names]))}
        with (
            self._writing(changes, RunStats()) as (store, _, pipeline),
            store.writing() as transaction,
        ):
            hosts = [
                row.host for row in transaction.statistics.hosts() if belongs_to(row.host, names)
            ]
            keys = transaction.pages.ids(hosts=hosts)
            pipeline.erase(transaction.pages, keys, Verdict(Status.SKIPPED, "site removed"))
            transaction.frontier.requeue_hosts(hosts)  # In case it is ever let back in.
        return len(keys)

    def move(self, **settings: Any) -> dict[str, int]:
        """Copy `store.sqlite` to the PostgreSQL `store`, and index it there. Counts the rows."""
        from chuisou.workspace.moving import move

        return move(self.folder, with_changes(self.settings, settings), settings)

    def _has_links(self, settings: Settings) -> bool:
        if not (settings.store or self._settings_file.is_file()):
            return False
        with self._open(settings).store.reading() as transaction:
            return bool(transaction.frontier.starting_points())

    def _fetch(
        self, seeds: Sequence[str], stats: RunStats, changes: Mapping[str, Any], *, revisit: bool
    ) -> RunStats:
        from chuisou.crawler.crawl import Crawl
        from chuisou.crawler.fetch.spider import run

        with self._writing(changes, stats) as (store, settings, pipeline):
            started = time.monotonic()

            def crawl_to_the_end() -> None:
                crawl = Crawl(
                    store, pipeline, settings, seeds, stats, revisit=revisit, started=started
                )
                run(crawl)
                crawl.sum_up(seeds)

            despite_outages(store, stats, crawl_to_the_end)
        return stats

    @contextmanager
    def _writing(
        self, changes: Mapping[str, Any], stats: RunStats, *, much: bool = False
    ) -> Iterator[tuple[Store, Settings, "Pipeline"]]:
        with (
            self._configured(changes, stats, adopt=True) as (contents, settings, rules, stand),
            indexing(self.folder, contents, settings, rules, stats, much=much),
        ):
            pipeline = rules.pipeline()
            pipeline.verdicts_stand = stand
            yield contents.store, settings, pipeline

    @contextmanager
    def _configured(
        self, changes: Mapping[str, Any], stats: RunStats, *, adopt: bool
    ) -> Iterator[tuple[Contents, Settings, Rules, bool]]:
        """Check everything, take the lock, and only then save the changes.

        The last value says whether the stored verdicts stand under the rules adopted.
        """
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
        with sole_writer(self.folder, is_shared=bool(settings.store)):
            contents = self._open(settings)
            contents.store.expected_rules = ""
            verdicts_stand = adopt and adopt_rules(contents.store, rules)
            if is_new and not (self.folder / SYNONYMS_FILE).exists():
                replace_file(self.folder / SYNONYMS_FILE, STARTING_SET.read_bytes())
            if is_new or lasting:
                write_settings(self._settings_file, lasting)
            if lasting and not is_new:
                stats.notes.append(
                    f"Saved the new {' and '.join(lasting)} in {self._settings_file}."
                )
            yield contents, settings, rules, verdicts_stand

    def _topic_setting(self, topic: str | PathLike[str]) -> str:
        """A path as it reads from the workspace, which may be moved with the files in it."""
        if topic in BUILT_IN_TOPICS:
            return str(topic)
        path, home = Path(topic).resolve(), self.folder.resolve()
        return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()
