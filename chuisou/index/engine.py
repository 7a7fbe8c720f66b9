"""What an engine is given, and what it must do. Engines see finished terms only."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

Field: TypeAlias = Literal["text", "title", "words", "overlaps", "sites", "subject"]
Order: TypeAlias = Literal["relevance", "topic", "date"]

FIELDS: tuple[Field, ...] = ("overlaps", "sites", "subject", "text", "title", "words")
POSITIONAL_FIELDS: tuple[Field, ...] = ("text", "title")
K1, B = 1.2, 0.75
"""BM25's constants, which Tantivy does not let anyone change."""


class IndexedPage(NamedTuple):
    """Each of the `FIELDS` is its terms with spaces between."""

    key: int
    text: str
    title: str
    words: str
    sites: str
    site: str
    """What matches are counted by."""
    topic: float
    date: float
    """These two are what matches can be ordered by."""
    subject: str = ""
    overlaps: str = ""


Change: TypeAlias = IndexedPage | int
"""A document replaces any with its key. A bare key is removed."""
Loader: TypeAlias = Callable[[Sequence[int]], Iterable[IndexedPage]]


class Phrase(NamedTuple):
    """One term, or several side by side in a positional field."""

    field: Field
    terms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    """With no parts, nothing matches."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class AllOf:
    """It has at least one part."""

    parts: tuple["Condition", ...]
    unwanted: tuple["Condition", ...] = ()


@dataclass(frozen=True, slots=True)
class Keys:
    """These very pages, chosen by what the store knows of them."""

    keys: tuple[int, ...]


Condition: TypeAlias = Phrase | AnyOf | AllOf | Keys
Ranking: TypeAlias = Mapping[Phrase, float]
"""The weight of each phrase's BM25 score. As in Lucene, its IDF is the sum of its terms'."""


NOTHING = AnyOf(())


def any_of(parts: Iterable[Condition]) -> Condition:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else AnyOf(distinct)


def all_of(parts: Iterable[Condition], unwanted: Sequence[Condition] = ()) -> Condition:
    distinct = tuple(dict.fromkeys(parts))
    if len(distinct) == 1 and not unwanted:
        return distinct[0]
    return AllOf(distinct, tuple(unwanted)) if distinct else NOTHING


def leaves(condition: Condition) -> Iterator[Phrase | Keys]:
    """Wanted or not."""
    if isinstance(condition, Phrase | Keys):
        yield condition
    else:
        for part in condition.parts + (condition.unwanted if isinstance(condition, AllOf) else ()):
            yield from leaves(part)


def options(condition: Condition) -> Iterator[Phrase | Keys | AllOf]:
    """Meeting any one of them is meeting it."""
    if isinstance(condition, AnyOf):
        for part in condition.parts:
            yield from options(part)
    else:
        yield condition


def rewritten(condition: Condition, rewrite: Callable[[Phrase | Keys], Condition]) -> Condition:
    """With each of its leaves replaced."""
    if isinstance(condition, Phrase | Keys):
        return rewrite(condition)
    parts = tuple([rewritten(part, rewrite) for part in condition.parts])
    if isinstance(condition, AnyOf):
        return AnyOf(parts)
    return AllOf(parts, tuple([rewritten(part, rewrite) for part in condition.unwanted]))


class Match(NamedTuple):
    key: int
    value: float
    """The score, or what else the matches were ordered by."""


class Matches(NamedTuple):
    total: int
    best: list[Match]


class Snapshot(Protocol):
    """The index at one commit. It serves one search, in one thread."""

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        """The highest values first. Equal ones are in an order that the limit does not change."""

    def count(self, condition: Condition) -> int: ...

    def count_by_site(self, condition: Condition) -> dict[str, int]: ...

    def words(self, prefix: str, limit: int) -> list[str]:
        """The commonest terms of the field `words` that start so. Removed pages may count."""


class Engine(Protocol):
    """One build of an index. A commit is seen whole or not at all."""

    def update(self, changes: Iterable[Change], load: Loader) -> None:
        """Apply them in one commit. No key comes twice, and they may be slow to come.

        `load` gives the documents for any keys, so an engine may also rewrite ones it holds.
        """

    def snapshot(self) -> Snapshot:
        """Of the latest commit, whichever process made it."""

    def size(self) -> int:
        """In bytes."""

    def close(self) -> None: ...
