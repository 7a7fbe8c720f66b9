"""The trade's kinds of product, part, process and material, with their names.

It is the one source of the domain dictionary, the built-in topic's terms and the built-in synonyms.
Each file in `manufacturing/` is a field of industry, with a line for each kind:

    桥式起重机; 行吊, (行车); overhead crane, bridge crane; 起重机

Those are its standard name, synonyms, English names and broader kind. Brackets mark a name that
also means something else, and spaces part the words of a phrase, in Chinese too: `小型 挖掘机`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from chuisou.dictionaries.cache import cached
from chuisou.dictionaries.characters import fold
from chuisou.files import line_error, numbered_lines
from chuisou.messages import Message

FOLDER = Path(__file__).with_name("manufacturing")

_COLUMNS = 4
_NOT_IN_KEY = re.compile(r"[\W_]+")
_FULL_WIDTH = re.compile("[；，、（）]")
_PLURALS = ((re.compile(r"(?<=[^aeiou])y$"), "ies"), (re.compile(r"(?<=[sxz])$|(?<=[cs]h)$"), "es"))


class Name(NamedTuple):
    """One way to call a kind."""

    words: tuple[str, ...]
    is_ambiguous: bool
    """Typed, 行车 means a crane; on a page it seldom does."""

    @property
    def text(self) -> str:
        return (" " * all(map(str.isascii, self.words))).join(self.words)

    @property
    def is_used_in_chinese(self) -> bool:
        """As are such abbreviations as PLC."""
        return not self.text.isascii() or (self.text.isupper() and self.text.isalpha())


class Kind(NamedTuple):
    """One line of the glossary."""

    chinese: tuple[Name, ...]
    """The standard name first."""
    english: tuple[Name, ...]
    broader: str
    """The standard name of what it is a kind of, or ""."""

    @property
    def name(self) -> str:
        return self.chinese[0].text

    @property
    def names(self) -> tuple[Name, ...]:
        return self.chinese + self.english


class Glossary(msgspec.Struct, frozen=True):
    """Kinds, found by any of their names: in either script or case, singular or plural.

    >>> glossary().synonyms("挖机")[:2]
    ['挖掘机', '挖土机']
    >>> [kind.name for kind in glossary().broader("Dozers")]
    ['土方机械', '工程机械', '机械设备']
    """

    # A short command looks up a few names, so lines are parsed only when they are asked for.
    _lines: list[str]
    _line_of: dict[str, int]
    _lines_under: dict[str, list[int]]

    def __iter__(self) -> Iterator[Kind]:
        return map(_parse, self._lines)

    def __contains__(self, key: str) -> bool:
        """Quick, for what `name_key` gives."""
        return key in self._line_of

    def kind(self, name: str) -> Kind | None:
        line = self._line_of.get(name_key(name))
        return None if line is None else _parse(self._lines[line])

    def synonyms(self, name: str) -> list[str]:
        """The other spellings to look for on a page: English plurals too, but no 行车."""
        if (kind := self.kind(name)) is None:
            return []
        spellings = [
            kind.name,
            *(each.text for each in kind.chinese[1:] if not each.is_ambiguous),
            *(each.text for each in kind.english),
            *(plural(each.text) for each in kind.english if not each.is_used_in_chinese),
        ]
        return [each for each in spellings if fold(each) != fold(name)]

    def broader(self, name: str) -> list[Kind]:
        """What it is a kind of, the nearest first."""
        chain, kind = [], self.kind(name)
        while kind and (kind := self.kind(kind.broader)):
            chain.append(kind)
        return chain

    def narrower(self, name: str) -> list[Kind]:
        """Its kinds, then theirs, and so on."""
        return self.branch(name)[1:]

    def branch(self, name: str) -> list[Kind]:
        """The kind itself, and then its narrower ones."""
        found = [kind] if (kind := self.kind(name)) else []
        for each in found:  # It grows meanwhile.
            found += (_parse(self._lines[line]) for line in self._lines_under.get(each.name, ()))
        return found


@cache
def glossary() -> Glossary:
    def build() -> bytes:
        return msgspec.msgpack.encode(read_glossary(sorted(FOLDER.glob("*.txt"))))

    return msgspec.msgpack.decode(cached("glossary", b"", build), type=Glossary)


def name_key(name: str) -> str:
    """The same for `O-ring`, `o ring` and `Ｏring`."""
    return _NOT_IN_KEY.sub("", fold(name))


def plural(english: str) -> str:
    """The regular one. The glossary lists any other as a name."""
    for ending, spelling in _PLURALS:
        if ending.search(english):
            return ending.sub(spelling, english)
    return f"{english}s"


def read_glossary(paths: Iterable[Path]) -> Glossary:
    """Refuses a name that is listed twice, and a broader kind that is unknown or leads back."""
    rows = [(path, number, line) for path in paths for number, line in numbered_lines(path)]
    kinds = [_parse(line) for _, _, line in rows]
    broader = {kind.name: kind.broader for kind in kinds}
    line_of: dict[str, int] = {}
    lines_under: dict[str, list[int]] = {}
    for at, ((path, number, line), kind) in enumerate(zip(rows, kinds, strict=True)):
        names = [name.text for name in kind.names]
        if line.count(";") >= _COLUMNS or _FULL_WIDTH.search(line) or not all(map(name_key, names)):
            raise line_error(path, number, Message("glossary_line_is_malformed"))
        for name in names:
            if (first := line_of.setdefault(name_key(name), at)) != at:
                raise line_error(
                    path,
                    number,
                    Message("glossary_name_is_taken", name=name, kind=kinds[first].name),
                )
        chain = [kind.name]
        while (above := broader.get(chain[-1])) and above not in chain:
            chain.append(above)
        if kind.broader and (kind.broader not in broader or above == kind.name):
            raise line_error(
                path, number, Message("glossary_lacks_broader_kind", broader=kind.broader)
            )
        lines_under.setdefault(kind.broader, []).append(at)
    english = ((at, name.text) for at, kind in enumerate(kinds) for name in kind.english)
    plurals = {name_key(plural(name)): at for at, name in english}
    return Glossary([line for _, _, line in rows], plurals | line_of, lines_under)


def _parse(line: str) -> Kind:
    name, synonyms, english, broader, *_ = (line + ";" * _COLUMNS).split(";")
    return Kind((_name(name), *_names(synonyms)), _names(english), broader.strip())


def _names(cell: str) -> tuple[Name, ...]:
    return tuple(map(_name, cell.split(","))) if cell.strip() else ()


def _name(written: str) -> Name:
    return Name(tuple(written.strip(" ()").split()), "(" in written)
