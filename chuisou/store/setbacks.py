"""The stored pages whose latest check did not give their own text."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

import sqlalchemy as sa

from chuisou.store.records import JUDGED, Page, QueuedLink, State, Verdict
from chuisou.store.schema import links, pages, setbacks
from chuisou.store.session import Session, among
from chuisou.urls import host_of


class Kind(StrEnum):
    ERROR = "error"
    """It says nothing of the page: a time-out, a 503, a login form."""
    WITHDRAWN = "withdrawn"
    """A 404, a 410 or a permanent redirect."""
    REWRITTEN = "rewritten"
    """A text that lacks words of the stored one."""


class Stage(IntEnum):
    OPEN = 0
    SITE_ANSWERS = 1
    """Since then, another page of the site has answered with its own text."""
    SETTLED = 2


class Setback(NamedTuple):
    page: int
    host: str
    since: float
    refreshes: int
    """How many in a row have ended with the page still failing."""
    kind: str
    reason: str
    detail: str
    stage: int


_SELECT = sa.select(*setbacks.c[Setback._fields])
_OF_PAGE = setbacks.c.page == sa.bindparam("key")
_OF_HOST = setbacks.c.host == sa.bindparam("name")
_IS_UNSETTLED = setbacks.c.stage != int(Stage.SETTLED)
_IS_OPEN = _OF_HOST & (setbacks.c.stage == int(Stage.OPEN))
_GET = _SELECT.where(_OF_PAGE)
_UNSETTLED = _SELECT.where(_OF_HOST, _IS_UNSETTLED).order_by(setbacks.c.page)
_IN_DOUBT = sa.select(setbacks.c.page).where(_IS_OPEN, setbacks.c.kind != Kind.ERROR).limit(1)
_SITE_ANSWERS = setbacks.update().where(_IS_OPEN).values(stage=int(Stage.SITE_ANSWERS))
_INSERT = setbacks.insert()
_DELETE = setbacks.delete().where(_OF_PAGE)

_TEXTS_OF_HOST = (
    sa.select(pages.c.id)
    .join_from(links, pages, pages.c.url == links.c.url)
    .where(links.c.host == sa.bindparam("name"), among(pages.c.status, JUDGED))
)
_UNASKED = _TEXTS_OF_HOST.where(links.c.state == int(State.REVISIT))
_HEALTHY = _TEXTS_OF_HOST.where(
    links.c.state == int(State.DONE),
    pages.c.last_checked >= sa.bindparam("since"),
    ~sa.exists().where(setbacks.c.page == pages.c.id),
)
_HEALTHY_COUNT = _HEALTHY.with_only_columns(sa.func.count())
_HEALTHY_LINK = (
    _HEALTHY.with_only_columns(*links.c[QueuedLink._fields])
    .order_by(links.c.depth.desc())  # A home page may be a static file that outlives the rest.
    .limit(1)
)


class Setbacks:
    """A page has at most one, until it answers with its own text or is gone."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def get(self, page: int) -> Setback | None:
        return next(map(Setback._make, self._sql.rows(_GET, {"key": page})), None)

    def open(self, page: Page, kind: Kind, why: Verdict, now: float) -> None:
        """A page that was failing already keeps its count."""
        earlier = self.get(page.id)
        since, refreshes = (earlier.since, earlier.refreshes) if earlier else (now, 0)
        cause = kind, why.reason, why.detail
        self.put(Setback(page.id, host_of(page.url), since, refreshes, *cause, Stage.OPEN))

    def put(self, setback: Setback) -> None:
        self.clear(setback.page)
        self._sql.run(_INSERT, setback._asdict() | {"stage": int(setback.stage)})

    def clear(self, page: int) -> None:
        self._sql.run(_DELETE, {"key": page})

    def drop_doubts(self) -> None:
        """What an abandoned refresh saw is not to be believed on the evidence of a later one."""
        self._sql.run(setbacks.update().where(_IS_UNSETTLED).values(stage=int(Stage.SETTLED)))

    def count(self) -> int:
        return int(self._sql.value(sa.select(sa.func.count()).select_from(setbacks)))

    def unsettled_hosts(self) -> list[str]:
        query = sa.select(setbacks.c.host).where(_IS_UNSETTLED).distinct()
        return self._sql.column(query.order_by(setbacks.c.host))

    def unsettled(self, host: str) -> list[Setback]:
        return list(map(Setback._make, self._sql.rows(_UNSETTLED, {"name": host})))

    def is_in_doubt(self, host: str) -> bool:
        """Whether a page of it would be hidden or replaced, if the site were known to answer."""
        return bool(self._sql.rows(_IN_DOUBT, {"name": host}))

    def note_site_answers(self, host: str) -> None:
        self._sql.run(_SITE_ANSWERS, {"name": host})

    def healthy_pages(self, host: str, since: float) -> int:
        """How many have answered with their own text since then."""
        return int(self._sql.value(_HEALTHY_COUNT, {"name": host, "since": since}))

    def healthy_link(self, host: str, since: float) -> QueuedLink | None:
        rows = self._sql.rows(_HEALTHY_LINK, {"name": host, "since": since})
        return next(map(QueuedLink._make, rows), None)

    def unasked_pages(self, host: str) -> list[int]:
        """Those with a text that the present refresh has not come to."""
        return self._sql.column(_UNASKED, {"name": host})
