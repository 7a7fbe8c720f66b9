"""What crawls have learned of which pages need a browser, and the pages that wait for one."""

from collections.abc import Sequence

import sqlalchemy as sa

from chuisou.extract.response import RENDERED
from chuisou.reasons import Reason
from chuisou.store.archive import CURRENT
from chuisou.store.records import JUDGED, State
from chuisou.store.schema import host_gaps, links, pages, responses, unrendered
from chuisou.store.session import Session, among

_OF_HOST = host_gaps.c.host == sa.bindparam("name")
_GAPS = sa.select(host_gaps.c.data).where(_OF_HOST)
_FORGET_GAPS, _ADD_GAPS = host_gaps.delete().where(_OF_HOST), host_gaps.insert()
_FORGET_LINK = unrendered.delete().where(unrendered.c.link == sa.bindparam("key"))
_ADD_LINK = unrendered.insert()


class Renderings:
    """A record for each host, and a mark on each link whose page was read without a browser."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def gaps(self, host: str) -> bytes | None:
        data = self._sql.value(_GAPS, {"name": host})
        return data and bytes(data)

    def set_gaps(self, host: str, data: bytes) -> None:
        self._sql.run(_FORGET_GAPS, {"name": host})
        self._sql.run(_ADD_GAPS, {"host": host, "data": data})

    def note_unrendered(self, link: int) -> None:
        self._sql.run(_FORGET_LINK, {"key": link})
        self._sql.run(_ADD_LINK, {"link": link})

    def take_up(self, seeds: Sequence[str]) -> None:
        """Queue the marked links, and the pages that were skipped as needing JavaScript.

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
        has_text = sa.exists().where(pages.c.url == links.c.url, among(pages.c.status, JUDGED))
        is_marked = links.c.id.in_(sa.select(unrendered.c.link))
        for which in (links.c.url.in_(skipped), is_marked & has_text):
            self._sql.run(links.update().where(which).values(state=int(State.QUEUED)))
        self._sql.run(unrendered.delete())
