"""Running a crawl on Scrapy: the spider, the scheduler over the frontier, and their settings."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Self

import scrapy
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.settings import default_settings
from twisted.python.failure import Failure

from chuisou.crawler.crawl import Crawl
from chuisou.crawler.fetch.client import HttpClient
from chuisou.crawler.fetch.download import GuardedDownloadHandler
from chuisou.crawler.fetch.event_loop import run_to_end
from chuisou.crawler.fetch.messages import FetchError, Request
from chuisou.crawler.fetch.results import Result, Success, interpret, interpret_error
from chuisou.crawler.pictures import PictureFetcher
from chuisou.crawler.rendering.politeness import PoliteClient
from chuisou.crawler.rendering.renderer import Renderer
from chuisou.extract import LARGEST_PAGE, NotReadable, Response
from chuisou.extract.response import RENDERED
from chuisou.extract.worker_client import WorkerClient
from chuisou.files import allow_many_open_files
from chuisou.ingest.pictures.transcriber import Transcriber
from chuisou.reasons import Reason
from chuisou.settings import CrawlSettings
from chuisou.store import Transaction

_POLL = 0.05  # In seconds.


class FocusedSpider(scrapy.Spider):
    """It has no start URLs: the seeds come from the frontier, like any link."""

    name = "chuisou"
    crawl: Crawl
    client: HttpClient
    reader: WorkerClient
    renderer: Renderer
    pictures: PictureFetcher
    arrived: list[tuple[Request, Result]]
    stop: asyncio.Future[None]
    """Ends the crawl, with any error: Scrapy would log one such as a full disk and go on."""

    def next_request(self) -> scrapy.Request | None:
        if (asked := self.step(self._next_request)) is None:
            return None
        return scrapy.Request(
            asked.url,
            callback=self.parse,
            errback=self.fail,
            meta={"verbatim_url": True, "download_slot": asked.link.host},
            cb_kwargs={"asked": asked},
        )

    def _next_request(self) -> Request | None:
        if not self.crawl.leases.gathering:
            self._store_arrived()  # Their links may be the best.
        request = self.crawl.next_request()
        return request and self.renderer.prepare(request)

    async def parse(self, response: scrapy.http.Response, **context: Any) -> None:
        asked, came = context["asked"], context["came"]
        result: Result | None = interpret(asked, came)
        is_page = isinstance(result, Success) and came.is_success and not asked.is_robots
        if is_page and not self.stop.done():
            try:
                result = await self._read(asked, came)
            except Exception as error:
                _end(self.stop, error)
        if result:
            await self._finish(asked, result)
        else:
            self.step(lambda: self.crawl.pass_over(asked))
        if isinstance(result, Success) and not (asked.is_robots or asked.is_health_check):
            self.step(lambda: self.pictures.note_page(came.url))

    def seconds_to_next(self) -> float | None:
        """None if nothing is left to start. Pictures may free their host at any time."""
        wait = self.crawl.seconds_to_next()
        return min(_POLL if wait is None else wait, _POLL) if self.pictures.is_busy else wait

    async def _read(self, asked: Request, came: Response) -> Result | None:
        if RENDERED in came.headers:  # The mark is ours to give.
            came = came._replace(headers={k: v for k, v in came.headers.items() if k != RENDERED})
        served = Success(came, await self.reader.read(came))
        if self.stop.done() or asked.is_health_check:
            return served
        return await self.renderer.complete(asked.link, served)

    async def fail(self, failure: Failure) -> None:
        error, asked = failure.value, failure.request.cb_kwargs["asked"]  # type: ignore[attr-defined]
        if not isinstance(error, FetchError | NotReadable):
            error = FetchError(Reason.DOWNLOAD_FAILED, str(error))
        await self._finish(asked, interpret_error(error))

    async def _finish(self, asked: Request, result: Result) -> None:
        """The results of one turn of the event loop, or of one gathering, are stored together."""
        self.arrived.append((asked, result))
        await asyncio.sleep(self.crawl.leases.gathering)
        self.step(self._store_arrived)

    def _store_arrived(self) -> None:
        if arrived := self.arrived:
            self.arrived = []
            self.crawl.finish(arrived)

    def step(self, action: Callable[[], Request | None]) -> Request | None:
        """The steps of one turn of the event loop share a commit."""
        self._commit_soon()
        return self._guarded(action)

    def transaction(self) -> AbstractContextManager[Transaction]:
        """A step for a caller that sees to its errors."""
        self._commit_soon()
        return self.crawl.batch.step()

    def _commit_soon(self) -> None:
        asyncio.get_running_loop().call_soon(self._guarded, self.crawl.batch.commit)

    def _guarded(self, action: Callable[[], Request | None]) -> Request | None:
        if not self.stop.done():
            try:
                return action()
            except Exception as error:
                _end(self.stop, error)
        return None


def _end(stop: asyncio.Future[None], error: Exception) -> None:
    if not stop.done():
        stop.set_exception(error)


class FrontierScheduler(BaseScheduler):
    """Hands Scrapy only requests that may be sent at once, so a waiting host holds up no other."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = _spider_of(crawler)
        self._due: deque[scrapy.Request] = deque()
        self._alarm: asyncio.TimerHandle | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return bool(self._due) or self._spider.seconds_to_next() is not None

    def enqueue_request(self, request: scrapy.Request) -> bool:
        self._due.append(request)
        return True

    def next_request(self) -> scrapy.Request | None:
        request = self._due.popleft() if self._due else self._spider.next_request()
        if request is None:
            self._set_alarm()
        return request

    def close(self, reason: str) -> None:
        self._cancel_alarm()

    def _cancel_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _set_alarm(self) -> None:
        """Left alone, an idle engine asks again only every five seconds."""
        self._cancel_alarm()
        wait = self._spider.seconds_to_next()
        if wait is not None and not self._spider.stop.done():
            self._alarm = asyncio.get_running_loop().call_later(wait + 0.002, self._wake)

    def _wake(self) -> None:
        if request := self._spider.next_request():
            self._crawler.engine.crawl(request)
        elif not self._spider.stop.done() and self._crawler.engine.spider_is_idle():
            self._spider.stop.set_result(None)  # The wait was for nothing, so the run is over.
        else:
            self._set_alarm()


def _spider_of(crawler: Crawler) -> FocusedSpider:
    assert isinstance(crawler.spider, FocusedSpider)
    return crawler.spider


def scrapy_settings(settings: CrawlSettings) -> dict[str, Any]:
    """Robots rules, retries and redirects pass through the frontier, so no middleware has them."""
    return {
        "TWISTED_REACTOR_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "EXTENSIONS_BASE": {},
        "SPIDER_MIDDLEWARES_BASE": {},
        "DOWNLOADER_MIDDLEWARES_BASE": {},
        "DOWNLOAD_HANDLERS": dict.fromkeys([*default_settings.DOWNLOAD_HANDLERS_BASE, "ftps"])
        | dict.fromkeys(["http", "https"], GuardedDownloadHandler),
        "SCHEDULER": FrontierScheduler,
        "CONCURRENT_REQUESTS": settings.concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": settings.concurrency,
        "RESPONSE_MAX_ACTIVE_SIZE": 4 * LARGEST_PAGE,
        "LOG_INSTALL_ROOT_HANDLER": False,
        "WARN_ON_GENERATOR_RETURN_VALUE": False,
    }


def run(crawl: Crawl, transcriber: Transcriber) -> None:
    allow_many_open_files()
    run_to_end(_run(crawl, transcriber))


async def _run(crawl: Crawl, transcriber: Transcriber) -> None:
    runner, reader = AsyncCrawlerRunner(scrapy_settings(crawl.settings)), WorkerClient()
    reader.start()
    client = HttpClient(crawl.settings, crawl.scope.trusted_hosts)
    stop: asyncio.Future[None] = asyncio.Future()
    heartbeat = asyncio.create_task(_heartbeat(crawl))
    crawler = runner.create_crawler(FocusedSpider)
    polite = PoliteClient(crawl, client)
    renderer = Renderer(crawl, polite, reader, lambda: _spider_of(crawler).transaction())
    pictures = PictureFetcher(crawl, polite, transcriber, partial(_end, stop))
    finished = runner.crawl(
        crawler,
        crawl=crawl,
        client=client,
        reader=reader,
        renderer=renderer,
        pictures=pictures,
        arrived=[],
        stop=stop,
    )
    try:
        pictures.start()
        ended, _ = await asyncio.wait([finished, stop, heartbeat], return_when="FIRST_COMPLETED")
        for each in ended:
            each.result()
        renderer.sum_up()
    finally:
        stop.cancel()  # From here on responses are ignored, and their links stay queued.
        heartbeat.cancel()
        await pictures.close()
        await renderer.close()
        await reader.close()
        await asyncio.wait([heartbeat])
        await runner.stop(mode="fast")
        await asyncio.wait([finished])
        await client.close()
        crawl.leave()


async def _heartbeat(crawl: Crawl) -> None:
    """Apart from the scheduler, which Scrapy does not call while all its downloads are slow."""
    pause = crawl.leases.pause
    while pause is not None:
        crawl.heartbeat()
        await asyncio.sleep(pause)
    await asyncio.Event().wait()
