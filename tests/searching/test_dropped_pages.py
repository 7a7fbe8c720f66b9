"""A search with no full match says when pages dropped as off topic have one."""

import json
import random
import re
import shlex

import pytest
from click.testing import CliRunner

from chuisou import Workspace, cli
from chuisou.store import Pages

KEPT = {
    "url": "http://maker.example/1",
    "title": "深沟球轴承",
    "text": "本厂生产深沟球轴承和圆锥滚子轴承，套圈经过淬火和磨削加工，用于减速机和数控机床。",
}
CHAT = "周末我们去郊外散步，看见湖边开满了桃花，孩子们在草地上唱歌，傍晚才慢慢回家吃饭。"


def chat(name, words, title="春游"):
    return {"url": f"http://{name}", "title": title, "text": f"{CHAT}{words}。{CHAT}"}


def add(workspace, records, **settings):
    path = workspace.folder.parent / "pages.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="ascii")
    workspace.add(path, **{"threshold": 0.01} | settings)


def dropped(results):
    return [page.url for page in results.dropped.pages] if results.dropped else []


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "w", create=True) as workspace:
        add(workspace, [KEPT, chat("blog.example/1", "路上遇到一輛 QZ-7310 小車，轴承", "<b>春游")])
        assert workspace.page("http://blog.example/1").verdict.status == "off-topic"
        yield workspace


@pytest.mark.parametrize(
    "query",
    ["QZ-7310", "qz7310 小车", "title:春游", "桃花 OR 梨花", "车", "桃花 site:blog.example"],
)
def test_each_kind_of_search_names_the_dropped_page(workspace, query):
    for found in (
        workspace.search(query),
        workspace.search(query, one_per_site=True),
        workspace.suppliers(query),
        workspace.products(query),
    ):
        assert dropped(found) == ["http://blog.example/1"]
        assert (found.dropped.total, found.dropped.may_be_more) == (1, False)
        assert json.loads(json.dumps(found.as_record()))["dropped"]["pages"][0]["site"] == (
            "blog.example"
        )


@pytest.mark.parametrize(
    "query",
    ["轴承", "QZ-731", "桃花 梨花", "桃花 -唱歌", "桃花 site:maker.example", "title:桃花", ""],
)
def test_nothing_is_said_unless_only_dropped_pages_match(workspace, query):
    assert workspace.search(query).dropped is None


def test_the_words_of_a_query_with_conditions_will_do(workspace):
    assert dropped(workspace.products("小车 功率30kW以上")) == ["http://blog.example/1"]
    assert dropped(workspace.products("轴承 功率30kW以上")) == []


@pytest.mark.parametrize("way", [0, 1])
def test_the_commands_say_how_to_keep_it_and_either_way_does(workspace, way):
    def run(*arguments):
        done = CliRunner().invoke(cli.chuisou, [*arguments, "-w", str(workspace.folder)])
        assert done.exit_code == 0, done.output
        return done.stderr

    for command in ("products", "suppliers", "search"):
        advice = run(command, "QZ7310")
        assert "1 page dropped as off topic matches" in advice
        assert "http://blog.example/1" in advice
    run(*shlex.split(re.findall("`chuisou (.*?)`", advice)[way]))
    assert workspace.search("QZ7310").full_matches == 1
    assert workspace.search("QZ7310").dropped is None


def test_it_follows_pages_that_change_or_are_removed(workspace):
    add(workspace, [chat("blog.example/1", "风筝"), chat("blog.example/2", "风筝和雨伞")])
    assert dropped(workspace.search("QZ7310")) == []
    assert workspace.search("风筝").dropped.total == 2
    workspace.remove(["http://blog.example/2"])
    assert dropped(workspace.search("雨伞")) == []
    assert dropped(workspace.search("风筝")) == ["http://blog.example/1"]


def test_dropped_pages_and_copies_on_postgresql(tmp_path, database):
    copy = KEPT | {"url": "http://dealer.example/1", "title": "NSK深沟球轴承"}
    with Workspace(tmp_path / "w", create=True) as workspace:
        add(workspace, [KEPT, copy, chat("blog.example/1", "风筝")], store=database)
        assert dropped(workspace.search("风筝")) == ["http://blog.example/1"]
        (hit,) = workspace.search("NSK 减速机").hits
        assert (hit.url, hit.copies) == (copy["url"], 1)


def test_pages_of_an_unfinished_run_are_looked_at_too(workspace, monkeypatch):
    monkeypatch.setattr("chuisou.ingest.pipeline.Pipeline.finish", lambda *_: None)
    add(workspace, [chat("blog.example/2", "风筝")])
    assert dropped(workspace.search("风筝")) == ["http://blog.example/2"]


def test_any_run_of_a_dropped_page_finds_it_among_few_that_are_read(workspace, monkeypatch):
    rng, read, wordings = random.Random(0), [], Pages.wordings
    pieces = [*map(chr, range(0x5A00, 0x5C00)), *["，", " Ab-12 ", "4.0kW", "3×5㎜", "Ⅱ"] * 9]
    texts = ["".join(rng.choices(pieces, k=rng.choice([50, 500, 2000]))) for _ in range(300)]
    monkeypatch.setattr("chuisou.store.dropped._BUNDLES_IN_A_BATCH", 20)
    for part in (slice(250), slice(250, 290), slice(290, None)):
        add(workspace, [chat(f"blog.example/{n}", it) for n, it in [*enumerate(texts)][part]])
    monkeypatch.setattr(Pages, "wordings", lambda it, keys: read.extend(keys) or wordings(it, keys))
    for number in rng.sample(range(len(texts)), 60):
        clause = max(re.split("[， ]", texts[number]), key=len)
        start = re.compile("[\u5a00-\u5c00]").search(clause).start()
        run = re.sub("[^\u5a00-\u5c00]+$", "", clause[start : start + 12])
        assert dropped(workspace.search(f'"{run}"')) == [f"http://blog.example/{number}"], run
    assert len(read) < 60 * len(texts) / 10
    common = workspace.search("桃花").dropped
    assert (common.total, common.may_be_more, len(common.pages)) == (100, True, 3)
