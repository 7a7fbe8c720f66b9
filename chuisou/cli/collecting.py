"""The commands that put pages into a workspace or change it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chuisou.cli.changes import say_changes
from chuisou.cli.commands import command
from chuisou.cli.language import t
from chuisou.cli.notices import advise_reindex
from chuisou.cli.options import (
    given,
    group,
    open_workspace,
    placement_options,
    verdict_options,
    workspace_option,
)
from chuisou.cli.output import say
from chuisou.cli.parameters import FILE, argument, files_matching, option
from chuisou.cli.progress import watching
from chuisou.cli.wording import listed
from chuisou.errors import InputError
from chuisou.settings import RENDER_MODES, SETTINGS_FILE, STORE_FILE, STRATEGIES
from chuisou.urls import typed_site, typed_url

if TYPE_CHECKING:
    from chuisou.ingest.stats import RunStats
    from chuisou.workspace import Workspace

_COUNT = click.IntRange(0)
_SITES_NAMED = 10

_fetching_options = group(
    option("--max-pages", type=_COUNT, help="help_max_pages"),
    option("--max-minutes", type=float, help="help_max_minutes"),
    option("--delay", type=float, show_default="1", help="help_delay"),
    option("--timeout", type=float, show_default="30", help="help_timeout"),
    option("--concurrency", type=int, show_default="64", help="help_concurrency"),
    option(
        "--allow-network",
        "allow_networks",
        multiple=True,
        metavar="meta_network",
        help="help_allow_network",
    ),
    option(
        "--insecure-host",
        "insecure_hosts",
        multiple=True,
        metavar="meta_site",
        help="help_insecure_host",
    ),
    option("--proxy", metavar="meta_url", envvar="CHUISOU_PROXY", help="help_proxy"),
    option("--render", type=click.Choice(RENDER_MODES), show_default="auto", help="help_render"),
)

_keep_site_option = option(
    "--keep-site", "keep_sites", multiple=True, metavar="meta_site", help="help_keep_site"
)

_ocr_option = option("--ocr/--no-ocr", default=None, help="help_ocr")

_scope_options = group(
    option("--same-site", is_flag=True, default=None, help="help_same_site"),
    option("--site", "sites", multiple=True, metavar="meta_site", help="help_site"),
    option("--include", multiple=True, metavar="meta_pattern", help="help_include"),
    option("--exclude", multiple=True, metavar="meta_pattern", help="help_exclude"),
    option("--max-depth", type=_COUNT, help="help_max_depth"),
    option("--max-pages-per-host", type=_COUNT, help="help_max_pages_per_host"),
    option(
        "--strategy", type=click.Choice(STRATEGIES), show_default="focused", help="help_strategy"
    ),
)

_login_options = group(
    option("--header", multiple=True, metavar="meta_header", help="help_header"),
    option("--cookie", metavar="meta_cookie", help="help_cookie"),
)


def _headers(lines: Sequence[str], cookie: str | None) -> dict[str, str]:
    if not all(":" in line for line in lines):
        raise click.UsageError(t.header_is_malformed)
    parts = (line.partition(":") for line in [*lines, *([f"Cookie: {cookie}"] if cookie else [])])
    return {name.strip(): value.strip() for name, _, value in parts}


@command(
    "crawl --seeds suppliers.xlsx --same-site -w parts",
    "crawl https://www.example.com/ --same-site --max-pages 500 -w parts",
)
@argument("urls", nargs=-1, metavar="meta_url")
@option("--seeds", type=FILE, help="help_seeds")
@workspace_option
@_scope_options
@_keep_site_option
@_ocr_option
@_fetching_options
@_login_options
@verdict_options
def crawl(
    urls: Sequence[str],
    seeds: Path | None,
    folder: Path,
    header: Sequence[str],
    cookie: str | None,
    **options: Any,
) -> None:
    try:
        addresses = list(map(typed_url, urls))
    except InputError as error:
        raise click.BadParameter(t.translate(error), param_hint=t.meta_url) from error
    if seeds:
        from chuisou.crawler.seed_lists import read_seeds

        addresses += read_seeds(seeds, say)
    if headers := _headers(header, cookie):
        if not addresses:
            raise click.UsageError(t.login_needs_urls)
        options["headers"] = {typed_site(address): headers for address in addresses}
    settings = given(options)
    if not addresses and "store" not in settings and not (folder / SETTINGS_FILE).exists():
        raise click.UsageError(t.give_a_url)
    workspace = open_workspace(folder, create=True)
    with watching(t.progress_fetched) as stats:
        workspace.crawl(addresses, stats=stats, **_with_saved_sites(settings, workspace))
    say_changes(stats)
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


@command("refresh -w parts")
@workspace_option
@_keep_site_option
@_ocr_option
@_fetching_options
@_login_options
@option("--login-site", "login_sites", multiple=True, metavar="meta_site", help="help_login_site")
def refresh(
    folder: Path,
    header: Sequence[str],
    cookie: str | None,
    login_sites: Sequence[str],
    **options: Any,
) -> None:
    workspace = open_workspace(folder)
    if headers := _headers(header, cookie):
        if not login_sites and len(login_sites := workspace.login_sites()) != 1:
            key = "choose_login_site" if login_sites else "name_login_site"
            raise click.UsageError(t(key, sites=listed(login_sites[:_SITES_NAMED])))
        options["headers"] = workspace.settings.crawl.headers | dict.fromkeys(login_sites, headers)
    settings = given(options)
    with watching(t.progress_fetched) as stats:
        workspace.refresh(stats=stats, **_with_saved_sites(settings, workspace))
    say_changes(stats)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


@command("add 报价单.xlsx catalogues -w parts", "add *.pdf products.jsonl -w parts")
@argument("paths", nargs=-1, required=True, type=FILE, metavar="meta_path")
@workspace_option
@_keep_site_option
@_ocr_option
@verdict_options
def add(paths: Sequence[Path], folder: Path, **options: Any) -> None:
    settings, workspace = given(options), open_workspace(folder, create=True)
    with watching(t.progress_read) as stats:
        workspace.add(paths, stats=stats, **_with_saved_sites(settings, workspace))
    say_changes(stats)
    advise_reindex(workspace)
    _fail_if_nothing_was_read(stats)


@command("reindex --keep-site example.com -w parts", "reindex --threshold 0.002 -w parts")
@workspace_option
@_keep_site_option
@verdict_options
@option("--reread", is_flag=True, help="help_reread")
def reindex(folder: Path, reread: bool, **options: Any) -> None:
    settings, workspace = given(options), open_workspace(folder)
    with watching(t.progress_judged) as stats:
        workspace.reindex(reread=reread, stats=stats, **_with_saved_sites(settings, workspace))


@command(
    "remove spam.example.com -w parts",
    "remove https://www.example.com/old.html quotes/2023.pdf -w parts",
)
@argument("names", nargs=-1, required=True, metavar="meta_removable")
@workspace_option
def remove(names: Sequence[str], folder: Path) -> None:
    from chuisou.ingest.stats import RunStats

    workspace, stats = open_workspace(folder), RunStats(announce=say)
    kept_out = workspace.settings.removed_sites
    workspace.remove([each for name in names for each in files_matching(name)], stats=stats)
    for note in stats.notes:
        say(note)
    if workspace.settings.removed_sites != kept_out:
        say(t("to_let_a_site_back", path=folder / SETTINGS_FILE))


@command(
    "move --store postgresql://chuisou@db/parts -w parts",
    "move --store postgresql://db/parts --engine opensearch --opensearch https://search:9200",
)
@workspace_option
@placement_options
def move(folder: Path, **options: Any) -> None:
    counts = open_workspace(folder).move(**given(options))
    say(t("was_moved", pages=counts["pages"], links=counts["links"], path=folder / STORE_FILE))
