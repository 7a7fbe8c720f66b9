"""What an engine is given, and what it must do. Engines see finished terms only."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from chuisou.settings import ENGINES


class Document(NamedTuple):
    key: int
    title_atoms: Sequence[str]
    text_atoms: Sequence[str]
    title_words: Sequence[str]
    text_words: Sequence[str]


@dataclass(frozen=True, slots=True)
class Phrase:
    """Atoms side by side, in the title or the text."""

    atoms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Word:
    term: str


Feature: TypeAlias = Phrase | Word
Alternatives: TypeAlias = tuple[Feature, ...]
"""Satisfied by a page that has any of these."""


@dataclass(frozen=True, slots=True)
class Plan:
    required: Sequence[Alternatives]
    """A page that satisfies them all is a full match."""
    sufficient: Alternatives
    """Any other page that satisfies this is a partial match."""
    excluded: Alternatives
    ranking: Mapping[Feature, float]
    """The weight of each feature's BM25 score."""


class Match(NamedTuple):
    key: int
    score: float
    is_full: bool


class Matches(NamedTuple):
    best: list[Match]
    """Full matches first, then by score, then by key."""
    full: int
    partial: int


class Engine(Protocol):
    def update(
        self,
        removed: Collection[int],
        added: Sequence[int],
        load: Callable[[Sequence[int]], Iterable[Document]],
    ) -> None:
        """Apply both in one commit. A key that is added replaces its earlier document.

        `load` gives the document for any key, so an engine may also rewrite ones it holds.
        """

    def search(self, plan: Plan, limit: int) -> Matches: ...

    def close(self) -> None: ...


def open_engine(name: str, folder: Path, *, create: bool) -> Engine:
    assert name in ENGINES
    from chuisou.index.whoosh_engine import WhooshEngine

    return WhooshEngine(folder, create=create)
