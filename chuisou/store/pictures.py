"""Pictures with what was read in them, and the pages that show them.

A picture is one frame of some bytes: a page of a PDF or a TIFF, or else the whole file. It is known
by the digest of those bytes, so it is read once, whatever names it has. The bytes of an added or
crawled file lie in the archive, and those of a picture on a page lie here.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import sqlalchemy as sa

from chuisou.store.bodies import Bodies, digest_of
from chuisou.store.records import WITH_TEXT, PictureText
from chuisou.store.schema import bodies, page_pictures, pages, picture_texts, pictures, responses
from chuisou.store.session import LIMIT, Session, among


class Stage(IntEnum):
    UNREAD = 0
    READ = 1
    """Its pages are still to be given its text."""
    DONE = 2
    PASSED_OVER = 3
    """By its look, it has no text worth reading."""


class Picture(NamedTuple):
    id: int
    digest: bytes
    frame: int
    """From 1."""
    stage: int
    transcript: bytes
    """Packed. Empty unless it has been read."""


class PictureLink(NamedTuple):
    """The address of a picture, and one of the pages that show it."""

    url: str
    page_url: str


_SELECT = sa.select(*pictures.c[Picture._fields])
_BY_DIGEST = _SELECT.where(pictures.c.digest == sa.bindparam("digest"))
_AT_STAGE = pictures.c.stage == sa.bindparam("at")
_NEXT = _SELECT.where(_AT_STAGE).order_by(pictures.c.id).limit(LIMIT)
_COUNT = sa.select(sa.func.count()).where(_AT_STAGE)
_IS_PICTURE = pictures.c.id == sa.bindparam("key")
_DATA = sa.select(pictures.c.data, bodies.c.id).where(_IS_PICTURE)
_DATA = _DATA.outerjoin_from(pictures, bodies, bodies.c.digest == pictures.c.digest)
_INSERT, _UPDATE = pictures.insert(), pictures.update().where(_IS_PICTURE)

_links = page_pictures.c
_OF_PAGE, _OF_URL = _links.page == sa.bindparam("key"), _links.url == sa.bindparam("address")
_URLS = sa.select(_links.url).where(_OF_PAGE).order_by(_links.place)
_FETCHED = sa.select(_links.url, _links.digest, _links.checked).where(among(_links.url, "urls"))
_SHOWN = (
    _SELECT.join_from(page_pictures, pictures, pictures.c.digest == _links.digest)
    .where(_OF_PAGE)
    .order_by(_links.place)
)
_SHOWING = sa.select(_links.page).where(_OF_URL)
_UNLINK, _LINK = page_pictures.delete().where(_OF_PAGE), page_pictures.insert()
_UPDATE_LINKS = page_pictures.update().where(_OF_URL)
_DELETE_TEXT = picture_texts.delete().where(picture_texts.c.page == sa.bindparam("key"))


class Pictures:
    """What was read in a picture stays until `purge` finds that nothing has the picture."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def frames(self, body: bytes) -> dict[int, Picture]:
        rows = self._sql.rows(_BY_DIGEST, {"digest": digest_of(body)})
        return {picture.frame: picture for picture in map(Picture._make, rows)}

    def add(self, body: bytes, frames: Iterable[int], *, is_archived: bool) -> None:
        """As unread, unless they are known."""
        known, digest = self.frames(body), digest_of(body)
        for frame in sorted({*frames} - known.keys()):
            picture = Picture(self._sql.next_id(pictures), digest, frame, Stage.UNREAD.value, b"")
            self._sql.run(_INSERT, picture._asdict() | {"data": b"" if is_archived else body})

    def at(self, stage: Stage, limit: int) -> list[Picture]:
        """The earliest."""
        return list(map(Picture._make, self._sql.rows(_NEXT, {"at": stage.value, "limit": limit})))

    def count(self, stage: Stage) -> int:
        return int(self._sql.value(_COUNT, {"at": stage.value}))

    def data(self, key: int) -> bytes:
        """Its own bytes, or else its file's. Empty if there are none."""
        for data, body in self._sql.rows(_DATA, {"key": key}):
            return bytes(data) if data or body is None else Bodies(self._sql).get(body)
        return b""

    def update(self, key: int, stage: Stage, **values: bytes) -> None:
        """It may be given a `transcript`, and other `data`."""
        self._sql.run(_UPDATE, {"key": key, "stage": stage.value, **values})

    def files_of(self, digests: Iterable[bytes]) -> list[tuple[int, int]]:
        """The page and slot of each archived response that has such bytes."""
        query = sa.select(responses.c.page, responses.c.slot).where(among(bodies.c.id, "ids"))
        query = query.join_from(responses, bodies, bodies.c.id == responses.c.body)
        ids = [key for digest in digests for key in self._with(bodies.c.id, digest)]
        return sorted(self._sql.rows(query, {"ids": ids}))

    def pages_showing(self, digests: Iterable[bytes]) -> list[int]:
        return sorted({key for digest in digests for key in self._with(_links.page, digest)})

    def shown_by(self, page: int) -> list[Picture]:
        """Those that have been fetched, in the page's order."""
        return list(dict.fromkeys(map(Picture._make, self._sql.rows(_SHOWN, {"key": page}))))

    def link(self, page: int, urls: Sequence[str]) -> list[str]:
        """The page shows these and no others. Returns those that were never asked for."""
        known = {url: rest for url, *rest in self._sql.rows(_FETCHED, {"urls": list(urls)})}
        rows = [
            {"page": page, "place": place, "url": url, "digest": digest, "checked": checked}
            for place, url in enumerate(urls)
            for digest, checked in [known.get(url, (None, None))]
        ]
        if list(urls) != self._sql.column(_URLS, {"key": page}):
            self._sql.run(_UNLINK, {"key": page})
            self._sql.run_each(_LINK, rows)
        return [url for url in urls if known.get(url, (None, None))[1] is None]

    def wanted(self, statuses: Iterable[str], stale_before: float = 0) -> list[PictureLink]:
        """Of pages with such verdicts: those never asked for, and the stale ones that have text."""
        has_text = sa.exists().where(
            pictures.c.digest == _links.digest, pictures.c.stage != Stage.PASSED_OVER.value
        )
        query = (
            sa.select(_links.url, sa.func.min(pages.c.url))
            .join_from(page_pictures, pages, pages.c.id == _links.page)
            .where(among(pages.c.status, statuses))
            .where(_links.checked.is_(None) | ((_links.checked < stale_before) & has_text))
            .group_by(_links.url)
            .order_by(sa.func.min(_links.page), sa.func.min(_links.place))
        )
        return list(map(PictureLink._make, self._sql.rows(query)))

    def set_fetched(self, url: str, time: float, body: bytes | None) -> list[int]:
        """With no body, any earlier picture stays. Returns the pages that show it."""
        values: dict[str, object] = {"address": url, "checked": time}
        showing = self._sql.column(_SHOWING, {"address": url})
        if body is not None and showing:
            self.add(body, [1], is_archived=False)
            values["digest"] = digest_of(body)
        self._sql.run(_UPDATE_LINKS, values)
        return showing

    def set_text(self, page: int, text: PictureText) -> None:
        self._sql.run(_DELETE_TEXT, {"key": page})
        if text.text:
            self._sql.run(picture_texts.insert(), {"page": page, **text._asdict()})

    def purge(self) -> None:
        """Delete all that only erased pages had. Purge the archive first."""
        with_text = sa.select(pages.c.id).where(among(pages.c.status, WITH_TEXT))
        for table in (page_pictures, picture_texts):
            self._sql.run(table.delete().where(table.c.page.not_in(with_text)))
        in_use = (
            sa.exists().where(it.c.digest == pictures.c.digest) for it in (bodies, page_pictures)
        )
        self._sql.run(pictures.delete().where(~sa.or_(*in_use)))

    def _with(self, column: sa.Column[int], digest: bytes) -> list[int]:
        return self._sql.column(sa.select(column).where(column.table.c.digest == digest))
