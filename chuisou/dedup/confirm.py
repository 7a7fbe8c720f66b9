"""Deciding whether a page that SimHash found near another is really a copy of it.

Suppliers' pages for different products share nearly all their text. So shared text is not enough:
the later page must also name nothing that sets it apart.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from chuisou.dedup.shingles import jaccard, shingles

LEAST_JACCARD = 0.65

_SHINGLE_WORDS = 2
_FIGURE = re.compile(r"(?=.*\d)[^一-鿿]+").fullmatch
_PLAIN_VALUE = re.compile(r"\d\d?(?:\.\d+)?|[\d.]+%").fullmatch
_DATE_OR_TIME = re.compile(
    r"(?:19|20)\d\d[-/.]\d\d?(?:[-/.]\d\d?.*)?|\d\d?:\d\d(?::\d\d)?|\d+[年月日]"
).fullmatch
_COUNTERS = frozenset(
    "浏览 浏览量 点击 点击率 点击数 点击量 阅读 阅读量 人气 访问 访问量 次数".split()
)
_CALENDAR = frozenset("年 年度 年底 年初".split())
_PROSE_LINE = 30
_SWAPPED_WORDS, _ADDED_WORDS = 3, 20


def is_mostly_prose(text: str) -> bool:
    """As against labels, lists and tables."""
    lengths = [len(line) for line in re.split("[\n\t]", text)]
    return 2 * sum(length for length in lengths if length >= _PROSE_LINE) > sum(lengths)


@dataclass(frozen=True)
class Sample:
    """A page as lists of folded words, without punctuation."""

    title: Sequence[str]
    words: Sequence[str]
    site: str = ""
    is_prose: bool = True

    @cached_property
    def shingles(self) -> set[tuple[str, ...]]:
        return shingles(self.words, _SHINGLE_WORDS)

    @cached_property
    def vocabulary(self) -> Counter[str]:
        """Without the dates and visit counts, which differ between copies."""
        around = zip(["", *self.words], self.words, [*self.words[1:], ""], strict=False)
        lasting = [
            word
            for before, word, after in around
            if not word[0].isdigit()
            or not (before in _COUNTERS or after in _CALENDAR or _DATE_OR_TIME(word))
        ]
        return Counter([*self.title, *lasting])


@dataclass(frozen=True, slots=True)
class Comparison:
    jaccard: float
    distinctions: tuple[str, ...]
    """The words that make the later page a different one."""

    @property
    def is_copy(self) -> bool:
        return self.jaccard >= LEAST_JACCARD and not self.distinctions


def compare(page: Sample, kept: Sample, trade_terms: Container[str]) -> Comparison:
    overlap = jaccard(page.shingles, kept.shingles)
    found = _distinctions(page, kept, trade_terms) if overlap >= LEAST_JACCARD else ()
    return Comparison(overlap, tuple(sorted(found)))


def _distinctions(page: Sample, kept: Sample, trade_terms: Container[str]) -> Iterable[str]:
    """A copy adds or drops words, and mistypes some. A sibling puts one name in another's place."""
    is_same_site = bool(page.site) and page.site == kept.site
    mine, other = page.vocabulary, kept.vocabulary
    if is_same_site:  # A list on both pages may name every product; each names its own once more.
        added, dropped = set(mine - other), set(other - mine)
    else:
        added, dropped = mine.keys() - other.keys(), other.keys() - mine.keys()
    titled, untitled = {*page.title} - {*kept.title}, {*kept.title} - {*page.title}
    if found := set(filter(_FIGURE, titled)):
        return found
    figures = set(filter(_FIGURE, added))
    if not any(map(_FIGURE, dropped)):  # Nothing was replaced, so only a model number matters.
        figures = {word for word in figures if not _PLAIN_VALUE(word)}
    if figures:
        return figures
    for ours, theirs in ((titled, untitled), (added, dropped)):
        terms = {word for word in ours if word in trade_terms}
        if terms and any(word in trade_terms for word in theirs):
            return terms
    if not (
        page.is_prose and kept.is_prose
    ):  # A template with a few words of its own: each of them counts.
        return added or (titled | untitled if is_same_site else set())
    if not is_same_site:
        return ()
    # Within a site, shared text is as likely a blurb as a reprint.
    if titled and untitled and _share_a_frame(page.title, kept.title):
        return titled
    added, dropped = ({word for word in side if len(word) > 1} for side in (added, dropped))
    return (
        added
        if len(added) >= (_SWAPPED_WORDS if len(dropped) >= _SWAPPED_WORDS else _ADDED_WORDS)
        else ()
    )


def _share_a_frame(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """As 果酱瓶 and 蜂蜜瓶 do."""
    return ours[-1][-1] == theirs[-1][-1] or ours[0] == theirs[0]
