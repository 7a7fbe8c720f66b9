"""The `serve` and `report` commands."""

import gc
import logging
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from chuisou.cli.commands import command
from chuisou.cli.language import t
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import open_workspace, workspace_option
from chuisou.cli.output import say, show
from chuisou.cli.parameters import option
from chuisou.cli.result_files import Destination, result_options

_SECONDS_BETWEEN_REPEATS = 60
# A search gives up the GIL at each row that it reads. Beside a long download it would wait the
# default 5 ms to get it back, every time.
_SWITCH_INTERVAL = 0.0005


class _ServerLog(logging.Handler):
    """A broken workspace fails every request alike, so a line is not repeated at once."""

    _last, _quiet_until = "", 0.0

    def emit(self, record: logging.LogRecord) -> None:
        record.msg = t.translate(record.msg)
        line = self.format(record)
        if line != self._last or time.monotonic() > self._quiet_until:
            self._last, self._quiet_until = line, time.monotonic() + _SECONDS_BETWEEN_REPEATS
            say(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}")


@command("serve -w parts", "serve --port 8080 -w parts")
@option("--host", default="127.0.0.1", show_default=True, metavar="meta_address", help="help_host")
@option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="help_port")
@workspace_option
def serve(host: str, port: int, folder: Path) -> None:
    workspace = open_workspace(folder)
    advise_reindex(workspace)

    from chuisou.kernels import expect_much_text
    from chuisou.web import server

    def announce(url: str, is_loopback: bool) -> None:
        gc.freeze()  # What is loaded by now stays, and need not be swept in mid-request.
        say(t("is_serving", folder=folder, url=url))
        if not is_loopback:
            say(t.server_has_no_login)

    logging.getLogger().addHandler(_ServerLog(logging.WARNING))
    sys.setswitchinterval(_SWITCH_INTERVAL)
    expect_much_text()  # Or else some visitor would wait for the compiler.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):  # It is how a server is meant to end.
        server.serve(workspace, host, port, announce)


@command("report -o parts.html -w parts")
@result_options("html", file="chuisou-report.html")
@workspace_option
def report(destination: Destination, folder: Path) -> None:
    from chuisou.web.report import report as report_on

    workspace = open_workspace(folder)
    with destination.opened():
        show(report_on(workspace, t.language))
    advise_reindex(workspace)
