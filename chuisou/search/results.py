"""What a search gives back. The API sends these as they are, and OpenAPI quotes their notes."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from msgspec import to_builtins

from chuisou.contacts import Contacts, Sourced
from chuisou.search.query.understanding import Understanding
from chuisou.search.snippets import Span

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Table: TypeAlias = tuple[list[str], list[list[Any]]]
"""A header and rows."""

HITS_PER_SUPPLIER = 3

_DETAILS = ["company", "province", "phone", "email"]


@dataclass(slots=True)
class Hit:
    """A kept page that matches."""

    url: str
    """For an added record this is its id, which may be any text. Check it before linking."""
    title: str
    """The page's own heading, without its site's name and keywords."""
    snippet: str
    """About 100 characters of its text, where the query's words are thickest."""
    score: float
    """Its relevance, in any order: 1 or more for a full match, less for a partial one."""
    match: Literal["full", "partial"]
    """`partial` if it lacks some of the query's words."""
    copies: int
    """How many other pages have the same text."""
    site: str
    """Its host without www. Empty for a file or a record with a bare id."""
    date: str
    """The one that the page states, as YYYY-MM-DD, or else empty."""
    cosine: float
    """How near it is to the topic, up to 1."""
    kind: str
    """Of a web page: `product`, `list`, `news`, `about`, or empty if it is not clear."""
    page: int
    """The page of a PDF that the snippet is from, counting from 1. Otherwise 0."""
    sheet: str
    """The sheet of a workbook that the snippet is from, or empty."""
    file: str
    """The file in a crawled zip that the snippet is from, or empty."""
    missing: list[str]
    """Of a partial match: the query's words that it lacks."""
    title_highlights: list[Span]
    """Each match's start and end, in Unicode code points (not UTF-16 units)."""
    snippet_highlights: list[Span]
    """The same for the snippet."""

    def as_record(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _HIT_FIELDS}


_HIT_FIELDS = [each.name for each in fields(Hit) if not each.name.endswith("_highlights")]


@dataclass(slots=True)
class DroppedPage:
    """A page that matches, but whose cosine is below r."""

    url: str
    """Its address, or a record's id."""
    title: str
    """Its heading."""
    site: str
    """The name to give to `--keep-site`."""
    cosine: float
    """The highest r that would keep it."""


@dataclass(slots=True)
class Dropped:
    """Off-topic matches. `reindex` keeps them with their site in `keep_sites`, or a lower r."""

    total: int
    """How many match."""
    may_be_more: bool
    """The look was cut short, so `total` is the least that there are."""
    pages: list[DroppedPage]
    """A few of them, the nearest to the topic first."""


@dataclass(slots=True)
class Results:
    """One page of hits, with the totals of the whole search."""

    total: int
    """How many match, partial matches included unless `exact`."""
    full_matches: int
    """How many match in full. With one hit for each site, this and `total` count sites."""
    hits: list[Hit]
    """The full matches, and then the partial ones."""
    sites: dict[str, int] = field(default_factory=dict)
    """If asked for: the full matches of each, or failing any, the partial ones. Most first."""
    suggestion: str | None = None
    """What the query may have meant."""
    understood: Understanding = field(default_factory=Understanding)
    """How the query was read."""
    places: dict[str, int] = field(default_factory=dict)
    """With `sites`: the same matches by their firm's province, or within one, by its city."""
    dropped: Dropped | None = None
    """With no full match: the pages dropped as off topic that have one, if any do."""

    def as_record(self) -> dict[str, Any]:
        return _record(self) | {"hits": [hit.as_record() for hit in self.hits]}

    def as_table(self) -> Table:
        return _HIT_FIELDS, [
            list((it.as_record() | {"missing": " ".join(it.missing)}).values()) for it in self.hits
        ]


@dataclass(slots=True)
class Supplier:
    """A firm with full matches, its contact details and its best hits."""

    site: str
    """The first of its `sites` that has a match."""
    pages: int
    """How many of its pages match."""
    contacts: Contacts
    """The details that it publishes, each with its page."""
    hits: list[Hit]
    """Its best matches, up to three."""
    sites: list[str] = field(default_factory=list)
    """Its own, and then the marketplaces that it sells on."""
    makes: list[str] = field(default_factory=list)
    """The kinds of product on its pages, the commonest first."""
    certificates: list[Sourced] = field(default_factory=list)
    """Those that it says it holds."""
    is_whole_site: bool = True
    """Its matches are just those of `site`. Not so for a marketplace's seller."""
    match: Literal["full", "near"] = "full"
    """Near if no firm has a full match, and this one has a long word in pieces."""

    @property
    def details(self) -> dict[str, Sourced | None]:
        return {name: getattr(self.contacts, name) for name in _DETAILS}

    def as_record(self) -> dict[str, Any]:
        hits = [hit.as_record() for hit in self.hits]
        return _record(self) | {"hits": hits, "certificates": to_builtins(self.certificates)}


@dataclass(slots=True)
class Suppliers:
    """One page of suppliers, in the order of their best hits."""

    total: int
    """How many firms match."""
    suppliers: list[Supplier]
    """The firms on this page of the list."""
    siteless_pages: int
    """Matches that are files or bare records, and so belong to no supplier."""
    suggestion: str | None = None
    """What the query may have meant."""
    understood: Understanding = field(default_factory=Understanding)
    """How the query was read."""
    places: dict[str, int] = field(default_factory=dict)
    """How many of the total are in each province, or if all are in one, in each of its cities."""
    dropped: Dropped | None = None
    """With no full match: the pages dropped as off topic that have one, if any do."""

    def as_record(self) -> dict[str, Any]:
        return _record(self) | {"suppliers": [each.as_record() for each in self.suppliers]}

    def as_table(self) -> Table:
        header = ["site", "pages", *_DETAILS, *(f"{name}_source" for name in _DETAILS)]
        for number in range(1, HITS_PER_SUPPLIER + 1):
            header += f"title_{number}", f"url_{number}"
        rows = []
        for each in self.suppliers:
            details = [detail or Sourced("", "") for detail in each.details.values()]
            row = [each.site, each.pages, *(f.value for f in details), *(f.source for f in details)]
            row += (cell for hit in each.hits for cell in (hit.title, hit.url))
            row += [""] * (len(header) - len(row))
            city, held = each.contacts.city, each.certificates
            lists = each.sites, each.makes, [it.value for it in held], [it.source for it in held]
            rows.append(
                [*row, city.value if city else "", *map("; ".join, map(dict.fromkeys, lists))]
            )
        return [*header, "city", "sites", "makes", "certificates", "certificates_source"], rows


def _record(result: "DataclassInstance") -> dict[str, Any]:
    record = {each.name: getattr(result, each.name) for each in fields(result)}
    return {name: to_builtins(it) if is_dataclass(it) else it for name, it in record.items()}
