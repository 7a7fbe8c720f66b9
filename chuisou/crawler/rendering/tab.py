"""One page in the browser: loading it, waiting for its scripts, and reading what they made."""

import asyncio
import base64
import json
import re
from collections import Counter
from collections.abc import Coroutine, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import msgspec
from playwright import async_api as playwright

from chuisou.crawler.fetch.messages import FetchError
from chuisou.crawler.rendering.network import Network, Subrequest, Traffic
from chuisou.extract import LARGEST_PAGE, Link, Response
from chuisou.extract.encoding import decode_page
from chuisou.messages import english
from chuisou.reasons import Reason
from chuisou.urls import absolute, without_route

T = TypeVar("T")

MOST_CLICKS = 60

_SCRIPT = Path(__file__).with_name("page.js")
_POLL = 0.02
_MOST_IDLE_POLLS = 50
_MOST_OF_A_TYPE, _MOST_REPEATS = 500, 10
_MOST_BYTES_ASKED = 16 << 20  # Playwright holds every request in our memory.
_MOST_ROUNDS, _SECONDS_FOR_FRAMES = 8, 0.08
_LONGEST_LIST = 1 << 20
_PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")
# Scripts wait for these to load, and their content changes no text.
_STAND_INS = {"image": ("image/gif", _PIXEL), "stylesheet": ("text/css", b"")}
_FETCHED = ("script", "xhr", "fetch")
_NOT_SENT = (
    *("accept-encoding", "connection", "content-length", "host", "if-", "proxy-", "range"),
    *("sec-", "upgrade-", "user-agent", ":"),
)
_PASSED_BACK = re.compile(r"(?:access-control-|content-type|set-cookie|x-|auth|token)[a-z\d-]*")
_CHARSET = re.compile(r"""(?i)charset=["']?([\w-]+)""")
_NO_FRAMES = {"content-security-policy": "frame-src 'none'; object-src 'none'"}


class Button(NamedTuple):
    link: Link | None
    is_settled: bool
    """It did the same on two pages in a row, as a menu does and 下一页 does not."""


Buttons: TypeAlias = dict[str, Button]


class Tab:
    """Its methods raise FetchError if the page loops, crashes or grows too large."""

    def __init__(
        self, context: playwright.BrowserContext, network: Network, served: Response, seconds: float
    ) -> None:
        """`seconds` is how long the page may run, not counting its waits for the network."""
        self.served, self.traffic = served, Traffic(served.url)
        self._context, self._network = context, network
        self._seconds = self._seconds_left = seconds
        self._answers: dict[Hashable, Response | None] = {}
        self._pending: set[asyncio.Task[Any]] = set()
        self._asked: Counter[Hashable] = Counter()
        self._idle_polls = self._bytes_asked = 0
        self._is_opening = self._is_clicking = False
        self._time_is_spent, self._crashed = asyncio.Event(), asyncio.Event()
        self._page: playwright.Page
        self._session: playwright.CDPSession

    async def load(self) -> str:
        """The document, once the page has run for a while and come to rest."""
        return await self._limited(self._load())

    async def destinations(self) -> list[tuple[str, bool]]:
        """Where it has tried to go since the last call, and whether in place of itself."""
        return await self._limited(self._destinations())

    async def click_for_links(self, known: Buttons) -> list[Link]:
        """Where its buttons lead. `known` holds those of the site's earlier pages, by name.

        Meanwhile it gets only script files and earlier answers, so a click orders nothing.
        """
        self._is_clicking, links = True, list[Link | None]()
        with suppress(FetchError):
            await self._limited(self._click_all(known, links))
        return list(filter(None, links))

    def close(self) -> None:
        for task in self._pending:
            task.cancel()

    async def _load(self) -> str:
        await self._context.add_init_script(path=_SCRIPT)
        await self._context.route("**/*", self._intercept)
        await self._open()
        if await self._call("wantsReload()", bool) and (again := await self._fetch_again()):
            await self._page.close()
            self.served = again._replace(url=self.served.url)
            await self._open()
        return f"<!DOCTYPE html>{await self._call('html()', str, LARGEST_PAGE)}"

    async def _open(self) -> None:
        self._page, self._is_opening = await self._context.new_page(), True
        self._page.on("crash", lambda _: self._crashed.set())
        self._session = await self._context.new_cdp_session(self._page)
        self._session.on("Emulation.virtualTimeBudgetExpired", lambda _: self._time_is_spent.set())
        await self._page.goto(self.served.url, wait_until="commit", timeout=0)
        if await self._run_for(4):
            await self._settle()

    async def _fetch_again(self) -> Response | None:
        """Some sites show a page only to a visitor whose scripts have set a cookie."""
        url = without_route(self.served.url)
        cookies = (f"{each['name']}={each['value']}" for each in await self._context.cookies(url))
        if not (header := "; ".join(cookies)):
            return None
        request = Subrequest(url, "GET", {"cookie": header}, None, is_script=False)
        response = await self._waited_for(self._network.fetch(request, self.traffic))
        return response if response and response.is_success else None

    async def _settle(self) -> None:
        """Frames, workers and storage keep real time, so wait until a round changes nothing."""
        before = None
        for _ in range(_MOST_ROUNDS):
            now = await self._call("scroll()", str), len(self._answers)
            if now == before:
                return
            before = now
            await asyncio.gather(self._run_for(0.5), asyncio.sleep(_SECONDS_FOR_FRAMES))

    async def _run_for(self, seconds: float) -> bool:
        """On a virtual clock, which skips idle time and stands still while a request is out.

        So timers cost no waiting, and the crawl's delay sets off none of the page's time-outs.
        Returns False for a page that is too busy to let the time pass, such as an animation.
        """
        self._time_is_spent.clear()
        for policy in ("pauseIfNetworkFetchesPending", "advance"):  # Some requests never end.
            await self._session.send(
                "Emulation.setVirtualTimePolicy", {"policy": policy, "budget": 1000 * seconds}
            )
            self._idle_polls = 0
            while self._pending or self._idle_polls < _MOST_IDLE_POLLS:
                if self._time_is_spent.is_set() and not self._pending:
                    return True
                await asyncio.sleep(_POLL)
                if not self._pending:
                    await self._call("wantsReload()", bool)  # Any call waits for a busy page.
                    self._idle_polls += 1
        return False

    async def _destinations(self) -> list[tuple[str, bool]]:
        found = await self._call("destinations()", list[tuple[str, bool]])
        return [(url, leaves) for href, leaves in found if (url := absolute(href))]

    async def _click_all(self, known: Buttons, links: list[Link | None]) -> None:
        labels = dict(await self._call("buttons()", list[tuple[str, str]]))
        settled = {name for name in labels if name in known and known[name].is_settled}
        links += (known[name].link for name in labels if name in settled)
        for name in [name for name in labels if name not in settled][:MOST_CLICKS]:
            self._asked.clear()  # Coming back, it asks for the same again.
            await self._call(f"click({json.dumps(name)})", bool)
            await self._run_for(0.5)
            link = next((Link(url, labels[name]) for url, _ in await self._destinations()), None)
            links.append(link)
            known[name] = Button(link, name in known and known[name].link == link)
            if await self._call("goHome()", bool):
                await self._run_for(0.5)
                await self._destinations()

    async def _call(self, call: str, kind: type[T], longest: int = _LONGEST_LIST) -> T:
        """A function of page.js. Playwright's `evaluate` would pass for a user's gesture.

        The page may have replaced any function, but cannot change what `typeof` says.
        """
        expression = (
            f"try {{ (s => typeof s === 'string' && s.length <= {longest} && s)"
            f"(__chuisou.json(__chuisou.{call})) }} catch {{ '' }}"
        )
        answer = await self._session.send("Runtime.evaluate", {"expression": expression})
        if not isinstance(text := answer["result"].get("value"), str):
            raise FetchError(Reason.TOO_LARGE, english("scripts_make_too_much", mib=longest >> 20))
        return msgspec.json.decode(text, type=kind)

    async def _limited(self, work: Coroutine[Any, Any, T]) -> T:
        task = asyncio.create_task(work)
        try:
            while not task.done():
                if self._crashed.is_set():  # Some calls would then wait for ever.
                    raise crash()
                if self._seconds_left <= 0:
                    detail = english("scripts_are_still_running", seconds=self._seconds)
                    raise FetchError(Reason.TIMED_OUT, detail)
                await asyncio.wait([task], timeout=5 * _POLL)
                # By turns, and not by the clock, so that our own busy spells are not the page's.
                self._seconds_left -= 0 if self._pending or task.done() else 5 * _POLL
            return task.result()
        except (playwright.Error, msgspec.DecodeError, ValueError) as error:
            raise crash() from error
        finally:
            task.cancel()

    async def _waited_for(self, answer: Coroutine[Any, Any, Response | None]) -> Response | None:
        """Meanwhile the page's time does not run."""
        self._pending.add(task := asyncio.create_task(answer))
        await asyncio.wait([task])
        self._pending.discard(task)
        self._idle_polls = 0
        return None if task.cancelled() else task.result()

    async def _intercept(self, route: playwright.Route) -> None:
        """No request is ever let through: it is answered from here, or fails."""
        request = route.request
        kind, body = request.resource_type, request.post_data_buffer or b""
        self._asked.update([kind, same := hash((request.url, body))])
        self._bytes_asked += len(request.url) + len(body)
        if self._bytes_asked > _MOST_BYTES_ASKED:
            self._crashed.set()
        if self._asked[kind] > _MOST_OF_A_TYPE or self._asked[same] > _MOST_REPEATS:
            return  # Left unanswered, since a refusal would only make it ask again.
        with suppress(playwright.Error):  # The tab has closed.
            if self._is_opening and request.is_navigation_request():
                self._is_opening = False
                await _fulfil_document(route, self.served)
            elif stand_in := _STAND_INS.get(kind):
                await route.fulfill(content_type=stand_in[0], body=stand_in[1])
            elif response := await self._waited_for(self._answer(request)):
                await route.fulfill(
                    status=response.status, headers=_headers(response), body=response.body
                )
            else:
                await route.abort("aborted")

    async def _answer(self, request: playwright.Request) -> Response | None:
        url = absolute(without_route(request.url))
        if url is None or request.resource_type not in _FETCHED:
            return None
        headers = {
            name: value
            for name, value in (await request.all_headers()).items()
            if not name.startswith(_NOT_SENT)
        }
        asked = Subrequest(
            url,
            request.method,
            headers,
            request.post_data_buffer,
            is_script=request.resource_type == "script",
        )
        key = url, asked.method, asked.body
        if self._is_clicking and not asked.is_script_file:
            return self._answers.get(key)
        response = self._answers[key] = await self._network.fetch(asked, self.traffic)
        return response


def crash() -> FetchError:
    return FetchError(Reason.UNREADABLE_PAGE, english("page_crashes_its_tab"))


def _headers(response: Response) -> dict[str, str]:
    return {
        name: ("\n" if name == "set-cookie" else ", ").join(values)
        for name, values in response.headers.items()
        if _PASSED_BACK.fullmatch(name)
    }


async def _fulfil_document(route: playwright.Route, response: Response) -> None:
    """In the encoding that the reader finds. Frames are links, and are crawled as such."""
    encoding, _ = decode_page(response.body, response.content_type, response.url)
    label = _CHARSET.search(response.content_type)  # Browsers do not know all of Python's names.
    kind = {"content-type": f"text/html; charset={label[1] if label else encoding}"}
    await route.fulfill(headers=_headers(response) | _NO_FRAMES | kind, body=response.body)
