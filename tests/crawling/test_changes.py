"""What a buyer is told after a refresh or an `add`."""

import csv
import io
import json
import random
import subprocess
import time
from datetime import date, timedelta

import pytest

from chuisou.errors import InputError
from chuisou.extract import document
from chuisou.ingest.pipeline import Pipeline
from chuisou.store import Reading
from chuisou.store.changes import LineChange, ValueChange
from chuisou.store.leases import Leases
from chuisou.store.records import Body

PARTS = "深沟球轴承 齿轮减速机 液压油缸 数控车床 注塑模具 离心泵 球阀 滚珠丝杠".split()
USES = "矿山 港口 造纸 纺织 冶金 化工 食品 船舶 电力 建材 农业 印刷".split()
STORY = (
    "先把排骨焯水，再放姜片和葱段，小火慢炖，出锅前撒一点香菜。孩子们放学回来闻到香味，都围在厨房门口。"
    "奶奶说冬天喝热汤最暖和，爷爷又去院子里拔了两棵白菜，全家人坐在一起聊起小时候的趣事。"
)


class Maker:
    """A site whose counter and sidebar change at every request."""

    def __init__(self, site, size=8):
        self.site, self.rng, self.hits, self.footer = site, random.Random(size), 100, "宏远机械厂"
        self.texts = {n: self.text(n) for n in range(size)}
        self.rows = {n: {f"HY{n}0{k}": [5 * k + n, 100 * k] for k in (1, 2)} for n in range(size)}
        self.urls = [self.serve(n) for n in range(size)]

    def text(self, n):
        uses = "、".join(self.rng.sample(USES, 5))
        return (
            f"HY{n}系列{PARTS[n % 8]}用于{uses}行业，零件经过淬火和磨削加工。交货期为{20 + n}天。"
        )

    def serve(self, n, path=None):
        self.site.routes[path := path or f"/p{n}.html"] = lambda request: request.reply(
            self.html(n)
        )
        return self.site.url(path)

    def html(self, n):
        self.hits += self.rng.randrange(1, 9)
        rows = "".join(f"<tr><td>{m}<td>{a}<td>{b}" for m, (a, b) in self.rows[n].items())
        others = "".join(f"<li>HY{it} {PARTS[it % 8]}" for it in self.rng.sample(range(8), 3))
        return (
            f"<title>HY{n} {PARTS[n % 8]}</title><h1>HY{n} {PARTS[n % 8]}</h1>"
            f"<p>{self.texts[n]}</p><p>已有{self.hits}人围观</p>"
            f"<table><tr><th>型号<th>功率(kW)<th>价格(元){rows}</table>"
            f"<h3>看了又看</h3><ul>{others}</ul><div>{self.footer}</div>"
        )


@pytest.fixture
def maker(site, workspace):
    maker = Maker(site)
    workspace.crawl(maker.urls)
    return maker


def listed(workspace, query="", **options):
    return [(it.kind, it.url) for it in workspace.changes(query, **options).changes]


def test_a_first_crawl_adds_what_is_on_the_topic(site, workspace):
    urls = Maker(site, 3).urls
    stats = workspace.crawl([*urls, site.recipe("/soup"), site.serve("/x", "", 404)])
    assert sorted(listed(workspace)) == [("added", url) for url in urls]
    assert (stats.added, stats.had_pages) == (3, False)
    found = workspace.changes(limit=1, offset=2)
    assert (found.total, [len(it.details.products) for it in found.changes]) == (3, [2])


@pytest.mark.parametrize("is_shared", [False, True], ids=["sqlite", "postgresql"])
def test_only_the_edit_is_listed_and_only_it_makes_a_version(site, workspace, request, is_shared):
    maker, store = Maker(site), {"store": request.getfixturevalue("database")} if is_shared else {}
    workspace.crawl(maker.urls, history=1, **store)
    maker.rows[3]["HY301"][0] = 11
    maker.rows[3]["HY303"] = maker.rows[3].pop("HY302")
    stats = workspace.refresh()
    (change,) = workspace.changes().changes
    assert (stats.changed, stats.replaced, change.url) == (1, 1, maker.urls[3])
    assert LineChange("HY301\t8\t100", "HY301\t11\t100") in change.details.lines
    kinds = {it.model: it.kind for it in change.details.products}
    assert kinds == {"HY301": "changed", "HY302": "gone", "HY303": "added"}
    assert change.details.products[0].values == [ValueChange("功率", "8 kW", "11 kW")]
    times = [workspace.page(url).last_changed for url in maker.urls]
    assert (workspace.refresh().replaced, listed(workspace)) == (0, [])
    assert [workspace.page(url).last_changed for url in maker.urls] == times
    assert workspace.holdings().versions == 1
    assert "HY302" in workspace.history(maker.urls[3]).versions[0].text


def test_a_rise_in_every_price_is_listed_for_every_page(maker, workspace):
    for row in (row for rows in maker.rows.values() for row in rows.values()):
        row[1] += 100
    assert workspace.refresh().changed == 8


def test_a_query_finds_what_is_gone_and_what_was_removed(maker, site, workspace):
    del site.routes["/p3.html"], maker.rows[5]["HY502"]
    maker.texts[1] = maker.texts[1].replace("淬火和", "")
    maker.texts[2] += "本系列已停产。"
    workspace.refresh()
    gone, one, two, five = ("gone", maker.urls[3]), *(("changed", maker.urls[n]) for n in (1, 2, 5))
    assert sorted(listed(workspace)) == [one, two, five, gone]
    for query, wanted in {
        "已停产": [two],
        "title:减速机 淬火": [one],
        "title:减速箱": [one],
        "CNC lathe HY301": [gone],
        "HY502": [five],
        "HY30*": [gone],
        "功率15kW以上": [five],
        "title:车床 功率10kW以上": [gone],
        "title:车床 功率20kW以上": [],
        f"site:{site.host} -已停产 -title:车床": [one, five],
        "site:other.example": [],
    }.items():
        assert sorted(listed(workspace, query)) == wanted, query


def test_a_page_that_goes_returns_and_changes_is_listed_each_time(maker, site, workspace):
    url, route = maker.urls[0], site.routes.pop("/p0.html")
    assert (workspace.refresh().gone, workspace.refresh().gone) == (1, 0)
    site.routes["/p0.html"] = route
    workspace.refresh()
    assert workspace.changes().changes[0].details.note == "returned"
    maker.texts[0] = maker.texts[0].replace("20天", "45天")
    workspace.refresh()
    kinds = [kind for kind, _ in listed(workspace, "HY0", since=date.today() - timedelta(1))]
    assert kinds[:3] == ["changed", "added", "gone"]
    assert listed(workspace, since=str(date.today() + timedelta(2))) == []
    workspace.remove(url)
    assert url not in dict(map(reversed, listed(workspace, since="7d")))


def test_a_move_is_no_change_unless_the_text_differs(maker, site, workspace):
    moved = [maker.serve(n, f"/new/{n}") for n in (0, 1)]
    for n in (0, 1):
        site.redirect(f"/p{n}.html", moved[n], 301)
    maker.rows[1]["HY101"][1] = 180
    workspace.refresh()
    (change,) = workspace.changes().changes
    assert (change.kind, change.url, change.details.other_url) == (
        "changed",
        moved[1],
        maker.urls[1],
    )


def test_a_copy_is_news_only_on_another_site(site, new_site, workspace):
    workspace.crawl(original := site.page("/a"))
    workspace.crawl([site.page("/b"), elsewhere := new_site().page("/a")])
    (change,) = workspace.changes().changes
    assert (change.url, change.details.note, change.details.other_url) == (
        elsewhere,
        "copy",
        original,
    )


def test_a_page_that_leaves_the_topic_is_listed_once(maker, site, workspace):
    for soup, notes in (("萝卜排骨汤", ["off-topic"]), ("冬瓜丸子汤", [])):
        site.page("/p0.html", text=f"周末在家炖一锅{soup}，{STORY}")
        workspace.refresh()
        assert [it.details.note for it in workspace.changes().changes] == notes


def test_an_outage_a_new_template_and_a_reindex_change_nothing(maker, site, workspace):
    routes, site.routes = site.routes, {}
    assert (workspace.refresh().sites_down, listed(workspace)) == ([site.host], [])
    site.routes, maker.footer = routes, "<p>欢迎光临新版网站，祝您生意兴隆。</p>"
    workspace.refresh()
    workspace.reindex(reread=True, threshold=0.9)
    workspace.reindex(threshold=0)
    assert {kind for kind, _ in listed(workspace, since="1d")} == {"added"}


@pytest.mark.parametrize("is_archived", [True, False], ids=["older reader", "first release"])
def test_another_reader_makes_no_change(maker, workspace, monkeypatch, is_archived):
    with workspace._open().store.writing() as transaction:
        for page in list(transaction.pages.get(transaction.pages.ids())):
            text = page.body.text.partition("\n型号")[0]  # It missed the tables.
            transaction.pages.replace(page, page.verdict, Reading(Body(page.title, text)))
            transaction.archive.delete(page.id, [] if is_archived else None)
    monkeypatch.setattr(document, "READER_VERSION", document.READER_VERSION + is_archived)
    maker.texts[4] = maker.texts[4].replace("24天", "60天")
    workspace.refresh()
    assert listed(workspace) == [("changed", maker.urls[4])]


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "out of budget"])
def test_a_refresh_in_two_parts_is_one_run(maker, new_site, workspace, monkeypatch, is_killed):
    workspace.crawl(other := (small := new_site()).product("/"))
    small.page("/", text="数控车床和深沟球轴承现已全部停产。")
    maker.texts[0] += "可配变频电机。"
    maker.texts[7] += "可配防爆电机。"
    with monkeypatch.context() as patch:
        if is_killed:
            patch.setattr(Pipeline, "finish", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                workspace.refresh()
            assert not workspace.changes().run.is_finished
        else:
            workspace.refresh(max_pages=5)
    assert workspace.refresh().changed == 3
    assert {url for _, url in listed(workspace)} == {other, maker.urls[0], maker.urls[7]}


def test_a_new_version_of_a_quotation_and_a_renamed_one(workspace, tmp_path, chuisou):
    def quote(price):
        return (
            f"型号,名称,功率(kW),单价(元)\nLG-22,螺杆空压机,22,{price}\nLG-37,螺杆空压机,37,31000\n"
        )

    (path := tmp_path / "报价.csv").write_text(quote(18000), "gbk")
    assert "added" not in chuisou("add", path).stderr
    path.write_text(quote(19500), "gbk")
    said = chuisou("add", path).stderr
    assert "0 added, 1 changed, 0 gone" in said
    assert "`chuisou changes`" in said
    assert "LG-22  单价: 18000 元 → 19500 元" in chuisou("changes").stdout
    rows = list(csv.DictReader(io.StringIO(chuisou("changes", "--format", "csv").stdout)))
    assert (rows[0]["product"], rows[1]["before"]) == ("LG-22", "LG-22\t螺杆空压机\t22\t18000")
    (change,) = json.loads(chuisou("changes", "空压机", "--format", "json").stdout)["changes"]
    assert change.keys() >= {"url", "title", "kind", "time", "details"}
    workspace.add(path.rename(tmp_path / "报价单.csv"))
    assert chuisou("changes").stdout.startswith("No changes in the files added on")


@pytest.mark.parametrize("since", ["yesterday", "2026-13-01", "3/4/2026", "", "99999d"])
def test_what_is_no_date_is_refused(maker, workspace, since):
    with pytest.raises(InputError, match="is no date"):
        workspace.changes(since=since)


def test_workers_share_one_run_and_list_each_change_once(new_site, workspace, chuisou, database):
    makers = [Maker(new_site(), 8 + n) for n in range(3)]
    workspace.crawl([url for each in makers for url in each.urls], store=database)
    for each in makers:
        each.texts[2] += "可配变频电机。"
    gate = makers[0].site.hold("/p7.html")  # So that the run outlasts the start of both.
    line = chuisou.line("refresh", "--delay", 0.3)
    workers = [subprocess.Popen(line, cwd=chuisou.folder, stderr=subprocess.DEVNULL) for _ in "ab"]
    while True:
        with workspace._open().store.reading() as transaction:
            if Leases(transaction.session).workers() == 2:
                break
        time.sleep(0.05)
    gate.release.set()
    assert [worker.wait(50) for worker in workers] == [0, 0]
    assert sorted(listed(workspace)) == sorted(("changed", each.urls[2]) for each in makers)
    assert workspace.changes().run.is_finished
