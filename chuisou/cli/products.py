"""The commands `products` and `picture`."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chuisou.cli.commands import QueryCommand, command
from chuisou.cli.dropped import say_dropped
from chuisou.cli.language import t
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import open_workspace, page_option, workspace_option
from chuisou.cli.output import say, show, show_table
from chuisou.cli.parameters import FILE, argument, option
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.searching import say_understood, suggest
from chuisou.cli.wording import for_this_workspace, places_in_file
from chuisou.errors import InputError
from chuisou.files import replace_file
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.search.products.comparison import Comparison

_SHOWN = 20
_COLUMNS_SHOWN = 5
_WIDEST_CELL = 24


@command(
    "products 空压机 功率30kW以下 -w parts",
    "products 轴承 内径25 --sort 重量 -o bearings.xlsx -w parts",
    "products CK6140 OR CK6150 --compare -w parts",
    cls=QueryCommand,
)
@argument("words", nargs=-1, required=True, metavar="meta_query")
@option("--limit", type=click.IntRange(0), help="help_limit_products")
@page_option
@option("--sort", default="", metavar="meta_attribute", help="help_sort_products")
@option("--compare", is_flag=True, help="help_compare")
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
            show(t("products_match", n=found.total) if found.total else t.no_product_matches)
        elif compare:
            _show_side_by_side(workspace.compare(found.products), offset)
        else:
            show(t("product_count", n=found.total) + "\n")
            wanted = [*filter(None, [sort.strip(" -")]), *found.understood.attributes]
            _show_products(workspace.compare(found.products), wanted, offset)
    if 0 < len(found.products) < found.total:
        say(t("some_of_the_products", n=len(found.products), total=found.total))
    say_dropped(found.dropped, workspace)
    suggest(found.suggestion)
    advise_reindex(workspace)


def _show_side_by_side(table: "Comparison", offset: int) -> None:
    header, rows = table.side_by_side()
    marks = {
        it.heading: [" †" * bool(value.picture) for value in it.values] for it in table.columns
    }
    names = {"name": t.column_name, "model": t.column_model, "site": t.column_site}
    shown = (
        [
            _short(str(cell)) + mark
            for cell, mark in zip_longest(
                [names.get(name, name), *cells], ["", "", *marks.get(name, ())], fillvalue=""
            )
        ]
        for name, *cells in rows
        if name in names or name in marks  # The sources are listed below.
    )
    titles = (f"{rank}. {title}" for rank, title in enumerate(header[2:], offset + 1))
    show_table([t.attribute, t.differs, *titles], shown)
    _show_sources(table, offset)


def _show_products(table: "Comparison", wanted: list[str], offset: int) -> None:
    columns = table.shared_columns(_COLUMNS_SHOWN, wanted)
    show_table(
        ("#", t.column_model, t.column_name, *(_short(column.name) for column in columns)),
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
        show(t.footnote_page_match)
    _show_sources(table, offset)


def _show_sources(table: "Comparison", offset: int) -> None:
    ranks: dict[str, list[str]] = {}
    for rank, it in enumerate(table.products, offset + 1):
        places = (
            readable(it.url),
            *places_in_file(it.file, it.sheet, it.page),
            *(t("footnote_picture_number", n=picture) for picture in it.pictures),
        )
        ranks.setdefault("  ".join(places), []).append(str(rank))
    show()
    for source, numbers in ranks.items():
        show(f"{','.join(numbers)}: {source}")
    if pictures := [picture for it in table.products for picture in it.pictures]:
        show(for_this_workspace(t("footnote_picture", n=pictures[0])))


def _short(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


@command("picture 12 -w parts")
@argument("number", type=click.IntRange(1), metavar="meta_number")
@option("-o", "--output", type=FILE, help="help_picture_output")
@workspace_option
def picture(number: int, output: Path | None, folder: Path) -> None:
    if (stored := open_workspace(folder).picture(number)) is None:
        raise InputError(t("no_such_picture", n=number))
    path = output or Path(f"picture-{number}{stored.suffix}")
    replace_file(path, stored.data)
    say(t("wrote_file", path=path))
