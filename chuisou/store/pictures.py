"""Pictures with what was read in them, and the pages that show them.

A picture is one frame of some bytes: a page of a PDF or a TIFF, or else the whole file. It is known
by the digest of those bytes, so it is read once, whatever names it has. The bytes of an added or
crawled file lie in the archive, and those of a picture on a page lie here.
"""

import time
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import sqlalchemy as sa

from chuisou.extract.formats.registry import SHOWN_BY_BROWSERS, picture_type
from chuisou.reasons import Reason
from chuisou.store.archive import CURRENT
from chuisou.store.bodies import Bodies, digest_of
from chuisou.store.records import WITH_TEXT, PictureText
from chuisou.store.schema import bodies, page_pictures, pages, picture_texts, pictures, responses
from chuisou.store.session import LIMIT, Session, among


class Stage(IntEnum):
    OPTIONAL = -1
    """A page of a PDF that has both text and pictures. It is read only with `ocr`."""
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


class StoredPicture(NamedTuple):
    """Bytes that a browser shows as a picture, and could never take for a page or a script."""

    data: bytes
    media_type: str

    @property
    def suffix(self) -> str:
        return f".{self.media_type.removeprefix('image/').replace('jpeg', 'jpg')}"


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
_other = pictures.alias()
_IS_READY = (pictures.c.stage == Stage.READ.value) & pictures.c.digest.not_in(
    sa.select(_other.c.digest).where(_other.c.stage == Stage.UNREAD.value)
)

_links = page_pictures.c
_OF_PAGE, _OF_URL = _links.page == sa.bindparam("key"), _links.url == sa.bindparam("address")
_URLS = sa.select(_links.url).where(_OF_PAGE).order_by(_links.place)
_FETCHED = sa.select(_links.url, _links.digest, _links.checked).where(among(_links.url, "urls"))
_SHOWN = (
    _SELECT.join_from(page_pictures, pictures, pictures.c.digest == _links.digest)
    .where(_OF_PAGE)
    .order_by(_links.place)
)
_IS_PASSED_OVER = sa.exists().where(
    pictures.c.digest == _links.digest, pictures.c.stage == Stage.PASSED_OVER.value
)
_IS_STALE = (_links.checked < sa.bindparam("since")) & (
    _links.url.like("file:%") | ~_IS_PASSED_OVER
)
_WANTED = (
    sa.select(_links.url, pages.c.url)
    .join_from(page_pictures, pages, pages.c.id == _links.page)
    .where(among(pages.c.status, "statuses"), _links.checked.is_(None) | _IS_STALE)
    .order_by(_links.page, _links.place)
)
_WANTED_BY = _WANTED.where(_OF_PAGE)
_SHOWING = sa.select(_links.page).where(_OF_URL)
_UNLINK, _LINK = page_pictures.delete().where(_OF_PAGE), page_pictures.insert()
_UPDATE_LINKS = page_pictures.update().where(_OF_URL)
_FILES = (
    sa.select(pages.c.id)
    .join_from(bodies, responses, responses.c.body == bodies.c.id)
    .join(pages, pages.c.id == responses.c.page)
)
_WITH_BODY = _FILES.where(bodies.c.digest == sa.bindparam("digest"))
_SLOTS = _WITH_BODY.add_columns(responses.c.slot)
_WITH_PICTURE = sa.select(_links.page).where(_links.digest == sa.bindparam("digest"))
_PLACES = _WITH_BODY.with_only_columns(pages.c.url), _WITH_PICTURE.with_only_columns(_links.url)
_DELETE_TEXT = picture_texts.delete().where(picture_texts.c.page == sa.bindparam("key"))


class Pictures:
    """What was read in a picture stays until `purge` finds that nothing has the picture."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def frames(self, body: bytes) -> dict[int, Picture]:
        rows = self._sql.rows(_BY_DIGEST, {"digest": digest_of(body)})
        return {picture.frame: picture for picture in map(Picture._make, rows)}

    def add(self, body: bytes, frames: Iterable[int], stage: Stage) -> None:
        """Unless they are known."""
        known, digest = self.frames(body), digest_of(body)
        for frame in sorted({*frames} - known.keys()):
            picture = Picture(self._sql.next_id(pictures), digest, frame, stage.value, b"")
            self._sql.run(_INSERT, picture._asdict() | {"data": b""})

    def want_optional(self, statuses: Iterable[str]) -> None:
        """Those in the files that have such verdicts become unread."""
        files = _FILES.where(among(pages.c.status, statuses), responses.c.slot == CURRENT)
        optional = pictures.update().where(pictures.c.stage == Stage.OPTIONAL.value)
        digests = files.with_only_columns(bodies.c.digest)
        self._sql.run(
            optional.where(pictures.c.digest.in_(digests)).values(stage=Stage.UNREAD.value)
        )

    def take_read(self) -> list[bytes]:
        """The digests of those whose pages are still to be given their text, once.

        A file's frames wait for its last, so that a long scan is laid out and judged once.
        """
        if digests := self._sql.column(sa.select(pictures.c.digest).where(_IS_READY).distinct()):
            self._sql.run(pictures.update().where(_IS_READY).values(stage=Stage.DONE.value))
        return digests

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

    def to_show(self, key: int) -> StoredPicture | None:
        data = self.data(key) if 0 < key < 2**31 else b""
        return (
            StoredPicture(data, kind) if (kind := picture_type(data)) in SHOWN_BY_BROWSERS else None
        )

    def update(self, key: int, stage: Stage, **values: bytes) -> None:
        """It may be given a `transcript`, and other `data`."""
        self._sql.run(_UPDATE, {"key": key, "stage": stage.value, **values})

    def files_of(self, digests: Iterable[bytes]) -> list[tuple[int, int]]:
        """The page and slot of each archived response that has such bytes."""
        return sorted(row for it in digests for row in self._sql.rows(_SLOTS, {"digest": it}))

    def pages_showing(self, digests: Iterable[bytes]) -> list[int]:
        return [key for it in digests for key in self._sql.column(_WITH_PICTURE, {"digest": it})]

    def place(self, digest: bytes) -> str:
        """One of the addresses that these bytes came from, if any is left."""
        found = (self._sql.value(query, {"digest": digest}) for query in _PLACES)
        return next(filter(None, found), "")

    def pages_in_need(self, since: float, revision: int, *, with_refused: bool) -> set[int]:
        """Of those checked or changed since then, the ones that have unread scans.

        Finding the pictures that were refused for want of OCR, and not archived, takes a scan.
        """
        unread = sa.select(pictures.c.digest).where(pictures.c.stage == Stage.UNREAD.value)
        is_recent = (pages.c.last_checked >= since) | (pages.c.revision > revision)
        scans = self._sql.column(_FILES.where(is_recent, bodies.c.digest.in_(unread)))
        refused = sa.select(pages.c.id).where(is_recent, pages.c.reason == Reason.NEEDS_OCR.value)
        return {*scans, *(self._sql.column(refused) if with_refused else ())}

    def shown_by(self, page: int) -> list[Picture]:
        """Those that have been fetched, in the page's order."""
        return list(dict.fromkeys(map(Picture._make, self._sql.rows(_SHOWN, {"key": page}))))

    def link(self, page: int, urls: Sequence[str]) -> None:
        """The page shows these and no others."""
        if list(urls) == self._sql.column(_URLS, {"key": page}):
            return
        known = {url: rest for url, *rest in self._sql.rows(_FETCHED, {"urls": list(urls)})}
        rows = [
            {"page": page, "place": place, "url": url, "digest": digest, "checked": checked}
            for place, url in enumerate(urls)
            for digest, checked in [known.get(url, (None, None))]
        ]
        self._sql.run(_UNLINK, {"key": page})
        self._sql.run_each(_LINK, rows)

    def wanted(
        self, statuses: Iterable[str], stale_before: float = 0, page: int | None = None
    ) -> list[PictureLink]:
        """Of this page or any with such a verdict: those never asked for, and the stale ones.

        A site's picture that was passed over is never stale.
        """
        values = {"statuses": list(statuses), "since": stale_before}
        query, values = (_WANTED, values) if page is None else (_WANTED_BY, values | {"key": page})
        return list(map(PictureLink._make, self._sql.rows(query, values)))

    def pages(self) -> list[int]:
        """Those that show any."""
        return self._sql.column(sa.select(_links.page).distinct())

    def set_fetched(self, url: str, body: bytes | None) -> list[int]:
        """With no body, any earlier picture stays. Returns the pages that show it."""
        values: dict[str, object] = {"address": url, "checked": time.time()}
        showing = self._sql.column(_SHOWING, {"address": url})
        if body is not None and showing:
            self.add(body, [1], Stage.UNREAD)
            picture = self.frames(body)[1]
            if picture.stage == Stage.UNREAD or (
                picture.transcript and picture_type(body) in SHOWN_BY_BROWSERS
            ):
                self._sql.run(_UPDATE, {"key": picture.id, "data": body})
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
