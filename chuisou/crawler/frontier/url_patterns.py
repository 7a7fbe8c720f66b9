"""What each host, folder and URL pattern has yielded so far, and so which link to take next."""

import math
import re
from dataclasses import dataclass, field

from chuisou.crawler.frontier.anchors import Role, role_of
from chuisou.crawler.frontier.link_scoring import PROMISING, SEED
from chuisou.store import QueuedLink

EXHAUSTED_PATTERN = 50
EXHAUSTED_HOST = 200
"""A queue or host is given up once it has had this many fetches for each unit of reward."""

_TRUST = 1.0  # How much expected reward it takes for a record to outweigh its parent's.
_MOST_PATTERNS = 200
_OTHER_SITES = "other sites"
_HEADLINES = " headline"  # Ends the pattern of those that name nothing of the topic.
_LONG_NUMBER = re.compile(r"\d{3,}[-\d]*")
_NUMBERED_NAME = re.compile(r"([a-zA-Z_-]{0,20})\d")


def pattern_of(url: str) -> str:
    """The first two folders, the stem of the file name and the names in the query.

    `/news/2024/list_7.html?page=2` becomes `news/#/list_#?page`.
    """
    path, _, query = url.partition("?")
    *folders, name = path.removesuffix("index.html").rstrip("/").split("/")[3:] or [""]
    numbered = _NUMBERED_NAME.match(name)
    stem = numbered[1] + "#" if numbered else name[:20] if query else "*"
    keys = ",".join(sorted({pair.partition("=")[0][:12] for pair in query.split("&")[:4]}))
    folder = "/".join("#" if _LONG_NUMBER.fullmatch(each) else each[:30] for each in folders[:2])
    return f"{folder}/{stem}?{_LONG_NUMBER.sub('#', keys)}"


@dataclass(slots=True)
class Yield:
    """What the fetches of a host, folder or pattern were expected to earn, and did."""

    fetched: int = 0
    expected: float = 0
    reward: float = 0

    def add(self, fetched: int, expected: float, reward: float) -> None:
        self.fetched += fetched
        self.expected += expected
        self.reward += reward

    def factor(self, prior: float) -> float:
        """Reward over the links' scores, drawn towards `prior` while there is little."""
        return (self.reward + _TRUST * prior) / (self.expected + _TRUST)

    def is_exhausted(self, patience: int) -> bool:
        return self.fetched >= patience * (1 + self.reward)


@dataclass(slots=True)
class PatternQueue:
    pattern: str
    folder: Yield
    own: Yield = field(default_factory=Yield)
    best: float | None = None
    """The highest priority among its waiting links."""
    taken: set[int] = field(default_factory=set)
    """Links under way, which the store still shows as waiting."""


class PatternQueues:
    """The queues of one host."""

    __slots__ = ("_folders", "_queues", "_total")

    def __init__(self) -> None:
        self._total = Yield()
        self._folders: dict[str, Yield] = {}
        self._queues: dict[str, PatternQueue] = {}

    def __getitem__(self, pattern: str) -> PatternQueue:
        if pattern not in self._queues:
            name = _HEADLINES if pattern.endswith(_HEADLINES) else pattern.rpartition("/")[0]
            self._queues[pattern] = PatternQueue(pattern, self._folders.setdefault(name, Yield()))
        return self._queues[pattern]

    def pattern_for(self, link: QueuedLink) -> str:
        """Where addresses are all alike, their anchors still tell articles from navigation.

        Past a limit, new patterns share a queue, so that choosing stays quick.
        """
        pattern, role = pattern_of(link.url), role_of(link.anchor)
        if role is Role.OTHER_SITES:
            pattern = _OTHER_SITES
        elif role is Role.HEADLINE and link.score < PROMISING:
            pattern += _HEADLINES
        return self[
            pattern if pattern in self._queues or len(self._queues) < _MOST_PATTERNS else ""
        ].pattern

    def record(self, pattern: str, fetched: int, expected: float, reward: float) -> None:
        queue = self[pattern]
        for each in (self._total, queue.folder, queue.own):
            each.add(fetched, expected, reward)

    def has_links(self) -> bool:
        return any(queue.best is not None for queue in self._queues.values())

    def best_priority(self) -> float:
        return max(
            (queue.best for queue in self._queues.values() if queue.best is not None), default=0
        )

    def choose(self, *, learning: bool) -> tuple[float, PatternQueue] | None:
        """The queue to take a link from, with that link's estimate, or else its priority."""
        chosen = None
        for queue in self._queues.values():
            if (score := queue.best) is None or (learning and self.is_exhausted(queue, score)):
                continue
            estimate = self.estimate(queue, score) if learning else score
            if chosen is None or estimate > chosen[0]:
                chosen = estimate, queue
        return chosen

    def estimate(self, queue: PatternQueue, score: float) -> float:
        """A link's score, corrected by the record of its host, its folder and its pattern."""
        if score >= SEED:
            return math.inf
        prior = self._total.factor(1)
        if queue.pattern == _OTHER_SITES:  # A poor host may know good ones.
            prior = 1
        elif queue.pattern.endswith(_HEADLINES):  # A portal's good section does not vouch for them.
            prior = queue.folder.factor(min(prior, 1))
        else:
            prior = queue.folder.factor(prior)
        return min(score * queue.own.factor(prior), 1)

    def is_exhausted(self, queue: PatternQueue, score: float) -> bool:
        """For a link with this score."""
        return score < PROMISING and (
            self._total.is_exhausted(EXHAUSTED_HOST) or queue.own.is_exhausted(EXHAUSTED_PATTERN)
        )
