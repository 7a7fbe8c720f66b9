"""Firms in a workspace: `suppliers`, and places in queries. Every firm here is invented."""

import csv
import json
import sqlite3
import tarfile
from contextlib import closing
from io import BytesIO
from itertools import combinations
from pathlib import Path

import pytest
from click.testing import CliRunner
from made_sites import site
from selectolax.lexbor import LexborHTMLParser
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter
from web.showroom import serving

from chuisou import Workspace, cli
from chuisou.errors import InputError
from chuisou.ingest import firms as deriving

KUNSHAN, XUZHOU, HENAN = "岚岳起重设备有限公司", "徐州砚彭机械有限公司", "长垣栖卫起重机有限公司"
SELLERS = ["无锡澜惠机械有限公司", "济宁砚泰机械有限公司", XUZHOU]


def winch(model, power, words=""):
    specs = f"<p>电机功率：{power}kW<p>额定拉力：{power * 4}kN<p>容绳量：{power * 20}m"
    return (
        f"<h1>{model}型卷扬机</h1><p>{model}卷扬机由电机、减速机、卷筒和制动器组成。{words}{specs}"
    )


def maker(name, pages, footer=""):
    made = site(footer=f"<p>© {name} {footer}", pages=pages)
    return {path: body for path, body in made.items() if path in pages}


def offer(seller, model, power):
    return (
        f"<meta charset=utf-8><title>{model}型卷扬机 - 岚海机械网</title>"
        f"<div><p>供应商：{seller}</div><main>{winch(model, power)}</main>"
        "<footer>客服热线：400-739-2816<p>© 岚海机械网</footer>"
    )


def contact(phone="0512-57829134"):
    about = "<p>本公司已通过ISO9001质量管理体系认证。"
    return f"{about}<h2>联系方式</h2><p>电话：{phone}<p>地址：江苏省昆山市砚浦路9号"


WEB = {
    "lanyue.example": maker(
        KUNSHAN,
        {"product/1": winch("JM5", 11), "product/2": winch("JK8", 45), "contact": contact()},
    ),
    "lanyue-winch.example": maker(KUNSHAN, {"product/1": winch("JT12", 22, "用于矿山提升。")}),
    "yanpeng.example": maker(XUZHOU, {"product/1": winch("YP3", 7)}, "电话：0516-83729146"),
    "qiwei.example": maker(
        HENAN,
        {
            "product/1": winch("QW6", 15, "产品销往江苏、浙江，厂家直销。"),
            "product/2": winch("QW9", 30, "江苏卷扬机用户的首选，可配山东临工装载机。"),
        },
    ),
    "market.example": {
        f"product/{number}": offer(seller, f"M{number}0", 3 + number)
        for number, seller in enumerate([*SELLERS, SELLERS[0]])
    },
}


def add(workspace, web, **settings):
    path = workspace.folder.with_suffix(".warc")
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for host, pages in web.items():
            for name, body in pages.items():
                head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
                url, payload = f"http://{host}/{name}", BytesIO(body.encode())
                record = writer.create_warc_record(
                    url, "response", payload, len(body.encode()), http_headers=head
                )
                writer.write_record(record)
    workspace.add(path, **settings)
    return workspace


@pytest.fixture(scope="module", params=["whoosh", "tantivy", "postgresql"])
def shared(request, tmp_path_factory):
    settings = {"engine": request.param}
    if request.param == "postgresql":
        server = request.getfixturevalue("postgresql")
        settings = {"store": server.url(server.new_database())}
    with Workspace(tmp_path_factory.mktemp("firms") / "w", create=True) as workspace:
        yield add(workspace, WEB, **settings)


@pytest.fixture
def own(tmp_path):
    with Workspace(tmp_path / "w", create=True) as workspace:
        yield add(workspace, WEB)


def names(found):
    return sorted(each.contacts.company.value for each in found.suppliers)


def row(workspace, name):
    found = workspace.suppliers("卷扬机").suppliers
    return next(each for each in found if each.contacts.company.value == name)


def urls(results):
    return sorted(
        hit.url.removeprefix("http://").replace(".example/product", "") for hit in results
    )


def test_each_firm_has_one_row(shared):
    found = shared.suppliers("卷扬机")
    assert names(found) == sorted([KUNSHAN, HENAN, *SELLERS])
    assert (found.total, found.places) == (5, {"江苏": 3, "山东": 1, "河南": 1})
    assert sum(each.pages for each in found.suppliers) == shared.search("卷扬机").full_matches


def test_a_row_has_all_that_the_firms_sites_say(shared):
    firm = row(shared, KUNSHAN)
    assert sorted(firm.sites) == ["lanyue-winch.example", "lanyue.example"]
    assert (firm.pages, len(firm.hits), firm.makes) == (3, 3, ["卷扬机"])
    assert (firm.contacts.phone.value, firm.contacts.city.value) == ("0512-57829134", "苏州")
    assert [each.value for each in firm.certificates] == ["ISO 9001"]
    seller = row(shared, XUZHOU)
    assert (seller.site, seller.pages) == ("yanpeng.example", 2)
    assert row(shared, SELLERS[0]).contacts.phone is None


@pytest.mark.parametrize("order", ["relevance", "topic", "date"])
def test_pages_of_suppliers_make_up_the_whole_list(shared, order):
    whole = shared.suppliers("卷扬机", order=order).suppliers
    pages = (shared.suppliers("卷扬机", 1, offset=at, order=order) for at in range(6))
    assert [each for page in pages for each in page.suppliers] == whole
    value = {"relevance": "score", "topic": "cosine", "date": "date"}[order]
    values = [getattr(each.hits[0], value) for each in whole]
    assert values == sorted(values, reverse=True)


@pytest.mark.parametrize(
    ("query", "firms"),
    [
        ("江苏 卷扬机", [KUNSHAN, XUZHOU, SELLERS[0]]),
        ("江苏卷扬机厂家", [KUNSHAN, XUZHOU, SELLERS[0]]),
        ("卷揚機 江蘇省 供应商", [KUNSHAN, XUZHOU, SELLERS[0]]),
        ("江苏 苏州 卷扬机", [KUNSHAN]),
        ("昆山", [KUNSHAN]),
        ("无锡 OR 河南 卷扬机", [HENAN, SELLERS[0]]),
        ("江苏 -JM5 -JK8 -JT12 -联系方式", [XUZHOU, SELLERS[0]]),
        ("江苏卷扬机 功率40kW以上", [KUNSHAN]),
        ("place:山东济宁", [SELLERS[1]]),
        ("浙江 卷扬机", []),
        ('"江苏" 卷扬机', [HENAN]),
        ("山东临工", [HENAN]),
    ],
)
def test_a_place_is_where_the_firm_is(shared, query, firms):
    found = shared.suppliers(query)
    assert names(found) == sorted(firms)


def test_the_place_is_shown_as_understood(shared):
    for understood in (
        shared.suppliers("昆山卷扬机").understood,
        shared.search("昆山卷扬机").understood,
        shared.products("昆山卷扬机").understood,
    ):
        (place,) = understood.conditions
        assert (understood.words, place.text, place.meaning) == (
            "卷扬机",
            "昆山",
            "所在地 江苏苏州昆山",
        )


def test_products_and_pages_are_filtered_too(shared):
    assert urls(shared.products("江苏 卷扬机 功率10kW以下").products) == [
        "market/0",
        "market/2",
        "market/3",
        "yanpeng/1",
    ]
    assert urls(shared.products("济宁").products) == ["market/1"]
    assert urls(shared.search("徐州 卷扬机").hits) == ["market/2", "yanpeng/1"]


@pytest.mark.parametrize(
    "text", ["江苏卷扬机", "江苏卷扬机用户的首选", "销往江苏", "江苏、浙江", "浙江"]
)
def test_copied_text_still_finds_its_page(shared, text):
    assert any(hit.site == "qiwei.example" for hit in shared.search(text, 20, exact=True).hits)


def test_any_run_of_a_page_finds_it(shared):
    page = shared.page("http://qiwei.example/product/1")
    text = page.text[page.text.index("产品销往") :][:16]
    for start, end in combinations(range(len(text) + 1), 2):
        if any(map(str.isalnum, text[start:end])):
            found = shared.search(text[start:end], 20, exact=True, suggest=False).hits
            assert page.url in [hit.url for hit in found], text[start:end]


def test_each_count_by_place_is_what_choosing_it_gives(shared):
    places = shared.search("卷扬机", count_sites=True).places
    assert places == {"江苏": 7, "河南": 2, "山东": 1}
    cities = shared.search("卷扬机 place:江苏", count_sites=True).places
    assert cities == {"江苏苏州": 3, "江苏徐州": 2, "江苏无锡": 2}
    for place, count in (places | cities).items():
        assert shared.search(f"卷扬机 place:{place}").total == count


def test_the_search_page_narrows_by_place(own):
    def facet(page):
        links = LexborHTMLParser(page).css(".places a")
        return {link.text(): link.attrs["href"].removeprefix(".") for link in links}

    with serving(own.folder) as server:
        pages = server.get("/", q="卷扬机 功率50kW以下").text
        cities = facet(server.get(facet(pages)["江苏 7"]).text)
        assert list(cities) == ["江苏苏州 3", "江苏徐州 2", "江苏无锡 2"]
        last = server.get(cities["江苏苏州 3"] + "&view=suppliers").text
        assert "1 supplier<" in last
        assert "功率 ≤ 50 kW" in last
        assert all(text in last for text in (KUNSHAN, "lanyue-winch.example", "ISO 9001", "苏州"))


def test_an_unknown_place_is_named(shared):
    with pytest.raises(InputError, match="place:火星 names no known"):
        shared.search("卷扬机 place:火星")


def test_a_file_has_no_place_but_its_words(own, tmp_path):
    (tmp_path / "note.txt").write_text("卷扬机和减速机的询价记录：三家在江苏。", "utf-8")
    own.add(tmp_path / "note.txt")
    assert "" in {hit.site for hit in own.search("江苏 卷扬机", 20, exact=True).hits}


def test_new_columns_come_last(shared):
    line = ["suppliers", "昆山", "卷扬机", "-w", str(shared.folder), "--format"]
    done = CliRunner().invoke(cli.chuisou, [*line, "csv"])
    header, cells = csv.reader(done.stdout_bytes.decode("utf-8-sig").splitlines())
    assert header[15:] == ["url_3", "city", "sites", "makes", "certificates", "certificates_source"]
    assert cells[-3:] == ["卷扬机", "ISO 9001", "http://lanyue.example/contact"]
    assert "Understood as: 卷扬机; 所在地 江苏苏州昆山" in done.stderr
    (record,) = json.loads(CliRunner().invoke(cli.chuisou, [*line, "json"]).stdout)["suppliers"]
    assert list(record)[:6] == ["site", "pages", "contacts", "hits", "sites", "makes"]
    assert "makes 卷扬机" in CliRunner().invoke(cli.chuisou, [*line, "text"]).stdout


def test_only_a_site_that_changed_is_read_again(own, monkeypatch):
    read, read_site = [], deriving.read_site
    monkeypatch.setattr(deriving, "read_site", lambda *it: read.append(it[1]) or read_site(*it))
    add(own, {"lanyue.example": maker(KUNSHAN, {"contact": contact("0512-57829135")})})
    assert row(own, KUNSHAN).contacts.phone.value == "0512-57829135"
    assert read == ["lanyue.example"]


def test_a_copy_belongs_to_its_own_site_or_seller(own):
    text = winch(
        "ZC4",
        18,
        "卷筒采用铸钢制造，排绳整齐，制动可靠，适用于码头、桥梁和水利工程的起吊作业。" * 2,
    )
    first, dealer, seller = "泰安岚岱机械有限公司", "西安澜秦机电有限公司", "南宁砚邕机电有限公司"
    shop = offer(SELLERS[0], "ZC4", 18).replace(winch("ZC4", 18), text)
    web = {
        "landai.example": maker(first, {"product/1": text}),
        "lanqin.example": maker(dealer, {"product/1": text}),
        "market.example": {"product/8": shop, "product/9": shop.replace(SELLERS[0], seller)},
    }
    add(own, web)
    assert own.page("http://lanqin.example/product/1").verdict.status == "duplicate"
    found = own.suppliers("ZC4")
    assert names(found) == sorted([first, dealer, seller, SELLERS[0]])
    assert all(each.hits for each in found.suppliers)
    assert names(own.suppliers("陕西 ZC4")) == [dealer]
    assert urls(own.search("西安 ZC4").hits) == ["lanqin/1"]
    assert urls(own.products("南宁 ZC4").products) == ["market/9"]
    assert row(own, dealer).makes == ["卷扬机"]


def test_a_detail_that_is_only_a_link_is_kept_up_to_date(own):
    for address in ("old@lanyue.cn", "new@lanyue.cn"):
        page = f'{contact()}<p><a href="mailto:{address}">写信</a>'
        add(own, {"lanyue.example": maker(KUNSHAN, {"contact": page})})
        assert row(own, KUNSHAN).contacts.email.value == address


def test_removing_a_site_takes_its_details_from_the_firm_and_the_file(own):
    own.remove("lanyue.example")
    firm = row(own, KUNSHAN)
    assert (firm.sites, firm.contacts.phone, firm.certificates) == (
        ["lanyue-winch.example"],
        None,
        [],
    )
    own.close()
    assert b"57829134" not in (own.folder / "store.sqlite").read_bytes()


def test_firms_that_were_never_derived_are_when_asked_for(own):
    with closing(sqlite3.connect(own.folder / "store.sqlite")) as store, store:
        for table in ("firms", "profiles", "seller_pages", "metadata WHERE name = 'firms'"):
            store.execute(f"DELETE FROM {table}")
    assert names(own.suppliers("无锡 卷扬机")) == [SELLERS[0]]


def test_a_workspace_of_the_first_release_has_its_firms(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "workspace/releases/format-3.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with Workspace(tmp_path) as workspace:
        firm = workspace.suppliers("深沟球轴承").suppliers[0]
        assert all(firm.details.values())
        there = workspace.suppliers(f"{firm.contacts.province.value} 深沟球轴承")
        assert [each.site for each in there.suppliers] == [firm.site]
        assert there.understood.conditions


def test_a_new_site_has_its_details_while_the_run_goes_on(own, monkeypatch):
    monkeypatch.setattr("chuisou.ingest.pipeline.update_firms", lambda _: None)
    monkeypatch.setattr("chuisou.workspace.writing.update_firms", lambda _: None)
    name = "泰安岚岱机械有限公司"
    add(own, {"landai.example": maker(name, {"product/1": winch("LD7", 9)}, "电话：0538-8273946")})
    assert row(own, name).contacts.phone.value == "0538-8273946"
