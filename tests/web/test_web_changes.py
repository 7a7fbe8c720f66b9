"""The changes in the API, on the page and in the feed."""

import csv
import io
import json
from urllib.parse import urljoin

import pytest
from lxml import etree
from playwright.sync_api import expect
from showroom import serving

from chuisou import Workspace

ATOM = {"a": "http://www.w3.org/2005/Atom"}
HOSTILE = "<img src=x onerror=alert(1)>]]>&nbsp;\ufffe"


def record(name, price, remark=""):
    text = f"{name}型螺杆式空压机。\n型号：{name}\n功率：22kW\n价格：{price}元\n{remark}"
    return {"id": name, "title": f"{name} 空压机{remark}", "text": text}


@pytest.fixture(scope="module")
def trading(tmp_path_factory):
    """502 records, of which the next run changes one, and the one after that another."""
    folder = tmp_path_factory.mktemp("trading")
    runs = [record(f"LG-{n}", 900) for n in range(502)], [record("LG-7", 950)]
    with Workspace(folder / "workspace", create=True) as workspace:
        for records in (*runs, [record("LG-8", 900, HOSTILE)]):
            (folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
            workspace.add(folder / "a.jsonl", dedup=False)
    with serving(folder / "workspace") as running:
        yield running
        assert running.stop() == ""


def entries(server, **parameters):
    answer = server.get("/api/changes.atom", **parameters)
    assert answer.headers["content-type"].startswith("application/atom+xml")
    feed = etree.fromstring(answer.body)
    for each in (feed, *feed.findall("a:entry", ATOM)):
        assert [len(each.findall(f"a:{it}", ATOM)) for it in ("id", "title", "updated")] == [1] * 3
    return {it.findtext("a:id", "", ATOM): it for it in feed.findall("a:entry", ATOM)}


def test_the_api_lists_the_latest_run_or_a_period(trading):
    assert [it["url"] for it in trading.json("/api/changes")["changes"]] == ["LG-8"]
    found = trading.json("/api/changes", since="7d", limit=1, page=2)
    (value,) = found["changes"][0]["details"]["products"][0]["values"]
    assert (found["total"], value["before"], value["after"]) == (504, "900元", "950元")
    table = trading.get("/api/changes.csv", q="LG-7", since="7d").body.decode("utf-8-sig")
    assert [it["kind"] for it in csv.DictReader(io.StringIO(table))] == [*["changed"] * 2, "added"]
    refused = trading.get("/api/changes", since="soon")
    assert (refused.status, json.loads(refused.body)["error"]) == (400, "bad_since")


def test_the_feed_has_every_run_with_ids_that_last(trading):
    found = entries(trading)
    assert len(found) == 2 + 500 + 1
    assert entries(trading, lang="zh").keys() == found.keys()
    narrowed = entries(trading, q="LG-7")
    assert len(narrowed) == 2
    assert narrowed.keys() < found.keys()
    (rest,) = (it for it in found.values() if "2 more" in it.findtext("a:title", "", ATOM))
    address = urljoin("/api/changes.atom", rest.find("a:link", ATOM).get("href"))
    assert trading.get(address).status == 200


@pytest.mark.parametrize("width", [360, 1280])
def test_the_view_shows_what_differs_and_fits(trading, visit, width):
    tab = visit(f"{trading.url}/?q=空压机&lang=zh", viewport={"width": width, "height": 800})
    tab.get_by_role("link", name="变动", exact=True).click()
    expect(tab.locator(".change .after").last).to_contain_text("<img src=x")
    tab.get_by_role("link", name="7 天").click()
    expect(tab.locator(".values ins")).to_have_text("950元")
    expect(tab.locator(".change")).to_have_count(20)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert "changes.atom?q=" in tab.get_by_role("link", name="订阅变动").get_attribute("href")
