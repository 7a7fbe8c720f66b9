"""The `serve` and `report` commands."""

import gc
import logging
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import FILE, open_workspace, workspace_option
from chuisou.cli.output import say, show
from chuisou.files import replace_file

_SECONDS_BETWEEN_REPEATS = 60
# A search gives up the GIL at each row that it reads. Beside a long download it would wait the
# default 5 ms to get it back, every time.
_SWITCH_INTERVAL = 0.0005


class _ServerLog(logging.Handler):
    """A broken workspace fails every request alike, so a line is not repeated at once."""

    _last, _quiet_until = "", 0.0

    def emit(self, record: logging.LogRecord) -> None:
        line = self.format(record)
        if line != self._last or time.monotonic() > self._quiet_until:
            self._last, self._quiet_until = line, time.monotonic() + _SECONDS_BETWEEN_REPEATS
            say(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}")


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="H",
    help="The address to listen on. 0.0.0.0 lets other machines in.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="P",
    help="0 takes any free one.",
)
@workspace_option
def serve(host: str, port: int, folder: Path) -> None:
    """Serve the search page, the JSON API and the crawl view. It only reads.

    \b
    Example:
      chuisou serve --port 8080 -w parts
    """
    workspace = open_workspace(folder)
    advise_reindex(workspace)

    from chuisou.kernels import expect_much_text
    from chuisou.web import server

    def announce(url: str, is_loopback: bool) -> None:
        gc.freeze()  # What is loaded by now stays, and need not be swept in mid-request.
        say(f"Serving {folder} at {url} (Ctrl-C stops it)")
        if not is_loopback:
            say("There is no login: whoever can reach this address can read the whole workspace.")

    logging.getLogger().addHandler(_ServerLog(logging.WARNING))
    sys.setswitchinterval(_SWITCH_INTERVAL)
    expect_much_text()  # Or else some visitor would wait for the compiler.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):  # It is how a server is meant to end.
        server.serve(workspace, host, port, announce)


@click.command()
@click.option(
    "-o",
    "--output",
    type=FILE,
    default="chuisou-report.html",
    show_default=True,
    metavar="FILE",
    help="Or - for standard output.",
)
@click.option(
    "--language",
    type=click.Choice(("en", "zh"), case_sensitive=False),
    default="en",
    show_default=True,
)
@workspace_option
def report(output: Path, language: str, folder: Path) -> None:
    """Write how the crawl has gone as one self-contained HTML file.

    \b
    Example:
      chuisou report -o parts.html --language zh -w parts
    """
    from chuisou.web.report import report as report_on

    workspace = open_workspace(folder)
    page = report_on(workspace, language)
    if str(output) == "-":
        show(page)
    else:
        replace_file(output, f"{page}\n".encode())
        say(f"Wrote {output}.")
    advise_reindex(workspace)


COMMANDS = (serve, report)
