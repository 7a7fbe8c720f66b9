import pytest
from hypothesis import given
from hypothesis import strategies as st

from chuisou import Workspace
from chuisou.extract import NotReadable, extract

PROSE = (
    "这台设备采用整体铸造的床身，经过两次时效处理，长期使用也不易变形。"
    "主轴由变频电机直接驱动，低速时扭矩充足，高速时振动很小，适合中小批量的精密加工。"
    "防护罩可以整体推开，装卸工件十分方便，清理切屑也省力。"
)
MENU = "".join(f'<a href="/{i}">栏目{name}</a><br>' for i, name in enumerate("甲乙丙丁"))


def read(body, title="某型车床_某某机械有限公司"):
    return extract(f"<title>{title}</title>{body}".encode(), "http://a.cn/p/1.html", "text/html")


@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{MENU}</nav><main><h1>某型车床</h1><p>{PROSE}</p></main><footer>地址：某市</footer>",
        f"<div>{MENU}</div><div><div>某型车床</div><div>{PROSE}</div></div><div "
        'class="pageFooter">某市</div>',
        f"<table><tr><td>{MENU}<td><b>某型车床</b><p>{PROSE}<tr><td>某厂 版权所有</table>",
        f'<div class="has-sidebar"><h1>某型车床</h1><p>{PROSE}</p></div><div '
        f'class="sidebar">{MENU}</div>',
        f"<h1>某型车床</h1><p>来源：本站 2024-03-05</p><p>{PROSE}</p><h3>相关推荐</h3>{MENU}",
    ],
    ids=["semantic", "divs", "table", "misleading class", "bylines and teasers"],
)
def test_menus_and_footers_are_left_out(page):
    assert read(page).text == f"某型车床\n{PROSE}"


@pytest.mark.parametrize(
    ("markup", "line"),
    [
        ("<table><tr><td>材质<td>40Cr<td>42CrMo</table>", "材质\t40Cr\t42CrMo"),
        ('<div class="sidebar"><p><a href="#!">行程 840 mm</a></div>', "行程 840 mm"),
        ('<div style="display:none"><p>导轨：淬硬</p></div>', "导轨：淬硬"),
    ],
    ids=["table", "sidebar", "tab"],
)
def test_specifications_are_kept_wherever_they_stand(markup, line):
    assert line in read(f"<div><h1>某型车床</h1><p>{PROSE}</p></div>{markup}").text.split("\n")


def test_product_cards_are_kept_beside_an_introduction():
    names = ["钻床", "镗床", "铣床", "磨床", "锯床", "插床"]
    cards = "".join(f'<li><a href="/{n}"><img src="x"><p>{n}</p></a></li>' for n in names)
    assert read(f"<p>{PROSE}</p><ul>{cards}</ul>", "某某机械").text.split("\n") == [PROSE, *names]


def test_a_declared_article_wins_over_a_longer_feed():
    feed = f"<div><p>别处的消息，{PROSE}</p></div>" * 5
    assert (
        read(f"<article><h1>某型车床</h1><p>{PROSE}</p></article>{feed}").text
        == f"某型车床\n{PROSE}"
    )


def test_unclosed_tags_may_nest_deeper_than_python_recurses():
    assert read("<font>" * 3000 + PROSE).text == PROSE


TAGS = "div p a table tr td ul li h1 article nav b br img body frameset svg select".split()
SOUP = [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]
SOUP += ['<a href="x">', '<div class="side">', "<!--", "某型车床", "版权所有", " ", PROSE]


@given(st.lists(st.sampled_from(SOUP), max_size=25).map("".join))
def test_any_tag_soup_is_read_without_inventing_text(markup):
    assert set(read(markup).text) <= {*markup, *" \n\t"}


def test_a_bottomless_page_is_refused():
    with pytest.raises(NotReadable, match="too deeply nested"):
        read("<div>" * 100_000)


@pytest.mark.parametrize(
    ("href", "url"),
    [("2.html", "/p/2.html"), ("?n=2", "/p/1.html?n=2"), ("/q", "/q"), ("../r", "/r")],
)
def test_links_resolve_against_their_page(href, url):
    assert [link.url for link in read(f'<a href="{href}">下一页</a>').links] == [
        f"http://a.cn{url}"
    ]


def test_a_vague_link_carries_the_text_beside_it():
    (link,) = read('<li>新款数控车床 <a href="/n">详情</a></li>').links
    assert (link.anchor, link.context) == ("详情", "新款数控车床 详情")


def test_pages_under_one_title_get_their_headlines_in_results(tmp_path):
    pages = {
        "a": ("某某机械有限公司", f"<h1>卧式镗床</h1><p>{PROSE}"),
        "b": ("某某机械有限公司", f"<div><b>龙门铣床</b></div><p>概述如下。<p>主要特点<p>{PROSE}"),
        "c": ("独有的标题", f"<h1>摇臂钻床</h1><p>{PROSE}"),
    }
    for name, (title, body) in pages.items():
        (tmp_path / f"{name}.html").write_text(f"<title>{title}</title>{body}", encoding="utf-8")
    with Workspace(tmp_path / "w", create=True) as workspace:
        workspace.add(sorted(tmp_path.glob("*.html")))
        titles = {hit.title for hit in workspace.search("防护罩").hits}
    assert titles == {"卧式镗床", "龙门铣床", "独有的标题"}
