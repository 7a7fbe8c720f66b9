"""Which links are followed, how they are spelt, and sitemaps and feeds."""

import gzip
from datetime import datetime

import pytest

from chuisou.extract import LARGEST_PAGE, NotReadable, extract
from chuisou.extract.link_lists import LARGEST_LIST


def test_query_is_sent_in_the_encoding_of_its_page(site, workspace):
    body = site.html("/l.asp?c=轴承", "/轴承.html").encode("gbk")
    workspace.crawl(site.serve("/", body, Content_Type="text/html; charset=gb2312"))
    assert set(site.paths) == {"/", "/l.asp?c=%D6%E1%B3%D0", "/%E8%BD%B4%E6%89%BF.html"}


def test_bad_links_are_skipped_and_the_rest_followed(site, workspace):
    bad = ["http://[bad/", "http://", "http://a b/", "http://127.0.0.1:99999/", "/" + "x" * 3000]
    stats = workspace.crawl(site.product("/", "/first", *bad, " /last\n"))
    assert set(site.paths) == {"/", "/first", "/last"}
    assert stats.fetched == 3


def test_only_http_and_https_links_are_followed(site, workspace, tmp_path):
    (secret := tmp_path / "secret.html").write_text("<p>轴承</p>", encoding="utf-8")
    others = [secret.as_uri(), f"ftp://{site.host}/", "data:text/html,a", "javascript:go()"]
    stats = workspace.crawl(site.product("/", *others, "mailto:sales@maker.test"))
    assert stats.statuses.total() == 1
    assert site.paths == ["/"]


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<base href="/cn/"><a href="a.html">产品</a>', "/cn/a.html"),
        ('<base href="http://[bad/"><a href="a.html">产品</a>', "/a.html"),
        ('<frameset><frame src="main.html"></frameset>', "/main.html"),
        ('<iframe src="inner.html"></iframe>', "/inner.html"),
        ('<map><area href="map.html"></map>', "/map.html"),
        ('<meta http-equiv="Refresh" content="0; URL=\'cn/\'">', "/cn/"),
        ('<meta http-equiv="refresh" content="0.1;url=cn/?a=1&amp;b=2">', "/cn/?a=1&b=2"),
    ],
)
def test_every_kind_of_link_is_followed(site, workspace, markup, path):
    workspace.crawl(site.serve("/", markup))
    assert site.paths == ["/", path]


@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ('location.href="/cn/index.html"', ["/cn/index.html"]),
        ("<!--\nwindow.location = 'cn/';\n//-->", ["/cn/"]),
        ('top.location.replace( "\\/cn\\/?a=1\\u0026b=2" )', ["/cn/?a=1&b=2"]),
        ("setTimeout(\"self.location='/cn/'\", 500)", ["/cn/"]),
        ("setTimeout('location.assign(\\'/cn/\\')', 500)", ["/cn/"]),
        ('var to = "/cn/"\ndocument.location.href = to + "index" + ".asp";', ["/cn/index.asp"]),
        ('if (zh) location.href = "/cn/"; else window.navigate("/en/")', ["/cn/", "/en/"]),
        ('// location = "/old/"\n/* location = "/older/" */ location = "/cn/"', ["/cn/"]),
        ('location.href = "/cn/" + navigator.language; location = "/" + unknown', []),
        ('if (location.href == "/a") allocation = "/b"; location = "javascript:go()"', []),
    ],
)
def test_address_that_a_script_goes_to_is_a_link(script, paths):
    links = extract(f"<script>{script}</script>".encode(), "http://a.test/", "text/html").links
    assert [link.url for link in links] == [f"http://a.test{path}" for path in paths]


@pytest.mark.parametrize(
    "markup",
    [
        '<script>location.href="/cn/index.html"</script>',
        "<body onload=\"location='cn/index.html'\">正在进入<a href='/icp'>备案</a>",
    ],
)
def test_home_page_that_only_forwards_is_passed_through(site, workspace, markup):
    product = site.product("/cn/index.html")
    workspace.crawl(site.serve("/", markup))
    assert workspace.kept() == {product}


def test_script_on_a_page_with_its_own_links_is_left(site):
    page = site.html(*"abcdefgh", head="<script>if (isPhone) location = '/m/'</script>")
    assert len(extract(page.encode(), site.url(), "text/html").links) == 8


@pytest.mark.parametrize(
    ("value", "path", "content_type"),
    [
        ("0; url=/cn/", "/cn/", "text/html"),
        ("3;URL='cn/a.asp?b=1,2'", "/cn/a.asp?b=1,2", "text/plain"),
        ("0 /cn/", "/cn/", None),
        ("0;url=/l?c=轴承".encode("gbk").decode("latin-1"), "/l?c=%D6%E1%B3%D0", "text/html"),
    ],
)
def test_refresh_header_is_followed(site, workspace, value, path, content_type):
    product = site.product(path)
    workspace.crawl(site.serve("/", Refresh=value, Content_Type=content_type))
    assert workspace.kept() == {product}


def test_session_ids_tracking_and_fragments_make_no_new_page(site, workspace):
    same = ["/a", "/a;jsessionid=AB.n1", "/a?utm_source=mail", "/a#top", "/./a?"]
    workspace.crawl(site.product("/", *same, "/a?newsId=7", "/a?newsId=7&utm_medium=x#top"))
    assert sorted(site.paths) == ["/", "/a", "/a?newsId=7"]


def test_seed_may_hold_an_at_sign_outside_its_host(site, workspace):
    workspace.crawl([site.origin + "?mail=a@maker.test", site.url("/go?to=http://a@maker.test")])
    assert sorted(site.paths) == ["/?mail=a@maker.test", "/go?to=http://a@maker.test"]


@pytest.mark.parametrize(
    ("meta", "header", "is_kept", "is_followed"),
    [
        ('name="robots" content="noindex"', None, False, True),
        ('name="ROBOTS" content="index,NOFOLLOW"', None, True, False),
        ('name="chuisou" content="none"', None, False, False),
        ('name="baiduspider" content="none"', None, True, True),
        ("", "noindex", False, True),
        ("", "max-snippet: 20, nofollow", True, False),
        ("", "chuisou: noindex, nofollow", False, False),
        ("", "otherbot: noindex, nofollow", True, True),
    ],
)
def test_robots_directives_are_obeyed(site, workspace, meta, header, is_kept, is_followed):
    url = site.serve("/", site.html("/next", head=f"<meta {meta}>"), X_Robots_Tag=header)
    workspace.crawl(url)
    assert workspace.outcome(url) == (("kept", "") if is_kept else ("skipped", "noindex"))
    assert ("/next" in site.paths) == is_followed


def test_nofollow_link_is_left(site, workspace):
    workspace.crawl(site.serve("/", '<a rel="ugc nofollow" href="/a">甲</a><a href="/b">乙</a>'))
    assert site.paths == ["/", "/b"]


def urlset(*urls):
    entries = "".join(f"<url><loc>\n{url} </loc></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def rss(url, encoding):
    item = f"<item><title>王喆谈轴承</title><link><![CDATA[{url}]]></link></item>"
    return f'<?xml version="1.0" encoding="{encoding}"?><rss><channel>{item}</channel></rss>'


NOTICE = "<br />\n<b>Notice</b>:  Undefined index: id in <b>/map.php</b> on line <b>3</b><br />\n"
LISTS = {
    "PHP notice": lambda url: f'{NOTICE}<?xml version="1.0"?>{urlset(url)}',
    "many notices on both sides": lambda url: (NOTICE * 99 + rss(url, "gbk") + NOTICE).encode(
        "gbk"
    ),
    "UTF-16": lambda url: urlset(url).encode("utf-16"),
    "text in UTF-16": lambda url: f"{url}\r\n".encode("utf-16"),
    "text with a space": lambda url: f"{url}/a b.html\n{url}\n",
    "text with a comment": lambda url: f"# Sitemap\n{url}1\n{url}\n",
    "sitemap": lambda url: urlset("http://[bad/", url),
    "gzip": lambda url: gzip.compress(urlset(url).encode()),
    "BOM": lambda url: f'\ufeff\n<?xml version="1.0"?>{urlset(url)}',
    "comment": lambda url: f"<!-- made by <b>a tool</b> -->{urlset(url)}",
    "cut off": lambda url: urlset(url, url)[:-30],
    "index without loc": lambda url: f"<sitemapindex><sitemap>\n{url}\n</sitemap></sitemapindex>",
    "text": lambda url: f"\ufeff{url}\r\n\r\n",
    "RSS": lambda url: rss(url, "utf-8"),
    "RSS with half an emoji": lambda url: rss(url, "utf-8").replace("王喆", "&#55357;&#1;"),
    "RSS in GBK": lambda url: rss(url, "gb2312").encode("gbk"),
    "RSS with a false label": lambda url: rss(url, "utf-8").encode("gbk"),
    "Atom": lambda url: (
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/edit"/>'
        f'<link href="{url}"/></entry></feed>'
    ),
}


@pytest.mark.parametrize("kind", LISTS)
def test_sitemaps_and_feeds_supply_links(site, workspace, kind):
    product = site.product("/unlinked")
    listing = site.serve("/list", LISTS[kind](product), Content_Type="application/xml")
    workspace.crawl(listing)
    assert workspace.kept() == {product}
    assert workspace.outcome(listing) == ("skipped", "sitemap or feed")


@pytest.mark.parametrize(
    "label",
    [{"Content_Type": "application/x-gzip"}, {"Content_Encoding": "gzip"}],
    ids=["type", "coding"],
)
def test_plain_sitemap_that_is_labelled_gzip_is_read(site, workspace, label):
    workspace.crawl(site.serve("/map.xml.gz", urlset(product := site.product("/p")), **label))
    assert workspace.kept() == {product}


def test_space_in_a_text_sitemap_is_part_of_the_address():
    links = extract(b"http://a.test/a b.html\r\nhttp://a.test/c", "http://a.test/map.txt").links
    assert [link.url for link in links] == ["http://a.test/a%20b.html", "http://a.test/c"]


@pytest.mark.parametrize(
    "text",
    [
        "http://a.test/ 恒远轴承厂\nhttp://b.test/ 大川减速机厂\n",
        "以下两家工厂都生产深沟球轴承。\nhttp://a.test/\nhttp://b.test/\n",
        f"<p>网站地图这样写：</p>{urlset('http://a.test/')}写完上传即可。",
    ],
)
def test_text_that_mentions_addresses_is_no_sitemap(text):
    assert extract(text.encode(), "http://a.test/", "text/plain").text


@pytest.mark.parametrize("way", ["plain", "coded", "packed"])
def test_sitemap_may_be_larger_than_a_page(site, workspace, way):
    first, last = site.product("/first"), site.product("/last")
    padding = f"</url>{'<!--' + ' ' * 2**20 + '-->'}".encode()
    body = urlset(first, last).encode().replace(b"</url>", padding + padding[6:] * 39, 1)
    assert len(body) > LARGEST_PAGE
    workspace.crawl(
        site.serve(
            "/map",
            body if way == "plain" else gzip.compress(body, 1),
            Content_Type="application/xml",
            Content_Encoding="gzip" if way == "coded" else None,
        )
    )
    assert workspace.kept() == {first, last}


@pytest.mark.parametrize("size", [LARGEST_PAGE, LARGEST_LIST])
def test_what_only_starts_as_a_sitemap_is_still_too_large(size):
    with pytest.raises(NotReadable, match="too large"):
        extract(gzip.compress(b"<urlset>" + b" " * size, 1), "http://a.test/")


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("<lastmod> 2024-03-05T08:30:00Z\n</lastmod>", "2024-03-05T08:30Z"),
        ("<lastmod>2024-03-05T08:30+02:00</lastmod>", "2024-03-05T06:30Z"),
        ("<lastmod>2024-03-05</lastmod>", "2024-03-05T00:00+08:00"),
        ("<lastmod>2024/3/5 8:30:09</lastmod>", "2024-03-05T08:30:09+08:00"),
        ("<pubDate>Tue, 05 Mar 2024 08:30:00 GMT</pubDate>", "2024-03-05T08:30Z"),
        ("<published>2020-01-01</published><updated>2024-03-05</updated>", "2024-03-04T16:00Z"),
        ("<lastmod/><dc:date>2024-03-05T08:30:00Z</dc:date>", "2024-03-05T08:30Z"),
        ("<lastmod>0000-00-00</lastmod><pubDate>昨天</pubDate>", "1970-01-01T00:00Z"),
        ("<lastmod>1970-01-01T08:00:01+08:00</lastmod>", "1970-01-01T00:00Z"),
    ],
)
def test_listed_link_says_when_its_page_changed(dates, expected):
    body = urlset("/a", "/b").replace("</loc>", f"</loc>{dates}", 1).encode()
    times = [link.modified for link in extract(body, "http://a.test/").links]
    assert times == [datetime.fromisoformat(expected).timestamp(), 0]


def test_bare_ampersand_in_a_sitemap_is_part_of_the_address(site, workspace):
    urls = [site.product("/p.asp?id=1&lang=cn"), site.product("/p.asp?id=2&lang=cn")]
    workspace.crawl(site.serve("/map.xml", urlset(urls[0], urls[1].replace("&", "&amp;"))))
    assert workspace.kept() == set(urls)


def test_sitemap_index_named_in_robots_txt_is_followed(site, workspace):
    product = site.product("/unlinked")
    part = gzip.compress(urlset(product).encode())
    entry = f"<loc>{site.serve('/1.xml.gz', part, Content_Type='application/gzip')}</loc>"
    index = site.serve("/index.xml", f"<sitemapindex><sitemap>{entry}</sitemap></sitemapindex>")
    site.robots(f"Sitemap: {index}")
    workspace.crawl(site.recipe("/"))
    assert workspace.kept() == {product}


def test_feed_announced_by_a_page_is_followed(site, workspace):
    site.serve("/feed", rss(product := site.product("/unlinked"), "utf-8"))
    workspace.crawl(site.page("/", head='<link type="application/rss+xml" href="/feed">'))
    assert product in workspace.kept()


def test_sitemap_cannot_read_local_files(site, workspace, tmp_path):
    (secret := tmp_path / "secret").write_text("password")
    entity = f'<!DOCTYPE urlset [<!ENTITY s SYSTEM "{secret.as_uri()}">]>'
    workspace.crawl(site.serve("/", entity + urlset(site.url("/leak/&s;"), site.url("/plain"))))
    assert "/plain" in site.paths
    assert not [path for path in site.paths if "password" in path]


def test_broken_sitemaps_do_not_end_the_crawl(site, workspace):
    bodies = [b"\x1f\x8bnot gzip", "<urlset ", '<?xml version="1.0" encoding="none"?><rss></rss>']
    urls = [site.serve(f"/{n}", body, Content_Type="text/xml") for n, body in enumerate(bodies)]
    stats = workspace.crawl([*urls, product := site.product("/last")])
    assert workspace.kept() == {product}
    assert stats.statuses.total() == 4
