"""The `changes` command, and what a run says of its changes when it ends."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chuisou.cli.options import DEFAULT_WORKSPACE, open_workspace, workspace_option
from chuisou.cli.output import say, show
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.searching import QueryCommand, say_understood
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats
    from chuisou.search.changes.results import Change, Changes

_SHOWN = 50
_DETAILS_SHOWN = 20
_MODELS_NAMED = 10


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option(
    "--since", metavar="DATE", help="Such as 2026-03-01, or 7d.  [default: the latest run]"
)
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help=f"[default: {_SHOWN} as text, else all]"
)
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Of --limit each.")
@result_options("text", "json", "csv", "xlsx")
@workspace_option
def changes(
    words: Sequence[str],
    since: str | None,
    limit: int | None,
    page: int,
    destination: Destination,
    folder: Path,
) -> None:
    """List the pages that were added, changed or found gone, with what differs.

    \b
    Examples:
      chuisou changes -w parts
      chuisou changes 空压机 功率30kW以下 --since 2026-03-01 -o changes.xlsx -w parts
    """
    query, style = " ".join(words).strip(), destination.style
    if limit is None and (page > 1 or (style == "text" and not destination.path)):
        limit = _SHOWN
    offset = (page - 1) * (limit or 0)
    found = open_workspace(folder).changes(query, limit, since=since, offset=offset)
    say_understood(found.understood)
    with destination.opened():
        if style == "json":
            destination.write_json(found.as_record())
        elif style != "text":
            destination.write_table(*found.as_table())
        else:
            show(_headline(found, query))
            for line in (line for change in found.changes for line in _lines(change)):
                show(line)
    if 0 < len(found.changes) < found.total:
        say(f"These are {len(found.changes):,} of {found.total:,}. --page or --limit shows more.")
    if found.run and not found.run.is_finished:
        say(f"The latest {found.run.command} is under way or was interrupted, so more may come.")
    elif found.run:
        _say_uncompared(found.run.uncompared)


def say_changes(stats: "RunStats", folder: Path) -> None:
    """In a workspace's first run all is new, which needs no saying."""
    if not stats.had_pages:
        return
    total = stats.added + stats.changed + stats.gone
    say(f"{_counts(stats)}{':' if total else '.'}" if total or stats.uncompared else "No changes.")
    for kind, title, url in stats.first_changes:
        say(f"  {kind:8}{title}  {readable(url)}")
    if total:
        place = f'"{folder}"' if " " in str(folder) else folder
        option = f" -w {place}" * (folder not in (Path(), Path(DEFAULT_WORKSPACE)))
        what = "them all" if total > len(stats.first_changes) else "what differs"
        say(f"`chuisou changes{option}` shows {what}.")
    _say_uncompared(stats.uncompared)


def _say_uncompared(pages: int) -> None:
    if pages:
        say(f"{pages:,} more may have changed. That is known once `refresh` has seen their sites.")


def _counts(found: "RunStats | Changes") -> str:
    return f"{found.added:,} added, {found.changed:,} changed, {found.gone:,} gone"


def _headline(found: "Changes", query: str) -> str:
    if found.since:
        period = f"since {found.since:%Y-%m-%d %H:%M}"
    elif found.run:
        period = f"in the {found.run.command} of {found.run.started:%Y-%m-%d %H:%M}"
    else:
        return "No changes yet. They are recorded from the next `refresh`, `crawl` or `add` on."
    counts = _counts(found) if found.total else "No changes"
    return f"{counts} for {query} {period}." if query else f"{counts} {period}."


def _lines(change: "Change") -> Iterator[str]:
    yield ""
    yield f"{change.kind:8}{change.title}  ({change.time:%Y-%m-%d})"
    details = [*filter(None, [readable(change.remark)]), *_products(change)]
    lines = change.details.lines
    for line in (readable(change.url), *details[:_DETAILS_SHOWN], *_differences(change)):
        yield f"        {line}"
    if left := max(len(details) - _DETAILS_SHOWN, 0) + max(len(lines) - _DETAILS_SHOWN, 0):
        yield f"        and {left:,} more, which -o FILE.xlsx lists"


def _products(change: "Change") -> Iterator[str]:
    products = change.details.products
    for product in (each for each in products if each.kind == "changed"):
        for it in product.values:
            yield f"{product.label}  {it.name}: {it.before or '(none)'} → {it.after or '(none)'}"
    for kind, words in (("added", "new models"), ("gone", "models gone")):
        if labels := list(dict.fromkeys(each.label for each in products if each.kind == kind)):
            more = f" and {len(labels) - _MODELS_NAMED:,} more" * (len(labels) > _MODELS_NAMED)
            yield f"{words}: {', '.join(labels[:_MODELS_NAMED])}{more}"


def _differences(change: "Change") -> Iterator[str]:
    from chuisou.search.changes.excerpts import excerpts

    for line in change.details.lines[:_DETAILS_SHOWN]:
        for sign, side in zip("-+", excerpts(line), strict=True):
            yield from [f"{sign} {side.text}"] * bool(side.text)


COMMANDS = (changes,)
