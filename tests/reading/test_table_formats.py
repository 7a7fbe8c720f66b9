"""The same table is the same grid, whichever format it comes in."""

import random
from html import escape

import pytest
from office_files import word, xls, xlsx

from chuisou.extract import extract
from chuisou.extract.blocks import Cell, Table

TEXTS = ["", "", "型号", "6204-2RS", "22", "0.75", "Φ25×10", "额定功率 kW", "a<b & c", "0012"]


def random_table(seed):
    """Cells that cover a rectangle, each place once."""
    chance = random.Random(seed)
    height, width, taken, cells = chance.randint(1, 7), chance.randint(1, 6), set(), []
    for row in range(height):
        for column in range(width):
            if (row, column) in taken:
                continue
            rows = min(chance.choice([1, 1, 1, 2, 3]), height - row)
            columns = min(chance.choice([1, 1, 1, 2, 3]), width - column)
            while any((row, column + step) in taken for step in range(columns)):
                columns -= 1
            taken |= {(row + y, column + x) for y in range(rows) for x in range(columns)}
            cells.append(Cell(row, column, chance.choice(TEXTS), rows, columns))
    return cells


def last_place(cell):
    return cell.row + cell.rows - 1, cell.column + cell.columns - 1


def as_xlsx(cells):
    def fill(book):
        sheet = book.add_worksheet()
        for cell in cells:
            if last_place(cell) == cell[:2]:
                sheet.write(*cell[:3])
            else:
                sheet.merge_range(*cell[:2], *last_place(cell), cell.text)

    return xlsx(fill)


def as_xls(cells):
    def fill(sheet):
        for cell in cells:
            bottom, right = last_place(cell)
            sheet.write_merge(cell.row, bottom, cell.column, right, cell.text)

    return xls(fill)


def as_docx(cells):
    def fill(document):
        bottom, right = map(max, zip(*map(last_place, cells), strict=True))
        table = document.add_table(bottom + 1, right + 1)
        for cell in cells:
            table.cell(*cell[:2]).merge(table.cell(*last_place(cell))).text = cell.text

    return word(fill)


@pytest.mark.parametrize("write", [as_xlsx, as_xls, as_docx])
def test_a_random_table_with_spans_and_blanks_comes_back(write):
    for seed in range(100):
        expected = Table.of(cells := random_table(seed))
        blocks = extract(write(cells), "http://a.cn/table").blocks
        tables = [block for block in blocks if isinstance(block, Table)]
        assert tables == ([expected] if expected.cells else []), seed


def as_html(cells):
    rows = [
        [cell for cell in cells if cell.row == row]
        for row in range(last_place(max(cells, key=last_place))[0] + 1)
    ]
    tags = (
        "".join(f"<td rowspan={it.rows} colspan={it.columns}>{escape(it.text)}" for it in row)
        for row in rows
    )
    return f"<h1>参数</h1><table><tr>{'<tr>'.join(tags)}</table>".encode()


def test_so_does_one_in_html_unless_it_is_only_a_column_of_text():
    for seed in range(300):
        expected = Table.of(cells := random_table(seed))
        _, *blocks = extract(as_html(cells), "http://a.cn/", "text/html; charset=utf-8").blocks
        if any(cell.column for cell in expected.cells):
            assert blocks == [expected], seed
        else:
            assert [block.text for block in blocks] == [cell.text for cell in expected.cells], seed
