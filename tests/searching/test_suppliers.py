"""From a crawl to a supplier list. Every firm, number and address here is invented."""

import csv
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from chuisou import Workspace, cli

FIRM, PHONE, EMAIL = "宁波岚岳轴承有限公司", "0574-86203917", "sales@lanyue-zc.cn"
BEARINGS = "本厂生产深沟球轴承和圆锥滚子轴承，套圈经过淬火和磨削加工，用于电机、减速机和数控机床。"
FACTS = ["company", "province", "phone", "email"]
FILES = {
    "index.html": f'<title>轴承</title><p>{BEARINGS}</p><a href="lx.html">联系我们</a>'
    f"<footer>版权所有 © 2024 {FIRM}</footer>",
    "lx.html": "<title>联系我们</title><p>欢迎您在工作日来电或者来信，我们会尽快答复。</p>"
    f"<p>传真：0574-86203918</p><p>电话：{PHONE}</p><p>邮箱：{EMAIL}</p>"
    "<p>地址：浙江省宁波市镇海区澜桥路18号</p>",
}
RECORDS = {
    "http://www.yanzhou-yy.cn/p/1": {"title": "=1+1 轴承", "text": "轴承座，本店不留电话"},
    "notes": "轴承笔记",
}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, body in FILES.items():
        (folder / name).write_text(f'<meta charset="utf-8">{body}', encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def crawled(engine, indexed, origin, tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("crawled"), create=True) as workspace:
        workspace.crawl([f"{origin}/"], delay=0, **engine)
        assert workspace.page(f"{origin}/lx.html").verdict.status == "off-topic"
        yield indexed(RECORDS, workspace)


def suppliers(workspace, *arguments):
    line = ["suppliers", *arguments, "-w", str(workspace.folder)]
    done = CliRunner().invoke(cli.chuisou, line, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def test_json_gives_each_fact_with_its_page_and_guesses_none(crawled, origin):
    found = json.loads(suppliers(crawled, "轴承", "--format", "json").stdout)
    assert (found["total"], found["siteless_pages"]) == (2, 1)
    contacts = {each["site"]: each["contacts"] for each in found["suppliers"]}
    assert contacts == {
        origin.removeprefix("http://"): {
            "company": {"value": FIRM, "source": f"{origin}/"},
            "province": {"value": "浙江", "source": f"{origin}/lx.html"},
            "phone": {"value": PHONE, "source": f"{origin}/lx.html"},
            "email": {"value": EMAIL, "source": f"{origin}/lx.html"},
            "city": {"value": "宁波", "source": f"{origin}/lx.html"},
        },
        "yanzhou-yy.cn": dict.fromkeys([*FACTS, "city"]),
    }


def test_csv_has_a_row_for_each_site_and_no_formula(crawled, origin):
    data = suppliers(crawled, "轴承", "--format", "csv").stdout_bytes
    assert data.startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(data.decode("utf-8-sig").splitlines())
    maker, shop = sorted(rows, key=lambda row: row["site"])
    assert [maker[name] for name in FACTS] == [FIRM, "浙江", PHONE, EMAIL]
    assert (maker["phone_source"], maker["url_1"]) == (f"{origin}/lx.html", f"{origin}/")
    assert [shop[name] for name in (*FACTS, "phone_source", "url_2")] == [""] * 6
    assert shop["title_1"] == "'=1+1 轴承"


def test_text_is_a_table_and_then_the_sources(crawled, origin):
    done = suppliers(crawled, "轴承", "-轴承座")
    row = done.stdout.splitlines()[1].split()
    assert row == ["1", origin.removeprefix("http://"), "1", FIRM, "浙江宁波", PHONE, EMAIL]
    assert f"province, phone, e-mail from {origin}/lx.html" in done.stdout
    assert f"[轴承]  {origin}/" in done.stdout
    assert "left out: 1." in done.stderr


def test_a_partial_match_makes_no_supplier(crawled):
    done = suppliers(crawled, "轴成")
    assert done.stdout == "No supplier has a full match.\n"
    assert "Did you mean: 轴承" in done.stderr


def test_a_list_cut_short_says_so(crawled):
    assert "1 of 2 suppliers" in suppliers(crawled, "轴承", "--limit", "1").stderr
    assert "of 2 suppliers" not in suppliers(crawled, "轴承").stderr


def test_a_removed_site_leaves_no_row_and_no_details(indexed):
    home = f"{BEARINGS}\n电话：{PHONE}\n版权所有 © 2024 {FIRM}"
    workspace = indexed({"http://lanyue-zc.cn/": home, **RECORDS})
    assert PHONE in suppliers(workspace, "轴承").stdout
    workspace.remove("lanyue-zc.cn")
    shown = suppliers(workspace, "轴承").stdout
    assert [text in shown for text in ("yanzhou", "lanyue", PHONE)] == [True, False, False]


def test_without_snippets_only_what_comes_from_the_texts_is_left_out(crawled):
    whole, quick = (crawled.suppliers("轴承", snippets=each) for each in (True, False))
    assert quick.as_table() == whole.as_table()
    hits = [hit for supplier in whole.suppliers for hit in supplier.hits]
    assert all(hit.snippet_highlights for hit in hits)
    for hit in hits:
        hit.snippet, hit.title_highlights, hit.snippet_highlights = "", [], []
    assert quick == whole
