"""Responses: a page in the visitor's language, JSON, a table file, or a refusal."""

import io
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from chuisou import workbook
from chuisou.messages import catalogue
from chuisou.sanitize import write_csv
from chuisou.search.table_words import translated
from chuisou.web.addresses import Addresses
from chuisou.web.answers import Refusal
from chuisou.web.language import preferred
from chuisou.web.refusals import RefusalError
from chuisou.web.rendering import render
from chuisou.web.state import state_of

if TYPE_CHECKING:
    from chuisou.search.results import Table

# Found without parsing the address, so that a refusal of that address can be translated too.
_CHOSEN_LANGUAGE = re.compile(rb"(?:^|&)lang=(en|zh)(?:&|$)")
_LONGEST_FILE_NAME = 40

TABLE_FORMATS = {"csv": "text/csv", "xlsx": workbook.MEDIA_TYPE}


def links_of(request: Request, parameters: Mapping[str, str]) -> Addresses:
    """`parameters` lead to this same page, in this language or the other."""
    stopped_sites = state_of(request).stopped_sites.value()
    return Addresses(request.scope["path"], parameters, languages(request)[0], stopped_sites)


def as_page(
    request: Request,
    template: str,
    parameters: Mapping[str, str],
    status: int = 200,
    **values: object,
) -> Response:
    links = links_of(request, parameters)
    return _as_html(render(template, languages(request)[1], links=links, **values), status)


def _as_html(page: str, status: int) -> Response:
    return HTMLResponse(page, status, {"vary": "Accept-Language", "cache-control": "no-cache"})


def as_json(record: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(record), status, media_type="application/json")


def as_file(request: Request, table: "Table", query: str, total: int) -> Response:
    """`total` tells a program whether the table is the whole of the results."""
    file, (kind, suffix) = io.BytesIO(), request.scope["path"].rpartition("/")[2].split(".")
    if suffix == "xlsx":
        workbook.write_workbook(file, *translated(catalogue(languages(request)[1]), *table))
    else:
        text = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
        write_csv(text, *table)
        text.detach()
    name = quote("-".join([kind, *re.findall(r"\w+", query[:_LONGEST_FILE_NAME])]))
    disposition = f"attachment; filename=\"{kind}.{suffix}\"; filename*=UTF-8''{name}.{suffix}"
    headers = {
        "content-disposition": disposition,
        "x-total-count": str(total),
        "vary": "Accept-Language",
    }
    return Response(file.getvalue(), 200, headers, TABLE_FORMATS[suffix])


def refuse(request: Request, refusal: RefusalError) -> Response:
    path, (chosen, language) = request.scope["path"], languages(request)
    message = catalogue(language)(f"refusal_{refusal.code}", **refusal.values)
    if path.startswith("/api/"):
        return as_json(Refusal(refusal.code, message), refusal.status)
    page = render("refusal.html", language, links=Addresses(path, {}, chosen), message=message)
    return _as_html(page, refusal.status)


def languages(request: Request) -> tuple[str | None, str]:
    """The one named in the address, if any, and the one to use."""
    if chosen := _CHOSEN_LANGUAGE.search(request.scope["query_string"]):
        return chosen[1].decode(), chosen[1].decode()
    return None, preferred(request.headers.get("accept-language", ""))
