import subprocess
import time
from itertools import pairwise

import psutil
import pytest
from drawn import FANS, PUMPS, photograph, saved, scan, table, values

from chuisou.extract import ocr
from chuisou.store import Status

TEXT = "本系列单级离心泵的叶轮经过动平衡校正，采用机械密封，适用于工业给排水。"
REVISED = (*PUMPS[:2], ("QLB65-40", "25", "52", "7.5"))


def product_page(site, path, *pictures, links=(), name="QLB50 离心泵"):
    images = "".join(f'<img src="/wait.gif" data-src="{each}">' for each in pictures)
    return site.page(path, *links, title=name, text=f"{TEXT}</p><h1>{name}</h1>{images}<p>")


def picture(site, path, image):
    return site.serve(path, saved(image), Content_Type="image/png")


def models(workspace):
    return {product.model: product for product in workspace.products("", 100).products}


def test_a_pictures_table_becomes_its_pages_products_and_is_no_change(workspace, site):
    picture(site, "/table.png", table())
    picture(site, "/photo.png", photograph())
    url = product_page(site, "/pump.html", "/photo.png", "/table.png")
    workspace.crawl(url)
    before = workspace.page(url)
    assert site.paths == ["/pump.html"]

    stats = workspace.crawl(ocr=True)
    assert (stats.fetched, stats.pictures_seen, stats.pictures_passed_over) == (0, 2, 1)
    assert site.requests("/table.png")[0].headers["Referer"] == url
    product, page = models(workspace)["QLB65-40"], workspace.page(url)
    assert (product.url, values(product)["扬程"], workspace.found("QLB80-50")) == (url, 48, [url])
    assert workspace.picture(*product.pictures).data == saved(table())
    assert (page.verdict, page.last_changed) == (before.verdict, before.last_changed)
    assert (stats.changed, workspace.history(url).versions) == (0, [])

    stats = workspace.refresh()
    assert (stats.pictures_seen, stats.changed, len(site.requests("/photo.png"))) == (0, 0, 1)
    site.serve("/table.png", "<p>网站维护中</p>")
    workspace.refresh()
    assert workspace.reindex(reread=True).pictures_seen == 0
    assert models(workspace)["QLB65-40"] == product

    picture(site, "/table.png", table(REVISED))
    workspace.refresh()
    assert values(models(workspace)["QLB65-40"])["扬程"] == 52
    assert workspace.found("QLB80-50") == []


def test_pictures_obey_robots_the_delay_and_the_address_guard(workspace, site, new_site):
    inner, tiny = new_site("inner.example"), photograph(size=(64, 64))
    site.robots("User-agent: *", "Disallow: /closed")
    wanted = [picture(site, f"/{name}.png", tiny) for name in ("a", "b", "closed", "excluded")]
    hops = [site.redirect("/in.png", inner.url("/2.png")), site.redirect("/to.png", "/closed.png")]
    later = site.product("/later.html")
    url = product_page(site, "/pump.html", *wanted, *hops, inner.url("/1.png"), links=[later])
    stats = workspace.crawl(url, ocr=True, delay=0.15, exclude=["excluded"])
    assert {*site.paths} == {"/pump.html", "/a.png", "/b.png", "/in.png", "/later.html", "/to.png"}
    assert min(after.at - before.at for before, after in pairwise(site.log)) >= 0.15
    assert (inner.connections, stats.fetched, stats.pictures_seen) == (0, 2, 1)
    assert any("robots.txt forbids it" in note for note in stats.notes)


def test_only_product_pages_have_theirs_fetched_even_from_another_host(workspace, site, new_site):
    cdn = new_site("cdn.example")
    shared = picture(cdn, "/table.png", table())
    other = product_page(site, "/b.html", shared, name="QLB80 离心泵")
    site.page(
        "/about.html", title="公司简介", text=f'{TEXT}</p><h1>公司简介</h1><img src="/us.png">'
    )
    first = product_page(site, "/a.html", shared, links=[other, "/about.html"])
    workspace.crawl(first, ocr=True, same_site=True, allow_networks=["127.0.0.1"], dedup=False)
    assert (cdn.paths, site.requests("/us.png")) == (["/table.png"], [])
    assert cdn.log[-1].headers["Referer"] == site.url()
    assert sorted(workspace.found("QLB65-40")) == [first, other]
    workspace.remove(first)
    assert workspace.picture(1)
    workspace.remove(other)
    assert workspace.picture(1) is None


def test_a_crawled_scan_is_judged_by_its_text_and_follows_a_new_edition(workspace, site):
    url = site.serve("/a.pdf", scan(table()), Content_Type="application/pdf")
    stats = workspace.crawl(url)
    assert (stats.statuses[Status.KEPT], stats.skipped, workspace.found("离心泵")) == (1, 0, [url])
    assert (workspace.refresh().pictures_seen, workspace.history(url).versions) == (0, [])
    site.serve("/a.pdf", scan(table(REVISED)), Content_Type="application/pdf")
    assert workspace.refresh().changed == 1
    assert values(models(workspace)["QLB65-40"])["扬程"] == 52


def test_without_the_extra_pages_are_counted_and_no_picture_is_fetched(
    workspace, site, monkeypatch
):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    site.serve("/a.pdf", scan(table()), Content_Type="application/pdf")
    stats = workspace.crawl(product_page(site, "/pump.html", "/t.png", links=["/a.pdf"]), ocr=True)
    assert site.paths == ["/pump.html", "/a.pdf"]
    assert any(note.startswith("2 pages needed OCR") for note in stats.notes)


def test_reading_goes_on_behind_the_crawl_and_after_a_kill(chuisou, workspace, site):
    picture(site, "/1.png", table())
    picture(site, "/2.png", table(FANS, "轴流风机"))
    gate, url = site.hold("/2.png"), product_page(site, "/pump.html", "/1.png", "/2.png")
    command = chuisou.line("crawl", url, "--ocr", "--delay", 0, "--timeout", 100)
    with subprocess.Popen(command, cwd=chuisou.folder, stderr=subprocess.PIPE, text=True) as run:
        if not any("pictures 1 of 2" in line for line in run.stderr):
            pytest.fail("The first picture was not read while the second was awaited.")
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    gate.release.set()
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(is_alive, children))
    assert workspace.crawl().pictures_seen == 1
    assert (len(site.requests("/1.png")), len(models(workspace))) == (1, 5)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_shared_store_keeps_pictures_alike(workspace, site, database):
    picture(site, "/table.png", table())
    site.serve("/a.pdf", scan(table(FANS, "轴流风机")), Content_Type="application/pdf")
    url = product_page(site, "/pump.html", "/table.png", links=["/a.pdf"])
    workspace.crawl(url, ocr=True, store=database)
    workspace.refresh()
    assert (len(models(workspace)), workspace.found("QLB80-50")) == (5, [url])
    (number,) = models(workspace)["QLB80-50"].pictures
    assert workspace.picture(number).data == saved(table())
    workspace.remove(url)
    assert workspace.picture(number) is None


def test_pages_that_differ_only_in_their_pictures_each_have_products(workspace, site):
    tables = picture(site, "/1.png", table()), picture(site, "/2.png", table(FANS, ""))
    copy = product_page(site, "/b.html", tables[1])
    workspace.crawl(product_page(site, "/a.html", tables[0], links=[copy]), ocr=True)
    assert workspace.outcome(copy)[0] is Status.DUPLICATE
    assert (models(workspace)["TFG-560"].url, workspace.found("TFG-560")) == (copy, [copy])
