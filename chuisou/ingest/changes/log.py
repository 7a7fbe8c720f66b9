"""From the pages that differ to the log of changes, a site at a time."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from unicodedata import normalize

from chuisou.extract import Document
from chuisou.extract.worker_client import ReaderProcess
from chuisou.ingest.changes import is_alias
from chuisou.ingest.changes.diff import lines_of
from chuisou.ingest.changes.edits import edits_between, shape_of
from chuisou.ingest.changes.moves import find_moves
from chuisou.ingest.changes.noise import Noise
from chuisou.ingest.changes.products import product_changes
from chuisou.ingest.changes.runs import latest_run, save_run
from chuisou.ingest.changes.site import Compared
from chuisou.ingest.products import products_of
from chuisou.store import WITH_TEXT, Body, Page, State, Status, Transaction
from chuisou.store.changes import (
    ChangeLog,
    Details,
    Kind,
    LineChange,
    Logged,
    Pending,
    ProductChange,
    Waiting,
)
from chuisou.store.pages import ON_TOPIC
from chuisou.store.records import OwnText

_ENOUGH_PAGES, _COMPARED_AT_ONCE = 8, 1_000


def log_changes(transaction: Transaction, history: int, read: Callable[[Document], Body]) -> int:
    """Call it once the own texts are up to date. Returns how many versions proved to be noise."""
    run, log = latest_run(transaction), ChangeLog(transaction.session)
    if run.task and run.next_page != log.next_page():
        log.add_new_pages(run.number, run.next_page, time.time())
        run.next_page = log.next_page()
        save_run(transaction, run)
    sites: dict[str | int, list[Waiting]] = defaultdict(list)
    for each in log.waiting():
        sites[each.site or each.page].append(each)  # Documents have no template in common.
    if not sites:
        return 0
    unfinished = {
        *transaction.frontier.waiting_hosts(State.REVISIT, None),
        *transaction.setbacks.unsettled_hosts(),
    }
    with closing(ReaderProcess()) as reader:
        logger = _Logger(transaction, history, read, reader)
        for differing in sites.values():
            is_unfinished = any(each.site and each.host in unfinished for each in differing)
            logger.log_site(differing, is_unfinished=is_unfinished)
    run.compared = time.time()
    save_run(transaction, run)
    return logger.noisy_versions


class _Logger:
    def __init__(
        self,
        transaction: Transaction,
        history: int,
        read: Callable[[Document], Body],
        reader: ReaderProcess,
    ) -> None:
        self._transaction, self._history = transaction, history
        self._read, self._reader = read, reader
        self._log, self._run = ChangeLog(transaction.session), latest_run(transaction)
        self._time = time.time()
        self._to_spare = 0
        self.noisy_versions = 0

    def log_site(self, differing: Sequence[Waiting], *, is_unfinished: bool) -> None:
        """A large site in parts, each of neighbours in the crawl, which are mostly of a kind.

        If a refresh has yet to see the rest of the site, too few pages wait for it. So do a few
        that differ by noise alone, to be compared with however few are left.
        """
        by_page: dict[int, list[int]] = defaultdict(list)
        for each in differing:
            by_page[each.page].append(each.id)
        site = differing[0].site
        keys = sorted({*by_page, *(self._log.checked(site, self._run) if site else ())})
        if is_unfinished and len(keys) < _ENOUGH_PAGES:
            return
        self._to_spare = _ENOUGH_PAGES * is_unfinished
        size = math.ceil(len(keys) / math.ceil(len(keys) / _COMPARED_AT_ONCE))
        for part in (keys[start : start + size] for start in range(0, len(keys), size)):
            if ids := [it for key in part for it in by_page.get(key, ())]:
                taken = self._log.take_pending(ids)
                pages = list(self._transaction.pages.get(part))
                self._log_part(
                    [(page, taken[it]) for page in pages for it in by_page.get(page.id, ())],
                    [page for page in pages if page.id not in by_page],
                )

    def _log_part(self, differing: list[tuple[Page, Pending]], same: list[Page]) -> None:
        moved_from: dict[int, str] = {}
        moves = find_moves(self._transaction, self._run, differing)
        for at, (page, pending) in enumerate(differing):
            if pending.now is Status.GONE and (target := moves.get(page.id)):
                self._log.retract_added(self._run.number, target.id)
                moved_from[target.id] = page.url
                before = pending.before._replace(title=target.title)  # A file's may be its name.
                differing[at] = (
                    target,
                    Pending(pending.was, target.verdict.status, before, target.body),
                )
        compared = [self._compared(page, pending) for page, pending in differing]
        calm = (lines_of(page.body) for page in same)
        noise = Noise([*filter(None, compared), *(Compared(lines, lines) for lines in calm)])
        told, spared = dict[str, list[LineChange]](), set[int]()
        for (page, pending), texts in zip(differing, compared, strict=True):
            lines = [it for it in noise.changes(texts) if _is_sure(it, pending)] if texts else []
            if self._to_spare and pending.was is pending.now and pending.version and not lines:
                self._to_spare -= 1
                self._log.put_pending(page.id, pending)
                spared.add(page.id)
                continue
            self._update_history(page, pending, has_changed=bool(lines))
            told[page.url] = lines
            if not (is_alias(page) and told.get(page.verdict.duplicate_of or "") == lines != []):
                self._add(page, pending, lines, moved_from.get(page.id, ""))
        # Only now, since a page may have been fetched twice, and noise must push out nothing.
        for key in {page.id for page, _ in differing} - spared:
            self._transaction.history.trim(key, self._history)

    def _compared(self, page: Page, pending: Pending) -> Compared | None:
        if pending.was not in WITH_TEXT or pending.now is Status.GONE:
            return None
        if pending.is_by_an_older_reader and pending.version:
            response = self._transaction.archive.get(page.id, pending.version)
            if isinstance(document := response and self._reader.read(response), Document):
                pending.before, pending.shown = self._read(document), b""
        return Compared(
            lines_of(pending.before, pending.shown),
            lines_of(pending.after, _shown(page, pending.after)),
        )

    def _update_history(self, page: Page, pending: Pending, *, has_changed: bool) -> None:
        """Noise makes no version. What the user added is kept, however little it differs."""
        pages, history = self._transaction.pages, self._transaction.history
        if pending.version and pending.is_crawled and not has_changed:
            history.merge(page.id, pending.version)
            self.noisy_versions += 1
        elif has_changed or pending.version:
            pages.set_changed(page.id, pending.time or self._time)

    def _add(self, page: Page, pending: Pending, lines: list[LineChange], moved_from: str) -> None:
        kind = _kind(pending, has_lines=bool(lines))
        if kind is None or (kind == "added" and is_alias(page)):
            return
        details, old = Details(lines), products_of(_as_of(page, pending.before, pending.shown))
        if kind == "gone":
            details.reason = pending.reason
            details.products = [ProductChange(each.name, each.model, "gone") for each in old]
        elif pending.was is Status.GONE:
            details.note = "returned"
        elif moved_from:
            details.note, details.other_url = "moved", moved_from
        elif pending.now not in ON_TOPIC:
            details.note = "off-topic"
        if lines:
            new = products_of(_as_of(page, pending.after, _shown(page, pending.after)))
            details.products = list(product_changes(old, new, lines))
        models = {each.model for each in details.products if lines}
        logged = Logged(details, [product for product in old if product.model in models])
        self._log.add(self._run.number, page.id, self._time, kind, logged)


def _kind(pending: Pending, *, has_lines: bool) -> Kind | None:
    """None if it is no change, or of a page that is off the topic before and after."""
    was_found, is_found = pending.was in ON_TOPIC, pending.now in ON_TOPIC
    if pending.now is Status.GONE:
        return "gone" if was_found and not pending.is_alias else None
    if was_found:
        return "changed" if has_lines else None
    return "added" if is_found and (has_lines or pending.was is not Status.OFF_TOPIC) else None


def _is_sure(line: LineChange, pending: Pending) -> bool:
    """The first release read less of a page, and laid out its tables otherwise."""
    if pending.lost is None or line.before in pending.lost:
        return True
    before, after = (normalize("NFKC", side) for side in (line.before, line.after))
    is_same_layout = "\t" not in before + after or shape_of(before) == shape_of(after)
    return bool(before and after and is_same_layout and edits_between(before, after))


def _shown(page: Page, body: Body) -> bytes:
    return page.own.shown if body == page.body else b""


def _as_of(page: Page, body: Body, shown: bytes) -> Page:
    return replace(page, body=body, own=OwnText(page.own.heading, shown=shown))
