"""The commands that put pages into a workspace or change it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.changes import say_changes
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import (
    FILE,
    Command,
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
from chuisou.settings import RENDER_MODES, SETTINGS_FILE, STORE_FILE, STRATEGIES
from chuisou.urls import typed_site, typed_url

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats
    from chuisou.workspace import Workspace

_COUNT = click.IntRange(0)
_SITES_NAMED = 10

_fetching_options = group(
    click.option(
        "--max-pages",
        type=_COUNT,
        metavar="N",
        help="Fetches in this run.  [default: 10000 new pages]",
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
    click.option(
        "--render",
        type=click.Choice(RENDER_MODES),
        help="Which pages to run in a browser; needs the extra `browser`.  [default: auto]",
    ),
)

_keep_site_option = click.option(
    "--keep-site",
    "keep_sites",
    multiple=True,
    metavar="HOST",
    help="Keep this site's pages whatever their cosine, from now on. Repeatable.",
)

_ocr_option = click.option(
    "--ocr/--no-ocr",
    default=None,
    help="From now on, read the pictures in folders and on product pages too, or read none at all.",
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


def _login_options(whose: str) -> Callable[[Command], Command]:
    return group(
        click.option(
            "--header",
            multiple=True,
            metavar="'NAME: VALUE'",
            help=f"Sent to {whose} only. Repeatable.",
        ),
        click.option("--cookie", metavar="'NAME=VALUE; ...'", help=f"Sent to {whose} only."),
    )


def _headers(lines: Sequence[str], cookie: str | None) -> dict[str, str]:
    if not all(":" in line for line in lines):
        raise click.UsageError("Write --header as 'Name: value'.")
    parts = (line.partition(":") for line in [*lines, *([f"Cookie: {cookie}"] if cookie else [])])
    return {name.strip(): value.strip() for name, _, value in parts}


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--seeds", type=FILE, metavar="FILE", help="More URLs: text, CSV or Excel.")
@workspace_option
@verdict_options
@_keep_site_option
@_ocr_option
@_scope_options
@_fetching_options
@_login_options("the given URLs' sites")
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
        from chuisou.crawler.seed_lists import read_seeds

        addresses += read_seeds(seeds, say)
    if headers := _headers(header, cookie):
        if not addresses:
            raise click.UsageError("Give the URLs that --header and --cookie are for.")
        options["headers"] = {typed_site(address): headers for address in addresses}
    settings = given(options)
    if not addresses and "store" not in settings and not (folder / SETTINGS_FILE).exists():
        raise click.UsageError("Give a URL to start from, or a file of them with --seeds.")
    workspace = open_workspace(folder, create=True)
    with watching("fetched") as stats:
        workspace.crawl(addresses, stats=stats, **_with_saved_sites(settings, workspace))
    say_changes(stats, folder)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


def _with_saved_sites(settings: dict[str, Any], workspace: "Workspace") -> dict[str, Any]:
    """`--keep-site` adds to the saved sites, where other options replace what was saved."""
    sites = [*workspace.settings.keep_sites, *map(typed_site, settings.get("keep_sites", ()))]
    return settings | {"keep_sites": list(dict.fromkeys(sites))}


def _fail_if_nothing_was_read(stats: "RunStats") -> None:
    from chuisou.store import JUDGED

    if stats.failed and not any(stats.statuses[status] for status in JUDGED):
        click.get_current_context().exit(1)


@click.command()
@workspace_option
@_keep_site_option
@_ocr_option
@_fetching_options
@_login_options("the site that `crawl` logged in to")
@click.option(
    "--login-site",
    "login_sites",
    multiple=True,
    metavar="HOST",
    help="The site to send them to instead. Repeatable.",
)
def refresh(
    folder: Path,
    header: Sequence[str],
    cookie: str | None,
    login_sites: Sequence[str],
    **options: Any,
) -> None:
    """Keep up with the crawled sites, and say what was added, changed and gone.

    It revisits their pages, lists, sitemaps and feeds, and fetches their new pages.
    A site that is down loses nothing. Run again, an unfinished refresh resumes.

    \b
    Example:
      chuisou refresh -w parts
    """
    workspace = open_workspace(folder)
    if headers := _headers(header, cookie):
        if not login_sites and len(login_sites := workspace.login_sites()) != 1:
            raise click.UsageError(
                "Say with --login-site HOST which site the --header or --cookie is for"
                + (f": {', '.join(login_sites[:_SITES_NAMED])}." if login_sites else ".")
            )
        options["headers"] = workspace.settings.crawl.headers | dict.fromkeys(login_sites, headers)
    settings = given(options)
    with watching("fetched") as stats:
        workspace.refresh(stats=stats, **_with_saved_sites(settings, workspace))
    say_changes(stats, folder)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=FILE, metavar="PATH...")
@workspace_option
@verdict_options
@_keep_site_option
@_ocr_option
def add(paths: Sequence[Path], folder: Path, **options: Any) -> None:
    """Index files, and folders and zip files of them.

    It reads HTML, MHTML, text, PDF, Excel, Word, CSV, WARC and JSON Lines, and with the extra
    `ocr`, pictures and scans.

    \b
    Example:
      chuisou add catalogues/ products.jsonl -w parts
    """
    settings, workspace = given(options), open_workspace(folder, create=True)
    with watching("read") as stats:
        workspace.add(paths, stats=stats, **_with_saved_sites(settings, workspace))
    say_changes(stats, folder)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


@click.command()
@workspace_option
@verdict_options
@_keep_site_option
@click.option("--reread", is_flag=True, help="Read the archive again, even if that is not due.")
def reindex(folder: Path, reread: bool, **options: Any) -> None:
    """Apply a changed threshold, topic, dictionary, engine or reader to the stored pages.

    \b
    Example:
      chuisou reindex --threshold 0.02 -w parts
    """
    settings, workspace = given(options), open_workspace(folder)
    with watching("judged") as stats:
        workspace.reindex(reread=reread, stats=stats, **_with_saved_sites(settings, workspace))


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="PAGE_FILE_OR_SITE...")
@workspace_option
def remove(names: Sequence[str], folder: Path) -> None:
    """Erase pages, added files or sites, from the archive and the index too.

    A host name means the site and its subdomains, which later crawls then keep out of. An address
    with a path means that one page.

    \b
    Example:
      chuisou remove spam.example.com https://www.example.com/old.html quotes/2023.pdf -w parts
    """
    from chuisou.ingest.stats import RunStats

    workspace, stats = open_workspace(folder), RunStats(announce=say)
    kept_out = workspace.settings.removed_sites
    workspace.remove(names, stats=stats)
    for note in stats.notes:
        say(note)
    if workspace.settings.removed_sites != kept_out:
        say(f"To let a site back in, edit removed_sites in {folder / SETTINGS_FILE} and crawl.")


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
