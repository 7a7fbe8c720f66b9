"""The Python interface to a workspace. The command line and the web page call nothing else."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chuisou.errors import InputError
from chuisou.files import replace_file
from chuisou.index.left_out import report_left_out
from chuisou.ingest.firms import forget_firms
from chuisou.ingest.reader_version import is_reread_due, note_reader
from chuisou.ingest.stats import RunStats
from chuisou.kernels import expect_much_text
from chuisou.messages import Message, joined
from chuisou.search.query.synonyms import STARTING_SET
from chuisou.settings import SYNONYMS_FILE, Settings, with_changes, write_settings
from chuisou.store import Store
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
    """A folder of settings, with a store and an index: all that can be done with one.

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
            raise InputError(Message("crawl_needs_seeds"))
        removed = set(map(typed_site, self.settings.removed_sites))
        if kept_out := [url for url in urls if belongs_to(host_of(url), removed)]:
            raise InputError(
                Message("seed_is_on_removed_site", url=kept_out[0], path=self._settings_file)
            )
        return self._fetch(urls, stats or RunStats(), settings, revisit=False)

    def refresh(self, *, stats: RunStats | None = None, **settings: Any) -> RunStats:
        """Revisit the crawled pages, and fetch the new ones on their sites."""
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
        from chuisou.ingest.importer import Importer
        from chuisou.ingest.pictures.files import PictureFiles
        from chuisou.ingest.pictures.transcriber import transcribing

        stats = stats or RunStats()
        named = list(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
        files = find_files(named)
        if much := sum(file.stat().st_size for file in files if file.is_file()) > _MANY_BYTES:
            expect_much_text()
        with (
            self._writing(settings, stats, "add", much=much) as (store, chosen, pipeline),
            transcribing(store, pipeline, chosen.ocr, stats) as transcriber,
        ):
            removed = set(map(typed_site, chosen.removed_sites))
            Importer(pipeline, lambda host: bool(removed) and belongs_to(host, removed), stats).run(
                named, files, store, PictureFiles(store, transcriber, named)
            )
            transcriber.read_the_rest()
        return stats

    def reindex(
        self, *, reread: bool = False, stats: RunStats | None = None, **settings: Any
    ) -> RunStats:
        """Judge every stored page under today's settings, and build the index anew.

        The pages are first read from the archive again, if the reader has changed or on `reread`.
        """
        from chuisou.crawler.frontier.rescoring import link_queuer, rescoring
        from chuisou.crawler.frontier.shared_scope import set_removed_sites
        from chuisou.ingest.pictures.shown import update_texts
        from chuisou.ingest.pictures.transcriber import transcribing
        from chuisou.ingest.pipeline import Pipeline
        from chuisou.ingest.rederiving import judge_all, reread_all

        stats = stats or RunStats()
        with self._configured(settings, stats, adopt=False) as (contents, chosen, rules, _):
            pipeline = Pipeline(
                judge := rules.judge(self.folder), chosen.history, verdicts_stand=False
            )
            with transcribing(contents.store, pipeline, chosen.ocr, stats) as transcriber:
                transcriber.read_the_rest()
            with contents.store.writing() as transaction:
                if are_new := transaction.metadata("rules") != rules.digest:
                    transaction.set_metadata("rules", "")
                for key in transaction.history.pages():
                    transaction.history.trim(key, chosen.history)
                with rescoring(transaction, judge, has_new_rules=are_new):
                    if reread or is_reread_due(transaction):
                        reread_all(transaction, pipeline, stats, link_queuer(transaction, judge))
                    else:
                        judge_all(transaction, pipeline, stats)
                update_texts(transaction, transaction.pictures.pages())
                transaction.pages.take_stale_copies()  # All have just been judged.
                transaction.products.clear()
                forget_firms(transaction)
                set_removed_sites(transaction, map(typed_site, chosen.removed_sites))
                pipeline.finish(transaction)
            with contents.index.changing(wait=True):
                contents.rebuild(chosen, rules)
            stats.notes += report_left_out(contents.store)
            with contents.store.writing() as transaction:
                transaction.set_metadata("rules", rules.digest)
        return stats

    def remove(
        self, names: str | PathLike[str] | Iterable[str], *, stats: RunStats | None = None
    ) -> int:
        """Erase pages, files or sites, from the archive and the index too. Says how many pages.

        A site goes with its subdomains, and is kept out of later crawls.
        """
        from chuisou.workspace.removing import erase, find_target

        given = [names] if isinstance(names, str | PathLike) else names
        with self._reading() as transaction:
            targets = [find_target(transaction, str(name)) for name in given]
        sites = [*self.settings.removed_sites, *(each.site for each in targets if each.site)]
        changes, stats = {"removed_sites": list(dict.fromkeys(sites))}, stats or RunStats()
        with (
            self._writing(changes, RunStats(announce=stats.announce)) as (store, _, pipeline),
            store.writing() as transaction,
        ):
            counts = [erase(transaction, pipeline, target) for target in targets]
        for target, count in zip(targets, counts, strict=True):
            stats.notes.append(Message("removed_target", target=target.description, n=count))
        return sum(counts)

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
        from chuisou.ingest.pictures.transcriber import transcribing
        from chuisou.workspace.activity import crawling

        task = "refresh" if revisit else "crawl"
        with (
            self._writing(changes, stats, task) as (store, settings, pipeline),
            crawling(self.folder, store),
            transcribing(store, pipeline, settings.ocr, stats) as transcriber,
        ):
            started = time.monotonic()

            def crawl_to_the_end() -> None:
                crawl = Crawl(
                    store, pipeline, settings, seeds, stats, revisit=revisit, started=started
                )
                with transcriber.in_background():
                    run(crawl, transcriber)
                transcriber.read_the_rest(crawl.seconds_left)
                with store.writing() as transaction:
                    transcriber.give_texts(transaction)
                crawl.sum_up(seeds)

            despite_outages(store, stats, crawl_to_the_end)
        return stats

    @contextmanager
    def _writing(
        self, changes: Mapping[str, Any], stats: RunStats, task: str = "", *, much: bool = False
    ) -> Iterator[tuple[Store, Settings, "Pipeline"]]:
        """With a `task`, it is a run whose changes are listed together."""
        from chuisou.crawler.refresh.rounds import is_under_way
        from chuisou.ingest.changes.runs import finish_run, start_run
        from chuisou.ingest.pipeline import Pipeline
        from chuisou.ingest.products import update_products

        with (
            self._configured(changes, stats, adopt=True) as (contents, settings, rules, stand),
            indexing(self.folder, contents, settings, rules, stats, much=much),
        ):
            pipeline = Pipeline(rules.judge(self.folder), settings.history, verdicts_stand=stand)
            with contents.store.writing() as transaction:
                note_reader(transaction)
                update_products(transaction)  # After a kill or an upgrade.
                if task:
                    resumes = task == "refresh" and is_under_way(transaction)
                    start_run(transaction, task, resumes=resumes)
            try:
                yield contents.store, settings, pipeline
            except KeyboardInterrupt:  # It is how many a crawl is meant to end.
                with contents.store.writing() as transaction:
                    pipeline.derive(transaction)
                raise
            with contents.store.writing() as transaction:
                pipeline.finish(transaction)
                stats.replaced = max(stats.replaced - pipeline.noisy_versions, 0)
                if task:
                    finish_run(transaction, stats, is_shared=contents.store.is_shared)
        contents.store.vacuum_if_due()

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
                    Message(
                        "saved_new_settings",
                        names=joined("one_and_other", lasting),
                        path=self._settings_file,
                    )
                )
            yield contents, settings, rules, verdicts_stand

    def _topic_setting(self, topic: str | PathLike[str]) -> str:
        """A path as it reads from the workspace, which may be moved with the files in it."""
        if topic in BUILT_IN_TOPICS:
            return str(topic)
        path, home = Path(topic).resolve(), self.folder.resolve()
        return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()
