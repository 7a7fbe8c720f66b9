"""How likely a link is to lead to a page worth keeping, from what can be seen before the fetch."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from chuisou.crawler.frontier.anchors import Role, role_of
from chuisou.extract import Link
from chuisou.ingest.judge import Judge
from chuisou.store import Frontier
from chuisou.urls import host_of

SEED = 1.0
PROMISING = 0.5
"""From here up, a link is followed even on an exhausted host."""

_BEST = 0.9
_BEST_PRIOR = PROMISING - 0.01  # Only an anchor makes a link promising, or no trap would end.
# A label such as 资料 says nothing; a headline that names nothing of the topic says no.
_SILENT, _SILENT_ON_TOPIC_PARENT = 0.2, 0.35
_AGAINST, _AGAINST_ON_TOPIC_PARENT = 0.02, 0.06
_OTHER_SITES = 0.28
_RECALL = 0.8  # The share of on-topic pages whose headline shows it.
_UNSEEN_SIBLINGS = 3
_WORD_PRIOR = 4
_MOST_WORDS = 100_000
_REMEMBERED_OUTCOMES = 5000


class Source(NamedTuple):
    """The page that holds a link."""

    host: str
    cosine: float
    on_topic: float | None = None
    """The share of its headlines that are, if it has any."""


class LinkScorer:
    """Reads anchors against the topic, and learns which other words in them bode well."""

    def __init__(self, judge: Judge, frontier: Frontier) -> None:
        self._topic_scorer = judge.scorer
        self._kept_site = judge.kept_site
        self._scale = judge.topical_cosine
        self._read = lru_cache(maxsize=1 << 16)(self._read_hint)
        self._rewards: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        self._total = [1.0, 4.0]
        for anchor, reward in frontier.outcomes(_REMEMBERED_OUTCOMES):
            self.learn(anchor, reward)

    def read_ahead(self, links: Sequence[Link]) -> None:
        """Most of the work of `score`, which then finds it done."""
        for link in links:
            self._read(link.anchor)
            if link.context:
                self._read(link.context)

    def share_on_topic(self, links: Sequence[Link]) -> float | None:
        """Of a page's headlines, if it has any. What is listed together tends to be alike."""
        found = [
            self._read(link.anchor)[0] for link in links if role_of(link.anchor) is Role.HEADLINE
        ]
        return sum(found) / (len(found) + _UNSEEN_SIBLINGS) if found else None

    def score(self, link: Link, source: Source) -> float:
        evidence, words = self._read(link.anchor)
        if link.context:
            evidence = max(evidence, 0.8 * self._read(link.context)[0])
        role, parent = role_of(link.anchor), min(source.cosine / self._scale, 1)
        if self._kept_site(link.url):
            prior = _BEST_PRIOR
        elif role is Role.OTHER_SITES:
            prior = _OTHER_SITES
        elif role is Role.NEXT_PAGE and source.on_topic is not None:
            prior = _AGAINST + 2 * source.on_topic
        elif role is Role.HEADLINE and host_of(link.url) == source.host:  # Or it may name a firm.
            prior = _AGAINST + (_AGAINST_ON_TOPIC_PARENT - _AGAINST) * parent
            # Bayes' rule: the on-topic pages that do not show it, among all that show nothing.
            share = source.on_topic or 0
            prior = max(prior, (1 / _RECALL - 1) * share / (1 - share))
        else:
            prior = _SILENT + (_SILENT_ON_TOPIC_PARENT - _SILENT) * parent
            prior *= self._learned_factor(words)
        prior = min(prior, _BEST_PRIOR)
        return prior + (_BEST - prior) * evidence**2  # One stray word is weak evidence.

    def learn(self, anchor: str, reward: float) -> None:
        words = self._read(anchor)[1] if len(self._rewards) < _MOST_WORDS else ()
        for sums in (self._total, *(self._rewards[word] for word in words)):
            sums[0] += reward
            sums[1] += 1

    def _learned_factor(self, words: tuple[str, ...]) -> float:
        """How much better than usual links with these words have turned out."""
        usual = self._total[0] / self._total[1]
        seen = [self._rewards[word] for word in words if word in self._rewards]
        lifts = [(reward / usual + _WORD_PRIOR) / (count + _WORD_PRIOR) for reward, count in seen]
        return (sum(lifts) + len(words) - len(seen) + 1) / (len(words) + 1)

    def _read_hint(self, text: str) -> tuple[float, tuple[str, ...]]:
        terms = self._topic_scorer.segmenter.terms(text)
        evidence = min(self._topic_scorer.cosine("", text) / self._scale, 1)
        return evidence, tuple(term for term in terms if len(term) > 1 and term.isalpha())
