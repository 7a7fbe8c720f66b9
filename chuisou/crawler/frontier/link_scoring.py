"""How likely a link is to lead to a page worth keeping, from what can be seen before the fetch."""

import re
from collections import defaultdict
from functools import lru_cache

from chuisou.extract import Link
from chuisou.ingest.judge import Judge
from chuisou.store import Frontier

SEED = 1.0
PROMISING = 0.5
"""From here up, a link is followed even on an exhausted host."""

_BEST = 0.9
_BEST_PRIOR = PROMISING - 0.01  # Only an anchor makes a link promising, or no trap would end.
# A short anchor such as 下一页 says nothing; a headline that names nothing of the topic says no.
_SILENT, _SILENT_ON_TOPIC_PARENT = 0.2, 0.35
_AGAINST, _AGAINST_ON_TOPIC_PARENT = 0.03, 0.12
_HEADLINE_WORDS = 5
_WORD_PRIOR = 4
_MOST_WORDS = 100_000
_REMEMBERED_OUTCOMES = 5000
_CONTACT_PAGE = re.compile(r"(?i)\W*(?:[联聯][系络絡繫](?:我[们們]|方式)|contact(?: us)?)[\W a-z]*")


def leads_to_contacts(link: Link) -> bool:
    return bool(_CONTACT_PAGE.fullmatch(link.anchor))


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

    def score(self, link: Link, parent_cosine: float) -> float:
        evidence, words = self._read(link.anchor)
        if link.context:
            evidence = max(evidence, 0.8 * self._read(link.context)[0])
        is_headline = len(words) >= _HEADLINE_WORDS
        low, high = (
            (_AGAINST, _AGAINST_ON_TOPIC_PARENT)
            if is_headline
            else (_SILENT, _SILENT_ON_TOPIC_PARENT)
        )
        prior = low + (high - low) * min(parent_cosine / self._scale, 1)
        prior = min(prior * self._learned_factor(words), _BEST_PRIOR)
        if self._kept_site(link.url):
            prior = _BEST_PRIOR
        return prior + (_BEST - prior) * evidence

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
