"""A site's template: the blocks that many of its pages repeat.

Repetition is better evidence than anything on one page (Bar-Yossef and Rajagopalan, "Template
detection via data mining and its applications", 2002). The result depends on the set of pages, and
not on their order.
"""

import re
from collections import Counter
from collections.abc import Iterable, Set
from itertools import compress, count
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from chuisou.extract.blocks import Block, Paragraph, Table, unpack
from chuisou.extract.document import Kind
from chuisou.extract.formats.html.lines import is_contact, is_specification
from chuisou.extract.headings import own_heading, title_parts
from chuisou.store import Page, Status
from chuisou.store.records import OwnText

FEWEST_PAGES = 4
"""A block is template if this many pages have it, and they are this share of the site."""
LEAST_SHARE = 0.3
NEARLY_ALL = 0.8
"""On a smaller share of the site, a sentence of the main text may describe a series of products."""

_LONGEST_LABEL = 12  # In a list of specifications, a label and its value may be a line each.
_NUMBERS = re.compile(r"\d+")
_ENDS_A_SENTENCE = re.compile(r"(?:。|[a-z]{2}\.)\W?$")
_OF_THE_FIRM = re.compile(
    r"(?i)公司|[本我][厂廠站网網]|我[们們司]|[欢歡]迎|[转轉][载載]|声明|\b(?:we|our|us|company)\b"
)
_NO_PRODUCTS = (Kind.ABOUT, Kind.NEWS)


class _Home(NamedTuple):
    """The page on which a block of the template stays. The least wins."""

    is_not_about_the_firm: bool
    length: int
    url: str


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 1


def describes_goods(text: str) -> bool:
    """A whole sentence that is not about the firm or its site."""
    return bool(_ENDS_A_SENTENCE.search(text)) and not (
        _OF_THE_FIRM.search(text) or is_contact(text)
    )


class Template:
    """Learned from one site's pages. Each page's own text is what is left without it."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._pages = 0
        self._counts: Counter[str] = Counter()
        self._off_products: Counter[str] = Counter()
        self._shapes: Counter[str] = Counter()
        self._title_parts: Counter[str] = Counter()
        self._headlines: Counter[str] = Counter()
        self._homes: dict[str, _Home] = {}
        seen = set()
        for page in pages:
            if (text := hash(page.body.text)) not in seen:  # One page under two addresses.
                seen.add(text)
                self._count(page)

    def lines(self) -> list[int]:
        """Keys of the blocks that stay on one page."""
        return [key_of(text) for text in self._homes if self._is_common(self._counts[text])]

    def own_text(self, page: Page, foreign: Set[int]) -> OwnText:
        """`foreign` are the keys of lines that other sites repeat too, such as a portal's bar."""
        body, blocks = page.body, unpack(page.body.blocks)
        texts = [block.text for block in blocks]
        headline = "" if self._is_common(self._headlines[body.headline]) else body.headline
        heading = own_heading(
            body.title, headline, lambda part: self._is_common(self._title_parts[part])
        )
        start = texts.index(headline) if headline in texts else -1

        def is_shown(place: int, block: Block, text: str) -> bool:
            if place == start:
                return True
            if not self._is_common(self._counts[text]):
                return not _is_aside(block) or self._is_unique(text)
            is_foreign = key_of(text) in foreign
            if place > start and self._is_of_products(block, text, is_foreign):
                return True
            is_findable = not is_foreign or (describes_goods(text) and not _is_aside(block))
            return is_findable and text in self._homes and self._homes[text].url == page.url

        shown = bytes(map(is_shown, count(), blocks, texts))
        return OwnText(heading, "\n".join(compress(texts, shown)), shown if any(shown) else b"")

    def _count(self, page: Page) -> None:
        body, blocks = page.body, unpack(page.body.blocks)
        texts = {block.text: block for block in blocks}
        self._pages += 1
        self._counts.update(texts.keys())
        self._shapes.update({_shape(text) for text, each in texts.items() if _is_aside(each)})
        self._title_parts.update(set(title_parts(body.title)))
        self._headlines[body.headline] += 1
        if body.kind in _NO_PRODUCTS:
            self._off_products.update(texts.keys())
        if page.verdict.status is Status.KEPT:
            home = _Home(body.kind != Kind.ABOUT, len(page.url), page.url)
            for text, block in texts.items():  # A link's words are found on the page it leads to.
                if not _is_link(block) and home < self._homes.setdefault(text, home):
                    self._homes[text] = home

    def _is_common(self, pages: int) -> bool:
        return pages >= max(FEWEST_PAGES, LEAST_SHARE * self._pages)

    def _is_unique(self, text: str) -> bool:
        """Then the page's look was misleading. Bylines differ in their numbers alone."""
        return self._pages >= FEWEST_PAGES and self._shapes[_shape(text)] < 2 > self._counts[text]

    def _is_of_products(self, block: Block, text: str, is_foreign: bool) -> bool:
        """A home page may feature one product. What else stands on other kinds of page is none."""
        if _is_aside(block) or _is_link(block) or self._off_products[text] + is_foreign > 1:
            return False
        if isinstance(block, Table) or len(text) <= _LONGEST_LABEL:
            return not is_contact(text)
        is_of_a_series = self._counts[text] < NEARLY_ALL * self._pages and describes_goods(text)
        return is_of_a_series or is_specification(text)


def _is_aside(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.is_aside


def _is_link(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.is_link


def _shape(text: str) -> str:
    return _NUMBERS.sub("0", text)
