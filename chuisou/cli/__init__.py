"""The `chuisou` command: options in, presentation out.

Each command imports what it needs when it runs, so that none waits for another's libraries.
"""

import gc
import io
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click

from chuisou.cli.changes import changes
from chuisou.cli.click_words import translate_click
from chuisou.cli.collecting import add, crawl, move, refresh, reindex, remove
from chuisou.cli.commands import Group
from chuisou.cli.demo import demo
from chuisou.cli.duplicates import dedup, similar
from chuisou.cli.explaining import explain, history
from chuisou.cli.inspecting import export, seeds, status
from chuisou.cli.language import choose_language, t
from chuisou.cli.notices import announce_compiling
from chuisou.cli.output import say
from chuisou.cli.products import picture, products
from chuisou.cli.searching import search, suppliers
from chuisou.cli.segmenting import compare, dictionary, segment
from chuisou.cli.serving import report, serve
from chuisou.cli.topics import topic
from chuisou.errors import ChuisouError

_JOBS = {
    "job_start": (demo,),
    "job_collect": (crawl, add),
    "job_find": (search, products, suppliers, serve, picture, export),
    "job_follow": (refresh, changes, history),
    "job_maintain": (status, explain, report, seeds, reindex, remove, move),
    "job_specialist": (topic, dictionary, segment, compare, dedup, similar),
}


class _Program(Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        # Left to read them itself, Click on Windows would expand `轴承*` and `a$$b`.
        arguments = sys.argv[1:] if args is None else args
        choose_language(arguments)
        translate_click()
        return super().main(arguments, *more, **options)

    def jobs(self) -> Mapping[str, Sequence[click.Command]]:
        return {t(heading): commands for heading, commands in _JOBS.items()}

    def invoke(self, context: click.Context) -> None:
        try:
            super().invoke(context)
            sys.stdout.flush()
        except BrokenPipeError:  # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (ChuisouError, OSError) as error:
            say(t("error_line", message=t.translate(error)))
            context.exit(1)
        except KeyboardInterrupt:
            say(t.was_interrupted)
            context.exit(1)


chuisou = _Program(
    "chuisou",
    commands=[each for commands in _JOBS.values() for each in commands],
    context_settings={"max_content_width": 100},
)
click.version_option(package_name="chuisou", help="help_version")(chuisou)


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
