"""Commands whose help comes from the catalogue: `about_NAME`, a summary and then any details."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from chuisou.cli.help_layout import HelpLayout
from chuisou.cli.language import OPTION, t
from chuisou.cli.parameters import option
from chuisou.messages import LANGUAGES

_language_option = option(
    OPTION,
    type=click.Choice(LANGUAGES, case_sensitive=False),
    expose_value=False,  # `choose_language` has read it. Here it is checked.
    help="help_language",
)


class _Context(click.Context):
    formatter_class = HelpLayout


class Command(click.Command):
    context_class = _Context

    def __init__(self, *arguments: Any, examples: Sequence[str] = (), **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.examples = [f"chuisou {example}" for example in examples]
        _language_option(self)

    @property
    def about(self) -> list[str]:
        return t(f"about_{self.name}").split("\n")

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        # Not a setting of the context: Click keeps the option that the first context gave.
        return ["-h", "--help"]

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        if found := super().get_help_option(ctx):
            found.help = "help_help"
        return found

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        arguments = (piece for it in self.params for piece in it.get_usage_pieces(ctx))
        return [f"[{t.meta_options}]", *arguments]

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_usage(ctx, formatter)
        with formatter.indentation():
            for paragraph in self.about:
                formatter.write_paragraph()
                formatter.write_text(paragraph)
        self.format_examples(formatter)
        options = (it for it in self.get_params(ctx) if isinstance(it, click.Option))
        with formatter.section(t.heading_options):
            formatter.write_dl([_option_row(each, ctx) for each in options])

    def format_examples(self, formatter: click.HelpFormatter) -> None:
        with formatter.section(t("heading_examples", n=len(self.examples))):
            for example in self.examples:  # Never wrapped, so that it can be copied.
                formatter.write(f"  {example}\n")


class QueryCommand(Command):
    """Its words may start with a minus."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        # Behind a space, the excluded word `-wood` is not taken for `-w ood`.
        shielded = [re.sub(r"^(?=-[^-])(?!-[who]$)", " ", each) for each in arguments]
        return super().parse_args(context, shielded)


class Group(Command, click.Group):
    """Its help lists each command with its summary and first example."""

    def jobs(self) -> Mapping[str, Sequence[click.Command]]:
        """The commands under each heading."""
        return {t.heading_commands: list(self.commands.values())}

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), f"{t.meta_command} ..."]

    def format_examples(self, formatter: click.HelpFormatter) -> None:
        for heading, commands in self.jobs().items():
            with formatter.section(heading):
                formatter.write_dl([row for each in commands for row in _command_rows(each)])


def command(
    *examples: str, name: str | None = None, cls: type[Command] = Command
) -> Callable[[Callable[..., None]], Command]:
    return click.command(name, cls=cls, examples=examples)


def _command_rows(command: click.Command, parent: str = "") -> list[tuple[str, str]]:
    assert isinstance(command, Command)
    if isinstance(command, Group):
        parts = command.commands.values()
        return [row for each in parts for row in _command_rows(each, f"{command.name} ")]
    return [(f"{parent}{command.name}", f"{command.about[0]}\n\b  {command.examples[0]}")]


def _option_row(option: click.Option, context: click.Context) -> tuple[str, str]:
    names = " / ".join(", ".join(it) for it in (option.opts, option.secondary_opts) if it)
    default = option.default if option.show_default is True else option.show_default
    notes = [t("option_default", value=default)] * bool(option.show_default)
    notes += [t.option_repeatable] * option.multiple + [t.option_required] * option.required
    text = " ".join([t(option.help or ""), *(f"[{note}]" for note in notes)])
    return names if option.is_flag else f"{names} {option.make_metavar(context)}", text
