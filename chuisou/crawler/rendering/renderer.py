"""Deciding for each fetched page whether a browser runs it, and which of the two results stands."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from chuisou.crawler.crawl import Crawl
from chuisou.crawler.fetch.messages import FetchError, Request
from chuisou.crawler.fetch.results import VALIDATORS, Redirect, Result, Success, interpret_error
from chuisou.crawler.rendering.network import Network
from chuisou.crawler.rendering.politeness import PoliteClient
from chuisou.crawler.rendering.programs import VARIABLE, Program
from chuisou.crawler.rendering.sampling import has_gained
from chuisou.crawler.rendering.selection import Selection, Step
from chuisou.extract import Document, NotReadable, Response
from chuisou.extract.formats import format_of_response
from chuisou.extract.formats.registry import HTML
from chuisou.extract.response import RENDERED
from chuisou.extract.worker_client import WorkerClient
from chuisou.messages import Message, english
from chuisou.reasons import Reason
from chuisou.store import QueuedLink

if TYPE_CHECKING:
    from chuisou.crawler.rendering.visit import Visit, Visitor

_THIN_TEXT = 200


class _Served(NamedTuple):
    """A page as the server gave it."""

    link: QueuedLink
    response: Response
    document: Document
    earlier_text: str | None
    """What is stored of it, if that came from a browser."""

    @property
    def needs_scripts(self) -> bool:
        return _is_shell(self.document) or self.earlier_text is not None

    @property
    def result(self) -> Success:
        return Success(self.response, self.document)


class Renderer:
    """One run's use of a browser, or its count of the pages that lacked one. Close it."""

    def __init__(
        self, crawl: Crawl, client: PoliteClient, reader: WorkerClient, step: Step
    ) -> None:
        self._crawl, self._reader = crawl, reader
        self._program = crawl.browser
        self._is_always = crawl.settings.render == "always"
        self._selection = Selection(crawl, step)
        self._client = client
        self._visitor: Visitor | None = None
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._tasks: set[asyncio.Task[Result | None]] = set()
        self._rendered = 0
        self._lacking: set[int] = set()

    def prepare(self, request: Request) -> Request:
        """That a page is unchanged says nothing of what its scripts would fetch."""
        headers = {k: v for k, v in request.headers.items() if k not in VALIDATORS.values()}
        if len(headers) == len(request.headers) or not self._program.path:
            return request
        may_render = self._is_always or self._selection.renders_any(request.link.host)
        return replace(request, headers=headers) if may_render else request

    async def complete(self, link: QueuedLink, success: Success) -> Result | None:
        """None if this run cannot read the page, so that what is stored of it must stand."""
        response, document = success.response, success.document
        is_forced = self._is_always and format_of_response(response) is HTML
        if not isinstance(document, Document):
            return success
        if not (is_forced or document.gaps or _is_shell(document)):
            return success
        page = _Served(link, response, document, self._earlier_text(link.url))
        if not self._program.path:
            return self._without_browser(page)
        if not self._is_wanted(page):
            return success
        self._tasks.add(task := asyncio.create_task(self._take_turn(page)))
        task.add_done_callback(self._tasks.discard)
        await asyncio.wait([task], timeout=self._crawl.seconds_left)
        return None if task.cancel() or task.cancelled() else task.result()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._visitor:
            await self._visitor.close()

    def sum_up(self) -> None:
        self._selection.save()
        if count := self._rendered:
            self._crawl.stats.notes.append(Message("rendered_pages", n=count))
        if count := len(self._lacking):
            self._crawl.stats.notes.append(
                Message("pages_need_javascript", n=count, remedy=self._program.remedy)
            )

    def _earlier_text(self, url: str) -> str | None:
        with self._crawl.batch.look() as transaction:
            page = transaction.pages.find(url)
            is_rendered = (
                page and page.has_text and RENDERED in transaction.archive.headers(page.id)
            )
        self._crawl.batch.commit()
        return page.body.text if page and is_rendered else None

    def _is_wanted(self, page: _Served) -> bool:
        is_certain = self._is_always or page.needs_scripts
        return is_certain or self._selection.takes(page.link, page.document)

    def _without_browser(self, page: _Served) -> Success | None:
        if page.needs_scripts:
            self._lacking.add(page.link.id)
        if page.earlier_text is not None:
            return None
        if page.needs_scripts:
            self._selection.leave(page.link, page.document, is_due=True)
        else:
            self._selection.leave_unsampled(page.link, page.document)
        return page.result

    async def _take_turn(self, page: _Served) -> Result | None:
        """A host's pages go one by one, so each knows what the last one taught."""
        from chuisou.crawler.rendering.browser import CannotStartError

        with self._client.answered(page.link.host):
            async with self._turns[page.link.host]:
                if not self._program.path:
                    return self._without_browser(page)
                if not self._is_wanted(page):
                    return page.result
                is_sample = not (self._is_always or page.needs_scripts)
                try:
                    return await (self._sample(page) if is_sample else self._render(page))
                except CannotStartError as error:
                    if self._is_always:
                        raise
                    self._program = Program(
                        remedy=Message("name_another_browser", error=error, variable=VARIABLE)
                    )
                    return self._without_browser(page)

    async def _render(self, page: _Served) -> Result:
        try:
            response, document, traffic, forwards_to = await self._visit(page, lambda _: True)
        except (FetchError, NotReadable) as error:
            return interpret_error(error) if page.needs_scripts else _as_served(page, error)
        is_empty = _is_shell(document) or not document.text
        if forwards_to and is_empty:
            return Redirect(page.response, forwards_to, is_permanent=False)
        lack = english("scripts_did_not_get", why=traffic.failures[0]) if traffic.failures else ""
        if traffic.may_gain_later and len(document.text) < len(page.earlier_text or ""):
            return interpret_error(FetchError(Reason.DOWNLOAD_FAILED, lack))
        if is_cut_short := traffic.may_gain_later and len(document.text) < _THIN_TEXT:
            self._selection.leave(page.link, page.document, is_due=True)
        is_explained = lack and (is_empty or is_cut_short)
        return Success(response, replace(document, warnings=(lack,)) if is_explained else document)

    async def _sample(self, page: _Served) -> Result:
        """The page stays as it was served, unless its scripts add to it."""
        is_gain = partial(has_gained, page.document, host=page.link.host)
        try:
            response, document, traffic, _ = await self._visit(page, is_gain)
        except (FetchError, NotReadable) as error:
            self._selection.learn(page.link, page.document, page.document, has_asked_for_data=False)
            return _as_served(page, error)
        self._selection.learn(
            page.link, page.document, document, has_asked_for_data=traffic.has_asked_for_data
        )
        if is_gain(document):
            return Success(response, document)
        if traffic.may_gain_later:
            self._selection.leave(page.link, page.document, is_due=True)
        return page.result

    async def _visit(self, page: _Served, is_worth_clicking: Callable[[Document], bool]) -> "Visit":
        from chuisou.crawler.rendering.visit import Visitor

        if self._visitor is None:
            network, timeout = Network(self._crawl, self._client), self._crawl.settings.timeout
            self._visitor = Visitor(self._program.path, network, self._reader, timeout)
        visit = await self._visitor.visit(page.response, is_worth_clicking)
        self._rendered += 1
        return visit


def _is_shell(document: Document) -> bool:
    return document.obstacle == Reason.NEEDS_JAVASCRIPT


def _as_served(page: _Served, error: FetchError | NotReadable) -> Success:
    warning = english("read_without_scripts", why=error.detail or error.reason)
    return Success(page.response, replace(page.document, warnings=(warning,)))
