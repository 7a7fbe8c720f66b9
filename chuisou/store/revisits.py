"""Marking the links that a refresh is to fetch, each with the chance that it will bring news."""

from collections.abc import Iterable

import sqlalchemy as sa

from chuisou.reasons import Reason
from chuisou.store.frontier import Order, priority_by
from chuisou.store.records import JUDGED, WITH_TEXT, State, Status
from chuisou.store.schema import links, pages, texts, versions
from chuisou.store.session import Session, among

DAY = 86_400

# A page that is gone or missing is asked for in every round at first, and then now and then.
_RECENTLY_GONE, _LONG_PAUSE = 90 * DAY, 30 * DAY
_WEEK = 7 * DAY
_CHANGES_ASSUMED = 0.5  # In a week, until a page has a record of its own.
_NEWS_ON_A_HOME_PAGE = 16.0  # In a week. A list has less, the deeper it lies.
_DROPPED_WORTH = 0.2
_BARE_LISTS = (Reason.LINK_LIST, Reason.NO_TEXT)
_NOT_TO_ASK = (Reason.REMOVED, Reason.SITE_REMOVED, Reason.REDIRECT)

_ITS_PAGE = pages.c.url == links.c.url
_MARK = links.update().values(state=int(State.REVISIT))
_IS_MARKED = links.c.state == int(State.REVISIT)
_IS_WAITING = links.c.state == int(State.QUEUED)
_HAS_TEXT = sa.exists().where(_ITS_PAGE, among(pages.c.status, WITH_TEXT))


class Revisits:
    """The links in the state REVISIT. Their priorities are chances, from 0 to 1."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def hosts_with_goods(self) -> list[str]:
        """Those with a page that is on the topic, or was until it went."""
        is_wanted = among(pages.c.status, (Status.KEPT, Status.DUPLICATE, Status.GONE))
        return self._sql.column(sa.select(pages.c.host).where(is_wanted).distinct())

    def hosts(self) -> list[str]:
        return self._sql.column(sa.select(links.c.host).distinct())

    def last_link(self) -> int:
        return int(self._sql.value(sa.select(sa.func.max(links.c.id))) or 0)

    def mark_pages(self, now: float) -> None:
        """Those with a text. Each is taken to go on changing at the rate that it has shown."""
        changes = sa.select(sa.func.count()).where(versions.c.page == pages.c.id).scalar_subquery()
        is_list = (links.c.depth == 0) | sa.exists().where(
            texts.c.page == pages.c.id, (texts.c.kind == "list") | (texts.c["items"] != b"")
        )
        rate = (changes + _CHANGES_ASSUMED) / (pages.c.last_checked - pages.c.first_seen + _WEEK)
        rate += sa.case((is_list, _NEWS_ON_A_HOME_PAGE / _WEEK), else_=0.0) / (
            1 + 3 * links.c.depth
        )
        expected = rate * (sa.func.abs(now - pages.c.last_checked) + DAY)
        worth = sa.case((is_list | (pages.c.status == Status.KEPT), 1.0), else_=_DROPPED_WORTH)
        is_due = (pages.c.last_changed > now - _RECENTLY_GONE) | _is_long_unasked(now)
        is_wanted = among(pages.c.status, JUDGED) | ((pages.c.status == Status.GONE) & is_due)
        chance = worth * expected / (expected + 1)
        self._sql.run(_MARK.where(_ITS_PAGE, is_wanted).values(priority=chance))

    def mark_link_lists(self, hosts: Iterable[str]) -> None:
        """Sitemaps, feeds, and any other page that has led to links with no text of its own."""
        parents = sa.select(links.alias().c.parent)
        leads_on = among(pages.c.reason, _BARE_LISTS) | (links.c.depth == 0)
        self._mark_textless(hosts, leads_on | links.c.id.in_(parents), 1.0)

    def mark_failures(self, hosts: Iterable[str], now: float) -> None:
        """Links that have never given a text, but may yet."""
        is_missing = (pages.c.status == Status.FAILED) & _is_long_unasked(now)
        self._mark_textless(hosts, _IS_WAITING | is_missing, links.c.score / 2)

    def mark_unfetched(self, hosts: Iterable[str], after: int) -> None:
        """The links that were found later than this one. A redirect's source speaks for itself."""
        is_new = _IS_WAITING & (links.c.id > after) & (links.c.redirects == 0)
        marking = _MARK.where(is_new, among(links.c.host, hosts))
        self._sql.run(marking.values(priority=links.c.score))

    def mark(self, link: int, priority: float) -> None:
        self._sql.run(_MARK.where(links.c.id == link).values(priority=priority))

    def requeue_unread(self, order: Order) -> None:
        """Marked links that have no text wait for a crawl again, in its order."""
        values = {"state": int(State.QUEUED), "priority": priority_by(order)}
        self._sql.run(links.update().where(_IS_MARKED, ~_HAS_TEXT).values(**values))

    def unmark(self) -> None:
        self._sql.run(links.update().where(_IS_MARKED).values(state=int(State.DONE)))

    def _mark_textless(
        self, hosts: Iterable[str], which: sa.ColumnElement[bool], priority: object
    ) -> None:
        is_askable = ~among(pages.c.status, WITH_TEXT) & ~among(pages.c.reason, _NOT_TO_ASK)
        marking = _MARK.where(_ITS_PAGE, is_askable, among(links.c.host, hosts), which)
        self._sql.run(marking.values(priority=priority))


def _is_long_unasked(now: float) -> sa.ColumnElement[bool]:
    return pages.c.last_checked < now - _LONG_PAUSE
