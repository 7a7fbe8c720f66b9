"""Ruled tables: the grids whose text shows that they are tables, and not charts or frames."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from chuisou.extract.geometry.cells import Box, is_value, table_of
from chuisou.extract.geometry.grids import Grid, grids_of
from chuisou.extract.geometry.lines import line_of, phrases_in, rows_of
from chuisou.extract.geometry.rulings import Ruling, Rulings
from chuisou.extract.geometry.words import PlacedTable, Word

_MOST_PLACES = 40_000
_MOST_LINES_IN_A_CELL = 20
_WIDEST_TALL_CELL, _FAR_APART = 25, 4  # In ems.
# A chart has a grid too, but its labels are few and lie across the lines.
_LEAST_FILLED_IN_A_HEADER = 0.6
_MOST_STRUCK = 0.2
_MOST_CROWDED = 0.3


def ruled_tables(words: list[Word], rulings: Rulings) -> tuple[list[PlacedTable], list[Word]]:
    """The tables, and the words that are in none."""
    if not (grids := grids_of(rulings)):
        return [], words
    words = sorted(words, key=attrgetter("y"))
    ys = [word.y for word in words]
    tables, taken = [], set[int]()
    for grid in sorted(grids, key=attrgetter("area")):  # An inner one before its frame.
        level = words[bisect_right(ys, grid.ys[0]) : bisect_left(ys, grid.ys[-1])]
        inside = [it for it in level if grid.xs[0] < it.x < grid.xs[-1] and it.order not in taken]
        if len(inside) < 2 or grid.width < 2 or grid.width * grid.height > _MOST_PLACES:
            continue
        boxes = _filled(grid, inside)
        if implied := [ruling for box in boxes for ruling in _implied_rulings(grid, box)]:
            grid = Grid(Rulings(grid.rulings.horizontal + implied, grid.rulings.vertical))
            boxes = _filled(grid, inside)
        boxes = [part for box in boxes for part in _split(grid, box) if not _is_page_body(part)]
        if _is_table(grid, boxes):
            boxes = [box for box in boxes if box.words]
            taken.update(word.order for box in boxes for word in box.words)
            top = min(grid.ys[box.row] for box in boxes)
            bottom = max(grid.ys[box.row + box.rows] for box in boxes)
            table, order = table_of(boxes, grid.height), boxes[0].words[0].order
            tables.append(PlacedTable(table, grid.xs[0], grid.xs[-1], top, bottom, order))
    return tables, [word for word in words if word.order not in taken]


def _filled(grid: Grid, words: list[Word]) -> list[Box]:
    box_at = grid.boxes()
    for word in words:
        box_at[grid.row_at(word.y), grid.column_at(word.x)].words.append(word)
    return [box for place, box in box_at.items() if place == box[:2]]


def _implied_rulings(grid: Grid, box: Box) -> Iterator[Ruling]:
    """Within a merged box: between the values of different rows, and under a group's heading."""
    if len(box.words) < 2 or box.rows == box.columns == 1:
        return
    rows = rows_of(box.words)
    left, right = grid.xs[box.column], grid.xs[box.column + box.columns]
    places = [grid.row_at(row[0].y) for row in rows]
    if len(set(places)) == len(rows) == box.rows and all(is_value(line_of(it).text) for it in rows):
        yield from (Ruling(grid.ys[place], left, right) for place in places[1:])
    elif 1 < len(rows) <= 4:
        for above, below in pairwise(rows):
            if 2 * len(phrases_in(above)) <= len(phrases_in(below)) and _keeps_to_columns(
                grid, [below]
            ):
                yield Ruling((above[0].bottom + below[0].top) / 2, left, right)


def _keeps_to_columns(grid: Grid, rows: list[list[Word]]) -> bool:
    """Whether there are phrases side by side, and each lies in a column of its own."""
    spans = [
        [(grid.column_at(it.left + 1), grid.column_at(it.right - 1)) for it in phrases_in(row)]
        for row in rows
    ]
    is_divided = any(len(set(row)) > 1 for row in spans)
    return is_divided and all(first >= last for row in spans for first, last in row)


def _split(grid: Grid, box: Box) -> list[Box]:
    """A merged box may be several, with the rulings between them left out or too faint to see."""
    if not box.words or box.rows == box.columns == 1:
        return [box]
    rows = rows_of(box.words)
    if box.row == box.column == 0 and grid.row_at(rows[0][0].top) == box.rows - 1 > 0:
        box = box._replace(row=box.rows - 1, rows=1)  # Under a blank corner.
    if box.columns == 1:
        return [box]
    if _keeps_to_columns(grid, rows):
        by_column: defaultdict[int, list[Word]] = defaultdict(list)
        for word in box.words:
            by_column[grid.column_at(word.x)].append(word)
        return [Box(box.row, column, box.rows, 1, words) for column, words in by_column.items()]
    return _centred(grid, box, rows[0]) if len(rows) == 1 else [box]


def _centred(grid: Grid, box: Box, row: list[Word]) -> list[Box]:
    """Phrases that stand far apart each get the columns that they are centred over."""
    xs, end = grid.xs, box.column + box.columns
    groups = [[row[0]]]
    for before, word in pairwise(row):
        if word.left - before.right > _FAR_APART * word.size:
            groups.append([])
        groups[-1].append(word)
    middles = [(group[0].left + group[-1].right) / 2 for group in groups]

    def off_centre(middle: float, first: int, last: int) -> float:
        return abs((xs[first] + xs[last]) / 2 - middle)

    if len(groups) == 1:
        at, slack = grid.column_at(middles[0]), row[0].size / 2
        is_in_one = (
            off_centre(middles[0], at, at + 1) < slack < off_centre(middles[0], box.column, end)
        )
        is_own = is_in_one and at > box.column and is_value(line_of(row).text)
        return [box._replace(column=at, columns=1) if is_own else box]
    edges = [box.column]
    for (group, following), middle in zip(pairwise(groups), middles, strict=False):
        between = [
            at for at in range(edges[-1] + 1, end) if group[-1].right < xs[at] < following[0].left
        ]
        if not between:
            return [box]
        edges.append(min(between, key=lambda at: off_centre(middle, edges[-1], at)))
    spans = zip(pairwise([*edges, end]), groups, strict=True)
    return [Box(box.row, first, box.rows, last - first, words) for (first, last), words in spans]


def _is_page_body(box: Box) -> bool:
    """What a page's frame surrounds has paragraphs and columns of its own."""
    if len(box.words) <= _MOST_LINES_IN_A_CELL:
        return False
    width = max(word.right for word in box.words) - min(word.left for word in box.words)
    is_wide = width > _WIDEST_TALL_CELL * box.words[0].size
    return is_wide and len(rows_of(box.words)) > _MOST_LINES_IN_A_CELL


def _is_table(grid: Grid, boxes: list[Box]) -> bool:
    filled = [box for box in boxes if box.words]
    room, used = Counter(box.row for box in boxes), Counter(box.row for box in filled)
    if not any(
        count >= max(2, _LEAST_FILLED_IN_A_HEADER * room[row]) for row, count in used.items()
    ):
        return False
    if len(used) == 1 and not any(is_value(word.text) for box in filled for word in box.words):
        return False  # Panels side by side.
    struck = sum(any(_is_struck(grid, box, word) for word in box.words) for box in filled)
    crowded = sum(len(row) for box in filled for row in rows_of(box.words) if _is_two_cells(row))
    words = sum(len(box.words) for box in filled)
    return struck <= _MOST_STRUCK * len(filled) and crowded <= _MOST_CROWDED * words


def _is_two_cells(row: list[Word]) -> bool:
    """Many such show that the grid lacks most of its walls, and alignment will do better."""
    return any(
        word.left - before.right > word.size and is_value(word.text)
        for before, word in pairwise(row)
    )


def _is_struck(grid: Grid, box: Box, word: Word) -> bool:
    slack = 0.5 * word.size
    return not (
        grid.xs[box.column] - slack < word.left
        and word.right < grid.xs[box.column + box.columns] + slack
        and grid.ys[box.row] + slack / 2 < word.y < grid.ys[box.row + box.rows] - slack / 2
    )
