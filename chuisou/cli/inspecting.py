"""The commands that show what a workspace holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import format_option, open_workspace, workspace_option
from chuisou.cli.output import Figure, say, show, show_csv, show_json, show_table

if TYPE_CHECKING:
    from chuisou.store import Page

_EXPORTED = ("url", "status", "reason", "cosine", "duplicate_of", "title", "text")
_HOSTS_SHOWN = 15


@click.command()
@click.option("--all", "everything", is_flag=True, help="Every URL and file, whatever its verdict.")
@format_option("jsonl", "csv")
@workspace_option
def export(everything: bool, style: str, folder: Path) -> None:
    """Write the kept pages to standard output, in order of first fetch.

    \b
    Example:
      chuisou export --all --format csv -w parts > pages.csv
    """
    from chuisou.store import Status

    rows = map(_row, open_workspace(folder).pages(Status if everything else [Status.KEPT]))
    if style == "csv":
        show_csv(_EXPORTED, rows)
    else:
        for row in rows:
            show_json(dict(zip(_EXPORTED, row, strict=True)))


def _row(page: "Page") -> tuple[Any, ...]:
    verdict = page.verdict
    judgement = verdict.status.value, verdict.explanation, verdict.cosine, verdict.duplicate_of
    return page.url, *judgement, page.title, page.text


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
    size = "no answer" if overview.index_bytes is None else f"{overview.index_bytes / 1e6:,.1f} MB"
    show(f"Index      {size}, {settings.engine}\n")
    show_table(("Verdict", "Reason", "Pages", "Example"), overview.reasons)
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
    show(f"URL          {found.url}")
    if page is None:
        show("Verdict      not fetched yet")
    else:
        if page.title:
            show(f"Title        {page.title}")
        reason = f" ({page.verdict.explanation})" if page.verdict.reason else ""
        show(f"Verdict      {page.verdict.status}{reason}")
        if page.verdict.duplicate_of:
            show(f"Copy of      {page.verdict.duplicate_of}")
    if relevance:
        side = "reaches" if relevance.cosine >= found.threshold else "is below"
        cosine = cosine_text(relevance.cosine, found.threshold)
        show(f"Cosine       {cosine} {side} r = {found.threshold:.15g}")
        terms = (f"{term} {share:+.4f}" for term, share in found.terms)
        show(f"Terms        {', '.join(terms) or 'none of the topic'}")
    for copy in found.copies:
        show(f"Copied by    {copy}")
    if len(found.trail) == 1:
        show("Linked from  nothing: it is a seed")
    for step, (link, parent) in enumerate(zip(found.trail, found.trail[1:], strict=False)):
        how = " by redirect" if link.redirects else f" as “{link.anchor}”" if link.anchor else ""
        show(f"{'  which from' if step else 'Linked from':13}{parent.url}{how}")
    advise_reindex(workspace)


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


COMMANDS = (export, status, explain, seeds)
