"""Finding the Chrome, Edge or Chromium that the user has."""

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from chuisou.errors import InputError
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
_INSTALL = (
    'Install the extra `browser` from Chuisou\'s folder: uv tool install ".[browser]", '
    'or pip install ".[browser]".'
)


class Program(NamedTuple):
    """The browser that a run may use. Without a `path` it has none, and `remedy` gets it one."""

    path: str = ""
    remedy: str = ""


def choose_program(mode: Render) -> Program:
    """Raises InputError if the mode is `always` and there is none."""
    if mode == "never":
        return Program(remedy="Crawl with --render auto to run them in a browser.")
    if find_spec("playwright") is None:
        program = Program(remedy=_INSTALL)
    elif named := os.environ.get(VARIABLE, "").strip('"'):  # Windows's `set` keeps the quotes.
        program = Program(shutil.which(named) or "", f"{VARIABLE} is {named}, which is no program.")
    else:
        program = Program(
            next(filter(None, map(shutil.which, _candidates())), ""),
            f"No Chrome, Edge or Chromium was found. Install one, or name it in {VARIABLE}.",
        )
    if mode == "always" and not program.path:
        raise InputError(f"--render always needs a browser. {program.remedy}")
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
