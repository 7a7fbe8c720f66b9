"""Finding the Chrome, Edge or Chromium that the user has."""

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from chuisou.errors import InputError
from chuisou.messages import Message
from chuisou.settings import Render

VARIABLE = "CHUISOU_BROWSER"

_COMMANDS = (
    *("google-chrome", "google-chrome-stable", "microsoft-edge", "microsoft-edge-stable"),
    *("chromium", "chromium-browser", "chrome", "msedge"),
)
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_MACOS_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")


class Program(NamedTuple):
    """The browser that a run may use. Without a `path` it has none, and `remedy` gets it one."""

    path: str = ""
    remedy: str = ""


def choose_program(mode: Render) -> Program:
    """Raises InputError if the mode is `always` and there is none."""
    if mode == "never":
        return Program(remedy=Message("browser_is_switched_off"))
    if find_spec("playwright") is None:
        program = Program(remedy=Message("browser_needs_its_extra"))
    elif named := os.environ.get(VARIABLE, "").strip('"'):  # Windows's `set` keeps the quotes.
        program = Program(
            shutil.which(named) or "",
            Message("named_browser_is_missing", variable=VARIABLE, named=named),
        )
    else:
        program = Program(
            next(filter(None, map(shutil.which, _candidates())), ""),
            Message("no_browser_was_found", variable=VARIABLE),
        )
    if mode == "always" and not program.path:
        raise InputError(Message("rendering_needs_a_browser", remedy=program.remedy))
    return program


def _candidates() -> Iterator[str]:
    if sys.platform == "win32":  # There, looking along PATH would start in the working folder.
        roots = list(filter(None, map(os.environ.get, _WINDOWS_ROOTS)))
        yield from (str(Path(root, program)) for program in _WINDOWS_PROGRAMS for root in roots)
        return
    for app in _MACOS_APPS if sys.platform == "darwin" else ():
        for root in ("/", Path.home()):
            yield str(Path(root, f"Applications/{app}.app/Contents/MacOS/{app}"))
    yield from _COMMANDS
