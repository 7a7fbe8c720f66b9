"""Options that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from chuisou.cli.first_run import build_tables_meanwhile
from chuisou.errors import InputError
from chuisou.settings import ENGINES, SETTINGS_FILE, Settings, with_changes

if TYPE_CHECKING:
    from chuisou.workspace import Workspace

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, readable=False)
DEFAULT_WORKSPACE = "chuisou-workspace"


def group(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def folder_option(help_text: str, **extra: Any) -> Callable[[Command], Command]:
    return click.option(
        "-w", "--workspace", "folder", type=FILE, metavar="DIR", help=help_text, **extra
    )


def chart_option(help_text: str) -> Callable[[Command], Command]:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() != ".svg":
            raise click.BadParameter("the chart is an SVG image; end its name with .svg")
        return path

    return click.option("--chart", type=FILE, metavar="FILE.svg", help=help_text, callback=check)


def _default_workspace() -> Path:
    return Path() if Path(SETTINGS_FILE).is_file() else Path(DEFAULT_WORKSPACE)


workspace_option = folder_option(
    f"The workspace.  [default: this folder if it is one, else {DEFAULT_WORKSPACE}]",
    default=_default_workspace,
)

dictionary_option = click.option(
    "--dict",
    "dictionaries",
    type=FILE,
    metavar="FILE",
    multiple=True,
    help="A word list: one word a line, or jieba's format. Repeatable; a later one wins.",
)

placement_options = group(
    click.option(
        "--engine", type=click.Choice(ENGINES), help="The index engine.  [default: whoosh]"
    ),
    click.option("--store", metavar="URL", help="A PostgreSQL database that workers share."),
    click.option("--opensearch", metavar="URL", help="The server of that engine."),
)

verdict_options = group(
    click.option("--topic", metavar="NAME_OR_FILE", help="What to keep.  [default: manufacturing]"),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        metavar="R",
        help="The least cosine of a kept page; 0 keeps all.  [default: the topic's own]",
    ),
    click.option(
        "--dedup/--no-dedup", default=None, help="Leave near-duplicates out of the index."
    ),
    click.option(
        "--domain-only/--all-words",
        default=None,
        help="Index only domain terms and model numbers.  [default: all words]",
    ),
    placement_options,
)


def format_option(*choices: str) -> Callable[[Command], Command]:
    kind = click.Choice(choices, case_sensitive=False)
    return click.option("--format", "style", type=kind, default=choices[0], show_default=True)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user named, checked."""
    chosen = {name: value for name, value in options.items() if value is not None and value != ()}
    try:
        with_changes(Settings(), chosen)
    except InputError as error:
        raise click.UsageError(str(error)) from error
    return chosen


def open_workspace(folder: Path, *, create: bool = False) -> "Workspace":
    if create:
        build_tables_meanwhile()
    from chuisou.workspace import Workspace

    return click.get_current_context().with_resource(Workspace(folder, create=create))


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    if output.resolve() in map(Path.resolve, inputs):
        raise click.BadParameter(f"{output} is also an input", param_hint="--output")
