"""What a look at the changes gives back. The API sends these as they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec import to_builtins

from chuisou.messages import Message
from chuisou.search.query.understanding import Understanding
from chuisou.search.results import Table
from chuisou.store.changes import Details, Kind

_COLUMNS = ["time", "kind", "title", "url", "product", "item", "before", "after"]


@dataclass(slots=True)
class Change:
    """What one run found of one page."""

    url: str
    """The page's address, or a record's id."""
    title: str
    """The page's heading."""
    kind: Kind
    """What happened to the page."""
    time: datetime
    """When the run found it."""
    details: Details
    """The lines and products that differ, or why the page came or went."""
    id: str
    """A UUID that it keeps."""

    @property
    def remark(self) -> str:
        details = self.details
        if details.note:
            return Message(f"remark_{details.note}", url=details.other_url)
        return details.reason

    def rows(self) -> Iterator[list[str]]:
        """The product, the item, and that before and after."""
        if self.remark or not (self.details.products or self.details.lines):
            yield ["", self.remark, "", ""]
        for product in self.details.products:
            if product.kind == "changed":
                yield from ([product.label, it.name, it.before, it.after] for it in product.values)
            else:
                yield [product.label, f"model {product.kind}", "", ""]
        yield from (["", "line", line.before, line.after] for line in self.details.lines)


@dataclass(slots=True)
class LatestRun:
    """The latest `crawl`, `refresh` or `add`."""

    command: str
    """`crawl`, `refresh` or `add`."""
    started: datetime
    """When it began."""
    is_finished: bool
    """Otherwise it is under way or was interrupted, and more changes may come."""
    uncompared: int
    """Pages that differ, and wait until the rest of their site has been seen."""


@dataclass(slots=True)
class Changes:
    """Some of the changes, with the counts of all that match."""

    changes: list[Change]
    """The latest run's first. Within a run, the changed pages, then the gone and the added."""
    total: int
    """How many changes match."""
    added: int
    """How many of those are new pages."""
    changed: int
    """How many are pages with another text."""
    gone: int
    """How many are pages that were withdrawn."""
    since: datetime | None
    """The start of the period. Null for the changes of the latest run."""
    run: LatestRun | None
    """Null if no run has been recorded."""
    understood: Understanding
    """How the query was read."""

    def as_record(self) -> dict[str, Any]:
        return to_builtins(self)  # type: ignore[no-any-return]

    def as_table(self) -> Table:
        """A row for each value, model and line that differs."""
        return _COLUMNS, [
            [f"{change.time:%Y-%m-%d %H:%M:%S}", change.kind, change.title, change.url, *row]
            for change in self.changes
            for row in change.rows()
        ]
