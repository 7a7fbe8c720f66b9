"""Other names for the same thing. They widen queries, so editing them needs no reindex."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from chuisou.dictionaries.characters import fold
from chuisou.files import line_error, numbered_lines
from chuisou.index.analysis import atoms_of

STARTING_SET = Path(__file__).with_name("synonyms.txt")

_MOST_NAMES = 30
_LONGEST_NAME = 50
_MOST_WORDS_IN_A_NAME = 6
_SHORTEST_REST = 2
# The slash of GB/T and the space of `ball screw` part nothing.
_SEPARATOR = re.compile(r"[,;、=|\t]|/(?![ -~])|(?<![ -~])/")
_LOOSE_SEPARATOR = re.compile(r"\s+(?![ -~])|(?<![ -~])\s+")
_NOT_IN_KEY = re.compile(r"[\W_]+")


def _key(text: str) -> str:
    return _NOT_IN_KEY.sub("", text)


def _read_groups(path: Path) -> Iterator[list[str]]:
    for number, raw in numbered_lines(path):
        line = fold(re.sub(r"\s+#\s.*", "", raw))
        if "=>" in line:
            raise line_error(path, number, "synonyms work both ways; write commas for =>")
        cells = (_SEPARATOR if _SEPARATOR.search(line) else _LOOSE_SEPARATOR).split(line)
        names = [cell.strip(' "') for cell in cells if _key(cell)]
        if not all(any(each.isalpha() or each.isdecimal() for each in name) for name in names):
            raise line_error(path, number, "a name needs a character, a letter or a digit")
        if len(names) == 1:
            raise line_error(path, number, "write two names or more, with commas between")
        if len(names) > _MOST_NAMES or any(len(name) > _LONGEST_NAME for name in names):
            problem = f"a line may have {_MOST_NAMES} names of {_LONGEST_NAME} characters"
            raise line_error(path, number, problem)
        yield names


class _Name:
    def __init__(self, text: str) -> None:
        self.text, self.key = text, _key(text)

    @cached_property
    def atoms(self) -> tuple[str, ...]:
        return tuple(atoms_of(self.text))


class Synonyms:
    """Groups of names, each of which finds the others."""

    def __init__(self, groups: Iterable[Sequence[str]] = ()) -> None:
        self._others: dict[str, list[_Name]] = {}
        for group in groups:
            names = list(map(_Name, group))
            for name in names:
                self._others.setdefault(name.key, []).extend(n for n in names if n.key != name.key)

    def of(self, word: tuple[str, ...]) -> list[tuple[str, ...]]:
        """Other names for a word, or for its start or end: 伺服马达 is 伺服电机."""
        if others := self._others.get(_key("".join(word))):
            return [other.atoms for other in others]
        found = []
        for cut in range(_SHORTEST_REST, len(word) - _SHORTEST_REST + 1):
            head, tail = word[:cut], word[cut:]
            found += [other.atoms + tail for other in self._others.get("".join(head), ())]
            found += [head + other.atoms for other in self._others.get("".join(tail), ())]
        return found

    def regroup(self, words: Sequence[tuple[str, ...]]) -> list[list[tuple[str, ...]]]:
        """The words in runs: several where they spell a name, and otherwise each alone."""
        runs, start = [], 0
        while start < len(words):
            end = min(start + _MOST_WORDS_IN_A_NAME, len(words))
            while end > start + 1 and "".join(map("".join, words[start:end])) not in self._others:
                end -= 1
            runs.append(list(words[start:end]))
            start = end
        return runs


def read_synonyms(path: Path) -> Synonyms:
    """The starting set, if there is no such file."""
    return Synonyms(_read_groups(path if path.exists() else STARTING_SET))
