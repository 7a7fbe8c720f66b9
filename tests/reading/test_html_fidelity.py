"""Nothing that a visitor reads as the page's own is lost, and nothing hidden from them is read."""

import pytest

from chuisou.extract import extract
from chuisou.extract.blocks import Cell, Table

PROSE = "这台设备采用整体铸造的床身，经过两次时效处理，长期使用也不易变形。" * 3
LINKS = "".join(f'<li><a href="/{n}">别的产品{n}号</a></li>' for n in range(4))
FRAMES = {
    "bare": "<h1>某型车床</h1><p>{}</p>{}",
    "wrapped": "<div><h1>某型车床</h1><p>{}</p>{}</div><div class=foot>某厂 版权所有</div>",
    "article": "<article><h1>某型车床</h1><p>{}</p>{}</article>",
    "table layout": f"<table><tr><td><ul>{LINKS}</ul><td><h1>某型车床</h1><p>{{}}</p>{{}}</table>",
}


def read(markup, frame="bare", title="某型车床_某某机械有限公司", url="http://a.cn/p/1.html"):
    page = f"<title>{title}</title>{FRAMES[frame].format(PROSE, markup)}"
    return extract(page.encode(), url, "text/html; charset=utf-8")


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("markup", "line"),
    [
        ('<div class="pro-bottom"><table><tr><td>材质<td>40Cr</table></div>', "材质\t40Cr"),
        ('<p class="border-bottom">耐高温型</p>', "耐高温型"),
        ('<div class="margin-bottom-20 side-effects">可选配防爆电机。</div>', "可选配防爆电机。"),
        ("<footer>可选配防爆电机</footer>", "可选配防爆电机"),
        ("<h3>推荐用油</h3><p>抗磨液压油，每年更换。</p>", "抗磨液压油，每年更换。"),
        (f"<div><h3>相关产品</h3><ul>{LINKS}</ul></div><p>整机保修两年。</p>", "整机保修两年。"),
        ("<p>来源：德国进口密封圈</p>", "来源：德国进口密封圈"),
        ("<p>当活塞位置：磁性开关检测</p>", "当活塞位置：磁性开关检测"),
        ("<p>声明：不可用于食品接触</p>", "声明：不可用于食品接触"),
        ('<table><tr><td><a href="/x">6204-2RS</a><td>20<td>47</table>', "6204-2RS\t20\t47"),
        ("<table><tr><td>型号<td>功率<td>电流<tr><td>Y1<td><td>22</table>", "Y1\t\t22"),
        ("<table><tr><td rowspan=2>电机<td>功率<td>7<tr><td>电流<td>22</table>", "电机\t电流\t22"),
        ("<table><tr><td>a<td>b<td>c<tr><td colspan=2>合计<td>22</table>", "合计\t\t22"),
        ("<table><tr><td>功率<br>kW<td><p>7</p><p>11</p><tr><td>a<td>b</table>", "功率 kW\t7 11"),
        ("<p>寿命10<sup>6</sup>转，10<sup>-3</sup>Pa</p>", "寿命10^6转，10^-3Pa"),
        ("<p>Φ25<sup>+0.02</sup><sub>0</sub></p>", "Φ25(+0.02/0)"),
        ("<p>Φ25<sub>-0.013</sub> 5m<sup>3</sup>/h CO<sub>2</sub></p>", "Φ25(-0.013) 5m³/h CO2"),
        ("<p><span>6305</span><span>25</span></p>", "6305 25"),
        ("<p><span>CK</span><span>6140</span></p>", "CK6140"),
        ('<p><span lang=EN-US>12</span><span style="font-family:宋体">00</span></p>', "1200"),
        ('<p>精<span style="display:none">x7k2</span>密<i style="font-size:0">q</i></p>', "精密"),
        ('<div style="display:none"><table><tr><td>行程<td>840</table></div>', "行程\t840"),
        (
            '<div class=c>甲</div><div class=c style="display:none">包装为木箱。</div>',
            "包装为木箱。",
        ),
        ("<p>高 压 柱 塞 泵 车床 铣床</p>", "高压柱塞泵 车床 铣床"),
        ("<p>数控⻋床的⻮轮</p>", "数控车床的齿轮"),
        ("<p>不锈钢\n    波纹管</p>", "不锈钢波纹管"),
    ],
)
def test_it_is_read_as_a_visitor_sees_it(frame, markup, line):
    assert line in read(markup, frame).text.split("\n")


@pytest.mark.parametrize(
    "style", ["display:none", "VISIBILITY: hidden", "position:absolute;left:-9999px"]
)
@pytest.mark.parametrize("spam", ["真人博彩，注册就送。", '<a href="http://b.cn/">真人博彩</a>'])
def test_hidden_spam_is_not_read(style, spam):
    document = read(f'<div style="{style}"><p>{spam}</p></div>')
    assert "博彩" not in "".join(block.text for block in document.blocks)


def test_a_table_keeps_its_caption_headers_and_spans():
    markup = "<table><caption>参数</caption><tr><th rowspan=0>型号<th colspan=2>尺寸<tr><td>1<td>2"
    cells = (
        Cell(0, 0, "型号", 2, 1, True),
        Cell(0, 1, "尺寸", 1, 2, True),
        Cell(1, 1, "1"),
        Cell(1, 2, "2"),
    )
    assert read(markup).blocks[-1] == Table(cells, "参数")


def test_huge_spans_cost_nothing():
    row = "<tr><td rowspan=999999 colspan=999999>a<td>b"
    assert len(read(f"<table>{row * 300}</table>").text) < 300_000


@pytest.mark.parametrize(
    ("url", "markup", "kind"),
    [
        (
            "/show.asp?id=1",
            "<h1>CK6140车床</h1><table><tr><td>功率<td>7<tr><td>行程<td>840</table>",
            "product",
        ),
        (
            "/show.asp?id=2",
            f"<p><a href=/>首页</a> > 新闻中心</p><h1>车床怎样保养</h1><p>{PROSE}",
            "news",
        ),
        ("/show.asp?id=3", f"<h1>公司简介</h1><p>{PROSE}</p>", "about"),
        ("/products/", f"<h1>车床</h1><ul>{LINKS * 3}</ul>", "list"),
    ],
)
def test_each_page_has_a_kind(url, markup, kind):
    assert extract(markup.encode(), f"http://a.cn{url}", "text/html; charset=utf-8").kind == kind
