"""The `chuisou` command: options in, presentation out.

Each command imports what it needs when it runs, so that none waits for another's libraries.
"""

import gc
import io
import logging
import os
import sys

import click

from chuisou.cli import (
    changes,
    collecting,
    demo,
    duplicates,
    inspecting,
    products,
    searching,
    segmenting,
    serving,
    topics,
)
from chuisou.cli.notices import announce_compiling
from chuisou.cli.output import say
from chuisou.errors import ChuisouError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> None:
        try:
            super().invoke(context)
            sys.stdout.flush()
        except BrokenPipeError:  # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except ChuisouError as error:
            _fail(f"Error: {error}")
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            _fail(f"Error: {error.strerror or error}{place}.")
        except KeyboardInterrupt:
            _fail("Interrupted. Nothing is lost: run the same command to go on.")


def _fail(message: str) -> None:
    say(message)
    click.get_current_context().exit(1)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="chuisou")
def chuisou() -> None:
    """A focused crawler and search engine for Chinese manufacturing resources.

    New here? Run `chuisou demo`.
    """


for _module in (
    changes,
    collecting,
    demo,
    duplicates,
    inspecting,
    products,
    searching,
    segmenting,
    serving,
    topics,
):
    for _command in _module.COMMANDS:
        chuisou.add_command(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows a pipe gets the local code page.
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.getLogger().addHandler(logging.NullHandler())  # Problems are counted and listed.
    announce_compiling()
    # The default sweeps the large, long-lived tables of a crawl again and again for no garbage.
    gc.set_threshold(50_000, 20, 100)
    try:
        chuisou(prog_name="chuisou")
    finally:
        gc.freeze()  # Nor need the exit sweep them.
