import csv
import io
import json
import random
import re
import zipfile

import pytest
from made_pages import html, write_warc
from office_files import xlsx_of
from python_calamine import CalamineWorkbook

from chuisou import Workspace
from chuisou.errors import InputError
from chuisou.products import records
from chuisou.store import products as stored

PAGES = {
    "https://a.example/screw": (
        "螺杆空压机",
        """型号|功率(kW)|排气压力(MPa)|整机质量(kg)|外形尺寸(mm)
        SA-7|7.5|0.8|300|900×700×950
        SA-22|22|1.0|600|1200×850×1150
        SA-55|55|0.7-1.3|1400|1800×1200×1500""",
    ),
    "https://b.example/piston": (
        "活塞空压机",
        """项目|单位|PB-10|PB-40
        电机功率|HP|10|40
        工作压力|kgf/cm²|8|12.5
        重量|t|0.25|2
        材质||铸铁|不锈钢""",
    ),
    "https://c.example/rig": (
        "ZJ-9钻机",
        "本机需另配空压机。",
        "发动机功率：52kW\n推进马达功率：3kW\n生产能力：20-35t/h\n最小转弯半径：4m",
    ),
    "https://d.example/bearings": (
        "深沟球轴承",
        "型号|d|D|B\n6204|20|47|14\n6205|25|52|15\n6005|25|47|12\n6900|10|25|6",
    ),
    "https://e.example/small": ("3kW静音空压机", "型号：JY-3\n材质：316L"),
    "https://f.example/advice": ("怎样选型", "车间里的空压机功率30kW以下就够用了，不必更大。"),
}


def settings_of(request):
    if request.param == "opensearch":
        return {"engine": "opensearch", "opensearch": request.getfixturevalue("opensearch").url}
    if request.param == "postgresql":
        server = request.getfixturevalue("postgresql")
        return {"store": server.url(server.new_database())}
    return {"engine": request.param}


def filled(folder, pages=PAGES, **settings):
    workspace = Workspace(folder / "chuisou-workspace", create=True)
    workspace.add(write_warc(folder / "sites.warc", pages), threshold=0, **settings)
    return workspace


@pytest.fixture(scope="module", params=["whoosh", "tantivy", "opensearch", "postgresql"])
def workspace(request, tmp_path_factory):
    with filled(tmp_path_factory.mktemp("products"), **settings_of(request)) as opened:
        yield opened


def models(workspace, query, **options):
    return [product.model for product in workspace.products(query, None, **options).products]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("内径25", "6005 6205"),
        ("轴承内径25外径47", "6005"),
        ("内径 = 2.5厘米 外径>47", "6205"),
        ("5-10kW", "PB-10 SA-7"),
        ("空压机5到10千瓦", "PB-10 SA-7"),
        ("功率介于5和10kW之间", "PB-10 SA-7"),
        ("空压机 功率7.5kW", "PB-10 SA-7"),
        ("功率30kW以下", "PB-10 PB-40 SA-22 SA-7"),
        ("功率30以下", "PB-10 PB-40 SA-22 SA-7"),
        ("≥50kW", "SA-55 ZJ-9"),
        ("30kW左右", "PB-40"),
        ("推进马达功率3kW", "ZJ-9"),
        ("重量不超过0.3吨", "PB-10 SA-7"),
        ("自重小于300公斤", "PB-10"),
        ("重量两吨以上", "PB-40"),
        ("压力8公斤", "PB-10 SA-55 SA-7"),
        ("8公斤空压机", "PB-10 SA-55 SA-7"),
        ("产量25t/h", "ZJ-9"),
        ("产量30吨以上", "ZJ-9"),
        ("功率≥20kW且重量≤1吨", "SA-22"),
        ("功率7.5kW 重量1400kg", ""),
        ("功率22或55kW", "SA-22 SA-55"),
        ("高度1米以下", "SA-7"),
        ("1.2米宽", "SA-55"),
        ("外形尺寸1000以下", "SA-7"),
        ("尺寸1200*850*1150", "SA-22"),
        ("最大转弯半径4m", ""),
        ("3kW空压机", "JY-3"),
        ("316L", "JY-3"),
        ("空压机 不锈钢", "PB-40"),
        ("材料=铸铁", "PB-10"),
        ("活塞空压机 -不锈钢", "PB-10"),
        ("功率7.5kW -螺杆", "PB-10"),
        ("功率7.5kW site:a.example", "SA-7"),
        ("sa22 OR PB-40", "PB-40 SA-22"),
        ("主軸馬達功率１００ｋＷ以上", ""),
    ],
)
def test_conditions(workspace, query, expected):
    assert sorted(models(workspace, query)) == expected.split()


def test_a_product_that_is_named_so_comes_before_a_mention(workspace):
    found = workspace.products("空压机 功率50kW以上").products
    assert [(it.model, it.match) for it in found] == [("SA-55", "product"), ("ZJ-9", "page")]


def test_sorting_across_units(workspace):
    assert models(workspace, "空压机", sort="重量")[:5] == "PB-10 SA-7 SA-22 SA-55 PB-40".split()
    assert models(workspace, "空压机", sort="-功率")[:3] == ["SA-55", "ZJ-9", "PB-40"]
    with pytest.raises(InputError, match="Cannot sort by 扬程"):
        workspace.products("空压机", sort="扬程")


def test_how_the_query_was_understood(workspace):
    understood = workspace.products("空压机功率不到30千瓦，扬程50米 重量≥很轻").understood
    assert understood.words == "空压机"
    assert [(it.text, it.meaning, it.problem) for it in understood.conditions] == [
        ("功率不到30千瓦", "功率 < 30 kW", ""),
        ("扬程50米", "扬程 50 m", "unstated"),
        ("重量≥很轻", "", "unclear"),
    ]


def test_search_and_suppliers_take_conditions(workspace):
    found = workspace.search("空压机 功率30kW以下")
    full = {hit.site for hit in found.hits if hit.match == "full"}
    assert full == {"a.example", "b.example", "f.example"}  # The last has the very text.
    assert "c.example" not in {hit.site for hit in found.hits}
    assert [it.site for it in workspace.suppliers("重量1.5吨以上").suppliers] == ["b.example"]
    assert workspace.search("功率7.5kW 重量1吨以上").full_matches == 0


def test_copied_text_still_finds_its_page(workspace):
    chance = random.Random(0)
    for page in workspace.pages():
        pieces = re.findall(r"[\d.]+|[a-zA-Z]+\d?|.", page.text, re.DOTALL)
        for _ in range(12):
            start = chance.randrange(len(pieces))
            if (text := "".join(pieces[start : start + chance.randint(2, 14)]).strip(" -\t\n"))[
                :1
            ].isalnum():
                hits = workspace.search(text, exact=True).hits
                assert page.url in [hit.url for hit in hits], text


def test_comparing(workspace):
    ids = [workspace.products(model).products[0].id for model in ("SA-7", "PB-10")]
    columns = {column.name: column for column in workspace.compare(ids).columns}
    assert [value.number for value in columns["整机质量"].values] == [300, 250]
    with pytest.raises(InputError, match="no product 5"):
        workspace.compare([5])


def test_an_id_never_passes_to_the_product_that_takes_its_place(tmp_path):
    def page(*rows):
        return {"https://a.example/": ("螺杆空压机", "\n".join(["型号|功率(kW)|重量(kg)", *rows]))}

    with filled(tmp_path, page("SA-7|7.5|300", "SA-22|22|600")) as workspace:
        first, second = (each.id for each in workspace.products().products)
        later = page("SA-7|7.5|300", "SA-11|11|400", "SA-22|22|600")
        workspace.add(write_warc(tmp_path / "sites.warc", later))
        assert workspace.products().total == 3
        assert workspace.compare([first]).products[0].model == "SA-7"
        with pytest.raises(InputError, match=f"no product {second}"):
            workspace.compare([second])


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_products_follow_their_pages(tmp_path, store, request):
    settings = {"store": request.getfixturevalue("database")} if store == "postgresql" else {}
    page = tmp_path / "pump.html"
    with Workspace(tmp_path / "w", create=True) as workspace:
        for lift in (30, 45):
            page.write_text(html("水泵", f"型号|扬程(m)|喉深(mm)\nP-1|{lift}|9\nP-2|80|9"), "utf-8")
            workspace.add(page, threshold=0, **settings)
            assert models(workspace, "扬程40米以上") == ["P-1"] * (lift > 40) + ["P-2"]
        assert models(workspace, "开口9") == []
        (tmp_path / "w/attributes.txt").write_text("喉深, 开口\n", "utf-8")
        assert models(workspace, "开口9") == ["P-1", "P-2"]
        workspace.remove(page)
        assert list(workspace.all_products()) == []
        assert workspace.products("喉深≥9").understood.conditions[0].problem == "unstated"


def test_new_rules_call_for_a_reindex(tmp_path, monkeypatch):
    with filled(tmp_path) as workspace:
        before = list(workspace.all_products())
        assert not workspace.needs_reindex()
        monkeypatch.setattr(stored, "RULES_VERSION", records.RULES_VERSION + 1)
        assert workspace.needs_reindex()
        workspace.reindex()
        assert not workspace.needs_reindex()
        assert list(workspace.all_products()) == before


def test_a_word_picks_its_rows_from_a_workbook(tmp_path):
    rows = [["名称", "型号", "单价(元)"], ["轴承", "6204", 8], ["三角带", "B-1500", 12]]
    (tmp_path / "报价.xlsx").write_bytes(xlsx_of(备件=rows))
    with Workspace(tmp_path / "w", create=True) as workspace:
        workspace.add(tmp_path / "报价.xlsx", threshold=0)
        [belt] = workspace.products("三角带 价格20元以下").products
    assert (belt.model, belt.sheet) == ("B-1500", "备件")


def sheet_rows(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def test_the_command(chuisou, tmp_path):
    filled(tmp_path).close()
    done = chuisou("products", "空压机", "功率20kW以上", "--sort", "-重量")
    assert "Understood as: 空压机; 功率 ≥ 20 kW" in done.stderr
    assert re.findall(r"(?m)^\d  +(\S+)", done.stdout) == ["PB-40", "SA-55", "SA-22", "ZJ-9"]
    assert "“大于30” was not understood" in chuisou("products", "空压机 大于30").stderr
    answer = json.loads(chuisou("products", "生产能力30t/h", "--format", "json").stdout)
    [product] = answer["products"]
    assert (answer["total"], product["site"], product["name"]) == (1, "c.example", "ZJ-9钻机")
    spec = {"name": "生产能力", "text": "20-35t/h", "min": 20, "max": 35, "unit": "t/h"}
    assert spec | {"picture": 0} in product["specs"]
    assert product in chuisou.json_lines("export", "--products")
    table = list(csv.reader(io.StringIO(chuisou("export", "--products", "--format", "csv").stdout)))
    assert len(table) == 12
    assert "Cannot write .xls files" in chuisou("products", "轴承", "-o", "a.xls", status=2).stderr
    assert "≠" in chuisou("products", "SA-7 OR PB-10", "--compare").stdout


def test_workbooks(chuisou, tmp_path):
    hostile = ("=1+1空压机", "型号|功率(kW)|=2+2\nX-1|4|=3+3\nX-2|5|0571-1")
    filled(tmp_path, PAGES | {"https://g.example/": hostile}).close()
    chuisou("products", "空压机 功率8kW以下", "--sort", "功率", "-o", "产品.xlsx")
    header, *rows = sheet_rows(tmp_path / "产品.xlsx")
    assert [row[header.index("功率 (kW)")] for row in rows[:2]] == [4, 5]
    assert rows[0][header.index("2+2")] == "=3+3"
    chuisou("products", "SA-7 OR SA-22", "--compare", "-o", "对比.xlsx")
    assert ["功率 (kW)", "≠", 7.5, 22] in sheet_rows(tmp_path / "对比.xlsx")
    chuisou("search", "空压机", "-o", "hits.xlsx")
    chuisou("suppliers", "空压机", "-o", "suppliers.xlsx")
    chuisou("export", "--products", "-o", "all.xlsx")
    for name in ("产品", "hits", "suppliers", "all"):
        with zipfile.ZipFile(tmp_path / f"{name}.xlsx") as book:
            sheet = book.read("xl/worksheets/sheet1.xml").decode()
        assert 'state="frozen"' in sheet
        assert "<hyperlink " in sheet
        assert "<f>" not in sheet


@pytest.mark.parametrize(
    "rows",
    [
        "V-22<r3>|22<r3>|0.7|3.8\n0.8|3.6\n1.0|3.2",
        "V-22|22|0.7|3.8\n||0.8|3.6\n||1.0|3.2",
        "V-22|22|0.7|3.8\nV-22|22|0.8|3.6\nV-22|22|1.0|3.2",
        "V-22|22|0.7/0.8/1.0|3.8/3.6/3.2",
    ],
    ids=["merged", "blank", "repeated", "slashes"],
)
def test_conditions_hold_in_one_row_of_a_model(tmp_path, rows):
    table = f"型号|功率(kW)|排气压力(MPa)|排气量(m3/min)\n{rows}\nV-37|37|1.0|5.6"
    with filled(tmp_path, {"https://a.example/": ("螺杆空压机", table)}) as opened:
        assert models(opened, "压力1MPa 排气量3.5m3/min以上") == ["V-37"]
        assert models(opened, "压力0.8MPa 排气量3.5m3/min以上 功率22kW") == ["V-22"]
        assert models(opened, "压力1MPa 排气量3m3/min以上") == ["V-22", "V-37"]
