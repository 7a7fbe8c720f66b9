from io import BytesIO

import pytest
from warcio import StatusAndHeaders, WARCWriter

from chuisou import Workspace

PROSE = "本厂设备结构紧凑，运行平稳，多年来深受各地用户好评。"
PAGES = {
    "slew.example/product/1": ("011.21.500单排球式回转支承", PROSE),
    "slew.example/about/": (
        "公司简介",
        "我们专做回转支承。回转支承是我们的主业，回转支承远销海外，可配塔吊。",
    ),
    "slew.example/news/1": ("回转支承行业年会召开", "会上讨论了回转支承。回转支承的产量在增长。"),
    "rebar.example/product/1": ("GT-4钢筋调直切断机", f"电机为3千瓦。{PROSE}"),
    "drill.example/product/1": ("SJ-200水井钻机", PROSE),
    "drill.example/product/2": ("防护服", "打磨时请穿好，进给要慢，井下也能用。"),
    "dozer.example/product/1": ("卡特彼勒D5履带推土机", PROSE),
    "dozer.example/product/2": ("恒越T9推土机", PROSE),
    "dozer.example/product/3": (
        "推土机铲刀",
        "适用于各种推土机。推土机离不开它，推土机用户请认准。",
    ),
    "lathe.example/product/1": ("CK6140数控车床", "附送500ml导轨油，配6204-2RS轴承。"),
    "lathe.example/product/2": ("二手CK6150车床", PROSE),
    "lathe.example/product/3": ("CK7520车床", "配6205轴承。"),
    "crane.example/product/1": (
        "QD-10 Overhead Cranes",
        "Built to last, and tested before delivery.",
    ),
    "crane.example/product/2": ("CPD20叉车", PROSE),
    "crane.example/product/3": ("CPD2.5-3.5叉车", PROSE),
}


@pytest.fixture(scope="module")
def shop(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("buyers")
    with (folder / "sites.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for url, (title, text) in PAGES.items():
            page = f"<meta charset=utf-8><title>{title}</title><h1>{title}</h1><p>{text}"
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            body = BytesIO(page.encode())
            writer.write_record(
                writer.create_warc_record(f"http://{url}", "response", body, http_headers=headers)
            )
    with Workspace(folder / "w", create=True) as workspace:
        workspace.add(folder / "sites.warc", threshold=0, dedup=False, **engine)
        yield workspace


def titles(shop, query, **options):
    return [hit.title for hit in shop.search(query, **options).hits]


@pytest.mark.parametrize(
    "query",
    [
        "回转支承生产厂家",
        "谁生产回转支承",
        "哪里有回转支承",
        "请问回转支承多少钱一台？",
        "我想买一个回转支承",
        "slewing bearing suppliers in China",
    ],
)
def test_wrapping_is_set_aside(shop, query):
    assert set(titles(shop, query, exact=True)) == set(titles(shop, "回转支承", exact=True))
    suppliers = shop.suppliers(query)
    assert ([it.site for it in suppliers.suppliers], suppliers.suggestion) == (
        ["slew.example"],
        None,
    )
    assert shop.products(query).total == 1


def test_what_was_understood_and_quotes_that_turn_it_off(shop):
    understood = shop.search("哪里有卖卡特D5推土机的").understood
    assert understood.words == "卡特D5推土机"
    assert [(it.text, it.role, it.meaning) for it in understood.terms] == [
        ("哪里有卖", "wrapping", ""),
        ("卡特", "brand", "卡特彼勒"),
        ("D5", "model", ""),
        ("推土机", "product", "推土机"),
        ("的", "wrapping", ""),
    ]
    assert shop.search('"回转支承生产厂家"').total == 0
    assert shop.search("生产效率").understood.terms == []


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("打井机", "SJ-200水井钻机"),
        ("forklifts", "CPD20叉车"),
        ("行吊", "QD-10 Overhead Cranes"),
        ("caterpillar bulldozer", "卡特彼勒D5履带推土机"),
        ("切断机 3kW", "GT-4钢筋调直切断机"),
        ("切断机 3 KW", "GT-4钢筋调直切断机"),
        ("500毫升", "CK6140数控车床"),
        ("6204.2rs", "CK6140数控车床"),
        ("CPD2.53.5", "CPD2.5-3.5叉车"),
        ("01121500", "011.21.500单排球式回转支承"),
        ("011-21-500", "011.21.500单排球式回转支承"),
    ],
)
def test_any_name_or_spelling_is_a_full_match(shop, query, first):
    results = shop.search(query)
    assert (results.hits[0].title, results.hits[0].match, results.suggestion) == (
        first,
        "full",
        None,
    )


def test_prefixes(shop):
    assert set(titles(shop, "CK61*", exact=True)) == {"CK6140数控车床", "二手CK6150车床"}
    assert set(titles(shop, "620*", exact=True)) == {"CK6140数控车床", "CK7520车床"}


@pytest.mark.parametrize(
    "query", ["车床 NOT 二手", "车床，-二手", "车床、－二手", '车床 NOT "二手"']
)
def test_exclusions(shop, query):
    assert set(titles(shop, query)) == {"CK6140数控车床", "CK7520车床"}


def test_a_products_own_page_leads(shop):
    assert titles(shop, "回转支承")[0] == "011.21.500单排球式回转支承"
    assert titles(shop, "推土机")[-1] == "推土机铲刀"


def test_a_partial_match_shares_a_word_and_names_the_rest(shop):
    assert shop.search("光刻机").total == shop.search("打火石").total == 0
    hit = shop.search("防爆 叉车").hits[0]
    assert (hit.title, hit.match, hit.missing) == ("CPD20叉车", "partial", ["防爆"])


def test_a_passing_mention_by_another_name_is_no_full_match(shop):
    assert "公司简介" in titles(shop, "塔式起重机")
    assert shop.search("塔式起重机").full_matches == 0
    assert shop.search("塔吊").full_matches == 1


def test_a_near_supplier(shop):
    [supplier] = shop.suppliers("钢筋调直机").suppliers
    assert (supplier.site, supplier.match) == ("rebar.example", "near")
    assert shop.suppliers("钢筋调直切断机").suppliers[0].match == "full"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lvdaituituji", "履带推土机"),
        ("hengyue", "恒越"),
        ("shuijingzuanji", "水井钻机"),
        ("danpaiqiushi", "单排球式"),
    ],
)
def test_pinyin_for_any_name(shop, typed, meant):
    assert shop.search(typed).suggestion == meant
