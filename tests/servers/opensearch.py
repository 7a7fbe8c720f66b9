import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from socketserver import TCPServer, ThreadingMixIn
from tempfile import TemporaryDirectory

import pytest

_LONGEST_START = 180


def home():
    """The unpacked distribution, if `OPENSEARCH_HOME` names one."""
    folder = os.environ.get("OPENSEARCH_HOME")
    return Path(folder).resolve() if folder and Path(folder, "bin/opensearch").is_file() else None


def java_home():
    if named := os.environ.get("OPENSEARCH_JAVA_HOME"):
        return Path(named)
    if (home() / "jdk").is_dir():
        return home() / "jdk"
    java = shutil.which("java")
    return Path(java).resolve().parents[1] if java else None


class OpenSearch:
    """One node without security, which writes nowhere but in the folder."""

    def __init__(self, folder, heap="512m"):
        self._folder, self._process = folder, None
        with (
            socket.create_server(("127.0.0.1", 0)) as http,
            socket.create_server(("127.0.0.1", 0)) as transport,
        ):
            self.port, transport_port = http.getsockname()[1], transport.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": transport_port,
            "path.data": str(folder / "data"),
            "path.logs": str(folder / "logs"),
            "path.repo": str(folder / "snapshots"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        config = folder / "config"
        config.mkdir()
        (config / "opensearch.yml").write_text(json.dumps(settings))
        (config / "jvm.options").write_text(
            f"-Xms{heap}\n-Xmx{heap}\n-XX:+UseG1GC\n-Djava.io.tmpdir={folder}\n"
            "18-:-Djava.security.manager=allow\n"
        )
        shutil.copyfile(home() / "config/log4j2.properties", config / "log4j2.properties")
        self._as = {}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # It refuses to run as root.
            self._as["user"] = "nobody"
            for path in (folder, config, *config.iterdir()):
                shutil.chown(path, "nobody")

    def start(self):
        """Returns when every index can be searched."""
        if self._process:
            return
        log = self._folder / "output"
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(java_home()),
            "OPENSEARCH_PATH_CONF": str(self._folder / "config"),
            "OPENSEARCH_TMPDIR": str(self._folder),
        }
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [home() / "bin/opensearch"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self._folder,
                env=environment,
                **self._as,
            )
        deadline = time.monotonic() + _LONGEST_START
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, RuntimeError):
                self.ask("GET", "/_cluster/health?wait_for_status=yellow&timeout=1s")
                return
            time.sleep(0.2)
        self.stop()
        raise RuntimeError(f"OpenSearch did not start:\n{log.read_text(errors='replace')[-4000:]}")

    def stop(self):
        """As a crash would."""
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()

    def ask(self, method, path, body=None):
        """The answer to a request of its REST interface."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            content = None if body is None else json.dumps(body)
            connection.request(method, path, content, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
        finally:
            connection.close()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path} gave {response.status}: {answer.decode()}")
        return json.loads(answer)


class Request(BaseHTTPRequestHandler):
    """A fault answers one with `reply`, or leaves it to be passed on."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        with closing(HTTPConnection("127.0.0.1", self.server.target)) as connection:
            connection.request(
                self.command, self.path, self.body, {"Content-Type": "application/json"}
            )
            response = connection.getresponse()
            return json.loads(response.read()), response.status

    def reply(self, content, status=200, **headers):
        """Header names are written with _ for -."""
        body = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)
        self._is_answered = True

    def hang_up(self):
        self.close_connection = self._is_answered = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._is_answered = False
        if fault := self.server.fault:
            fault(self)
        if not self._is_answered:
            self.reply(*self.forward())

    do_PUT = do_POST = do_DELETE = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


class Proxy(ThreadingMixIn, HTTPServer):
    daemon_threads = True
    server_bind = TCPServer.server_bind  # Without a reverse look-up, which is slow on macOS.

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Request)
        self.target, self.fault, self.tls = target, None, None
        self.place = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://{self.place}"

    def finish_request(self, request, address):
        with self.tls.wrap_socket(request, server_side=True) if self.tls else request as stream:
            super().finish_request(stream, address)

    def handle_error(self, *_):
        """A client may hang up at any time."""


@contextmanager
def proxy_to(opensearch):
    """On loopback, for faults that the real server cannot be told to have."""
    with Proxy(opensearch.port) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


@pytest.fixture(scope="session")
def opensearch():
    pytest.importorskip("opensearchpy", reason="the extra `opensearch` is not installed")
    if not home():
        pytest.skip("OpenSearch is not installed: OPENSEARCH_HOME names no folder that holds it")
    if not java_home():
        pytest.skip("OpenSearch needs Java 17: found no `java`, and no OPENSEARCH_JAVA_HOME")
    with TemporaryDirectory() as folder:
        server = OpenSearch(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()
