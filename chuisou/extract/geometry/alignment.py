"""Tables with no vertical rulings, found from text that lines up."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from chuisou.extract.geometry.cells import Box, is_value, table_of
from chuisou.extract.geometry.lines import rows_of
from chuisou.extract.geometry.projection import Span, overlapped, spans_of
from chuisou.extract.geometry.rulings import Ruling
from chuisou.extract.geometry.words import PlacedTable, Word


def is_drawn_by_rows(phrases: Sequence[Word]) -> bool:
    """Programs draw a table a row at a time, and columns of text a column at a time."""
    rank = {order: at for at, order in enumerate(sorted(phrase.order for phrase in phrases))}
    steps = [rank[b.order] - rank[a.order] for row in rows_of(phrases) for a, b in pairwise(row)]
    return sum(0 < step <= 3 for step in steps) > 0.6 * len(steps) and steps.count(1) > 0


def is_tabular(phrases: Sequence[Word]) -> bool:
    """Whether rows line up, and either hold values or were drawn as rows."""
    rows = rows_of(phrases)
    full = [at for at, row in enumerate(rows) if len(row) > 1]
    if len(full) < 2 or len(full) < 0.4 * (full[-1] - full[0] + 1):
        return False
    valued = sum(any(is_value(phrase.text) for phrase in rows[at][1:]) for at in full)
    return valued >= max(2, len(full) / 2) or is_drawn_by_rows(phrases)


def aligned_table(bands: list[list[Word]], rulings: list[Ruling]) -> PlacedTable | None:
    """None unless the phrases fall cleanly into columns."""
    phrases = [phrase for band in bands for phrase in band]
    if not is_tabular(phrases) or len(columns := _columns(bands)) < 2:
        return None
    left, right = columns[0][0], columns[-1][1]
    rows = _ruled_rows(bands, rulings, left, right)
    boxes = [box for number, row in enumerate(rows) for box in _boxes(number, row, columns)]
    crowded = sum(len(box.words) > len(rows_of(box.words)) for box in boxes if len(box.words) > 1)
    if crowded > 0.1 * len(boxes) or len(boxes) < 0.4 * len(rows) * len(columns):
        return None
    top, bottom = min(it.top for it in bands[0]), max(it.bottom for it in bands[-1])
    return PlacedTable(table_of(boxes, len(rows)), left, right, top, bottom, phrases[0].order)


def _columns(bands: list[list[Word]]) -> list[Span]:
    """The fullest rows set the columns. A phrase that would join two of them spans them."""
    columns: list[Span] = []
    for band in sorted(bands, key=lambda band: -len(spans_of(band))):
        within = [phrase for phrase in band if _is_in_one_column(phrase, columns)]
        if len(wider := spans_of(within, columns)) >= len(columns):
            columns = wider
    return columns


def _is_in_one_column(phrase: Word, columns: list[Span]) -> bool:
    """That may be a new one, if the phrase stands clear of the others."""
    if touched := overlapped(phrase.left, phrase.right, columns):
        return len(touched) == 1
    return not overlapped(phrase.left - phrase.size, phrase.right + phrase.size, columns)


def _covered(phrase: Word, columns: list[Span]) -> range:
    """One that lies in a gutter belongs to the nearer column, or heads both if it is centred."""
    if touched := overlapped(phrase.left, phrase.right, columns):
        return touched
    after = touched.start
    if not 0 < after < len(columns):
        return range(at := min(after, len(columns) - 1), at + 1)
    before_gap, after_gap = phrase.left - columns[after - 1][1], columns[after][0] - phrase.right
    return range(after - (before_gap < 2 * after_gap), after + (after_gap <= 2 * before_gap))


def _boxes(row: int, phrases: list[Word], columns: list[Span]) -> list[Box]:
    boxes: list[Box] = []
    for phrase in sorted(phrases, key=attrgetter("left")):
        covered = _covered(phrase, columns)
        if boxes and covered.start < (last := boxes[-1]).column + last.columns:
            last.words.append(phrase)
            boxes[-1] = last._replace(columns=max(last.columns, covered.stop - last.column))
        else:
            boxes.append(Box(row, covered.start, 1, len(covered), [phrase]))
    return boxes


def _ruled_rows(
    bands: list[list[Word]], rulings: list[Ruling], left: float, right: float
) -> list[list[Word]]:
    """Where a ruling parts most rows, the lines between two of them are one row that wraps."""
    top, bottom = bands[0][0].y, bands[-1][-1].y
    level = rulings[bisect_left(rulings, (top,)) : bisect_left(rulings, (bottom,))]
    reach = 0.4 * (right - left)
    ys = [it.position for it in level if min(it.end, right) - max(it.start, left) > reach]
    numbers = [bisect_left(ys, band[0].y) for band in bands]
    if len(counts := Counter(numbers)) < max(3, len(bands) / 2):
        return bands
    rows: dict[int, list[Word]] = {number: [] for number in counts}
    for number, band in zip(numbers, bands, strict=True):
        rows[number] += band
    return list(rows.values())
