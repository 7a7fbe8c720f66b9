"""Provinces and cities in a query, as a filter on where the firm is."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from chuisou.contacts.places import place_at
from chuisou.contacts.queries import split_place, without_supplier_words
from chuisou.contacts.records import Place
from chuisou.errors import InputError
from chuisou.index.analysis import Analyser, atoms_of, own_site
from chuisou.index.engine import NOTHING, Condition, Keys, Phrase, Snapshot, all_of, any_of
from chuisou.messages import Message
from chuisou.search.query.planner import Query, plan
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.syntax import Part, parse
from chuisou.search.query.understanding import LOCATED_IN, Interpretation, Understanding
from chuisou.store.firms import Firms

PLACE_FIELD = "place:"

Planned: TypeAlias = tuple[Query, Understanding]


class Located(NamedTuple):
    """A query that asks for firms in some places."""

    words: str
    """The query without them."""
    there: Condition
    interpretations: list[Interpretation]
    as_text: Condition | None
    """What a page has if the query was copied from it. None after `place:`, which is never text."""

    def understood(self, rest: Understanding) -> Understanding:
        return Understanding(rest.words, [*self.interpretations, *rest.conditions])


def on_sites(sites: Iterable[str]) -> Condition:
    return any_of(Phrase("sites", (own_site(site),)) for site in sites)


class PlaceFilter:
    """A firm is in one place, so of several places any will do."""

    def __init__(
        self, snapshot: Snapshot, analyser: Analyser, synonyms: Synonyms, firms: Firms
    ) -> None:
        self._snapshot, self._analyser, self._synonyms = snapshot, analyser, synonyms
        self._firms = firms

    def locate(self, text: str) -> Located | None:
        """None if it names no place, or if the place of no firm is known."""
        groups = parse(text).groups
        found: dict[Part, tuple[Place, str]] = {}
        for group in groups:
            splits = {part: split for part in group if (split := self._split(part))}
            is_whole = len(group) == 1 or not any(rest for _, rest in splits.values())
            found |= splits if is_whole and len(splits) == len(group) else {}
        is_explicit = any(part.text.startswith(PLACE_FIELD) for part in found)
        if not (found and (is_explicit or self._firms.any_place())):
            return None
        named = {place for place, _ in found.values()}
        places = [it for it in named if not any(it.holds(other) for other in named - {it})]
        sites, keys = self._firms.within(places)
        words = text
        for group in reversed(groups):
            first, last = group[0], group[-1]
            if first in found or (len(group) == 1 and _is_plain(first)):
                rest = found[first][1] if first in found else without_supplier_words(first.text)
                at = first.start + first.text.rfind(rest)  # It keeps its case, which units need.
                words = words[: first.start] + text[at : at + len(rest)] + words[last.end :]
        return Located(
            " ".join(words.split()),
            any_of([on_sites(sites), *([Keys(tuple(keys))] if keys else [])]),
            [_interpretation(text, part, *split) for part, split in found.items()],
            None
            if is_explicit
            else self._as_text(text, [it for each in groups for it in each], found),
        )

    def plan(self, text: str, plan_words: Callable[[str], Planned], *, or_text: bool) -> Planned:
        """With `or_text`, a place alone is a word, and so it is for some pages in any query.

        Those have the very text, or nobody knows where their firm is.
        """
        located = self.locate(text)
        as_text = located.as_text if located and or_text else None
        has_words = located is not None and bool(parse(located.words, is_whole=False).groups)
        if not located or (as_text and not has_words):
            return plan_words(text)
        query, understood = plan_words(located.words)
        if has_words:
            full, near, close = (
                all_of([it, located.there]) for it in (query.full, query.near, query.close)
            )
        else:
            full = near = close = plan(
                located.words, self._snapshot, self._analyser, self._synonyms, among=located.there
            ).full
        if as_text:
            query, _ = plan_words(text)
            by_text = all_of([query.full, any_of([as_text, self._of_no_place(query.full)])])
            full, near = any_of([full, by_text]), any_of([near, by_text])
        return replace(query, full=full, near=near, close=close), located.understood(understood)

    def _split(self, part: Part) -> tuple[Place, str] | None:
        if not _is_plain(part):
            return None
        if part.text.startswith(PLACE_FIELD):
            place, end = place_at(part.text, len(PLACE_FIELD))
            if not place.province or end < len(part.text):
                raise InputError(Message("place_is_unknown", text=part.text))
            return place, ""
        return (
            None
            if part.text.isascii()
            else split_place(part.text, self._analyser.segmenter.cut, self._is_written)
        )

    def _is_written(self, text: str) -> bool:
        return self._snapshot.count(self._phrase(text)) > 0

    def _phrase(self, text: str) -> Condition:
        atoms = tuple(atoms_of(text))
        return Phrase("text", atoms) if atoms else NOTHING

    def _as_text(self, text: str, parts: list[Part], found: Iterable[Part]) -> Condition:
        """Each place beside its neighbours in the query."""
        spans = ((max(at - 1, 0), min(at + 1, len(parts) - 1)) for at in map(parts.index, found))
        return all_of(self._phrase(text[parts[a].start : parts[b].end]) for a, b in spans)

    def _of_no_place(self, condition: Condition) -> Condition:
        sites = self._snapshot.count_by_site(condition)
        owners = self._firms.of_sites(sites)
        placed = {site for site, it in owners.items() if it.place.province or it.is_marketplace}
        return on_sites(sorted(sites.keys() - placed))


def _is_plain(part: Part) -> bool:
    return not (part.field or part.is_quoted)


def _interpretation(text: str, part: Part, place: Place, rest: str) -> Interpretation:
    """Its text is the end of the part that has the place."""
    typed, at = text[part.start : part.end], part.text.rfind(rest)
    return Interpretation(typed[:at] if at else typed[len(rest) :], LOCATED_IN + place.full_name)
