"""Counts over the whole store."""

from typing import NamedTuple

import sqlalchemy as sa

from chuisou.store.records import Status
from chuisou.store.schema import links, pages

_KEPT = sa.func.count(sa.case((pages.c.status == Status.KEPT, 1)))


class ReasonCount(NamedTuple):
    status: Status
    reason: str
    pages: int
    example: str


class HostCount(NamedTuple):
    host: str
    pages: int
    kept: int
    entry: str
    """The first of its pages to be fetched."""


class Hub(NamedTuple):
    url: str
    kept: int
    """How many kept pages were first found through it."""


class Statistics:
    def __init__(self, connection: sa.Connection) -> None:
        self._execute = connection.execute

    def reasons(self) -> list[ReasonCount]:
        count = sa.func.count()
        query = sa.select(pages.c.status, pages.c.reason, count, sa.func.min(pages.c.url))
        rows = self._execute(query.group_by(pages.c.status, pages.c.reason).order_by(count.desc()))
        found = [ReasonCount(Status(status), reason, n, url) for status, reason, n, url in rows]
        return sorted(found, key=lambda row: list(Status).index(row.status))

    def hosts(self) -> list[HostCount]:
        """The most fruitful first. Files have the host ""."""
        counts = sa.select(
            sa.func.count().label("pages"),
            _KEPT.label("kept"),
            sa.func.min(pages.c.id).label("first"),
        )
        hosts = counts.group_by(pages.c.host).subquery()
        query = sa.select(pages.c.host, hosts.c.pages, hosts.c.kept, pages.c.url).join(
            hosts, hosts.c.first == pages.c.id
        )
        return list(
            map(HostCount._make, self._execute(query.order_by(hosts.c.kept.desc(), pages.c.host)))
        )

    def hubs(self, limit: int) -> list[Hub]:
        hub = links.alias()
        query = (
            sa.select(hub.c.url, sa.func.count())
            .join_from(hub, links, links.c.parent == hub.c.id)
            .join(pages, pages.c.url == links.c.url)
            .where(pages.c.status == Status.KEPT, links.c.redirects == 0)
            .group_by(hub.c.url)
            .order_by(sa.func.count().desc(), hub.c.url)
        )
        return list(map(Hub._make, self._execute(query.limit(limit))))
