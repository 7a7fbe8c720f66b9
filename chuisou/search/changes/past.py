"""What the index no longer holds: pages that are gone, and lines and values that a change replaced.

They stand in for the index and the stored products, so a query means for them what it does there.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

from chuisou.index.analysis import Analyser
from chuisou.index.engine import Condition, Match, Matches, Order, Ranking
from chuisou.index.scanning import PageText, Scanner
from chuisou.ingest.products import arranged, products_of
from chuisou.store import Page, Status
from chuisou.store.changes import Logged
from chuisou.store.pages import Wording
from chuisou.store.products import PageProducts, SpecName
from chuisou.urls import host_of, site_of


class PastTexts:
    """A `Snapshot` that reads each page's present text together with the lines that differed."""

    def __init__(
        self, pages: Sequence[Page], logged: Mapping[int, list[Logged]], analyser: Analyser
    ) -> None:
        self._texts = [PageText(_wording(page, logged[page.id])) for page in pages]
        self._analyser, self._scanner = analyser, Scanner(analyser)
        self._meeting = cache(self._scan)

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        found = self._meeting(condition)
        return Matches(len(found), [Match(page.key, 0) for page in found[:limit]])

    def count(self, condition: Condition) -> int:
        return len(self._meeting(condition))

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        return Counter(site_of(host_of(page.url)) for page in self._meeting(condition))

    def words(self, prefix: str, limit: int) -> list[str]:
        lines = (line for it in self._texts for line in f"{it.title}\n{it.text}".split("\n"))
        likely = (line for line in lines if prefix in "".join(filter(str.isalnum, line)))
        terms = (term for it in likely for term in self._analyser.terms_of_clause(it)[1].split())
        found = Counter(term for term in terms if term.startswith(prefix))
        return [term for term, _ in found.most_common(limit)]

    def _scan(self, condition: Condition) -> list[Wording]:
        return [text.page for text in filter(self._scanner.test(condition), self._texts)]


class PastProducts:
    """A `ProductSource`. They are read only for a query that has a number."""

    def __init__(self, pages: Sequence[Page], logged: Mapping[int, list[Logged]]) -> None:
        self._pages, self._logged = pages, logged

    def any(self) -> bool:
        return bool(self._arranged)

    def pages(self) -> list[int]:
        return list(self._arranged)

    def lines(self, pages: Sequence[int]) -> dict[int, str]:
        return {page: self._arranged[page].lines for page in pages if page in self._arranged}

    def names(self) -> list[SpecName]:
        return sorted(self._ranges)

    def ranges(self, name: SpecName) -> bytes:
        return b"".join(self._ranges[name])

    @cached_property
    def _arranged(self) -> dict[int, PageProducts]:
        found = {}
        for page in self._pages:
            products = [] if page.verdict.status is Status.KEPT else products_of(page)
            if products := [
                *products,
                *(it for each in self._logged[page.id] for it in each.products),
            ]:
                found[page.id] = arranged(page, products)
        return found

    @cached_property
    def _ranges(self) -> dict[SpecName, list[bytes]]:
        by_name = defaultdict(list)
        for each in self._arranged.values():
            for name, ranges in each.ranges.items():
                by_name[name].append(ranges)
        return by_name


def _wording(page: Page, logged: list[Logged]) -> Wording:
    lines = (
        side for it in logged for line in it.details.lines for side in (line.before, line.after)
    )
    return Wording(
        page.id, page.url, page.title, page.body.headline, "\n".join([page.text, *lines])
    )
