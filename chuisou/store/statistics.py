"""Counts over the whole store."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

import sqlalchemy as sa

from chuisou.reasons import UNREQUESTED
from chuisou.store.archive import CURRENT
from chuisou.store.records import WITH_TEXT, Status
from chuisou.store.schema import links, pages, responses
from chuisou.store.session import Session, among

_KEPT = sa.func.count(sa.case((pages.c.status == Status.KEPT, 1)))
_WAS_FETCHED = among(pages.c.status, WITH_TEXT) | ~among(pages.c.reason, UNREQUESTED)
_DEPENDS_ON_R = among(pages.c.status, (Status.KEPT, Status.OFF_TOPIC))


@dataclass(frozen=True, slots=True)
class ReasonCount:
    """The pages that have one verdict for one reason."""

    status: Status
    """The verdict."""
    reason: str
    """A fixed English phrase or an HTTP status. Empty for most kept pages."""
    pages: int
    """How many there are."""
    example: str
    """The address of one."""


@dataclass(frozen=True, slots=True)
class HostCount:
    """The pages of one host."""

    host: str
    """With any port. Empty for files."""
    pages: int
    """How many have a verdict."""
    fetched: int
    """The same, less those that could not be requested."""
    kept: int
    """How many are kept."""
    entry: str
    """The first of its pages to be fetched."""

    @property
    def harvest_rate(self) -> float:
        return self.kept / max(self.fetched, 1)


@dataclass(frozen=True, slots=True)
class Hub:
    """A page whose links led to kept ones."""

    url: str
    """Its address."""
    kept: int
    """How many kept pages were first found through it."""


@dataclass(frozen=True, slots=True)
class Bucket:
    """Pages that were first fetched one after another."""

    ended: float
    """When the last was, in seconds since 1970."""
    pages: int
    """How many there are."""
    kept: int
    """How many of them are kept."""


class Statistics:
    """Each count reads the store afresh."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def reasons(self) -> list[ReasonCount]:
        count = sa.func.count()
        query = sa.select(pages.c.status, pages.c.reason, count, sa.func.min(pages.c.url))
        rows = self._sql.rows(query.group_by(pages.c.status, pages.c.reason).order_by(count.desc()))
        found = [ReasonCount(Status(status), reason, n, url) for status, reason, n, url in rows]
        return sorted(found, key=lambda row: list(Status).index(row.status))

    def fetched(self) -> int:
        """The pages, less those that were never requested."""
        return int(self._sql.value(sa.select(sa.func.count()).where(_WAS_FETCHED)))

    def unarchived(self) -> int:
        """Pages with a text that came before the archive did."""
        is_archived = sa.exists().where(responses.c.page == pages.c.id, responses.c.slot == CURRENT)
        query = sa.select(sa.func.count()).where(among(pages.c.status, WITH_TEXT), ~is_archived)
        return int(self._sql.value(query))

    def hosts(self) -> list[HostCount]:
        """The most fruitful first. Files have the host ""."""
        counts = sa.select(
            sa.func.count().label("pages"),
            sa.func.count(sa.case((_WAS_FETCHED, 1))).label("fetched"),
            _KEPT.label("kept"),
            sa.func.min(pages.c.id).label("first"),
        )
        hosts = counts.group_by(pages.c.host).subquery()
        query = sa.select(
            pages.c.host, hosts.c.pages, hosts.c.fetched, hosts.c.kept, pages.c.url
        ).join(hosts, hosts.c.first == pages.c.id)
        return list(
            starmap(HostCount, self._sql.rows(query.order_by(hosts.c.kept.desc(), pages.c.host)))
        )

    def hubs(self, limit: int) -> list[Hub]:
        """The parent of a redirect's target is the redirect, so those are followed back."""
        steps = (
            sa.select(links.c.parent, sa.cast(links.c.redirects, sa.Integer).label("redirects"))
            .join(pages, pages.c.url == links.c.url)
            .where(pages.c.status == Status.KEPT)
            .cte(recursive=True)
        )
        steps = steps.union_all(
            sa.select(links.c.parent, steps.c.redirects - 1)
            .join_from(steps, links, links.c.id == steps.c.parent)
            .where(steps.c.redirects > 0)
        )
        query = (
            sa.select(links.c.url, sa.func.count())
            .join_from(steps, links, links.c.id == steps.c.parent)
            .where(steps.c.redirects == 0)
            .group_by(links.c.url)
            .order_by(sa.func.count().desc(), links.c.url)
        )
        return list(starmap(Hub, self._sql.rows(query.limit(limit))))

    def harvest(self, buckets: int) -> list[Bucket]:
        """The fetched pages in order of first fetch, in at most this many buckets."""
        size = int(self._sql.value(sa.select(sa.func.max(pages.c.id))) or 0) // buckets + 1
        query = sa.select(sa.func.max(pages.c.first_seen), sa.func.count(), _KEPT).where(
            _WAS_FETCHED
        )
        query = query.group_by((pages.c.id - 1) // size).order_by(sa.func.min(pages.c.id))
        return list(starmap(Bucket, self._sql.rows(query)))

    def reaching(self, cosines: Sequence[float], hosts: Sequence[str] | None = None) -> list[int]:
        """How many pages, copies aside, reach each cosine. Of all hosts, unless some are named."""
        counts = (sa.func.count(sa.case((pages.c.cosine >= each, 1))) for each in cosines)
        query = sa.select(*counts).where(_DEPENDS_ON_R)
        (row,) = self._sql.rows(query if hosts is None else query.where(among(pages.c.host, hosts)))
        return list(row)

    def latest_copies(self, limit: int) -> list[int]:
        query = sa.select(pages.c.id).where(pages.c.status == Status.DUPLICATE)
        return self._sql.column(query.order_by(pages.c.id.desc()).limit(limit))

    def beside(self, threshold: float, limit: int) -> tuple[list[int], list[int]]:
        """The ids of the pages just below a cosine, and of those just above. Nearest first."""
        query = sa.select(pages.c.id).where(_DEPENDS_ON_R).limit(limit)
        below = query.where(pages.c.cosine < threshold).order_by(pages.c.cosine.desc(), pages.c.id)
        above = query.where(pages.c.cosine >= threshold).order_by(pages.c.cosine, pages.c.id)
        return self._sql.column(below), self._sql.column(above)
