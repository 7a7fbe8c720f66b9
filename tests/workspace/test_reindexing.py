import shutil

import pytest

from chuisou import Workspace
from chuisou.settings import write_settings

NOTICE = "chuisou reindex"


def configure(workspace, **changes):
    write_settings(workspace.folder / "chuisou.toml", changes)


def test_a_new_threshold_applies_without_the_files(stocked, tmp_path, run, found):
    (tmp_path / "stock.jsonl").unlink()
    run("reindex", "--threshold", "0")
    assert found("五花肉") == ["recipe"]
    run("reindex", "--threshold", "1")
    assert found("五花肉") == found("轴承") == []


def test_dedup_can_be_switched_off_and_on(stocked, found):
    stocked.reindex(dedup=False)
    assert found("车床") == ["lathe", "reprint"]
    stocked.reindex(dedup=True)
    assert found("车床") == ["lathe"]


def test_a_new_topic_brings_its_own_threshold(stocked, write, run, found):
    stocked.reindex(threshold=0.9)
    write("cooking.txt", "五花肉\n冰糖\n酱油\n")
    run("reindex", "--topic", "cooking.txt")
    assert (found("五花肉"), found("轴承")) == (["recipe"], [])
    assert stocked.settings.threshold is None


def test_a_workspace_can_be_moved_with_its_topic(stocked, write, tmp_path):
    stocked.reindex(topic=write("chuisou-workspace/cooking.txt", "五花肉\n冰糖\n"))
    stocked.close()
    with Workspace(shutil.move(stocked.folder, tmp_path / "moved")) as moved:
        assert not moved.needs_reindex()
        assert moved.search("五花肉").total == 1


def test_reindexing_unchanged_settings_changes_nothing(stocked, verdicts):
    before = verdicts(), stocked.search("不锈钢轴承")
    stocked.reindex()
    assert (verdicts(), stocked.search("不锈钢轴承")) == before
    assert len([path for path in (stocked.folder / "index").iterdir() if path.is_dir()]) == 1


def test_a_new_word_loses_no_page_and_the_user_is_told(stocked, write, jsonl, run, found):
    assert NOTICE not in run("search", "刀架").stderr
    write("chuisou-workspace/words.txt", "四工位电动刀架\n")
    configure(stocked, dictionaries=["words.txt"])
    assert NOTICE in run("search", "刀架").stderr
    assert NOTICE in run("add", jsonl(turret="车床用四工位电动刀架")).stderr
    for _ in ("before", "after"):
        assert found("四工位电动刀架") == found("刀架") == ["lathe", "turret"]
        run("reindex")
    assert NOTICE not in run("search", "刀架").stderr
    assert "四工位电动刀架" in stocked.rules().scorer().segmenter.cut("配四工位电动刀架")


@pytest.mark.parametrize("changes", [{"threshold": 0.5}, {"dedup": False}])
def test_an_edited_setting_is_noticed_until_it_is_applied(stocked, run, changes):
    configure(stocked, **changes)
    assert NOTICE in run("status").stderr
    stocked.reindex()
    assert NOTICE not in run("status").stderr


def test_a_lost_word_list_stops_reindex_but_not_search(stocked, run):
    configure(stocked, dictionaries=["gone.txt"])
    assert "gone.txt" in run("reindex", status=1).stderr
    assert run("search", "车床").stdout.startswith("1 full")


def test_a_search_parses_the_topic_again_only_after_an_edit(stocked, write, run, monkeypatch):
    stocked.reindex(topic=write("cooking.txt", "五花肉\n冰糖\n"))
    run("search", "冰糖")
    with monkeypatch.context() as patch:
        patch.delattr("chuisou.workspace.rules.read_topic")
        assert NOTICE not in run("search", "冰糖").stderr
    write("cooking.txt", "五花肉\n酱油\n")
    assert NOTICE in run("search", "冰糖").stderr


def test_an_edited_word_list_is_noticed_and_so_is_its_loss(stocked, write, run):
    words = write("chuisou-workspace/words.txt", "")
    stocked.reindex(dictionaries=["words.txt"])
    assert NOTICE not in run("search", "刀架").stderr
    words.write_text("四工位电动刀架", encoding="utf-8")
    assert NOTICE in run("search", "刀架").stderr
    words.unlink()
    assert "words.txt" in run("search", "刀架").stderr
