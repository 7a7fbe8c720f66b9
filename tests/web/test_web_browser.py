import csv
import re
from urllib.parse import quote, unquote

import pytest
from playwright.sync_api import expect
from showroom import (
    BEARINGS,
    HOSTILE_IDS,
    HOSTILE_TITLE,
    LATHE,
    ORIGINAL,
    PHONE,
    REPRINT,
    TOO_SMALL,
    serving,
    write_records,
)

from chuisou import Workspace

HOSTILE_VIEWS = [
    "/?q=法兰",
    f"/?q={quote(HOSTILE_TITLE)}&site={quote(HOSTILE_TITLE)}",
    "/?q=法兰&view=suppliers",
    "/crawl",
    f"/page?url={quote(HOSTILE_IDS[0])}&q=script 法兰",
    *(f"/{view}?url={quote(name)}" for view in ("page", "explain") for name in HOSTILE_IDS),
]
VIEWS = [
    "/",
    "/?q=轴承&page=2",
    "/?q=回转支承&view=suppliers",
    "/?q=车床&site=lathes.example",
    "/?q=五花肉",
    "/?q=zhoucheng",
    "/?q=CK6140&page=9",
    "/?view=changes",
    "/?q=" + "z" * 300,
    "/?page=0",
    f"/page?url={ORIGINAL}",
    f"/explain?url={REPRINT}",
    "/crawl",
]


def crawled_views(demo):
    """With the explanation of a page of each verdict and reason."""
    examples = [quote(row["example"]) for row in demo.json("/api/crawl")["reasons"]]
    views = ["/crawl", "/?q=轴承", "/?q=车床 功率7-15kW&view=products", "/?q=轴承&view=suppliers"]
    return [demo.url + it for it in (*views, *(f"/explain?url={url}" for url in examples))]


def link(tab, name):
    return tab.get_by_role("link", name=name).first


def test_everything_works_without_javascript(server, visit):
    tab = visit(server.url, java_script_enabled=False)
    tab.fill("#q", "深沟球轴承")
    tab.press("#q", "Enter")
    expect(tab.locator(".summary h2")).to_have_text(f"{BEARINGS} full matches")
    assert unquote(tab.url) == f"{server.url}/?q=深沟球轴承"
    assert tab.locator(".hit h3 mark").first.inner_text() == "深沟球轴承"
    seen = tab.locator(".hit .url").all_inner_texts()
    for number in (2, 3):
        link(tab, "Next").click()
        tab.wait_for_url(f"**page={number}")
        seen += tab.locator(".full .url").all_inner_texts()
    assert len(seen) == len(set(seen)) == BEARINGS
    assert ORIGINAL in tab.locator(".partial .url").all_inner_texts()
    expect(tab.get_by_role("heading", name="Partial matches")).to_be_visible()
    expect(link(tab, "Next")).to_have_count(0)

    tab.locator(".sites").get_by_text("b.example").click()
    expect(tab.locator(".summary h2")).to_have_text(f"{BEARINGS // 2} full matches")
    with tab.expect_download() as download:
        link(tab, "Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["site"] for row in csv.DictReader(file)] == ["b.example"] * (BEARINGS // 2)

    link(tab, "Crawl").click()
    expect(link(tab, "Refresh")).to_be_visible()
    tab.get_by_label("Explain a URL").fill(REPRINT)
    tab.get_by_role("button", name="Explain").click()
    expect(tab.locator(".verdict")).to_contain_text(re.compile(r"Duplicate\s+near-duplicate"))


def test_a_hit_leads_to_its_text_copies_and_similar_pages(server, visit):
    tab = visit(f"{server.url}/?q=CK6140")
    assert tab.locator(".hit h3 a").first.get_attribute("href") == ORIGINAL
    link(tab, "1 copy").click()
    expect(tab.locator(".text")).to_have_text(LATHE)
    expect(tab.locator("#copies")).to_contain_text(REPRINT)
    expect(tab.locator("#similar")).to_contain_text("note-1")
    expect(tab.locator("#q")).to_have_value("CK6140")


def test_the_stored_text_marks_the_query_in_prose_and_tables(shop, visit):
    tab = visit(f"{shop.url}/?q=nb7 噴砂")
    link(tab, "Stored text").click()
    expect(tab.locator(".stored .text mark")).to_have_text(["喷砂"])
    expect(tab.locator(".stored td mark")).to_have_text(["NB-7"])


def test_nothing_links_to_the_demos_stopped_sites(demo, visit, chuisou):
    tab = visit(f"{demo.url}/?q=6204-2RS")
    tab.locator(".hit h3 a").first.click()
    expect(tab.locator(".stored h1")).to_contain_text("6204-2RS")
    for view in (tab.url, f"{demo.url}/?q=轴承&view=suppliers", f"{demo.url}/?view=changes"):
        tab.goto(view)
        assert set(tab.eval_on_selector_all("a", "all => all.map(it => it.origin)")) == {demo.url}
    assert "<a " not in chuisou("report", "-o", "-", "-w", demo.folder).stdout


def test_suppliers_can_be_sorted_and_show_where_each_detail_is_from(server, visit):
    tab = visit(f"{server.url}/?q=回转支承")
    link(tab, "Suppliers").click()
    link(tab, "Date").click()
    tab.wait_for_url("**view=suppliers&sort=date")
    newest = tab.locator(".supplier").first
    expect(newest.locator("h3")).to_have_text("洛阳青岩精密轴承有限公司")
    phone = newest.locator("dd", has_text="0379-64921853")
    expect(phone.get_by_role("link")).to_have_attribute("href", "https://qingyan.example/")
    link(newest, "1 matching page").click()
    expect(tab.locator(".sites [aria-current]")).to_contain_text("qingyan.example")


def test_an_empty_result_offers_ways_on(server, visit):
    tab = visit(f"{server.url}/?q=zhoucheng")
    tab.locator(".suggestion").get_by_role("link", name="轴承").click()
    expect(tab.locator(".hit")).to_have_count(10)
    tab.goto(f"{server.url}/?q=CK6140&site=a.example")
    expect(tab.locator(".tips")).to_be_visible()
    link(tab, "Search all sites").click()
    expect(tab.locator(".full .url")).to_have_text(ORIGINAL)
    tab.goto(f"{server.url}/?q=CK6140&page=400")
    link(tab, "Go to the last page").click()
    expect(tab.locator(".full .url")).to_have_text(ORIGINAL)


def test_the_language_follows_the_browser_until_the_address_names_one(server, visit):
    tab = visit(f"{server.url}/?q=轴承&page=2", locale="zh-CN")
    expect(tab.locator("html")).to_have_attribute("lang", "zh-Hans")
    link(tab, "抓取").click()
    expect(tab.locator("#setbacks")).to_contain_text("记录有误")
    tab.go_back()
    link(tab, "English").click()
    expect(tab.locator(".pager [aria-current]")).to_have_text("2")
    tab.fill("#q", "车床")
    tab.get_by_role("button", name="Search").click()
    link(tab, "Stored text").click()
    expect(tab.locator(".text")).to_be_visible()
    shared = visit(tab.url, locale="zh-CN")
    expect(shared.locator("html")).to_have_attribute("lang", "en")


def test_completion_by_keyboard_and_by_pointer(server, visit):
    tab = visit(f"{server.url}/?q=轴承")
    box, options = tab.get_by_role("combobox"), tab.get_by_role("option")
    tab.keyboard.press("/")
    tab.keyboard.type("数控")
    expect(options).to_have_count(2)
    tab.keyboard.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    expect(box).to_have_value("数控")
    tab.keyboard.press("ArrowDown")
    expect(box).to_have_attribute("aria-expanded", "true")
    tab.keyboard.press("ArrowUp")
    expect(options.last).to_have_attribute("aria-selected", "true")
    expect(box).to_have_attribute("aria-activedescendant", options.last.get_attribute("id"))
    chosen = options.last.inner_text()
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"**/?q={quote(chosen)}")
    box.fill("深沟")
    options.first.click()
    tab.wait_for_url(f"**/?q={quote('深沟球轴承')}")


def test_enter_belongs_to_the_input_method_while_it_composes(server, visit):
    tab = visit(server.url)
    asked, method = [], tab.context.new_cdp_session(tab)
    tab.on("request", lambda request: "q=" in request.url and asked.append(unquote(request.url)))
    tab.get_by_role("combobox").fill("数控")
    expect(tab.get_by_role("option")).to_have_count(2)
    tab.keyboard.press("ArrowDown")
    asked.clear()
    method.send("Input.imeSetComposition", {"text": "che", "selectionStart": 3, "selectionEnd": 3})
    tab.keyboard.press("Enter")
    tab.wait_for_timeout(300)
    assert asked == []
    expect(tab.get_by_role("listbox")).to_be_hidden()
    method.send("Input.insertText", {"text": "车"})
    expect(tab.get_by_role("option")).to_have_text(["数控车床"])
    assert asked == [f"{server.url}/api/complete?q=数控车"]
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"**/?q={quote('数控车')}")


def assert_sanitized(tab):
    assert (
        tab.locator("body script, main img, main b:text('法兰'), [onload], [onerror]").count() == 0
    )
    assert "\u202e" not in tab.content()
    protocols = tab.eval_on_selector_all("a", "links => links.map(link => link.protocol)")
    assert protocols
    assert set(protocols) <= {"http:", "https:"}


def test_crawled_text_and_queries_stay_text(server, visit):
    tab = visit(server.url)
    for view in HOSTILE_VIEWS:
        assert tab.goto(server.url + view).status == 200
        assert "<script>alert(1)</script>" in tab.inner_text("main"), view
        assert_sanitized(tab)


@pytest.mark.parametrize(("locale", "scheme"), [("en", "light"), ("zh", "dark")])
def test_every_view_fits_a_small_phone_and_a_finger(server, demo, visit, locale, scheme):
    tab = visit(server.url, locale=locale, color_scheme=scheme, **PHONE)
    crawled = visit(demo.url, locale=locale, **PHONE)
    for each, url in [
        *((tab, server.url + it) for it in VIEWS),
        *((crawled, it) for it in crawled_views(demo)),
    ]:
        each.goto(url)
        assert each.evaluate("document.documentElement.scrollWidth") <= 320, url
        assert each.eval_on_selector_all("a:not(.skip), button, input", TOO_SMALL) == [], url
    red = int(re.findall(r"\d+", tab.evaluate("getComputedStyle(document.body).background"))[0])
    assert (red < 128) == (scheme == "dark")


def test_the_chinese_page_has_no_english(server, demo, visit):
    """Apart from commands, addresses, the pages' own words and a few names."""
    said = """() => {
      const quoted = "code, .url, .sites, .hits, .stored aside, .change h3, .subject :is(a, small)";
      document.querySelectorAll(quoted).forEach(it => it.remove());
      const labelled = [...document.querySelectorAll("*")].flatMap(it =>
        ["title", "aria-label", "placeholder", "alt"].map(name => it.getAttribute(name) ?? ""));
      return [document.title, document.body.innerText, ...labelled].join("\\n");
    }"""
    unknown = "/explain?url=x", "/page?url=x", "/none", "/compare?ids=1", "/explain?url=broken"
    own = [server.url + it for it in (*VIEWS, *unknown) if "zzz" not in it and "zhou" not in it]
    for urls in (own, crawled_views(demo)):
        tab = visit(urls[0], locale="zh-CN")
        for url in urls:
            tab.goto(url)
            text = re.sub(
                r"\S*(?:://|\.example|@)\S*|chuisou[ a-z-]*|--[a-z-]+|“.*?”", "", tab.evaluate(said)
            )
            words = set(re.findall("[A-Za-z][a-z]{2,}", text))
            assert words <= {"English", "Excel", "robots", "txt", "min", "rpm", "broken"}, url


def test_the_shares_of_an_explanation_add_up(tmp_path, visit):
    words = "车床 主轴 导轨 轴承 刀架 卡盘 螺纹 零件 淬火 磨削 床身 加工"
    (tmp_path / "topic.txt").write_text("\n".join([*words.split(), "二手 -6"]), encoding="utf-8")
    pages = write_records(tmp_path / "a.jsonl", [{"id": "used", "text": f"{LATHE}二手出售。"}])
    with Workspace(tmp_path / "own", create=True) as workspace:
        workspace.add(pages, topic=tmp_path / "topic.txt")
    with serving(tmp_path / "own") as own:
        answer, tab = own.json("/api/explain", url="used"), visit(f"{own.url}/explain?url=used")
        assert answer["other_terms"]
        assert answer["cosine"] == pytest.approx(
            sum(term["share"] for term in answer["terms"]) + answer["other_share"]
        )
        *shares, total = map(float, tab.locator(".terms td:last-child").all_inner_texts())
        assert sum(shares) == pytest.approx(total, abs=0.001)
        assert f"{total:.4f}" in tab.inner_text(".verdict")
        expect(tab.locator(".terms tr:has(rect.out) th")).to_have_text("二手")
        tab.close()


def test_the_report_is_the_crawl_view_in_one_file(server, visit, chuisou, tmp_path):
    assert "chuisou-report.html" in chuisou("report", "-w", server.folder).stderr
    live, tab = visit(f"{server.url}/crawl"), visit((tmp_path / "chuisou-report.html").as_uri())
    for part in ("counts", "harvest", "cosines", "just_below", "just_above", "hosts", "copies"):
        assert tab.inner_text(f"#{part}") == live.inner_text(f"#{part}")
    assert tab.inner_html("#cosines svg") == live.inner_html("#cosines svg")
    expect(tab.locator("text.threshold")).to_contain_text("r = 0.0")
    expect(tab.locator(".report")).to_have_css("display", "grid")  # The policy lets the style in.
    assert tab.locator("script, link, [src]").count() == 0
    assert_sanitized(tab)
