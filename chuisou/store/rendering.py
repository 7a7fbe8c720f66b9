"""What crawls have learned of which pages need a browser, and the pages that wait for one."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from chuisou.extract.response import RENDERED
from chuisou.reasons import Reason
from chuisou.store.archive import CURRENT
from chuisou.store.records import JUDGED, QueuedLink, State
from chuisou.store.schema import host_gaps, links, pages, responses, unrendered
from chuisou.store.session import Session, among

_OF_HOST = host_gaps.c.host == sa.bindparam("name")
_GAPS = sa.select(host_gaps.c.data).where(_OF_HOST)
_FORGET_GAPS, _ADD_GAPS = host_gaps.delete().where(_OF_HOST), host_gaps.insert()
_FORGET_LINK = unrendered.delete().where(unrendered.c.link == sa.bindparam("key"))
_ADD_LINK = unrendered.insert()
_IS_READ = sa.exists().where(  # And so neither gone nor removed.
    pages.c.url == links.c.url,
    among(pages.c.status, JUDGED)
    | among(pages.c.reason, (Reason.NO_TEXT, Reason.NEEDS_JAVASCRIPT, Reason.NEEDS_LOGIN)),
)


class Renderings:
    """A record for each host, and the gaps of each page that was read without a browser."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def gaps(self, host: str) -> bytes | None:
        data = self._sql.value(_GAPS, {"name": host})
        return data and bytes(data)

    def set_gaps(self, host: str, data: bytes) -> None:
        self._sql.run(_FORGET_GAPS, {"name": host})
        self._sql.run(_ADD_GAPS, {"host": host, "data": data})

    def note_unrendered(self, link: QueuedLink, gaps: Iterable[str], *, is_due: bool) -> None:
        self.forget_unrendered(link.id)
        row = {"link": link.id, "host": link.host, "gaps": _lines(gaps), "is_due": int(is_due)}
        self._sql.run(_ADD_LINK, row)

    def forget_unrendered(self, link: int) -> None:
        self._sql.run(_FORGET_LINK, {"key": link})

    def take_unrendered(self, host: str, gaps: Iterable[str], limit: int) -> list[QueuedLink]:
        """Fetched links whose pages have one of these gaps. Each is given only once."""
        has_gap = (unrendered.c.gaps.contains(_lines([gap]), autoescape=True) for gap in gaps)
        query = (
            sa.select(*(links.c[name] for name in QueuedLink._fields))
            .join_from(unrendered, links, links.c.id == unrendered.c.link)
            .where(unrendered.c.host == host, sa.or_(*has_gap))
            .where(links.c.state == int(State.DONE), _IS_READ)
        )
        taken = list(map(QueuedLink._make, self._sql.rows(query.limit(limit))))
        for link in taken:
            self.forget_unrendered(link.id)
        return taken

    def forget_hosts(self, hosts: Sequence[str]) -> None:
        for table in (host_gaps, unrendered):
            self._sql.run(table.delete().where(among(table.c.host, hosts)))

    def take_up(self, seeds: Sequence[str]) -> None:
        """Queue the links that are due, and the pages that were skipped as needing JavaScript.

        One that stayed empty in a browser gets another try only if it is named as a seed.
        """
        was_rendered = sa.exists().where(
            responses.c.page == pages.c.id,
            responses.c.slot == CURRENT,
            responses.c.headers.contains(f"{RENDERED}:"),
        )
        skipped = sa.select(pages.c.url).where(
            pages.c.reason == Reason.NEEDS_JAVASCRIPT.value,
            ~was_rendered | among(pages.c.url, seeds),
        )
        is_due = unrendered.c.is_due == 1
        is_marked = links.c.id.in_(sa.select(unrendered.c.link).where(is_due))
        for which in (links.c.url.in_(skipped), is_marked & _IS_READ):
            self._sql.run(links.update().where(which).values(state=int(State.QUEUED)))
        self._sql.run(unrendered.delete().where(is_due))


def _lines(gaps: Iterable[str]) -> str:
    return "\n".join(["", *gaps, ""])
