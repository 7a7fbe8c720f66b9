import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from chuisou.cli.segmenting import compare
from chuisou.comparison import contenders, measure
from chuisou.comparison.contenders import Contender
from chuisou.errors import InputError
from chuisou.segmenter.gold import Score, read_gold

GOLD = "供应 数控车床 。\n深沟球轴承 的 价格\n"


def test_the_scorer_gives_a_known_answer():
    score = Score()
    score.add(["我们", "供应", "数控", "车床"], ["我们", "供", "应", "数控车床"], {"供应", "车床"})
    score.add(["轴承", "好"], ["轴承", "好"], {"好"})
    score.add(["主轴"], ["主", "轴"], {"主轴"})
    assert (score.precision, score.recall, score.f1) == (3 / 8, 3 / 7, 6 / 15)
    assert score.oov_recall == 2 / 3


def test_the_right_word_in_the_wrong_place_earns_nothing():
    score = Score()
    score.add(["轴", "轴轴"], ["轴轴", "轴"], {"轴", "轴轴"})
    assert (score.f1, score.oov_recall) == (0, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_gold_text_may_be_spaced_and_saved_in_any_usual_way(tmp_path, encoding):
    path = tmp_path / "gold.txt"
    path.write_bytes("供应  数控车床\u3000。 \r\n\r\n#\t轴承 的 价格\r\n".encode(encoding))
    assert read_gold(path) == [["供应", "数控车床", "。"], ["#", "轴承", "的", "价格"]]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\n", "holds no text"),
        ("本公司常年供应各种数控车床及配件。", "not segmented"),
        ("供应/v 车床/n 。/w", "tags or slashes"),
        ("车\tB\n床\tE\n好\tS\n", "a tag for each character"),
    ],
)
def test_other_formats_are_not_taken_for_gold_text(tmp_path, text, problem):
    (path := tmp_path / "gold.txt").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=problem):
        read_gold(path)


def test_differences_show_losses_as_well_as_wins():
    gold = [["车床"], ["铣床"], ["钻床"], ["好"], ["大", "泵"]]
    found = measure.differences(lambda text: [text], list, gold, 2)
    assert [each.gold for each in found] == [["车床"], ["大", "泵"]]


def test_each_mode_meets_jieba_with_and_without_hmm_and_our_terms():
    names = {each.name for each in contenders.contenders([], "house.model")} - {"rjieba"}
    modes = {f"chuisou {mode}" for mode in ("rmm", "mm", "bidirectional", "domain", "model")}
    assert names == modes | {"jieba", "jieba no HMM", "jieba + terms", "jieba no HMM + terms"}


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs `compare` on the given contenders only, since each takes seconds to measure."""

    def run(field, *arguments):
        monkeypatch.setattr(contenders, "contenders", lambda *_: field)
        monkeypatch.setattr(measure, "_TIMED_SECONDS", 0.01)
        monkeypatch.chdir(tmp_path)
        return CliRunner().invoke(compare, arguments, catch_exceptions=False).stdout

    return run


def test_json_and_the_chart_hold_every_figure_for_every_file(run, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "R&D.txt").write_text(GOLD, encoding="utf-8")
    field = [Contender("chuisou", "rmm"), Contender("jieba", hmm=False, domain_terms=True)]
    files = [str(tmp_path / name / "R&D.txt") for name in "ab"]
    report = json.loads(run(field, *files, "--format", "json", "--chart", "chart.svg"))
    assert [each["name"] for each in report["results"]] == ["chuisou rmm", "jieba no HMM + terms"]
    for result in report["results"]:
        perfect = {"precision": 1, "recall": 1, "f1": 1, "oov_recall": 1}
        assert result["accuracy"] == dict.fromkeys(files, perfect)
        assert min(result["characters_per_second"], result["startup_seconds"]) > 0
        assert result["memory_bytes"] > 1e6
    assert report["differences"][0]["chuisou"] == ["深沟球轴承", "的", "价格"]
    labels = list(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    assert {"chuisou rmm", "Memory MB", *(f"F1, {file}" for file in files)} <= set(labels)


def test_with_no_gold_the_table_is_of_the_sample_and_says_who_labelled_it(run):
    lines = run([Contender("chuisou", "rmm")], "--differences", "1").splitlines()
    assert "model-labelled" in lines[0]
    assert lines[1].split() == ["Segmenter", "Precision", "Recall", "F1", "OOV", "recall"]
    assert 0.8 < float(lines[2].split()[4]) <= 1
    assert [line.split()[0] for line in lines[-3:]] == ["gold", "chuisou", "jieba"]


def test_a_chart_must_be_named_as_svg(chuisou):
    assert ".svg" in chuisou("compare", "--chart", "chart.png", status=2).stderr
