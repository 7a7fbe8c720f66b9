"""Which pages are rendered now and which wait, by each host's sampler, from one run to the next."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeAlias

from chuisou.crawler.crawl import Crawl
from chuisou.crawler.rendering.sampling import FREE_SAMPLES, Sampler, is_sampled_at_once
from chuisou.extract import Document
from chuisou.store import QueuedLink, Transaction
from chuisou.store.rendering import Renderings

Step: TypeAlias = Callable[[], AbstractContextManager[Transaction]]
"""Joins the crawl's batch, and sees to its commit."""

_REFETCHES_PER_GAIN = 3  # Each that gains earns more, so a false trail soon ends.


class Selection:
    """The store has the gaps of each page that went unrendered, in case they prove to be filled."""

    def __init__(self, crawl: Crawl, step: Step) -> None:
        self._crawl, self._step = crawl, step
        self._samplers: dict[str, Sampler] = {}
        self._drained: defaultdict[str, set[str]] = defaultdict(set)
        """By host, the gaps that no unrendered page has."""
        self._promised: defaultdict[str, list[set[str]]] = defaultdict(list)
        """By host, the gaps of each page that is to be a sample once there is a browser."""

    def renders_any(self, host: str) -> bool:
        return self._sampler(host).renders_any

    def takes(self, link: QueuedLink, page: Document) -> bool:
        """If so, `learn` is to follow."""
        sampler = self._sampler(link.host)
        if not (is_wanted := sampler.wants(page)):
            sampler.skip(page)
            self.leave(link, page, is_due=False)
        return is_wanted

    def leave(self, link: QueuedLink, page: Document, *, is_due: bool) -> None:
        """One that `is_due` is fetched again by the next crawl that has a browser."""
        self._drained[link.host].difference_update(page.gaps)
        self._crawl.batch.defer(
            lambda it: Renderings(it.session).note_unrendered(link, page.gaps, is_due=is_due)
        )

    def leave_unsampled(self, link: QueuedLink, page: Document) -> None:
        """With no browser, a few pages of each host are set aside as its samples."""
        promised = self._promised[link.host]
        gaps = {gap for gap in page.gaps if is_sampled_at_once(gap, page.scripts)}
        if is_due := len(promised) < FREE_SAMPLES and bool(gaps.difference(*promised)):
            promised.append(gaps)
        self.leave(link, page, is_due=is_due)

    def learn(
        self, link: QueuedLink, served: Document, rendered: Document, *, has_asked_for_data: bool
    ) -> None:
        """A gain sends the crawl back for pages with the same gaps."""
        sampler = self._sampler(link.host)
        filled = sampler.learn(served, rendered, link.host, has_asked_for_data=has_asked_for_data)
        with self._store() as store:
            store.set_gaps(link.host, sampler.pack())
            store.forget_unrendered(link.id)
            if filled <= self._drained[link.host]:
                return
            alike = store.take_unrendered(link.host, filled, _REFETCHES_PER_GAIN)
        if len(alike) < _REFETCHES_PER_GAIN:
            self._drained[link.host] |= filled
        self._crawl.fetch_again(filter(self._crawl.scope.limits.admit, alike))

    def save(self) -> None:
        """The counts of pages since each sample, which a kill may lose."""
        for host, sampler in self._samplers.items():
            with self._store() as store:
                store.set_gaps(host, sampler.pack())

    def _sampler(self, host: str) -> Sampler:
        if host not in self._samplers:
            with self._crawl.batch.look() as transaction:
                self._samplers[host] = Sampler(Renderings(transaction.session).gaps(host))
            self._crawl.batch.commit()
        return self._samplers[host]

    @contextmanager
    def _store(self) -> Iterator[Renderings]:
        with self._step() as transaction:
            yield Renderings(transaction.session)
