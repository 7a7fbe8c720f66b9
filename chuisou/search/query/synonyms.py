"""Other names for the same thing. They widen queries, so editing them needs no reindex."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.glossary import glossary, name_key, read_glossary
from chuisou.files import line_error, numbered_lines
from chuisou.index.analysis import atoms_of
from chuisou.messages import Message
from chuisou.search.query.brands import brand_names

Atoms: TypeAlias = tuple[str, ...]

STARTING_SET = Path(__file__).with_name("synonyms.txt")
"""A new workspace's file. It has comments only."""

_MOST_NAMES = 30
_LONGEST_NAME = 50
_MOST_WORDS_IN_A_NAME = 6
_SHORTEST_REST = 2
# The slash of GB/T and the space of `ball screw` part nothing.
_SEPARATOR = re.compile(r"[,;、=|\t]|/(?![ -~])|(?<![ -~])/")
_LOOSE_SEPARATOR = re.compile(r"\s+(?![ -~])|(?<![ -~])\s+")
_DROPPED = re.compile(r"-\D")  # -20℃ is a name.


def _names_on(raw: str, path: Path, number: int) -> list[str]:
    line = fold(re.sub(r"\s+#\s.*", "", raw))
    if "=>" in line:
        raise line_error(path, number, Message("synonyms_have_no_direction"))
    cells = (_SEPARATOR if _SEPARATOR.search(line) else _LOOSE_SEPARATOR).split(line)
    names = [cell.strip(' "') for cell in cells if name_key(cell)]
    if not all(any(each.isalpha() or each.isdecimal() for each in name) for name in names):
        raise line_error(path, number, Message("synonym_is_empty"))
    if len(names) > _MOST_NAMES or any(len(name) > _LONGEST_NAME for name in names):
        problem = Message(
            "synonym_line_is_too_long", most_names=_MOST_NAMES, longest_name=_LONGEST_NAME
        )
        raise line_error(path, number, problem)
    return names


class Synonyms:
    """The user's groups of names, each of which finds the others, over the glossary's.

    A name loses its meaning in the glossary if the user drops it, or groups it with a name of
    another kind. A kind's standard name is lost only if it is dropped.
    """

    def __init__(
        self,
        groups: Iterable[Sequence[str]] = (),
        dropped: Iterable[str] = (),
        *,
        built_in: bool = True,
    ) -> None:
        self._glossary = glossary() if built_in else read_glossary(())
        self._has_built_in = built_in
        self._own: dict[str, list[str]] = {}
        self._overruled = set(map(name_key, dropped))
        for group in groups:
            keys = list(map(name_key, group))
            for key in keys:
                self._own.setdefault(key, []).extend(group)
            kinds = {name_key(kind.name) for kind in map(self._glossary.kind, keys) if kind}
            self._overruled.update(set(keys) - kinds if len(kinds) > 1 else ())
        self.of = lru_cache(maxsize=1 << 12)(self._of)

    def knows(self, name: str) -> bool:
        return bool(self._names(name))

    def regroup(self, words: Sequence[Atoms]) -> list[list[Atoms]]:
        """The words in runs: several where they spell a name, and otherwise each alone."""
        runs, start = [], 0
        while start < len(words):
            end = min(start + _MOST_WORDS_IN_A_NAME, len(words))
            while end > start + 1 and not self._names("".join(map("".join, words[start:end]))):
                end -= 1
            runs.append(list(words[start:end]))
            start = end
        return runs

    def _of(self, word: Atoms) -> list[Atoms]:
        """Other names for a word, and for its start or end: 直流马达 is 直流电机."""
        found = [tuple(atoms_of(name)) for name in self._names("".join(word))]
        for cut in range(_SHORTEST_REST, len(word) - _SHORTEST_REST + 1):
            head, tail = word[:cut], word[cut:]
            found += [other + tail for other in self._in_compounds(head)]
            found += [head + other for other in self._in_compounds(tail)]
        return [other for other in dict.fromkeys(found) if other != word]

    def _in_compounds(self, part: Atoms) -> list[Atoms]:
        """Pages say CNC车床, but not 数控lathe."""
        key = "".join(part)
        built_in = (name for name in self._built_in(key) if name.isupper() or not name.isascii())
        return [tuple(atoms_of(name)) for name in (*self._own.get(key, ()), *built_in)]

    def _names(self, name: str) -> list[str]:
        key = name_key(name)
        brands = brand_names(key) if self._has_built_in and key not in self._overruled else []
        return [*self._own.get(key, ()), *self._built_in(key), *brands]

    def _built_in(self, key: str) -> list[str]:
        names = [] if key in self._overruled else self._glossary.synonyms(key)
        return [name for name in names if name_key(name) not in self._overruled]


def read_synonyms(path: Path) -> Synonyms:
    """With no such file, the glossary's alone. With an empty one, none at all."""
    if not path.exists():
        return Synonyms()
    groups, dropped = [], []
    for number, line in numbered_lines(path):
        names = _names_on(line, path, number)
        if all(map(_DROPPED.match, names)):
            dropped += names
        elif len(names) == 1:
            raise line_error(path, number, Message("synonym_stands_alone"))
        else:
            groups.append(names)
    return Synonyms(groups, dropped, built_in=any(numbered_lines(path, comments=False)))
