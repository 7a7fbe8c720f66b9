"""Pages that are gone from one address and new at another, in the same run."""

from collections.abc import Sequence

from chuisou.reasons import Reason
from chuisou.store import Page, Status, Transaction
from chuisou.store.changes import ChangeLog, Pending, Run
from chuisou.store.pages import ON_TOPIC
from chuisou.urls import host_of


def find_moves(
    transaction: Transaction, run: Run, differing: Sequence[tuple[Page, Pending]]
) -> dict[int, Page]:
    """By the id of the old page, the new one: where it leads, or else its site's with its text."""
    pages = transaction.pages
    gone = [
        (page, pending)
        for page, pending in differing
        if pending.now is page.verdict.status is Status.GONE and pending.was in ON_TOPIC
    ]
    fingerprints = (pending.fingerprint for _, pending in gone if pending.fingerprint)
    twins = {
        (host_of(page.url), page.title, page.verdict.fingerprint): page
        for page in pages.get(ChangeLog(transaction.session).new_pages_like(run, fingerprints))
    }
    moves = {}
    for page, pending in gone:
        if page.verdict.reason == Reason.FILE_MOVED:
            target = pages.find(page.verdict.detail.removeprefix("to "))
        elif page.verdict.reason == Reason.REDIRECT:
            target = pages.find(page.verdict.detail.removeprefix("to "))
            target = target if target and target.title == page.title else None
        else:
            target = twins.pop((host_of(page.url), page.title, pending.fingerprint), None)
        if target and target.id >= run.first_page and target.verdict.status in ON_TOPIC:
            moves[page.id] = target
    return moves
