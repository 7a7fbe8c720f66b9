import csv
import io

import pytest
from office_files import xlsx, xlsx_of

from chuisou.crawler.seed_lists import read_seeds
from chuisou.errors import InputError

ADDRESSES = {
    "www.a.cn": "http://www.a.cn/",
    "WWW.A.COM.CN/cp/": "http://www.a.com.cn/cp/",
    "163.com": "http://163.com/",
    "maker.de": "http://maker.de/",
    "http：//a.cn": "http://a.cn/",
    "ｈｔｔｐｓ：／／ａ．ｃｎ": "https://a.cn/",
    "www。a。cn。": "http://www.a.cn/",
    "http://a.cn/p.html。": "http://a.cn/p.html",
    "http://a.cn/p?id=1（洛阳）": "http://a.cn/p?id=1",
    "http://a.cn/p(洛阳)": "http://a.cn/p",
    "官网：www.a.cn洛阳厂": "http://www.a.cn/",
    "甲厂(www.a.cn/cp)": "http://www.a.cn/cp",
    "http://a.cn/轴承": "http://a.cn/%E8%BD%B4%E6%89%BF",
    "www.轴承.中国": f"http://{'www.轴承.中国'.encode('idna').decode()}/",
    "http://a.cn/?k=a,b\u3000# 乙厂": "http://a.cn/?k=a,b",
    "127.0.0.1:8000/a": "http://127.0.0.1:8000/a",
    "sales@b.cn a.cn": "http://a.cn/",
    "www.a.cn、www.b.cn": "http://www.a.cn/ http://www.b.cn/",
    "http://a.cn/,http://b.cn/": "http://a.cn/ http://b.cn/",
}
OTHERS = [
    *"li.cn@b.com 销售@b.cn sales#b.com 0379-6498.1234 22220.CA 6204.2RS 011.21.500.03".split(),
    *"7.5kw 22.kw Co.Ltd 2024.3.5 quote.zip GB/T276 无 -".split(),
]


@pytest.fixture
def seeds(tmp_path):
    def read(name, content, on_problem=pytest.fail):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_seeds(tmp_path / name, on_problem)

    return read


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("gb18030")


@pytest.mark.parametrize("typed", ADDRESSES)
def test_an_address_however_it_was_typed(seeds, typed):
    expected = ADDRESSES[typed].split()
    rows = [["供应商名录"], ["序号", "公司", "官网"], [1, "洛阳甲轴承厂", typed, *OTHERS]]
    assert seeds("a.csv", as_csv(rows)) == expected
    assert seeds("a.xlsx", xlsx_of(名录=rows)) == expected
    assert seeds("a.txt", f"官网\n{typed}\n") == expected


@pytest.mark.parametrize("rest", ["\t甲厂", "\t3", ",甲厂", " 甲厂", '","甲厂', "，"])
def test_a_second_column_does_not_become_part_of_a_seed(seeds, rest):
    assert seeds("a.txt", f",,\nhttp://a.cn/{rest}\n") == ["http://a.cn/"]


def test_a_line_may_be_one_url_with_spaces(seeds):
    assert seeds("a.txt", "http://a.cn/a b.pdf\n") == ["http://a.cn/a%20b.pdf"]


def test_links_of_every_sheet(seeds):
    def fill(book):
        first, second = book.add_worksheet(), book.add_worksheet()
        first.write_url("A1", "https://a.cn/", string="甲厂")
        first.write_url("A2", "https://a.cn/", string="www.b.cn")
        first.write_url("A3", "mailto:li@d.cn", string="李经理")
        second.write_formula("C5", '=HYPERLINK("https://c.cn/","丙厂")', None, "丙厂")

    assert seeds("a.xlsx", xlsx(fill)) == ["https://a.cn/", "http://www.b.cn/", "https://c.cn/"]


@pytest.mark.parametrize("cell", ["www.b", "www,b,com", "http://[b/", "htp://b.cn", "maker.con"])
def test_a_cell_that_is_meant_as_an_address_is_named(seeds, cell):
    problems = []
    body = xlsx_of(洛阳=[["官网"], [], [cell], ["a.cn"]])
    assert seeds("a.xlsx", body, problems.append) == ["http://a.cn/"]
    (problem,) = problems
    assert f"a.xlsx, 洛阳, row 3: {cell!r}" in problem


def test_an_unreadable_list_is_named(seeds):
    with pytest.raises(InputError, match=r"a\.xlsx: broken archive"):
        seeds("a.xlsx", xlsx_of(甲=[["a.cn"]])[:-100])
    with pytest.raises(InputError, match="holds no URL"):
        seeds("a.csv", "序号,公司\n1,甲厂\n")
