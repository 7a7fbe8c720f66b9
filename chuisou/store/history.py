"""The earlier texts of pages. A version's number is also its response's slot in the archive."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from chuisou.store.archive import CURRENT, Archive
from chuisou.store.records import Page
from chuisou.store.schema import versions
from chuisou.store.session import Session


class Version(NamedTuple):
    number: int
    since: float
    until: float
    """When it was first seen, and when another text was seen in its place."""
    title: str
    text: str


_OF_PAGE = versions.c.page == sa.bindparam("key")
_ONE = _OF_PAGE & (versions.c.number == sa.bindparam("which"))
_ALL = sa.select(*versions.c[Version._fields]).where(_OF_PAGE).order_by(versions.c.number)
_NUMBERS = _ALL.with_only_columns(versions.c.number)
_ENDS = _ALL.with_only_columns(versions.c.number, versions.c.until)
_STARTS = _ALL.with_only_columns(versions.c.number, versions.c.since)
_INSERT = versions.insert()
_UPDATE = versions.update().where(_ONE)
_DELETE = versions.delete().where(_ONE)


class History:
    """Keeps each version's text and response together: they come and go as one."""

    def __init__(self, session: Session, archive: Archive) -> None:
        self._sql = session
        self._archive = archive

    def of(self, page: int) -> list[Version]:
        """The oldest first."""
        return list(map(Version._make, self._sql.rows(_ALL, {"key": page})))

    def numbers(self, page: int) -> list[int]:
        return self._sql.column(_NUMBERS, {"key": page})

    def pages(self) -> list[int]:
        return self._sql.column(sa.select(versions.c.page).distinct())

    def push(self, page: Page, until: float) -> int:
        """Make a page's present text and response an earlier version. Returns its number."""
        last, since = max(self._sql.rows(_ENDS, {"key": page.id}), default=(0, page.first_seen))
        version = Version(number := last + 1, since, until, page.title, page.body.text)
        self._sql.run(_INSERT, {"page": page.id, **version._asdict()})
        self._archive.move(page.id, CURRENT, number)
        return int(number)

    def trim(self, page: int, most: int) -> None:
        numbers = self.numbers(page)
        self.delete(page, numbers[: max(len(numbers) - most, 0)])

    def merge(self, page: int, number: int) -> None:
        """This version proved to be the same as the text after it, which takes its place."""
        starts = dict[int, float](self._sql.rows(_STARTS, {"key": page}))
        if number in starts and (later := [each for each in starts if each > number]):
            self._sql.run(_UPDATE, {"key": page, "which": later[0], "since": starts[number]})
        self.delete(page, [number])

    def rewrite(self, page: int, number: int, title: str, text: str) -> None:
        self._sql.run(_UPDATE, {"key": page, "which": number, "title": title, "text": text})

    def delete(self, page: int, numbers: Iterable[int]) -> None:
        if numbers := list(numbers):
            self._sql.run_each(_DELETE, [{"key": page, "which": each} for each in numbers])
            self._archive.delete(page, numbers)

    def count(self) -> int:
        return int(self._sql.value(sa.select(sa.func.count()).select_from(versions)))
