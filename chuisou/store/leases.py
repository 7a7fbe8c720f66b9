"""Which worker has which host, when several share a PostgreSQL store. Times are the server's."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from chuisou.store.schema import hosts, workers
from chuisou.store.session import LIMIT, Session, among

_NOW = sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)
_ME = sa.bindparam("me", type_=sa.Text)
_WAIT = sa.bindparam("wait", type_=sa.Double)
_LATER = _NOW + sa.bindparam("seconds", type_=sa.Double)

_new_host = insert(hosts).values(free_at=0).inline()
_ANNOUNCE = _new_host.on_conflict_do_update(
    index_elements=[hosts.c.name],
    set_={"waiting": sa.func.greatest(hosts.c.waiting, _new_host.excluded.waiting)},
)
_SIGN_IN = insert(workers).values(name=_ME, alive_until=_LATER).inline()
_SIGN_IN = _SIGN_IN.on_conflict_do_update(
    index_elements=[workers.c.name], set_={"alive_until": _SIGN_IN.excluded.alive_until}
)
_MINE = hosts.update().where(hosts.c.worker == _ME)
_RENEW = _MINE.values(free_at=_LATER + hosts.c.delay).returning(hosts.c.name)
_ONE = _MINE.where(hosts.c.name == sa.bindparam("host"))
_SLOW_DOWN = _ONE.values(delay=_WAIT, free_at=_LATER + _WAIT)
_RELEASE = _ONE.values(worker=None, free_at=_LATER)
_FREE = sa.select(hosts.c.name).where(hosts.c.free_at <= _NOW).limit(LIMIT)
# Asked as one question, it would read past every host that is finished.
_ORPHANS = _FREE.where(hosts.c.worker.is_not(None), hosts.c.waiting.is_(None))
_BEST = _FREE.where(hosts.c.waiting.is_not(None)).order_by(hosts.c.waiting.desc())
_TO_CLAIM = sa.union_all(_ORPHANS.order_by(hosts.c.worker), _BEST).limit(LIMIT)
_CLAIM = (
    hosts.update()
    .where(among(hosts.c.name, "names"))
    .values(worker=_ME, waiting=None, delay=_WAIT, free_at=_LATER + _WAIT)
)
_WORKERS = sa.select(sa.func.count()).where(workers.c.alive_until > _NOW)
_HAS_WORK = hosts.c.waiting.is_not(None) | hosts.c.worker.is_not(None)
_BUSY = sa.select(hosts.c.name).where(_HAS_WORK).limit(LIMIT)
_BUSY_HOSTS = sa.select(sa.func.count()).select_from(_BUSY.subquery())


class Leases:
    """A host has at most one living worker."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def announce(self, priorities: Mapping[str, float]) -> None:
        """These hosts have links waiting, the best at this priority."""
        rows = [{"name": name, "waiting": best, "delay": 0.0} for name, best in priorities.items()]
        self._sql.defer(_ANNOUNCE, *rows)

    def renew(self, me: str, seconds: float) -> list[str]:
        """The hosts that are still this worker's."""
        self._sql.run(_SIGN_IN, {"me": me, "seconds": seconds})
        return self._sql.column(_RENEW, {"me": me, "seconds": seconds})

    def claim(self, me: str, limit: int, seconds: float, delay: float) -> list[str]:
        """The best free hosts that have links waiting, and those of dead workers."""
        if names := self._sql.column(_TO_CLAIM, {"limit": limit}):
            self._sql.run(_CLAIM, {"me": me, "names": names, "seconds": seconds, "wait": delay})
        return names

    def slow_down(self, me: str, host: str, seconds: float, wait: float) -> None:
        """Should this worker die, the next waits this much longer than the lease."""
        self._sql.run(_SLOW_DOWN, {"me": me, "host": host, "seconds": seconds, "wait": wait})

    def release(self, me: str, waits: Mapping[str, float]) -> None:
        """Nobody takes each host before its wait is over."""
        rows = [{"me": me, "host": name, "seconds": wait} for name, wait in waits.items()]
        self._sql.run_each(_RELEASE, rows)

    def sign_out(self, me: str) -> None:
        gone = (workers.c.name == me) | (workers.c.alive_until <= _NOW)
        self._sql.run(workers.delete().where(gone))

    def workers(self) -> int:
        return int(self._sql.value(_WORKERS))

    def busy_hosts(self, limit: int) -> int:
        """How many are leased or have links waiting, counting no further than the limit."""
        return int(self._sql.value(_BUSY_HOSTS, {"limit": limit}))
