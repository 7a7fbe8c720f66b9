"""Judging the stored pages again, so that the next crawl goes by the new verdicts."""

from collections.abc import Callable

from chuisou.crawler.promise import LinkJudge
from chuisou.extract import Link
from chuisou.pipeline import Pipeline
from chuisou.store import Status, Transaction, Verdict
from chuisou.store.prospects import Prospect, Prospects


def judge_again(
    transaction: Transaction,
    pipeline: Pipeline,
    on_verdict: Callable[[Verdict], None],
    *,
    has_new_rules: bool,
) -> None:
    pages, prospects = transaction.pages, Prospects(transaction.session)
    kept_before = set(pages.ids([Status.KEPT]))
    pipeline.judge_all(pages, on_verdict)
    kept = pages.ids([Status.KEPT])
    prospects.set_reward(kept, 1)
    prospects.set_reward(kept_before.difference(kept), 0)
    if has_new_rules:
        judge = LinkJudge(pipeline, transaction.frontier)
        for batch in prospects.batches():
            prospects.revise((each.link, _promise(each, judge), each.cosine_now) for each in batch)
        transaction.set_fact("strategy", "")  # The next crawl sets the priorities.


def _promise(prospect: Prospect, judge: LinkJudge) -> float:
    """The text beside an anchor is not stored, so what it said stands while its page holds up."""
    promise = judge.promise(Link("", prospect.anchor), prospect.cosine_now)
    holds_up = prospect.cosine_now >= prospect.cosine_then / 2
    return max(promise, prospect.promise) if holds_up else promise
