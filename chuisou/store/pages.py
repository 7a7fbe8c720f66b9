"""Reading and writing pages and their verdicts."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from xxhash import xxh3_64_intdigest

from chuisou.store.chunks import chunks
from chuisou.store.records import Body, Page, Status, Validators, Verdict
from chuisou.store.schema import pages, texts
from chuisou.urls import host_of

# Statements on the path of every page are built once: that takes longer than running them.
_SELECT = sa.select(pages, *(texts.c[name] for name in Body._fields)).outerjoin(
    texts, texts.c.page == pages.c.id
)
_BY_URL = _SELECT.where(pages.c.url == sa.bindparam("url"))
_BY_IDS = _SELECT.where(pages.c.id.in_(sa.bindparam("ids", expanding=True)))
_LATEST = sa.select(sa.func.coalesce(sa.func.max(pages.c.revision), 0))
_NEXT_REVISION = _LATEST.scalar_subquery() + 1
_INSERT = pages.insert().values(revision=_NEXT_REVISION)
_INSERT_TEXT = texts.insert()
_UPDATE = pages.update().where(pages.c.id == sa.bindparam("page"))
_REVISE = _UPDATE.values(revision=_NEXT_REVISION)
_DELETE_TEXT = texts.delete().where(texts.c.page == sa.bindparam("id"))


_other = pages.alias()
_COMPANY = sa.select(
    pages.c.id,
    sa.select(sa.func.count()).where(_other.c.duplicate_of == pages.c.url).scalar_subquery(),
    sa.exists().where(
        _other.c.title_key == pages.c.title_key,
        _other.c.id != pages.c.id,
        _other.c.duplicate_of.is_(None),
    ),
).where(pages.c.id.in_(sa.bindparam("ids", expanding=True)))


class Company(NamedTuple):
    """How a page stands to the others."""

    copies: int
    shares_title: bool


def _page(row: sa.Row[Any]) -> Page:
    verdict = Verdict(
        Status(row.status), row.reason, row.detail, row.cosine, row.duplicate_of, row.fingerprint
    )
    validators = Validators(row.etag, row.last_modified)
    body = Body() if row.text is None else Body._make(row[-len(Body._fields) :])
    return Page(row.id, row.url, verdict, body, validators)


def _columns(verdict: Verdict) -> dict[str, Any]:
    return {name: getattr(verdict, name) for name in verdict.__slots__}


class Pages:
    def __init__(self, connection: sa.Connection) -> None:
        self._execute = connection.execute

    def find(self, url: str) -> Page | None:
        row = self._execute(_BY_URL, {"url": url}).first()
        return _page(row) if row else None

    def get(self, ids: Sequence[int]) -> Iterator[Page]:
        """In the order given, reading a batch at a time."""
        for batch in chunks(ids):
            found = {row.id: _page(row) for row in self._execute(_BY_IDS, {"ids": batch})}
            yield from (found[each] for each in batch if each in found)

    def ids(
        self, statuses: Iterable[Status] = Status, hosts: Iterable[str] | None = None
    ) -> list[int]:
        query = sa.select(pages.c.id).where(pages.c.status.in_(statuses)).order_by(pages.c.id)
        if hosts is not None:
            query = query.where(pages.c.host.in_(hosts))
        return list(self._execute(query).scalars())

    def copies(self, url: str) -> list[int]:
        query = sa.select(pages.c.id).where(pages.c.duplicate_of == url).order_by(pages.c.id)
        return list(self._execute(query).scalars())

    def fingerprints(self) -> Iterator[tuple[int, bytes]]:
        """Of the kept pages."""
        query = sa.select(pages.c.id, pages.c.fingerprint).where(pages.c.status == Status.KEPT)
        return ((key, bits) for key, bits in self._execute(query.order_by(pages.c.id)) if bits)

    def lists(self) -> Iterator[tuple[int, bytes]]:
        """The items of the kept list pages."""
        items = texts.c["items"]
        query = sa.select(pages.c.id, items).join(texts, texts.c.page == pages.c.id)
        query = query.where(pages.c.status == Status.KEPT, sa.func.length(items) > 0)
        return ((key, packed) for key, packed in self._execute(query.order_by(pages.c.id)))

    def company(self, ids: Sequence[int]) -> dict[int, Company]:
        rows = (row for batch in chunks(ids) for row in self._execute(_COMPANY, {"ids": batch}))
        return {key: Company(copies, shares_title) for key, copies, shares_title in rows}

    def revision(self) -> int:
        return int(self._execute(_LATEST).scalar_one())

    def changes(self, after: int, limit: int) -> list[tuple[int, int, bool]]:
        """The revision and id of pages that changed since a revision, and whether each is kept."""
        query = sa.select(pages.c.revision, pages.c.id, pages.c.status == Status.KEPT)
        query = query.where(pages.c.revision > after).order_by(pages.c.revision).limit(limit)
        return [(revision, key, kept) for revision, key, kept in self._execute(query)]

    def save(
        self,
        url: str,
        earlier: Page | None,
        verdict: Verdict,
        body: Body,
        validators: Validators,
    ) -> int:
        """Store a page that was just read, in place of any earlier version. Returns its id."""
        values = _columns(verdict) | validators._asdict() | {"fetched_at": time.time()}
        values["title_key"] = xxh3_64_intdigest(f"{host_of(url)} {body.title}".encode()) >> 1
        if earlier is None:
            result = self._execute(_INSERT, values | {"url": url, "host": host_of(url)})
            key: int = result.inserted_primary_key[0]  # type: ignore[index]
        else:
            key = earlier.id
            if earlier.body == body:
                self._update(earlier, values)
                return key
            self._execute(_REVISE, values | {"page": key})
            self._execute(_DELETE_TEXT, {"id": key})
        if any(body):
            self._execute(_INSERT_TEXT, body._asdict() | {"page": key})
        return key

    def set_verdict(self, page: Page, verdict: Verdict) -> None:
        if verdict != page.verdict:
            self._update(page, _columns(verdict))

    def forget_failures(self, is_past: Callable[[str], bool]) -> None:
        """Delete the failed rows whose URLs pass a test."""
        query = sa.select(pages.c.id, pages.c.url).where(pages.c.status == Status.FAILED)
        if past := [{"page": key} for key, url in self._execute(query) if is_past(url)]:
            latest = self.revision()
            self._execute(pages.delete().where(pages.c.id == sa.bindparam("page")), past)
            # The latest revision must not fall, or the index would miss the next changes.
            newest = pages.c.revision == self.revision()
            self._execute(pages.update().where(newest).values(revision=latest))

    def _update(self, page: Page, values: dict[str, Any]) -> None:
        same_status = values["status"] == page.verdict.status
        self._execute(_UPDATE if same_status else _REVISE, values | {"page": page.id})
