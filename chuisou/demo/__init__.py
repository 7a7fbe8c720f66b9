"""A small web of model-written pages about fictional makers, served on loopback.

Nobody can be reached by their details: no local phone number starts with 0, and example.com is
reserved.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

WEB = Path(__file__).with_name("web")

SITES_FILE = ".demo"
"""In the demo's workspace. It names the sites, which stop when the demo does."""


def note_sites(folder: Path, addresses: Iterable[str]) -> None:
    (folder / SITES_FILE).write_text(" ".join(addresses), encoding="ascii")


def noted_sites(folder: Path) -> list[str]:
    """Empty unless the workspace is the demo's."""
    file = folder / SITES_FILE
    return file.read_text(encoding="ascii", errors="replace").split() if file.exists() else []


@contextmanager
def serve(web: Path = WEB) -> Iterator[dict[str, str]]:
    """Yields each site's address. Sites differ by port, since macOS has one loopback address."""
    addresses: dict[str, str] = {}
    with ExitStack() as stack:
        for site in sorted(web.iterdir()):
            server = stack.enter_context(
                ThreadingTCPServer(("127.0.0.1", 0), _handler(site, addresses))
            )
            server.daemon_threads = True
            addresses[site.name] = f"http://127.0.0.1:{server.server_address[1]}"
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
        yield addresses


def _handler(site: Path, addresses: dict[str, str]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            files = {f"/{file.relative_to(site).as_posix()}": file for file in site.rglob("*.*")}
            if self.path not in files:
                self.send_error(404)
                return
            text = files[self.path].read_text(encoding="utf-8")
            text = re.sub(r"http://(\w+)\.example", lambda link: addresses[link[1]], text)
            self.send_response(200)
            self.send_header(
                "Content-Type", "text/html" if self.path.endswith("html") else "text/plain"
            )
            self.end_headers()
            self.wfile.write(text.encode("gbk" if "charset=gb2312" in text else "utf-8"))

        def log_message(self, *_: object) -> None:
            """Progress is shown by the crawl."""

    return Handler
