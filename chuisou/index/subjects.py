"""What a web page is about, as terms that rank it above those that only mention it.

A term is written once for each tier that the page reaches. So a product's own page scores all
three, a list two, and news or a firm's profile one.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from chuisou.dictionaries.characters import fold
from chuisou.dictionaries.glossary import glossary
from chuisou.extract.document import Kind
from chuisou.extract.headings import is_firm
from chuisou.index.engine import Phrase
from chuisou.products.kinds import kinds_in
from chuisou.store import Page

_TIERS = ("", "+", "++")
_FILLER = "-"  # Or a page would lose by its length what it gains by its tiers.
_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_GOES_ON = re.compile(r"(?!系列|[产產]品|[型类類])[\u3400-\u9fff]")
_HOME = re.compile(r"(?i)/(?:index|default)\.\w+$|^https?://[^/]+/$")
_LINES_READ = 6
_LONGEST_LINE = 30
_BROADER_KINDS = 2


def subject_of(page: Page) -> str:
    """Its heading, and the line that says what that is if it is only a model or 产品中心."""
    if not (page.body.kind or page.body.headline) or is_firm(heading := page.heading):
        return ""
    if page.body.kind == Kind.ABOUT and _HOME.search(page.url):
        return _without_kinds(heading)  # It is the firm's name, which may end in a product's.
    if page.body.kind in (Kind.PRODUCT, Kind.LIST) and not kinds_in(heading):
        lines = islice(page.text.split("\n", _LINES_READ), _LINES_READ)
        short = (line for line in lines if len(line) <= _LONGEST_LINE and not is_firm(line))
        return f"{heading}\n{next(filter(kinds_in, short), '') or _kind_in_title(page)}"
    return heading


def _without_kinds(text: str) -> str:
    for start, end, _ in reversed(kinds_in(text)):
        text = f"{text[:start]} {text[end:]}"
    return text


def _kind_in_title(page: Page) -> str:
    """A maker of one thing need not say so on each product's page, since its own name does."""
    mentions = kinds_in(page.title) if page.body.kind == Kind.PRODUCT else []
    return mentions[0].kind if len({each.kind for each in mentions}) == 1 else ""


def subject_terms(page: Page, subject: str, codes: str) -> str:
    """`codes` are the subject's Latin words and model numbers."""
    mentions = kinds_in(subject)
    # Chinese ends in its noun: 挖掘机斗齿 is a tooth, and 轴承检查 is no product at all.
    is_noun = bool(mentions) and not _GOES_ON.match(subject, mentions[-1].end)
    head = mentions.pop().kind if is_noun else ""
    terms = list(dict.fromkeys([*_pairs(fold(subject)), *codes.split()]))
    if head:
        broader = [each.name for each in glossary().broader(head)[:_BROADER_KINDS]]
        terms += [f"={head}", *(f"#{name}" for name in (head, *broader))]
    tiers = _tiers(page, is_named=is_noun)
    tiered = (
        term + tier if at < tiers else _FILLER for term in terms for at, tier in enumerate(_TIERS)
    )
    return " ".join([*tiered, *(f"#{mention.kind}" for mention in mentions)])


def _tiers(page: Page, *, is_named: bool) -> int:
    if page.body.kind == Kind.OTHER:  # A home page's heading is its site's first keyword.
        return 1 if _HOME.search(page.url) else 2 + is_named
    return {Kind.PRODUCT: 3, Kind.LIST: 2}.get(Kind(page.body.kind), 1)


def _pairs(text: str) -> list[str]:
    """Of Chinese characters. A heading's words are often in no dictionary."""
    return _PAIR.findall(text)


def about_word(word: str) -> Iterator[Phrase]:
    return _tiered(_pairs(word) or [word])


def about_kind(name: str) -> Iterator[Phrase]:
    """That very kind scores twice, and a narrower one once."""
    return _tiered([f"={name}", f"#{name}"])


def offering(kind: str) -> Phrase:
    """The product pages and lists of this kind, or of a narrower one."""
    return Phrase("subject", (f"#{kind}{_TIERS[1]}",))


def _tiered(terms: Iterable[str]) -> Iterator[Phrase]:
    return (Phrase("subject", (term + tier,)) for term in terms for tier in _TIERS)
