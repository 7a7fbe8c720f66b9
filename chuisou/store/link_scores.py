"""The frontier's estimates and rewards, for revising them when the verdicts change."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sqlalchemy as sa

from chuisou.store.schema import links, pages
from chuisou.store.session import Session, among

_AT_ONCE = 10_000

_parent = links.alias()
_SCORED = (
    sa.select(
        links.c.id,
        links.c.url,
        links.c.anchor,
        _parent.c.host,
        links.c.score,
        links.c.parent_cosine,
        sa.func.coalesce(pages.c.cosine, links.c.parent_cosine),
    )
    .join_from(links, _parent, _parent.c.id == links.c.parent)
    .outerjoin(pages, pages.c.url == _parent.c.url)
    .where(links.c.depth > 0, links.c.id > sa.bindparam("after"))
    .order_by(links.c.id)
    .limit(_AT_ONCE)
)
_UPDATE = links.update().where(links.c.id == sa.bindparam("link"))


class ScoredLink(NamedTuple):
    link: int
    url: str
    anchor: str
    parent_host: str
    score: float
    cosine_then: float
    cosine_now: float
    """Of the page that holds the link."""


class LinkScores:
    """Reads and revises the scores of all links, a batch at a time."""

    def __init__(self, session: Session) -> None:
        self._sql = session

    def set_reward(self, page_ids: Iterable[int], reward: float) -> None:
        """For the links that were followed to these pages."""
        urls = sa.select(pages.c.url).where(among(pages.c.id, page_ids))
        followed = links.update().where(links.c.url.in_(urls), links.c.reward != reward)
        self._sql.run(followed.values(reward=reward))

    def batches(self) -> Iterator[list[ScoredLink]]:
        """Every link but the seeds."""
        last = 0
        while rows := self._sql.rows(_SCORED, {"after": last}):
            yield list(map(ScoredLink._make, rows))
            last = rows[-1][0]

    def revise(self, estimates: Iterable[tuple[int, float, float]]) -> None:
        """Give links a new score and parent's cosine, and a fresh start if their chain idled."""
        rows = [
            {"link": link, "score": score, "parent_cosine": cosine, "idle": 0}
            for link, score, cosine in estimates
        ]
        self._sql.run_each(_UPDATE, rows)
