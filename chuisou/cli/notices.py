"""What the user is told beside a command's own results and progress."""

import logging
from typing import TYPE_CHECKING

from chuisou.cli.language import t
from chuisou.cli.output import say
from chuisou.errors import InputError

if TYPE_CHECKING:
    from chuisou.workspace import Workspace


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.msg)


def announce_compiling() -> None:
    log = logging.getLogger("chuisou.kernels")
    log.setLevel(logging.INFO)
    log.addHandler(_Sayer())


def advise_reindex(workspace: "Workspace") -> None:
    try:
        if workspace.needs_reread():
            say(t.reread_is_due)
        elif workspace.needs_reindex():
            say(t.reindex_is_due)
    except InputError as error:  # What is indexed can be searched all the same.
        say(t("warning_line", message=t.translate(error)))
