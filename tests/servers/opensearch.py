import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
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
