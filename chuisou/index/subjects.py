"""What a web page is about, as terms that rank it above those that only mention it.

A term is written once for each tier that the page reaches. So a product's own page scores all
three, a list two, and news or a firm's profile one.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from chuisou.dictionaries.glossary import glossary
from chuisou.extract.document import Kind
from chuisou.extract.headings import is_firm
from chuisou.index.engine import Phrase
from chuisou.products.kinds import kinds_in
from chuisou.store import Page

_TIERS = ("", "+", "++")
_FILLER = "-"  # Or a page would lose by its length what it gains by its tiers.
_LINES_READ = 6
_LONGEST_LINE = 30
_BROADER_KINDS = 2


def subject_of(page: Page) -> str:
    """Its heading, and the line that says what that is if it is only a model or 产品中心."""
    if not (page.body.kind or page.body.headline) or is_firm(heading := page.heading):
        return ""
    if page.body.kind in (Kind.PRODUCT, Kind.LIST) and not kinds_in(heading):
        lines = islice(page.text.split("\n", _LINES_READ), _LINES_READ)
        short = (line for line in lines if len(line) <= _LONGEST_LINE and not is_firm(line))
        return f"{heading}\n{next(filter(kinds_in, short), '')}"
    return heading


def subject_terms(subject: str, words: str, kind: str) -> str:
    """`words` are the subject's. Its last kind is what it is: 挖掘机斗齿 is a tooth."""
    *others, head = [mention.kind for mention in kinds_in(subject)] or [""]
    tiers = {Kind.PRODUCT: 3, Kind.LIST: 2, Kind.OTHER: 2 + bool(head)}.get(Kind(kind), 1)
    terms = list(dict.fromkeys(words.split()))
    if head:
        broader = [each.name for each in glossary().broader(head)[:_BROADER_KINDS]]
        terms += [f"={head}", *(f"#{name}" for name in (head, *broader))]
    tiered = [
        term + tier if at < tiers else _FILLER for term in terms for at, tier in enumerate(_TIERS)
    ]
    return " ".join([*tiered, *(f"#{name}" for name in others)])


def about_word(word: str) -> Iterator[Phrase]:
    return _tiered([word])


def about_kind(name: str) -> Iterator[Phrase]:
    """That very kind scores twice, and a narrower one once."""
    return _tiered([f"={name}", f"#{name}"])


def offering(kind: str) -> Phrase:
    """The product pages and lists of this kind, or of a narrower one."""
    return Phrase("subject", (f"#{kind}{_TIERS[1]}",))


def _tiered(terms: Iterable[str]) -> Iterator[Phrase]:
    return (Phrase("subject", (term + tier,)) for term in terms for tier in _TIERS)
