"""The `search` command."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from chuisou.cli.options import FILE, format_option, open_workspace, workspace_option
from chuisou.cli.output import plain, show, show_csv, show_json
from chuisou.cli.progress import advise_reindex
from chuisou.errors import InputError
from chuisou.files import line_error, numbered_lines

if TYPE_CHECKING:
    from chuisou.search import Results

_FIELDS = ("url", "title", "snippet", "score", "match", "copies")
_QUOTED_CELL = re.compile('"(?:[^"]|"")*"')


class _Search(click.Command):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        # Behind a space, the excluded word `-wood` is not taken for `-w ood`.
        shielded = [re.sub(r"^(?=-[^-])(?!-[wh]$)", " ", each) for each in arguments]
        return super().parse_args(context, shielded)


@click.command(cls=_Search)
@click.argument("words", nargs=-1, metavar="QUERY")
@click.option(
    "--queries", type=FILE, metavar="FILE", help="One `id<TAB>query` a line, for --format trec."
)
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, metavar="N")
@click.option("--exact", is_flag=True, help="Leave out partial matches.")
@format_option("text", "json", "csv", "trec")
@workspace_option
def search(
    words: Sequence[str], queries: Path | None, limit: int, exact: bool, style: str, folder: Path
) -> None:
    """Search a workspace. Quotes make a phrase, and -word leaves pages out.

    \b
    Examples:
      chuisou search 不锈钢轴承 -w parts
      chuisou search '"数控车床" -二手' --format csv -w parts > lathes.csv
    """
    if bool(words) == bool(queries) or bool(queries) != (style == "trec"):
        raise click.UsageError("Give a QUERY, or else --queries FILE with --format trec.")
    workspace = open_workspace(folder)
    if queries:
        for name, query in dict(_read_queries(queries)).items():
            for rank, hit in enumerate(workspace.search(query, limit, exact=exact).hits, 1):
                document = re.sub(r"\s", lambda space: quote(space[0]), hit.url)
                show(f"{name} Q0 {document} {rank} {hit.score!r} chuisou")
    else:
        results = workspace.search(" ".join(words), limit, exact=exact)
        rows = [{name: getattr(hit, name) for name in _FIELDS} for hit in results.hits]
        if style == "json":
            show_json({"total": results.total, "hits": rows}, indent=2)
        elif style == "csv":
            show_csv(_FIELDS, (row.values() for row in rows))
        else:
            show_hits(results)
    advise_reindex(workspace)


def _read_queries(path: Path) -> Iterator[tuple[str, str]]:
    from chuisou.search.query import LONGEST_QUERY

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


def show_hits(results: "Results") -> None:
    partial = results.total - results.full_matches
    show(
        f"{results.full_matches:,} full and {partial:,} partial matches"
        if results.total
        else "No matches."
    )
    for rank, hit in enumerate(results.hits, 1):
        title = _marked(hit.title, hit.title_highlights) or "(no title)"
        copies = (
            f"  (+{hit.copies:,} {'copy' if hit.copies == 1 else 'copies'})" if hit.copies else ""
        )
        click.echo(f"\n{rank}. {title}{' (partial)' * (hit.match == 'partial')}")
        click.echo("   " + click.style(plain(hit.url), fg="cyan") + copies)
        click.echo("   " + _marked(hit.snippet, hit.snippet_highlights))


def _marked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Matches in colour on a terminal, and in brackets elsewhere."""
    in_colour = sys.stdout.isatty()
    parts: list[str] = []
    done = 0
    for start, end in spans:
        match = plain(text[start:end])
        parts += (
            plain(text[done:start]),
            click.style(match, "red", bold=True) if in_colour else f"[{match}]",
        )
        done = end
    return "".join([*parts, plain(text[done:])])


COMMANDS = (search,)
