"""All that Chuisou says to people, in English and Chinese.

Each TOML file here holds `key = ["English", "Chinese"]`. A key is in one file only. A message may
have `{gaps}`, and in "one|many" the gap `{n}` chooses the form.

Errors and notes carry a `Message`, which remembers its key. A verdict's detail outlives its process
as plain English, so `Catalogue.reason` recognises it by the wording in reasons.toml. A gap named
`why` or `where` holds such a text.
"""

import errno
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, reduce
from importlib.resources import files
from string import Formatter
from typing import Self

LANGUAGES = ("en", "zh")
"""In the order of each pair."""

_SECTIONS = ("cli", "web", "errors", "reasons", "help")
_MOST_PARTS = 20  # A file's name may hold any number of colons.
_GAP = re.compile(r"{(\w+)[^}]*}")


class Message(str):
    """English text that can be said again in another language. Errors carry one."""

    key: str
    values: Mapping[str, object]

    def __new__(cls, key: str, /, **values: object) -> Self:
        # An error would keep its traceback alive, and might not be pickled.
        values = {
            name: _said(it) if isinstance(it, BaseException) else it for name, it in values.items()
        }
        message = super().__new__(cls, catalogue("en")(key, **values))
        message.key, message.values = key, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], Mapping[str, object]]:
        return (self.key,), self.values


class Catalogue:
    """The messages of one language: `t.search` is a fixed one, and `t("pages", n=3)` has gaps."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._side = LANGUAGES.index(language)

    def __getattr__(self, key: str) -> str:
        for name in _SECTIONS:  # A short command need not parse them all.
            if pair := section(name).get(key):
                setattr(self, key, pair[self._side])
                return pair[self._side]
        raise AttributeError(key)

    def __call__(self, key: str, /, **values: object) -> str:
        return _fill(getattr(self, key), {name: self._gap(name, it) for name, it in values.items()})

    def translate(self, text: str | BaseException) -> str:
        """A `Message`, an error that carries one, or an OSError. Any other text stays as it is."""
        said = _said(text) if isinstance(text, BaseException) else text
        return self(said.key, **said.values) if isinstance(said, Message) else said

    def reason(self, stored: str) -> str:
        """A verdict's reason, detail or explanation, or a warning. What is unknown stays."""
        if not self._side:
            return stored
        fixed, patterns = _wordings()
        if stored in fixed:
            return fixed[stored][self._side]
        head, colon, rest = stored.partition(": ")
        if head not in fixed:
            for pattern, pair in patterns:
                if found := pattern.fullmatch(stored):
                    return _GAP.sub(
                        lambda gap: str(self._gap(gap[1], found[gap[1]])), pair[self._side]
                    )
        if colon and stored.count(colon) < _MOST_PARTS:
            parts = self.reason(head), self.reason(rest)
            if parts != (head, rest):
                return self("head_and_rest", head=parts[0], rest=parts[1])
        return stored

    def _gap(self, name: str, value: object) -> object:
        if isinstance(value, Message | BaseException):
            return self.translate(value)
        return self.reason(value) if name in ("why", "where") and isinstance(value, str) else value


def english(key: str, /, **values: object) -> str:
    """A text from reasons.toml, to be stored or sent to another process."""
    return _fill(section("reasons")[key][0], values)


def joined(key: str, parts: Iterable[str]) -> str:
    """Join them in pairs, by a message with the gaps `one` and `other`."""
    return reduce(lambda one, other: Message(key, one=one, other=other), parts)


def system_cause(error: OSError) -> str:
    """In words that `Catalogue.reason` knows, whatever the system and its language."""
    if isinstance(error, PermissionError) and sys.platform == "win32":
        return english("file_is_forbidden_or_in_use")  # Python gives both the same number.
    has_errno = type(error).__module__ == "builtins"  # Those of TLS and DNS have their own numbers.
    name = errno.errorcode.get(error.errno or 0, "").removeprefix("WSA") if has_errno else ""
    known = section("reasons").get(f"system_{name}")
    return known[0] if known else error.strerror or str(error)


def _said(error: BaseException) -> str:
    if len(error.args) == 1 and isinstance(error.args[0], Message):
        return error.args[0]
    if not isinstance(error, OSError):
        return str(error)
    if error.filename:
        return Message("file_failed", path=error.filename, why=system_cause(error))
    return Message("cause_alone", why=system_cause(error))


def _fill(text: str, values: Mapping[str, object]) -> str:
    return text.split("|")[0 if values.get("n") == 1 else -1].format_map(values)


@cache
def _wordings() -> tuple[dict[str, list[str]], list[tuple[re.Pattern[str], list[str]]]]:
    """The reasons without gaps by their English, and a pattern for each of the others."""
    fixed, patterns = {}, []
    for pair in section("reasons").values():
        if _GAP.search(pair[0]):
            patterns.append((re.compile("".join(_pattern(pair[0])), re.DOTALL), pair))
        else:
            fixed[pair[0]] = pair
    # A gap may swallow the words of a longer wording, so that is tried first.
    return fixed, sorted(patterns, key=lambda each: -len(_GAP.sub("", each[1][0])))


def _pattern(wording: str) -> Iterator[str]:
    for words, name, form, _ in Formatter().parse(wording):
        yield re.escape(words)
        if name:
            yield rf"(?P<{name}>\d+)" if form == "d" else f"(?P<{name}>.*?)"


@cache
def catalogue(language: str) -> Catalogue:
    return Catalogue(language)


@cache
def section(name: str) -> dict[str, list[str]]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text("utf-8"))
