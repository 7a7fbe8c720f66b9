"""Deciding whether a page that SimHash found near another is really a copy of it.

Suppliers' pages for different products share nearly all their text. So shared text is not enough:
the later page must also name nothing that sets it apart.
"""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from chuisou.dedup.shingles import jaccard, shingles

LEAST_JACCARD = 0.65

_SHINGLE_WORDS = 2
_LATIN_WORD = re.compile(r"[a-zφ\d][^一-鿿]*").fullmatch
_PLAIN_VALUE = re.compile(r"\d\d?(?:\.\d+)?|[\d.]+%").fullmatch
_DATE_OR_TIME = re.compile(r"(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?.*)?|\d\d?:\d\d(?::\d\d)?")
_COUNTERS = frozenset(
    "浏览 浏览量 点击 点击率 点击数 点击量 阅读 阅读量 人气 访问 访问量 次数".split()
)
_CALENDAR = frozenset("年 年度 年底 年初".split())
_PROSE_SENTENCES = 3


@dataclass(frozen=True)
class Sample:
    """A page as lists of folded words, without punctuation."""

    title: Sequence[str]
    words: Sequence[str]
    site: str = ""
    sentences: int = 0

    @cached_property
    def shingles(self) -> set[tuple[str, ...]]:
        return shingles(self.words, _SHINGLE_WORDS)

    @cached_property
    def vocabulary(self) -> set[str]:
        return {*self.title, *self.words}

    def figures_not_in(self, other: "Sample") -> list[str]:
        """Model numbers and values, but not the dates and visit counts that copies add."""
        unseen = {word for word in self.vocabulary - other.vocabulary if _is_figure(word)}
        found = [word for word in self.title if _is_figure(word) and word not in other.title]
        if unseen:
            around = zip(["", *self.words], self.words, [*self.words[1:], ""], strict=False)
            found += (
                word
                for before, word, after in around
                if word in unseen and before not in _COUNTERS and after not in _CALENDAR
            )
        return found


def _is_figure(word: str) -> bool:
    is_number = _LATIN_WORD(word) is not None and any(map(str.isdigit, word))
    return is_number and not _DATE_OR_TIME.fullmatch(word)


@dataclass(frozen=True, slots=True)
class Comparison:
    jaccard: float
    distinctions: tuple[str, ...]
    """What the later page names that makes it a different one."""

    @property
    def is_copy(self) -> bool:
        return self.jaccard >= LEAST_JACCARD and not self.distinctions


def compare(page: Sample, kept: Sample, trade_terms: Container[str]) -> Comparison:
    overlap = jaccard(page.shingles, kept.shingles)
    if overlap < LEAST_JACCARD:
        return Comparison(overlap, ())
    figures = page.figures_not_in(kept)
    if figures and not kept.figures_not_in(
        page
    ):  # Nothing was replaced; only a model would matter.
        figures = [word for word in figures if word in page.title or not _PLAIN_VALUE(word)]
    found = figures or _substitutions(page, kept, trade_terms)
    return Comparison(overlap, tuple(dict.fromkeys(found)))


def _substitutions(page: Sample, kept: Sample, trade_terms: Container[str]) -> list[str]:
    """A copy adds or drops words, and mistypes some. A sibling puts one name in another's place."""
    titles, texts = (set(page.title), set(kept.title)), (page.vocabulary, kept.vocabulary)
    for ours, theirs in (titles, texts):
        added, dropped = ours - theirs, theirs - ours
        terms = sorted(word for word in added if word in trade_terms)
        if terms and any(word in trade_terms for word in dropped):
            return terms
    if page.site and page.site == kept.site:
        # Within a site, shared text is likelier a template than a reprint, above all if not prose.
        added, dropped = (
            {w for w in side if len(w) > 1 and w.isalpha()} for side in (added, dropped)
        )
        if min(len(added), len(dropped)) >= (3 if page.sentences >= _PROSE_SENTENCES else 1):
            return sorted(added)
    return []
