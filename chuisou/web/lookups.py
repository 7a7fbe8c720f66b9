"""What is asked of the workspace, for the HTML views, the API and the downloads alike."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from chuisou.errors import InputError
from chuisou.search import Hit, Results, Suppliers
from chuisou.search.changes.results import Changes
from chuisou.search.products.comparison import Comparison
from chuisou.search.products.results import ProductHit, ProductResults
from chuisou.store import Page
from chuisou.urls import absolute, canonical
from chuisou.web import parameters
from chuisou.web.refusals import RefusalError
from chuisou.workspace import Workspace
from chuisou.workspace.reports import Explanation


class Stored(NamedTuple):
    page: Page
    copies: list[Page]
    similar: list[Hit]


def hits(workspace: Workspace, asked: parameters.Search) -> Results:
    return workspace.search(
        asked.q,
        asked.limit,
        exact=asked.exact,
        offset=asked.offset,
        order=asked.sort,
        site=asked.site,
        one_per_site=asked.one_per_site,
        count_sites=asked.count_sites,
    )


def suppliers(
    workspace: Workspace, asked: parameters.Listing, *, snippets: bool = True
) -> Suppliers:
    return workspace.suppliers(
        asked.q, asked.limit, offset=asked.offset, order=asked.sort, snippets=snippets
    )


def products(workspace: Workspace, asked: parameters.Products) -> ProductResults:
    try:
        return workspace.products(
            asked.q, asked.limit, offset=asked.offset, sort=asked.sort, filters=asked.filters
        )
    except InputError:
        workspace.products(asked.q, 0)  # If it was not the order that was at fault, this says so.
        raise RefusalError(400, "bad_sort", name=asked.sort.lstrip("-")) from None


def changes(workspace: Workspace, asked: parameters.Changes) -> Changes:
    return workspace.changes(asked.q, asked.limit, since=asked.since or None, offset=asked.offset)


def compared(workspace: Workspace, ids: Sequence[int]) -> Comparison:
    found = still_stored(workspace, ids)
    if missing := set(ids) - {product.id for product in found}:
        raise RefusalError(404, "unknown_product", id=min(missing))
    return workspace.compare(found)


def still_stored(workspace: Workspace, ids: Sequence[int]) -> list[ProductHit]:
    """An address may outlive some of the products that it names."""
    found: list[ProductHit] = []
    for each in ids:
        with suppress(InputError):
            found += workspace.compare([each]).products
    return found


def stored(workspace: Workspace, typed: str) -> Stored:
    if (page := next(filter(None, map(workspace.page, _spellings(typed))), None)) is None:
        raise RefusalError(404, "unknown_page")
    similar = workspace.related(page.url) if page.text else []
    return Stored(page, workspace.copies(page.url), similar)


def explained(workspace: Workspace, typed: str) -> Explanation:
    for url in _spellings(typed):
        # Given anything else, `explain` tries it as a path, which would betray the working folder.
        if workspace.page(url) or absolute(url):
            with suppress(InputError):
                return workspace.explain(url)
    workspace.rules()  # If the topic file was at fault and not the address, this says so.
    raise RefusalError(404, "unknown_page")


def _spellings(typed: str) -> list[str]:
    """What a pasted address may stand for, the likeliest first."""
    name = typed.strip()
    urls = [name] if "://" in name else [f"https://{name}", f"http://{name}"]
    return list(dict.fromkeys([typed, name, *map(canonical, filter(None, map(absolute, urls)))]))
