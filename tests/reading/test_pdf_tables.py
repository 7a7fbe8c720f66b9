import random
from itertools import product

import pytest
from made_pdfs import column, lines, stroke, tables, text, thin_rectangle

from chuisou.extract.blocks import Cell, Table

ROWS = [
    ["型号", "功率kW", "电流A", "重量kg"],
    ["Y2-90S", "1.5", "", "22"],
    ["Y2-100L", "", "6.3", "33"],
    ["Y2-112M", "4", "8.1", "45"],
]
CELLS = [Cell(y, x, value) for y, row in enumerate(ROWS) for x, value in enumerate(row)]
WIDTH, HEIGHT = 70, 20


def box(cell):
    left, top = 50 + cell.column * WIDTH, 100 + cell.row * HEIGHT
    return left, top, left + cell.columns * WIDTH, top + cell.rows * HEIGHT


def contents(cells):
    places = ((box(cell), cell.text) for cell in cells)
    return "".join(text(x + 4, (top + foot) / 2 + 4, words) for (x, top, _, foot), words in places)


def borders(cells, draw=stroke, keep=lambda *_: True):
    sides = (
        side
        for x0, y0, x1, y1 in map(box, cells)
        for side in ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))
    )
    return "".join(draw(*side) for side in sides if keep(*side))


def random_cells(chance):
    height, width = chance.randint(2, 8), chance.randint(2, 7)
    free, cells = set(product(range(height), range(width))), []
    for row, at in sorted(free):
        rows, columns = chance.choices([1, 2, 3], [8, 2, 1], k=2) if row else (1, 1)
        if not set(product(range(row, row + rows), range(at, at + columns))) <= free:
            rows = columns = 1
        if (row, at) in free:
            free -= set(product(range(row, row + rows), range(at, at + columns)))
            value = chance.choice(
                [f"{chance.random() * 99:.1f}", "不锈钢", "CK6140", "" if row else "轴"]
            )
            cells.append(Cell(row, at, value, rows, columns))
    return cells


@pytest.mark.parametrize("seed", range(40))
def test_a_ruled_table_keeps_its_spans_and_blanks(seed):
    chance = random.Random(seed)
    cells = random_cells(chance)
    drawn = chance.sample(cells, len(cells))
    page = borders(cells, chance.choice([stroke, thin_rectangle])) + contents(drawn)
    assert tables(page) == [Table.of(cells)]


@pytest.mark.parametrize(
    "keep",
    [
        lambda x0, y0, x1, y1: False,
        lambda x0, y0, x1, y1: y0 == y1,
        lambda x0, y0, x1, y1: y0 == y1 in (100, 120, 180),
        lambda x0, y0, x1, y1: x0 == x1 or y0 in (100, 120, 180),
        lambda x0, y0, x1, y1: y0 == y1 or 50 < x0 < 330,
        lambda x0, y0, x1, y1: y0 == y1 or y0 != 120,
    ],
    ids=["none", "horizontal", "three lines", "vertical", "open sides", "one open row"],
)
@pytest.mark.parametrize("by_columns", [False, True])
def test_missing_rulings_leave_each_value_in_its_column(keep, by_columns):
    drawn = sorted(CELLS, key=lambda cell: cell.column if by_columns else cell.row)
    page = (
        text(50, 90, "三相异步电动机的主要技术参数") + borders(CELLS, keep=keep) + contents(drawn)
    )
    page += text(50, 196, "注：参数如有变更，恕不另行通知。")
    assert lines(page) == [
        "三相异步电动机的主要技术参数",
        Table.of(CELLS).text,
        "注：参数如有变更，恕不另行通知。",
    ]


def test_a_table_is_found_in_a_scaled_form_and_on_a_turned_page():
    table = borders(CELLS) + contents(CELLS)
    assert tables("0.5 0 0 0.5 90 90 cm /X Do", form=table) == [Table.of(CELLS)]
    assert tables(f"0 1 -1 0 842 0 cm\n{table}", rotate=90) == [Table.of(CELLS)]


def test_a_cell_that_wraps_is_one_value():
    page = borders([Cell(y * 2, x, "", 2) for y in range(2) for x in range(2)])
    page += text(54, 124, "名称") + column(124, 116, ["额定功率", "kW"])
    page += column(54, 156, ["螺杆式空气压", "缩机"]) + text(124, 164, "22")
    assert lines(page) == ["名称\t额定功率 kW\n螺杆式空气压缩机\t22"]


def test_tables_side_by_side_stay_apart():
    beside = [cell._replace(column=cell.column + 5) for cell in CELLS]
    assert tables(borders(CELLS + beside) + contents(CELLS + beside)) == [Table.of(CELLS)] * 2


def test_a_chart_is_no_table():
    page = borders([Cell(y, x, "") for y in range(8) for x in range(8)])
    page += text(110, 123, "50Hz") + text(250, 165, "60Hz") + text(390, 163, "1.5kW")
    assert not tables(page)


def test_lists_side_by_side_are_no_table():
    names = ["车床", "立式加工中心", "磨床"], ["纺织", "食品包装机械", "印刷"]
    assert lines(column(50, 50, names[0]) + column(200, 50, names[1])) == [*names[0], *names[1]]
