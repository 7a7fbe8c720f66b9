"""What goes into this package, and what comes out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

RULES_VERSION = 1
"""Rises whenever the same pages would give other firms, which are then derived again."""


class Imprint(NamedTuple):
    url: str
    title: str
    lines: str
    kind: str = ""
    """Of the page: `product`, `list`, `news`, `about`, or empty."""
    product: str = ""
    """The name of its first product."""


TextsOf: TypeAlias = Callable[[Sequence[int]], Iterable[str]]
"""Gives the whole text, boilerplate included, of the pages at these places in a list."""


@dataclass(frozen=True, slots=True)
class Sourced:
    """A fact about a firm, and where to check it."""

    value: str
    """What is stated."""
    source: str
    """The URL of the page that states it."""


@dataclass(frozen=True, slots=True)
class Contacts:
    """A firm's own details. Each is null if its pages do not state it."""

    company: Sourced | None = None
    """Its registered name."""
    province: Sourced | None = None
    """Its short Chinese name, such as 浙江 or 内蒙古."""
    phone: Sourced | None = None
    """Its main telephone number."""
    email: Sourced | None = None
    """Its main e-mail address."""
    city: Sourced | None = None
    """The prefecture's short name, such as 宁波."""


class Place(NamedTuple):
    """Short Chinese names, such as 江苏, 苏州 and 昆山. What is not known is empty."""

    province: str = ""
    city: str = ""
    """The prefecture."""
    county: str = ""

    def holds(self, other: "Place") -> bool:
        return all(mine in ("", theirs) for mine, theirs in zip(self, other, strict=True))

    def agrees_with(self, other: "Place") -> bool:
        return self.holds(other) or other.holds(self)

    @property
    def name(self) -> str:
        return self.county or self.city or self.province

    @property
    def full_name(self) -> str:
        """Such as 江苏苏州, which names no other place."""
        return "".join(dict.fromkeys(self))


NOWHERE = Place()


Kind: TypeAlias = Literal["phone", "email", "address", "licence"]


class Detail(NamedTuple):
    kind: Kind
    key: str
    """The same for every spelling of the value."""
    value: str
    place: Place = NOWHERE


class Basis(IntEnum):
    """Why a detail is taken to be a firm's own."""

    FOOTER = 0
    """Its pages repeat it, under no name."""
    NOTICE = 1
    """It follows the firm's copyright notice."""
    STATED = 2
    """It stands under the firm's name, or the contact page gives it."""
    HEAD_OFFICE = 3


class Finding(NamedTuple):
    detail: Detail
    source: str
    basis: Basis
    pages: int


@dataclass(frozen=True, slots=True)
class Profile:
    """What one site says of its own firm, or a marketplace of one seller."""

    site: str
    seller: str = ""
    """The key of the seller's name. Empty for the site's own firm."""
    names: tuple[Sourced, ...] = ()
    """The one to show, and then its translations."""
    findings: tuple[Finding, ...] = ()
    """The most trusted first."""
    certificates: tuple[Sourced, ...] = ()
    goods: tuple[str, ...] = ()
    """The kinds of product that it lists, the commonest first."""


@dataclass(frozen=True, slots=True)
class Firm:
    """A supplier, with all that its profiles say."""

    sites: tuple[str, ...]
    """Its own, and then the marketplaces that it sells on."""
    contacts: Contacts = Contacts()
    place: Place = NOWHERE
    certificates: tuple[Sourced, ...] = ()
    goods: tuple[str, ...] = ()
