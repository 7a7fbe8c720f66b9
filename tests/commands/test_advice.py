"""What commands say when settings have changed, and the evidence that `explain` gives."""

import re
from pathlib import Path

import pytest

FOR = "轴承 车床 铣床 磨床 模具 齿轮 阀门 法兰 电机 水泵 刀具 弹簧".split()
AGAINST = "股价 涨停 基金".split()


def set_threshold(threshold):
    path = Path("chuisou-workspace/chuisou.toml")
    path.write_text(f"threshold = {threshold}\n{path.read_text('utf-8')}", "utf-8")


def test_a_verdict_under_an_earlier_threshold_is_labelled_so(stocked, run):
    set_threshold(0.9)
    done = run("explain 车床")
    assert re.search(r"Verdict at the time +kept\n(?s:.*) \S+ is below r = 0.9", done.stdout)
    for line in ("explain 车床", "status", "search 车床"):
        assert "Run `chuisou reindex`" in run(line).stderr
    run("reindex")
    done = run("explain 车床")
    assert re.search(r"Verdict +off topic", done.stdout)
    assert done.stderr == ""


def test_a_threshold_that_is_low_enough_already_is_not_raised(stocked, run):
    run("reindex --threshold 0.9")
    path = Path("chuisou-workspace/chuisou.toml")
    path.write_text(path.read_text("utf-8").replace("= 0.9", "= 0.001"), "utf-8")
    assert "To keep these, run `chuisou reindex`." in run("search 数控车床").stderr


@pytest.mark.parametrize("weight", [-1.5, -9])
def test_the_shares_add_up_when_terms_count_against_a_page(run, weight):
    Path("t.txt").write_text("\n".join([*FOR, *(f"{it} {weight}" for it in AGAINST)]), "utf-8")
    Path("页面.txt").write_text("，".join(FOR + AGAINST), "utf-8")
    run("add 页面.txt --topic t.txt")
    shown = run("explain 页面.txt").stdout
    (terms,) = re.findall(r"(?m)^Terms +(.*)", shown)
    shares = dict(each.rsplit(" ", 1) for each in terms.split(", "))
    assert "5 other terms" in shares
    assert float(shares["涨停"]) < 0
    cosine = float(re.search(r"Cosine +(\S+)", shown)[1])
    below_zero = re.search(r"add up to (\S+),", shown)
    assert (cosine == 0, bool(below_zero)) == (weight == -9,) * 2
    total = float(below_zero[1]) if below_zero else cosine
    assert sum(map(float, shares.values())) == pytest.approx(total, abs=6e-4)


def test_an_advised_command_names_the_workspace_and_works_as_it_is(stocked, run):
    Path("chuisou-workspace").rename("我的 库")
    (advised,) = re.findall("`chuisou (.*?)`", run("search 五花肉 -w '我的 库'").stderr)
    assert advised.endswith(' -w "我的 库"')
    run(advised)
    assert "[五花肉]" in run("search 五花肉 -w '我的 库'").stdout
    assert "`chuisou export --all -w " in run("explain 没有 -w '我的 库'", 1).stderr


def test_compared_products_are_numbered_as_their_sources_are(stocked, run):
    shown = run("products XG-500 OR CK6150 --compare").stdout
    number = re.search(r"(\d)\. XG-500", shown.splitlines()[0])[1]
    assert re.search(rf"(?m)^{number}: file:.*quotation.xlsx", shown)
