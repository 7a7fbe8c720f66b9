"""The commands that show what a workspace holds."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.commands import command
from chuisou.cli.language import t
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import open_workspace, workspace_option
from chuisou.cli.output import Figure, say, show, show_fields, show_json, show_table
from chuisou.cli.parameters import option
from chuisou.cli.result_files import Destination, result_options
from chuisou.cli.wording import plain_reason, status_name
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.store import Page
    from chuisou.workspace import Workspace
    from chuisou.workspace.reports import Holdings, Overview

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
_HOSTS_SHOWN = 15


@command(
    "export --products -o products.xlsx -w parts",
    "export --all -o pages.csv -w parts",
    "export -o parts.warc.gz -w parts",
)
@option("--all", "everything", is_flag=True, help="help_export_all")
@option("--products", is_flag=True, help="help_export_products")
@result_options("jsonl", "csv", "xlsx", "warc")
@workspace_option
def export(everything: bool, products: bool, destination: Destination, folder: Path) -> None:
    from chuisou.search.products.results import product_table
    from chuisou.store import Status

    workspace, (style, output) = open_workspace(folder), destination
    if products and (everything or style == "warc"):
        raise click.UsageError(t.products_go_alone)
    rows = map(_row, workspace.pages(Status if everything else [Status.KEPT]))
    with destination.opened():
        if style == "warc":
            gzip = str(output).lower().endswith(".gz")
            if missing := workspace.export_warc(sys.stdout.buffer, gzip=gzip):
                say(t("pages_are_unarchived", n=missing))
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


@command("status -w parts")
@result_options("text")
@workspace_option
def status(destination: Destination, folder: Path) -> None:
    workspace = open_workspace(folder)
    overview, held = workspace.overview(), workspace.holdings()
    with destination.opened():
        show_fields(_sizes(workspace, overview, held, folder))
        show()
        _show_counts(overview)
    if held.failing:
        say(t("pages_are_failing", n=held.failing))
    if held.unarchived:
        say(t("pages_are_unarchived", n=held.unarchived))
    if workspace.settings.engine == "whoosh" and overview.outgrows_whoosh:
        say(t.whoosh_is_outgrown)
    advise_reindex(workspace)


def _sizes(
    workspace: "Workspace", overview: "Overview", held: "Holdings", folder: Path
) -> Iterator[tuple[str, str]]:
    settings, (responses, raw, stored) = workspace.settings, held.archive
    yield t.field_workspace, str(folder)
    yield t.topic, t("topic_and_threshold", topic=settings.topic, threshold=workspace.threshold)
    yield t.pages, t("pages_and_queue", n=overview.pages, queued=overview.queued)
    yield t.field_store, _megabytes(overview.store_bytes)
    yield (
        t.field_archive,
        t("archive_size", size=_megabytes(stored), n=responses, raw=_megabytes(raw)),
    )
    yield t.field_history, t("history_size", n=held.versions, most=settings.history)
    size = t.index_is_silent if overview.index_bytes is None else _megabytes(overview.index_bytes)
    yield t.field_index, t("index_size", size=size, engine=settings.engine)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _show_counts(overview: "Overview") -> None:
    show_table(
        (t.field_status, t.column_reason, t.pages, t.column_example),
        (
            (status_name(row.status), plain_reason(row.reason), row.pages, readable(row.example))
            for row in overview.reasons
        ),
    )
    show()
    show_table(
        (t.column_site, t.fetched, t.status_kept, t.column_share_kept),
        (
            (row.host or t.local_files, row.fetched, row.kept, Figure(row.harvest_rate, ".0%"))
            for row in overview.hosts[:_HOSTS_SHOWN]
        ),
    )
    if len(overview.hosts) > _HOSTS_SHOWN:
        show(t("and_more", n=len(overview.hosts) - _HOSTS_SHOWN))


@command("seeds -o seeds.txt -w parts")
@option("--limit", type=click.IntRange(1), default=10, show_default=True, help="help_limit_seeds")
@result_options("text")
@workspace_option
def seeds(limit: int, destination: Destination, folder: Path) -> None:
    workspace = open_workspace(folder)
    with destination.opened():
        show(f"# {t.seeds_best_sites}")
        for host in [row for row in workspace.overview().hosts if row.host and row.kept][:limit]:
            show(f"{host.entry}  # {t('seeds_kept_of', n=host.kept, total=host.pages)}")
        show(f"# {t.seeds_best_pages}")
        for hub in workspace.hubs(limit):
            show(f"{hub.url}  # {t('seeds_led_to', n=hub.kept)}")
