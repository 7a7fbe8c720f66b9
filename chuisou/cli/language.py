"""Which language the command line speaks, and `t`, which says things in it."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from chuisou.messages import LANGUAGES, Catalogue, catalogue

OPTION = "--language"

_WINDOWS_PRIMARY_LANGUAGE, _WINDOWS_CHINESE = 0x3FF, 0x04


class _Speaker:
    """The catalogue of the running command's language, which all its threads share."""

    catalogue: Catalogue = catalogue(LANGUAGES[0])

    def __getattr__(self, key: str) -> str:
        text: str = getattr(self.catalogue, key)
        return text

    def __call__(self, key: str, /, **values: object) -> str:
        return self.catalogue(key, **values)

    def translate(self, text: str | Exception) -> str:
        return self.catalogue.translate(text)

    def reason(self, stored: str) -> str:
        return self.catalogue.reason(stored)


t = _Speaker()


def choose_language(arguments: Sequence[str]) -> None:
    """This comes before Click parses them, since its complaints must be in the language too."""
    names = (re.split(r"[_.@-]", name)[0].lower() for name in _preferences(arguments))
    t.catalogue = catalogue(next((name for name in names if name in LANGUAGES), LANGUAGES[0]))


def _preferences(arguments: Sequence[str]) -> Iterator[str]:
    options = "\0".join(["", *arguments, ""]).partition("\0--\0")[0]
    yield from reversed(re.findall(f"\0{OPTION}[=\0]([^\0]*)", options))
    yield os.environ.get("CHUISOU_LANGUAGE", "")
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if locale not in ("C", "POSIX"):  # As in GNU gettext, so that LC_ALL=C gives English.
        yield from os.environ.get("LANGUAGE", "").split(":")
    yield from [locale] if locale else _desktop_languages(sys.platform)


def _desktop_languages(platform: str) -> Iterator[str]:
    if platform == "win32":
        import ctypes

        # `locale.getlocale` gives the regional format, which need not be the display language.
        display = ctypes.windll.kernel32.GetUserDefaultUILanguage()  # type: ignore[attr-defined]
        if display & _WINDOWS_PRIMARY_LANGUAGE == _WINDOWS_CHINESE:
            yield "zh"
    elif platform == "darwin":
        import plistlib

        with suppress(OSError, ValueError):
            path = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            yield from plistlib.loads(path.read_bytes()).get("AppleLanguages", ())
