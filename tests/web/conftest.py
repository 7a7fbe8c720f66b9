import shutil
import subprocess
import sys

import catalogue
import pytest
from showroom import serving, stock

_QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(stock(tmp_path_factory.mktemp("web"))) as running:
        yield running
        assert running.stop() == ""


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A server whose pages have tables of products."""
    with serving(catalogue.stock(tmp_path_factory.mktemp("shop"))) as running:
        yield running
        assert running.stop() == ""


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A server of what `chuisou demo` leaves: a real crawl, of sites that have since stopped."""
    folder = tmp_path_factory.mktemp("demo") / "demo"
    line = [sys.executable, "-m", "chuisou", "demo", "-w", str(folder)]
    subprocess.run(line, check=True, capture_output=True)
    with serving(folder) as running:
        yield running
        assert running.stop() == ""


@pytest.fixture(scope="module")  # While Playwright runs, no other event loop can in this thread.
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("No chromium on PATH. On Debian: apt-get install chromium fonts-noto-cjk")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a tab. A script error, a dialog, a policy violation or a foreign request fails."""
    contexts, troubles = [], []

    def open_tab(url, **options):
        def block(route):
            troubles.append(route.request.url)
            route.abort()

        def listen(message):
            # A tab may still ask for its icon when the test has stopped the server.
            is_expected = "status of 4" in message.text or "net::ERR_" in message.text
            if message.type == "error" and not is_expected:
                troubles.append(message.text)

        contexts.append(browser.new_context(**{"locale": "en-GB", **options}))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(15_000)
        home = "/".join(url.split("/")[:3]) + "/"
        tab.route(lambda other: not other.startswith(home), block)
        tab.on("console", listen)
        tab.on("pageerror", troubles.append)
        tab.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        tab.goto(url)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert troubles == []
