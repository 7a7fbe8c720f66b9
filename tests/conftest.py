import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from chuisou.cli.language import choose_language

pytest_plugins = ["servers.opensearch", "servers.postgresql"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs the browser and the servers, so there nothing may skip."""
    report = yield
    if report.skipped and os.environ.get("CHUISOU_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped, which CI forbids: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_environment(request):
    """Compiled dictionaries go to pytest's cache, and commands speak English on any machine."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHUISOU_CACHE", str(request.config.cache.mkdir("chuisou")))
        patch.setenv("CHUISOU_LANGUAGE", "en")
        patch.delenv("CHUISOU_PROXY", raising=False)
        yield


@pytest.fixture(autouse=True)
def _english_afterwards():
    """A command that is run in this process leaves its language chosen."""
    yield
    choose_language(["--language", "en"])


class Command:
    """Runs `chuisou` as a real process in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder

    def line(self, *arguments):
        return [sys.executable, "-m", "chuisou", *map(str, arguments)]

    def __call__(self, *arguments, stdin=b"", status=0):
        done = subprocess.run(
            self.line(*arguments), cwd=self.folder, input=stdin, capture_output=True, timeout=120
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json_lines(self, *arguments):
        return [json.loads(line) for line in self(*arguments).stdout.splitlines()]


@pytest.fixture
def chuisou(tmp_path):
    return Command(tmp_path)
