"""Options that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from chuisou.cli.first_run import build_tables_meanwhile
from chuisou.cli.language import t
from chuisou.cli.parameters import FILE, option
from chuisou.cli.wording import NAMED_WORKSPACE
from chuisou.errors import InputError
from chuisou.settings import ENGINES, SETTINGS_FILE, Settings, with_changes

if TYPE_CHECKING:
    from chuisou.workspace import Workspace

Decorated = TypeVar("Decorated", bound=Callable[..., Any])

_DEFAULT_WORKSPACE = "chuisou-workspace"


def group(*options: Callable[[Decorated], Decorated]) -> Callable[[Decorated], Decorated]:
    def apply(command: Decorated) -> Decorated:
        for each in reversed(options):
            command = each(command)
        return command

    return apply


def folder_option(help_key: str, **extra: Any) -> Callable[[Decorated], Decorated]:
    return option(
        "-w", "--workspace", "folder", type=FILE, metavar="meta_folder", help=help_key, **extra
    )


def chart_option(help_key: str) -> Callable[[Decorated], Decorated]:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() != ".svg":
            raise click.BadParameter(t.chart_is_svg)
        return path

    return option("--chart", type=FILE, metavar="meta_chart", help=help_key, callback=check)


def _default_workspace() -> Path:
    return Path() if Path(SETTINGS_FILE).is_file() else Path(_DEFAULT_WORKSPACE)


def _note_workspace(context: click.Context, _option: click.Parameter, folder: Path) -> Path:
    if folder != _default_workspace():
        context.meta[NAMED_WORKSPACE] = folder
    return folder


workspace_option = folder_option(
    "help_workspace", default=_default_workspace, callback=_note_workspace
)

page_option = option("--page", type=click.IntRange(1), default=1, help="help_page")

dictionary_option = option("--dict", "dictionaries", type=FILE, multiple=True, help="help_dict")

placement_options = group(
    option("--engine", type=click.Choice(ENGINES), show_default="whoosh", help="help_engine"),
    option("--store", metavar="meta_url", help="help_store"),
    option("--opensearch", metavar="meta_url", help="help_opensearch"),
)

verdict_options = group(
    option("--topic", metavar="meta_topic", show_default="manufacturing", help="help_topic"),
    option("--threshold", type=click.FloatRange(0, 1), help="help_threshold"),
    option("--dedup/--no-dedup", default=None, help="help_dedup"),
    option("--domain-only/--all-words", default=None, help="help_domain_only"),
    placement_options,
)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user named, checked."""
    chosen = {name: value for name, value in options.items() if value is not None and value != ()}
    try:
        with_changes(Settings(), chosen)
    except InputError as error:
        raise click.UsageError(t.translate(error)) from error
    return chosen


def open_workspace(folder: Path, *, create: bool = False) -> "Workspace":
    if create:
        build_tables_meanwhile()
    from chuisou.workspace import Workspace

    return click.get_current_context().with_resource(Workspace(folder, create=create))


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    if output.resolve() in map(Path.resolve, inputs):
        raise click.BadParameter(t("output_is_an_input", path=output), param_hint="--output")
