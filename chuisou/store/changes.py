"""The log of what each run added, changed and found gone, and what waits to enter it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import sqlalchemy as sa
from msgspec import Struct, json, msgpack

from chuisou.products.records import Product
from chuisou.store.records import Body, Status
from chuisou.store.schema import changes, pages, pending_changes, setbacks
from chuisou.store.session import Session, among
from chuisou.zstandard import zstd

Kind: TypeAlias = Literal["changed", "gone", "added"]
Note: TypeAlias = Literal["", "returned", "moved", "copy", "off-topic"]

KINDS: tuple[Kind, ...] = ("changed", "gone", "added")
"""In the order in which a run's changes are listed."""

_MOST_OF_A_PAGE = 100
_AT_ONCE = 200
_LARGEST_LIMIT = 2**31 - 1


@dataclass(slots=True)
class LineChange:
    """One side is empty if the line came or went. A table's row has tabs between its cells."""

    before: str
    """The line as it was."""
    after: str
    """The line as it is."""


@dataclass(slots=True)
class ValueChange:
    """One side is empty if the product has gained or lost this specification."""

    name: str
    """The attribute."""
    before: str
    """The value as it was printed."""
    after: str
    """The value as it is printed now."""


@dataclass(slots=True)
class ProductChange:
    """A model that came, went, or has other values."""

    name: str
    """What the page calls it."""
    model: str
    """Its model number as printed, or empty."""
    kind: Kind
    """What happened to the product."""
    values: list[ValueChange] = field(default_factory=list)
    """The specifications that differ."""

    @property
    def label(self) -> str:
        return self.model or self.name


@dataclass(slots=True)
class Details:
    """What differs."""

    lines: list[LineChange] = field(default_factory=list)
    """The lines of text that came, went or changed."""
    products: list[ProductChange] = field(default_factory=list)
    """The products that came, went or changed."""
    note: Note = ""
    """It is back, has `moved` from `other_url`, is a `copy` of that, or has left the topic."""
    other_url: str = ""
    """The page that `note` speaks of, or empty."""
    reason: str = ""
    """Why it is gone."""


class Logged(Struct, array_like=True):
    """What is kept of a change."""

    details: Details
    products: list[Product] = []
    """As they were before, of those that differ. Queries with conditions find them."""


class Entry(NamedTuple):
    id: int
    run: int
    page: int
    time: float
    kind: Kind


class Period(NamedTuple):
    """One run, or else all from a moment on."""

    run: int | None = None
    since: float = 0

    @property
    def condition(self) -> sa.ColumnElement[bool]:
        return changes.c.time >= self.since if self.run is None else changes.c.run == self.run


class Pending(Struct, array_like=True):
    """A page that differs from what it was. It needs nothing else that a later step may alter."""

    was: Status
    now: Status
    before: Body
    after: Body
    shown: bytes = b""
    """Which of the earlier blocks were the page's own."""
    time: float = 0
    version: int = 0
    """The number under which the earlier text is kept, if it is."""
    is_crawled: bool = True
    is_by_an_older_reader: bool = False
    lost: list[str] | None = None
    """If the earlier text has no response to be read again, its lines that are surely gone."""
    reason: str = ""
    fingerprint: bytes | None = None
    is_alias: bool = False
    """These three are of a page that is gone: why, and what it was."""


class Waiting(NamedTuple):
    id: int
    page: int
    site: str
    host: str


class Run(Struct):
    """The latest `crawl`, `refresh` or `add`."""

    number: int = 0
    task: str = ""
    started: float = 0
    first_page: int = 0
    """Pages from this id on are new in it."""
    next_page: int = 0
    """Those below this id have been logged."""
    compared: float = 0
    """When the pages that had been checked were last compared."""
    is_finished: bool = True

    @classmethod
    def read(cls, text: str) -> "Run":
        return json.decode(text, type=cls) if text else cls()

    def __str__(self) -> str:
        return json.encode(self).decode()


_LOGGED = msgpack.Decoder(Logged)
_ENTRIES = sa.select(*changes.c[Entry._fields])
_LAST_ID = sa.select(sa.func.max(changes.c.id))
_ORDER = (
    changes.c.run.desc(),
    sa.case(*((changes.c.kind == kind, at) for at, kind in enumerate(KINDS))),
    changes.c.id,
)
_DATA = sa.select(changes.c.id, changes.c.data).where(among(changes.c.id, "ids"))
_OF_PAGE = sa.select(changes.c.id).where(changes.c.page == sa.bindparam("key"))
_INSERT, _INSERT_PENDING = changes.insert(), pending_changes.insert()
_DELETE = changes.delete().where(among(changes.c.id, "ids"))
_PENDING = sa.select(*pending_changes.c["id", "data"]).where(among(pending_changes.c.id, "ids"))
_DELETE_PENDING = pending_changes.delete().where(among(pending_changes.c.id, "ids"))
_original = pages.alias()
_IS_NEWS = (pages.c.status == Status.KEPT) | (
    (pages.c.status == Status.DUPLICATE)
    & ~sa.exists().where(
        _original.c.url == pages.c.duplicate_of,
        _original.c.host == pages.c.host,
        pages.c.host != "",
    )
)
_CHECKED = sa.select(pages.c.id).where(
    pages.c.site == sa.bindparam("name"),
    pages.c.last_checked >= sa.bindparam("since"),
    pages.c.id < sa.bindparam("below"),
    among(pages.c.status, [Status.KEPT, Status.OFF_TOPIC, Status.DUPLICATE]),
    ~sa.exists().where(setbacks.c.page == pages.c.id),
)


class ChangeLog:
    """A change enters once, and never alters. Each page keeps its latest hundred."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def add(self, run: int, page: int, time: float, kind: Kind, logged: Logged) -> None:
        row = Entry(self._next_id(), run, page, time, kind)._asdict()
        self._sql.run(_INSERT, row | {"data": zstd.compress(msgpack.encode(logged))})
        if oldest := sorted(self._sql.column(_OF_PAGE, {"key": page}))[:-_MOST_OF_A_PAGE]:
            self._sql.run(_DELETE, {"ids": oldest})

    def add_new_pages(self, run: int, first: int, time: float) -> None:
        """From this id on, in one statement. A site's second address for a text is no news."""
        values = map(sa.literal, (run, time, "added"))
        new = sa.select(pages.c.id + (self._next_id() - first), pages.c.id, *values)
        new = new.where(pages.c.id >= first, _IS_NEWS)
        self._sql.run(_INSERT.from_select(["id", "page", "run", "time", "kind"], new))

    def next_page(self) -> int:
        return int(self._sql.value(sa.select(sa.func.max(pages.c.id))) or 0) + 1

    def entries(
        self, period: Period, limit: int | None = None, *, of_pages: Iterable[int] | None = None
    ) -> list[Entry]:
        """The latest run first."""
        query = _ENTRIES.where(period.condition).order_by(*_ORDER)
        query = query if of_pages is None else query.where(among(changes.c.page, of_pages))
        return self._entries(query if limit is None else query.limit(min(limit, _LARGEST_LIMIT)))

    def unindexed(self, period: Period) -> list[Entry]:
        """Those that a search may miss: all but new pages', and new files' that are copies."""
        copies = sa.select(pages.c.id).where(pages.c.duplicate_of > "", pages.c.host == "")
        is_wanted = changes.c.data.is_not(None) | changes.c.page.in_(copies)
        return self._entries(_ENTRIES.where(period.condition, is_wanted))

    def counts(self, period: Period) -> Counter[Kind]:
        query = sa.select(changes.c.kind, sa.func.count()).where(period.condition)
        return Counter(dict[Kind, int](self._sql.rows(query.group_by(changes.c.kind))))

    def logged(self, entries: Sequence[Entry]) -> Iterator[Logged]:
        """In the order given."""
        for start in range(0, len(entries), _AT_ONCE):
            batch = [entry.id for entry in entries[start : start + _AT_ONCE]]
            found = dict[int, bytes | None](self._sql.rows(_DATA, {"ids": batch}))
            for data in map(found.__getitem__, batch):
                yield _LOGGED.decode(zstd.decompress(data)) if data else Logged(Details())

    def retract_added(self, run: int, page: int) -> None:
        is_it = changes.c.run == run, changes.c.page == page, changes.c.kind == "added"
        self._sql.run(changes.delete().where(*is_it))

    def erase(self, keys: Iterable[int]) -> None:
        """All of these pages', logged or waiting."""
        keys = list(keys)
        for table in (changes, pending_changes):
            self._sql.run(table.delete().where(among(table.c.page, keys)))

    def put_pending(self, page: int, pending: Pending) -> None:
        data = zstd.compress(msgpack.encode(pending), 1)
        row = {"id": self._sql.next_id(pending_changes), "page": page, "data": data}
        self._sql.run(_INSERT_PENDING, row)

    def waiting(self) -> list[Waiting]:
        """In the order in which they came."""
        query = sa.select(*pending_changes.c["id", "page"], *pages.c["site", "host"])
        query = query.join_from(pending_changes, pages, pages.c.id == pending_changes.c.page)
        return list(map(Waiting._make, self._sql.rows(query.order_by(pending_changes.c.id))))

    def count_waiting(self) -> int:
        return int(self._sql.value(sa.select(sa.func.count()).select_from(pending_changes)))

    def take_pending(self, ids: Sequence[int]) -> dict[int, Pending]:
        rows = self._sql.rows(_PENDING, {"ids": list(ids)})
        self._sql.run(_DELETE_PENDING, {"ids": list(ids)})
        return {key: msgpack.decode(zstd.decompress(data), type=Pending) for key, data in rows}

    def checked(self, site: str, run: Run) -> list[int]:
        """The site's old pages that have answered with their own text since the last comparing."""
        values = {"name": site, "since": max(run.started, run.compared), "below": run.first_page}
        return self._sql.column(_CHECKED, values)

    def new_pages_like(self, run: Run, fingerprints: Iterable[bytes]) -> list[int]:
        wanted = set(fingerprints)
        query = sa.select(pages.c.id, pages.c.fingerprint).where(pages.c.id >= run.first_page)
        return [key for key, it in self._sql.rows(query) if it in wanted] if wanted else []

    def _entries(self, query: sa.ClauseElement) -> list[Entry]:
        return list(map(Entry._make, self._sql.rows(query)))

    def _next_id(self) -> int:
        """The session's own count would miss the rows of `add_new_pages`."""
        return int(self._sql.value(_LAST_ID) or 0) + 1
