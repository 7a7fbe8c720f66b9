"""Options and arguments whose `help` and `metavar` are keys of the catalogue, and file names."""

import os
from functools import partial
from glob import glob
from pathlib import Path
from typing import Any

import click

from chuisou.cli.language import t

ON_WINDOWS = os.name == "nt"


class _FileName(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # No shell of Windows does this for a program.
        name = os.path.expanduser(value) if ON_WINDOWS else value  # noqa: PTH111 (never raises)
        return super().convert(name, param, ctx)


FILE = _FileName(path_type=Path, readable=False)


def files_matching(name: str) -> list[str]:
    """What a Unix shell would have made of `*.pdf`. The shells of Windows leave it to us."""
    if not (ON_WINDOWS and {"*", "?"} & set(name)):
        return [name]
    return sorted(glob(name.replace("[", "[[]"), recursive=True)) or [name]  # noqa: PTH207


class _Parameter(click.Parameter):
    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        cast = super().type_cast_value(ctx, value)
        if self.type is FILE and isinstance(cast, tuple):
            return tuple(Path(name) for path in cast for name in files_matching(str(path)))
        return cast


class _Option(_Parameter, click.Option):
    def make_metavar(self, ctx: click.Context) -> str:
        if self.metavar:
            return t(self.metavar)
        if isinstance(self.type, click.Choice):
            return "|".join(self.type.choices)
        return t.meta_file if self.type is FILE else "N"


class _Argument(_Parameter, click.Argument):
    def make_metavar(self, ctx: click.Context) -> str:
        name = t(self.metavar) if self.metavar else t.meta_file
        return (name if self.required else f"[{name}]") + "..." * (self.nargs == -1)


option = partial(click.option, cls=_Option)
argument = partial(click.argument, cls=_Argument)
