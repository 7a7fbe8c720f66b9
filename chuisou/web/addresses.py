"""Links between our own pages. They are relative, so a proxy may put the site under any path."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from chuisou.extract.blocks import Location
from chuisou.search.products.results import ProductHit
from chuisou.search.query.places import PLACE_FIELD
from chuisou.search.query.understanding import Interpretation, Understanding
from chuisou.urls import host_of, origin_of


def is_reachable(url: str, stopped_sites: Collection[str]) -> bool:
    """Only such an address may become a link: a record's id may be any text."""
    return bool(host_of(url)) and origin_of(url) not in stopped_sites


@dataclass(frozen=True, slots=True)
class Addresses:
    """As seen from one page. A parameter whose value is None is left out."""

    path: str = "/"
    parameters: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None
    """The one that the visitor chose, which every link passes on."""
    stopped_sites: Collection[str] = ()
    """The demo's. Their pages are shown as they were stored."""

    @property
    def root(self) -> str:
        return "../" * (self.path.count("/") - 1) or "./"

    def to(self, path: str, **parameters: object) -> str:
        parameters.setdefault("lang", self.language)
        given = {name: value for name, value in parameters.items() if value is not None}
        query = urlencode(given, safe=":/,", quote_via=quote)
        return f"{self.root}{path}?{query}" if query else self.root + path

    def reaches(self, url: str) -> bool:
        return is_reachable(url, self.stopped_sites)

    def changed(self, **changes: object) -> str:
        """This page with other parameters, and unless they say otherwise, from its start."""
        return self.moved(self.path[1:], **{"page": None, **changes})

    def moved(self, path: str, **changes: object) -> str:
        """Another page, with this one's parameters."""
        return self.to(path, **{**self.parameters, **changes})


def anchor(place: Location | ProductHit) -> str:
    """Names a PDF's page, a sheet or a packed file on the stored page. Empty if it is none."""
    parts = {"file": place.file, "sheet": place.sheet, "page": place.page}
    return "-".join(f"{name}-{quote(str(it), safe='')}" for name, it in parts.items() if it)


def query_without(understood: Understanding, condition: Interpretation) -> str:
    others = (each.text for each in understood.conditions if each is not condition)
    return " ".join(filter(None, (understood.words, *others)))


def query_in(understood: Understanding, place: str) -> str:
    """With this place in the stead of any others."""
    others = (each.text for each in understood.conditions if not each.is_place)
    kept = (text for text in others if text not in understood.words)
    return " ".join(filter(None, (understood.words, *kept, PLACE_FIELD + place)))
