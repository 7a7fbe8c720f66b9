"""A refresh's queue: the stored pages, and the new links that they show on their own sites."""

from collections.abc import Sequence

from chuisou.crawler.frontier.host_leases import HostLeases
from chuisou.crawler.frontier.link_limits import StoredLimits
from chuisou.crawler.frontier.link_scoring import LinkScorer
from chuisou.crawler.frontier.queue import Leads, Queue
from chuisou.crawler.frontier.schedule import Host, Schedule
from chuisou.crawler.refresh.rounds import followed_sites, refresh_started
from chuisou.extract import Link
from chuisou.reasons import Reason
from chuisou.settings import Strategy
from chuisou.store import QueuedLink, State, Status, Transaction, Verdict
from chuisou.store.frontier import Known
from chuisou.store.revisits import DAY, Revisits
from chuisou.urls import host_of, site_of

_SAID_TO_HAVE_CHANGED = 0.95
_RECENTLY = 31 * DAY
_WORTH_A_FURTHER_STEP = 0.1


class RefreshQueue(Queue):
    """Priorities are the chance that a fetch brings news. Other links are left for a crawl."""

    state = State.REVISIT

    def __init__(
        self,
        transaction: Transaction,
        schedule: Schedule,
        scorer: LinkScorer,
        strategy: Strategy,
        leases: HostLeases,
    ) -> None:
        super().__init__(transaction, schedule, scorer, strategy, leases)
        self._started = refresh_started(transaction)
        self._sites, self._limits = followed_sites(transaction), StoredLimits(transaction)
        self._asked: set[int] = set()
        self._unread: set[int] = set()
        """Of the links that were taken, those that had never given a page."""
        self._with_text: set[int] = set()

    def take(self, transaction: Transaction, host: Host) -> QueuedLink | None:
        if link := super().take(transaction, host):
            page = transaction.pages.find(link.url)
            self._asked.add(link.id)
            if page is None or page.verdict.status is Status.FAILED:
                self._unread.add(link.id)
            elif page.has_text:
                self._with_text.add(link.id)
        return link

    def release(
        self, transaction: Transaction, link: QueuedLink, state: State, reward: float | None = None
    ) -> None:
        """A revisit leaves the record of its host alone, and is not owed to the next crawl."""
        if state is State.HELD and link.id in self._with_text:
            state = State.DONE
        super().release(transaction, link, state, reward if link.id in self._unread else None)

    def follow(
        self, transaction: Transaction, parent: QueuedLink, verdict: Verdict, leads: Leads
    ) -> float:
        """Pages that a sitemap or feed says have changed go first."""
        reward = super().follow(transaction, parent, verdict, leads)
        dated = {link.url: link for link in leads.links if link.modified}
        for url, known in transaction.frontier.known(list(dated)).items():
            if known.id not in self._asked and self._is_due(transaction, dated[url], known):
                Revisits(transaction.session).mark(known.id, _SAID_TO_HAVE_CHANGED)
                self._announce(
                    [QueuedLink(url, host_of(url), known.pattern, _SAID_TO_HAVE_CHANGED)]
                )
        return reward

    def is_futile(self, link: QueuedLink) -> bool:
        if link.id not in self._unread or link.redirects:
            return False
        queues = self._schedule[link.host].queues
        is_exhausted = queues.is_exhausted(queues[link.pattern], link.score)
        return is_exhausted or super().is_futile(link) or not self._limits.admit(link)

    def _add(
        self,
        transaction: Transaction,
        parent: QueuedLink,
        verdict: Verdict,
        new: Sequence[QueuedLink],
    ) -> None:
        """What a stored page, sitemap or feed lists is news. Further links must promise some."""
        is_further = parent.id in self._unread and verdict.reason != Reason.LINK_LIST
        least = _WORTH_A_FURTHER_STEP if is_further else 0
        taken, left = [], []
        for link in new:
            queues = self._schedule[link.host].queues
            chance = min(queues.estimate(queues[link.pattern], link.score), 1)
            if chance >= least and site_of(link.host) in self._sites:
                taken.append(link._replace(priority=chance))
            else:
                left.append(link)
        transaction.frontier.add(left, State.QUEUED)
        self._enqueue(transaction.frontier, taken)

    def _is_due(self, transaction: Transaction, link: Link, earlier: Known) -> bool:
        if (page := transaction.pages.find(link.url)) is None:
            is_followed = site_of(host_of(link.url)) in self._sites
            return is_followed and link.modified > self._started - _RECENTLY
        if page.last_checked >= self._started or page.verdict.reason == Reason.REMOVED:
            return False
        is_due_anyway = earlier.state == State.REVISIT  # And a date alone may mean any hour.
        return link.modified + DAY * is_due_anyway > page.last_checked

    def _redirect_to_known(
        self, transaction: Transaction, target: QueuedLink, earlier: Known
    ) -> None:
        """A refresh passes over known links with no text, yet a page may have moved to one."""
        is_seed = transaction.frontier.trail(target.url, 1)[0].parent is None
        if is_seed or earlier.id in self._asked or earlier.state == State.REVISIT:
            return
        page = transaction.pages.find(target.url)
        if page is None or not (page.has_text or page.verdict.reason == Reason.REMOVED):
            transaction.frontier.revisit_as_target(target)
            self._announce([target])
