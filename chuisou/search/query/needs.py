"""What a page must have for each word of a query, and what is enough for a partial match."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from chuisou.dictionaries.glossary import glossary
from chuisou.dictionaries.wordlists import subjectless_words
from chuisou.index.analysis import (
    IS_SHORT,
    IS_WEB_PAGE,
    Analyser,
    atoms_of,
    is_bare_model,
    is_han,
    is_model_number,
)
from chuisou.index.copies.snapshot import originals_only
from chuisou.index.engine import NOTHING, Condition, Field, Phrase, Snapshot, all_of, any_of
from chuisou.index.subjects import offering
from chuisou.index.terms import BREAK, LONGEST_TERM
from chuisou.products.kinds import THING_ENDINGS, is_kind_of_product
from chuisou.search.query.ranking import PARTICLES, SHORTEST_STEM, Atoms, Ranker, runs_of
from chuisou.search.query.spellings import split_quantities
from chuisou.search.query.synonyms import Synonyms


class Need(NamedTuple):
    """One word of a query."""

    text: str
    full: Condition
    close: Condition
    """As in `Query.close`."""
    signs: list[Condition]
    """Each is enough for a partial match. Empty if the word does not matter."""

    @classmethod
    def of_just(cls, text: str, condition: Condition) -> "Need":
        return cls(text, condition, condition, [condition])


class Needs:
    """For one query. Whatever it finds that should score, it tells the ranker."""

    def __init__(
        self, snapshot: Snapshot, analyser: Analyser, synonyms: Synonyms, ranker: Ranker
    ) -> None:
        self._snapshot, self._analyser = originals_only(snapshot), analyser
        self._synonyms, self._ranker = synonyms, ranker
        self.takes_any_mention = False
        """Otherwise a product that pages only mention, and by other names, has no full match."""

    def words_of(self, atoms: Sequence[str]) -> list[list[Atoms]]:
        """Each run of Chinese as its words, and each Latin word or model number."""
        cut = self._analyser.segmenter.cut
        return [
            list(map(tuple, cut("".join(run)))) if is_chinese else [run]
            for is_chinese, run in runs_of(atoms)
        ]

    def of_text(self, text: str, where: Field) -> Iterator[Need]:
        """A text with spaces is one name, such as `tower crane`."""
        for piece, spellings in split_quantities(text):
            words = list(filter(None, (tuple(atoms_of(word)) for word in piece.split())))
            if spellings or len(words) > 1:
                own = all_of(self.holding(word, where) for word in words)
                others = [tuple(atoms_of(it)) for it in spellings] or self._synonyms.of(
                    sum(words, ())
                )
                yield self._by_any_name(piece, own, others, where)
            elif words:
                runs = self._synonyms.regroup(_needed(self.words_of(words[0])))
                yield from (self._of_word(run, where) for run in dict.fromkeys(map(tuple, runs)))

    def holding(self, atoms: Atoms, where: Field) -> Condition:
        """The ways in which a page can hold this very text."""
        joined = "".join(atoms)[:LONGEST_TERM]
        is_code = BREAK not in atoms and not any(map(is_han, atoms)) and is_model_number(joined)
        if self._analyser.domain_only and where == "text":
            is_mixed = is_code and not joined.isalpha()
            is_model = is_mixed if len(atoms) > 1 else is_bare_model(joined)
            is_indexed = is_model or joined in self._analyser.vocabulary
            return Phrase("words", (joined,)) if is_indexed else NOTHING
        ways = [Phrase(where, atoms)]
        if is_code:
            ways.append(Phrase(where, (joined,)))
            ways += [Phrase("words", (joined,))] if where == "text" else []
        return any_of(ways)

    def _of_word(self, words: Sequence[Atoms], where: Field) -> Need:
        """Of one word, or of several that spell a name."""
        atoms, own = sum(words, ()), all_of(self.holding(word, where) for word in words)
        text = "".join(atoms)
        need = self._by_any_name(text, own, self._synonyms.of(atoms), where)
        if text in subjectless_words():
            return need._replace(signs=[])
        if not is_han(atoms[0]):
            stems = [self._ranker.scored((it,)) for it in atoms if len(it) >= SHORTEST_STEM]
            return need._replace(signs=need.signs + stems)
        inner = self._inner_words(text)
        noun = [text[-2:]] * (len(text) > 2 and text[-2:] in glossary())  # 轴承 in 深沟球轴承
        meaningful = (it for it in dict.fromkeys(inner + noun) if it not in subjectless_words())
        signs = need.signs + [self.holding(tuple(word), where) for word in meaningful]
        if len(inner) > 1 and len("".join(inner)) >= len(text) - 1:
            # Other words may stand before the ending: 调直切断机 for 调直机.
            bare = (_stem(word) if len(word) > 2 else word for word in inner)
            parts = all_of(self.holding(tuple(stem), where) for stem in bare)
            need = need._replace(close=any_of([need.close, parts]))
        return need._replace(signs=signs + self._characters(text))

    def _by_any_name(self, text: str, own: Condition, others: list[Atoms], where: Field) -> Need:
        names = [self.holding(other, where) for other in others]
        full = close = any_of([own, *names])
        signs, key = [own, *names], re.sub(r"\W", "", text)
        self._ranker.add_synonyms(others)
        if key in glossary() and is_kind_of_product(key) and (kind := glossary().kind(key)):
            self._ranker.add_kind(kind.name)
            self._ranker.add_subject([key])
            if (
                len(glossary().broader(kind.broader)) > 1
            ):  # 垃圾车 is near enough, and 机械设备 not.
                signs.append(self.holding(broader := tuple(kind.broader), where))
                self._ranker.add_synonyms([broader])
            if names and not (self.takes_any_mention or self._is_offered(kind.name, own, names)):
                full = own
        elif len(key) > 1 and key not in subjectless_words():
            self._ranker.add_subject([key, *("".join(it) for it in others)])
        return Need(text, full, close, signs)

    def _is_offered(self, kind: str, own: Condition, names: list[Condition]) -> bool:
        """Files and records have no known subject, so any mention in them counts."""
        ways = offering(kind), own, all_of([any_of(names)], [IS_WEB_PAGE])
        return any(self._snapshot.count(way) for way in ways)

    def _characters(self, word: str) -> list[Condition]:
        """In a caption, one character of an everyday word can carry its meaning: 猫 for 猫咪."""
        if len(word) < 2 or (len(word) > 2 and word in glossary()):
            return []
        characters = (it for it in _stem(word) if it not in subjectless_words())
        telling = [self._ranker.scored((it,)) for it in characters]
        return [all_of([IS_SHORT, any_of(telling)])] if telling else []

    def _inner_words(self, word: str) -> list[str]:
        """The short words within a longer one, known or not: 钢筋 and 调直 in 钢筋调直机."""
        vocabulary, found, at = self._analyser.vocabulary, [], 0

        def known(start: int) -> int:
            sizes = (it for it in (2, 3) if start + it <= len(word) > it)
            return next((it for it in sizes if word[start : start + it] in vocabulary), 0)

        while at < len(word) - 1:
            is_unknown = len(word) > 3 and word in glossary() and not known(at + 1)
            size = known(at) or 2 * is_unknown
            found += [word[at : at + size]] * bool(size)
            at += size or 1
        return found


def _stem(word: str) -> str:
    return word[:-1] if word.endswith(THING_ENDINGS) else word


def _needed(runs: list[list[Atoms]]) -> list[Atoms]:
    """What a full match holds. Lone characters in a row are most likely a name, so they join."""
    needed: list[Atoms] = []
    for words in runs:
        for is_lone, group in groupby(words, lambda word: len(word) == 1 and word not in PARTICLES):
            run = list(group)
            needed += [sum(run, ())] if is_lone else run
    return [word for word in needed if word not in PARTICLES] or needed
