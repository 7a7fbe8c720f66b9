"""Every link that has been seen, and whether it is still to be fetched.

A link stays queued until its page commits, so a killed crawl has nothing to recover.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import sqlalchemy as sa

from chuisou.store.chunks import chunks
from chuisou.store.records import JUDGED, QueuedLink, State
from chuisou.store.schema import links, pages

Order = Literal["promise", "parent_cosine", "depth"]

_SELECT = sa.select(*(links.c[name] for name in QueuedLink._fields))
_BEST = (
    _SELECT.where(*(links.c[name] == sa.bindparam(name) for name in ("state", "host", "pattern")))
    .order_by(links.c.priority.desc(), links.c.id)
    .limit(sa.bindparam("limit"))
)
_KNOWN = sa.select(
    links.c.url, links.c.id, links.c.state, links.c.priority, links.c.pattern, links.c.depth
).where(links.c.url.in_(sa.bindparam("urls", expanding=True)))
_INSERT = links.insert()
_UPDATE = links.update().where(links.c.id == sa.bindparam("link"))
_PROMOTE = _UPDATE.values(
    state=sa.case((links.c.state == int(State.HELD), int(State.QUEUED)), else_=links.c.state)
)
_RANKING = ("priority", "promise", "parent_cosine", "depth", "idle")


class Known(NamedTuple):
    id: int
    state: int
    priority: float
    pattern: str
    depth: int


class LaneSummary(NamedTuple):
    host: str
    pattern: str
    fetched: int
    expected: float
    reward: float
    best_priority: float | None
    """None if nothing waits."""


class Frontier:
    def __init__(self, connection: sa.Connection) -> None:
        self._execute = connection.execute

    def known(self, urls: Sequence[str]) -> dict[str, Known]:
        rows = (row for batch in chunks(urls) for row in self._execute(_KNOWN, {"urls": batch}))
        return {row[0]: Known._make(row[1:]) for row in rows}

    def add(self, new: Iterable[QueuedLink], state: State) -> None:
        fields = QueuedLink._fields[:-1]  # The database gives the id.
        if rows := [dict(zip(fields, link, strict=False), state=state) for link in new]:
            self._execute(_INSERT, rows)

    def promote(self, better: Iterable[QueuedLink]) -> None:
        """Rank links by a better way to them. One that was held as too deep waits again."""
        rows = [
            {name: getattr(link, name) for name in _RANKING} | {"link": link.id} for link in better
        ]
        if rows:
            self._execute(_PROMOTE, rows)

    def make_seed(self, seed: QueuedLink) -> None:
        self.promote([seed])
        self._execute(_UPDATE, {"link": seed.id, "parent": None, "anchor": ""})

    def best(self, state: State, host: str, pattern: str, limit: int) -> list[QueuedLink]:
        values = {"state": state, "host": host, "pattern": pattern, "limit": limit}
        return list(map(QueuedLink._make, self._execute(_BEST, values)))

    def set_state(self, link: int, state: State, reward: float | None = None) -> None:
        """Without a reward, any earlier one stands."""
        values = {} if reward is None else {"reward": reward}
        self._execute(_UPDATE, {"link": link, "state": state, **values})

    def requeue_held(self) -> None:
        self._execute(links.update().where(links.c.state == State.HELD).values(state=State.QUEUED))

    def requeue_hosts(self, hosts: Iterable[str]) -> None:
        self._execute(links.update().where(links.c.host.in_(hosts)).values(state=State.QUEUED))

    def requeue_barred(self, hosts: Sequence[str], reasons: Sequence[str]) -> None:
        """The hosts' pages that were refused for these reasons, or redirected to one that was."""
        barrier = pages.alias()
        barriers = sa.select("to " + barrier.c.url).where(barrier.c.reason.in_(reasons))
        is_barred = pages.c.reason.in_(reasons) | pages.c.detail.in_(barriers)
        barred = sa.select(pages.c.url).where(pages.c.host.in_(hosts), is_barred)
        self._execute(links.update().where(links.c.url.in_(barred)).values(state=State.QUEUED))

    def start_revisit(self) -> None:
        """Mark every page with a text to be fetched again, unless a revisit is under way."""
        if not self.count(State.REVISIT):
            read = sa.select(pages.c.url).where(pages.c.status.in_(JUDGED))
            self._execute(links.update().where(links.c.url.in_(read)).values(state=State.REVISIT))

    def end_revisit(self) -> None:
        self._execute(links.update().where(links.c.state == State.REVISIT).values(state=State.DONE))

    def reorder(self, order: Order) -> None:
        priority = -links.c.depth if order == "depth" else links.c[order]
        self._execute(links.update().values(priority=priority))

    def count(self, *states: State) -> int:
        query = sa.select(sa.func.count()).where(links.c.state.in_(states))
        return int(self._execute(query).scalar_one())

    def lanes(self, state: State) -> Iterator[LaneSummary]:
        query = sa.select(
            links.c.host,
            links.c.pattern,
            sa.func.count(links.c.reward),
            sa.func.sum(sa.case((links.c.reward.is_(None), 0), else_=links.c.promise)),
            sa.func.coalesce(sa.func.sum(links.c.reward), 0),
            sa.func.max(sa.case((links.c.state == state, links.c.priority))),
        ).group_by(links.c.host, links.c.pattern)
        return map(LaneSummary._make, self._execute(query.order_by(sa.func.min(links.c.id))))

    def outcomes(self, limit: int) -> list[tuple[str, float]]:
        """The anchor text and reward of the latest links that were followed."""
        query = sa.select(links.c.anchor, links.c.reward).where(links.c.reward.is_not(None))
        rows = self._execute(query.order_by(links.c.id.desc()).limit(limit))
        return [(anchor, reward) for anchor, reward in rows]

    def starting_points(self) -> list[QueuedLink]:
        """The seeds, and the addresses that they redirect to."""
        query = _SELECT.where(links.c.depth == 0).order_by(links.c.id)
        return list(map(QueuedLink._make, self._execute(query)))

    def trail(self, url: str, limit: int) -> list[QueuedLink]:
        """The link to a page, the link to the page that held it, and so on back to a seed."""
        trail: list[QueuedLink] = []
        row = self._execute(_SELECT.where(links.c.url == url)).first()
        while row is not None and len(trail) < limit:
            trail.append(QueuedLink._make(row))
            row = self._execute(_SELECT.where(links.c.id == row.parent)).first()
        return trail
