"""The `demo` command."""

import sys
from pathlib import Path

import click

from chuisou.cli.commands import command
from chuisou.cli.hits import show_hits
from chuisou.cli.language import t
from chuisou.cli.options import folder_option, open_workspace
from chuisou.cli.output import say, show
from chuisou.cli.parameters import option
from chuisou.cli.products import products
from chuisou.cli.progress import watching
from chuisou.cli.wording import as_argument
from chuisou.errors import WorkspaceError
from chuisou.kernels import expect_little_text
from chuisou.settings import SETTINGS_FILE

# Of two copies the first met is kept, so the makers' articles are met before the reprints.
_DEMO_SEEDS = (
    ("bearings", "/articles/bearing-failure.html"),
    ("machines", "/news/choosing-a-lathe.html"),
    ("portal", "/index.html"),
)
_DEMO_QUERIES = ("数控车床", "6204-2RS", "注塑模具", "平面磨床")
_DEMO_PRODUCTS = "数控车床 功率7-15kW 重量5吨以下"


@command("demo")
@folder_option("help_demo_folder")
@option("--practice", is_flag=True, help="help_practice")
def demo(folder: Path | None, practice: bool) -> None:
    if practice:
        _serve_for_practice(folder or Path("chuisou-practice"))
    else:
        _tour(folder or Path("chuisou-demo"))


def _serve_for_practice(folder: Path) -> None:
    from chuisou.demo.practice import practice

    with practice(folder) as next_week:
        say(t("practice_has_begun", folder=folder))
        sys.stdin.readline()
        next_week()
        say(t.practice_week_has_passed)
        sys.stdin.readline()


def _tour(folder: Path) -> None:
    _clear_for_demo(folder)
    workspace = open_workspace(folder, create=True)
    from chuisou.demo import note_sites, serve
    from chuisou.store import Status

    expect_little_text()
    say(t.demo_is_crawling)
    with serve() as sites, watching(t.progress_fetched) as stats:
        note_sites(folder, sites.values())
        workspace.crawl([sites[site] + path for site, path in _DEMO_SEEDS], stats=stats, delay=0.02)
    for query in _DEMO_QUERIES:
        show(f"\n$ chuisou search {query} --limit 2")
        show_hits(workspace.search(query, limit=2))
    show(f"\n$ chuisou products {_DEMO_PRODUCTS} --sort 功率")
    click.get_current_context().invoke(products, words=[_DEMO_PRODUCTS], sort="功率", folder=folder)
    copy = next(workspace.pages([Status.DUPLICATE]))
    show(f"\n{t.demo_try_next}")
    for line in (
        "serve",
        "search 不锈钢轴承",
        "products 轴承 内径25 --compare",
        "suppliers 轴承",
        "status",
        f"explain {copy.url}",
        "export --products -o products.xlsx",
    ):
        show(f"  chuisou {line} -w {as_argument(folder)}")
    show(f"  chuisou crawl https://{t.demo_your_supplier}/ --same-site -w parts")


def _clear_for_demo(folder: Path) -> None:
    """The demo's sites get new ports each time, so it starts afresh, but never over other work."""
    import shutil

    if (folder / SETTINGS_FILE).exists():
        from chuisou.demo import noted_sites
        from chuisou.workspace import Workspace

        sites = noted_sites(folder)
        with Workspace(folder) as earlier:
            hosts = earlier.overview().hosts
        if not sites or any(f"http://{row.host}" not in sites for row in hosts):
            raise WorkspaceError(t("demo_folder_is_in_use", folder=folder))
        shutil.rmtree(folder / "index", ignore_errors=True)
        for path in folder.glob("store.sqlite*"):
            path.unlink()
        (folder / SETTINGS_FILE).unlink()
    folder.mkdir(parents=True, exist_ok=True)
