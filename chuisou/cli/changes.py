"""The `changes` command, and what a run says of its changes when it ends."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chuisou.cli.commands import QueryCommand, command
from chuisou.cli.language import t
from chuisou.cli.options import open_workspace, page_option, workspace_option
from chuisou.cli.output import padded, say, show
from chuisou.cli.parameters import argument, option
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.searching import say_understood
from chuisou.cli.wording import labelled, listed, plain_reason
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats
    from chuisou.search.changes.results import Change, Changes

_SHOWN = 50
_KIND_WIDTH = 8
_DETAILS_SHOWN = 20
_MODELS_NAMED = 10


@command(
    "changes -w parts",
    "changes 空压机 功率30kW以下 --since 2026-03-01 -o changes.xlsx -w parts",
    cls=QueryCommand,
)
@argument("words", nargs=-1, metavar="meta_query")
@option("--since", metavar="meta_date", help="help_since")
@option("--limit", type=click.IntRange(0), help="help_limit_changes")
@page_option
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
        say(t("some_of_the_changes", n=len(found.changes), total=found.total))
    if found.run and not found.run.is_finished:
        say(t.run_unfinished)
    elif found.run:
        _say_uncompared(found.run.uncompared)


def say_changes(stats: "RunStats") -> None:
    """In a workspace's first run all is new, which needs no saying."""
    if not stats.had_pages:
        return
    total = stats.added + stats.changed + stats.gone
    if total or stats.uncompared:
        say(t("counts_with_list" if total else "as_sentence", text=_counts(stats)))
    else:
        say(t("as_sentence", text=t.no_changes))
    for kind, title, url in stats.first_changes:
        say(f"  {_kind(kind)}{title}  {readable(url)}")
    if total:
        say(t.changes_shows_all if total > len(stats.first_changes) else t.changes_shows_details)
    _say_uncompared(stats.uncompared)


def _say_uncompared(pages: int) -> None:
    if pages:
        say(t("more_may_have_changed", n=pages))


def _kind(kind: str) -> str:
    return padded(t(f"change_{kind}").lower(), _KIND_WIDTH)


def _counts(found: "RunStats | Changes") -> str:
    return t("change_counts", added=found.added, changed=found.changed, gone=found.gone)


def _headline(found: "Changes", query: str) -> str:
    if found.since:
        period = t("since_moment", time=f"{found.since:%Y-%m-%d %H:%M}")
    elif found.run:
        period = t(f"run_{found.run.command}", time=f"{found.run.started:%Y-%m-%d %H:%M}")
    else:
        return t.no_run_yet
    counts = _counts(found) if found.total else t.no_changes
    key = "changes_for_query" if query else "changes_in_period"
    return t(key, counts=counts, query=query, period=period)


def _lines(change: "Change") -> Iterator[str]:
    yield ""
    yield f"{_kind(change.kind)}{change.title}  ({change.time:%Y-%m-%d})"
    details, indent = [*_remarks(change), *_products(change)], " " * _KIND_WIDTH
    lines = change.details.lines
    for line in (readable(change.url), *details[:_DETAILS_SHOWN], *_differences(change)):
        yield indent + line
    if left := max(len(details) - _DETAILS_SHOWN, 0) + max(len(lines) - _DETAILS_SHOWN, 0):
        yield indent + t("more_in_a_workbook", n=left)


def _remarks(change: "Change") -> Iterator[str]:
    details = change.details
    if details.note:
        yield t(f"note_{details.note}", url=readable(details.other_url))
    if details.reason:
        yield readable(plain_reason(details.reason))


def _products(change: "Change") -> Iterator[str]:
    products = change.details.products
    for product in (each for each in products if each.kind == "changed"):
        for it in product.values:
            values = f"{it.before or t.no_value} → {it.after or t.no_value}"
            yield f"{product.label}  {labelled(it.name, values)}"
    for kind, heading in (("added", t.new_models), ("gone", t.gone_models)):
        if labels := list(dict.fromkeys(each.label for each in products if each.kind == kind)):
            more = [t("and_more", n=len(labels) - _MODELS_NAMED)] * (len(labels) > _MODELS_NAMED)
            yield labelled(heading, " ".join([listed(labels[:_MODELS_NAMED]), *more]))


def _differences(change: "Change") -> Iterator[str]:
    from chuisou.search.changes.excerpts import excerpts

    for line in change.details.lines[:_DETAILS_SHOWN]:
        for sign, side in zip("-+", excerpts(line), strict=True):
            yield from [f"{sign} {side.text}"] * bool(side.text)
