"""Sellers, one firm's several sites, places and certificates. Every firm here is invented."""

import random

import pytest
from made_sites import facts, firms_of, profiled, site

from chuisou.contacts.certificates import certificates_in
from chuisou.contacts.firms import find_firms
from chuisou.contacts.names import Name
from chuisou.contacts.places import _gazetteer, place_at, place_of_address, place_of_name
from chuisou.contacts.records import Place

FIRM = "宁波岚岳机械有限公司"
SELLERS = ["杭州澜柯轴承有限公司", "无锡砚舟液压有限公司", "佛山栖桐模具有限公司", "济宁砚泰机械厂"]
SPECS = "<p>功率：5kW<p>重量：90kg<p>长度：800mm<p>电压：380V"
PORTAL = "<p>客服热线：400-739-2816<p>© 2024 岚海机械网 京ICP备05028391号"


def offers(seller_block, title="{goods} - 岚海机械网", footer=PORTAL, sellers=SELLERS):
    pages = {}
    for number, seller in enumerate(sellers * 2):
        words = {"firm": seller, "goods": f"JK{number}型卷扬机", "n": sellers.index(seller)}
        pages[f"product/{number}.html"] = (
            f"<meta charset=utf-8><title>{title}</title><p>首页 > 产品 > {{goods}}</p>"
            f"<div>{seller_block}</div><p>浏览本店其他产品</p><main><h1>{{goods}}</h1>{SPECS}</main>"
            f"<footer>{footer}</footer>"
        ).format(**words)
    return pages


def sellers_of(pages):
    profiles, sellers = profiled("b2b.example", pages)
    names = {each.seller: each.names[0].value for each in profiles if each.seller}
    return [names.get(sellers.get(number)) for number in range(len(pages))]


@pytest.mark.parametrize(
    "pages",
    [
        offers("<p>{firm}"),
        offers("<a href=/shop/{n}>{firm}</a>"),
        offers("<p>供应商：{firm}<p>品牌：砚山", title="{goods}", footer=""),
        offers("<table><tr><td>公司名称<td>{firm}</table>"),
        offers("", title="{goods}_{firm}_岚海机械网"),
        offers("<p>{firm}", title="{goods}", footer="© 北京岚海信息技术有限公司"),
        offers("<p>{firm}<p>电话：0571-8620391{n}", title="{goods}", footer="© 岚海实业有限公司"),
        offers("<p>北京岚海会展有限公司</p><p>欢迎光临</p><p>{firm}"),
        offers(
            "<p>供应商：{firm}</div><div><p>推荐企业<p>上海栖澜泵业有限公司<p>温州砚{n}阀门有限公司"
        ),
    ],
)
def test_a_marketplaces_page_belongs_to_the_seller_that_it_names(pages):
    assert sellers_of(pages) == SELLERS * 2


def test_a_seller_with_no_legal_form_is_known_by_its_slot():
    sellers = [*SELLERS, "澜宇破碎锤", "砚拉斯·岚普柯"]
    pages = offers("<p>{firm}", sellers=sellers) | {"p/x.html": offers("")["product/0.html"]}
    assert sellers_of(pages) == [*sellers * 2, None]


@pytest.mark.parametrize(
    "pages",
    [
        offers("<p>生产厂家：{firm}", "{goods}", f"© {FIRM}"),
        offers("<p>{firm}", "{goods}", f"© {FIRM}"),
        offers("<p>{firm}", f"{{goods}}_{FIRM}", ""),
        offers("<p>客户：{firm}<p>电话：0571-8620391{n}", "{goods}", f"© {FIRM}"),
        offers("<h3>典型用户</h3><p>{firm}", "{goods}", ""),
        offers("<p>{firm}", "{goods} - 中国卷扬机网", f"© {FIRM}"),
        offers("<p>{firm}", "{goods}", "© 岚岳机械"),
        offers("<p>{firm}", "{goods} - 岚岳机械", "© 北京云栈网络科技有限公司 <p>© 岚岳机械"),
        offers(
            "<p>{firm}", sellers=[f"{city}岚岳机械有限公司" for city in ("宁波", "上海", "成都")]
        ),
    ],
)
def test_a_maker_that_names_customers_or_brands_is_no_marketplace(pages):
    assert set(sellers_of(pages)) == {None}


def test_a_seller_has_its_own_phone_and_never_the_marketplaces():
    pages = offers("<p>{firm}</div><div><p>主营：起重机械</div><div><p>电话：0571-8620391{n}")
    portal, *sellers = firms_of({"b2b.example": pages})
    assert facts(portal)["phone"] == "400-739-2816"
    found = {facts(it)["company"]: (facts(it)["phone"], it.place.city) for it in sellers}
    cities = ["杭州", "无锡", "佛山", "济宁"]
    assert found == {it: (f"0571-8620391{n}", cities[n]) for n, it in enumerate(SELLERS)}
    silent = firms_of({"b2b.example": offers("<p>{firm}")})[1:]
    assert [firm.contacts.phone for firm in silent] == [None] * 4


def contact(text):
    return {"contact.html": f"<p>{text}"}


def grouped(*sites):
    firms = firms_of({f"s{number}.example": each for number, each in enumerate(sites)})
    return sorted("".join(each[1] for each in firm.sites) for firm in firms)


OWN = site(
    footer=f"© {FIRM} 浙ICP备19046281号-1", pages=contact("电话：0574-86203917 邮箱：a@ly.cn")
)


@pytest.mark.parametrize(
    "other",
    [
        site(footer=f"版权所有 {FIRM}"),
        site(title="寧波嵐嶽機械有限公司"),
        site(footer="浙ICP备19046281号-2"),
        site(pages=contact("Tel: +86 574 8620 3917")),
        site(footer="© Ningbo Lanyue Machinery Co., Ltd. Email: A@ly.cn"),
    ],
)
def test_one_firm_with_two_sites_is_one_firm(other):
    assert grouped(OWN, other) == ["01"]


@pytest.mark.parametrize(
    "other",
    [
        site(footer="© 宁波岚岳机械设备有限公司"),
        site(footer="© 杭州岚岳机械有限公司"),
        site(footer="© 岚岳机械有限公司"),
        site(title="岚岳机械", footer="© 岚岳机械"),
        site(footer="© 宁波岚岳进出口有限公司", pages=contact("电话：0574-86203917")),
        site(footer="© 宁波栖桐模具有限公司 浙ICP备19046281号-3"),
        site(footer="电话：0574-86203917"),
        site(pages=contact("电话：86203917")),
        site(pages=contact(f"合作伙伴：{FIRM} 电话：0574-86203917")),
    ],
)
def test_a_similar_name_or_a_borrowed_detail_joins_nothing(other):
    assert grouped(OWN, other) == ["0", "1"]


def test_a_nameless_site_is_no_bridge_between_two_firms():
    other = site(footer=f"© {SELLERS[0]}", pages=contact("电话：0571-82739164"))
    bridge = site(pages=contact("电话：0574-86203917<p>电话：0571-82739164"))
    assert not any({"0", "1"} <= set(group) for group in grouped(OWN, other, bridge))


def test_a_firms_shop_on_a_marketplace_is_that_firm():
    own = site(footer=f"© {SELLERS[0]} 电话：0571-82739164")
    firms = firms_of({"b2b.example": offers("<p>{firm}"), "lanke.example": own})
    (firm,) = (each for each in firms if len(each.sites) > 1)
    assert firm.sites == ("lanke.example", "b2b.example")
    assert facts(firm)["phone"] == "0571-82739164"


@pytest.mark.parametrize("notices", [[f"© {name}" for name in SELLERS], [""] * 4])
def test_a_footer_that_unrelated_sites_share_belongs_to_none(notices):
    shared = "<p>服务热线：400-739-2816 邮箱：kf@yunzhan.cn"
    shared += " 地址：北京市海淀区云栈路1号 京ICP备05028391号"
    sites = {
        f"s{n}.example": site(footer=notice + shared, pages=contact(f"电话：0571-8620391{n}"))
        for n, notice in enumerate(notices)
    }
    found = list(map(facts, firms_of(sites)))
    assert [each["phone"] for each in found] == [f"0571-8620391{n}" for n in range(4)]
    assert not any("email" in each or each.get("province") == "北京" for each in found)


def test_the_order_of_sites_changes_nothing():
    sites = [OWN, site(footer="浙ICP备19046281号-2"), offers("<p>{firm}"), site(title=SELLERS[1])]
    profiles = [it for n, each in enumerate(sites) for it in profiled(f"s{n}", each).profiles]
    expected = find_firms(profiles)
    for seed in range(5):
        assert find_firms(random.Random(seed).sample(profiles, len(profiles))) == expected


@pytest.mark.parametrize(
    ("address", "place"),
    [
        ("江苏省昆山市砚山路8号", "江苏 苏州 昆山"),
        ("中国·浙江 台州 温岭市", "浙江 台州 温岭"),
        ("山西大同云冈区", "山西 大同"),
        ("吉林省吉林市砚山路", "吉林 吉林市"),
        ("江苏镇江丹阳", "江苏 镇江 丹阳"),
        ("吉林省长春市", "吉林 长春"),
        ("佛山市顺德区", "广东 佛山 顺德"),
        ("上海市南京路8号", "上海 上海"),
        ("青岛市市南区", "山东 青岛"),
        ("新疆维吾尔自治区昌吉回族自治州", "新疆 昌吉"),
        ("湖北省襄樊市", "湖北 襄阳 襄樊"),
        ("8 lanqiao road, taizhou, zhejiang", "浙江 台州"),
        ("8 lanqiao road, suzhou, china", ""),
        ("中山北路8号", ""),
    ],
)
def test_the_place_of_an_address(address, place):
    assert place_of_address(address) == Place(*place.split())


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("岚岳(苏州)机械有限公司", "苏州"),
        ("洛阳路岚重工有限公司", "洛阳"),
        ("山东滨州市砚压机械厂", "滨州"),
        ("岚岳(中国)有限公司", ""),
    ],
)
def test_the_place_in_a_name(name, place):
    assert place_of_name(name).name == place


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("公司已通过ISO9001:2015质量管理体系认证和欧盟CE认证。", ["ISO 9001", "CE"]),
        ("岚岳机械成立于1998年。先后取得ISO/TS 16949、ISO14001认证。", ["IATF 16949", "ISO 14001"]),
        (f"{FIRM}是国家高新技术企业，产品获得3C、UL认证。", ["高新技术企业", "CCC", "UL"]),
        ("我厂通过了北京砚衡认证有限公司的ISO 9001审核。", ["ISO 9001"]),
        ("本公司通過ＩＳＯ ９００１認證", ["ISO 9001"]),
        ("We are an ISO 9001 certified factory.", ["ISO 9001"]),
        ("公司正在申请ISO9001认证。", []),
        ("公司已通过ISO9001认证，计划明年通过ISO14001认证。", ["ISO 9001"]),
        ("公司尚未取得防爆合格证。", []),
        ("我们的供应商均通过ISO9001认证。", []),
        ("我们要求供方必须通过ISO9001认证。", []),
        (f"我们代理的{SELLERS[0]}已通过ISO9001认证。", []),
        (f"{SELLERS[0]}位于杭州。该公司已通过ISO9001认证。", []),
        ("企业如何通过CE认证？", []),
        ("本公司按ISO9001标准组织生产。", []),
        ("本公司的CE200型电机通过了出厂试验。", []),
        ("已通过ISO9001认证。", []),
    ],
)
def test_certificates_that_the_firm_states_for_itself(text, held):
    assert list(certificates_in(text, [Name.of(FIRM)], is_about_firm=False)) == held


def test_each_places_full_name_names_it():
    places = set(_gazetteer().every.values())
    assert len({place[:2] for place in places if place.city}) > 333
    assert [it for it in places if place_at(it.full_name) != (it, len(it.full_name))] == []


def test_a_certificate_names_its_page():
    honours = "<h1>荣誉资质</h1><ul><li>ISO14001环境管理体系认证证书<li>高新技术企业证书</ul>"
    news = "<h1>行业新闻</h1><p>某轴承企业近日通过了IATF16949认证。"
    pages = site(footer=f"© {FIRM}", pages={"honor.html": honours, "news/1.html": news})
    (firm,) = firms_of({"a.cn": pages})
    stated = [(each.value, each.source) for each in firm.certificates]
    assert stated == [(it, "http://a.cn/honor.html") for it in ("ISO 14001", "高新技术企业")]
