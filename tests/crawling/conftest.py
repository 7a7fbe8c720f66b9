"""Loopback sites that log their requests, and a workspace to crawl them into."""

import socket
import ssl
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import trustme

from chuisou import Workspace
from chuisou.store import Status

BEARINGS = "本厂生产深沟球轴承和圆锥滚子轴承，套圈经过淬火和磨削加工，用于电机、减速机和数控机床。"
COOKING = "周末在家炖一锅萝卜排骨汤，先把排骨焯水，再放姜片和葱段，小火慢炖，出锅前撒一点香菜。"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.log.append(SimpleNamespace(path=self.path, headers=self.headers, at=time.monotonic()))
        if route := site.routes.get(self.path) or (self.path != "/robots.txt" and site.otherwise):
            route(self)
        else:
            self.reply("", 404)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.do_GET()

    def reply(self, body="", status=200, **headers):
        """Header names are written with _ for -. None leaves one out."""
        body = body.encode() if isinstance(body, str) else body
        usual = {"Content_Type": "text/html; charset=utf-8", "Content_Length": len(body)}
        self.send_response(status)
        for name, value in (usual | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`routes` maps a path to a function of the request; `otherwise` answers the rest."""

    request_queue_size = 64

    def __init__(self, name, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.otherwise, self.log = {}, None, []
        self.tls, self.connections, self.is_down = tls, 0, False
        self.host = f"{name}:{self.server_port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"

    def server_bind(self):
        """Without the reverse look-up of the base class, which is slow on macOS."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def verify_request(self, *_):
        self.connections += 1
        return not self.is_down

    def finish_request(self, request, address):
        with self.tls.wrap_socket(request, server_side=True) if self.tls else request as stream:
            super().finish_request(stream, address)

    def handle_error(self, *_):
        """A crawler may hang up at any time."""

    def url(self, path="/"):
        return self.origin + path

    def html(self, *links, text=BEARINGS, title="", head=""):
        """A link is an address, or an address and its anchor text."""
        pairs = ((link, "") if isinstance(link, str) else link for link in links)
        anchors = "".join(f'<li><a href="{href}">{anchor}</a></li>' for href, anchor in pairs)
        body = f"<p>{text}</p><ul>{anchors}</ul>"
        return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"

    def serve(self, path, body="", status=200, **headers):
        self.routes[path] = lambda request: request.reply(body, status, **headers)
        return self.url(path)

    def page(self, path, *links, **parts):
        return self.serve(path, self.html(*links, **parts))

    def product(self, path, *links):
        """An on-topic page that is no copy of any other."""
        model = f"NU{self.server_port}E{len(self.routes)}"
        return self.page(path, *links, title=f"{model} 轴承", text=f"型号{model}。{BEARINGS}")

    def recipe(self, path, *links):
        return self.page(path, *links, text=COOKING)

    def catalogue(self, size):
        """A home page that links to this many products."""
        return self.product("/", *(self.product(f"/p{number}.html") for number in range(size)))

    def redirect(self, path, target, status=302, **headers):
        return self.serve(path, "", status, Location=target, **headers)

    def robots(self, *lines):
        self.serve("/robots.txt", "\n".join(lines), Content_Type="text/plain")

    def hold(self, path):
        """Keep back the answer to a path until `release` is set."""
        route = self.routes[path]
        gate = SimpleNamespace(reached=threading.Event(), release=threading.Event())

        def held(request):
            gate.reached.set()
            gate.release.wait(60)
            route(request)

        self.routes[path] = held
        return gate

    @property
    def paths(self):
        """What was asked for, in order, robots.txt aside."""
        return [request.path for request in self.log if request.path != "/robots.txt"]

    def requests(self, path):
        return [request for request in self.log if request.path == path]


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A stand-in resolver: the names in this set lead to loopback, and no other is known."""
    known, real = {"127.0.0.1"}, socket.getaddrinfo

    def resolve(host, port, *_, **__):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real("127.0.0.1", port, socket.AF_INET, socket.SOCK_STREAM)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def trusted_authority(authority, monkeypatch):
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield


@pytest.fixture
def new_site(names, authority):
    with ExitStack() as stack:

        def start(name="127.0.0.1", *, certified_as=None):
            tls = certified_as and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            if tls:
                authority.issue_cert(certified_as).configure_cert(tls)
            names.add(name)
            site = stack.enter_context(Site(name, tls))
            threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(site.shutdown)
            return site

        yield start


@pytest.fixture
def site(new_site):
    return new_site()


class Crawled(Workspace):
    """A workspace that does not wait between requests unless a test asks it to."""

    def crawl(self, seeds=(), **settings):
        return super().crawl(seeds, **{"delay": 0} | settings)

    def refresh(self, **settings):
        return super().refresh(**{"delay": 0} | settings)

    def page(self, url):
        (found,) = [page for page in self.pages(Status) if page.url == url]
        return found

    def outcome(self, url):
        verdict = self.page(url).verdict
        return verdict.status, verdict.reason

    def kept(self):
        return {page.url for page in self.pages()}

    def found(self, query):
        return [hit.url for hit in self.search(query, 1000, exact=True).hits]


@pytest.fixture
def workspace(tmp_path):
    """In the folder where the `chuisou` fixture's commands look for one."""
    with Crawled(tmp_path / "chuisou-workspace", create=True) as opened:
        yield opened
