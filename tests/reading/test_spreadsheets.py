from datetime import date, datetime

import pytest
import xlwt
from office_files import with_part, xls, xlsx, xlsx_of

from chuisou.extract import NotReadable, extract
from chuisou.extract.blocks import Location, Paragraph

SHOWN = [
    (6204, "General", "6204"),
    (0.1 + 0.2, "General", "0.3"),
    (6901234567892, "General", "6901234567892"),
    (0.00005, "General", "0.00005"),
    (0.13, "0%", "13%"),
    (12, "0000", "0012"),
    (2.675, "0.00_ ", "2.68"),
    (1234.5, '"¥"#,##0.00;"¥"\\-#,##0.00', "¥1,234.50"),
    (-3, "0.0;[Red]0.0", "-3.0"),
    (-3, "0_);\\(0\\)", "(3)"),
    (0, '_ * #,##0_ ;_ * \\-#,##0_ ;_ * "-"_ ;_ @_ ', "-"),
    (22, '0.0"kW"', "22.0kW"),
    (25, '"Φ"General', "Φ25"),
    (0.02, "+0.00;-0.00;0", "+0.02"),
    (1.25, "# ?/?", "1 1/4"),
    (5, ";;;", "5"),
    (13800138000, "000-0000-0000", "13800138000"),
    (date(2024, 3, 5), 'yyyy"年"m"月"d"日"', "2024-03-05"),
    (datetime(2024, 3, 5, 8, 30), "m/d/yy h:mm", "2024-03-05 08:30"),
    (True, "General", "TRUE"),
]


def read(body, name="a.xlsx"):
    return extract(body, f"file:///{name}")


def refusal(body, name="a.xlsx"):
    with pytest.raises(NotReadable) as caught:
        read(body, name)
    return ": ".join(caught.value.args)


@pytest.mark.parametrize(("value", "code", "text"), SHOWN)
def test_a_value_is_read_as_it_is_shown(value, code, text):
    new = xlsx(
        lambda it: it.add_worksheet().write(2, 1, value, it.add_format({"num_format": code}))
    )
    old = xls(lambda sheet: sheet.write(2, 1, value, xlwt.easyxf(num_format_str=code)))
    assert read(new).text == read(old).text == text


@pytest.mark.parametrize("inline", [False, True])
def test_superscripts_keep_their_meaning(inline):
    def fill(book):
        up, down = (book.add_format({"font_script": each}) for each in (1, 2))
        sheet = book.add_worksheet()
        sheet.write_rich_string(0, 0, "10", up, "6", "次")
        sheet.write_rich_string(0, 1, "Φ25", up, "+0.02", down, "0")
        sheet.write_rich_string(0, 2, "Q", down, "max")

    assert read(xlsx(fill, constant_memory=inline)).text == "10^6次\tΦ25(+0.02/0)\tQmax"


def test_superscripts_of_an_old_workbook():
    runs = ["m", ("3", xlwt.easyfont("escapement superscript")), ("/h", xlwt.Font())]
    assert read(xls(lambda sheet: sheet.write_rich_text(0, 0, runs))).text == "m³/h"


def test_sheets_are_named_and_the_title_is_a_heading_or_the_file_name():
    rows = [["型号", "功率", "电流"], ["Y90", None, 22]]
    document = read(xlsx_of(电机=[["电机报价单"], [], *rows], 空=[], 备件=rows))
    assert document.title == "电机报价单"
    assert [it.sheet for it in document.blocks if isinstance(it, Location)] == ["电机", "备件"]
    assert document.blocks[-1].grid()[1] == ["Y90", "", "22"]
    assert read(xlsx_of(电机=rows), "%E7%94%B5%E6%9C%BA.xlsx").title == "电机"


def test_header_rows_formulas_and_text_outside_cells():
    def fill(book):
        listed, printed = book.add_worksheet(), book.add_worksheet()
        listed.add_table("A2:A3", {"columns": [{"header": "型号"}], "data": [["Y90"]]})
        printed.write("A1", "单价")
        printed.write_formula("A2", "=[1]成本!A1*2", None, 84)
        printed.repeat_rows(0)
        printed.insert_textbox("C3", "含税含运费")
        printed.write_comment("A1", "十台起订")
        printed.set_footer("&L&12甲厂&R&P")

    _, listed, _, printed, *notes = read(xlsx(fill)).blocks
    assert [cell.is_header for cell in listed.cells + printed.cells] == [True, False] * 2
    assert printed.text == "单价\n84"
    assert set(notes) == set(map(Paragraph, ["含税含运费", "十台起订", "甲厂"]))


def test_a_value_hidden_under_a_merged_cell_stays_hidden():
    merge = b'</sheetData><mergeCells><mergeCell ref="A1:XFD2"/></mergeCells>'
    body = xlsx_of(甲=[["轴承", "旧"], ["旧", "旧"], ["6204", "20"]])
    body = with_part(
        body, "xl/worksheets/sheet1.xml", lambda it: it.replace(b"</sheetData>", merge)
    )
    assert read(body).text == "轴承\n6204\t20"


@pytest.mark.parametrize("corner", ["XFD1048576", "XFD1300"])
def test_a_stray_cell_far_away_is_refused(corner):
    def fill(book):
        sheet = book.add_worksheet("报价")
        sheet.write("A1", "轴承")
        sheet.write(corner, "x")

    assert refusal(xlsx(fill)).startswith("too large: the sheet 报价 spreads over")


def test_formatting_far_away_is_no_obstacle():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write("A1", "轴承")
        sheet.write_blank("XFD1048576", None, book.add_format({"border": 1}))

    assert read(xlsx(fill)).text == "轴承"


def test_bad_workbooks_are_named_with_the_cause():
    new, old = xlsx_of(甲=[["轴承"]]), xls(lambda sheet: sheet.write(0, 0, "轴承"))
    bomb = with_part(new, "xl/sharedStrings.xml", lambda it: it + b" " * (200 << 20))
    # The record that follows the first one becomes FILEPASS.
    locked = old.replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00")
    assert "zip bomb" in refusal(bomb)
    assert refusal(locked, "a.xls").startswith("password-protected")
    package = old[:8] + "EncryptedPackage\0".encode("utf-16-le")
    assert refusal(package).startswith("password-protected")
    assert refusal(package, "a.docx").startswith("password-protected")
    assert refusal(new[:-200]).startswith("broken archive")
    assert refusal(old[:700], "a.xls").startswith("unreadable file: it is damaged")
    assert refusal(b"").startswith("empty file")
    assert "save it again" in refusal(b'<?xml version="1.0"?><Workbook/>', "a.xls")


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("name", ["a.csv", "a.xls"])
def test_delimited_text_however_it_was_saved(separator, encoding, name):
    text = '轴承报价单\r\n型号/编号/说明/单价\r\n6204/="0012"/"内径,外径;\n宽度"/5\r\n6205///7'
    document = read(text.replace("/", separator).encode(encoding), name)
    assert document.title == "轴承报价单"
    assert document.blocks[0].grid()[2:] == [
        ["6204", "0012", "内径,外径; 宽度", "5"],
        ["6205", "", "", "7"],
    ]


def test_blank_cells_between_tabs_and_a_stated_separator():
    assert read(b"a\tb\tc\n\t\t3\n", "a.tsv").text == "a\tb\tc\n\t\t3"
    assert read(b"sep=;\r\na,b;c\r\n", "a.csv").text == "a,b\tc"


def test_an_open_quotation_mark_is_named():
    assert "line 2 has a quotation mark" in refusal(b'a,b\n1,"2\n3,4\n', "a.csv")
