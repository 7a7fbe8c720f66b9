"""Reading a query. Quotes make a phrase and a leading minus excludes; all else is text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from chuisou.errors import InputError
from chuisou.index.analysis import (
    BREAK,
    CODE,
    HAN,
    atoms,
    compact,
    is_han,
    is_model_number,
    prepare,
)
from chuisou.index.engine import Alternatives, Feature, Phrase, Plan, Word
from chuisou.segmenter import Segmenter

LONGEST_QUERY = 1000

# A minus before a small number or a temperature is its sign, and a " after a digit means inches.
_MINUS = r"(?<!\S)-(?=[^\s\d-]|\d{3}(?![℃°度]))"
_QUOTED = r'(?:(?<!\d)"|[“「『])([^"“”「」『』]+)["”」』]'
_PART = re.compile(rf"({_MINUS})?(?:{_QUOTED}|((?:(?!{_QUOTED})\S)+))")
_PIECE = re.compile(f"[{HAN}]+|{CODE.pattern}")
_PARTICLES = frozenset("的吗呢吧啊")
_MODEL_WEIGHT = 2.0
_RUN_WEIGHT = 0.5
"""Of a word, pair or phrase, whose characters have each been counted already."""
_SHORTEST_STEM = 3


@dataclass(slots=True)
class Query:
    required: list[Alternatives] = field(default_factory=list)
    excluded: list[Feature] = field(default_factory=list)
    ranking: dict[Feature, float] = field(default_factory=dict)
    telling: list[Feature] = field(default_factory=list)
    """What is enough for a partial match: a Chinese character, or part of a model number."""
    chinese: set[str] = field(default_factory=set)
    codes: set[str] = field(default_factory=set)
    """These two are what a snippet highlights."""
    characters: set[str] = field(default_factory=set)
    """What it highlights in a page that has none of those."""

    def plan(self, *, exact: bool) -> Plan:
        sufficient = () if exact else tuple(self.telling)
        return Plan(self.required, sufficient, tuple(self.excluded), self.ranking)


def parse(text: str, segmenter: Segmenter) -> Query:
    if len(text) > LONGEST_QUERY:
        raise InputError(f"A query may have {LONGEST_QUERY:,} characters; this has {len(text):,}.")
    query = Query()
    for minus, quoted, plain, _ in _PART.findall(prepare(text)):
        part = quoted or plain
        if not (whole := _whole(part)):
            continue
        if minus:
            query.excluded += whole
            continue
        pieces = list(_pieces(part, segmenter))
        query.required += [whole] if quoted else map(_whole, _needed(pieces))
        _rank(query, part, pieces)
    return query


def _whole(part: str) -> Alternatives:
    """The ways in which a page can hold this very text."""
    sequence = atoms(part)
    while sequence and sequence[-1] == BREAK:
        sequence.pop()
    if not sequence:
        return ()
    phrase = Phrase(tuple(sequence[sequence[0] == BREAK :]))
    if CODE.fullmatch(part) and is_model_number(joined := compact(part)):
        return tuple(dict.fromkeys([phrase, Phrase((joined,)), Word(joined)]))
    return (phrase,)


def _pieces(part: str, segmenter: Segmenter) -> Iterator[list[str]]:
    """Each run of Chinese as its words, and each Latin word or model number."""
    for piece in _PIECE.findall(part):
        yield segmenter.cut(piece) if is_han(piece) else [piece]


def _needed(pieces: list[list[str]]) -> list[str]:
    """What a full match holds. Lone characters in a row are most likely a name, so they join."""
    needed: list[str] = []
    for words in pieces:
        for is_lone, group in groupby(
            words, lambda word: len(word) == 1 and word not in _PARTICLES
        ):
            run = list(group)
            needed += ["".join(run)] if is_lone else run
    return [word for word in needed if word not in _PARTICLES] or needed


def _rank(query: Query, part: str, pieces: list[list[str]]) -> None:
    """Score by words, by characters and by pairs: each finds what the others miss."""
    sequence = atoms(part)
    words = [word for piece in pieces for word in piece]
    weights: dict[Feature, float] = {Phrase((atom,)): 1 for atom in sequence if atom != BREAK}
    pairs = [Phrase(pair) for pair in pairwise(sequence) if BREAK not in pair]
    for run in (*pairs, _whole(part)[0]):
        weights.setdefault(run, _RUN_WEIGHT)
    query.chinese.update(filter(is_han, ("".join(pair.atoms) for pair in pairs)))
    characters = {atom for atom in sequence if is_han(atom) and atom not in _PARTICLES}
    query.telling += (Phrase((character,)) for character in characters)
    query.characters |= characters
    for word in words:
        if not is_han(word):
            weights[Word(compact(word))] = _MODEL_WEIGHT
            stems = [atom for atom in atoms(word) if len(atom) >= _SHORTEST_STEM]
            query.telling += (*_whole(word), *(Phrase((stem,)) for stem in stems))
            query.codes.update([compact(word), *stems])
        elif len(word) > 1:
            weights[Word(word)] = _RUN_WEIGHT
        elif word not in _PARTICLES or len(words) == 1:
            query.chinese.add(word)
    query.ranking |= weights
