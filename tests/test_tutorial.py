"""A buyer's whole job: each tutorial's commands are run, and must print what it quotes."""

import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from chuisou import cli

DOCS = Path(__file__).parent.parent / "docs"
SHORTLIST = {"CK6150", "XG-500", "ZK63", "TCK56", "PL-520", "HT-300"}


def words(line):
    """Without dates, durations and row numbers, and in any order, since equal products tie."""
    return sorted(re.sub(r"^\d |\d+ [s秒]$|\d{4}-\d\d-\d\d", "", line).split())


def rows(path):
    """Each as a set of its cells, since the headings are in the user's language."""
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return list(map(set, sheet.to_python()[1:]))


@pytest.mark.parametrize(("page", "language"), [("tutorial.md", "en"), ("tutorial.zh.md", "zh")])
def test_the_tutorial_can_be_followed(page, language, chuisou, tmp_path, monkeypatch):
    monkeypatch.setenv("CHUISOU_LANGUAGE", language)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))
    printed, saved = [], []
    with ExitStack() as stack:
        for kind, line in ((kind, line) for kind, text in blocks for line in text.splitlines()):
            if kind == "text":
                assert not line or words(line) in printed, line
                continue
            assert not re.search(r"""[<>|&;$'"\\*(),]""", line), "Shells differ on these."
            match shlex.split(line):
                case ["cd", folder]:
                    monkeypatch.chdir(folder)
                case ["chuisou", "demo", *options]:
                    pipes = dict.fromkeys(["stdin", "stderr"], subprocess.PIPE)
                    start = chuisou.line("demo", *options)
                    sites = stack.enter_context(subprocess.Popen(start, bufsize=0, **pipes))
                    stack.callback(sites.stdin.close)
                    assert b"suppliers.xlsx" in sites.stderr.readline()
                case ["chuisou", command, *options]:
                    if command == "refresh":
                        sites.stdin.write(b"\n")
                        sites.stderr.readline()
                    saved += options[-1:] * ("-o" in options)
                    options += ["--delay", "0"] * (command in ("crawl", "refresh"))
                    done = CliRunner().invoke(cli.chuisou, [command, *options])
                    assert done.exit_code == 0, done.output
                    printed = list(map(words, done.output.splitlines()))
                case _:
                    pytest.fail(line)
    assert sites.returncode == 0
    shortlist, contacts, changes = map(rows, saved)
    assert sorted(model for row in shortlist for model in row & SHORTLIST) == sorted(SHORTLIST)
    assert len(shortlist) == len(SHORTLIST)
    assert any(row >= {"XG-500", 7.5, 96000} for row in shortlist)
    assert any(row >= {"虚构重型机械有限公司", "024-05550119"} for row in contacts)
    assert any(row >= {"CK6150", "7.5kW", "11kW"} for row in changes)
