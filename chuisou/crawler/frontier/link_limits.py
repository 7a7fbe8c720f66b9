"""Which of a site's links a crawl follows. They are stored, so that a refresh keeps to them."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import json

from chuisou.settings import CrawlSettings
from chuisou.store import QueuedLink, Transaction
from chuisou.urls import site_of

_SITEMAP = r"(?i)sitemap[^?]*\.(?:xml|txt|gz)(?:\?|$)"
_ANY_OTHER = ""


class LinkLimits(NamedTuple):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_depth: int | None = None

    @classmethod
    def of(cls, settings: CrawlSettings) -> "LinkLimits":
        return cls(settings.include, settings.exclude, settings.max_depth)

    def admit(self, link: QueuedLink) -> bool:
        if link.depth == 0:
            return True
        if self.max_depth is not None and link.depth > self.max_depth:
            return False
        is_included = not self.include or _matches((*self.include, _SITEMAP), link.url)
        return is_included and not self.excludes(link.url)

    def excludes(self, url: str) -> bool:
        return _matches(self.exclude, url)


class StoredLimits:
    """For each site, those of the latest crawl that had a seed on it, or else of the latest."""

    def __init__(self, transaction: Transaction) -> None:
        stored = transaction.metadata("link limits") or "{}"
        self._by_site = json.decode(stored, type=dict[str, LinkLimits])

    def admit(self, link: QueuedLink) -> bool:
        latest = self._by_site.get(_ANY_OTHER, LinkLimits())
        return self._by_site.get(site_of(link.host), latest).admit(link)

    def note(self, transaction: Transaction, hosts: Iterable[str], limits: LinkLimits) -> None:
        self._by_site |= dict.fromkeys([_ANY_OTHER, *map(site_of, hosts)], limits)
        transaction.set_metadata("link limits", json.encode(self._by_site).decode())


def _matches(patterns: Iterable[str], url: str) -> bool:
    return any(re.search(each, url) or re.search(each, unquote(url)) for each in patterns)
