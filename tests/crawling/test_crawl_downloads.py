"""Links to spreadsheets, documents and zip files, however their servers label them."""

from urllib.parse import quote

import pytest
from office_files import word, xls, xlsx_of, zipped

from chuisou.extract import NotReadable, Response, extract, read_response
from chuisou.extract.blocks import Location
from chuisou.store import Status

TEXT = "本厂生产深沟球轴承和圆锥滚子轴承，套圈经过淬火和磨削加工。"
BODIES = {
    "new.xlsx": xlsx_of(报价=[[TEXT]]),
    "old.xls": xls(lambda sheet: sheet.write(0, 0, TEXT)),
    "new.docx": word(lambda it: it.add_paragraph(TEXT)),
    "plain.csv": TEXT.encode("gbk"),
    "packed.zip": zipped({"a.txt": TEXT.encode("gbk")}),
    "text.xls": TEXT.encode("gbk"),
    "page.xls": f"<meta charset=utf-8><table><tr><td>{TEXT}</table>".encode(),
    "page.doc": f"\ufeff<html><body><p>{TEXT}".encode(),
}


def test_a_crawl_reads_the_files_that_it_finds(site, workspace):
    links = [
        site.serve(f"/{name}", body, Content_Type="application/zip")
        for name, body in BODIES.items()
    ]
    workspace.crawl(site.page("/", *links))
    assert {page.url for page in workspace.pages(Status) if page.text == TEXT} == set(links)


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("label", ["", "application/x-download", "text/html", "application/msword"])
def test_a_download_script_with_any_label(name, label):
    disposition = f"attachment; filename=轴承报价单{name}".encode("gbk").decode("latin-1")
    headers = {"content-type": [label], "content-disposition": [disposition]}
    document = read_response(Response("http://a.cn/down.php?id=3", 0, 200, headers, BODIES[name]))
    assert (document.title, document.text) == (f"轴承报价单{name.partition('.')[0]}", TEXT)


def test_a_name_in_the_query_counts():
    url = f"http://a.cn/download.php?file=up/{quote('报价')}.csv"
    assert extract(BODIES["plain.csv"], url, "application/octet-stream").title == "报价"


def test_a_crawled_zip_is_one_document_that_marks_its_members():
    members = {"报价.xlsx": BODIES["new.xlsx"], "图.jpg": b"\xff", "说明.docx": BODIES["new.docx"]}
    document = extract(zipped(members, "gbk"), "http://a.cn/a.zip")
    blocks = document.blocks
    assert document.warnings == ("图.jpg is left out: not a page",)
    assert blocks[::2] == (Location(sheet="报价", file="报价.xlsx"), Location(file="说明.docx"))
    assert [block.text for block in blocks[1::2]] == [TEXT, TEXT]


def test_a_crawled_zip_with_nothing_to_read_says_why():
    with pytest.raises(NotReadable, match=r"empty file.*b\.xlsx"):
        extract(zipped({"a.jpg": b"\xff", "b.xlsx": b""}), "http://a.cn/a.zip")
