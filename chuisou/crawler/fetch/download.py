"""The Scrapy download handler, which hands each request to the run's HTTP client."""

import scrapy
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler

from chuisou.crawler.fetch.client import HttpClient
from chuisou.crawler.fetch.messages import Request
from chuisou.crawler.fetch.robots import LARGEST_FILE


class GuardedDownloadHandler(BaseDownloadHandler):
    """Sends a request's `asked`, and adds the response to its callback's arguments as `came`."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._client: HttpClient = crawler.spider.client  # type: ignore[union-attr]

    async def download_request(self, request: scrapy.Request) -> scrapy.http.Response:
        asked: Request = request.cb_kwargs["asked"]
        came = await self._client.send(
            asked.url,
            asked.headers,
            any_type=asked.is_robots,
            # One byte more than is parsed shows that the file goes on.
            first_bytes=LARGEST_FILE + 1 if asked.is_robots else None,
        )
        # Scrapy's own headers would only be converted there and back.
        request.cb_kwargs["came"] = came._replace(url=asked.link.url)
        return scrapy.http.Response(request.url, came.status, body=came.body)
