"""Tables with no vertical rulings, found from text that lines up."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from chuisou.extract.geometry.cells import Box, is_value, table_of
from chuisou.extract.geometry.lattice import ruled_tables
from chuisou.extract.geometry.lines import rows_of
from chuisou.extract.geometry.projection import Span, overlapped, spans_of
from chuisou.extract.geometry.rulings import SHORTEST, Ruling, Rulings
from chuisou.extract.geometry.words import PlacedTable, Word

_FEWEST_FLOORS = 3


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
    if _has_merged_rows(bands, rulings, columns) and (table := _with_walls(phrases, rulings)):
        return table
    rows = _ruled_rows(bands, rulings, left, right)
    boxes, height = list[Box](), 0
    for row in rows:
        boxes += _in_tiers(_boxes(height, row, columns), columns)
        height = boxes[-1].row + boxes[-1].rows
    crowded = sum(len(box.words) > len(rows_of(box.words)) for box in boxes if len(box.words) > 1)
    if crowded > 0.1 * len(boxes) or len(boxes) < 0.4 * len(rows) * len(columns):
        return _with_walls(phrases, rulings)
    top, bottom = min(it.top for it in bands[0]), max(it.bottom for it in bands[-1])
    return PlacedTable(table_of(boxes, height), left, right, top, bottom, phrases[0].order)


def _has_merged_rows(bands: list[list[Word]], rulings: list[Ruling], columns: list[Span]) -> bool:
    """Whether most rows are ruled off, and some ruling passes over whole columns."""
    tracks: defaultdict[float, set[int]] = defaultdict(set)
    for y, start, end in _between(rulings, bands[0][0].y, bands[-1][-1].y):
        tracks[y].update(overlapped(start, end, columns))
    counts = [len(covered) for covered in tracks.values() if covered]
    return 2 * len(counts) >= len(bands) and min(counts) < max(counts) == len(columns)


def _between(rulings: list[Ruling], top: float, bottom: float) -> list[Ruling]:
    return rulings[bisect_left(rulings, (top,)) : bisect_left(rulings, (bottom,))]


def heads_columns(band: list[Word], below: list[Word], rulings: list[Ruling]) -> bool:
    """Whether a short ruling under it shows that it is over some of a table's columns only."""
    phrase, left = band[0], min(it.left for it in below)
    return below[0].top - phrase.bottom < phrase.size and any(
        left < start <= phrase.left and phrase.right <= end
        for _, start, end in _between(rulings, phrase.y, max(it.y for it in below))
    )


def _with_walls(phrases: list[Word], rulings: list[Ruling]) -> PlacedTable | None:
    """Cells that span rows upset the bands. With a wall in each gutter, the rulings make a grid."""
    columns = _columns(rows_of(phrases))
    left, right = min(it.left for it in phrases) - 1, max(it.right for it in phrases) + 1
    top, bottom = min(it.top for it in phrases) - 1, max(it.bottom for it in phrases) + 1
    level = _between(rulings, top + SHORTEST, bottom - SHORTEST)
    floors = [Ruling(y, max(a, left), min(b, right)) for y, a, b in level if a < right and left < b]
    if len(columns) < 2 or len(ys := sorted({it.position for it in floors})) < _FEWEST_FLOORS:
        return None
    gutters = [(before[1] + after[0]) / 2 for before, after in pairwise(columns)]
    crossed = {
        (bisect_left(ys, phrase.y), at)
        for phrase in phrases
        for at in range(bisect_left(gutters, phrase.left), bisect_left(gutters, phrase.right))
    }
    walls = [Ruling(x, top, bottom) for x in (left, right)] + [
        Ruling(x, start, end)
        for row, (start, end) in enumerate(pairwise([top, *ys, bottom]))
        for at, x in enumerate(gutters)
        if (row, at) not in crossed
    ]
    floors += (Ruling(y, left, right) for y in (top, bottom))
    tables, rest = ruled_tables(phrases, Rulings.of(floors, walls))
    is_whole = len(tables) == 1 and not rest
    # With rulings missing, several rows run together in each cell.
    return tables[0] if is_whole and len(tables[0].table.cells) > 0.7 * len(phrases) else None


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


def _in_tiers(row: list[Box], columns: list[Span]) -> list[Box]:
    """Where a heading stands over the labels of several columns, the row is two."""
    lines = [rows_of(box.words) if box.columns > 1 else [] for box in row]
    is_group = [len(it) > 1 and len(it[0]) < len(it[-1]) for it in lines]
    if not any(is_group):
        return row
    tiers = []
    for box, own, has_tiers in zip(row, lines, is_group, strict=True):
        if has_tiers:
            tiers.append(box._replace(words=[word for line in own[:-1] for word in line]))
            tiers += _boxes(box.row + 1, own[-1], columns)
        else:
            tiers.append(box._replace(rows=2))
    return tiers


def _ruled_rows(
    bands: list[list[Word]], rulings: list[Ruling], left: float, right: float
) -> list[list[Word]]:
    """Where a ruling parts most rows, the lines between two of them are one row that wraps."""
    top, bottom = bands[0][0].y, bands[-1][-1].y
    level = _between(rulings, top, bottom)
    reach = 0.4 * (right - left)
    ys = [it.position for it in level if min(it.end, right) - max(it.start, left) > reach]
    numbers = [bisect_left(ys, band[0].y) for band in bands]
    if len(counts := Counter(numbers)) < max(3, len(bands) / 2):
        return bands
    rows: dict[int, list[Word]] = {number: [] for number in counts}
    for number, band in zip(numbers, bands, strict=True):
        rows[number] += band
    return list(rows.values())
