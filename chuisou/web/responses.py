"""Responses: a page in the visitor's language, JSON, CSV, or a refusal as either of the first."""

import io
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from chuisou.sanitize import write_csv
from chuisou.web.addresses import Addresses
from chuisou.web.language import preferred, wording
from chuisou.web.refusals import RefusalError
from chuisou.web.rendering import render

if TYPE_CHECKING:
    from chuisou.search.results import Table

# Found without parsing the address, so that a refusal of that address can be translated too.
_CHOSEN_LANGUAGE = re.compile(rb"(?:^|&)lang=(en|zh)(?:&|$)")
_LONGEST_FILE_NAME = 40


def as_page(
    request: Request,
    template: str,
    parameters: Mapping[str, str],
    status: int = 200,
    **values: object,
) -> Response:
    """`parameters` lead to this same page, in this language or the other."""
    chosen, language = _languages(request)
    links = Addresses(request.scope["path"], parameters, chosen)
    page = render(template, language, links=links, **values)
    return HTMLResponse(page, status, {"vary": "Accept-Language", "cache-control": "no-cache"})


def as_json(record: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(record), status, media_type="application/json")


def as_csv(table: "Table", kind: str, query: str) -> Response:
    file = io.StringIO(newline="")
    write_csv(file, *table)
    name = "-".join([kind, *re.findall(r"\w+", query[:_LONGEST_FILE_NAME])])
    disposition = f"attachment; filename=\"{kind}.csv\"; filename*=UTF-8''{quote(name)}.csv"
    return Response(file.getvalue(), 200, {"content-disposition": disposition}, "text/csv")


def refuse(request: Request, refusal: RefusalError) -> Response:
    message = wording(_languages(request)[1])(f"refusal_{refusal.code}", **refusal.values)
    if request.scope["path"].startswith("/api/"):
        return as_json({"error": refusal.code, "message": message}, refusal.status)
    return as_page(request, "refusal.html", {}, refusal.status, message=message)


def _languages(request: Request) -> tuple[str | None, str]:
    """The one named in the address, if any, and the one to use."""
    if chosen := _CHOSEN_LANGUAGE.search(request.scope["query_string"]):
        return chosen[1].decode(), chosen[1].decode()
    return None, preferred(request.headers.get("accept-language", ""))
