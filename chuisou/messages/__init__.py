"""All that Chuisou says to people, in English and Chinese.

Each TOML file here holds `key = ["English", "Chinese"]`. A key is in one file only. A message may
have `{gaps}`, and in "one|many" the gap `{n}` chooses the form.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Self

LANGUAGES = ("en", "zh")
"""In the order of each pair."""

_SECTIONS = ("cli", "web", "errors", "reasons")


class Message(str):
    """English text that can be said again in another language. Errors carry one."""

    key: str
    values: Mapping[str, object]

    def __new__(cls, key: str, /, **values: object) -> Self:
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
        forms: list[str] = getattr(self, key).split("|")
        values = {
            name: self.translate(it) if isinstance(it, Message) else it
            for name, it in values.items()
        }
        return forms[0 if values.get("n") == 1 else -1].format_map(values)

    def translate(self, text: str | Exception) -> str:
        """A `Message`, or an error that carries one. Any other text stays as it is."""
        found = text.args[0] if isinstance(text, Exception) and len(text.args) == 1 else text
        return self(found.key, **found.values) if isinstance(found, Message) else str(text)

    def reason(self, stored: str) -> str:
        """A verdict's reason or detail, as the store keeps it."""
        return next(
            (it[self._side] for it in section("reasons").values() if it[0] == stored), stored
        )


@cache
def catalogue(language: str) -> Catalogue:
    return Catalogue(language)


@cache
def section(name: str) -> dict[str, list[str]]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text("utf-8"))
