"""The commands that put pages into a workspace or change it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import (
    FILE,
    given,
    group,
    open_workspace,
    placement_options,
    verdict_options,
    workspace_option,
)
from chuisou.cli.output import say
from chuisou.cli.progress import watching
from chuisou.errors import InputError
from chuisou.files import line_error, numbered_lines
from chuisou.settings import SETTINGS_FILE, STORE_FILE, STRATEGIES
from chuisou.urls import typed_site, typed_url

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats

_COUNT = click.IntRange(0)
# A second column would pass for part of the path. A query may hold commas and spaces of its own.
_SECOND_CELL = re.compile(r"\t|^[^?]*(?:[\s,;，；、]\"?(?:[^ -~]|https?://)|\",)")

_fetching_options = group(
    click.option(
        "--max-pages", type=_COUNT, metavar="N", help="Fetches in this run.  [default: 10000]"
    ),
    click.option("--max-minutes", type=float, metavar="M", help="Start no fetch after this long."),
    click.option(
        "--delay", type=float, metavar="S", help="Seconds between requests to a host.  [default: 1]"
    ),
    click.option(
        "--timeout", type=float, metavar="S", help="Seconds for one response.  [default: 30]"
    ),
    click.option("--concurrency", type=int, metavar="N", help="Requests at once.  [default: 64]"),
    click.option(
        "--allow-network",
        "allow_networks",
        multiple=True,
        metavar="CIDR",
        help="A private range that links may lead to. Repeatable.",
    ),
    click.option(
        "--insecure-host",
        "insecure_hosts",
        multiple=True,
        metavar="HOST",
        help="A host whose certificate is not checked. Repeatable.",
    ),
    click.option(
        "--proxy", metavar="URL", envvar="CHUISOU_PROXY", help="An HTTP proxy for every request."
    ),
)

_scope_options = group(
    click.option(
        "--strategy", type=click.Choice(STRATEGIES), help="The order of links.  [default: focused]"
    ),
    click.option("--same-site", is_flag=True, default=None, help="Stay on the seeds' sites."),
    click.option(
        "--site",
        "sites",
        multiple=True,
        metavar="HOST",
        help="Stay on the seeds' sites and this one. Repeatable.",
    ),
    click.option(
        "--include",
        multiple=True,
        metavar="REGEX",
        help="Follow only URLs that match, and sitemaps. Repeatable.",
    ),
    click.option(
        "--exclude", multiple=True, metavar="REGEX", help="Follow no URL that matches. Repeatable."
    ),
    click.option("--max-depth", type=_COUNT, metavar="N", help="Links from a seed."),
    click.option(
        "--max-pages-per-host", type=_COUNT, metavar="N", help="Fetches from one host in this run."
    ),
)


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--seeds", type=FILE, metavar="FILE", help="More URLs, one a line.")
@workspace_option
@verdict_options
@_scope_options
@_fetching_options
@click.option(
    "--header",
    multiple=True,
    metavar="'NAME: VALUE'",
    help="Sent to the given URLs' sites only. Repeatable.",
)
@click.option("--cookie", metavar="'NAME=VALUE; ...'", help="Sent to the given URLs' sites only.")
def crawl(
    urls: Sequence[str],
    seeds: Path | None,
    folder: Path,
    header: Sequence[str],
    cookie: str | None,
    **options: Any,
) -> None:
    """Crawl from seed URLs and index the pages on the topic. Run again, it resumes.

    \b
    Example:
      chuisou crawl https://www.example.com/ --same-site --max-pages 500 -w parts
    """
    try:
        addresses = list(map(typed_url, urls))
    except InputError as error:
        raise click.BadParameter(str(error), param_hint="URL") from error
    if seeds:
        addresses += _read_seeds(seeds)
    if lines := [*header, *([f"Cookie: {cookie}"] if cookie else [])]:
        if not addresses or not all(":" in line for line in lines):
            raise click.UsageError("Write --header as 'Name: value', and give the URLs it is for.")
        headers = {
            name.strip(): value.strip()
            for name, _, value in (line.partition(":") for line in lines)
        }
        options["headers"] = {typed_site(address): headers for address in addresses}
    settings = given(options)
    if not addresses and "store" not in settings and not (folder / SETTINGS_FILE).exists():
        raise click.UsageError("Give a URL to start from, or a file of them with --seeds.")
    workspace = open_workspace(folder, create=True)
    with watching("fetched") as stats:
        workspace.crawl(addresses, stats=stats, **settings)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


def _read_seeds(path: Path) -> Iterator[str]:
    found = False
    for number, line in numbered_lines(path):
        if not (cell := re.split(r"\s#", line)[0].strip(' \t,;"，；、\u3000')):
            continue  # A spreadsheet's empty row.
        if "://" in cell and _SECOND_CELL.search(cell):
            raise line_error(path, number, "write one URL a line, and ` #` before any note")
        try:
            yield typed_url(cell)
        except InputError as error:
            raise line_error(path, number, str(error)) from error
        found = True
    if not found:
        raise InputError(f"{path} holds no URL.")


def _fail_if_nothing_was_read(stats: "RunStats") -> None:
    from chuisou.store import JUDGED

    if stats.failed and not any(stats.statuses[status] for status in JUDGED):
        click.get_current_context().exit(1)


@click.command()
@workspace_option
@_fetching_options
def refresh(folder: Path, **options: Any) -> None:
    """Revisit the crawled pages: update those that changed, drop those that are gone.

    A passing error removes nothing. Run again, an unfinished refresh resumes.

    \b
    Example:
      chuisou refresh -w parts
    """
    settings, workspace = given(options), open_workspace(folder)
    with watching("fetched") as stats:
        workspace.refresh(stats=stats, **settings)
    _fail_if_nothing_was_read(stats)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=FILE, metavar="PATH...")
@workspace_option
@verdict_options
def add(paths: Sequence[Path], folder: Path, **options: Any) -> None:
    """Index HTML, text, PDF, WARC and JSON Lines files, and folders of them.

    \b
    Example:
      chuisou add catalogues/ products.jsonl -w parts
    """
    settings, workspace = given(options), open_workspace(folder, create=True)
    with watching("read") as stats:
        workspace.add(paths, stats=stats, **settings)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


@click.command()
@workspace_option
@verdict_options
def reindex(folder: Path, **options: Any) -> None:
    """Apply a changed threshold, topic, dictionary or engine to the stored pages.

    \b
    Example:
      chuisou reindex --threshold 0.02 -w parts
    """
    settings, workspace = given(options), open_workspace(folder)
    with watching("judged") as stats:
        workspace.reindex(stats=stats, **settings)


@click.command()
@click.argument("sites", nargs=-1, required=True, metavar="SITE...")
@workspace_option
def remove(sites: Sequence[str], folder: Path) -> None:
    """Erase a site's pages, subdomains included, and keep it out of later crawls.

    \b
    Example:
      chuisou remove spam.example.com -w parts
    """
    count = open_workspace(folder).remove(sites)
    say(
        f"Removed {count:,} pages. To undo, edit removed_sites in {folder / SETTINGS_FILE} and "
        "crawl."
    )


@click.command()
@workspace_option
@placement_options
def move(folder: Path, **options: Any) -> None:
    """Take a workspace to PostgreSQL, and to OpenSearch if that is the engine.

    \b
    Example:
      chuisou move --store postgresql://chuisou@db/parts --engine opensearch \\
          --opensearch https://chuisou@search:9200 -w parts
    """
    counts = open_workspace(folder).move(**given(options))
    say(
        f"Moved {counts['pages']:,} pages and {counts['links']:,} links. "
        f"{folder / STORE_FILE} is no longer used; keep it as a backup or delete it."
    )


COMMANDS = (crawl, refresh, add, reindex, remove, move)
