"""Every firm, number and address here is invented."""

import json
import time

import pytest
from file_entries import read_file
from hypothesis import given
from hypothesis import strategies as st
from made_sites import facts, firms_of, labelled_sites, site

from chuisou.contacts import Contacts, Imprint, Sourced
from chuisou.contacts.firms import find_firms
from chuisou.contacts.profiles import profile_site
from chuisou.extract import extract
from chuisou.extract.imprint import LONGEST_IMPRINT

FIRM = "岚岳机械有限公司"
NOTICE = f"<p>版权所有 © 2020 {FIRM}</p>"
OTHERS = ("杭州澜柯轴承有限公司", "无锡砚舟液压有限公司", "佛山栖桐模具有限公司")


def imprint(body):
    return extract(body.encode(), "http://a.cn/", "text/html").imprint


def page(path, body, pages=1, title=""):
    return [Imprint(f"http://a.cn/{path}", title, imprint(body))] * pages


def identify(*pages):
    imprints = [each for alike in pages for each in alike]
    profiles, _ = profile_site("a.cn", imprints, lambda numbers: [""] * len(numbers))
    return find_firms(profiles)[0][0]


def values(*pages):
    return facts(identify(*pages))


def footer(body):
    return values(page("p/1", f"<footer>{body}</footer>", 10))


@pytest.mark.parametrize("wrapper", ["div", "footer", "nav"])
@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><td>电话<td>0571-86203917</table>",
        "<dl><dt>电话：</dt>\n<dd>0571-86203917</dd></dl>",
        "<p><b>电话：</b><i>0571-</i>8620\u200b3917<script>x='地址：无'</script></p>",
    ],
)
def test_a_label_stays_with_its_value(wrapper, body):
    assert imprint(f"<{wrapper}>{body}</{wrapper}>") == "电话：0571-86203917"


def test_pages_of_one_site_have_one_imprint():
    first = imprint(f"<p>请打电话来问车床的事。</p><footer><p>© {FIRM} 访问量：17</footer>")
    assert first == imprint(f"<p>变速箱很好。</p><footer><p>© {FIRM} 访问量：18</footer>")
    assert FIRM in first


def test_a_long_imprint_keeps_the_footer():
    lines = imprint("<p>电话：0571-86203917" * 500 + NOTICE)
    assert len(lines) <= LONGEST_IMPRINT
    assert lines.endswith(FIRM)


@pytest.mark.parametrize("unit", ["电话", "<p>电话", "a@", "<p>©" + "厂" * 290, "2024-1-", "<nav>"])
def test_hostile_pages_are_read_quickly(unit):
    started = time.process_time()
    identify(page("", f"<footer>{unit * 5000}</footer>"), page("a", unit * 5000))
    assert time.process_time() - started < 5


def test_only_a_record_from_the_web_has_an_imprint(tmp_path):
    path = tmp_path / "pages.jsonl"
    names = ("7", "https://a.cn/7")
    path.write_text("\n".join(json.dumps({"id": n, "text": f"车床\n© {FIRM}"}) for n in names))
    assert [entry.document.imprint for entry in read_file(path)] == ["", f"© {FIRM}"]


def test_each_fact_names_its_page():
    details = "<p>电话：0571-86203917<p>邮箱：sales@lanyue.cn<p>地址：宁波市北仑区砚山路8号"
    found = identify(page("p/1", NOTICE, 40), page("lxwm.html", details + NOTICE)).contacts
    stated = (FIRM, "浙江", "0571-86203917", "sales@lanyue.cn", "宁波")
    assert found == Contacts(*(Sourced(value, "http://a.cn/lxwm.html") for value in stated))


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (f"Copyright©2008-2020{FIRM}版权所有 All Rights Reserved", FIRM),
        (f"本站版权归{FIRM}所有", FIRM),
        (f"© 买车床就到{FIRM}", FIRM),
        (f"版权所有：{FIRM} 技术支持：云栈网络科技有限公司", FIRM),
        (f"© {FIRM} 云栈网络科技有限公司 提供技术支持", FIRM),
        (f"公司名称：{FIRM}", FIRM),
        ("版權所有 嵐嶽精機股份有限公司", "嵐嶽精機股份有限公司"),
        ("© 岚岳（苏州）机械有限公司", "岚岳（苏州）机械有限公司"),
        ("Copyright 2020 Lanyue Machinery Co., Ltd.", "Lanyue Machinery Co., Ltd."),
        ("© 2020 技术支持：云栈网络科技有限公司", None),
        ("版权所有 某某机械有限公司", None),
        ("版权归本公司所有", None),
    ],
)
def test_company(body, name):
    assert footer(body).get("company") == name


@pytest.mark.parametrize(
    ("body", "phone"),
    [
        ("電話：（０４）２５３７－９１６４", "(04)2537-9164"),
        ("Tel: +86-571-86203917 Fax: +86-571-86203918", "+86-571-86203917"),
        ("传真：0571-86203918 电　话：0571-86203917转802", "0571-86203917转802"),
        ("电话/传真：0571-86203917", "0571-86203917"),
        ("手机：139 5806 2714（王经理）", "139 5806 2714"),
        ("全国服务热线<br>400-826-3917", "400-826-3917"),
        ('<a href="tel:13958062714">拨打</a>', "13958062714"),
        ('传真：<a href="tel:057186203918">0571-86203918</a>', None),
        ("传真电话：0571-86203918", None),
        ("<table><tr><th>传真<th>电话<tr><td>0571-86203918<td>0571-86203917</table>", None),
        ("电话： QQ：86203917 邮编：310000", None),
        ("违法和不良信息举报电话：010-86203917", None),
        ("技术支持：云栈网络 电话：0571-86203917", None),
        ("技术支持：云栈网络<br>电话：0571-86203917", None),
        ('技术支持：<a href="tel:13958062714">云栈网络</a>', None),
        ("热线：400-000-0000 手机：13800138000 电话：0571-8620xxxx", None),
        ("浙ICP备13958062号 浙公网安备33010602013958号", None),
    ],
)
def test_phone(body, phone):
    assert footer(body).get("phone") == phone


@pytest.mark.parametrize(
    ("body", "email"),
    [
        ("E-mail：Sales＠lanyue.cn 网址：lanyue.cn", "Sales@lanyue.cn"),
        ("邮箱：sales#lanyue.cn", "sales@lanyue.cn"),
        ("郵箱：sales [at] lanyue.com.tw", "sales@lanyue.com.tw"),
        ("QQ邮箱：86203917@qq.com", "86203917@qq.com"),
        ("邮箱：info@mail.lanyue.cn", "info@mail.lanyue.cn"),
        ("mail@lanyue.cn", "mail@lanyue.cn"),
        ('<a href="mailto:sales@lanyue.cn?subject=hi">写信</a>', "sales@lanyue.cn"),
        ("© sales#lanyue.cn", None),
        ("邮箱：info@example.com", None),
        ("邮箱：info@mail.yourdomain.com", None),
        ("邮箱：info@lanyue.company.cn", "info@lanyue.company.cn"),
        ("举报邮箱：tousu@lanyue.cn", None),
        ("云栈网络 制作维护 邮箱：web@yunzhan.cn", None),
    ],
)
def test_email(body, email):
    assert footer(body).get("email") == email


@pytest.mark.parametrize(
    ("body", "province"),
    [
        ("地址：上海市南京路8号", "上海"),
        ("地址：青岛市香港中路8号", "山东"),
        ("地址：中国·昆山市砚山路8号 沪ICP备19046281号", "江苏"),
        ("地址：内蒙古自治区包头市", "内蒙古"),
        ("407 臺中市西屯區硯山路8號", "台湾"),
        ("Add: 8 Shanghai Road, Taicang, Jiangsu, China", "江苏"),
        ("地址：南京东路8号 沪ICP备19046281号", "上海"),
        (f"© 宁波{FIRM} 粤ICP备19046281号", "广东"),
        (f"© 宁波{FIRM}", "浙江"),
        ("© 大同齿轮有限公司", None),
        ("地址：朝阳区北京路8号", None),
        ("地址：河北区砚山路8号", None),
        ("地址：浙江省杭州市<br>地址：江苏省无锡市", None),
        ("粤ICP备xxxxxxxx号", None),
    ],
)
def test_province(body, province):
    assert footer(body).get("province") == province


def test_a_firm_in_the_news_is_not_the_sites():
    news = f"<p>{OTHERS[0]}<p>联系电话：0571-86203917<p>地址：杭州市{NOTICE}"
    assert values(page("p/1", NOTICE, 9), page("news/1", news)) == {"company": FIRM}


def test_a_branch_is_not_the_head_office():
    body = f"<p>广州办事处<p>电话：020-86203917<p>地址：广州市<p>{FIRM}<p>电话：0571-86203918"
    found = values(page("p/1", NOTICE, 9), page("contact", body + NOTICE))
    assert found == {"company": FIRM, "phone": "0571-86203918"}


@pytest.mark.parametrize("hotline", ["", "400-826-3917"])
@pytest.mark.parametrize("heading", ["<p>{}", ""])
def test_only_a_portals_footer_counts(hotline, heading):
    bottom = f"<p>客服热线：{hotline}<p>© 2020 岚岳机床网"
    shops = [
        page(
            f"{i}/contact",
            f"{heading.format(firm)}<p>电话：0571-8620391{i}<p>地址：杭州市砚山路{i}号{bottom}",
            title=firm,
        )
        for i, firm in enumerate(OTHERS)
    ]
    assert values(*shops) == {"company": "岚岳机床网"} | ({"phone": hotline} if hotline else {})


@given(
    st.lists(
        st.text("电话邮箱地址版权所有公司©：<>@#.0138 \ntel:mailto㎜{}…()"), min_size=1, max_size=4
    )
)
def test_any_lines_can_be_read(texts):
    found = identify([Imprint("http://a.cn/", text, text) for text in texts])
    assert found.contacts.province is None


@pytest.mark.parametrize(
    "case", [it for each in labelled_sites().values() for it in each], ids=lambda it: it["about"]
)
def test_a_site_that_mentions_others_shows_only_its_own(case):
    (firm,) = firms_of({"maker.example": site(**case)})
    shown, own = facts(firm), case["own"]
    assert all(value in own.get(fact, ()) for fact, value in shown.items()), shown
    assert own.keys() - shown.keys() == set(case.get("in_doubt", ()))


def on_contact_page(body):
    (firm,) = firms_of({"a.cn": site(footer=NOTICE, pages={"contact.html": body})})
    return facts(firm).get("phone")


@pytest.mark.parametrize(
    "before",
    [
        f"<p>{FIRM}<p>专注传动二十年<p>联系人：王伟<p>",
        "<h2>期待与您携手</h2><p>",
        "<p>联系人：张三",
        "<p>联系人<p>欧阳明<p>",
        "<p>工作时间：周一至周五 8:00-17:00<p>开户银行：中国工商银行宁波分行<p>",
        "<p>地址：宁波市北仑区云栈科技园3号楼 顺澜物流对面<p>",
        "<p>诚招各地代理商，欢迎来电洽谈！<p>",
        "<p>关于我们 | 产品中心 | 客户案例 | 联系我们<p>",
        "<p>Contact person: Lily Wang<p>",
        "<p>岚岳机械<p>",
        f"<p>{FIRM}<p>Lanyue Machinery Co., Ltd.<p>",
        f"<p>{FIRM}上海分公司<p>电话：021-58392716<p>{FIRM}<p>",
        "<div><h3>售后维修点</h3><p>电话：021-58392716</div><p>",
        "<h3>人事部</h3><p>电话：0571-86203918<h3>销售部</h3><p>",
    ],
)
def test_words_that_name_no_other_party_leave_a_phone_the_firms(before):
    assert on_contact_page(f"{before}电话：0571-86203917") == "0571-86203917"


@pytest.mark.parametrize(
    "body",
    [
        "<p>老周机电<p>电话：{}",
        "<p>授权维修：老周机电<p>电话：{}",
        "<p>以下是我们的经销商，欢迎就近联系：<p>电话：{}",
        "<p>如需查询运单，请致电顺澜快运 {}",
        "<p>顺澜物流欢迎您<p>电话：{}",
        "<p>岚岳物流<p>电话：{}",
        "<p>KLF中国总部<p>电话：{}",
        "<p>Vietnam Office<p>Tel: {}",
        "<p>上海陈经理：{}",
        "<p>华南区负责人：陈明<p>电话：{}",
        f"<p>电话：{{}} {OTHERS[0]}",
        f"<table><tr><td>电话：{{}}<td>{OTHERS[0]}</table>",
        f"<p>{OTHERS[0]}<p>地址：杭州市砚山路8号<p>总部电话：{{}}",
        f"<p>{OTHERS[0]}<p>主营轴承<p>质量可靠<p>送货上门<p>现货充足<p>规格齐全<p>电话：{{}}",
        "<h2>销售网络</h2>"
        + "<p>电话：0571-86203911 传真：0571-86203912 邮编：310000" * 200
        + "<p>电话：{}",
    ],
)
def test_a_phone_near_any_other_party_is_left_out(body):
    assert on_contact_page(body.format("021-58392716")) is None


def test_one_page_that_names_no_firm_speaks_for_none():
    assert values(page("news/1", "<p>电话：0571-86203917")) == {}
    assert values(page("p/1", f"<p>电话：0571-86203917{NOTICE}"))["phone"] == "0571-86203917"
