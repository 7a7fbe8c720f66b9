"""The `demo` command."""

from pathlib import Path

import click

from chuisou.cli.hits import show_hits
from chuisou.cli.options import folder_option, open_workspace
from chuisou.cli.output import say, show
from chuisou.cli.products import products
from chuisou.cli.progress import watching
from chuisou.errors import WorkspaceError
from chuisou.kernels import expect_little_text
from chuisou.settings import SETTINGS_FILE

_DEMO_MARK = ".demo"
# Of two copies the first met is kept, so the makers' articles are met before the reprints.
_DEMO_SEEDS = (
    ("bearings", "/articles/bearing-failure.html"),
    ("machines", "/news/choosing-a-lathe.html"),
    ("portal", "/index.html"),
)
_DEMO_QUERIES = ("数控车床", "6204-2RS", "注塑模具", "平面磨床")
_DEMO_PRODUCTS = "数控车床 功率7-15kW 重量5吨以下"


@click.command()
@folder_option("Where to leave the workspace.", default="chuisou-demo", show_default=True)
def demo(folder: Path) -> None:
    """Serve a small bundled web on loopback, crawl it, and search its pages and products.

    \b
    Example:
      chuisou demo
    """
    _clear_for_demo(folder)
    workspace = open_workspace(folder, create=True)
    from chuisou.demo import serve
    from chuisou.store import Status

    expect_little_text()
    say("Crawling seven fictional sites on 127.0.0.1 ...")
    with serve() as sites, watching("fetched") as stats:
        (folder / _DEMO_MARK).write_text(" ".join(sites.values()), encoding="ascii")
        workspace.crawl([sites[site] + path for site, path in _DEMO_SEEDS], stats=stats, delay=0.02)
    for query in _DEMO_QUERIES:
        show(f"\n$ chuisou search {query} --limit 2")
        show_hits(workspace.search(query, limit=2))
    show(f"\n$ chuisou products {_DEMO_PRODUCTS} --sort 功率")
    click.get_current_context().invoke(products, words=[_DEMO_PRODUCTS], sort="功率", folder=folder)
    copy = next(workspace.pages([Status.DUPLICATE]))
    place = f'-w "{folder}"' if " " in str(folder) else f"-w {folder}"
    show("\nTry next:")
    for command in (
        "serve",
        "search 不锈钢轴承",
        "products 轴承 内径25 --compare",
        "suppliers 轴承",
        "status",
        f"explain {copy.url}",
        "export --all --format csv",
    ):
        show(f"  chuisou {command} {place}")
    show("  chuisou crawl https://YOUR-SUPPLIER/ --same-site -w parts")


def _clear_for_demo(folder: Path) -> None:
    """The demo's sites get new ports each time, so it starts afresh, but never over other work."""
    import shutil

    if (folder / SETTINGS_FILE).exists():
        from chuisou.workspace import Workspace

        mark = folder / _DEMO_MARK
        sites = mark.read_text(encoding="ascii").split() if mark.exists() else []
        with Workspace(folder) as earlier:
            hosts = earlier.overview().hosts
        if not sites or any(f"http://{row.host}" not in sites for row in hosts):
            raise WorkspaceError(
                f"{folder} holds pages of your own. Give the demo another with -w."
            )
        shutil.rmtree(folder / "index", ignore_errors=True)
        for path in folder.glob("store.sqlite*"):
            path.unlink()
        (folder / SETTINGS_FILE).unlink()
    folder.mkdir(parents=True, exist_ok=True)


COMMANDS = (demo,)
