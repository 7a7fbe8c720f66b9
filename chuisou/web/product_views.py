"""The table of products, and the ticked ones side by side. These block, so run them in a thread."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from chuisou.web import lookups
from chuisou.web.paging import pager
from chuisou.web.parameters import (
    MOST_COMPARED,
    ComparisonPage,
    Products,
    SearchPage,
    in_address,
)
from chuisou.web.refusals import RefusalError
from chuisou.web.responses import as_page
from chuisou.web.state import state_of

_COLUMNS_SHOWN = 8


def table(request: Request, asked: SearchPage) -> Response:
    workspace = state_of(request).workspace
    wanted = Products(q=asked.q, limit=asked.per_page, page=asked.page, sort=asked.by, filters=True)
    unsortable = ""
    try:
        found = lookups.products(workspace, wanted)
    except RefusalError:  # The products are still worth showing.
        unsortable, asked = asked.by.lstrip("-"), asked.model_copy(update={"by": ""})
        found = lookups.products(workspace, wanted.model_copy(update={"sort": ""}))
    compared = workspace.compare(found.products)
    columns = compared.shared_columns(_COLUMNS_SHOWN, found.understood.attributes)
    sorting = compared.columns_for(asked.by.lstrip("-")) if asked.by else []
    columns[:0] = [column for column in sorting if all(column is not it for it in columns)]
    return _page(
        request,
        "products.html",
        asked,
        found=found,
        columns=columns,
        sorted_column=sorting[0] if sorting else None,
        unsortable=unsortable,
        pager=pager(asked.page, found.total, asked.per_page),
        most_compared=MOST_COMPARED,
    )


def comparison(request: Request, asked: ComparisonPage) -> Response:
    return _page(request, "comparison.html", asked)


def picture(request: Request, number: str) -> Response:
    """Its media type comes from its bytes, and never from the site that it came from."""
    is_number = number.isascii() and number.isdecimal() and len(number) < 10
    if not (stored := is_number and state_of(request).workspace.picture(int(number))):
        raise RefusalError(404, "not_found")
    return Response(stored.data, 200, {"cache-control": "no-cache"}, stored.media_type)


def _page(request: Request, template: str, asked: SearchPage, **values: Any) -> Response:
    """Its links name only the ticked products that are still there."""
    workspace = state_of(request).workspace
    ticked = workspace.compare(lookups.still_stored(workspace, asked.products))
    ids = [product.id for product in ticked.products]
    parameters = in_address(asked.model_copy(update={"ids": ",".join(map(str, ids))}))
    gone = len(asked.products) - len(ids)
    return as_page(
        request, template, parameters, asked=asked, ticked=ticked, ids=ids, gone=gone, **values
    )
