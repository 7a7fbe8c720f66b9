"""From a page as it was served to the response that is archived in its place."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from html import escape
from typing import NamedTuple

from chuisou.crawler.fetch.results import VALIDATORS
from chuisou.crawler.rendering.browser import Browser, BrowserEndedError
from chuisou.crawler.rendering.network import Network, Traffic
from chuisou.crawler.rendering.tab import Buttons, Tab, crash
from chuisou.extract import LARGEST_PAGE, Document, Link, NotReadable, Response
from chuisou.extract.response import RENDERED
from chuisou.extract.worker_client import WorkerClient
from chuisou.urls import host_of

LONGEST_RUN = 20
"""The seconds for which a page's scripts may run, unless the timeout is shorter."""

_MOST_BUTTONS = 5000


class Visit(NamedTuple):
    response: Response
    document: Document
    traffic: Traffic
    forwards_to: str | None
    """Where its scripts would have taken a visitor."""


class Visitor:
    """Runs pages, each in a context of its own. Close it."""

    def __init__(
        self, program: str, network: Network, reader: WorkerClient, timeout: float
    ) -> None:
        self._browser = Browser(program)
        self._network, self._reader = network, reader
        self._seconds = min(timeout, LONGEST_RUN)
        self._buttons: defaultdict[str, Buttons] = defaultdict(dict)

    async def visit(self, served: Response, is_worth_clicking: Callable[[Document], bool]) -> Visit:
        """Raises CannotStartError, or FetchError or NotReadable for a fault of this page."""
        with suppress(BrowserEndedError):  # Another page may be to blame.
            return await self._try(served, is_worth_clicking)
        try:
            return await self._try(served, is_worth_clicking)
        except BrowserEndedError as error:
            raise crash() from error

    async def close(self) -> None:
        await self._browser.close()

    async def _try(self, served: Response, is_worth_clicking: Callable[[Document], bool]) -> Visit:
        async with self._browser.context() as context:
            with closing(Tab(context, self._network, served, self._seconds)) as tab:
                markup = await tab.load()
                exits = [url for url, leaves in await tab.destinations() if leaves]
                links = list(map(Link, exits))
                response, document = await self._read(tab.served, markup, links)
                known = self._known_buttons(served.url)
                if is_worth_clicking(document) and (more := await tab.click_for_links(known)):
                    response, document = await self._read(tab.served, markup, links + more)
        return Visit(response, document, tab.traffic, exits[-1] if exits else None)

    async def _read(
        self, served: Response, markup: str, links: Iterable[Link]
    ) -> tuple[Response, Document]:
        response = _rendered_response(served, markup, links)
        if isinstance(document := await self._reader.read(response), NotReadable):
            raise document
        return response, document

    def _known_buttons(self, url: str) -> Buttons:
        if len(known := self._buttons[host_of(url)]) > _MOST_BUTTONS:
            known.clear()
        return known


def _rendered_response(served: Response, markup: str, links: Iterable[Link]) -> Response:
    """Without validators, which say nothing of its data. An <area> is a link that adds no text."""
    areas = (f'<area href="{escape(link.url)}" title="{escape(link.anchor)}">' for link in links)
    body = (markup + "".join(areas)).encode()
    if len(body) > LARGEST_PAGE:
        raise NotReadable.too_large()
    headers = {name: values for name, values in served.headers.items() if name not in VALIDATORS}
    headers |= {"content-type": ["text/html; charset=utf-8"], RENDERED: ["true"]}
    return served._replace(headers=headers, body=body)
