"""What browsers, Office and operating systems leave beside the files that people save."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeVar

from chuisou.extract.document import NotReadable
from chuisou.messages import english
from chuisou.reasons import Reason

_PAGE_FOLDER = re.compile(r"(.+)[._]files")
_SYSTEM_NAMES = (
    "__macosx",
    "$recycle.bin",
    "system volume information",
    "desktop.ini",
    "thumbs.db",
)
_Path = TypeVar("_Path", bound=PurePath)


def is_hidden(name: str) -> bool:
    return name.lower() in _SYSTEM_NAMES or (name.startswith(".") and name not in (".", ".."))


def is_lock_file(path: PurePath) -> bool:
    return path.name.startswith("~$")


def refuse_lock_file(path: PurePath) -> None:
    if is_lock_file(path):
        raise NotReadable(Reason.NOT_A_PAGE, english("office_lock_file"), broken=False)


def is_page_folder(folder: _Path, exists: Callable[[_Path], bool]) -> bool:
    """Whether it holds the pictures and scripts of a page that was saved beside it."""
    named = _PAGE_FOLDER.fullmatch(folder.name)
    return named is not None and any(
        exists(folder.with_name(named[1] + suffix)) for suffix in (".html", ".htm")
    )


def skipped_folder() -> NotReadable:
    return NotReadable(Reason.NOT_A_PAGE, english("saved_page_folder"), broken=False)
