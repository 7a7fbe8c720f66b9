"""How a query's matches are scored, and what is highlighted in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, pairwise
from typing import TypeAlias

from chuisou.dictionaries.wordlists import stop_words
from chuisou.index.analysis import Analyser, atoms_of, is_han
from chuisou.index.engine import Phrase
from chuisou.index.subjects import about_kind, about_word
from chuisou.index.terms import BREAK, LONGEST_TERM

Atoms: TypeAlias = tuple[str, ...]

PARTICLES = frozenset([(each,) for each in "的吗呢吧啊"])
SHORTEST_STEM = 3

_UNMARKED = PARTICLES | {(each,) for each in "有是在和与了"}
_MOST_RANKED = 200
_WORDS_OF_A_SENTENCE = 7

# Each character weighs 1. The characters of a word or phrase have been counted already.
_MODEL_WEIGHT = 2.0
_WORD_WEIGHT = 0.5
_RUN_WEIGHT = 1.0
_SYNONYM_WEIGHT = 0.5
_STOP_WORD_WEIGHT = 0.1
_SUBJECT_WEIGHT = 0.5
_KIND_WEIGHT = 1.5
_MODEL_SUBJECT_WEIGHT = 3.0


@dataclass(slots=True)
class Marks:
    """What a snippet highlights."""

    chinese: set[str] = field(default_factory=set)
    """Words, and the pairs of characters that are likely to mean the same elsewhere."""
    codes: set[Atoms] = field(default_factory=set)
    characters: set[str] = field(default_factory=set)
    """For a page that has none of those."""


def runs_of(atoms: Sequence[str]) -> Iterator[tuple[bool, Atoms]]:
    """Each stretch of one script, and whether that is Chinese."""
    groups = groupby(atoms, lambda atom: None if atom == BREAK else is_han(atom))
    return ((is_chinese, tuple(run)) for is_chinese, run in groups if is_chinese is not None)


class Ranker:
    """Gathers the weights and marks of a query, part by part."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._weights: dict[Phrase, float] = {}
        self._subjects: dict[Phrase, float] = {}
        self._last_atom = ""
        self.marks = Marks()

    def ranking(self) -> dict[Phrase, float]:
        kinds = self._weights, self._subjects
        return dict(chain.from_iterable(islice(each.items(), _MOST_RANKED) for each in kinds))

    def add_part(self, atoms: Atoms, runs: list[list[Atoms]]) -> None:
        """`runs` are its words, in runs of one script."""
        words = [word for run in runs for word in run]
        self.add_subject("".join(map("".join, run)) for run in runs if is_han(run[0][0]))
        self._rank(atoms, words)
        if len(words) >= _WORDS_OF_A_SENTENCE:
            self._discount_stop_words(words)
        self._rank_across_the_space(atoms)
        for run in runs:
            self._mark(run, is_whole_part=len(words) == 1)

    def add_synonyms(self, names: Iterable[Atoms]) -> None:
        for name in names:
            self._weights.setdefault(self.scored(name), _SYNONYM_WEIGHT)
            for is_chinese, run in runs_of(name):  # Whole: 生产 is no name for 厂家.
                if is_chinese:
                    self.marks.chinese.add("".join(run))
                else:
                    self.marks.codes.add(run)

    def add_models(self, models: Iterable[Phrase]) -> None:
        for model in models:
            self._weights.setdefault(model, _MODEL_WEIGHT)
            self.marks.codes.add(tuple(atoms_of(model.terms[0])))

    def add_subject(self, words: Iterable[str]) -> None:
        """A page whose own heading has one of them comes first, and above all a model number."""
        for word in words:
            is_model = word.isascii() and not word.isalpha()
            weight = _MODEL_SUBJECT_WEIGHT if is_model else _SUBJECT_WEIGHT
            self._subjects |= dict.fromkeys(about_word(word[:LONGEST_TERM]), weight)

    def add_kind(self, name: str) -> None:
        """So does one about this kind of product, whatever it calls it."""
        self._subjects |= dict.fromkeys(about_kind(name), _KIND_WEIGHT)

    def scored(self, atoms: Atoms) -> Phrase:
        if self._analyser.domain_only:
            return Phrase("words", ("".join(atoms),))
        return Phrase("text", atoms)

    def _rank(self, atoms: Atoms, words: list[Atoms]) -> None:
        """Score by characters, by words and by their order: each finds what the others miss."""
        ranking, scored = self._weights, self.scored
        for atom in atoms:
            if atom != BREAK:
                ranking[scored((atom,))] = 1
                if is_han(atom) and (atom,) not in PARTICLES:
                    self.marks.characters.add(atom)
        for word in words:
            term = Phrase("words", ("".join(word)[:LONGEST_TERM],))
            if not is_han(word[0]):
                # Letters alone are indexed as a model number by accident, as in `mm 300`.
                is_plain = len(word) == 1 and word[0].isalpha()
                ranking[term] = ranking.get(term, _WORD_WEIGHT) if is_plain else _MODEL_WEIGHT
                stems = [(atom,) for atom in word if len(atom) >= SHORTEST_STEM]
                self.marks.codes.update(stems)
            elif len(word) > 1:
                ranking[term] = _WORD_WEIGHT
        # Inside a word, a pair that matters is itself a word, which is far quicker to find.
        for pair in (pair for word in words if is_han(word[0]) for pair in pairwise(word)):
            ranking.setdefault(Phrase("words", ("".join(pair),)), _WORD_WEIGHT)
        seams = [(left[-1], right[0]) for left, right in pairwise(words)]
        for seam in seams:
            ranking.setdefault(scored(seam), _WORD_WEIGHT)
        if seams or not is_han(atoms[0]):
            ranking.setdefault(scored(atoms), _RUN_WEIGHT)

    def _discount_stop_words(self, words: list[Atoms]) -> None:
        """Pages state things, so 什么 and 哪里 are rare in them, and yet say nothing."""
        idle = {word for word in words if "".join(word) in stop_words()}
        characters = {*chain(*idle)} - {*chain(*({*words} - idle))}
        terms = [Phrase("words", ("".join(word),)) for word in idle]
        for phrase in [*terms, *(self.scored((each,)) for each in characters)]:
            if phrase in self._weights:
                self._weights[phrase] = _STOP_WORD_WEIGHT

    def _rank_across_the_space(self, atoms: Atoms) -> None:
        """`4 kW` and `GB/T 5783` are two parts each, but mean one thing."""
        seam, self._last_atom = (self._last_atom, atoms[0]), atoms[-1]
        if seam[0] and not any(map(is_han, seam)):
            self._weights.setdefault(self.scored(seam), _MODEL_WEIGHT)

    def _mark(self, words: list[Atoms], *, is_whole_part: bool) -> None:
        """A word's first and last pairs too, if they are words: 车床, but not 曲机 of 弯曲机."""
        if not is_han(words[0][0]):
            self.marks.codes.add(words[0])
            return
        for word in map("".join, words):
            if len(word) > 1:
                ends = {word[:2], word[-2:]} - {word}
                self.marks.chinese.add(word)
                self.marks.chinese.update(end for end in ends if end in self._analyser.vocabulary)
            elif is_whole_part or (word,) not in _UNMARKED:
                self.marks.chinese.add(word)
        # A lone character may well be the rest of a word that the dictionary lacks.
        self.marks.chinese.update(a[-1] + b[0] for a, b in pairwise(words) if 1 in (len(a), len(b)))
