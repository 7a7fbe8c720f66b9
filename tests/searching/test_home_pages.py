"""A firm's name may hold the name of its product."""

import io

from chuisou import Workspace
from chuisou.extract import Response
from chuisou.extract.formats.warc import write_warc

VALUES = "<p>外径：602mm<p>内径：398mm<p>高度：80mm<p>重量：85kg"
PAGES = {
    "/": "<title>恒岳回转支承</title><h1>恒岳回转支承</h1><p>恒岳回转支承，欢迎选购回转支承。",
    "/product/1": f"<title>单排球式_恒岳回转支承有限公司</title><h1>单排球式</h1>{VALUES}",
    "/product/2": "<title>润滑脂_恒岳回转支承有限公司</title><h1>润滑脂</h1>" + VALUES,
}


def test_the_product_finds_its_page_first_and_the_firm_its_home(tmp_path):
    headers = {"content-type": ["text/html; charset=utf-8"]}
    pages = [Response(f"http://a.cn{p}", 1, 200, headers, b.encode()) for p, b in PAGES.items()]
    write_warc(file := io.BytesIO(), [(each, False, False) for each in pages], gzip=False)
    (tmp_path / "a.warc").write_bytes(file.getvalue())
    with Workspace(tmp_path / "w", create=True) as workspace:
        workspace.add(tmp_path / "a.warc", threshold=0, dedup=False)
        assert workspace.search("回转支承").hits[0].url == "http://a.cn/product/1"
        assert workspace.search("恒岳").hits[0].url == "http://a.cn/"
