"""What the user is told beside a command's own results and progress."""

import logging
from typing import TYPE_CHECKING

from chuisou.cli.output import say
from chuisou.errors import InputError

if TYPE_CHECKING:
    from chuisou.workspace import Workspace


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def announce_compiling() -> None:
    log = logging.getLogger("chuisou.kernels")
    log.setLevel(logging.INFO)
    log.addHandler(_Sayer())


def advise_reindex(workspace: "Workspace") -> None:
    try:
        if workspace.needs_reread():
            say(
                "This Chuisou reads pages better than the one that stored them. Run "
                "`chuisou reindex` to read them again from the archive; it needs no network."
            )
        elif workspace.needs_reindex():
            say(
                "The topic, threshold, kept sites, word lists or engine have changed since some "
                "pages were stored. Run `chuisou reindex` to apply them."
            )
    except InputError as error:  # What is indexed can be searched all the same.
        say(f"Warning: {error}")
