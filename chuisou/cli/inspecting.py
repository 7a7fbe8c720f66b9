"""The commands that show what a workspace holds."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import (
    format_option,
    open_workspace,
    workspace_option,
)
from chuisou.cli.output import Figure, say, show, show_json, show_table
from chuisou.cli.result_files import Destination, result_options
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.store import Page

_EXPORTED = (
    "url",
    "status",
    "reason",
    "cosine",
    "duplicate_of",
    "title",
    "text",
    "heading",
    "kind",
)
_TIMES = "first_seen", "last_checked", "last_changed"
_HOSTS_SHOWN = 15
_UNARCHIVED = "{:,} pages were stored before the archive. They enter it at the next refresh or add."


@click.command()
@click.option("--all", "everything", is_flag=True, help="Every URL and file, whatever its verdict.")
@click.option("--products", is_flag=True, help="The kept pages' products, one a row.")
@result_options("jsonl", "csv", "xlsx", "warc")
@workspace_option
def export(everything: bool, products: bool, destination: Destination, folder: Path) -> None:
    """Write the kept pages in order of first fetch, their products, or the archive as WARC.

    \b
    Examples:
      chuisou export --all -o pages.csv -w parts
      chuisou export --products -o products.xlsx -w parts
      chuisou export -o parts.warc.gz -w parts
    """
    from chuisou.search.products.results import product_table
    from chuisou.store import Status

    workspace, (style, output) = open_workspace(folder), destination
    if products and (everything or style == "warc"):
        raise click.UsageError("--products goes with neither --all nor WARC.")
    rows = map(_row, workspace.pages(Status if everything else [Status.KEPT]))
    with destination.opened():
        if style == "warc":
            gzip = str(output).lower().endswith(".gz")
            if missing := workspace.export_warc(sys.stdout.buffer, gzip=gzip):
                say(_UNARCHIVED.format(missing))
        elif style == "jsonl" and products:
            for product in workspace.all_products():
                show_json(product.as_record())
        elif style == "jsonl":
            for row in rows:
                show_json(dict(zip(_EXPORTED, row, strict=True)))
        elif products:
            destination.write_table(*product_table(workspace.all_products()))
        else:
            destination.write_table(_EXPORTED, rows)


def _row(page: "Page") -> tuple[Any, ...]:
    verdict = page.verdict
    judgement = verdict.status.value, verdict.explanation, verdict.cosine, verdict.duplicate_of
    return page.url, *judgement, page.title, page.text, page.heading, page.body.kind


@click.command()
@workspace_option
def status(folder: Path) -> None:
    """Show counts by verdict and reason, the best hosts, and sizes.

    \b
    Example:
      chuisou status -w parts
    """
    workspace = open_workspace(folder)
    overview, settings = workspace.overview(), workspace.settings
    show(f"Workspace  {folder}")
    show(f"Topic      {settings.topic}, r = {workspace.threshold:.15g}")
    show(f"Pages      {overview.pages:,}; links still to fetch {overview.queued:,}")
    show(f"Store      {overview.store_bytes / 1e6:,.1f} MB")
    held = workspace.holdings()
    responses, raw_bytes, stored_bytes = held.archive
    show(
        f"Archive    {stored_bytes / 1e6:,.1f} MB of that, "
        f"for {responses:,} responses of {raw_bytes / 1e6:,.1f} MB"
    )
    show(f"History    {held.versions:,} earlier texts, up to {settings.history:,} for each page")
    size = "no answer" if overview.index_bytes is None else f"{overview.index_bytes / 1e6:,.1f} MB"
    show(f"Index      {size}, {settings.engine}\n")
    show_table(
        ("Verdict", "Reason", "Pages", "Example"),
        ((*row[:-1], readable(row[-1])) for row in overview.reasons),
    )
    show()
    show_table(
        ("Host", "Pages", "Kept", "Harvest"),
        (
            (host or "(files)", pages, kept, Figure(kept / pages, ".0%"))
            for host, pages, kept, _ in overview.hosts[:_HOSTS_SHOWN]
        ),
    )
    if len(overview.hosts) > _HOSTS_SHOWN:
        show(f"and {len(overview.hosts) - _HOSTS_SHOWN:,} more hosts")
    if held.failing:
        say(f"{held.failing:,} pages failed their last check, and keep their text for now.")
    if held.unarchived:
        say(_UNARCHIVED.format(held.unarchived))
    if settings.engine == "whoosh" and overview.outgrows_whoosh:
        say(
            "This collection has outgrown Whoosh. `chuisou reindex --engine tantivy` makes "
            "searching two or three times as fast."
        )
    advise_reindex(workspace)


@click.command()
@click.argument("url")
@workspace_option
def explain(url: str, folder: Path) -> None:
    """Show why a page was kept or dropped, and how the crawl reached it.

    \b
    Example:
      chuisou explain https://www.example.com/products/6204.html -w parts
    """
    from chuisou.workspace.reports import cosine_text

    workspace = open_workspace(folder)
    found = workspace.explain(url)
    page, relevance = found.page, found.relevance
    show(f"URL          {readable(found.url)}")
    if page is None:
        show("Verdict      not fetched yet")
    else:
        if page.title:
            show(f"Title        {page.title}")
        reason = f" ({readable(page.verdict.explanation)})" if page.verdict.reason else ""
        show(f"Verdict      {page.verdict.status}{reason}")
        if page.verdict.duplicate_of:
            show(f"Copy of      {readable(page.verdict.duplicate_of)}")
        _show_times(page)
    if setback := found.setback:
        show(f"Failing      since {_moment(setback.since)} ({setback.reason})")
    if relevance:
        side = "reaches" if relevance.cosine >= found.threshold else "is below"
        cosine = cosine_text(relevance.cosine, found.threshold)
        show(f"Cosine       {cosine} {side} r = {found.threshold:.15g}")
        terms = (f"{term} {share:+.4f}" for term, share in found.terms)
        show(f"Terms        {', '.join(terms) or 'none of the topic'}")
    for copy in found.copies:
        show(f"Copied by    {readable(copy)}")
    if len(found.trail) == 1:
        show("Linked from  nothing: it is a seed")
    for step, (link, parent) in enumerate(zip(found.trail, found.trail[1:], strict=False)):
        how = " by redirect" if link.redirects else f" as “{link.anchor}”" if link.anchor else ""
        show(f"{'  which from' if step else 'Linked from':13}{readable(parent.url)}{how}")
    advise_reindex(workspace)


def _show_times(page: "Page") -> None:
    show(f"First seen   {_moment(page.first_seen)}")
    show(f"Last checked {_moment(page.last_checked)}")
    show(f"Last changed {_moment(page.last_changed)}")


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="seconds")


@click.command()
@click.argument("url")
@format_option("text", "json")
@workspace_option
def history(url: str, style: str, folder: Path) -> None:
    """Show when a page was first seen, last checked and last changed, and its earlier texts.

    \b
    Example:
      chuisou history https://www.example.com/products/6204.html -w parts
    """
    found = open_workspace(folder).history(url)
    page = found.page
    if style == "json":
        times = {name: _moment(getattr(page, name)) for name in _TIMES}
        versions = [
            {"since": _moment(since), "until": _moment(until), "title": title, "text": text}
            for _, since, until, title, text in found.versions
        ]
        now = {
            "url": page.url,
            "status": page.verdict.status,
            "title": page.title,
            "text": page.text,
        }
        show_json(now | times | {"versions": versions}, indent=2)
        return
    show(f"URL          {readable(page.url)}")
    show(f"Verdict      {page.verdict.status}")
    _show_times(page)
    show(f"\n--- Now\n{page.title}\n{page.text}")
    for _, since, until, title, text in reversed(found.versions):
        show(f"\n--- From {_moment(since)} to {_moment(until)}\n{title}\n{text}")


@click.command()
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="Of each kind.",
)
@workspace_option
def seeds(limit: int, folder: Path) -> None:
    """Propose the best hosts and hubs found so far, as a file for `crawl --seeds`.

    \b
    Example:
      chuisou seeds -w parts > seeds.txt
    """
    workspace = open_workspace(folder)
    show("# Hosts with the most kept pages")
    for host in [row for row in workspace.overview().hosts if row.host and row.kept][:limit]:
        show(f"{host.entry}  # kept {host.kept:,} of {host.pages:,}")
    show("# Hubs: the pages that led to the most kept ones")
    for hub in workspace.hubs(limit):
        show(f"{hub.url}  # led to {hub.kept:,}")


COMMANDS = (export, status, explain, history, seeds)
