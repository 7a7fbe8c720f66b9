"""Which copies meet a condition.

A copy has a phrase if its original does, unless its own document shows a sign of that phrase. Only
then is its stored text read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set

from chuisou.index.analysis import Analyser
from chuisou.index.copies.delta import IS_COPY, signs_of
from chuisou.index.copies.families import Copies
from chuisou.index.engine import AllOf, AnyOf, Condition, Keys, Phrase, Snapshot, leaves
from chuisou.index.scanning import PageText, Scanner
from chuisou.store.pages import Wording

_EVERY = 1 << 31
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
        self._changed: dict[Condition, Set[int]] = {}
        self._of_originals = defaultdict[Condition, dict[int, bool]](dict)
        self._of_texts = defaultdict[Condition, dict[int, bool]](dict)

    def matching(self, condition: Condition, among: Set[int]) -> Set[int]:
        condition = self._with_followers(condition)
        sure, possible = self._bounds(condition, among)
        return sure | self._confirmed(condition, possible - sure)

    def gaining(self, condition: Condition) -> Set[int]:
        """The copies that meet it although their originals do not."""
        is_of_text = all(map(_is_of_text, leaves(condition)))
        suspects = self._changed_in(condition) if is_of_text else self._copies.keys
        own = self._with_followers(condition)
        sure, possible = self._bounds(own, suspects)
        possible = possible - self.inheriting(condition, possible)
        return (sure & possible) | self._confirmed(own, possible - sure)

    def adding(self, condition: Condition, among: Set[int]) -> Set[int]:
        """Of copies that meet it, those whose texts are the reason that their originals do not."""
        changed = among & self._changed_in(condition)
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
        if isinstance(condition, AllOf):
            sure = among
            for part in sorted(condition.parts, key=lambda it: any(map(_is_of_text, leaves(it)))):
                surely, among = self._bounds(part, among)
                sure = sure & surely
            surely_out, possibly_out = self._bounds(AnyOf(condition.unwanted), among)
            return sure - possibly_out, among - surely_out
        if isinstance(condition, AnyOf) and False in kinds:
            sures, possibles = zip(
                *(self._bounds(part, among) for part in condition.parts), strict=True
            )
            return set().union(*sures), set().union(*possibles)
        inherited, changed = self.inheriting(condition, among), among & self._changed_in(condition)
        return inherited - changed, inherited | changed

    def _changed_in(self, condition: Condition) -> Set[int]:
        """The copies that may differ from their originals in any of its phrases."""
        if condition not in self._changed:
            phrases = (it for it in leaves(condition) if isinstance(it, Phrase) and _is_of_text(it))
            signs = tuple(dict.fromkeys(sign for phrase in phrases for sign in signs_of(phrase)))
            found = set(self._copies.outdated)
            for at in range(0, len(signs), _SIGNS_AT_ONCE):
                found |= self._keys(AllOf((IS_COPY, AnyOf(signs[at : at + _SIGNS_AT_ONCE]))))
            self._changed[condition] = self._copies.keys & found
        return self._changed[condition]

    def _confirmed(self, condition: Condition, among: Set[int]) -> Set[int]:
        known = self._of_texts[condition]
        if unknown := sorted(key for key in among if key not in known):
            meets = self._scanner.test(condition)
            known.update((page.key, meets(PageText(page))) for page in self._read(unknown))
        return {key for key in among if known.get(key)}

    def _keys(self, condition: Condition) -> set[int]:
        return {key for key, _ in self._snapshot.best(condition, {}, "topic", _EVERY).best}

    def _with_followers(self, condition: Condition) -> Condition:
        """What the store knows of a page, such as its products, holds for its owner's copies."""

        def each(parts: Iterable[Condition]) -> tuple[Condition, ...]:
            return tuple(map(self._with_followers, parts))

        def followers(keys: Iterable[int]) -> Iterator[int]:
            return (it for key in keys for it in self._copies.followers.get(key, ()))

        match condition:
            case Phrase():
                return condition
            case Keys(keys):
                return Keys((*keys, *followers(keys)))
            case AnyOf(parts):
                return AnyOf(each(parts))
            case AllOf(parts, unwanted):
                return AllOf(each(parts), each(unwanted))


def _is_of_text(leaf: Phrase | Keys) -> bool:
    """As against where a page is, which a copy's document says in full."""
    return isinstance(leaf, Phrase) and leaf.field != "sites"
