"""The record of what was fetched or added. Texts, verdicts and the index are derived from it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from chuisou.extract.formats.registry import HTML, format_of_body
from chuisou.extract.response import Headers, Response, headers_of
from chuisou.store.bodies import Bodies, Packed
from chuisou.store.schema import bodies, pages, responses
from chuisou.store.session import Session, among
from chuisou.urls import canonical, host_of, redirect_target

CURRENT = 0
"""The slot of the response that a page's text, or lack of one, was read from."""
SETBACK = -1
"""The slot of a later response that gave no text of the page's own. Slots from 1 are versions."""

_FAMILY_SECONDS = 90 * 86_400  # A new base now and then follows a site's new template.
_ABOUT_THE_WIRE = ("connection", "content-encoding", "content-length", "transfer-encoding")
_SECRET_NAME = re.compile(
    "cookie|auth|token|session|secret|credential|passw|signature|[cx]srf|jwt|ticket|key|sid$"
)
_COOKIE_VALUE = re.compile(r"=\s*\"?([^;\"\s]{8,})")
_LINE_BREAKS = re.compile("[\0\r\n]")

_OF_PAGE = responses.c.page == sa.bindparam("key")
_IN_SLOT = _OF_PAGE & (responses.c.slot == sa.bindparam("place"))
_GET = (
    sa.select(pages.c.url, *responses.c["time", "status", "headers", "body", "source"])
    .join_from(responses, pages, pages.c.id == responses.c.page)
    .where(_IN_SLOT)
)
_HEADERS = sa.select(responses.c.headers).where(_IN_SLOT)
_SLOTS = sa.select(*responses.c["slot", "time", "body", "source"]).where(_OF_PAGE)
_SHARING = sa.select(responses.c.page).where(
    responses.c.body == sa.bindparam("body"), responses.c.slot == CURRENT
)
_INSERT = responses.insert()
_MOVE = responses.update().where(_IN_SLOT)
_DELETE = responses.delete().where(_IN_SLOT)


class Slot(NamedTuple):
    time: float
    body: int
    source: str


class ArchiveSize(NamedTuple):
    responses: int
    raw_bytes: int
    """Of their bodies, as they came."""
    stored_bytes: int
    """Of the compressed bodies and the headers, without the database's own overhead."""


class Archive:
    """Each page has up to one response in each slot. None holds a cookie or credential header."""

    def __init__(self, session: Session) -> None:
        self._sql = session
        self._bodies = Bodies(session)

    def pack(self, coming: Iterable[Response]) -> list[Packed]:
        """Compress their bodies ahead of time. It only reads."""
        return self._bodies.pack([(each.body, _family(each)) for each in coming])

    def expect(self, packed: Sequence[Packed]) -> None:
        """`add` then needs neither to compress these nor to ask about each."""
        self._bodies.expect(packed)

    def add(self, page: int, slot: int, response: Response) -> None:
        """Into an empty slot."""
        row = {
            "page": page,
            "slot": slot,
            "time": response.time,
            "status": response.status,
            "headers": "\n".join(_header_lines(response)),
            "source": response.source,
            "body": self._bodies.put(response.body, _family(response)),
        }
        self._sql.defer(_INSERT, row)

    def replace(self, page: int, slot: int, response: Response) -> None:
        earlier = self.slots(page).get(slot)
        self._sql.run(_DELETE, {"key": page, "place": slot})
        self.add(page, slot, response)
        self._bodies.release(earlier and earlier.body)

    def get(self, page: int, slot: int = CURRENT) -> Response | None:
        for url, time, status, lines, body, source in self._sql.rows(
            _GET, {"key": page, "place": slot}
        ):
            return Response(url, time, status, _headers(lines), self._bodies.get(body), source)
        return None

    def headers(self, page: int) -> Headers:
        """Of its current response."""
        return _headers(self._sql.value(_HEADERS, {"key": page, "place": CURRENT}) or "")

    def slots(self, page: int) -> dict[int, Slot]:
        return {slot: Slot(*rest) for slot, *rest in self._sql.rows(_SLOTS, {"key": page})}

    def holds(self, page: int, response: Response) -> bool:
        """Whether it has this very body from this very moment."""
        body = self._bodies.find(response.body)
        slots = self.slots(page).values()
        return any(each.body == body and abs(each.time - response.time) < 1e-3 for each in slots)

    def is_current(self, page: int, body: bytes) -> bool:
        current = self.slots(page).get(CURRENT)
        return current is not None and current.body == self._bodies.find(body)

    def pages_with_body(self, body: bytes) -> list[int]:
        return self._sql.column(_SHARING, {"body": self._bodies.find(body)})

    def pages_from(self, sources: Iterable[str]) -> list[int]:
        """Those with any response from these files."""
        query = sa.select(responses.c.page).where(among(responses.c.source, sources))
        return self._sql.column(query.distinct().order_by(responses.c.page))

    def sources(self) -> list[str]:
        query = sa.select(responses.c.source).where(responses.c.source != "")
        return self._sql.column(query.distinct())

    def move(self, page: int, slot: int, empty_slot: int) -> None:
        self._sql.run(_MOVE, {"key": page, "place": slot, "slot": empty_slot})

    def delete(self, page: int, slots: Iterable[int] | None = None) -> None:
        """These slots, or all. A body that is the base of others stays until `purge`."""
        held = self.slots(page)
        for slot in held if slots is None else held.keys() & slots:
            self._sql.run(_DELETE, {"key": page, "place": slot})
            self._bodies.release(held[slot].body)

    def purge(self) -> None:
        self._bodies.purge()

    def is_empty(self) -> bool:
        return not self._sql.rows(sa.select(responses.c.page).limit(1))

    def size(self) -> ArchiveSize:
        def total(column: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
            return sa.func.coalesce(sa.func.sum(column), 0)

        sums = sa.func.count(), total(bodies.c.size), total(sa.func.length(responses.c.headers))
        query = sa.select(*sums).join_from(responses, bodies, bodies.c.id == responses.c.body)
        ((count, raw, headers),) = self._sql.rows(query)
        compressed = self._sql.value(sa.select(total(sa.func.length(bodies.c.data))))
        return ArchiveSize(count, int(raw), int(headers + compressed))


def _family(response: Response) -> str | None:
    if format_of_body(response.body, response.content_type) is not HTML:
        return None
    return f"{host_of(response.url)} {response.time // _FAMILY_SECONDS:.0f}"


def _header_lines(response: Response) -> Iterator[str]:
    """Without secrets, and without what describes an encoding that the body no longer has."""
    secrets = [
        found[1]
        for cookie in response.headers.get("set-cookie", ())
        if (found := _COOKIE_VALUE.search(cookie.partition(";")[0]))
    ]
    for name, values in response.headers.items():
        if name in _ABOUT_THE_WIRE or _SECRET_NAME.search(name):
            continue
        for value in values:
            if name == "location":  # It may hold a password or a session id.
                value = canonical(redirect_target(value, response.url) or "")
            if not any(secret in value for secret in secrets):
                yield _LINE_BREAKS.sub(" ", f"{name}:{value}")


def _headers(lines: str) -> Headers:
    parts = (line.partition(":") for line in lines.split("\n") if line)
    return headers_of((name, value) for name, _, value in parts)
