"""From an engine's matches to hits, with what the store has of their pages."""

from collections.abc import Sequence
from functools import cached_property

from chuisou.index.analysis import Analyser
from chuisou.index.copies.snapshot import count_copies
from chuisou.index.engine import Keys, Match, Order, Snapshot, all_of, any_of
from chuisou.index.scanning import PageText, Scanner
from chuisou.search.query.planner import Query
from chuisou.search.results import Hit
from chuisou.search.snippets import Highlighter
from chuisou.store.pages import Pages, Wording
from chuisou.store.records import Listing, location_at
from chuisou.urls import host_of, site_of


class HitReader:
    """Makes one query's hits. Without `snippets` it reads no text and marks nothing."""

    def __init__(
        self, pages: Pages, snapshot: Snapshot, analyser: Analyser, query: Query, order: Order
    ) -> None:
        self._pages, self._snapshot, self._analyser = pages, snapshot, analyser
        self._query, self._order = query, order

    def read(
        self, full: Sequence[Match], partly: Sequence[Match] = (), *, snippets: bool = True
    ) -> dict[int, Hit]:
        """By key, in order. The index trails a running command, so some may have no hit."""
        values, partial_keys, hits = dict([*full, *partly]), dict(partly), {}
        scores = values if self._order == "relevance" else self._scores(list(values))
        for page in self._pages.listings(sorted(values), with_text=snippets):  # As stored.
            key, url, value = page.key, page.url, scores.get(page.key, 0.0)
            hit = hits[key] = Hit(
                url=url,
                title=page.heading,
                snippet="",
                score=1.0 + value,
                match="full",
                copies=count_copies(self._snapshot, key),
                site=site_of(host_of(url)),
                date=page.published,
                cosine=page.cosine or 0.0,
                kind=page.kind,
                page=0,
                sheet="",
                file="",
                missing=[],
                title_highlights=[],
                snippet_highlights=[],
            )
            if key in partial_keys:
                hit.match, hit.score = "partial", value / (1 + value)
                hit.missing = self._missing(page) if snippets else []
            if snippets:
                self._add_snippet(hit, page)
        return {key: hits[key] for key in values if key in hits}

    def _scores(self, keys: list[int]) -> dict[int, float]:
        """Of matches that were ordered by something else."""
        query = self._query
        these = all_of([any_of([query.full, query.near]), Keys(tuple(keys))])
        return dict(self._snapshot.best(these, query.ranking, "relevance", len(keys)).best)

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter(self._query.marks)

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self._analyser)

    def _add_snippet(self, hit: Hit, page: Listing) -> None:
        hit.title_highlights = self.highlighter.highlights(hit.title)
        hit.snippet, hit.snippet_highlights, place = self.highlighter.snippet(
            page.text, page.headline or page.title, or_characters=not hit.title_highlights
        )
        if page.locations:
            location = location_at(page.locations, place)
            hit.page, hit.sheet, hit.file = location.page, location.sheet, location.file

    def _missing(self, page: Listing) -> list[str]:
        text = PageText(Wording(page.key, page.url, page.title, page.headline, page.text))
        return [word for word, it in self._query.words.items() if not self._scanner.test(it)(text)]
