"""The alternatives: Scrapy following links and nothing else, or with the usual stack behind it.

Usage: plain_crawlers.py bare|usual SEEDS PAGES FOLDER. Prints how many pages it fetched.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import scrapy
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import LinkExtractor

kind, seeds, pages, folder = sys.argv[1:]
links = LinkExtractor(allow=r"^http://127\.0\.1\.\d+:")


class UsualStack:
    def __init__(self) -> None:
        import simhash
        from jieba.analyse import ChineseAnalyzer
        from whoosh import fields, index

        schema = fields.Schema(
            url=fields.ID(stored=True), text=fields.TEXT(ChineseAnalyzer(), stored=True)
        )
        self.writer = index.create_in(folder, schema).writer(limitmb=512)
        self.seen = simhash.SimhashIndex([], k=3)

    def add(self, response: TextResponse) -> None:
        import simhash
        import trafilatura
        from jieba.analyse import extract_tags

        if text := trafilatura.extract(response.text):
            fingerprint = simhash.Simhash(extract_tags(text, topK=50, withWeight=True))
            if not self.seen.get_near_dups(fingerprint):
                self.seen.add(response.url, fingerprint)
                self.writer.add_document(url=response.url, text=text)


stack = UsualStack() if kind == "usual" else None


class Plain(scrapy.Spider):
    name = "plain"
    start_urls = Path(seeds).read_text().split()

    def parse(self, response: Response, **_: Any) -> Iterator[scrapy.Request]:
        if isinstance(response, TextResponse):
            if stack:
                stack.add(response)
            yield from response.follow_all(links.extract_links(response))


process = AsyncCrawlerProcess(
    {
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "CLOSESPIDER_PAGECOUNT": int(pages),
        "CONCURRENT_REQUESTS": 64,
        "COOKIES_ENABLED": False,
        "DEPTH_PRIORITY": 1,
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    }
)
crawler = process.create_crawler(Plain)
process.crawl(crawler)
process.start()
if stack:
    stack.writer.commit()
print(crawler.stats.get_value("response_received_count"))
