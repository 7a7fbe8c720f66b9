"""All that can be asked of a workspace without changing its pages. Threads may share one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from chuisou.dictionaries.stack import Dictionary
from chuisou.errors import InputError, UnavailableError
from chuisou.files import Watched
from chuisou.index.analysis import Analyser
from chuisou.index.engine import Order, Snapshot
from chuisou.ingest.reader_version import is_reread_due
from chuisou.messages import Message
from chuisou.search import Hit, Results, Searcher, Suppliers
from chuisou.search.more_like_this import holding_most
from chuisou.search.query.suggestions import Suggester
from chuisou.search.query.synonyms import read_synonyms
from chuisou.search.snippets import Highlighter
from chuisou.segmenter import Segmenter
from chuisou.settings import SYNONYMS_FILE
from chuisou.store import Page, Status, Transaction
from chuisou.store.pictures import StoredPicture
from chuisou.store.statistics import Hub
from chuisou.urls import page_name, typed_file, typed_site
from chuisou.workspace.opening import OpenWorkspace
from chuisou.workspace.rules import Rules, RulesSummary

if TYPE_CHECKING:
    from chuisou.products.attributes import Attributes
    from chuisou.search.changes.finder import ChangeFinder
    from chuisou.search.changes.results import Changes
    from chuisou.search.changes.since import Since
    from chuisou.search.products.comparison import Comparison
    from chuisou.search.products.results import ProductHit, ProductResults
    from chuisou.search.products.spec_index import SpecIndex, SpecMemory
    from chuisou.segmenter.mining import Proposal
    from chuisou.workspace import reports
    from chuisou.workspace.similar import Resemblance

_Result = TypeVar("_Result")

ATTRIBUTES_FILE = "attributes.txt"

_LARGEST_SQL_INTEGER = 2**63 - 1


class ReadableWorkspace(OpenWorkspace):
    """It follows edits to the settings, other processes' commits, and a store made anew."""

    def __init__(self, folder: str | PathLike[str], *, create: bool = False) -> None:
        super().__init__(folder, create=create)
        self._synonyms = Watched(self.folder / SYNONYMS_FILE, read_synonyms)
        self._attributes = Watched(self.folder / ATTRIBUTES_FILE, _read_attributes)
        self._spec_memory: SpecMemory | None = None

    @property
    def threshold(self) -> float:
        """r, whether it is set or the topic's own."""
        return self._summary().threshold

    def rules(self) -> Rules:
        return Rules.read(self.settings, self.folder)

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        exact: bool = False,
        offset: int = 0,
        order: Order = "relevance",
        site: str | None = None,
        one_per_site: bool = False,
        count_sites: bool = False,
        suggest: bool = True,
    ) -> Results:
        """Full matches first. `exact` leaves out the partial ones.

        `site` is one of `Results.sites`. Unlike `site:` in the query, it takes in no subdomains.
        """
        _check_range(offset, limit)

        def run(searcher: Searcher) -> Results:
            if one_per_site:
                return searcher.one_per_site(offset, limit, exact=exact)
            return searcher.pages(offset, limit, exact=exact, count_sites=count_sites)

        return self._searching(run, query, order, site, suggest=suggest)

    def suppliers(
        self,
        query: str,
        limit: int | None = None,
        *,
        offset: int = 0,
        order: Order = "relevance",
        snippets: bool = True,
    ) -> Suppliers:
        """Each firm that has a full match, with the contact details that it publishes.

        Without `snippets` it is quicker, and its hits lack all that comes from their pages' texts.
        """
        _check_range(offset, limit or 0)
        return self._searching(
            lambda searcher: searcher.suppliers(offset, limit, snippets=snippets),
            query,
            order,
            for_firms=True,
        )

    def products(
        self,
        query: str = "",
        limit: int | None = 20,
        *,
        offset: int = 0,
        sort: str = "",
        filters: bool = False,
    ) -> "ProductResults":
        """Those that have the query's words and meet all its conditions, such as 功率30kW以下.

        `sort` is an attribute, after a minus for the largest first.
        """
        from chuisou.search.products.searcher import search_products

        _check_range(offset, limit or 0)
        shown = slice(offset, None if limit is None else offset + limit)

        def run(
            transaction: Transaction, snapshot: Snapshot, analyser: Analyser
        ) -> "ProductResults":
            parts = transaction, self._synonyms.value(), self._specs(transaction)
            return search_products(snapshot, analyser, *parts, query, shown, sort, filters)

        return self._querying(run)

    def all_products(self) -> Iterator["ProductHit"]:
        """In the order of their pages."""
        from chuisou.search.products.searcher import all_products

        with self._reading() as transaction:
            yield from all_products(transaction)

    def compare(self, products: Iterable["int | ProductHit"]) -> "Comparison":
        """Products, or their ids, with their specifications in common columns."""
        from chuisou.search.products.comparison import Comparison
        from chuisou.search.products.searcher import look_up

        with self._reading() as transaction:
            return Comparison(look_up(transaction, list(products)), self._attributes.value())

    def changes(
        self, query: str = "", limit: int | None = None, *, since: "Since" = None, offset: int = 0
    ) -> "Changes":
        """What the latest run, or all since a date, added, changed and found gone.

        A query finds the pages that match it now, or did before one of those changes.
        """
        _check_range(offset, limit or 0)
        with self._finding_changes(query, since) as finder:
            return finder.some(offset, limit)

    def changes_by_run(self, query: str, limit: int, *, since: "Since") -> list["Changes"]:
        """As `changes`, with up to `limit` of each run. The latest run comes first."""
        _check_range(0, limit)
        with self._finding_changes(query, since) as finder:
            return finder.by_run(limit)

    def picture(self, number: int) -> StoredPicture | None:
        """One that values were read from, by the `picture` of a specification."""
        with self._reading() as transaction:
            return transaction.pictures.to_show(number)

    def complete(self, typed: str, limit: int = 8) -> list[str]:
        """The text with its last word finished, from the words of the kept pages."""
        _check_range(0, limit)
        return self._synced().index.read(lambda *index: Suggester(*index).complete(typed, limit))

    def highlighter(self, query: str) -> Highlighter:
        """Finds the query's matches in any text, as in its hits."""
        return self._searching(lambda searcher: searcher.highlighter, query, "relevance")

    def page(self, url: str) -> Page | None:
        """Whatever its verdict."""
        with self._reading() as transaction:
            spelt = typed_file(url) if url.startswith("file:") else page_name(url)
            return transaction.pages.find(url) or transaction.pages.find(spelt)

    def history(self, url: str) -> "reports.PageHistory":
        """A page, file or record with its earlier texts."""
        from chuisou.workspace import reports

        with self._reading() as transaction:
            return reports.history(transaction, url)

    def export_warc(self, file: BinaryIO, *, gzip: bool = False) -> int:
        """Write the archive. Returns how many pages have a text and no response to write yet."""
        from chuisou.workspace.exporting import export_warc

        with self._reading() as transaction:
            return export_warc(transaction, file, gzip=gzip)

    def login_sites(self) -> list[str]:
        """The sites that crawls were given headers for, or failing any, the seeds' sites."""
        from chuisou.crawler.logins import login_sites

        with self._reading() as transaction:
            return login_sites(transaction)

    def copies(self, url: str) -> list[Page]:
        with self._reading() as transaction:
            return list(transaction.pages.get(transaction.pages.copies(url)))

    def pages(self, statuses: Iterable[Status] = (Status.KEPT,)) -> Iterator[Page]:
        """In order of first fetch."""
        with self._reading() as transaction:
            yield from transaction.pages.get(transaction.pages.ids(statuses))

    def overview(self) -> "reports.Overview":
        from chuisou.workspace import reports

        return reports.overview(self._open())

    def holdings(self) -> "reports.Holdings":
        from chuisou.workspace import reports

        with self._reading() as transaction:
            return reports.holdings(transaction)

    def course(self) -> "reports.Course":
        """How the crawl has gone: its harvest over time, and the cosines around r."""
        from chuisou.workspace import reports

        kept_sites = set(map(typed_site, self.settings.keep_sites))
        with self._reading() as transaction:
            return reports.course(transaction, self.threshold, kept_sites)

    def is_crawling(self) -> bool:
        """Whether a crawl or a refresh is running, in any process."""
        from chuisou.workspace.activity import is_crawling

        return is_crawling(self.folder, self._open().store)

    def hubs(self, limit: int) -> list[Hub]:
        """The pages that led to the most kept ones."""
        _check_range(0, limit)
        with self._reading() as transaction:
            return transaction.statistics.hubs(min(limit, _LARGEST_SQL_INTEGER))

    def explain(self, url: str) -> "reports.Explanation":
        from chuisou.workspace import reports

        with self._reading() as transaction:
            return reports.explain(transaction, url, self.rules())

    def similar(self, text: str, limit: int = 5) -> list["Resemblance"]:
        """The kept pages that are near a text or share passages with it, most shared first."""
        from chuisou.workspace.similar import find_similar

        _check_range(0, limit)

        def holders(phrases: list[str]) -> list[int]:
            return self._synced().index.read(partial(holding_most, phrases))

        segmenter = Segmenter(dictionary=Dictionary(self._summary().words))
        with self._reading() as transaction:
            return find_similar(text, transaction.pages, holders, segmenter, limit)

    def related(self, url: str, limit: int = 5) -> list[Hit]:
        """The kept pages on the same subject as a stored one."""
        _check_range(0, limit)
        if (page := self.page(url)) is None:
            raise InputError(Message("workspace_lacks_page", url=url))
        return self._searching(lambda searcher: searcher.related(page, limit), "", "relevance")

    def mine_terms(self, least_count: int = 3) -> list["Proposal"]:
        """Terms in the kept pages that the dictionary lacks, the likeliest first."""
        from chuisou.segmenter.mining import mine

        scorer = self.rules().scorer()

        def read_texts() -> Iterator[str]:
            return (f"{page.title}\n{page.text}" for page in self.pages())

        return mine(read_texts, scorer.segmenter, scorer.stop_words, least_count)

    def needs_reread(self) -> bool:
        """Whether any page was read by an older reader, so that `reindex` would read it again."""
        with self._reading() as transaction:
            return is_reread_due(transaction)

    def needs_reindex(self) -> bool:
        """Whether any stored text or verdict, or the index, predates today's reader or settings."""
        with self._reading() as transaction:
            has_pages, applied = transaction.pages.revision() > 0, transaction.metadata("rules")
            lacks_products = transaction.products.is_outdated()
        rules = self._summary()
        is_stale = applied != rules.digest or self.needs_reread() or lacks_products
        with suppress(UnavailableError):  # Advice is no reason for a command to fail.
            is_stale = is_stale or self._open().is_outdated(self.settings, rules)
        return has_pages and is_stale

    def _summary(self) -> RulesSummary:
        return RulesSummary.read(self.settings, self.folder)

    def _searching(
        self,
        work: Callable[[Searcher], _Result],
        query: str,
        order: Order,
        site: str | None = None,
        *,
        suggest: bool = True,
        for_firms: bool = False,
    ) -> _Result:
        def run(transaction: Transaction, snapshot: Snapshot, analyser: Analyser) -> _Result:
            parts = snapshot, analyser, transaction, self._synonyms.value()
            specs = partial(self._specs, transaction)
            return work(
                Searcher(
                    *parts,
                    specs,
                    query,
                    order,
                    site,
                    suggest=suggest,
                    place_may_be_text=not for_firms,
                )
            )

        return self._querying(run, for_firms=for_firms)

    def _querying(
        self, work: Callable[[Transaction, Snapshot, Analyser], _Result], *, for_firms: bool = False
    ) -> _Result:
        contents = self._synced(for_firms=for_firms)
        with contents.store.reading(for_hits=True) as transaction:
            return contents.index.read(partial(work, transaction))

    @contextmanager
    def _finding_changes(self, query: str, since: "Since") -> Iterator["ChangeFinder"]:
        from chuisou.search.changes.finder import ChangeFinder

        contents = self._synced() if query.strip() else self._open()
        with contents.store.reading() as transaction:
            finder = ChangeFinder(transaction, since)
            if query.strip():
                specs = partial(self._specs, transaction)
                contents.index.read(partial(finder.narrow, query, self._synonyms.value(), specs))
            yield finder

    def _specs(self, transaction: Transaction) -> "SpecIndex":
        from chuisou.search.products.spec_index import SpecIndex, SpecMemory

        attributes, memory = self._attributes.value(), self._spec_memory
        state = transaction.metadata("identity"), transaction.metadata("products"), attributes
        if memory is None or memory.state != state:
            memory = self._spec_memory = SpecMemory(state)
        return SpecIndex(transaction.products, attributes, memory)


def _read_attributes(path: Path) -> "Attributes":
    from chuisou.products.attributes import read_attributes

    return read_attributes(path)


def _check_range(offset: int, limit: int) -> None:
    for name, value in (("offset", offset), ("limit", limit)):
        if value < 0:
            raise InputError(Message("must_not_be_negative", name=name, value=value))
