"""The first step of understanding a query: what is wanted, and what is only said around it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from chuisou.contacts.queries import SUPPLIER_WORDS
from chuisou.dictionaries.characters import fold
from chuisou.products.kinds import kinds_in
from chuisou.search.query.brands import brand_names
from chuisou.search.query.syntax import Part, parse
from chuisou.search.query.understanding import QueryTerm, Role
from chuisou.segmenter import Segmenter

_MOST_WORDS_JOINED = 4
_LONGEST_QUERY = 80  # Longer ones are pasted, and say nothing around their subject.
_MODEL = re.compile(r"(?<![a-z\d.])(?:[a-z]+[-/.]?\d|\d{3,}[-/.][a-z\d])[-a-z\d/.]*")
_VALUE_FOLLOWS = re.compile(r"\s*[:=<>≤≥\d]|[为是在]?(?:不|[大小高低]于|超过|约)")
_GAP = "\0"


class Wording(NamedTuple):
    wanted: str
    """The query without its wrapping."""
    terms: list[QueryTerm]


def read_wording(query: str, segmenter: Segmenter) -> Wording:
    """Only a query that names a product or a model has wrapping: 生产效率 is left as it is."""
    parts = [it for group in parse(query).groups for it in group if not (it.field or it.is_quoted)]
    if len(query) > _LONGEST_QUERY or not parts:
        return Wording(query, [])
    text = _only(parts, fold(query))
    named: list[tuple[int, int, Role, str]] = [
        *((*it[:2], "product", it.kind) for it in kinds_in(text)),
        *((*it.span(), "model", "") for it in _MODEL.finditer(text)),
    ]
    if not named:
        return Wording(query, [])
    for start, end, *_ in named:
        text = text[:start] + _GAP * (end - start) + text[end:]
    found = sorted([*named, *_other_words(text, fold(query), segmenter)])
    wanted = query
    for start, end, role, _ in reversed(found):
        if role == "wrapping":
            wanted = f"{wanted[:start]} {wanted[end:]}"
    terms = [QueryTerm(query[start:end], role, meaning) for start, end, role, meaning in found]
    words = (
        word for word in wanted.split() if any(map(str.isalnum, word)) or word in query.split()
    )
    return Wording(query if wanted == query else " ".join(words), _joined(terms, found))


def _only(parts: list[Part], folded: str) -> str:
    """What is quoted, excluded or an operator is hidden."""
    text = [" " if character == " " else _GAP for character in folded]
    for part in parts:
        text[part.start : part.end] = part.text
    return "".join(text)


def _other_words(
    text: str, whole: str, segmenter: Segmenter
) -> Iterator[tuple[int, int, Role, str]]:
    """Brands and wrapping, in whole words: the 生产 of 生产线 is none."""
    for run in re.finditer(r"[\u3400-\u9fff]+|(?<![!-~])[a-z]+(?![!-+.-~])", text):
        words = [run[0]] if run[0].isascii() else segmenter.cut(run[0])
        cuts, at = list(accumulate(map(len, words), initial=run.start())), 0
        while at < len(words):
            for end in range(min(at + _MOST_WORDS_JOINED, len(words)), at, -1):
                phrase = "".join(words[at:end])
                if brands := brand_names(phrase):
                    yield cuts[at], cuts[end], "brand", brands[0]
                elif _is_wrapping(phrase, words, at, end) and not _is_attribute(
                    phrase, whole, cuts[end]
                ):
                    yield cuts[at], cuts[end], "wrapping", ""
                else:
                    continue
                at = end - 1
                break
            at += 1


def _is_wrapping(phrase: str, words: list[str], start: int, end: int) -> bool:
    """A lone character beside another that is no wrapping may be part of a name."""
    neighbours = words[max(start - 1, 0) : start] + words[end : end + 1]
    is_in_a_name = len(phrase) == 1 and any(
        len(it) == 1 and it not in _wrapping() for it in neighbours
    )
    return phrase in _wrapping() and (phrase == "的" or not is_in_a_name)


def _is_attribute(phrase: str, text: str, end: int) -> bool:
    """As in 价格1000元以下 and 品牌=某某."""
    return phrase.endswith(("价", "价格", "品牌", "规格", "型号")) and bool(
        _VALUE_FOLLOWS.match(text, end)
    )


def _joined(terms: list[QueryTerm], found: list[tuple[int, int, Role, str]]) -> list[QueryTerm]:
    """Wrapping that was typed in one piece is shown so."""
    joined: list[QueryTerm] = []
    for at, term in enumerate(terms):
        if at and term.role == joined[-1].role == "wrapping" and found[at - 1][1] == found[at][0]:
            joined[-1].text += term.text
        else:
            joined.append(term)
    return joined


@cache
def _wrapping() -> frozenset[str]:
    lines = Path(__file__).with_name("wrapping.txt").read_text("utf-8").splitlines()
    listed = (word for line in lines if not line.startswith("#") for word in line.split())
    return frozenset([*listed, *SUPPLIER_WORDS])
