import json
from datetime import date, timedelta

import pytest
from file_entries import read_file

from chuisou.extract import extract

HEADLINE = "新型立式车床通过出厂验收"
H1 = f"<h1>{HEADLINE}</h1>"
PROSE = "<p>这台设备采用整体铸造的床身，经过两次时效处理，长期使用也不易变形。</p>"
ENTRY = '<div><a href="/{0}">另一台设备顺利发往客户{0}</a><p>发布时间：2023-01-0{0}</p></div>'


def published(body, title=f"{HEADLINE}_岚岳机械"):
    return extract(f"<title>{title}</title>{body}".encode(), "http://a.cn/1", "text/html").published


def linked_data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    "page",
    [
        '<meta property="article:published_time" content="2024-03-05T23:30:00+08:00">',
        '<meta name="PubDate" content="2024/3/5 10:00">',
        '<meta name="publishdate" content="20240305">',
        linked_data({"@graph": [{"@type": "Article", "datePublished": "2024-03-05"}]}),
        f'<article>{H1}<time datetime="2024-03-05">三天前</time>{PROSE}</article>',
        f"{H1}<p>发布时间：<b>2024-03-05</b> 浏览：12</p>{PROSE}",
        f"{H1}<p>2024年3月5日</p>{PROSE}",
        f"{H1}<p>發佈日期：２０２４－０３－０５</p>{PROSE}",
        f"<table><tr><td>发布日期：<td>2024.3.5</table>{PROSE}",
        f"<p><a href=/>首页</a> > 新闻<p>车间里添了一台新的磨床<p>2024-3-5</p>{PROSE}",
        f"<p>今天是2025年1月1日</p>{H1}<p>2024-03-05 来源：本站</p>{PROSE}{ENTRY.format(1)}",
        f'<meta name="pubdate" content="0000-00-00">{H1}<p>发布于 2024-03-05</p>',
    ],
)
def test_a_page_states_its_date(page):
    assert published(page) == "2024-03-05"


@pytest.mark.parametrize(
    "page",
    [
        "<h1>新闻中心</h1>" + ENTRY.format(1),
        "<h1>新闻中心</h1>" + ENTRY.format(1) + ENTRY.format(2),
        f"{H1}{PROSE}{ENTRY.format(1)}",
        f"{H1}<p>今天是：2024年3月5日 10:00</p>",
        "<h1>岚岳机械制造有限公司</h1><p>2024年3月5日</p>",
        f"{H1}<p>© 2010-03-05 岚岳机械</p>",
        f"{H1}<p>展会时间：2024年3月5日 9:00</p>",
        f"{H1}<p>时间：2024年3月5日至8日</p>",
        f"{H1}<p>2024年3月5日，验收组来到车间。</p>",
        f"{H1}<p>发布时间：2023-02-29</p>",
        f"{H1}<p>发布时间：1970-01-01</p>",
        f"<article>{H1}<p>展会在<time>2024-03-05</time>开幕。</p></article>",
        '<article><h2>甲</h2><time datetime="2024-03-05">甲</time></article>' * 2,
        linked_data({"itemListElement": [{"datePublished": "2024-03-05"}]}),
        '<script type="application/ld+json">{"datePublished": </script>',
    ],
)
def test_other_dates_are_not_the_pages(page):
    assert published(page) == ""


def test_tomorrow_is_the_latest_date():
    tomorrow, later = (str(date.today() + timedelta(days)) for days in (1, 3))
    assert published(f'<meta name="pubdate" content="{tomorrow}">') == tomorrow
    assert published(f'<meta name="pubdate" content="{later}">') == ""


def test_a_json_line_may_have_a_date_and_a_bad_one_is_ignored(tmp_path):
    values = ["2024年3月5日", 20240305, "昨天", "2024-13-01", [2024], True, None]
    path = tmp_path / "pages.jsonl"
    path.write_text("\n".join(json.dumps({"id": 1, "text": "车床", "date": v}) for v in values))
    assert [entry.document.published for entry in read_file(path)] == ["2024-03-05"] * 2 + [""] * 5
