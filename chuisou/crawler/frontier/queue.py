"""Putting found links into the frontier, and taking them out in the chosen order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from chuisou.crawler.frontier.anchors import role_of
from chuisou.crawler.frontier.host_leases import HostLeases
from chuisou.crawler.frontier.link_scoring import PROMISING, SEED, LinkScorer, Source
from chuisou.crawler.frontier.schedule import Host, Schedule
from chuisou.crawler.frontier.scope import is_worth_queueing
from chuisou.crawler.frontier.url_patterns import PatternQueues
from chuisou.extract import Link
from chuisou.kernels import expect_much_text
from chuisou.settings import Strategy
from chuisou.store import Frontier, QueuedLink, State, Status, Transaction, Verdict
from chuisou.store.frontier import Known, Order
from chuisou.urls import host_of

LONGEST_IDLE_CHAIN = 12
"""A focused crawl stops following a chain of pages, such as a calendar, that add nothing."""

ORDERS: dict[Strategy, Order] = {
    "focused": "score",
    "best-first": "parent_cosine",
    "breadth-first": "depth",
}
_PROMISING_LINK_REWARD = 0.3
_NEW_HOST_REWARD = 0.1
_REMEMBERED_LINKS = 100_000
_LINKS_OF_A_LARGE_CRAWL = 100
_WORTH_PROMOTING = 0.05
_HIGHEST_COSINE = 0.99


def priority_under(strategy: Strategy, score: float, parent_cosine: float, depth: int) -> float:
    return {"score": score, "parent_cosine": parent_cosine, "depth": -depth}[ORDERS[strategy]]


class Leads(NamedTuple):
    """A page's links, read as far as they can be without the store."""

    links: Sequence[Link]
    fresh: Sequence[Link] = ()
    """Those that may be news to the frontier."""
    on_topic: float | None = None


class Queue:
    """Keeps the schedule's picture of the frontier in step with the store."""

    state = State.QUEUED
    """That of the links which it gives out."""

    def __init__(
        self,
        transaction: Transaction,
        schedule: Schedule,
        scorer: LinkScorer,
        strategy: Strategy,
        leases: HostLeases,
    ) -> None:
        self._leases = leases
        self._schedule = schedule
        self._scorer = scorer
        self._strategy = strategy
        # Menus repeat on every page. These two save asking the store about each link again.
        self._fetched: set[str] = set()
        self._offered: dict[Link, tuple[int, float]] = {}
        self.load(transaction.frontier, leases.first_hosts)

    def load(self, frontier: Frontier, names: Sequence[str] | None) -> None:
        """Read these hosts' queues afresh, or every host's."""
        schedule = self._schedule
        for host in map(schedule.__getitem__, names or ()):
            host.queues, host.deferred, host.reading_robots = PatternQueues(), None, False
        if names is None or names:
            for name, pattern, fetched, expected, reward, best in frontier.queues(
                self.state, names
            ):
                queues = schedule[name].queues
                queues.record(pattern, fetched, expected, reward)
                queues[pattern].best = best
        for name in schedule.hosts if names is None else names:
            schedule.offer(schedule[name])

    def take(self, transaction: Transaction, host: Host) -> QueuedLink | None:
        if (queue := host.next_queue) is None:
            return None
        best = transaction.frontier.best(self.state, host.name, queue.pattern, len(queue.taken) + 2)
        first, second, *_ = [*(link for link in best if link.id not in queue.taken), None, None]
        queue.best = second.priority if second else None
        if first:
            queue.taken.add(first.id)
        return first

    def release(
        self, transaction: Transaction, link: QueuedLink, state: State, reward: float | None = None
    ) -> None:
        """A link that was taken has been dealt with."""
        queues = self._schedule[link.host].queues
        queues[link.pattern].taken.discard(link.id)
        transaction.frontier.set_state(link.id, state, reward)
        if reward is not None:
            queues.record(link.pattern, 1, link.score, reward)
            self._scorer.learn(link.anchor, reward)

    def postpone(self, transaction: Transaction, link: QueuedLink) -> None:
        """For a link that failed. Its kind counts for less in this run, and it in the next."""
        self.release(transaction, link, State.HELD)
        self._fetched.add(link.url)
        self._schedule[link.host].queues.record(link.pattern, 0, link.score, 0)
        transaction.frontier.set_priority(link.id, link.priority - abs(link.priority) / 2)

    def read(self, parent: QueuedLink, links: Sequence[Link], cosine: float = 1) -> Leads:
        """For `follow`. The cosine is the highest that the page's verdict may have."""
        if len(self._fetched) + len(self._offered) > _REMEMBERED_LINKS:
            self._fetched, self._offered = set(), {}
        cosine = min(cosine, _HIGHEST_COSINE)
        if not (fresh := [link for link in links if self._is_news(link, parent.depth, cosine)]):
            return Leads(links)
        if len(self._offered) + len(fresh) > _LINKS_OF_A_LARGE_CRAWL:
            expect_much_text()
        self._scorer.read_ahead(fresh)
        return Leads(links, fresh, self._scorer.share_on_topic(links))

    def follow(
        self, transaction: Transaction, parent: QueuedLink, verdict: Verdict, leads: Leads
    ) -> float:
        """Queue a page's links. Returns its reward: for being kept, or for where it leads."""
        cosine = min(verdict.cosine or 0, _HIGHEST_COSINE)
        new, reward = [], float(verdict.status is Status.KEPT)
        if not (
            wanted := [link for link in leads.fresh if self._offer(link, parent.depth, cosine)]
        ):
            return reward
        known = transaction.frontier.known([link.url for link in wanted])
        source = Source(parent.host, cosine, leads.on_topic)
        sought = list(self._sought(parent, wanted)) if reward else ()
        for link in wanted:
            earlier = known.get(link.url)
            if earlier and earlier.state in (State.DONE, State.REVISIT):
                self._fetched.add(link.url)
                continue
            found = self._child(parent, link, source, is_wanted=link in sought)
            if earlier:
                self._improve(transaction.frontier, earlier, found)
                continue
            reward += _NEW_HOST_REWARD * (found.host not in self._schedule.hosts)
            reward += _PROMISING_LINK_REWARD * (found.score >= PROMISING)
            new.append(self._with_pattern(found))
        if not reward and all(link.pattern == parent.pattern for link in new):
            new = [link._replace(idle=parent.idle + 1) for link in new]
        self._add(transaction, parent, verdict, new)
        return min(reward, 1)

    def redirect(self, transaction: Transaction, source: QueuedLink, url: str) -> None:
        """Queue the target of a redirect in the place of its source."""
        target = source._replace(
            url=url, host=host_of(url), redirects=source.redirects + 1, parent=source.id
        )
        if earlier := transaction.frontier.known([url]).get(url):
            target = target._replace(id=earlier.id, pattern=earlier.pattern)
            self._redirect_to_known(transaction, target, earlier)
        else:
            self._enqueue(transaction.frontier, [self._with_pattern(target)])

    def is_futile(self, link: QueuedLink) -> bool:
        """Whether a link that was taken is not worth its fetch after all."""
        return self._strategy == "focused" and link.idle > LONGEST_IDLE_CHAIN

    def _add(
        self,
        transaction: Transaction,
        parent: QueuedLink,
        verdict: Verdict,
        new: Sequence[QueuedLink],
    ) -> None:
        self._enqueue(transaction.frontier, new)

    def _redirect_to_known(
        self, transaction: Transaction, target: QueuedLink, earlier: Known
    ) -> None:
        if target.depth < earlier.depth:
            transaction.frontier.promote([target])
            self._announce([target])

    def _enqueue(self, frontier: Frontier, links: Sequence[QueuedLink]) -> None:
        frontier.add(links, self.state)
        self._announce(links)

    def _with_pattern(self, link: QueuedLink) -> QueuedLink:
        return link._replace(pattern=self._schedule[link.host].queues.pattern_for(link))

    def _is_news(self, link: Link, depth: int, cosine: float) -> bool:
        """Not if the same link has been found on a page as near a seed and as near the topic."""
        if link.url in self._fetched:
            return False
        least_depth, best_cosine = self._offered.get(link, (depth + 1, 0))
        return depth < least_depth or cosine > best_cosine

    def _offer(self, link: Link, depth: int, cosine: float) -> bool:
        """Note where a link was found. Returns whether the frontier should hear of it."""
        if not self._is_news(link, depth, cosine):
            return False
        least_depth, best_cosine = self._offered.get(link, (depth, 0))
        self._offered[link] = min(depth, least_depth), max(cosine, best_cosine)
        return is_worth_queueing(link.url)

    def _sought(self, kept: QueuedLink, links: Iterable[Link]) -> Iterator[Link]:
        """Once for each host that has a kept page: whom to call, and which other sites it knows."""
        host = self._schedule[kept.host]
        for link in links if host.sought else ():
            if (role := role_of(link.anchor)) in host.sought and host_of(link.url) == kept.host:
                host.sought = host.sought - {role}
                yield link

    def _child(
        self, parent: QueuedLink, link: Link, source: Source, *, is_wanted: bool
    ) -> QueuedLink:
        score, depth = SEED if is_wanted else self._scorer.score(link, source), parent.depth + 1
        priority = priority_under(self._strategy, score, source.cosine, depth)
        return QueuedLink(
            link.url,
            host_of(link.url),
            "",
            priority,
            score,
            source.cosine,
            depth,
            parent=parent.id,
            anchor=link.anchor,
        )

    def _improve(self, frontier: Frontier, earlier: Known, found: QueuedLink) -> None:
        """Raise a waiting link, if this way to it is shorter or clearly more promising."""
        is_better = found.priority > earlier.priority + _WORTH_PROMOTING * abs(earlier.priority)
        if found.depth >= earlier.depth and not (is_better and earlier.state == State.QUEUED):
            return
        priority, depth = max(found.priority, earlier.priority), min(found.depth, earlier.depth)
        link = found._replace(
            id=earlier.id, pattern=earlier.pattern, priority=priority, depth=depth
        )
        frontier.promote([link])
        if self.state is State.QUEUED:
            self._announce([link])

    def _announce(self, links: Iterable[QueuedLink]) -> None:
        improved = {}
        for link in links:
            self._leases.note(link)
            host = self._schedule[link.host]
            queue = host.queues[link.pattern]
            if queue.best is None or link.priority > queue.best:
                queue.best = link.priority
                improved[link.host] = host
        for host in improved.values():
            self._schedule.offer(host)
