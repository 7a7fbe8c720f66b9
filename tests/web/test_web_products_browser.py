"""The table of products and the comparison, in a real browser."""

import re
from urllib.parse import unquote

import pytest
from catalogue import BOOKLET, COMPRESSORS, HOSTILE_VALUE, SOUTH
from playwright.sync_api import expect
from showroom import PHONE, TOO_SMALL


def follow(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("link", name=name, exact=True).first.click()


def search(tab, query):
    tab.fill("#q", query)
    with tab.expect_navigation():
        tab.press("#q", "Enter")


def tick(tab, model):
    tab.get_by_label(f"Compare {model}", exact=True).click()
    expect(tab.locator(".tray")).to_contain_text(model)


def models(tab):
    return tab.locator(".model").all_inner_texts()


@pytest.mark.parametrize("has_scripts", [True, False])
def test_ticks_last_across_pages_and_queries(shop, visit, has_scripts):
    tab = visit(f"{shop.url}/?q=空压机 功率200kW以下", java_script_enabled=has_scripts)
    follow(tab, "See the products that meet this →")
    follow(tab, "功率 ↕")
    assert models(tab)[:3] == ["NB-1", "SV-10", "NB-2"]  # 4 kW, 10 hp and 8 kW.
    tick(tab, "SV-10")
    tick(tab, "NB-2")
    follow(tab, "Next")
    tick(tab, "NB-25")
    search(tab, "离心泵")
    tick(tab, "LP-80")
    tab.get_by_role("link", name="Take off NB-2", exact=True).click()
    expect(tab.locator(".tray .count")).to_have_text("3")

    other = visit(tab.url, java_script_enabled=has_scripts)  # The address holds it all.
    follow(other, "Compare 3")
    assert models(other) == ["SV-10", "NB-25", "LP-80"]
    follow(other, "Take off NB-25")
    follow(other, "← Back to the products")
    expect(other.locator("#q")).to_have_value("离心泵")
    expect(other.locator(".tray .chip")).to_have_text(["SV-10", "LP-80"])
    other.get_by_role("link", name="Clear").click()
    expect(other.locator(".tray")).to_be_hidden()
    assert "ids" not in other.url


def test_filters_narrow_and_come_off_without_javascript(shop, visit):
    tab = visit(f"{shop.url}/?q=空压机&view=products&page=2", java_script_enabled=False)
    tab.locator("summary", has_text="冷却方式").click()
    expect(tab.locator("[open] a")).to_have_text(["风冷 22", "水冷 6"])
    follow(tab, "水冷 6")
    expect(tab.locator("summary", has_text="冷却方式")).to_have_count(0)
    tab.locator("summary", has_text="重量").click()
    follow(tab, "5500kg 1")
    assert models(tab) == ["SV-200"]
    follow(tab, "Take off 重量 5500 kg")
    follow(tab, "重量 ↕")
    follow(tab, "重量 ↑")
    assert models(tab) == ["SV-200", *(f"NB-{n}" for n in range(25, 20, -1))]
    expect(tab.locator("td.sorted").first).to_have_text(re.compile(r"5500 kg\s+from 5.5t"))
    follow(tab, "Take off 冷却方式 = 水冷")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert (len(lines), lines[1].split(",")[1]) == (1 + COMPRESSORS, "SV-200")


def test_differences_are_marked_and_values_lead_to_their_sources(shop, visit):
    tab = visit(f"{shop.url}/?view=products&by=功率")
    tick(tab, "NB-1")
    tick(tab, "SV-10")
    follow(tab, "Compare 2")
    expect(tab.locator(".differs th")).to_have_text(["功率 ≠"])
    expect(tab.locator("tbody")).to_contain_text(HOSTILE_VALUE)
    assert tab.locator("main img").count() == 0
    follow(tab, "Only differences")
    expect(tab.locator("tbody th")).to_have_text(["功率 ≠", "Source"])
    assert tab.get_by_role("link", name="Original").last.get_attribute("href") == SOUTH
    tab.locator(".value").last.click()
    expect(tab.locator("table.grid")).to_contain_text("10HP")


def test_a_source_opens_at_its_page_or_sheet(shop, visit):
    tab = visit(f"{shop.url}/?q=QF-25&view=products")
    follow(tab, "QF-25")
    expect(tab.locator(":target")).to_have_text("Sheet 球阀 #1")
    tab.goto(f"{shop.url}/?q=LP-50&view=products")
    tick(tab, "LP-50")
    follow(tab, "Compare 1")
    assert tab.get_by_role("link", name="Original").get_attribute("href") == f"{BOOKLET}#page=2"
    tab.locator(".value").first.click()
    expect(tab.locator(":target")).to_have_text("Page 2")


def test_a_product_that_only_its_page_matches_is_marked(shop, visit):
    tab = visit(f"{shop.url}/?q=喷砂 功率4kW&view=products", locale="zh-CN")
    expect(tab.locator("tbody .badge")).to_have_text(["页面提及"])
    search(tab, "空压机 功率4kW")
    assert models(tab) == ["NB-1"]
    expect(tab.locator(".badge")).to_have_count(0)


def test_the_keyboard_ticks_up_to_the_limit_and_chooses_a_filter(shop, visit):
    tab = visit(f"{shop.url}/?q=空压机&view=products")
    tab.get_by_role("checkbox").first.focus()
    for key in ("Space", "ArrowDown") * 20:
        tab.keyboard.press(key)
    expect(tab.get_by_role("checkbox", checked=True)).to_have_count(20)
    follow(tab, "Next")
    expect(tab.get_by_role("checkbox").first).to_be_disabled()
    expect(tab.get_by_role("status")).to_have_text("Up to 20 can be compared.")
    tab.locator(".tray .chip").first.press("Enter")
    expect(tab.get_by_role("link", name="Compare 19")).to_be_focused()
    expect(tab.get_by_role("checkbox").first).to_be_enabled()

    cooling = tab.locator("summary", has_text="冷却方式")
    cooling.focus()
    for key in ("Enter", "Tab", "Escape"):
        tab.keyboard.press(key)
    expect(cooling).to_be_focused()
    expect(tab.locator("[open]")).to_have_count(0)
    with tab.expect_navigation():
        for key in ("Enter", "Tab", "Enter"):
            tab.keyboard.press(key)
    assert "冷却方式=风冷" in unquote(tab.url)
    expect(tab.locator(".tray .count")).to_have_text("19")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_phone_has_large_targets_and_a_fixed_first_column(shop, visit, language):
    def check():
        assert tab.evaluate("document.documentElement.scrollWidth") <= 320
        assert tab.eval_on_selector_all("a:not(.skip), summary, button, #q", TOO_SMALL) == []
        tab.locator(".sheet").evaluate("sheet => sheet.scrollLeft = 9999")
        assert tab.locator(".sheet").evaluate("sheet => sheet.scrollLeft") > 100
        assert tab.locator("tbody th").first.bounding_box()["x"] == 0

    tab = visit(f"{shop.url}/?q=空压机 功率≥5kW&view=products&by=重量&lang={language}", **PHONE)
    for at in range(3):
        tab.get_by_role("checkbox").nth(at).tap()
    tab.locator("summary").last.tap()
    expect(tab.locator("[open] a").first).to_be_in_viewport(ratio=1)
    check()
    with tab.expect_navigation():
        tab.locator(".tray .button").tap()
    check()
