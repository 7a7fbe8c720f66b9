"""Telling a page's own text from its menus, footers and teasers, from that page alone.

A block is set aside only on two signs together, such as a class name and a high link density
(Kohlschütter et al., "Boilerplate detection using shallow text features", 2010). Doubt is settled
towards keeping, since `ingest.templates` later finds what the page shares with its site.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from chuisou.extract.formats.html import lines
from chuisou.extract.formats.html.layout import Element, Layout, TextBlock
from chuisou.extract.headings import title_parts

_ARTICLE = 80  # With less prose than this, a page may be a list, whose links are its content.
_ENTRY_BLOCKS = 6
_BLOCK_COST = 4
_LINK_RUN = 3
_CAPTION = 6  # The length of a button, or of the words above a list of links.
_LINK_DENSITY = 0.3
_DIGIT = re.compile(r"\d").search


class Role(Enum):
    BOILERPLATE = auto()
    PROSE = auto()
    LABEL = auto()
    DATA = auto()
    """Part of a table of values."""
    MEASURE = auto()
    """A line with a quantity. Templates put specifications anywhere, even in sidebars."""
    LINK = auto()
    CARD = auto()
    """Part of a list entry that has a linked picture or a summary."""


BOILERPLATE, PROSE, LABEL, DATA, MEASURE, LINK, CARD = Role  # Quicker to reach than `Role.NAME`.
_VALUES = (DATA, MEASURE)


class MainText(NamedTuple):
    roles: list[Role]
    chosen: list[int]
    """The blocks that are the page's own."""
    heading: int | None
    """The block that repeats the page's own part of its title."""
    is_article: bool


def main_text(layout: Layout, title: str) -> MainText:
    blocks = layout.blocks
    if not blocks:
        return MainText([], [], None, False)
    roles = _roles(layout)
    worth = [0.0, *accumulate(map(_worth, blocks, roles))]

    def worth_of(element: Element) -> float:
        return worth[element.end] - worth[element.start]

    declared = _declared_article(layout, title)
    first, last = (declared.start, declared.end) if declared else (0, len(blocks))
    core = max((e for e in layout.elements if first <= e.start and e.end <= last), key=worth_of)
    is_article = worth_of(core) >= _ARTICLE
    heading = _heading(layout, roles, title, core.end if is_article else len(blocks))
    only = None if is_article or heading is None else _only_article(layout, heading)
    if only and LINK not in roles[only.start : only.end]:  # A short text, and marked as the page's.
        core, is_article = only, True
    if is_article:
        start = core.start if heading is None else min(heading, core.start)
        body = declared or next(
            e for e in layout.elements if e.start <= start and e.end >= core.end
        )
        chosen = _article(layout, roles, 0 if heading is None else start, core, body, declared)
    else:
        chosen = [
            i
            for i, role in enumerate(roles)
            if role is not BOILERPLATE and (role is not LINK or i >= (heading or 0))
        ]
    return MainText(roles, chosen, heading, is_article)


def _article(
    layout: Layout,
    roles: list[Role],
    start: int,
    core: Element,
    body: Element,
    declared: Element | None,
) -> list[int]:
    """`core` is the densest prose, and `body` the element that holds both it and the heading."""
    blocks, teasers = layout.blocks, set(_teasers(layout, roles, core.end))
    end = body.end if declared else min((i for i in teasers if i >= body.end), default=len(roles))
    beside: set[int] = set()
    for each in layout.elements:  # A name counts as a second sign outside the body.
        if each.is_named_boilerplate and (each.start >= body.end or each.end <= body.start):
            beside.update(range(each.start, each.end))

    def is_wanted(i: int) -> bool:
        if (role := roles[i]) in _VALUES:
            return True
        if role is CARD and not start:  # With no heading of its own, it may be a list after all.
            return i not in beside
        is_other = role is BOILERPLATE or role is LINK or i in beside or i in teasers
        is_over_teasers = role is LABEL and i + 1 in teasers and len(blocks[i].text) <= _CAPTION
        return start <= i < end and not (is_other or is_over_teasers)

    return list(filter(is_wanted, range(len(roles))))


def _teasers(layout: Layout, roles: list[Role], start: int) -> Iterator[int]:
    """The blocks of each run of links to other pages, with the few words that stand among them."""
    run: list[int] = []
    blocks = layout.blocks

    def is_teaser(i: int) -> bool:
        if roles[i] is PROSE:
            return blocks[i].linked >= _LINK_DENSITY * len(blocks[i].text)
        if roles[i] is LABEL and not blocks[i].linked:
            is_between_links = bool(run) and any(each.linked for each in blocks[i + 1 : i + 2])
            return is_between_links and len(blocks[i].text) <= _CAPTION
        return roles[i] is CARD or (blocks[i].linked > 0 and roles[i] not in _VALUES)

    for i in range(start, len(blocks) + 1):
        if i < len(blocks) and is_teaser(i):
            run.append(i)
        elif run:
            yield from run if sum(blocks[j].linked > 0 for j in run) >= _LINK_RUN else ()
            run.clear()


def _worth(block: TextBlock, role: Role) -> float:
    if role is BOILERPLATE:
        return 0
    if role in _VALUES:
        return len(block.text) / 2
    if role is PROSE:
        return len(block.text) - block.linked - _BLOCK_COST
    return -_BLOCK_COST - block.linked / 2


def _declared_article(layout: Layout, title: str) -> Element | None:
    """The <article> around the <h1> that the title repeats."""
    headings = (element.start for element in layout.elements if element.tag == "h1")
    own = [i for i in headings if title.startswith(layout.blocks[i].text)]
    articles = (element for element in layout.elements if element.tag == "article")
    return next((each for each in articles if own and each.start <= own[0] < each.end), None)


def _only_article(layout: Layout, heading: int) -> Element | None:
    articles = [each for each in layout.elements if each.tag == "article"]
    return articles[0] if len(articles) == 1 and heading < articles[0].end else None


def _heading(layout: Layout, roles: list[Role], title: str, before: int) -> int | None:
    own, *others = title_parts(title) or [""]
    marked = {element.start for element in layout.elements if element.tag == "h1"}
    for i, block in enumerate(layout.blocks[:before]):
        # A title of one part is often the company's name, which may stand anywhere.
        is_own = (others and block.text == own) or (i in marked and block.text not in others)
        if is_own and roles[i] in (PROSE, LABEL, *_VALUES) and not block.linked:
            return i
    return None


def _own_role(block: TextBlock) -> Role:
    text = block.text
    if block.linked:
        if len(text) > _CAPTION and lines.is_signpost(text):
            return BOILERPLATE
        if block.is_link:
            return LINK
    if lines.is_legal_notice(text) or lines.is_byline(text):
        return BOILERPLATE
    if lines.SENTENCE.search(text):
        return PROSE
    return MEASURE if not block.linked and lines.MEASURE.search(text) else LABEL


def _roles(layout: Layout) -> list[Role]:
    blocks, elements = layout.blocks, layout.elements
    roles = list(map(_own_role, blocks))
    for start, end, table in layout.grids:
        # Old pages lay out their footers and menus as tables too.
        is_footer = BOILERPLATE in roles[start:end] and len(table.cells) <= _ENTRY_BLOCKS
        links = [block.text for block in blocks[start:end] if block.is_link]
        values = [block.text for block in blocks[start:end] if not block.is_link]
        is_menu = len(links) >= len(values) > 3 * sum(map(bool, map(_DIGIT, values)))
        if not (is_footer or is_menu):
            roles[start:end] = [DATA] * (end - start)
    lengths = [len(block.text) for block in blocks]
    size, linked, prose, notices = (
        [0, *accumulate(counts)]
        for counts in (
            lengths,
            [block.linked for block in blocks],
            [length * (role is PROSE) for length, role in zip(lengths, roles, strict=True)],
            [role is BOILERPLATE for role in roles],
        )
    )

    def within(sums: list[int], element: Element) -> int:
        return sums[element.end] - sums[element.start]

    def assign(role: Role, chosen: Iterable[Element]) -> None:
        done = len(blocks)  # Backwards, outer elements come first, so each block is visited once.
        for element in reversed(list(chosen)):
            for i in range(element.start, min(element.end, done)):
                if roles[i] not in (BOILERPLATE, *_VALUES):
                    roles[i] = role
            done = min(done, element.start)

    def is_minor(element: Element) -> bool:
        # A wrapper named `has-sidebar` is no sidebar: what holds most of the prose is content.
        is_part = element.end - element.start < len(blocks)
        return is_part and within(prose, element) < max(0.6 * prose[-1], _ARTICLE)

    def is_card(element: Element) -> bool:
        entry = roles[element.start : element.end]
        is_teaser = element.tag == "li" and LINK in entry and PROSE in entry
        if not (is_teaser or (element.pictures == 1 and (LINK in entry or PROSE not in entry))):
            return False
        return is_minor(element) and headings.isdisjoint(range(element.start, element.end))

    def is_boilerplate(element: Element) -> bool:
        is_linked = within(linked, element) >= _LINK_DENSITY * within(size, element)
        count = element.end - element.start
        is_buttons = count >= _LINK_RUN and within(size, element) <= _CAPTION * count
        return is_minor(element) and (is_linked or is_buttons or within(notices, element) > 0)

    headings = {element.start for element in elements if element.tag == "h1"}
    entries = [e for e in elements if e.pictures == 1 or (e.tag == "li" and e.end - e.start > 1)]
    assign(CARD, [e for e in entries if e.end - e.start <= _ENTRY_BLOCKS and is_card(e)])
    assign(BOILERPLATE, [e for e in elements if e.is_named_boilerplate and is_boilerplate(e)])
    return roles
