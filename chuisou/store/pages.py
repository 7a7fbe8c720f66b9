"""Reading and writing pages and their verdicts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from chuisou.store.records import (
    Body,
    Listing,
    OwnText,
    Page,
    PictureText,
    Reading,
    Status,
    Verdict,
)
from chuisou.store.schema import imprints, own_texts, pages, picture_texts, stale_originals, texts
from chuisou.store.session import LIMIT, Row, Session, among
from chuisou.urls import host_of, site_of

ON_TOPIC = (Status.KEPT, Status.DUPLICATE)
"""The pages that searches find."""

_PAGES_AT_ONCE = 200
_FINGERPRINTS_AT_ONCE = 100_000

_Part = TypeVar("_Part", Body, OwnText, PictureText)

_VERDICT = Verdict.__slots__
_TIMES = "first_seen", "last_checked", "last_changed"
_WITH_TEXTS = pages.outerjoin(texts, texts.c.page == pages.c.id)
_SELECT = (
    sa.select(*pages.c["id", "url", *_VERDICT, *_TIMES], *texts.c[Body._fields])
    .add_columns(*own_texts.c[OwnText._fields], *picture_texts.c[PictureText._fields])
    .select_from(_WITH_TEXTS)
    .outerjoin(own_texts, own_texts.c.page == pages.c.id)
    .outerjoin(picture_texts, picture_texts.c.page == pages.c.id)
)
_VERDICT_OF, _TIMES_OF, _BODY_OF, _OWN_OF, _PICTURED_OF = (
    itemgetter(*(list(_SELECT.selected_columns).index(table.c[name]) for name in names))
    for table, names in (
        (pages, _VERDICT),
        (pages, _TIMES),
        (texts, Body._fields),
        (own_texts, OwnText._fields),
        (picture_texts, PictureText._fields),
    )
)
_NO_BODY, _NO_OWN_TEXT, _NO_PICTURES = Body(), OwnText(), PictureText()
_BY_URL = _SELECT.where(pages.c.url == sa.bindparam("url"))
_STORED_URLS = sa.select(pages.c.url).where(among(pages.c.url, "urls"))
_BY_IDS = _SELECT.where(among(pages.c.id, "ids"))
_HEADS = (
    sa.select(*pages.c["id", "url"])
    .join_from(pages, texts, texts.c.page == pages.c.id)
    .outerjoin(own_texts, own_texts.c.page == pages.c.id)
    .outerjoin(picture_texts, picture_texts.c.page == pages.c.id)
    .where(among(pages.c.id, "ids"))
)
_OWN_TEXT = sa.func.coalesce(sa.func.nullif(own_texts.c.text, ""), texts.c.text)
_TEXT = _OWN_TEXT + sa.func.coalesce("\n" + picture_texts.c.text, "")
_WORDINGS = _HEADS.add_columns(*texts.c["title", "headline"], _TEXT)
_LISTINGS = _HEADS.add_columns(
    pages.c.cosine, *texts.c["title", "headline", "published", "kind"], own_texts.c.heading
).where(sa.or_(*(pages.c.status == each for each in ON_TOPIC)))
_LISTINGS_WITH_TEXT = _LISTINGS.add_columns(_TEXT, texts.c.locations)
_HOSTS = sa.select(pages.c.id, pages.c.host).where(among(pages.c.id, "ids"))
_URLS = sa.select(pages.c.id, pages.c.url).where(among(pages.c.id, "ids"))
_LATEST = sa.select(sa.func.coalesce(sa.func.max(pages.c.revision), 0))
_CHANGES = (
    sa.select(pages.c.revision, pages.c.id, among(pages.c.status, "statuses"))
    .where(pages.c.revision > sa.bindparam("after"))
    .order_by(pages.c.revision)
    .limit(LIMIT)
)
_MARKS = sa.select(pages.c.id, pages.c.fingerprint, texts.c["items"]).select_from(_WITH_TEXTS)
_MARKS_BY_IDS = _MARKS.where(among(pages.c.id, "ids")).order_by(pages.c.id)
_INSERT, _INSERT_TEXT, _INSERT_IMPRINT = pages.insert(), texts.insert(), imprints.insert()
_UPDATE = pages.update().where(pages.c.id == sa.bindparam("page"))
_DELETE_TEXT = texts.delete().where(texts.c.page == sa.bindparam("id"))
_INSERT_OWN, _DELETE_OWN = (
    own_texts.insert(),
    own_texts.delete().where(own_texts.c.page == sa.bindparam("id")),
)
_IMPRINT = sa.select(imprints.c.lines).where(imprints.c.page == sa.bindparam("id"))
_DELETE_IMPRINT = imprints.delete().where(imprints.c.page == sa.bindparam("id"))

_COPIES = sa.select(pages.c.id).where(pages.c.duplicate_of == sa.bindparam("original"))
_MARK_STALE = stale_originals.insert().from_select(
    ["url"],
    sa.select(sa.bindparam("original", type_=sa.Text)).where(
        _COPIES.exists(), ~sa.exists().where(stale_originals.c.url == sa.bindparam("original"))
    ),
)


class Wording(NamedTuple):
    """The parts of a page that are searched."""

    key: int
    url: str
    title: str
    headline: str
    text: str

    @property
    def full_title(self) -> str:
        return self.title if self.headline in self.title else f"{self.headline} - {self.title}"


def _page(row: Row) -> Page:
    key, url, *_ = row
    status, *evidence = _VERDICT_OF(row)
    body, own = _filled(_BODY_OF(row), _NO_BODY), _filled(_OWN_OF(row), _NO_OWN_TEXT)
    pictured = _filled(_PICTURED_OF(row), _NO_PICTURES)
    return Page(key, url, Verdict(Status(status), *evidence), body, own, pictured, *_TIMES_OF(row))


def _filled(values: Row, defaults: _Part) -> _Part:
    """Its first is null if the page has no row in that table. Others may be after an upgrade."""
    if values[0] is None:
        return defaults
    if None in values:
        values = tuple(
            default if it is None else it for it, default in zip(values, defaults, strict=True)
        )
    return type(defaults)(*values)


def _columns(verdict: Verdict) -> dict[str, Any]:
    return {name: getattr(verdict, name) for name in _VERDICT}


class Pages:
    """Each change that the index must see gives the page the next revision."""

    def __init__(self, session: Session) -> None:
        self._sql = session
        # No other transaction's writes show within this one, so it can do the counting.
        self._revision: int | None = None

    def expect(self, urls: Sequence[str]) -> None:
        """Learn at once which of these `find` need not look for."""
        absent = set(urls).difference(self._sql.column(_STORED_URLS, {"urls": list(urls)}))
        self._sql.memo(pages).update(dict.fromkeys(absent))

    def find(self, url: str) -> Page | None:
        if url in self._sql.memo(pages):
            return None
        if "\0" in url:  # No page has one, and PostgreSQL cannot be asked for it.
            return None
        return next(map(_page, self._sql.rows(_BY_URL, {"url": url})), None)

    def get(self, ids: Sequence[int]) -> Iterator[Page]:
        """In the order given, reading a batch at a time."""
        return map(_page, self._in_order(_BY_IDS, ids))

    def wordings(self, ids: Sequence[int]) -> Iterator[Wording]:
        """As `get`, at a fraction of the cost. Pages with no text are left out."""
        return map(Wording._make, self._in_order(_WORDINGS, ids))

    def listings(self, ids: Sequence[int], *, with_text: bool) -> Iterator[Listing]:
        """As `get`, but only of the pages that searches find."""
        rows = self._in_order(_LISTINGS_WITH_TEXT if with_text else _LISTINGS, ids)
        return starmap(Listing, rows)

    def sites(self, ids: Sequence[int]) -> dict[int, str]:
        return {key: site_of(host) for key, host in self._sql.rows(_HOSTS, {"ids": list(ids)})}

    def urls(self, ids: Sequence[int]) -> dict[int, str]:
        return dict(self._sql.rows(_URLS, {"ids": list(ids)}))

    def ids(
        self, statuses: Iterable[Status] = Status, hosts: Iterable[str] | None = None
    ) -> list[int]:
        query = sa.select(pages.c.id).where(among(pages.c.status, statuses)).order_by(pages.c.id)
        return self._sql.column(query if hosts is None else query.where(among(pages.c.host, hosts)))

    def any_kept(self) -> bool:
        return bool(self._sql.value(sa.select(sa.exists().where(pages.c.status == Status.KEPT))))

    def copies(self, url: str) -> list[int]:
        return sorted(self._sql.column(_COPIES, {"original": url}))

    def mark_stale(self, original: str) -> None:
        """Note that the copies of this page, if it has any, must be judged again."""
        self._sql.run(_MARK_STALE, {"original": original})

    def take_stale_copies(self) -> list[int]:
        """Their ids, once."""
        is_stale = pages.c.duplicate_of.in_(sa.select(stale_originals.c.url))
        copies = self._sql.column(sa.select(pages.c.id).where(is_stale))
        self._sql.run(stale_originals.delete())
        return sorted(copies)

    def named_from(self, prefix: str) -> dict[str, int]:
        """The URLs that start so, with their pages' ids."""
        has_prefix = sa.func.substr(pages.c.url, 1, len(prefix)) == prefix
        query = sa.select(pages.c.url, pages.c.id).where(has_prefix).order_by(pages.c.id)
        return dict(self._sql.rows(query))

    def fingerprints(self) -> Iterator[tuple[int, bytes]]:
        """Of the kept pages."""
        query = sa.select(pages.c.id, pages.c.fingerprint).where(pages.c.status == Status.KEPT)
        query, last = query.order_by(pages.c.id).limit(_FINGERPRINTS_AT_ONCE), 0
        while rows := self._sql.rows(query.where(pages.c.id > last)):
            yield from rows
            last = rows[-1][0]

    def last_fingerprints(self, revision: int, limit: int) -> list[Row]:
        """The ids of the last pages to change up to a revision. One not kept has no fingerprint."""
        fingerprint = sa.case((pages.c.status == Status.KEPT, pages.c.fingerprint))
        query = sa.select(pages.c.id, fingerprint).where(pages.c.revision <= revision)
        return self._sql.rows(query.order_by(pages.c.revision.desc()).limit(limit))

    def lists(self) -> list[Row]:
        """The id and items of the kept list pages."""
        items = texts.c["items"]
        query = sa.select(pages.c.id, items).select_from(_WITH_TEXTS)
        query = query.where(pages.c.status == Status.KEPT, sa.func.length(items) > 0)
        return self._sql.rows(query.order_by(pages.c.id))

    def marks(self, ids: Sequence[int]) -> list[Row]:
        """The id, fingerprint and items of these pages."""
        return self._sql.rows(_MARKS_BY_IDS, {"ids": list(ids)})

    def revision(self) -> int:
        if self._revision is None:
            self._revision = int(self._sql.value(_LATEST))
        return self._revision

    def changes(
        self, after: int, limit: int, statuses: Iterable[Status] = (Status.KEPT,)
    ) -> list[Row]:
        """The revision and id of pages changed since one, and whether each has such a status."""
        values = {"after": after, "limit": limit, "statuses": list(statuses)}
        return self._sql.rows(_CHANGES, values)

    def sites_changed(self, after: int) -> set[str]:
        query = sa.select(pages.c.host).where(pages.c.revision > after).distinct()
        return set(map(site_of, self._sql.column(query)))

    def revise(self, key: int) -> None:
        """What was derived from it is to be derived again."""
        self._sql.run(_UPDATE, self._revise() | {"page": key})

    def add(self, url: str, verdict: Verdict, reading: Reading, time: float) -> int:
        """Returns its id."""
        key, host = self._sql.next_id(pages), host_of(url)
        values = {"id": key, "url": url, "host": host, "site": reading.site}
        values |= _columns(verdict) | dict.fromkeys(_TIMES, time) | self._revise()
        self._sql.memo(pages).pop(url, None)
        self._sql.defer(_INSERT, values)
        self._insert_text(key, reading.body)
        self._insert_imprint(key, host, reading)
        return key

    def replace(self, page: Page, verdict: Verdict, reading: Reading) -> None:
        """A page with no text stays of its site, whose template may change by its loss."""
        host, has_new_body = host_of(page.url), reading.body != page.body
        if has_new_body:
            self._sql.run(_DELETE_TEXT, {"id": page.id})
            self._sql.run(_DELETE_OWN, {"id": page.id})
            self._insert_text(page.id, reading.body)
        if has_new_body or verdict != page.verdict:
            values = _columns(verdict) | ({"site": reading.site} if reading.site else {})
            self._update(page, values, has_new_body)
        if not has_new_body and self._sql.value(_IMPRINT, {"id": page.id}) not in (
            None,
            reading.imprint,
        ):
            self._sql.run(_UPDATE, self._revise() | {"page": page.id})  # Its firm may have changed.
        self._sql.run(_DELETE_IMPRINT, {"id": page.id})
        self._insert_imprint(page.id, host, reading)

    def set_verdict(self, page: Page, verdict: Verdict) -> None:
        if verdict != page.verdict:
            self._update(page, _columns(verdict), False)

    def set_own_text(self, page: Page, own: OwnText) -> None:
        if own.text == page.body.text:
            own = own._replace(text="", shown=b"")
        if own != page.own:
            self._sql.run(_DELETE_OWN, {"id": page.id})
            self._sql.run(_INSERT_OWN, own._asdict() | {"page": page.id})
            if (own.text, own.heading or page.heading) != (page.own.text, page.heading):
                self.revise(page.id)

    def set_checked(self, page: Page, time: float, *, has_changed: bool = False) -> None:
        changed = {"last_changed": time} if has_changed else {}
        self._sql.run(_UPDATE, {"page": page.id, "last_checked": time, **changed})

    def set_changed(self, key: int, time: float) -> None:
        self._sql.run(_UPDATE, {"page": key, "last_changed": time})

    def forget_failures(self, is_past: Callable[[str], bool]) -> list[int]:
        """Delete the failed rows whose URLs pass a test. Returns their ids."""
        query = sa.select(pages.c.id, pages.c.url).where(pages.c.status == Status.FAILED)
        if past := [key for key, url in self._sql.rows(query) if is_past(url)]:
            latest = self.revision()
            self._sql.run(pages.delete().where(among(pages.c.id, past)))
            # The latest revision must not fall, or the index would miss the next changes.
            newest = pages.c.revision == self._sql.value(_LATEST)
            self._sql.run(pages.update().where(newest).values(revision=latest))
        return past

    def _insert_text(self, key: int, body: Body) -> None:
        if any(body):
            self._sql.defer(_INSERT_TEXT, body._asdict() | {"page": key})

    def _insert_imprint(self, key: int, host: str, reading: Reading) -> None:
        body, imprint, _ = reading
        if host and (imprint or any(body)):  # An empty one shows that the others are not site-wide.
            self._sql.defer(_INSERT_IMPRINT, {"page": key, "site": site_of(host), "lines": imprint})

    def _in_order(self, query: sa.ClauseElement, ids: Sequence[int]) -> Iterator[Row]:
        for start in range(0, len(ids), _PAGES_AT_ONCE):
            batch = list(ids[start : start + _PAGES_AT_ONCE])
            found = {row[0]: row for row in self._sql.rows(query, {"ids": batch})}
            yield from (found[each] for each in batch if each in found)

    def _revise(self) -> dict[str, int]:
        self._revision = self.revision() + 1
        return {"revision": self._revision}

    def _update(self, page: Page, values: dict[str, Any], has_new_body: bool) -> None:
        indexed = ("status", "cosine", "fingerprint", "duplicate_of")
        if has_new_body or any(values[name] != getattr(page.verdict, name) for name in indexed):
            values |= self._revise()
        self._sql.run(_UPDATE, values | {"page": page.id})
