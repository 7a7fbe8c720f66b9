"""Every link that has been seen, and whether it is still to be fetched.

A link stays queued until its page commits, so a killed crawl has nothing to recover.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import sqlalchemy as sa

from chuisou.store.records import JUDGED, QueuedLink, State
from chuisou.store.schema import links, pages, setbacks
from chuisou.store.session import LIMIT, Session, among

Order = Literal["score", "parent_cosine", "depth"]

_SELECT = sa.select(*(links.c[name] for name in QueuedLink._fields))
# The index gives equals oldest first. Asked for that order, PostgreSQL would read them all.
_BEST = (
    _SELECT.where(*(links.c[name] == sa.bindparam(name) for name in ("state", "host", "pattern")))
    .order_by(links.c.priority.desc())
    .limit(LIMIT)
)
_KNOWN = sa.select(
    links.c.url, links.c.id, links.c.state, links.c.priority, links.c.pattern, links.c.depth
).where(among(links.c.url, "urls"))
_BY_URL = _SELECT.where(links.c.url == sa.bindparam("url"))
_BY_ID = _SELECT.where(links.c.id == sa.bindparam("id"))
_INSERT = links.insert().inline()
_UPDATE = links.update().where(links.c.id == sa.bindparam("link"))
_PROMOTE = _UPDATE.values(
    state=sa.case((links.c.state == int(State.HELD), int(State.QUEUED)), else_=links.c.state)
)
_RANKING = ("priority", "score", "parent_cosine", "depth", "idle")


class Known(NamedTuple):
    id: int
    state: int
    priority: float
    pattern: str
    depth: int


class PatternSummary(NamedTuple):
    host: str
    pattern: str
    fetched: int
    expected: float
    reward: float
    best_priority: float | None
    """None if nothing waits."""


def priority_by(order: Order) -> sa.ColumnElement[float]:
    return -links.c.depth if order == "depth" else links.c[order]


def _of_host(host: str) -> sa.ColumnElement[bool]:
    """The index starts with the state."""
    return among(links.c.state, map(int, State)) & (links.c.host == host)


class Frontier:
    """Links by host and URL pattern, each queue in order of priority."""

    def __init__(self, session: Session) -> None:
        self._sql = session
        self._changed: set[int] = set()  # By deferred writes, so the memo is wrong about them.

    def expect(self, urls: Sequence[str]) -> None:
        """Read at once what `known` will be asked bit by bit."""
        self._sql.memo(links).update(dict.fromkeys(urls) | self.known(urls))

    def known(self, urls: Sequence[str]) -> dict[str, Known]:
        memo, found, unread = self._sql.memo(links), {}, []
        for url in urls:
            if url not in memo or ((link := memo[url]) and link.id in self._changed):
                unread.append(url)
            elif link:
                found[url] = link
        rows = self._sql.rows(_KNOWN, {"urls": unread}) if unread else ()
        return found | {row[0]: Known._make(row[1:]) for row in rows}

    def add(self, new: Iterable[QueuedLink], state: State) -> None:
        fields = QueuedLink._fields[:-1]  # The database gives the id.
        for link in new:
            self._sql.memo(links).pop(link.url, None)
            self._sql.defer(_INSERT, dict(zip(fields, link, strict=False), state=int(state)))

    def promote(self, better: Iterable[QueuedLink]) -> None:
        """Rank links by a better way to them. One that was held as too deep waits again."""
        for link in better:
            self._changed.add(link.id)
            ranking = {name: getattr(link, name) for name in _RANKING}
            self._sql.defer(_PROMOTE, ranking | {"link": link.id})

    def make_seed(self, seed: QueuedLink) -> None:
        self.promote([seed])
        self._sql.run(_UPDATE, {"link": seed.id, "parent": None, "anchor": ""})

    def revisit_as_target(self, link: QueuedLink) -> None:
        """A known link has turned out to be where its new parent redirects to."""
        values = {"parent": link.parent, "redirects": link.redirects, "state": int(State.REVISIT)}
        self._sql.run(_UPDATE, {"link": link.id, **values})

    def best(self, state: State, host: str, pattern: str, limit: int) -> list[QueuedLink]:
        return self._links(_BEST, state=int(state), host=host, pattern=pattern, limit=limit)

    def set_state(self, link: int, state: State, reward: float | None = None) -> None:
        """Without a reward, any earlier one stands."""
        values = {} if reward is None else {"reward": reward}
        self._changed.add(link)
        # For any other state, it matters whether a promotion comes before or after.
        write = self._sql.defer if state is State.DONE else self._sql.run
        write(_UPDATE, {"link": link, "state": int(state), **values})

    def set_priority(self, link: int, priority: float) -> None:
        self._sql.run(_UPDATE, {"link": link, "priority": priority})

    def requeue_held(self) -> None:
        self._move(links.c.state == int(State.HELD), State.QUEUED)

    def requeue_hosts(self, hosts: Iterable[str]) -> None:
        self._move(among(links.c.host, hosts), State.QUEUED)

    def requeue_barred(self, hosts: Sequence[str], reasons: Sequence[str]) -> None:
        """The hosts' pages that were refused for these reasons, or redirected to one that was."""
        barrier = pages.alias()
        barriers = sa.select(barrier.c.url).where(among(barrier.c.reason, reasons))
        is_barred = among(pages.c.reason, reasons) | pages.c.redirects_to.in_(barriers)
        barred = sa.select(pages.c.url).where(among(pages.c.host, hosts), is_barred)
        self._move(links.c.url.in_(barred), State.QUEUED)

    def forget_anchors(self, urls: Sequence[str]) -> None:
        """Of the links that were found on these pages, whose text they are."""
        holder = links.alias()
        holders = sa.select(holder.c.id).where(among(holder.c.url, urls))
        self._sql.run(links.update().where(links.c.parent.in_(holders)).values(anchor=""))

    def reorder(self, order: Order) -> None:
        self._sql.run(links.update().values(priority=priority_by(order)))

    def count(self, *states: State) -> int:
        query = sa.select(sa.func.count()).where(among(links.c.state, map(int, states)))
        return int(self._sql.value(query))

    def waiting_hosts(self, state: State, hosts: Sequence[str] | None) -> dict[str, float]:
        """Each with the priority of its best link."""
        query = sa.select(links.c.host, sa.func.max(links.c.priority)).group_by(links.c.host)
        query = query if hosts is None else query.where(among(links.c.host, hosts))
        return dict(self._sql.rows(query.where(links.c.state == int(state))))

    def queues(self, state: State, hosts: Sequence[str] | None = None) -> Iterator[PatternSummary]:
        query = sa.select(
            links.c.host,
            links.c.pattern,
            sa.func.count(links.c.reward),
            sa.func.sum(sa.case((links.c.reward.is_(None), 0), else_=links.c.score)),
            sa.func.coalesce(sa.func.sum(links.c.reward), 0),
            sa.func.max(sa.case((links.c.state == int(state), links.c.priority))),
        ).group_by(links.c.host, links.c.pattern)
        if hosts is not None:  # The index starts with the state.
            query = query.where(among(links.c.state, map(int, State)), among(links.c.host, hosts))
        return map(PatternSummary._make, self._sql.rows(query.order_by(sa.func.min(links.c.id))))

    def outcomes(self, limit: int) -> list[tuple[str, float]]:
        """The anchor text and reward of the latest links that were followed."""
        query = sa.select(links.c.anchor, links.c.reward).where(links.c.reward.is_not(None))
        return self._sql.rows(query.order_by(links.c.id.desc()).limit(limit))

    def starting_points(self) -> list[QueuedLink]:
        """The seeds, and the addresses that they redirect to."""
        return self._links(_SELECT.where(links.c.depth == 0).order_by(links.c.id))

    def last_answered(self, host: str) -> QueuedLink | None:
        """The link to the host's page that has most recently given its text."""
        is_sound = among(pages.c.status, JUDGED) & ~sa.exists().where(setbacks.c.page == pages.c.id)
        query = _SELECT.join(pages, pages.c.url == links.c.url).where(_of_host(host), is_sound)
        return next(iter(self._links(query.order_by(pages.c.last_checked.desc()).limit(1))), None)

    def trail(self, url: str, limit: int) -> list[QueuedLink]:
        """The link to a page, the link to the page that held it, and so on back to a seed."""
        trail = self._links(_BY_URL, url=url)
        while 0 < len(trail) < limit and (parent := self._links(_BY_ID, id=trail[-1].parent)):
            trail += parent
        return trail

    def _links(self, query: sa.ClauseElement, **values: object) -> list[QueuedLink]:
        return list(map(QueuedLink._make, self._sql.rows(query, values)))

    def _move(self, which: sa.ColumnElement[bool], state: State) -> None:
        self._sql.run(links.update().where(which).values(state=int(state)))
