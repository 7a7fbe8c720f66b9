"""A snapshot in which copies match too, but pages with one text are not repeated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from chuisou.index.copies.families import Copies
from chuisou.index.copies.matching import CopyMatcher, without_copies
from chuisou.index.engine import Condition, Keys, Match, Matches, Order, Ranking, Snapshot


class _Choice(NamedTuple):
    originals: Condition
    copies: Set[int]
    tests: Sequence[Condition] = ()
    """What they were chosen by."""


@dataclass(frozen=True)
class SnapshotWithCopies:
    """A `Snapshot` in which a text matches once for each site or seller that has it."""

    engine: Snapshot
    matcher: CopyMatcher
    copies: Copies
    distinctions: Sequence[Condition] | None = None
    """See `once_per_text`."""
    _choices: dict[Condition, _Choice] = field(default_factory=dict, init=False)

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        choice = self._choice(condition)
        total, best = self.engine.best(choice.originals, ranking, order, limit)
        if choice.copies and limit:
            # The sort is stable, so an original comes before its copies.
            best = sorted(best + self._valued(choice, ranking, order), key=lambda it: -it.value)
        return Matches(total + len(choice.copies), best[:limit])

    def count(self, condition: Condition) -> int:
        choice = self._choice(condition)
        return self.engine.count(choice.originals) + len(choice.copies)

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        choice = self._choice(condition)
        counts = Counter(self.engine.count_by_site(choice.originals))
        counts.update(self.copies.by_key[key].site for key in choice.copies)
        return dict(counts)

    def words(self, prefix: str, limit: int) -> list[str]:
        return self.engine.words(prefix, limit)

    def _valued(self, choice: _Choice, ranking: Ranking, order: Order) -> list[Match]:
        """A copy scores as its original, and more for what it adds."""

        def values(keys: Set[int]) -> dict[int, float]:
            wanted = Keys(tuple(keys))
            return dict(self.engine.best(wanted, ranking, order, len(keys)).best) if keys else {}

        originals = {key: self.copies.by_key[key].original for key in sorted(choice.copies)}
        is_scored = order == "relevance"
        adding = (self.matcher.adding(test, choice.copies) for test in choice.tests)
        own = values(set().union(*adding) if is_scored else choice.copies)
        shared = values(set(originals.values())) if is_scored else {}
        return [Match(key, own.get(key, 0) + shared.get(it, 0)) for key, it in originals.items()]

    def _choice(self, condition: Condition) -> _Choice:
        if (choice := self._choices.get(condition)) is None:
            choose = self._one_per_owner if self.distinctions is None else self._one_per_text
            choice = self._choices[condition] = choose(condition)
        return choice

    def _one_per_owner(self, condition: Condition) -> _Choice:
        matcher, copies = self.matcher, self.copies
        found = matcher.gaining(condition) | matcher.matching(condition, copies.elsewhere)
        firsts = {copies.by_key[key].lead: key for key in sorted(found, reverse=True)}
        return _Choice(without_copies(condition), set(firsts.values()), [condition])

    def _one_per_text(self, condition: Condition) -> _Choice:
        matcher, copies = self.matcher, self.copies.by_key
        tests = list(dict.fromkeys([condition, *(self.distinctions or ())]))
        gains = [matcher.gaining(test) for test in tests]
        found = gains[0] | matcher.matching(condition, set().union(*gains[1:]) - gains[0])
        sizes = Counter(copies[key].original for key in found)
        unrivalled = {key for key in gains[0] if sizes[copies[key].original] == 1}
        rivals = found - unrivalled
        holders = [matcher.matching(test, rivals) for test in tests[1:]]
        heirs = [matcher.inheriting(test, found - gains[0]) for test in tests[1:]]
        families = defaultdict[int, dict[frozenset[int], int]](dict)
        for key in sorted(rivals):
            original = copies[key].original
            if key not in gains[0]:
                families[original].setdefault(_places_of(key, heirs), original)
            families[original].setdefault(_places_of(key, holders), key)
        shown, hidden = set[int](), set[int]()
        for family in families.values():
            for held, key in family.items():
                (hidden if any(held < other for other in family) else shown).add(key)
        outdone = [Keys(tuple(keys))] if (keys := hidden - found) else []
        return _Choice(without_copies(condition, outdone), unrivalled | (shown & found), tests)


def _places_of(key: int, sets: Sequence[Set[int]]) -> frozenset[int]:
    return frozenset(place for place, members in enumerate(sets) if key in members)


def once_per_text(snapshot: Snapshot, distinctions: Iterable[Condition] = ()) -> Snapshot:
    """Of a page and its copies the first that matches, unless a later meets more `distinctions`.

    Two of them match if each meets one that the other does not.
    """
    if not isinstance(snapshot, SnapshotWithCopies):
        return snapshot
    return replace(snapshot, distinctions=list(distinctions))


def count_copies(snapshot: Snapshot, key: int) -> int:
    return snapshot.copies.others_than(key) if isinstance(snapshot, SnapshotWithCopies) else 0


def leads_of(snapshot: Snapshot, keys: Iterable[int]) -> list[int]:
    """For each page, the one that has its products: its owner's first with that text."""
    copies = snapshot.copies.by_key if isinstance(snapshot, SnapshotWithCopies) else {}
    return [copies[key].lead if key in copies else key for key in keys] if copies else list(keys)


class _OriginalsOnly(SnapshotWithCopies):
    def _choice(self, condition: Condition) -> _Choice:
        return _Choice(without_copies(condition), set())


def originals_only(snapshot: Snapshot) -> Snapshot:
    if not isinstance(snapshot, SnapshotWithCopies):
        return snapshot
    return _OriginalsOnly(snapshot.engine, snapshot.matcher, snapshot.copies)
