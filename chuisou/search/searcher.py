"""From a query to hits."""

from dataclasses import dataclass
from typing import Literal

from chuisou.errors import InputError
from chuisou.index import Index
from chuisou.search.query import parse
from chuisou.search.snippets import Span, highlights, snippet
from chuisou.store import Status, Store


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float
    """Never rises down the list: 1 or more for a full match, less for a partial one."""
    match: Literal["full", "partial"]
    copies: int
    title_highlights: list[Span]
    snippet_highlights: list[Span]


@dataclass(frozen=True, slots=True)
class Results:
    total: int
    full_matches: int
    hits: list[Hit]


def search(text: str, index: Index, store: Store, *, limit: int, exact: bool) -> Results:
    if limit < 0:
        raise InputError(f"The limit must be 0 or more, not {limit}.")
    query = parse(text, index.segmenter())
    if not query.required:
        return Results(0, 0, [])
    matches = index.search(query.plan(exact=exact), limit)
    by_key = {match.key: match for match in matches.best}
    hits = []
    with store.transaction() as transaction:
        company = transaction.pages.company(list(by_key))
        for page in transaction.pages.get(list(by_key)):
            if page.verdict.status is not Status.KEPT:  # The index trails a running command.
                continue
            _, score, is_full = by_key[page.id]
            copies, shares_title = company[page.id]
            title = page.full_title if shares_title else page.title
            line, marks = snippet(page.text, query)
            hits.append(
                Hit(
                    url=page.url,
                    title=title,
                    snippet=line,
                    score=1 + score if is_full else score / (1 + score),
                    match="full" if is_full else "partial",
                    title_highlights=highlights(title, query),
                    copies=copies,
                    snippet_highlights=marks,
                )
            )
    return Results(matches.full + matches.partial, matches.full, hits)
