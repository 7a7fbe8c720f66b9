"""Bringing the frontier in line with pages that were derived again, for the next crawl."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

from chuisou.crawler.frontier.host_leases import HostLeases
from chuisou.crawler.frontier.link_scoring import LinkScorer, Source
from chuisou.crawler.frontier.queue import Queue
from chuisou.crawler.frontier.schedule import Schedule
from chuisou.extract import Document, Link
from chuisou.ingest.judge import Judge
from chuisou.settings import Strategy
from chuisou.store import Status, Transaction, Verdict
from chuisou.store.link_scores import LinkScores, ScoredLink


@contextmanager
def rescoring(transaction: Transaction, judge: Judge, *, has_new_rules: bool) -> Iterator[None]:
    """Hold this around the new verdicts."""
    pages, scores = transaction.pages, LinkScores(transaction.session)
    kept_before = set(pages.ids([Status.KEPT]))
    yield
    kept = pages.ids([Status.KEPT])
    scores.set_reward(kept, 1)
    scores.set_reward(kept_before.difference(kept), 0)
    if has_new_rules:
        scorer = LinkScorer(judge, transaction.frontier)
        for batch in scores.batches():
            scores.revise((each.link, _score(each, scorer), each.cosine_now) for each in batch)
        transaction.set_metadata("strategy", "")  # The next crawl sets the priorities.


def link_queuer(transaction: Transaction, judge: Judge) -> Callable[[str, Verdict, Document], None]:
    """A function that queues the links which a new reader finds on a crawled page."""
    frontier, schedule = transaction.frontier, Schedule(0, lambda _: False)
    strategy = cast(Strategy, transaction.metadata("strategy") or "focused")
    scorer = LinkScorer(judge, frontier)
    queue = Queue(transaction, schedule, scorer, strategy, HostLeases())

    def queue_links(url: str, verdict: Verdict, document: Document) -> None:
        for link in frontier.trail(url, 1) if document.links else ():
            queue.follow(transaction, link, verdict, queue.read(link, document.links))

    return queue_links


def _score(link: ScoredLink, scorer: LinkScorer) -> float:
    """What stood beside an anchor is not stored, so what it said stands while its page holds up."""
    score = scorer.score(Link(link.url, link.anchor), Source(link.parent_host, link.cosine_now))
    holds_up = link.cosine_now >= link.cosine_then / 2
    return max(score, link.score) if holds_up else score
