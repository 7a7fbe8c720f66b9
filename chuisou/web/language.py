"""The interface's two languages. The phrases are in `wording.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

LANGUAGES = ("en", "zh")
"""In the order of each pair in `wording.toml`."""

_PREFERENCE = re.compile(r"(?i)\s*(en|zh)(?:-[\w-]*)?\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")


class Wording:
    """In a template, `t.search` is a fixed phrase and `t("pages", n=3)` one with gaps."""

    def __init__(self, language: str) -> None:
        pairs = tomllib.loads((files(__package__) / "wording.toml").read_text("utf-8"))
        side = LANGUAGES.index(language)
        self.language = language
        self._reasons: dict[str, str] = pairs.pop("reasons-zh")
        self._phrases: dict[str, str] = {key: pair[side] for key, pair in pairs.items()}
        vars(self).update(self._phrases)

    def __call__(self, key: str, **values: object) -> str:
        forms = self._phrases[key].split("|")
        return forms[0 if values.get("n") == 1 else -1].format_map(values)

    def reason(self, phrase: str) -> str:
        """A verdict's reason, left in English if it has no translation."""
        return self._reasons.get(phrase, phrase) if self.language == "zh" else phrase


@cache
def wording(language: str) -> Wording:
    return Wording(language)


@lru_cache(maxsize=64)
def preferred(accept_language: str) -> str:
    matches = filter(None, map(_PREFERENCE.fullmatch, accept_language.split(",")))
    wanted = [(match[1].lower(), weight) for match in matches if (weight := float(match[2] or 1))]
    return max(wanted, key=lambda pair: pair[1], default=(LANGUAGES[0], 0))[0]
