import re
import shlex

import click
import pytest
from click.testing import CliRunner

from chuisou import cli
from chuisou.cli.commands import Command
from chuisou.cli.help_layout import wrap
from chuisou.sanitize import width_of

pytestmark = pytest.mark.parametrize("tongue", ["en", "zh"])


def test_each_command_is_listed_under_a_job_with_a_summary_and_an_example(run, commands, tongue):
    shown = run(f"--help --language {tongue}").stdout
    assert len(re.findall(r"(?m)^\S.*[:：]$", shown)) == 7
    for name in commands:
        assert re.search(rf"(?m)^  {name}  +\S.*(?<!\.\.)[.。]\n +chuisou {name}\b", shown), name


def test_each_example_is_in_its_help_and_can_be_parsed(run, commands, tongue):
    for name, command in commands.items():
        shown = run(f"{name} -h --language {tongue}").stdout
        for example in command.examples:
            assert f"\n  {example}\n" in shown
            arguments = shlex.split(example.removeprefix(f"chuisou {name}"))
            command.make_context(name, arguments, click.Context(cli.chuisou))


def test_a_command_has_both_help_options_outside_the_program_too(run, tongue):
    run(f"--version --language {tongue}")
    alone = Command("status")
    for spelling in ("--help", "-h"):
        assert "-h, --help" in CliRunner().invoke(alone, [spelling]).stdout


@pytest.mark.parametrize("width", [60, 78])
def test_help_fits_the_window_and_its_options_line_up(commands, monkeypatch, run, tongue, width):
    monkeypatch.setattr(click.formatting, "FORCED_WIDTH", width)
    run(f"--version --language {tongue}")
    for name, command in commands.items():
        _, *lines = command.get_help(command.context_class(command, info_name=name)).splitlines()
        assert [it for it in lines if width_of(it) > width and "  chuisou " not in it] == []
        rows = lines[next(at for at, it in enumerate(lines) if it.startswith("  -")) :]
        margins = (re.match(r"  -.*?  +|   +", row) for row in rows)
        assert len({width_of(margin[0]) for margin in margins if margin}) == 1, name
        assert [it for it in lines if re.match(r" *[，。、；：）]", it)] == []


def test_wrapping_loses_nothing(commands, run, tongue):
    run(f"--version --language {tongue}")
    for text in (paragraph for command in commands.values() for paragraph in command.about):
        assert "".join(wrap(text, 30)).replace(" ", "") == text.replace(" ", "")
