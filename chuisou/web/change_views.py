"""The changes as a page and as an Atom feed (RFC 4287). Both block, so run them in a thread."""

import re
import uuid
from datetime import datetime

from starlette.requests import Request
from starlette.responses import Response

from chuisou.web import lookups, parameters
from chuisou.web.paging import pager
from chuisou.web.rendering import render
from chuisou.web.responses import as_page, languages, links_of
from chuisou.web.state import state_of

ATOM = "application/atom+xml"

_MOST_OF_A_RUN = 500
_NOT_XML = re.compile("[\ufffe\uffff]")


def listing(request: Request, asked: parameters.SearchPage) -> Response:
    wanted = parameters.Changes(q=asked.q, since=asked.since, limit=asked.per_page, page=asked.page)
    found = lookups.changes(state_of(request).workspace, wanted)
    return as_page(
        request,
        "changes.html",
        parameters.in_address(asked),
        asked=asked,
        found=found,
        pager=pager(asked.page, found.total, asked.per_page),
    )


def feed(request: Request, asked: parameters.Feed) -> Response:
    """It has every run of its period, so a reader that polls seldom misses none."""
    workspace = state_of(request).workspace
    since = asked.since or parameters.FEED_PERIOD
    runs = workspace.changes_by_run(asked.q, _MOST_OF_A_RUN, since=since)
    times = (change.time for run in runs for change in run.changes)
    name = uuid.uuid5(uuid.NAMESPACE_URL, f"{workspace.folder.resolve().as_uri()} {asked.q}")
    text = render(
        "changes.atom",
        languages(request)[1],
        links=links_of(request, parameters.in_address(asked)),
        id=name,
        id_of=lambda moment: uuid.uuid5(name, str(moment.timestamp())),
        q=asked.q,
        updated=max(times, default=datetime.now().astimezone().replace(microsecond=0)),
        runs=runs,
    )
    headers = {"vary": "Accept-Language", "cache-control": "no-cache"}
    return Response(_NOT_XML.sub("", text), 200, headers, f"{ATOM}; charset=utf-8")
