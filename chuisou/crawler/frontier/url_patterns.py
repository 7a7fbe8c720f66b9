"""What each host, folder and URL pattern has yielded so far, and so which link to take next."""

import math
import re
from dataclasses import dataclass, field

from chuisou.crawler.frontier.link_scoring import PROMISING, SEED

EXHAUSTED_PATTERN = 50
EXHAUSTED_HOST = 200
"""A queue or host is given up once it has had this many fetches for each unit of reward."""

_TRUST = 1.0  # How much expected reward it takes for a record to outweigh its parent's.
_MOST_PATTERNS = 200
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
            folder = self._folders.setdefault(pattern.rpartition("/")[0], Yield())
            self._queues[pattern] = PatternQueue(pattern, folder)
        return self._queues[pattern]

    def pattern_for(self, url: str) -> str:
        """Past a limit, new patterns share a queue, so that choosing stays quick."""
        pattern = pattern_of(url)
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
        """The queue to take a link from, with that link's score."""
        host_factor, host_is_exhausted = (
            self._total.factor(1),
            self._total.is_exhausted(EXHAUSTED_HOST),
        )
        chosen = None
        for queue in self._queues.values():
            if (score := queue.best) is None:
                continue
            if learning:
                if score < PROMISING and (
                    host_is_exhausted or queue.own.is_exhausted(EXHAUSTED_PATTERN)
                ):
                    continue
                factor = queue.own.factor(queue.folder.factor(host_factor))
                score = math.inf if score >= SEED else min(score * factor, 1)
            if chosen is None or score > chosen[0]:
                chosen = score, queue
        return chosen
