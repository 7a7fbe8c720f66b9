import json
import re
import shlex

import pytest


def test_the_demo_runs_twice_and_its_suggestions_work(chuisou, run):
    for _ in range(2):
        shown = chuisou("demo", "-w", "演示 库").stdout
        assert "[数控车床]" in shown
        assert "No matches" not in shown
        rows = re.findall(r"(?m)^\d  (\S+)", shown.partition("$ chuisou products")[2])
        assert (rows[0], rows[-1]) == ("HT-200", "HT-300")  # 10 and 20 hp, around those in kW.
        assert set(rows[1:-1]) == {"CK6150", "TCK46", "TCK56", "ZK63"}
    serve, *local, crawl = map(shlex.split, shown.partition("Try next:\n")[2].splitlines())
    outputs = {line[1]: run(*line[1:]).stdout for line in local}
    assert "[不锈钢" in outputs["search"]
    assert re.search(
        r"虚构轴承有限公司 +浙江 +0574-05550142 +sales@bearings.example.com", outputs["suppliers"]
    )
    makers = run("suppliers", "轴承 OR 车床 OR 模具 OR 磨床", "--format", "json", "-w", "演示 库")
    contacts = [each["contacts"].values() for each in json.loads(makers.stdout)["suppliers"]]
    assert sorted(sum(map(bool, facts)) for facts in contacts) == [0] + [4] * 5  # And a portal.
    assert re.search(r"重量.* ≠ +(0.128 +0.13|0.13 +0.128|128 +130|130 +128)", outputs["products"])
    assert "off topic" in outputs["status"]
    assert "Copy of" in outputs["explain"]
    assert "Linked from" in outputs["explain"]
    assert (chuisou.folder / "products.xlsx").read_bytes().startswith(b"PK")
    assert (serve[1], crawl[1]) == ("serve", "crawl")
    assert run("search", "五花肉", "--exact", "-w", "演示 库").stdout == "No matches.\n"


@pytest.mark.parametrize("began_as_demo", [False, True])
def test_the_demo_never_overwrites_pages_of_the_user(stocked, run, write, found, began_as_demo):
    if began_as_demo:
        write("chuisou-workspace/.demo", "http://127.0.0.1:8000")
    assert "pages of your own" in run("demo", "-w", stocked.folder, status=1).stderr
    assert found("车床") == ["lathe"]
