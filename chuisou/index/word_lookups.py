"""Finding a short word by two look-ups, and not by its characters' positions.

Each occurrence of such a word is indexed: under `words` if the segmenter saw it, and otherwise
under `overlaps`, as is the 机床 of 手机床头. So the matches are the same either way.
"""

from dataclasses import dataclass

from chuisou.dictionaries.stack import Dictionary
from chuisou.index.analysis import is_han
from chuisou.index.engine import (
    AnyOf,
    Condition,
    Keys,
    Matches,
    Order,
    Phrase,
    Ranking,
    Snapshot,
    rewritten,
)
from chuisou.index.terms import LONGEST_OVERLAP


@dataclass(frozen=True, slots=True)
class WordLookups:
    """A `Snapshot` in front of an engine's. It leaves the ranking as it is."""

    engine: Snapshot
    vocabulary: Dictionary

    def best(self, condition: Condition, ranking: Ranking, order: Order, limit: int) -> Matches:
        return self.engine.best(rewritten(condition, self._by_word), ranking, order, limit)

    def count(self, condition: Condition) -> int:
        return self.engine.count(rewritten(condition, self._by_word))

    def count_by_site(self, condition: Condition) -> dict[str, int]:
        return self.engine.count_by_site(rewritten(condition, self._by_word))

    def words(self, prefix: str, limit: int) -> list[str]:
        return self.engine.words(prefix, limit)

    def _by_word(self, leaf: Phrase | Keys) -> Condition:
        if (
            isinstance(leaf, Keys)
            or leaf.field != "text"
            or not 1 < len(leaf.terms) <= LONGEST_OVERLAP
        ):
            return leaf
        if not all(map(is_han, leaf.terms)) or (word := "".join(leaf.terms)) not in self.vocabulary:
            return leaf
        return AnyOf((Phrase("words", (word,)), Phrase("overlaps", (word,))))
