"""Narrowing a search to one site, and naming a page by its address."""

import html
import re

import pytest
from playwright.sync_api import expect
from showroom import serving, write_records

from chuisou import Workspace

SITES = [f"s{number:02}.example" for number in range(15)]
ADDRESSES = [
    "https://s00.example/产品/车床 甲.html?型号=甲",
    "https://www.轴承.example/#/产品/车床",
    "https://s00.example/%B3%B5%B4%B2.asp?id=1",
]


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    folder = tmp_path_factory.mktemp("market")
    rows = [{"url": f"https://{site}/", "text": f"{site} 供应齿轮。"} for site in SITES]
    rows += ({"url": url, "text": f"数控车床 CK{at}"} for at, url in enumerate(ADDRESSES))
    (folder / "报价 (2).txt").write_text("数控车床的报价单。", encoding="utf-8")
    with Workspace(folder / "market", create=True) as workspace:
        files = write_records(folder / "pages.jsonl", rows), folder / "报价 (2).txt"
        workspace.add(files, threshold=0, dedup=False)
    with serving(folder / "market") as running:
        yield running
        assert running.stop() == ""


def test_every_site_can_be_chosen_and_the_others_stay_listed(market, visit):
    tab = visit(f"{market.url}/?q=齿轮", java_script_enabled=False)
    sites = tab.locator(".sites a:has(small) span")
    expect(sites).to_have_text(SITES[:12])
    tab.get_by_role("link", name="List all 15 sites").click()
    sites.last.click()
    expect(tab.locator(".hit .url")).to_have_text([f"https://{SITES[-1]}/"])
    expect(sites).to_have_text(SITES)
    tab.get_by_role("link", name=f"Take off Only {SITES[-1]}").click()
    expect(tab.locator(".summary h2")).to_have_text("15 full matches")


def test_a_chosen_site_is_plainly_shown_and_a_new_query_drops_it(market, visit):
    tab = visit(f"{market.url}/?q=齿轮&site={SITES[-1]}")
    expect(tab.locator(".narrowed")).to_have_text(f"Only {SITES[-1]}")
    expect(tab.locator(".sites [aria-current]")).to_contain_text(SITES[-1])
    tab.fill("#q", "车床")
    tab.press("#q", "Enter")
    expect(tab.locator(".summary h2")).to_have_text("4 full matches")
    expect(tab.locator(".narrowed")).to_have_count(0)

    tab.goto(f"{market.url}/?q=车床&site={SITES[-1]}")
    tab.locator(".sites").get_by_text(SITES[0]).click()
    expect(tab.locator(".summary h2")).to_have_text("2 full matches")


def test_the_keyboard_reaches_the_sites_before_the_hits_and_can_skip_them(market, visit):
    tab = visit(f"{market.url}/?q=齿轮")
    for _ in range(15):
        tab.keyboard.press("Tab")
    expect(tab.locator(".sites :focus")).to_have_text("All sites")
    tab.locator(".skip").press("Enter")
    tab.keyboard.press("Tab")
    expect(tab.locator("#found :focus")).to_have_count(1)


def test_a_page_is_found_by_its_address_as_it_is_displayed(market):
    shown = re.findall('<p class="url">(.*?)</p>', market.get("/", q="车床").text)
    hits = market.json("/api/search", q="车床")["hits"]
    assert len(hits) == 4
    for address, hit in zip(map(html.unescape, shown), hits, strict=True):
        for typed in (address, f" {address} ", address.removeprefix("https://")):
            assert market.json("/api/page", url=typed)["url"] == hit["url"]
            assert market.json("/api/explain", url=typed)["url"] == hit["url"]
