"""What goes into `identify`, and what comes out."""

from dataclasses import dataclass
from typing import NamedTuple


class Imprint(NamedTuple):
    url: str
    """The first page of the site that has these very lines."""
    title: str
    lines: str
    pages: int
    """How many pages of the site have these very lines."""


@dataclass(frozen=True, slots=True)
class Sourced:
    value: str
    source: str
    """The URL of the page that states it."""


@dataclass(frozen=True, slots=True)
class Contacts:
    company: Sourced | None = None
    province: Sourced | None = None
    """Its short Chinese name, such as 浙江 or 内蒙古."""
    phone: Sourced | None = None
    email: Sourced | None = None
