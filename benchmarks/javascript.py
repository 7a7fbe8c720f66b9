"""Rendering: a built Vue site, the share of the test web that is rendered, and what that costs.

It takes the folder that holds corpus/ and makers/.
"""

import csv
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import TEST_NETWORK, all_seeds, arguments, chuisou, crawl_line, scratch, served_web

from chuisou import Workspace
from chuisou.ingest.stats import RunStats
from chuisou.store import Status

OUTSIDE = re.compile(rb"https?://(?!www\.w3\.org)(?=\w)")


class Files(SimpleHTTPRequestHandler):
    """Addresses of other hosts are pointed at this one, which answers 404."""

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if path.is_dir() else path
        self.server.paths.append(self.path)
        if not path.is_file():
            return self.send_error(404)
        body = OUTSIDE.sub(f"http://{self.headers['Host']}/outside/".encode(), path.read_bytes())
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served_folder(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Its address, and the paths that are asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=str(folder))) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", server.paths
        server.shutdown()


def rendered(stats: RunStats) -> int:
    counts = re.findall(r"^Rendered ([\d,]+)", "\n".join(stats.notes), re.MULTILINE)
    return sum(int(count.replace(",", "")) for count in counts)


def spa(data: Path) -> None:
    with (data / "makers/spa-routes.tsv").open(encoding="utf-8") as file:
        routes = [row for row in csv.DictReader(file, delimiter="\t") if "id=" in row["route"]]
    with (
        served_folder(data / "makers/spa") as (home, paths),
        scratch() as folder,
        Workspace(folder, create=True) as workspace,
    ):
        stats = workspace.crawl([home])
        print(f"{stats.fetched} pages fetched, {rendered(stats)} rendered, {len(paths)} requests")
        missed = [
            row["route"]
            for row in routes
            if home + row["route"]
            not in [hit.url for hit in workspace.search(row["phrase"], 10).hits]
        ]
        print(f"Found by their phrases: {len(routes) - len(missed)} of {len(routes)} {missed}")
        tabled = {page.url for page in workspace.pages(Status) if "\t" in page.body.text}
        products = list(workspace.all_products())
        read = {product.url for product in products}
        print(f"Pages with tables: {len(tabled)}; with products too: {len(tabled & read)}")
        print(f"Products: {len(products)} {sorted(tabled - read)}")


def share(data: Path) -> None:
    with served_web(data / "corpus") as web:
        runs = {
            "2,000 fetches from the portals": (web / "seeds.txt", {"max_pages": 2000}),
            "500 fetches from all seeds": (all_seeds(web), {"max_pages": 500}),
            "the real sites alone": (web / "sites.txt", {"same_site": True}),
            "the default budget": (all_seeds(web), {}),
        }
        for number, (name, (seeds, options)) in enumerate(runs.items()):
            with Workspace(web / str(number), create=True) as workspace:
                stats = workspace.crawl(
                    seeds.read_text().split(), delay=0, allow_networks=[TEST_NETWORK], **options
                )
            count = rendered(stats)
            print(f"{name}: {count} of {stats.fetched:,} rendered, {count / stats.fetched:.2%}")


def cost(data: Path) -> None:
    """What `auto` costs where it gains nothing."""
    with served_web(data / "corpus") as web:
        options = ("--delay", 0, "--same-site", "--strategy", "breadth-first")
        for number, mode in enumerate(("never", "auto") * 3):
            before = sum(os.times()[2:4])
            chuisou(*crawl_line(web / "seeds.txt", web / str(number), *options, "--render", mode))
            print(f"Portals without scripts, {mode}: {sum(os.times()[2:4]) - before:.1f} CPU s")
    with served_web(data / "corpus", latency=0.1) as web:
        for mode in ("never", "auto"):
            with Workspace(web / mode, create=True) as workspace:
                seeds = (web / "seeds.txt").read_text().split()
                stats = workspace.crawl(
                    seeds, max_pages=2000, allow_networks=[TEST_NETWORK], render=mode
                )
            kept = stats.statuses[Status.KEPT]
            print(f"At the default delay, {mode}: {kept:,} kept, {rendered(stats)} rendered")


PARTS = {part.__name__: part for part in (spa, share, cost)}
data_folder, chosen = arguments(__doc__, *PARTS)
for each in chosen:
    PARTS[each](data_folder)
