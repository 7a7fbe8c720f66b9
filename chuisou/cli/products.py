"""The commands `products` and `picture`."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chuisou.cli.dropped import say_dropped
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import FILE, open_workspace, workspace_option
from chuisou.cli.output import say, show, show_table
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.searching import QueryCommand, say_understood, suggest
from chuisou.errors import InputError
from chuisou.files import replace_file
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.search.products.comparison import Comparison

_SHOWN = 20
_COLUMNS_SHOWN = 5
_WIDEST_CELL = 24


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=f"[default: {_SHOWN}, or all in a table file]",
)
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Of --limit each.")
@click.option(
    "--sort", default="", metavar="ATTRIBUTE", help="Smallest first; -ATTRIBUTE for largest first."
)
@click.option("--compare", is_flag=True, help="Side by side, with the differences marked.")
@result_options("text", "json", "csv", "xlsx")
@workspace_option
def products(
    words: Sequence[str],
    limit: int | None,
    page: int,
    sort: str,
    compare: bool,
    destination: Destination,
    folder: Path,
) -> None:
    """Find products by their specifications.

    \b
    Examples:
      chuisou products 空压机 功率30kW以下 排气量3m3/min以上 -w parts
      chuisou products 轴承 内径25 --sort 重量 -o bearings.xlsx -w parts
      chuisou products CK6140 OR CK6150 --compare -w parts
    """
    workspace, style = open_workspace(folder), destination.style
    if limit is None and (compare or style not in ("csv", "xlsx")):
        limit = _SHOWN
    offset = (page - 1) * (limit or 0)
    found = workspace.products(" ".join(words), limit, offset=offset, sort=sort)
    say_understood(found.understood)
    with destination.opened():
        if style == "json":
            destination.write_json(found.as_record())
        elif style != "text":
            table = workspace.compare(found.products)
            destination.write_table(*(table.side_by_side() if compare else table.as_table()))
        elif not found.products:
            show(f"{found.total:,} products match." if found.total else "No product matches.")
        elif compare:
            _show_side_by_side(workspace.compare(found.products), offset)
        else:
            show(f"{found.total:,} product{'s' * (found.total != 1)}\n")
            wanted = [*filter(None, [sort.strip(" -")]), *found.understood.attributes]
            _show_products(workspace.compare(found.products), wanted, offset)
    if 0 < len(found.products) < found.total:
        say(f"These are {len(found.products):,} of {found.total:,} products.")
    say_dropped(found.dropped)
    suggest(found.suggestion)
    advise_reindex(workspace)


def _show_side_by_side(table: "Comparison", offset: int) -> None:
    header, rows = table.side_by_side()
    marks = {
        it.heading: [" †" * bool(value.picture) for value in it.values] for it in table.columns
    }
    shown = (
        [
            _short(str(cell)) + mark
            for cell, mark in zip_longest(row, ["", "", *marks.get(row[0], ())], fillvalue="")
        ]
        for row in rows
        if row[0] not in ("url", "read from pictures")
    )
    show_table(header, shown)
    _show_sources(table, offset)


def _show_products(table: "Comparison", wanted: list[str], offset: int) -> None:
    columns = table.shared_columns(_COLUMNS_SHOWN, wanted)
    show_table(
        ("#", "Model", "Name", *(_short(column.name) for column in columns)),
        (
            (
                offset + at + 1,
                _short(product.model),
                _short(product.name) + " *" * (product.match == "page"),
                *(
                    _short(it.values[at].text) + " †" * bool(it.values[at].picture)
                    for it in columns
                ),
            )
            for at, product in enumerate(table.products)
        ),
    )
    if any(product.match == "page" for product in table.products):
        show("* Its page has your words, but its name does not.")
    _show_sources(table, offset)


def _show_sources(table: "Comparison", offset: int) -> None:
    ranks: dict[str, list[str]] = {}
    for rank, it in enumerate(table.products, offset + 1):
        places = (
            readable(it.url),
            it.file,
            it.sheet and f"sheet {it.sheet}",
            it.page and f"page {it.page}",
            *(f"† picture {picture}" for picture in it.pictures),
        )
        ranks.setdefault("  ".join(map(str, filter(None, places))), []).append(str(rank))
    show()
    for source, numbers in ranks.items():
        show(f"{','.join(numbers)}: {source}")
    if pictures := [picture for it in table.products for picture in it.pictures]:
        show(f"† Read from a picture, so check it. `chuisou picture {pictures[0]}` saves that one.")


def _short(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


@click.command()
@click.argument("number", type=click.IntRange(1))
@click.option(
    "-o", "--output", type=FILE, metavar="FILE", help="[default: picture-NUMBER.jpg or so]"
)
@workspace_option
def picture(number: int, output: Path | None, folder: Path) -> None:
    """Save a stored picture that values were read from.

    \b
    Example:
      chuisou picture 12 -w parts
    """
    if (stored := open_workspace(folder).picture(number)) is None:
        raise InputError(f"There is no picture {number}. `chuisou products` gives their numbers.")
    path = output or Path(f"picture-{number}{stored.suffix}")
    replace_file(path, stored.data)
    say(f"Saved {path}.")


COMMANDS = (products, picture)
