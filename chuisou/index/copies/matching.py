"""Which copies meet a condition.

A copy has a phrase if its original does, unless its own document shows a sign of gaining or losing
it. Only when that leaves a doubt is its stored text read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import partial
from itertools import chain, groupby

from chuisou.index.analysis import IS_SHORT, IS_WEB_PAGE, Analyser
from chuisou.index.copies.delta import IS_COPY, signs_of_gain, signs_of_loss
from chuisou.index.copies.families import Copies
from chuisou.index.engine import (
    AllOf,
    AnyOf,
    Condition,
    Keys,
    Phrase,
    Snapshot,
    all_of,
    leaves,
    options,
    rewritten,
)
from chuisou.index.scanning import PageText, Scanner
from chuisou.index.terms import BREAK
from chuisou.store.pages import Wording

FEW = 12
"""So many copies are read sooner than the engine could rule them out."""

_REMEMBERED_CHARACTERS = 2_000_000
_SIGNS_AT_ONCE = 500  # OpenSearch takes 1,024 clauses.


def without_copies(condition: Condition, unwanted: Sequence[Condition] = ()) -> Condition:
    whole = condition if isinstance(condition, AllOf) else AllOf((condition,))
    return AllOf(whole.parts, (*whole.unwanted, IS_COPY, *unwanted))


class CopyMatcher:
    """For one search. It remembers what it has asked the engine and read from the store."""

    def __init__(
        self,
        snapshot: Snapshot,
        analyser: Analyser,
        copies: Copies,
        read: Callable[[Sequence[int]], Iterable[Wording]],
    ) -> None:
        self._snapshot, self._copies, self._read = snapshot, copies, read
        self._scanner = Scanner(analyser)
        self._by_signs: dict[tuple[Phrase, ...], Set[int]] = {}
        self._of_originals = defaultdict[Condition, dict[int, bool]](dict)
        self._of_texts = defaultdict[Condition, dict[int, bool]](dict)
        self._texts: dict[int, PageText] = {}
        self._room = _REMEMBERED_CHARACTERS

    def matching(self, condition: Condition, among: Set[int]) -> Set[int]:
        if not among:
            return among
        condition = rewritten(condition, self._with_followers)
        sure, possible = self._bounds(condition, among)
        return sure | self._confirmed(condition, possible - sure)

    def gaining(self, condition: Condition) -> Set[int]:
        """The copies that meet it although their originals do not."""
        suspects = self._showing(_signs_of_meeting(condition)) | self._copies.outdated
        return self.matching(condition, suspects - self.inheriting(condition, suspects))

    def adding(self, condition: Condition, among: Set[int]) -> Set[int]:
        """Of copies that meet it, those whose texts are the reason that their originals do not."""
        signs = filter(_is_of_text, _signs_of_meeting(condition))
        changed = among & (self._showing(signs) | self._copies.outdated) if among else among
        return changed - self.inheriting(condition, changed)

    def inheriting(self, condition: Condition, among: Set[int]) -> Set[int]:
        """The copies whose originals meet it."""
        known, copies = self._of_originals[condition], self._copies.by_key
        if unknown := {copies[key].original for key in among}.difference(known):
            found = self._keys(without_copies(AllOf((condition, Keys(tuple(unknown))))))
            known.update((key, key in found) for key in unknown)
        return {key for key in among if known[copies[key].original]}

    def _bounds(self, condition: Condition, among: Set[int]) -> tuple[Set[int], Set[int]]:
        """Those that surely meet it and those that may, from the index alone."""
        kinds = set(map(_is_of_text, leaves(condition)))
        if not (among and kinds):
            return set(), set()
        if kinds == {False}:
            found = among & self._keys(AllOf((condition, IS_COPY)))
            return found, found
        if len(among) > FEW and (pieces := _between_punctuation(condition)):
            _, among = self._bounds(all_of(pieces), among)  # Most seams lie at punctuation.
        if len(among) <= FEW:
            return set(), among
        if isinstance(condition, AllOf):
            sure = among
            for part in sorted(condition.parts, key=lambda it: any(map(_is_of_text, leaves(it)))):
                surely, among = self._bounds(part, among)
                sure = sure & surely
            surely_out, possibly_out = self._bounds(AnyOf(condition.unwanted), among)
            return sure - possibly_out, among - surely_out
        ways = list(options(condition))
        phrases = [it for it in ways if isinstance(it, Phrase) and _is_of_text(it)]
        sure, possible = self._bounds_of_any(phrases, among) if phrases else (set(), set())
        of_place = [it for it in ways if not any(map(_is_of_text, leaves(it)))]
        compound: list[Condition] = [
            it for it in ways if isinstance(it, AllOf) and it not in of_place
        ]
        for option in [*compound, AnyOf(tuple(of_place))]:
            surely, possibly = self._bounds(option, among - sure)
            sure, possible = sure | surely, possible | possibly
        return sure, possible

    def _bounds_of_any(self, phrases: list[Phrase], among: Set[int]) -> tuple[Set[int], Set[int]]:
        outdated, short = among & self._copies.outdated, [p for p in phrases if len(p.terms) <= 2]
        own = (among - outdated) & self._showing(chain(*map(signs_of_gain, short)))
        if not (rest := among - outdated - own):
            return own, among
        inherited = self.inheriting(phrases[0] if len(phrases) == 1 else AnyOf((*phrases,)), rest)
        lost = self._showing(chain(*map(signs_of_loss, phrases))) if inherited else set()
        gained = rest & self._showing(chain(*map(signs_of_gain, phrases)))
        return own | (inherited - lost), own | outdated | inherited | gained

    def _showing(self, signs: Iterable[Phrase]) -> Set[int]:
        """The copies whose documents have any of these."""
        wanted = tuple(sorted(set(signs)))
        if wanted not in self._by_signs:
            found = set[int]()
            for at in range(0, len(wanted), _SIGNS_AT_ONCE):
                found |= self._keys(AllOf((IS_COPY, AnyOf(wanted[at : at + _SIGNS_AT_ONCE]))))
            self._by_signs[wanted] = self._copies.keys & found
        return self._by_signs[wanted]

    def _confirmed(self, condition: Condition, among: Set[int]) -> Set[int]:
        known = self._of_texts[condition]
        if unknown := sorted(key for key in among if key not in known):
            meets = self._scanner.test(rewritten(condition, partial(self._readable, among)))
            known.update((text.page.key, meets(text)) for text in self._texts_of(unknown))
        return {key for key in among if known.get(key)}

    def _texts_of(self, keys: Sequence[int]) -> Iterator[PageText]:
        """A search's conditions have their words in common, and so doubt the same copies."""
        yield from filter(None, map(self._texts.get, keys))
        if unread := [key for key in keys if key not in self._texts]:
            for text in map(PageText, self._read(unread)):
                self._room -= len(text.text)
                if self._room > 0:
                    self._texts[text.page.key] = text
                yield text

    def _keys(self, condition: Condition) -> set[int]:
        """Of copies, or of their originals. Tantivy spends time on a limit that is too high."""
        total, best = self._snapshot.best(condition, {}, "topic", len(self._copies.keys))
        if total > len(best):
            best = self._snapshot.best(condition, {}, "topic", total).best
        return {key for key, _ in best}

    def _with_followers(self, leaf: Phrase | Keys) -> Condition:
        """What the store knows of a page, such as its products, holds for its owner's copies."""
        if isinstance(leaf, Phrase):
            return leaf
        followers = (it for key in leaf.keys for it in self._copies.followers.get(key, ()))
        return Keys((*leaf.keys, *followers))

    def _readable(self, among: Set[int], leaf: Phrase | Keys) -> Condition:
        """A text does not show what the index alone makes of its page."""
        if isinstance(leaf, Keys):
            return leaf
        if leaf.field == "subject":
            return Keys((*self._showing([leaf]), *self.inheriting(leaf, among)))
        return Keys(tuple(self._showing([leaf]))) if leaf in (IS_SHORT, IS_WEB_PAGE) else leaf


def _signs_of_meeting(condition: Condition, *, is_wanted: bool = True) -> Iterator[Phrase]:
    """A copy that meets it, unlike its original, shows one of these."""
    if isinstance(condition, AnyOf | AllOf):
        for part in condition.parts:
            yield from _signs_of_meeting(part, is_wanted=is_wanted)
        for part in condition.unwanted if isinstance(condition, AllOf) else ():
            yield from _signs_of_meeting(part, is_wanted=not is_wanted)
    elif isinstance(condition, Phrase) and (is_wanted or _is_of_text(condition)):
        yield from signs_of_gain(condition) if is_wanted else signs_of_loss(condition)
    else:
        yield IS_COPY


def _between_punctuation(condition: Condition) -> list[Phrase]:
    """The pieces of a phrase that has any. A page with the phrase has them all."""
    if not (isinstance(condition, Phrase) and BREAK in condition.terms):
        return []
    runs = groupby(condition.terms, BREAK.__eq__)
    return [Phrase(condition.field, tuple(run)) for is_break, run in runs if not is_break]


def _is_of_text(leaf: Phrase | Keys) -> bool:
    """As against where a page is, which a copy's document says in full."""
    return isinstance(leaf, Phrase) and leaf.field != "sites"
