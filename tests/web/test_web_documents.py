"""Tables on the stored page, and the page or sheet of a hit."""

import json

import pytest
from made_pdfs import pdf, text
from office_files import xlsx_of
from playwright.sync_api import expect
from showroom import serving

PAGE = """<meta charset=utf-8><h1>数控车床</h1><table><tr><th>型号<th>功率<th>电流
<tr><td rowspan=2>&lt;b&gt;CK6140<td><td>22<tr><td colspan=2>另议</table>"""


@pytest.fixture
def folder(tmp_path, chuisou):
    files = {
        "车床.html": PAGE.encode(),
        "样本.pdf": pdf(text(50, 50, "深沟球轴承"), text(50, 50, "齿轮减速机")),
        "报价.xlsx": xlsx_of(泵类=[["离心泵", 12]], 阀类=[["不锈钢球阀", 30]]),
    }
    for name, body in files.items():
        (tmp_path / name).write_bytes(body)
    chuisou("add", *files, "-w", "w")
    return tmp_path / "w"


def test_a_hit_names_its_page_or_sheet(folder, chuisou):
    assert "样本.pdf  page 2" in chuisou("search", "减速机", "-w", folder).stdout
    found = json.loads(chuisou("search", "球阀", "--format", "json", "-w", folder).stdout)
    assert found["hits"][0]["sheet"] == "阀类"
    with serving(folder) as server:
        assert "第 2 页" in server.get("/", q="减速机", lang="zh").text


def test_the_stored_page_draws_each_value_under_its_heading(folder, tmp_path, visit):
    with serving(folder) as server:
        tab = visit(f"{server.url}/?q=CK6140")
        tab.get_by_role("link", name="Stored text").first.click()
        expect(tab.locator("table.grid td").first).to_have_text("<b>CK6140")
        lefts = [
            tab.locator("table.grid").get_by_text(it, exact=True).bounding_box()["x"]
            for it in ("电流", "22", "功率", "另议")
        ]
        assert lefts[0] == lefts[1] > lefts[2] == lefts[3]
        tab.close()
