"""The `search` and `suppliers` commands."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from chuisou.cli.dropped import say_dropped
from chuisou.cli.hits import show_hits, show_sites, show_suppliers
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import FILE, open_workspace, workspace_option
from chuisou.cli.output import say, show
from chuisou.cli.result_files import Destination, result_options
from chuisou.errors import InputError
from chuisou.files import line_error, numbered_lines

if TYPE_CHECKING:
    from chuisou.index.engine import Order
    from chuisou.search.query.understanding import Understanding

_QUOTED_CELL = re.compile('"(?:[^"]|"")*"')


class QueryCommand(click.Command):
    """Its words may start with a minus."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        # Behind a space, the excluded word `-wood` is not taken for `-w ood`.
        shielded = [re.sub(r"^(?=-[^-])(?!-[who]$)", " ", each) for each in arguments]
        return super().parse_args(context, shielded)


_sort_option = click.option(
    "--sort",
    "order",
    type=click.Choice(("relevance", "topic", "date"), case_sensitive=False),
    default="relevance",
    show_default=True,
    help="By BM25, by similarity to the topic, or newest first.",
)


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="QUERY")
@click.option(
    "--queries", type=FILE, metavar="FILE", help="One `id<TAB>query` a line, for --format trec."
)
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, metavar="N")
@click.option(
    "--page", type=click.IntRange(1), default=1, metavar="N", help="Of --limit hits each."
)
@click.option("--exact", is_flag=True, help="Leave out partial matches.")
@_sort_option
@click.option("--one-per-site", is_flag=True, help="Only the best hit of each supplier's site.")
@click.option("--count-sites", is_flag=True, help="Also count the matches of each site.")
@result_options("text", "json", "csv", "xlsx", "trec")
@workspace_option
def search(
    words: Sequence[str],
    queries: Path | None,
    limit: int,
    page: int,
    destination: Destination,
    folder: Path,
    **options: Any,
) -> None:
    """Search a workspace. A query may use "phrases", OR, -word, site:, title: and conditions.

    \b
    Examples:
      chuisou search 不锈钢轴承 -w parts
      chuisou search 车床 OR 铣床 site:example.com --sort date -w parts
      chuisou search '"数控车床" -二手' -o lathes.xlsx -w parts
    """
    style = destination.style
    if bool(words) == bool(queries) or bool(queries) != (style == "trec"):
        raise click.UsageError("Give a QUERY, or else --queries FILE with --format trec.")
    workspace, offset = open_workspace(folder), (page - 1) * limit
    options |= {"limit": limit, "offset": offset}
    if queries:
        with destination.opened():
            for name, query in dict(_read_queries(queries)).items():
                hits = workspace.search(query, suggest=False, **options).hits
                for rank, hit in enumerate(hits, offset + 1):
                    document = re.sub(r"\s", lambda space: quote(space[0]), hit.url)
                    show(f"{name} Q0 {document} {rank} {hit.score!r} chuisou")
    else:
        results = workspace.search(" ".join(words), **options)
        say_understood(results.understood)
        with destination.opened():
            if style == "json":
                destination.write_json(results.as_record())
            elif style != "text":
                destination.write_table(*results.as_table())
            else:
                show_hits(results, offset, one_per_site=options["one_per_site"])
                show_sites(results.sites if options["count_sites"] else {})
        say_dropped(results.dropped)
        suggest(results.suggestion)
    advise_reindex(workspace)


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Firms.  [default: all]")
@_sort_option
@result_options("text", "csv", "xlsx", "json")
@workspace_option
def suppliers(
    words: Sequence[str], limit: int | None, order: "Order", destination: Destination, folder: Path
) -> None:
    """List the firms that match, with the contact details that each publishes.

    \b
    Examples:
      chuisou suppliers 回转支承 -o suppliers.xlsx -w parts
      chuisou suppliers 江苏 卷扬机 -w parts
    """
    workspace = open_workspace(folder)
    snippets = destination.style not in ("csv", "xlsx")
    found = workspace.suppliers(" ".join(words), limit, order=order, snippets=snippets)
    say_understood(found.understood)
    with destination.opened():
        if destination.style == "json":
            destination.write_json(found.as_record())
        elif destination.style != "text":
            destination.write_table(*found.as_table())
        elif found.suppliers:
            show_suppliers(found)
        else:
            show(
                f"{found.total:,} suppliers match."
                if found.total
                else "No supplier has a full match."
            )
    if 0 < len(found.suppliers) < found.total:
        say(f"These are {len(found.suppliers):,} of {found.total:,} suppliers.")
    if found.siteless_pages:
        say(f"Matches in local files and records with no URL, left out: {found.siteless_pages:,}.")
    say_dropped(found.dropped)
    suggest(found.suggestion)
    advise_reindex(workspace)


def say_understood(understood: "Understanding") -> None:
    meanings = [each.meaning for each in understood.conditions if each.meaning]
    meanings += (f"{term.text} is {term.meaning}" for term in understood.renamed)
    if meanings or understood.wrapping:
        say(f"Understood as: {'; '.join(filter(None, [understood.words, *meanings]))}")
    for each in understood.conditions:
        if each.problem == "unclear":
            say(f"Not understood as a condition: {each.text}. Write it like 功率≤30kW.")
        elif each.problem:
            say(f"No product states anything to compare with {each.text}.")


def suggest(suggestion: str | None) -> None:
    if suggestion:
        sys.stdout.flush()
        say(f"Did you mean: {suggestion}")


def _read_queries(path: Path) -> Iterator[tuple[str, str]]:
    from chuisou.search.query.syntax import LONGEST_QUERY

    names = set()
    for number, line in numbered_lines(path):
        if not (cells := re.fullmatch(r'("[^\s"]+"|[^\s"]+) *\t+([^\t]+)', line)):
            raise line_error(path, number, "expected an id without spaces, a tab and a query")
        name, query = cells.groups()
        # A spreadsheet's quoting shows in a quoted id or doubled quotes. Other quotes are a phrase.
        if name[0] == '"' or ('""' in query and _QUOTED_CELL.fullmatch(query)):
            name, query = (
                name.strip('"'),
                query.removeprefix('"').removesuffix('"').replace('""', '"'),
            )
        if name in names:
            raise line_error(path, number, f"the id {name} is used twice")
        if len(query) > LONGEST_QUERY:
            raise line_error(path, number, f"a query may have {LONGEST_QUERY:,} characters")
        names.add(name)
        yield name, query
    if not names:
        raise InputError(f"{path} holds no query.")


COMMANDS = (search, suppliers)
