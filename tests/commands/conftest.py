"""Commands run in this process, on a workspace that has been through a buyer's whole job."""

import json
import shlex
import shutil
from contextlib import chdir

import pytest
from click.testing import CliRunner

from chuisou import cli
from chuisou.demo.practice import practice

RECORDS = {
    "车床": "本厂生产卧式数控车床，床身导轨经过淬火和精密磨削，主轴采用高精度轴承，配液压卡盘。",
    "转载": "本厂生产卧式数控车床，床身导轨经过淬火和精密磨削，主轴采用高精度轴承，配液压卡盘。好",
    "菜谱": "五花肉切块焯水，加冰糖炒出糖色，倒入黄酒和酱油，小火慢炖一个小时，出锅前撒葱花。",
}


def run_line(line, status=0):
    done = CliRunner().invoke(
        cli.chuisou, shlex.split(line), catch_exceptions=False, prog_name="chuisou"
    )
    assert done.exit_code == status, done.output
    return done


@pytest.fixture(scope="session")
def job(tmp_path_factory):
    """The folder, and what each command of the job said in Chinese."""
    folder = tmp_path_factory.mktemp("job")
    records = (
        json.dumps({"id": name, "text": text, "group": text[0]}) for name, text in RECORDS.items()
    )
    (folder / "记录.jsonl").write_text("\n".join(records), "utf-8")
    (folder / "坏的.jsonl").write_text('{"id": "坏的"}\n[]', "utf-8")
    (folder / "文稿.txt").write_text(RECORDS["车床"], "utf-8")
    (folder / "语料.txt").write_text("供应 数控 车床\n出售 轴承\n", "utf-8")
    said = {}
    with chdir(folder), practice(folder) as next_week:

        def step(line):
            said[line] = run_line(f"--language zh {line}").output

        step("crawl --seeds suppliers.xlsx --same-site --delay 0 --max-pages 3")
        step("crawl --delay 0")
        step("add received 记录.jsonl 坏的.jsonl")
        next_week()
        step("refresh --delay 0")
    return folder, said


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return run_line


@pytest.fixture
def stocked(job, tmp_path):
    """A copy of that folder, in which `run` works."""
    return shutil.copytree(job[0], tmp_path, dirs_exist_ok=True)


def leaves(group, parents=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, f"{name} ")
        else:
            yield parents + name, command


@pytest.fixture
def commands():
    return dict(leaves(cli.chuisou))
