"""Where a command's results go, and in which format: `--format` and `-o FILE`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from chuisou.cli import parameters
from chuisou.cli.language import t
from chuisou.cli.options import Decorated, group, refuse_overwriting
from chuisou.cli.output import results_to, say, show_csv, show_json
from chuisou.cli.parameters import FILE, option
from chuisou.cli.wording import listed
from chuisou.settings import SETTINGS_FILE, STORE_FILE

_SUFFIXES = {"txt": "text", "htm": "html"}
_BINARY = ("xlsx", "warc")
_OTHER_FORMATS = (
    "xls",
    "xlsx",
    "csv",
    "json",
    "jsonl",
    "html",
    "warc",
    "doc",
    "docx",
    "pdf",
    "gz",
    "zip",
)


class Destination(NamedTuple):
    style: str
    path: Path | None

    @contextmanager
    def opened(self) -> Iterator[None]:
        with results_to(self.path):
            yield
        if self.path:
            say(t("wrote_file", path=self.path))
        elif self.style == "csv" and parameters.ON_WINDOWS and not sys.stdout.isatty():
            say(t.redirection_garbles)

    def write_json(self, record: Any) -> None:
        show_json(record, indent=2)

    def write_table(self, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
        if self.style == "xlsx":
            from chuisou.search.table_words import translated
            from chuisou.workbook import write_workbook

            write_workbook(sys.stdout.buffer, *translated(t.catalogue, header, rows))
        else:
            show_csv(header, rows)


def result_options(*styles: str, file: str | None = None) -> Callable[[Decorated], Decorated]:
    """The command gets a `destination`. The first style is the default, and so is any `file`."""

    def decorate(command: Any) -> Any:
        @wraps(command)
        def run(*, output: Path | None, style: str | None = None, **options: Any) -> None:
            if path := None if output == Path("-") else output:
                refuse_overwriting(path, _inputs(options))
            command(destination=Destination(_style(styles, style, path), path), **options)

        kind = click.Choice(styles, case_sensitive=False)
        choice = option("--format", "style", type=kind, help="help_format")
        output = option(
            "-o", "--output", type=FILE, default=file, show_default=file, help="help_output"
        )
        return group(output, *[choice] * (len(styles) > 1))(run)

    return decorate


def _inputs(options: Mapping[str, Any]) -> Iterator[Path]:
    for value in options.values():
        yield from (
            it for it in (value if type(value) is tuple else [value]) if isinstance(it, Path)
        )
    if folder := options.get("folder"):
        yield from (folder / name for name in (SETTINGS_FILE, STORE_FILE))


def _style(styles: Sequence[str], chosen: str | None, output: Path | None) -> str:
    name = output.name.lower() if output else ""
    suffix = name.removesuffix(".gz").rpartition(".")[2]
    suffix = "jsonl" if suffix == "json" and "jsonl" in styles else _SUFFIXES.get(suffix, suffix)
    if not chosen and suffix in _OTHER_FORMATS and suffix not in styles:
        raise click.UsageError(t("cannot_write_suffix", suffix=suffix, formats=listed(styles)))
    style = chosen or (suffix if suffix in styles else styles[0])
    if style != "warc" and name.endswith(".gz"):
        raise click.UsageError(t.only_warc_is_compressed)
    if style in _BINARY and not output and sys.stdout.isatty():
        raise click.UsageError(t("format_needs_a_file", suffix=style))
    return style
