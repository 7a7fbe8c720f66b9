"""Lines into paragraphs: a line that ends only because its column does runs on into the next."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from chuisou.extract.blocks import Paragraph, Table
from chuisou.extract.geometry.lines import ends_in_hyphen, unwrap
from chuisou.extract.geometry.words import PlacedTable, Region, Word, is_wide

_HEADING_SIZE = 1.15  # Times the size of the body text.
_LONGEST_HEADING = 120
# In ems.
_WIDEST_LEADING = 2.7
_WIDEST_INDENT = 5
_NARROW_COLUMN = 14

_STOPS = "。！？；：!?;:"
_PUNCTUATION = re.compile("[，。；、]")
_STARTS_ITEM = re.compile(
    r"[•·●○■□◆◇▪►▶➢★☆※♦*①-⑳]|- |[(（]?(?:\d\d?|[一二三四五六七八九十])(?:[)）、]|[.．](?!\d))"
)
_LABEL = re.compile("[^，。；,]{1,12}[:：]")
# What cannot be broken: a Latin word or one Chinese character, with any closing punctuation.
_FIRST_TOKEN = re.compile("[(（“《]?(?:[!-~]+|.)[，。；：、！？）”》]*")


def paragraphs(regions: Iterable[Region], body: float) -> Iterator[Paragraph | Table]:
    found: list[list[Word] | Table] = []
    column: list[Word] = []
    for stack in chain.from_iterable(map(stacks_of, regions)):
        if isinstance(stack, PlacedTable):
            found.append(stack.table)
            continue
        first, *others = _unbroken(stack)
        if found and isinstance(last := found[-1], list) and _spills_over(column, stack[0]):
            last += first
        else:
            found.append(first)
        found += others
        column = stack
    for each in found:
        if isinstance(each, Table):
            yield each
        elif text := unwrap(line.text for line in each):
            yield Paragraph(text, is_heading(each[0], text, body))


def is_heading(first: Word, text: str, body: float) -> bool:
    return (
        first.size >= _HEADING_SIZE * body
        and not first.is_turned
        and len(text) <= _LONGEST_HEADING
        and sum(map(str.isalpha, text)) > 1
        and "。" not in text
    )


def stacks_of(parts: Region) -> Iterator[list[Word] | PlacedTable]:
    """Lines of one size that stand one under another, and the tables between them."""
    stack: list[Word] = []
    for part in parts:
        if stack and not (isinstance(part, Word) and _follows(part, stack[-1])):
            yield stack
            stack = []
        if isinstance(part, Word):
            stack.append(part)
        else:
            yield part
    if stack:
        yield stack


def _follows(line: Word, above: Word) -> bool:
    is_below = 0 < line.baseline - above.baseline < _WIDEST_LEADING * line.size
    return is_below and line.left < above.right and above.left < line.right and _match(line, above)


def _match(line: Word, other: Word) -> bool:
    return not (line.is_turned or other.is_turned or abs(line.size - other.size) > 0.12 * line.size)


def _spills_over(column: list[Word], line: Word) -> bool:
    """Whether the text at the foot of a column goes on in this line, at the head of the next."""
    last, right = column[-1], max(it.right for it in column)
    return (
        line.left > right
        and line.baseline < last.baseline
        and _match(line, last)
        and _leaves_no_room(last, line, right)
        and _runs_on(last, line)
        and any(_PUNCTUATION.search(it.text) for it in column)
    )


def _unbroken(stack: list[Word]) -> Iterator[list[Word]]:
    left, right = min(line.left for line in stack), max(line.right for line in stack)
    is_narrow = right - left <= _NARROW_COLUMN * stack[0].size
    right -= 0 if is_narrow else stack[0].size  # Punctuation may hang in the margin.
    is_full = [_leaves_no_room(line, below, right) for line, below in pairwise(stack)]
    may_wrap = not is_narrow or _is_narrow_text(stack, is_full)
    leading = min((b.baseline - a.baseline for a, b in pairwise(stack)), default=0)
    lines = [stack[0]]
    for (line, below), fills in zip(pairwise(stack), is_full, strict=True):
        is_next = (
            below.baseline - line.baseline < 1.35 * leading
            and line.left - below.left < _WIDEST_INDENT * line.size
        )
        wraps = may_wrap and fills and is_next and _runs_on(line, below)
        if not (wraps or ends_in_hyphen(line.text)):
            yield lines
            lines = []
        lines.append(below)
    yield lines


def _leaves_no_room(line: Word, below: Word, right: float) -> bool:
    token = _FIRST_TOKEN.match(below.text)
    ems = sum(1 if is_wide(character) else 0.6 for character in token[0]) if token else 1
    return right - line.right < (ems - 0.1 + 0.5 * (not is_wide(below.text[0]))) * line.size


def _is_narrow_text(stack: list[Word], is_full: list[bool]) -> bool:
    """A narrow column of Chinese is flush on the right, where a list of names is ragged."""
    text = "".join(line.text for line in stack)
    if sum(map(is_wide, text)) < len(text) / 2:
        return False
    ends = sum(
        fills or line.text[-1] in _STOPS for line, fills in zip(stack, is_full, strict=False)
    )
    # Names may all be as long, but they are seldom of one character, or of more than five.
    is_list = {len(line.text) for line in stack} in ({2}, {3}, {4}, {5})
    return ends >= 0.75 * len(is_full) and (not is_list or bool(_PUNCTUATION.search(text)))


def _runs_on(line: Word, below: Word) -> bool:
    is_field = _LABEL.match(below.text) and not _PUNCTUATION.search(line.text)
    return not (line.text[-1] in _STOPS or _STARTS_ITEM.match(below.text) or is_field)
