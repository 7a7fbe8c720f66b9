"""Copies stay out of the way of a search, and nothing in them is lost."""

import pytest
from prose import ARTICLE, BLURB

TERMS = "结算方式为款到发货。"
TABLE = "<table><tr><td>型号<td>内径<td>外径<tr><td>QZ6204<td>20mm<td>47mm</table>"


def found(workspace, query, **options):
    return [hit.url for hit in workspace.search(query, exact=True, **options).hits]


def record(url, text=BLURB + TERMS, title="深沟球轴承"):
    return {"url": f"http://{url}", "title": title, "text": text}


@pytest.fixture
def dealers(on_engine):
    verdicts = on_engine.records(
        [
            record("maker.example/1", title="SKF深沟球轴承"),
            record("maker.example/1?print", title="SKF深沟球轴承"),
            record("same.example/1", title="SKF深沟球轴承"),
            record("brand.example/1", title="NSK深沟球轴承"),
            record("recall.example/1", f"{BLURB}{TERMS}已停产召回。", "SKF深沟球轴承"),
            record("terms.example/1", BLURB + "结算方式为货到付款。", "SKF深沟球轴承"),
            record("other.example/1", ARTICLE, "车间杂谈"),
        ]
    )
    assert [it.status for it in verdicts.values()] == ["kept", *["duplicate"] * 5, "kept"]
    return on_engine.workspace


def test_shared_text_gives_one_hit_with_its_copies_counted(dealers):
    for query in ("深沟球轴承", "SKF", "来图来样 试制", "轴承 不相干的词", "title:轴承"):
        hits = [it for it in dealers.search(query).hits if "other" not in it.url]
        assert [(hit.url, hit.copies) for hit in hits] == [("http://maker.example/1", 5)]
    assert dealers.search("深沟球轴承", 0, exact=True).total == 1


def test_words_of_a_copys_own_find_it_alone_or_with_shared_ones(dealers):
    for query, site in {
        "NSK": "brand",
        "NSK 深沟球轴承": "brand",
        "title:NSK 来图来样": "brand",
        "已停产召回": "recall",
        "SKF 召回": "recall",
        "货到付款": "terms",
        '"方式为货到付款"': "terms",
    }.items():
        results = dealers.search(query)
        assert results.full_matches == 1
        hit = results.hits[0]
        assert (hit.url, hit.copies, hit.match) == (f"http://{site}.example/1", 5, "full")
        assert results.total == len(results.hits)
    assert "已停产召回" in dealers.search("召回").hits[0].snippet
    assert found(dealers, "NSK 召回") == found(dealers, "NSK SKF") == []
    assert len(found(dealers, "NSK OR SKF")) == 2
    assert dealers.search("NSK 齿轮箱").hits[0].url == "http://brand.example/1"


def test_excluded_words_go_by_each_pages_own_text(dealers):
    assert found(dealers, "轴承 -SKF") == ["http://brand.example/1"]
    assert found(dealers, "轴承 -款到发货") == ["http://terms.example/1"]
    assert found(dealers, "轴承 -NSK") == ["http://maker.example/1"]
    assert found(dealers, "NSK -来图来样") == []
    assert "recall.example" not in dealers.search("轴承 -召回", count_sites=True).sites


def test_the_sites_of_copies_count(dealers):
    sites = [f"{name}.example" for name in ("maker", "same", "brand", "recall", "terms")]
    assert dealers.search("深沟球轴承", count_sites=True).sites == dict.fromkeys(sites, 1)
    assert [it.site for it in dealers.search("轴承", one_per_site=True, exact=True).hits] == sites
    assert [it.site for it in dealers.suppliers("深沟球轴承").suppliers] == sites
    assert {it.site for it in dealers.suppliers("款到发货").suppliers} == set(sites[:4])
    for site in sites:
        for order in ("relevance", "date", "topic"):
            assert found(dealers, f"轴承 site:{site}", order=order) == [f"http://{site}/1"]
        assert found(dealers, "轴承", site=site) == [f"http://{site}/1"]
    assert found(dealers, "轴承 -site:maker.example") == ["http://same.example/1"]
    assert found(dealers, "SKF site:brand.example") == []


def test_an_index_of_domain_terms_tells_copies_apart_too(added):
    added.settings["domain_only"] = True
    added.records([record("a.example/1"), record("b.example/1", f"{BLURB}{TERMS}另有法兰。")])
    assert found(added.workspace, "轴承") == found(added.workspace, "轴承 -法兰")
    assert [(it.url, it.copies) for it in added.workspace.search("轴承 法兰").hits] == [
        ("http://b.example/1", 1)
    ]


def test_the_very_text_finds_a_copy_though_its_own_words_only_wrap_a_query(added):
    added.records([record("a.example/1"), record("b.example/1", title="厂家供应深沟球轴承")])
    assert found(added.workspace, "厂家供应深沟球轴承") == ["http://b.example/1"]
    assert found(added.workspace, "深沟球轴承生产厂家") == ["http://a.example/1"]


def test_pages_like_a_text_leave_copies_out(dealers):
    assert [it.url for it in dealers.similar(BLURB)] == ["http://maker.example/1"]
    assert {it.url for it in dealers.related("http://maker.example/1")} <= {
        "http://other.example/1"
    }


def test_copies_follow_an_original_that_changes_and_then_goes(on_engine):
    workspace = on_engine.workspace
    on_engine.records([record("a.example/1"), record("b.example/1"), record("c.example/1")])
    verdicts = on_engine.records([record("a.example/1", BLURB + "结算方式为货到付款。")])
    assert verdicts["http://b.example/1"].duplicate_of == "http://a.example/1"
    assert found(workspace, "款到发货") == ["http://b.example/1"]
    assert found(workspace, '"货到付款" site:b.example') == []
    workspace.remove(["http://a.example/1"])
    assert found(workspace, '"货到付款"') == []
    assert [(it.url, it.copies) for it in workspace.search("轴承").hits] == [
        ("http://b.example/1", 1)
    ]
    assert workspace.suppliers("轴承").total == 2


def test_a_run_that_never_finished_leaves_copies_to_be_found(on_engine, monkeypatch):
    on_engine.records([record("a.example/1"), record("b.example/1")])
    monkeypatch.setattr("chuisou.ingest.pipeline.Pipeline.finish", lambda *_: None)
    on_engine.records([record("a.example/1", ARTICLE, "车间杂谈")])
    assert found(on_engine.workspace, "来图来样") == ["http://b.example/1"]
    assert found(on_engine.workspace, "交接班 site:b.example") == []


def product_page(name="深沟球轴承", extra="", title=None):
    return f"<title>{title or name}</title><h1>{name}</h1><p>{BLURB}{TABLE}{extra}"


def test_a_copys_products_are_listed_once_under_each_site(on_engine):
    workspace = on_engine.workspace
    urls = [f"http://{site}.example/{n}" for site in ("maker", "dealer") for n in (1, 2)]
    verdicts = on_engine.served(dict.fromkeys(urls, product_page()))
    assert [it.status for it in verdicts.values()] == ["kept", *["duplicate"] * 3]
    for query in ("", "轴承", "内径20", "QZ6204 外径47"):
        assert [it.url for it in workspace.products(query).products] == urls[::2]
    assert [it.url for it in workspace.products("轴承 site:dealer.example").products] == [urls[2]]
    assert found(workspace, "轴承 内径15以上") == urls[:1]
    assert workspace.search("轴承 内径25以上").total == 0
    assert workspace.suppliers("轴承 内径15以上").total == 2
    workspace.remove([urls[2]])
    assert [it.url for it in workspace.products("内径20").products] == [urls[0], urls[3]]


def test_words_of_a_sites_own_copy_find_the_product_once(added):
    pages = [product_page(), product_page(extra="<p>已停产召回。")]
    verdicts = added.served({f"http://maker.example/{n}": it for n, it in enumerate(pages)})
    assert verdicts["http://maker.example/1"].status == "duplicate"
    for query in ("轴承", "召回 内径20"):
        assert [it.model for it in added.workspace.products(query).products] == ["QZ6204"]


def test_each_seller_of_one_text_on_a_marketplace_is_a_supplier(added):
    firms = [f"{name}机械有限公司" for name in ("杭州岚柯", "无锡砚普", "佛山澜宇", "济宁岚岳")]
    pages = {
        f"http://b2b.example/product/{number}.html": product_page(
            extra=f"<p>{ARTICLE}</main><footer><p>供应商：{firm}</footer>",
            title="深沟球轴承 - 云栈机械网",
        )
        for number, firm in enumerate(firms * 2)
    }
    statuses = [it.status for it in added.served(pages).values()]
    assert statuses == ["kept", *["duplicate"] * 7]
    rows = added.workspace.suppliers("深沟球轴承").suppliers
    assert [it.contacts.company.value for it in rows] == firms
    assert added.workspace.products("内径20").total == 4


def test_the_template_of_a_copys_site_does_not_find_it(added):
    def page(site, name, text):
        return f"<title>{name}</title><h1>{name}</h1><p>{text}<p>{site}常年备有各种规格的现货。"

    topics = ["法兰", "支架", "护罩", "手轮", "底座"]
    pages = {"http://maker.example/1": page("", "车间杂谈", ARTICLE * 2)}
    pages |= {
        f"http://dealer.example/{n}": page("液压泵", it, f"{it}{n}号，" * 30)
        for n, it in enumerate(topics)
    }
    pages["http://dealer.example/copy"] = page("液压泵", "车间杂谈", ARTICLE * 2)
    assert added.served(pages)["http://dealer.example/copy"].status == "duplicate"
    assert found(added.workspace, "液压泵") == ["http://dealer.example/0"]
    assert found(added.workspace, "交接班 site:dealer.example") == ["http://dealer.example/copy"]


@pytest.mark.parametrize("site", ["http://maker.example/", "record-"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "names",
    [
        ("深沟球轴承", "不锈钢深沟球轴承"),
        ("SKF深沟球轴承", "NSK深沟球轴承"),
        ("球阀", "球阀（不锈钢）"),
        ("离心泵", "KQW 离心泵"),
        ("离心泵", "小巧离心泵"),
    ],
)
def test_a_word_more_in_a_products_name_makes_another_product(added, names, step, site):
    records = [
        {"id": f"{site}{number}", "title": name, "text": BLURB}
        for number, name in enumerate(names[::step])
    ]
    assert [it.status for it in added.records(records).values()] == ["kept", "kept"]


def test_headings_tell_products_apart_under_one_title(added):
    names = ["QZW90加强链板型", "QZW90加强型"]
    added.html(*(product_page(name, title="岚岳机械") for name in names))
    assert added.workspace.products("内径20").total == 2


@pytest.mark.parametrize("title", ["【转载】轴承的保养", "轴承的保养（图）", "轴承的保养 - 打印页"])
def test_a_label_beside_a_heading_makes_no_other_page(added, title):
    statuses = added.texts(("轴承的保养", ARTICLE), (title, ARTICLE), site="maker.example")
    assert statuses == ["kept", "duplicate"]


def test_many_copies_of_one_page_are_read_only_where_they_differ(added, monkeypatch):
    from chuisou.store import Pages

    copies = [record(f"d{number}.example/1") for number in range(300)]
    added.records([*copies, record("last.example/1", f"{BLURB}{TERMS}已停产召回。")])
    read, wordings = [], Pages.wordings
    monkeypatch.setattr(Pages, "wordings", lambda it, keys: read.extend(keys) or wordings(it, keys))
    assert added.workspace.suppliers("深沟球轴承", 3).total == 301
    assert found(added.workspace, "轴承 召回") == ["http://last.example/1"]
    assert len(set(read)) == 1
