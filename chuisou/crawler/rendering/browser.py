"""The browser's processes, which have no network of their own."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TypeAlias

import psutil
from playwright import async_api as playwright

from chuisou.errors import ChuisouError
from chuisou.messages import Message

MOST_TABS = 6
MOST_MEMORY = 1 << 30
"""In bytes, for each process."""

_SECONDS_BETWEEN_CHECKS = 0.2
_SECONDS_TO_ANSWER = 20
_TALL_WINDOW: playwright.ViewportSize = {"width": 1280, "height": 8000}  # So little loads lazily.

# For each context, Chrome would start its address bar's pages and a spare process: 0.5 s of CPU.
_COSTLY_FEATURES = (
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,"
    "WebUIOmniboxPopup,WebUIReloadButton"
)
# Our list replaces Playwright's, so these are named again. They alter addresses or use the network.
_MEDDLING_FEATURES = (
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "Translate,msForceBrowserSignIn"
)

_Running: TypeAlias = tuple[playwright.Browser, playwright.CDPSession]


class BrowserEndedError(Exception):
    """It crashed or was killed, with all its tabs."""


class CannotStartError(ChuisouError):
    """The program is there, and does not run."""


def isolation_flags(dead_port: int) -> list[str]:
    """What cuts off all that is not intercepted: sockets of every kind, and look-ups."""
    return [
        f"--proxy-server=http://127.0.0.1:{dead_port}",
        "--proxy-bypass-list=<-loopback>",
        # This covers numeric addresses too, and holds where a company's policy sets the proxy.
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--disable-quic",
    ]


class Browser:
    """Lends contexts that share nothing. It starts on first use, and again after a crash.

    Playwright gives it a temporary profile, and it ends when its pipe to this process does.
    """

    def __init__(self, program: str) -> None:
        self._program = program
        self._tabs = asyncio.Semaphore(MOST_TABS)
        self._starting = asyncio.Lock()
        self._running: _Running | None = None
        self._resources = AsyncExitStack()

    @asynccontextmanager
    async def context(self) -> AsyncIterator[playwright.BrowserContext]:
        """Raises BrowserEndedError in place of any error that came of the browser's end."""
        async with self._tabs:
            browser, session = await self._started()
            capping = asyncio.create_task(_cap_memory(session))
            try:
                context = await browser.new_context(
                    accept_downloads=False,
                    service_workers="block",
                    locale="zh-CN",
                    viewport=_TALL_WINDOW,
                )
                try:
                    yield context
                finally:
                    await _succeeds(context.close())
            except Exception as error:
                if isinstance(error, playwright.Error) or not await _answers(session):
                    raise BrowserEndedError from error
                raise
            finally:
                capping.cancel()

    async def close(self) -> None:
        self._running = None
        await self._resources.aclose()

    async def _started(self) -> _Running:
        async with self._starting:
            if not (self._running and await _answers(self._running[1])):
                await self.close()
                try:
                    self._running = await self._start()
                except (playwright.Error, OSError) as error:
                    raise _cannot_start(self._program, error) from error
            return self._running

    async def _start(self) -> _Running:
        # Bound, so that no other program can take the port, and never listening.
        dead_end = self._resources.enter_context(socket.socket())
        dead_end.bind(("127.0.0.1", 0))
        driver = await self._resources.enter_async_context(playwright.async_playwright())
        browser = await driver.chromium.launch(
            executable_path=self._program,
            args=[
                "--disable-gpu",
                f"--disable-features={_COSTLY_FEATURES},{_MEDDLING_FEATURES}",
                *isolation_flags(dead_end.getsockname()[1]),
            ],
            ignore_default_args=["--disable-popup-blocking", "--disable-ipc-flooding-protection"],
            chromium_sandbox=not _is_root(),  # As root, Chromium will not start with it.
            handle_sigint=False,
            timeout=60_000,
        )
        self._resources.push_async_callback(lambda: _succeeds(browser.close()))
        return browser, await browser.new_browser_cdp_session()


async def _succeeds(call: Awaitable[object]) -> bool:
    with suppress(Exception):  # When its driver has ended, Playwright raises no narrower kind.
        await asyncio.wait_for(call, _SECONDS_TO_ANSWER)
        return True
    return False


async def _answers(session: playwright.CDPSession) -> bool:
    return await _succeeds(session.send("Browser.getVersion"))


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _cannot_start(program: str, error: Exception) -> CannotStartError:
    if "sandboxing failed" in str(error):
        return CannotStartError(Message("browser_has_no_sandbox", program=program))
    cause = str(error).partition("\n")[0].removeprefix("BrowserType.launch: ")
    return CannotStartError(Message("browser_does_not_start", program=program, cause=cause))


async def _cap_memory(session: playwright.CDPSession) -> None:
    """A limit on the script heap would miss buffers and the DOM. No two tabs share a process."""
    with suppress(Exception):  # The browser has ended.
        while True:
            for each in (await session.send("SystemInfo.getProcessInfo"))["processInfo"]:
                with suppress(psutil.Error):
                    process = psutil.Process(each["id"])
                    if process.memory_info().rss > MOST_MEMORY:
                        process.kill()
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
