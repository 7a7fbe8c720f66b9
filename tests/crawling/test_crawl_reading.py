"""Encodings, page structure and formats, as they arrive over HTTP."""

import gzip
import zlib

import pytest

TEXT = "王喆和李镕负责数控车床的装配，主轴轴承经过预紧，导轨经过淬火和磨削加工。"


@pytest.mark.parametrize(
    ("encoding", "content_type", "head"),
    [
        ("gbk", "text/html; charset=gb2312", ""),
        ("gbk", "text/html", '<meta http-equiv=Content-Type content="text/html; charset=gb2312">'),
        ("gbk", "text/html", ""),
        ("gbk", None, ""),
        ("utf-8", "text/html", ""),
        ("utf-8", "text/html", "<meta charset=utf-16>"),
        ("utf-8-sig", "text/html; charset=gbk", ""),
        ("utf-16", "text/html", ""),
    ],
)
def test_text_arrives_intact(site, workspace, encoding, content_type, head):
    body = site.html(text=TEXT, head=head).encode(encoding)
    workspace.crawl(url := site.serve("/", body, Content_Type=content_type))
    assert workspace.page(url).text == TEXT


def with_stray_bytes(site, head=""):
    markup = site.html(text=f"{TEXT}@@{TEXT}", head=head)
    return markup.encode().replace(b"@@", b"\xff\xe8\xbd \xb0")


@pytest.mark.parametrize(("label", "head"), [("; charset=utf-8", ""), ("", "<meta charset=utf-8>")])
def test_stray_bytes_spoil_nothing_around_them(site, workspace, label, head):
    url = site.serve("/", with_stray_bytes(site, head), Content_Type=f"text/html{label}")
    workspace.crawl(url)
    assert workspace.page(url).text.count(TEXT) == 2


def test_stray_bytes_with_no_label_are_read_right_or_reported(site, workspace):
    workspace.crawl(url := site.serve("/", with_stray_bytes(site), Content_Type="text/html"))
    page = workspace.page(url)
    assert TEXT in page.text or page.verdict.reason == "wrong encoding"


@pytest.mark.parametrize(
    ("encoding", "label"),
    [("gbk", "utf-8"), ("utf-8", "gbk"), ("gbk", "latin1"), ("utf-8", "latin1"), ("gbk", "big5")],
)
def test_false_label_is_read_right_or_reported(site, workspace, encoding, label):
    body = site.html(text=TEXT).encode(encoding)
    workspace.crawl(url := site.serve("/", body, Content_Type=f"text/html; charset={label}"))
    assert workspace.page(url).text == TEXT or workspace.outcome(url) == (
        "failed",
        "wrong encoding",
    )


def test_label_that_names_no_text_encoding_does_not_end_the_crawl(site, workspace):
    labels = ["hex", "base64", "rot13", "zlib", "idna", "punycode", "undefined", "utf-7", "无"]
    body = site.html("/l.asp?c=轴承", text=TEXT, head="<meta charset='@'>")
    odd = [site.serve(f"/{n}", body.replace("@", label)) for n, label in enumerate(labels)]
    for number, label in enumerate(labels[:-1]):
        site.serve(f"/{number}", body, Content_Type=f"text/html; charset={label}")
    workspace.crawl([*odd, last := site.product("/last")])
    assert last in workspace.kept()
    assert all(workspace.page(url).verdict.status != "off-topic" for url in odd)


def test_table_cells_are_searchable_and_apart(site, workspace):
    rows = "<tr><th>材料</th><th>代用材料</th></tr><tr><td>40Cr</td><td>42CrMo</td></tr>"
    workspace.crawl(url := site.serve("/", f"<body><p>{TEXT}</p><table>{rows}</table>"))
    assert workspace.found("40Cr") == workspace.found("42CrMo") == [url]
    assert "40Cr42CrMo" not in workspace.page(url).text


def test_home_page_of_short_product_cards_is_searchable(site, workspace):
    products = ["数控车床", "立式铣床", "平面磨床", "摇臂钻床", "卧式镗床", "液压冲床"]
    cards = "".join(
        f'<div class="card"><a href="/{n}"><h3>{name}</h3></a><span>XK{n}32</span></div>'
        for n, name in enumerate(products)
    )
    workspace.crawl(url := site.serve("/", f"<title>首页</title><body>{cards}"), max_depth=0)
    for number, name in enumerate(products):
        assert workspace.found(name) == workspace.found(f"XK{number}32") == [url]
        assert f"32{name}" not in workspace.page(url).text


def pdf(text):
    codes = text.encode("utf-16-be").hex()
    stream = f"BT /F 10 Tf 20 100 Td <{codes}> Tj ET"
    font = "/Type/Font/BaseFont/STSong-Light"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        f"<<{font}/Subtype/Type0/Encoding/UniGB-UCS2-H/DescendantFonts[6 0 R]>>",
        f"<<{font}/Subtype/CIDFontType0/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)>>>>",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream"])
def test_linked_pdf_is_read_and_a_broken_one_listed(site, workspace, content_type):
    good = site.serve("/a.pdf", pdf("数控车床样本，主轴轴承预紧"), Content_Type=content_type)
    broken = site.serve("/b.pdf", b"%PDF-1.4 cut off", Content_Type=content_type)
    workspace.crawl(site.product("/", good, broken))
    assert workspace.found("预紧") == [good]
    assert workspace.outcome(broken) == ("failed", "unreadable PDF")


def test_compressed_pages_are_read(site, workspace):
    body = site.html(text=TEXT).encode()
    urls = [
        site.serve("/gzip", gzip.compress(body), Content_Encoding="gzip"),
        site.serve("/deflate", zlib.compress(body), Content_Encoding="deflate"),
    ]
    workspace.crawl(urls)
    assert [workspace.page(url).text for url in urls] == [TEXT, TEXT]


def test_pictures_and_downloads_are_not_asked_for_or_not_judged(site, workspace):
    unnamed = site.serve("/picture?id=1", b"\x89PNG", Content_Type="image/png")
    workspace.crawl(site.product("/", "/a.JPG", "/b.rar", "/c.dwg", unnamed))
    assert site.paths == ["/", "/picture?id=1"]
    assert workspace.outcome(unnamed) == ("skipped", "not a page")


LOGIN = "<form>用户名<input name=u>密码<input type=password><button>登录</button></form>"
SHELL = '<div id="app"></div><script src="/app.js"></script>'


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (LOGIN, 200, "needs a login"),
        ("<p>请先登录，再查看本页。</p>", 200, "needs a login"),
        ("", 401, "needs a login"),
        ("<p>访问过于频繁，请输入验证码。</p><input name=code>", 200, "needs a captcha"),
        ("<p>请完成安全验证</p>", 403, "needs a captcha"),
        ("<p>请完成安全验证</p>".encode("gbk"), 403, "needs a captcha"),
        (f"<title>恒远轴承厂</title>{SHELL}", 200, "needs JavaScript"),
        (f"<body><noscript><p>请启用 JavaScript。</p></noscript>{SHELL}", 200, "needs JavaScript"),
        (f"<body><p>加载中...</p>{SHELL}", 200, "needs JavaScript"),
        ("<script>location.href='/cn/'</script>", 200, "redirect"),
        (f"<script>if (isPhone) location.href='/m/'</script>{SHELL}", 200, "needs JavaScript"),
    ],
)
def test_obstacle_is_named_instead_of_off_topic(site, workspace, body, status, reason):
    workspace.crawl(url := site.serve("/", body, status, Content_Type="text/html"))
    assert workspace.outcome(url) == ("skipped", reason)


def test_makers_name_in_the_title_does_not_get_a_login_page_kept(site, workspace):
    workspace.crawl(url := site.serve("/", f"<title>会员登录 - 恒远轴承厂</title>{LOGIN}"))
    assert workspace.outcome(url) == ("skipped", "needs a login")


def test_short_product_page_with_a_login_box_is_kept(site, workspace):
    workspace.crawl(url := site.serve("/", f"<body>{LOGIN}<p>{TEXT}</p>{SHELL}"))
    assert workspace.kept() == {url}
