"""Links between our own pages. They are relative, so a proxy may put the site under any path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode


@dataclass(frozen=True, slots=True)
class Addresses:
    """As seen from one page. A parameter whose value is None is left out."""

    path: str = "/"
    parameters: Mapping[str, str] = field(default_factory=dict)
    language: str | None = None
    """The one that the visitor chose, which every link passes on."""

    @property
    def root(self) -> str:
        return "../" * (self.path.count("/") - 1) or "./"

    def to(self, path: str, **parameters: object) -> str:
        parameters.setdefault("lang", self.language)
        given = {name: value for name, value in parameters.items() if value is not None}
        query = urlencode(given, safe=":/", quote_via=quote)
        return f"{self.root}{path}?{query}" if query else self.root + path

    def changed(self, **changes: object) -> str:
        """This page with other parameters, and unless they say otherwise, from its start."""
        return self.to(self.path[1:], **{**self.parameters, "page": None, **changes})
