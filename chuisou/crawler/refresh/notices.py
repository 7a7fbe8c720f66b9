"""Telling a notice, such as 网站维护中, from a page that was rewritten, by no list of phrases.

As with soft 404s (Bar-Yossef et al., "Sic transit gloria telae", 2004), the sign is that different
addresses now say the same.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_LOST_SHARE = 0.25  # A template may be most of a page's text, and a notice leaves it standing.
_WORD = re.compile(r"[a-z\d]+")
_CLAUSE = re.compile(r"(?<![a-z\d])[a-z]++(?!\d)|[^\W\0-\x7f]{2,}")
_PAIR = re.compile(r"(?=([^\W\0-\x7f]{2}))")


class Rewrite(NamedTuple):
    """As much of a page's old and new text as it takes to compare it with others."""

    before: int
    after: int
    """Hashes of the two texts, without what a notice may vary: numbers and the address."""
    lost: frozenset[int]
    gained: frozenset[int]
    """Hashes of the clauses that went and came."""
    has_shrunk: bool
    """It has gained much less than it lost."""
    is_slight: bool
    """It has kept so much of its text that it was only edited."""
    is_gutted: bool
    """It has lost most of its text, and gained much less."""
    was_on_topic: bool
    is_on_topic: bool

    @classmethod
    def of(cls, url: str, old: str, new: str, on_topic: tuple[bool, bool]) -> "Rewrite":
        before, after, address = _shingles(old), _shingles(new), _shingles(url)
        lost, gained = before - after, after - before
        has_shrunk = 2 * len(gained) < len(lost)

        def digest(shingles: set[str]) -> int:
            return hash(frozenset(each for each in shingles - address if not each.isdecimal()))

        return cls(
            digest(before),
            digest(after),
            _clauses(old) - _clauses(new),
            _clauses(new) - _clauses(old) - _clauses(url),
            has_shrunk,
            not _is_rewritten(before, after),
            has_shrunk and 2 * len(lost) > len(before),
            *on_topic,
        )

    @property
    def leaves_topic(self) -> bool:
        return self.was_on_topic and not self.is_on_topic


def loses_words(old: str, new: str) -> bool:
    """As against a text that only gains some, or changes its numbers."""
    return old != new and any(not each.isdecimal() for each in _shingles(old) - _shingles(new))


def is_rewritten(old: str, new: str) -> bool:
    """As against edited."""
    return _is_rewritten(_shingles(old), _shingles(new))


def find_notices(rewrites: Sequence[Rewrite]) -> list[bool]:
    """For each of one site's rewritten pages, whether it now shows a notice."""
    origins: defaultdict[int, set[int]] = defaultdict(set)
    for each in rewrites:
        origins[each.after].add(each.before)
    # A clause that sound pages gain too, or that others lose, is a sidebar's or the template's.
    usual = {
        it for each in rewrites for it in each.lost | (each.gained if each.is_slight else set())
    }
    gains = Counter(clause for each in rewrites if each.has_shrunk for clause in each.gained)

    def is_notice(rewrite: Rewrite) -> bool:
        if rewrite.is_slight:
            return False
        has_converged = len(origins[rewrite.after]) > 1
        gained = rewrite.gained - usual if rewrite.has_shrunk else set()
        shares_its_gain = 2 * sum(gains[each] > 1 for each in gained) > len(gained)
        return has_converged or shares_its_gain or (rewrite.is_gutted and rewrite.leaves_topic)

    return list(map(is_notice, rewrites))


def _is_rewritten(before: set[str], after: set[str]) -> bool:
    return len(before - after) > _LOST_SHARE * len(before)


def _clauses(text: str) -> frozenset[int]:
    """Latin words, and runs of other letters. Any two Chinese texts share pairs of characters."""
    return frozenset(map(hash, _CLAUSE.findall(text.lower())))


def _shingles(text: str) -> set[str]:
    """Latin words, numbers, and pairs of other characters."""
    text = text.lower()
    return {*_WORD.findall(text), *_PAIR.findall(text)}
