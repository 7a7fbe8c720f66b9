"""Products, comparisons and downloads over HTTP."""

import csv
import io
import json
import re
import zipfile

import pytest
from catalogue import COMPRESSORS, HOSTILE_VALUE, NORTH
from python_calamine import CalamineWorkbook
from showroom import BEARINGS


def ids_of(shop, *models):
    found = {it["model"]: it["id"] for it in shop.json("/api/products", limit=100)["products"]}
    return ",".join(str(found[model]) for model in models)


def rows_of(answer):
    if answer.text is not None:
        return list(csv.reader(io.StringIO(answer.text.removeprefix("\ufeff"))))
    book = CalamineWorkbook.from_filelike(io.BytesIO(answer.body))
    return book.get_sheet_by_name(book.sheet_names[0], load_merged_cells=False).to_python()


def test_json_is_the_command_lines(shop, chuisou):
    query = "空压机 功率30kW以下"
    options = "--limit", 4, "--page", 2, "--sort", "-重量", "--format", "json", "-w", shop.folder
    served = shop.json("/api/products", q=query, limit=4, page=2, sort="-重量")
    assert served == json.loads(chuisou("products", query, *options).stdout)
    assert (served["total"], len(served["products"])) == (9, 4)
    assert [it["model"] for it in served["products"]][:3] == ["SV-30", "NB-3", "NB-2"]
    assert (served["products"][1]["url"], served["products"][1]["site"]) == (NORTH, "north.example")


@pytest.mark.parametrize("route", ["products", "search", "suppliers"])
def test_an_answer_says_how_its_conditions_were_understood(shop, route):
    found = shop.json(f"/api/{route}", q="空压机 功率≥8kW 压力大于很多")["understood"]["conditions"]
    assert [(it["meaning"], it["problem"]) for it in found] == [
        ("功率 ≥ 8 kW", ""),
        ("", "unclear"),
    ]


@pytest.mark.parametrize("query", ["空压机", "空压机 重量1吨以上", ""])
def test_each_choice_leaves_as_many_as_it_says(shop, query):
    filters = shop.json("/api/products", q=query, filters=1)["filters"]
    assert {"功率", "重量", "冷却方式"} <= {each["name"] for each in filters}
    for choice in (choice for each in filters for choice in each["choices"]):
        narrowed = shop.json("/api/products", q=f"{query} {choice['condition']}", limit=0)
        assert narrowed["total"] == choice["products"], choice


def test_a_comparison_joins_names_and_units(shop):
    found = shop.json("/api/compare", ids=ids_of(shop, "NB-1", "SV-10", "NB-1"))
    assert [it["model"] for it in found["products"]] == ["NB-1", "SV-10"]
    columns = {it["name"]: it for it in found["columns"]}
    assert {name: it["differs"] for name, it in columns.items()} == {
        "功率": True,
        "排气压力": False,
        "重量": False,
        "冷却方式": False,
        "材质": False,
    }
    power = {"text": "10HP", "ranges": [[7.46, 7.46]], "name": "主电机功率", "unit": "hp"}
    assert columns["功率"]["values"][1] == power | {"picture": 0}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_download_has_every_row_unless_a_part_is_asked_for(shop, server, suffix):
    for client, route, query, total in (
        (shop, "products", "空压机", COMPRESSORS),
        (shop, "suppliers", "空压机", 2),
        (server, "search", "title:深沟球轴承", BEARINGS),
    ):
        whole = client.get(f"/api/{route}.{suffix}", q=query)
        assert len(rows_of(whole)) - 1 == int(whole.headers["x-total-count"]) == total
        assert f'filename="{route}.{suffix}"' in whole.headers["content-disposition"]
        part = client.get(f"/api/{route}.{suffix}", q=query, limit=1, page=2)
        assert rows_of(part)[1][:2] == rows_of(whole)[2][:2]
        assert len(rows_of(part)) == 2


def test_a_workbook_is_in_the_visitors_language_and_csv_is_not(shop):
    asked = {"q": "空压机"}
    for route in ("search", "suppliers", "products", "changes", "compare"):
        if route == "compare":
            asked = {"ids": ids_of(shop, "NB-1", "SV-10")}
        english, chinese = (
            rows_of(shop.get(f"/api/{route}.xlsx", lang=it, **asked)) for it in ("en", "zh")
        )
        assert english[0] == rows_of(shop.get(f"/api/{route}.csv", lang="zh", **asked))[0]
        assert len(english) == len(chinese) > 1
        ours = [it for row in chinese for it in row if re.fullmatch(r"[a-z][a-z_ \d]+", str(it))]
        assert ours == [], route


def test_a_comparison_as_a_file_has_numbers_and_no_formula(shop):
    ids = ids_of(shop, "NB-1", "SV-10")
    book = shop.get("/api/compare.xlsx", ids=ids)
    rows = {row[0]: row[1:] for row in rows_of(book)}
    assert (rows["功率 (kW)"], rows["重量 (kg)"]) == (["≠", 4, 7.46], ["", 200, 200])
    assert rows["材质"][2] == HOSTILE_VALUE
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(book.body)).read("xl/worksheets/sheet1.xml")
    assert ["材质", "", "", f"'{HOSTILE_VALUE}"] in rows_of(shop.get("/api/compare.csv", ids=ids))


@pytest.mark.parametrize(
    ("target", "status", "code"),
    [
        ("products?sort=beauty", 400, "bad_sort"),
        ("products.xlsx?sort=-", 400, "bad_sort"),
        ("products?limit=100&page=51", 400, "too_deep"),
        ("products?filters=some", 400, "bad_choice"),
        ("compare", 400, "missing_parameter"),
        ("compare?ids=1,x", 400, "bad_ids"),
        ("compare?ids=-1", 400, "bad_ids"),
        ("compare?ids=" + ",".join("1" * 21), 400, "bad_ids"),
        ("compare?ids=" + "9" * 16, 404, "unknown_product"),
        ("compare.csv?ids=0", 404, "unknown_product"),
    ],
)
def test_the_api_says_what_is_wrong(shop, target, status, code):
    answer = shop.get(f"/api/{target}")
    assert (answer.status, json.loads(answer.text)["error"]) == (status, code)


@pytest.mark.parametrize(
    "query", ["", " ", "(", '"', "=", "≥", "功率=", "0kW", "轴" * 1000], ids=len
)
def test_odd_queries_are_no_errors(shop, server, query):
    for client in (shop, server):
        for path in ("/", "/compare"):
            assert client.get(path, q=query, view="products").status == 200
        for path in ("/api/products", "/api/products.xlsx"):
            assert client.get(path, q=query).status == 200


def test_a_view_outlives_its_products_and_its_order(shop):
    ids = ids_of(shop, "NB-1")
    for path in ("/", "/compare"):
        text = shop.get(path, view="products", ids=f"7,{ids}").text
        assert "1 ticked product is no longer stored" in text
        assert f'name="ids" value="{ids}"' in text
    text = shop.get("/", q="空压机", view="products", by="beauty").text
    assert "Cannot sort by beauty" in text
    assert f"{COMPRESSORS} products" in text


@pytest.mark.parametrize("view", ["pages", "products", "suppliers"])
def test_every_view_says_how_the_query_was_understood(shop, view):
    text = shop.get("/", q="空压机 重量不超过2吨 压力大于很多", view=view).text
    assert ">重量 ≤ 2 t<" in text
    assert "“压力大于很多” was not understood" in text
    assert ("See the products that meet this" in text) == (view != "products")
    assert "没有产品给出可与“电压380V”" in shop.get("/", q="电压380V", view=view, lang="zh").text
