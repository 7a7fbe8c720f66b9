"""The `search` and `suppliers` commands."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from chuisou.cli.commands import QueryCommand, command
from chuisou.cli.dropped import say_dropped
from chuisou.cli.hits import show_hits, show_sites, show_suppliers
from chuisou.cli.language import t
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import open_workspace, page_option, workspace_option
from chuisou.cli.output import say, show
from chuisou.cli.parameters import FILE, argument, option
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.wording import labelled
from chuisou.errors import InputError
from chuisou.files import line_error, numbered_lines
from chuisou.messages import Message

if TYPE_CHECKING:
    from chuisou.index.engine import Order
    from chuisou.search.query.understanding import Understanding

_QUOTED_CELL = re.compile('"(?:[^"]|"")*"')


_sort_option = option(
    "--sort",
    "order",
    type=click.Choice(("relevance", "topic", "date"), case_sensitive=False),
    default="relevance",
    show_default=True,
    help="help_sort",
)


@command(
    "search 不锈钢 轴承 -w parts",
    "search 车床 OR 铣床 site:example.com --sort date -w parts",
    "search 数控车床 -二手 -o lathes.xlsx -w parts",
    cls=QueryCommand,
)
@argument("words", nargs=-1, metavar="meta_query")
@option("--limit", type=click.IntRange(0), default=10, show_default=True, help="help_limit")
@page_option
@option("--exact", is_flag=True, help="help_exact")
@_sort_option
@option("--one-per-site", is_flag=True, help="help_one_per_site")
@option("--count-sites", is_flag=True, help="help_count_sites")
@option("--queries", type=FILE, help="help_queries")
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
    style = destination.style
    if bool(words) == bool(queries) or bool(queries) != (style == "trec"):
        raise click.UsageError(t.give_a_query)
    workspace, offset = open_workspace(folder), (page - 1) * limit
    options |= {"limit": limit, "offset": offset}
    if queries:
        with destination.opened():
            for name, query in dict(_read_queries(queries)).items():
                hits = workspace.search(query, suggest=False, **options).hits
                for rank, hit in enumerate(hits, offset + 1):
                    document = re.sub(r"\s", lambda space: quote(space[0]), hit.url)
                    # trec_eval orders by score, whatever the rank.
                    score = hit.score if options["order"] == "relevance" else 1 / rank
                    show(f"{name} Q0 {document} {rank} {score!r} chuisou")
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
        say_dropped(results.dropped, workspace)
        suggest(results.suggestion)
    advise_reindex(workspace)


@command(
    "suppliers 回转支承 -o suppliers.xlsx -w parts",
    "suppliers 江苏 卷扬机 -w parts",
    cls=QueryCommand,
)
@argument("words", nargs=-1, required=True, metavar="meta_query")
@option("--limit", type=click.IntRange(0), help="help_limit_suppliers")
@_sort_option
@result_options("text", "csv", "xlsx", "json")
@workspace_option
def suppliers(
    words: Sequence[str], limit: int | None, order: "Order", destination: Destination, folder: Path
) -> None:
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
            show(t("suppliers_match", n=found.total) if found.total else t.no_supplier_matches)
    if 0 < len(found.suppliers) < found.total:
        say(t("some_of_the_suppliers", n=len(found.suppliers), total=found.total))
    if found.siteless_pages:
        say(t("siteless_left_out", n=found.siteless_pages))
    say_dropped(found.dropped, workspace)
    suggest(found.suggestion)
    advise_reindex(workspace)


def say_understood(understood: "Understanding") -> None:
    meanings = [each.meaning for each in understood.conditions if each.meaning]
    meanings += (
        t("term_means", text=term.text, meaning=term.meaning) for term in understood.renamed
    )
    if meanings or understood.wrapping:
        say(
            labelled(
                t.understood, t.list_semicolon.join(filter(None, [understood.words, *meanings]))
            )
        )
    for each in understood.conditions:
        if each.problem:
            say(t(f"condition_{each.problem}", text=each.text))


def suggest(suggestion: str | None) -> None:
    if suggestion:
        sys.stdout.flush()
        say(labelled(t.did_you_mean, suggestion))


def _read_queries(path: Path) -> Iterator[tuple[str, str]]:
    from chuisou.search.query.syntax import LONGEST_QUERY

    names = set()
    for number, line in numbered_lines(path):
        if not (cells := re.fullmatch(r'("[^\s"]+"|[^\s"]+) *\t+([^\t]+)', line)):
            raise line_error(path, number, Message("queries_line_is_malformed"))
        name, query = cells.groups()
        # A spreadsheet's quoting shows in a quoted id or doubled quotes. Other quotes are a phrase.
        if name[0] == '"' or ('""' in query and _QUOTED_CELL.fullmatch(query)):
            name, query = (
                name.strip('"'),
                query.removeprefix('"').removesuffix('"').replace('""', '"'),
            )
        if name in names:
            raise line_error(path, number, Message("queries_id_is_repeated", name=name))
        if len(query) > LONGEST_QUERY:
            raise line_error(path, number, Message("queries_line_is_too_long", n=LONGEST_QUERY))
        names.add(name)
        yield name, query
    if not names:
        raise InputError(Message("queries_file_is_empty", path=path))
