"""Fetching the pictures of product pages beside a crawl, by its rules.

They make no links or pages, and may lie on a host that is out of scope, as a CDN is. The store has
what is still to be fetched, so a killed run loses nothing.
"""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from chuisou.crawler.crawl import Crawl
from chuisou.crawler.fetch.results import Problem, Redirect, Result, Success
from chuisou.crawler.outcomes import MOST_REDIRECTS
from chuisou.crawler.rendering.politeness import PoliteClient
from chuisou.extract.formats.registry import PICTURE, picture_type
from chuisou.ingest.pictures.shown import link, link_all, update_texts
from chuisou.ingest.pictures.transcriber import Transcriber
from chuisou.store import Transaction
from chuisou.store.archive import SETBACK
from chuisou.store.pages import ON_TOPIC
from chuisou.store.pictures import PictureLink
from chuisou.urls import host_of, origin_of

_ACCEPT = f"{','.join(PICTURE.media_types)},*/*;q=0.5"
_HOSTS_AT_ONCE = 16
_MOST_FAILURES = 6  # In a row. Then the host's other pictures are left to the next run.
_SECONDS_WITHOUT_TEXTS = 30


class PictureFetcher:
    """It does nothing unless `ocr` is set. Make it in the event loop, and close it."""

    def __init__(
        self,
        crawl: Crawl,
        client: PoliteClient,
        transcriber: Transcriber,
        on_error: Callable[[Exception], None],
    ) -> None:
        self._on_error = on_error
        self._crawl, self._client, self._transcriber = crawl, client, transcriber
        self._queues: defaultdict[str, deque[PictureLink]] = defaultdict(deque)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._failures: Counter[str] = Counter()
        self._seen: set[str] = set()
        self._slots = asyncio.Semaphore(min(crawl.settings.concurrency, _HOSTS_AT_ONCE))
        self._texts_due = time.monotonic() + _SECONDS_WITHOUT_TEXTS

    def start(self) -> None:
        """Take up the pages of earlier runs. Among workers, the first does."""
        if self._transcriber.setting and self._crawl.is_first:
            with self._transaction() as transaction:
                link_all(transaction)
                self._queue(transaction.pictures.wanted(ON_TOPIC))

    def note_page(self, url: str) -> None:
        """It has just been recorded. If it answered well, a refresh checks its pictures too."""
        if not self._transcriber.setting:
            return
        with self._crawl.batch.step() as transaction:
            page = transaction.pages.find(url)
            if page and SETBACK not in transaction.archive.slots(page.id):
                link(transaction, page)
                self._queue(
                    transaction.pictures.wanted(ON_TOPIC, self._crawl.stale_before, page.id)
                )
            if time.monotonic() > self._texts_due:  # A long run's can be searched meanwhile.
                self._transcriber.give_texts(transaction)
                self._texts_due = time.monotonic() + _SECONDS_WITHOUT_TEXTS

    @property
    def is_busy(self) -> bool:
        """The crawl must go on meanwhile, since a host's pages wait for its pictures."""
        return bool(self._tasks)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def _queue(self, links: Iterable[PictureLink]) -> None:
        for each in links if self._transcriber.is_on else ():
            if each.url not in self._seen and not each.url.startswith("file:"):
                self._seen.add(each.url)
                self._crawl.stats.pictures_to_fetch += 1
                self._queues[host := host_of(each.url)].append(each)
                if host not in self._tasks:
                    self._tasks[host] = asyncio.create_task(self._serve(host))

    async def _serve(self, host: str) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._crawl.seconds_left):
                    await self._empty(host)
            self._crawl.leave_host(host)
        except Exception as error:
            self._on_error(error)
        finally:
            del self._tasks[host]

    async def _empty(self, host: str) -> None:
        """One host's, one at a time. What fails for now is left to the next run."""
        queue = self._queues[host]
        while queue and self._failures[host] < _MOST_FAILURES:
            wanted = queue.popleft()
            async with self._slots:
                result = await self._fetch(wanted)
            self._crawl.stats.pictures_to_fetch -= 1
            if isinstance(result, Problem):
                self._transcriber.note_failure(wanted.url, result.verdict.explanation)
            if result is None or (isinstance(result, Problem) and result.may_pass):
                self._failures[host] += result is not None
                continue
            self._failures[host] = 0
            body = result.response.body if isinstance(result, Success) else b""
            with self._transaction() as transaction:
                picture = body if picture_type(body) else None
                update_texts(transaction, transaction.pictures.set_fetched(wanted.url, picture))

    async def _fetch(self, wanted: PictureLink) -> Result | None:
        """Each hop of a redirect passes every check again. None if this run keeps out of it."""
        url, page, result = wanted.url, wanted.page_url.partition("#")[0], None
        for _ in range(MOST_REDIRECTS + 1):
            if self._crawl.scope.forbids(url):
                return None
            self._crawl.scope.note_reference(page, url)
            # Many sites refuse a picture to a request that names none of their pages.
            referer = page if origin_of(url) == origin_of(page) else f"{origin_of(page)}/"
            headers = {"referer": referer, "accept": _ACCEPT}
            result, _ = await self._client.send(url, headers, "GET", None, any_type=True)
            if not isinstance(result, Redirect):
                break
            url = result.url
        return result

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with self._crawl.batch.step() as transaction:
            yield transaction
        self._crawl.batch.commit()
