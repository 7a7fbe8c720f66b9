"""From the parts of a query to what an engine must find, how to rank it, and what to highlight."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise, takewhile
from typing import NamedTuple, TypeAlias

from chuisou.dictionaries.glossary import glossary
from chuisou.dictionaries.wordlists import subjectless_words
from chuisou.errors import InputError
from chuisou.index.analysis import Analyser, atoms_of, is_bare_model, is_han, is_model_number
from chuisou.index.engine import AllOf, AnyOf, Condition, Field, Phrase, Snapshot
from chuisou.index.subjects import about_kind, about_word
from chuisou.index.terms import BREAK, LONGEST_TERM
from chuisou.products.kinds import kinds_in
from chuisou.search.query.spellings import other_codes, split_quantities
from chuisou.search.query.synonyms import Synonyms
from chuisou.search.query.syntax import Part, parse

Atoms: TypeAlias = tuple[str, ...]

NOTHING = AnyOf(())
_PARTICLES = frozenset([(each,) for each in "的吗呢吧啊"])
_UNMARKED = _PARTICLES | {(each,) for each in "有是在和与了"}
_SHORTEST_STEM = 3
_MOST_PARTS_JOINED = 4
_MOST_RANKED = 200
_MOST_VERBATIM = 8

# Each character weighs 1. The characters of a word or phrase have been counted already.
_MODEL_WEIGHT = 2.0
_WORD_WEIGHT = 0.5
_SYNONYM_WEIGHT = 0.5
_SUBJECT_WEIGHT = 0.5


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
    close: Condition = NOTHING
    """As `full`, but a long word may be there in pieces: 钢筋调直机 as 钢筋调直切断机."""
    words: Mapping[str, Condition] = field(default_factory=dict)
    """Each that a full match has, so that a partial one can say which it lacks."""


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
    snapshot: Snapshot,
    analyser: Analyser,
    synonyms: Synonyms,
    site: str | None = None,
    among: Condition | None = None,
) -> Query:
    """Every match must have the term `site` in the field `sites`, and be `among` these pages."""
    parsed, planner = parse(text, is_whole=among is None), _Planner(snapshot, analyser, synonyms)
    required: list[Condition] = []
    limits: list[Condition] = [among] if among else []
    for group in _with_names_joined(parsed.groups, synonyms):
        options = [
            each for part in group if (each := planner.wanted(part, is_alone=len(group) == 1))
        ]
        if options and all(part.field for part in group):
            limits.append(any_of(options))
        elif options:
            required.append(any_of(options))
            planner.telling += options if any(part.field for part in group) else ()
    if site is not None and (required or limits):
        limits.append(Phrase("sites", (site,)))
    unwanted = [each for part in parsed.excluded if (each := planner.unwanted(part))]
    full = all_of([*required, *limits], unwanted)
    close = all_of([*(planner.loosened.get(it, it) for it in required), *limits], unwanted)
    near = all_of([any_of(planner.telling or required), *limits], unwanted) if required else full
    verbatim = planner.verbatim[:_MOST_VERBATIM]
    if len(parsed.groups) > 1 and (atoms := tuple(atoms_of(text))):
        verbatim.append(Phrase("text", atoms))
    ranking = dict(
        [*planner.ranking.items()][:_MOST_RANKED] + [*planner.subjects.items()][:_MOST_RANKED]
    )
    return Query(
        full,
        near,
        ranking,
        planner.marks,
        planner.has_stray_characters,
        verbatim,
        close,
        planner.words,
    )


def _with_names_joined(groups: list[list[Part]], synonyms: Synonyms) -> Iterator[list[Part]]:
    """`tower crane` and `3 kw` are two parts each, but one name."""
    at = 0
    while at < len(groups):
        ahead = takewhile(_is_plain, groups[at : at + _MOST_PARTS_JOINED])
        parts = [part for (part,) in ahead]
        while len(parts) > 1 and not _is_one_name(" ".join(it.text for it in parts), synonyms):
            parts.pop()
        if len(parts) > 1:
            yield [Part(" ".join(it.text for it in parts), parts[0].start, parts[-1].end)]
        else:
            yield groups[at]
        at += max(len(parts), 1)


def _is_plain(group: list[Part]) -> bool:
    return len(group) == 1 and not (group[0].field or group[0].is_quoted)


def _is_one_name(text: str, synonyms: Synonyms) -> bool:
    if text[0].isdecimal():
        return any(piece == text for piece, others in split_quantities(text) if others)
    return text.isascii() and synonyms.knows(text)


def _runs(atoms: Sequence[str]) -> Iterator[tuple[bool, Atoms]]:
    """Each stretch of one script, and whether that is Chinese."""
    groups = groupby(atoms, lambda atom: None if atom == BREAK else is_han(atom))
    return ((is_chinese, tuple(run)) for is_chinese, run in groups if is_chinese is not None)


def _pieces(atoms: Sequence[str], analyser: Analyser) -> Iterator[list[Atoms]]:
    """Each run of Chinese as its words, and each Latin word or model number."""
    for is_chinese, run in _runs(atoms):
        yield list(map(tuple, analyser.segmenter.cut("".join(run)))) if is_chinese else [run]


class _Need(NamedTuple):
    """One word of the query."""

    text: str
    condition: Condition
    loosened: Condition
    """As in `Query.close`."""
    signs: list[Condition]
    """Each is enough for a partial match. Empty if the word does not matter."""


def _says_nothing(word: str) -> bool:
    return word in subjectless_words()


def _apart(text: str) -> Iterator[Atoms]:
    return (tuple(atoms_of(word)) for word in text.split())


class _Planner:
    def __init__(self, snapshot: Snapshot, analyser: Analyser, synonyms: Synonyms) -> None:
        self._snapshot = snapshot
        self._analyser = analyser
        self._synonyms = synonyms
        self.ranking: dict[Phrase, float] = {}
        self.subjects: dict[Phrase, float] = {}
        self.loosened: dict[Condition, Condition] = {}
        self.words: dict[str, Condition] = {}
        self.telling: list[Condition] = []
        """Each is enough for a partial match, and every full match has one of them."""
        self.verbatim: list[Condition] = []
        self.marks = Marks()
        self.has_stray_characters = False
        self._last_atom = ""

    def wanted(self, part: Part, *, is_alone: bool) -> Condition | None:
        """Not `is_alone` if it is one of several alternatives."""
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
        needs = (
            [_Need(part.text, whole, whole, [whole])]
            if part.is_quoted
            else list(self._needs(part, runs))
        )
        condition = all_of(need.condition for need in needs)
        if codes := other_codes(part.text, self._snapshot) * (not (part.is_quoted or part.field)):
            self._rank_names([code.terms for code in codes], "words")
            needs = [_Need(part.text, it := any_of([condition, *codes]), it, [it])]
            condition = it
        # Every full match must be a partial one too, so some word of each part has to matter.
        self.telling += [sign for need in needs for sign in need.signs] or [condition] * (
            not is_alone
        )
        self.loosened[condition] = all_of(need.loosened for need in needs)
        self.words |= {need.text: need.condition for need in needs if is_alone}
        return condition

    def _needs(self, part: Part, runs: list[list[Atoms]]) -> Iterator[_Need]:
        where: Field = "title" if part.field else "text"
        pieces = list(split_quantities(part.text))
        for text, spellings in pieces:
            atoms = tuple(atoms_of(text))
            if spellings or (" " in text and atoms):
                own = (
                    all_of(self._holding(it, where) for it in _apart(text) if it)
                    if " " in text
                    else self._holding(atoms, where)
                )
                others = [tuple(atoms_of(it)) for it in spellings] or self._synonyms.of(atoms)
                yield self._need(text, own, others, where, [own])
            elif atoms:
                needed = _needed(runs if len(pieces) == 1 else list(_pieces(atoms, self._analyser)))
                yield from (self._word_need(run, where) for run in self._synonyms.regroup(needed))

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

    def _word_need(self, words: list[Atoms], where: Field) -> _Need:
        """Of one word, or of several that spell a name."""
        atoms, own = sum(words, ()), all_of(self._holding(word, where) for word in words)
        text, others = "".join(atoms), self._synonyms.of(atoms)
        if not is_han(atoms[0]):
            stems = [self._scored((atom,)) for atom in atoms if len(atom) >= _SHORTEST_STEM]
            return self._need(
                text, own, others, where, [] if _says_nothing(text) else [own, *stems]
            )
        inner = self._inner_words(text)
        signs = [own, *(self._holding(tuple(it), where) for it in inner if not _says_nothing(it))]
        need = self._need(text, own, others, where, [] if _says_nothing(text) else signs)
        if len(inner) < 2 or len("".join(inner)) < len(text) - 1:
            return need
        in_pieces = all_of(self._holding(tuple(word), where) for word in inner)
        return need._replace(loosened=any_of([need.condition, in_pieces]))

    def _inner_words(self, word: str) -> list[str]:
        """The shortest words within a longer one: 钢筋 and 调直 in 钢筋调直机."""
        found, at, vocabulary = [], 0, self._analyser.vocabulary
        while at < len(word) - 1:
            sizes = (it for it in (2, 3) if it < len(word) and word[at : at + it] in vocabulary)
            size = next(sizes, 0)
            found += [word[at : at + size]] * bool(size)
            at += size or 1
        return found

    def _need(
        self, text: str, own: Condition, others: list[Atoms], where: Field, signs: list[Condition]
    ) -> _Need:
        self._rank_names(others, "text")
        names = [self._holding(other, where) for other in others]
        compact = re.sub(r"\W", "", text)[:LONGEST_TERM]
        if len(compact) > 1 and signs:
            spellings = [compact, *("".join(it)[:LONGEST_TERM] for it in others if is_han(it[0]))]
            kinds = (
                [mention.kind for mention in kinds_in(text)[-1:]]
                if others or text in glossary()
                else []
            )
            about = map(about_kind, kinds) if kinds else map(about_word, spellings)
            self.subjects |= dict.fromkeys(chain(about_word(compact), *about), _SUBJECT_WEIGHT)
        condition = any_of([own, *names])
        return _Need(text, condition, condition, signs + names * bool(signs))

    def _rank_names(self, names: Iterable[Atoms], field: Field) -> None:
        for name in names:
            phrase = self._scored(name) if field == "text" else Phrase(field, name)
            self.ranking.setdefault(phrase, _SYNONYM_WEIGHT if field == "text" else _MODEL_WEIGHT)
            for is_chinese, run in _runs(name):  # Whole: 生产 is no name for 厂家.
                if is_chinese:
                    self.marks.chinese.add("".join(run))
                else:
                    self.marks.codes.add(run if field == "text" else tuple(atoms_of("".join(run))))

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
                    self.marks.characters.add(atom)
        for word in words:
            term = Phrase("words", ("".join(word)[:LONGEST_TERM],))
            if not is_han(word[0]):
                # Letters alone are indexed as a model number by accident, as in `mm 300`.
                is_plain = len(word) == 1 and word[0].isalpha()
                ranking[term] = ranking.get(term, _WORD_WEIGHT) if is_plain else _MODEL_WEIGHT
                stems = [(atom,) for atom in word if len(atom) >= _SHORTEST_STEM]
                self.marks.codes.update(stems)
            elif len(word) > 1:
                ranking[term] = _WORD_WEIGHT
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
