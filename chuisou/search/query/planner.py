"""From the parts of a query to what an engine must find, how to rank it, and what to highlight."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import TypeAlias

from chuisou.errors import InputError
from chuisou.index.analysis import Analyser, atoms_of, is_bare_model, is_han, is_model_number
from chuisou.index.engine import AllOf, AnyOf, Condition, Field, Phrase
from chuisou.index.terms import BREAK, LONGEST_TERM
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.syntax import Part, parse

Atoms: TypeAlias = tuple[str, ...]

NOTHING = AnyOf(())
_PARTICLES = frozenset([(each,) for each in "的吗呢吧啊"])
_UNMARKED = _PARTICLES | {(each,) for each in "有是在和与了"}
_SHORTEST_STEM = 3
_MOST_RANKED = 200
_MOST_VERBATIM = 8

# Each character weighs 1. The characters of a word or phrase have been counted already.
_MODEL_WEIGHT = 2.0
_WORD_WEIGHT = 0.5
_SYNONYM_WEIGHT = 0.5


@dataclass(slots=True)
class Marks:
    """What a snippet highlights."""

    chinese: set[str] = field(default_factory=set)
    """Words, and the pairs of characters that are likely to mean the same elsewhere."""
    codes: set[Atoms] = field(default_factory=set)
    characters: set[str] = field(default_factory=set)
    """For a page that has none of those."""


@dataclass(frozen=True, slots=True)
class Query:
    full: Condition
    near: Condition
    """What the full and the partial matches have."""
    ranking: dict[Phrase, float]
    marks: Marks
    has_stray_characters: bool = False
    """Some make no word with their neighbours, as after a slip of the input method."""
    verbatim: Sequence[Condition] = ()
    """Each part, and all in a row, just as typed. These choose between a page and its copies."""


def any_of(parts: Iterable[Condition]) -> Condition:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else AnyOf(distinct)


def all_of(parts: Iterable[Condition], unwanted: Sequence[Condition] = ()) -> Condition:
    distinct = tuple(dict.fromkeys(parts))
    if len(distinct) == 1 and not unwanted:
        return distinct[0]
    return AllOf(distinct, tuple(unwanted)) if distinct else NOTHING


def plan(
    text: str,
    analyser: Analyser,
    synonyms: Synonyms,
    site: str | None = None,
    among: Condition | None = None,
) -> Query:
    """Every match must have the term `site` in the field `sites`, and be `among` these pages."""
    parsed, planner = parse(text, is_whole=among is None), _Planner(analyser, synonyms)
    required: list[Condition] = []
    limits: list[Condition] = [among] if among else []
    for group in parsed.groups:
        options = [each for part in group if (each := planner.wanted(part))]
        if options and all(part.field for part in group):
            limits.append(any_of(options))
        elif options:
            required.append(any_of(options))
            planner.telling += options if any(part.field for part in group) else ()
    if site is not None and (required or limits):
        limits.append(Phrase("sites", (site,)))
    unwanted = [each for part in parsed.excluded if (each := planner.unwanted(part))]
    full = all_of([*required, *limits], unwanted)
    ranking = dict(list(planner.ranking.items())[:_MOST_RANKED])
    near = all_of([any_of(planner.telling), *limits], unwanted) if required else full
    verbatim = planner.verbatim[:_MOST_VERBATIM]
    if len(parsed.groups) > 1 and (atoms := tuple(atoms_of(text))):
        verbatim.append(Phrase("text", atoms))
    return Query(full, near, ranking, planner.marks, planner.has_stray_characters, verbatim)


def _runs(atoms: Sequence[str]) -> Iterator[tuple[bool, Atoms]]:
    """Each stretch of one script, and whether that is Chinese."""
    groups = groupby(atoms, lambda atom: None if atom == BREAK else is_han(atom))
    return ((is_chinese, tuple(run)) for is_chinese, run in groups if is_chinese is not None)


def _pieces(atoms: Sequence[str], analyser: Analyser) -> Iterator[list[Atoms]]:
    """Each run of Chinese as its words, and each Latin word or model number."""
    for is_chinese, run in _runs(atoms):
        yield list(map(tuple, analyser.segmenter.cut("".join(run)))) if is_chinese else [run]


class _Planner:
    def __init__(self, analyser: Analyser, synonyms: Synonyms) -> None:
        self._analyser = analyser
        self._synonyms = synonyms
        self.ranking: dict[Phrase, float] = {}
        self.telling: list[Condition] = []
        """Each is enough for a partial match, and every full match has one of them."""
        self.verbatim: list[Condition] = []
        self.marks = Marks()
        self.has_stray_characters = False
        self._last_atom = ""

    def wanted(self, part: Part) -> Condition | None:
        if part.field == "site":
            return Phrase("sites", (part.text,))
        if not (atoms := tuple(atoms_of(part.text))):
            return None
        where: Field = part.field or "text"
        runs = list(_pieces(atoms, self._analyser))
        words = [word for run in runs for word in run]
        self._rank(atoms, words)
        self._rank_across_the_space(atoms)
        for run in runs:
            self._mark(run, is_whole_part=len(words) == 1)
        self.has_stray_characters |= any(len(run) > 1 and min(map(len, run)) == 1 for run in runs)
        self.verbatim.append(whole := self._holding(atoms, where))
        if part.is_quoted:
            self.telling.append(whole)
            return whole
        needed = self._synonyms.regroup(_needed(runs))
        return all_of(self._holding_any_name(run, where) for run in needed)

    def unwanted(self, part: Part) -> Condition | None:
        if part.field == "site":
            return Phrase("sites", (part.text,))
        atoms = tuple(atoms_of(part.text))
        condition = self._holding(atoms, part.field or "text") if atoms else None
        if condition == NOTHING:
            raise InputError(
                f"Cannot leave out {part.text}: this index holds domain terms and model numbers "
                "only. `chuisou reindex --all-words` indexes everything."
            )
        return condition

    def _holding(self, atoms: Atoms, where: Field) -> Condition:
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

    def _holding_any_name(self, words: list[Atoms], where: Field) -> Condition:
        own = all_of(self._holding(word, where) for word in words)
        if words[0] in _PARTICLES or not is_han(words[0][0]) or self._analyser.domain_only:
            self.telling.append(own)  # For other words, their characters are.
        others = self._synonyms.of(sum(words, ()))
        for other in others:
            self.ranking.setdefault(self._scored(other), _SYNONYM_WEIGHT)
            for is_chinese, run in _runs(other):  # Whole: 生产 is no name for 厂家.
                if is_chinese:
                    self.marks.chinese.add("".join(run))
                else:
                    self.marks.codes.add(run)
        names = [self._holding(other, where) for other in others]
        self.telling += names
        return any_of([own, *names])

    def _scored(self, atoms: Atoms) -> Phrase:
        if self._analyser.domain_only:
            return Phrase("words", ("".join(atoms),))
        return Phrase("text", atoms)

    def _rank(self, atoms: Atoms, words: list[Atoms]) -> None:
        """Score by characters, by words and by their order: each finds what the others miss."""
        ranking, scored = self.ranking, self._scored
        for atom in atoms:
            if atom != BREAK:
                ranking[scored((atom,))] = 1
                if is_han(atom) and (atom,) not in _PARTICLES:
                    self.telling.append(scored((atom,)))
                    self.marks.characters.add(atom)
        for word in words:
            term = Phrase("words", ("".join(word)[:LONGEST_TERM],))
            if not is_han(word[0]):
                # Letters alone are indexed as a model number by accident, as in `mm 300`.
                is_plain = len(word) == 1 and word[0].isalpha()
                ranking[term] = ranking.get(term, _WORD_WEIGHT) if is_plain else _MODEL_WEIGHT
                stems = [(atom,) for atom in word if len(atom) >= _SHORTEST_STEM]
                self.telling += map(scored, stems)
                self.marks.codes.update(stems)
            elif len(word) > 1:
                ranking[term] = _WORD_WEIGHT
                self.telling += [term] * self._analyser.domain_only
        # Inside a word, a pair that matters is itself a word, which is far quicker to find.
        for pair in (pair for word in words if is_han(word[0]) for pair in pairwise(word)):
            ranking.setdefault(Phrase("words", ("".join(pair),)), _WORD_WEIGHT)
        seams = [(left[-1], right[0]) for left, right in pairwise(words)]
        for run in (*seams, atoms) if seams or not is_han(atoms[0]) else ():
            ranking.setdefault(scored(run), _WORD_WEIGHT)

    def _rank_across_the_space(self, atoms: Atoms) -> None:
        """`4 kW` and `GB/T 5783` are two parts each, but mean one thing."""
        seam, self._last_atom = (self._last_atom, atoms[0]), atoms[-1]
        if seam[0] and not any(map(is_han, seam)):
            self.ranking.setdefault(self._scored(seam), _MODEL_WEIGHT)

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


def _needed(runs: list[list[Atoms]]) -> list[Atoms]:
    """What a full match holds. Lone characters in a row are most likely a name, so they join."""
    needed: list[Atoms] = []
    for words in runs:
        for is_lone, group in groupby(
            words, lambda word: len(word) == 1 and word not in _PARTICLES
        ):
            run = list(group)
            needed += [sum(run, ())] if is_lone else run
    return [word for word in needed if word not in _PARTICLES] or needed
