"""Where a command's results go, and in which format: `--format` and `-o FILE`."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from chuisou.cli.options import FILE, Command, group, refuse_overwriting
from chuisou.cli.output import results_to, show_csv, show_json
from chuisou.settings import SETTINGS_FILE, STORE_FILE

_SUFFIXES = {"txt": "text"}
_BINARY = ("xlsx", "warc")
_OTHER_FORMATS = ("xls", "xlsx", "csv", "json", "doc", "docx", "pdf", "gz", "zip")


class Destination(NamedTuple):
    style: str
    path: Path | None

    def opened(self) -> AbstractContextManager[None]:
        return results_to(self.path)

    def write_json(self, record: Any) -> None:
        show_json(record, indent=2)

    def write_table(self, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
        if self.style == "xlsx":
            from chuisou.workbook import write_workbook

            write_workbook(sys.stdout.buffer, header, rows)
        else:
            show_csv(header, rows)


def result_options(*styles: str) -> Callable[[Command], Command]:
    """The command gets a `destination`. The first style is the default."""

    def decorate(command: Any) -> Any:
        @wraps(command)
        def run(*, style: str | None, output: Path | None, **options: Any) -> None:
            if output:
                refuse_overwriting(
                    output, [options["folder"] / it for it in (SETTINGS_FILE, STORE_FILE)]
                )
            command(destination=Destination(_style(styles, style, output), output), **options)

        return group(
            click.option(
                "--format",
                "style",
                type=click.Choice(styles, case_sensitive=False),
                help=f"[default: by the suffix of -o, else {styles[0]}]",
            ),
            click.option(
                "-o", "--output", type=FILE, metavar="FILE", help="In place of standard output."
            ),
        )(run)

    return decorate


def _style(styles: Sequence[str], chosen: str | None, output: Path | None) -> str:
    name = output.name.lower() if output else ""
    suffix = name.removesuffix(".gz").rpartition(".")[2]
    suffix = "jsonl" if suffix == "json" and "jsonl" in styles else _SUFFIXES.get(suffix, suffix)
    if not chosen and suffix in _OTHER_FORMATS and suffix not in styles:
        raise click.UsageError(
            f"Cannot write .{suffix} files. The formats are {', '.join(styles)}."
        )
    style = chosen or (suffix if suffix in styles else styles[0])
    if style != "warc" and name.endswith(".gz"):
        raise click.UsageError("Only a WARC file can be compressed, as in -o FILE.warc.gz.")
    if style in _BINARY and not output and sys.stdout.isatty():
        raise click.UsageError(f"That format is not text. Name a file with -o FILE.{style}.")
    return style
