"""Judging the stored pages again, so that the next crawl goes by the new verdicts."""

from collections.abc import Callable

from chuisou.crawler.frontier.link_scoring import LinkScorer
from chuisou.extract import Link
from chuisou.ingest.pipeline import Pipeline
from chuisou.store import Status, Transaction, Verdict
from chuisou.store.link_scores import LinkScores, ScoredLink


def judge_again(
    transaction: Transaction,
    pipeline: Pipeline,
    on_verdict: Callable[[Verdict], None],
    *,
    has_new_rules: bool,
) -> None:
    pages, scores = transaction.pages, LinkScores(transaction.session)
    kept_before = set(pages.ids([Status.KEPT]))
    pipeline.judge_all(pages, on_verdict)
    kept = pages.ids([Status.KEPT])
    scores.set_reward(kept, 1)
    scores.set_reward(kept_before.difference(kept), 0)
    if has_new_rules:
        scorer = LinkScorer(pipeline, transaction.frontier)
        for batch in scores.batches():
            scores.revise((each.link, _promise(each, scorer), each.cosine_now) for each in batch)
        transaction.set_metadata("strategy", "")  # The next crawl sets the priorities.


def _promise(link: ScoredLink, scorer: LinkScorer) -> float:
    """The text beside an anchor is not stored, so what it said stands while its page holds up."""
    promise = scorer.score(Link("", link.anchor), link.cosine_now)
    holds_up = link.cosine_now >= link.cosine_then / 2
    return max(promise, link.promise) if holds_up else promise
