"""Which pages make up a site, and which lines of its template other sites have too."""

from collections.abc import Iterable

import sqlalchemy as sa

from chuisou.store.records import Status
from chuisou.store.schema import pages, template_lines
from chuisou.store.session import Session, among

_SITE = sa.bindparam("name", type_=sa.Text)
_other = template_lines.alias()
_PAGES = sa.select(pages.c.id).where(pages.c.site == _SITE, among(pages.c.status, "statuses"))
_LINES = sa.select(template_lines.c.line).where(template_lines.c.site == _SITE)
_FOREIGN = _LINES.where(
    sa.exists().where(_other.c.line == template_lines.c.line, _other.c.site != _SITE)
)
_SITES_WITH = (
    sa.select(sa.func.min(template_lines.c.site))
    .where(among(template_lines.c.line, "lines"), template_lines.c.site != _SITE)
    .group_by(template_lines.c.line)
    .having(sa.func.count() == 1)
)


class OwnTexts:
    """A line is foreign to a site if another site's template has it too."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def sites_changed(self, revision: int) -> list[str]:
        query = sa.select(pages.c.site).where(pages.c.revision > revision, pages.c.site != "")
        return list(set(self._sql.column(query)))

    def pages_of(self, site: str, statuses: Iterable[Status]) -> list[int]:
        return sorted(self._sql.column(_PAGES, {"name": site, "statuses": list(statuses)}))

    def set_template(self, site: str, lines: Iterable[int]) -> list[str]:
        """Returns the other sites for which a line thereby becomes foreign, or stops being so."""
        before, after = set(self._sql.column(_LINES, {"name": site})), set(lines)
        if before == after:
            return []
        self._sql.run(template_lines.delete().where(template_lines.c.site == site))
        self._sql.run_each(template_lines.insert(), [{"site": site, "line": it} for it in after])
        return self._sql.column(_SITES_WITH, {"name": site, "lines": list(before ^ after)})

    def foreign_lines(self, site: str) -> set[int]:
        return set(self._sql.column(_FOREIGN, {"name": site}))
