import re
from pathlib import Path

import click
import pytest

from chuisou.cli import chuisou

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def leaves(command, name):
    if isinstance(command, click.Group):
        return [
            leaf
            for key, each in command.commands.items()
            for leaf in leaves(each, f"{name} {key}".strip())
        ]
    return [(name, command)]


@pytest.mark.parametrize(("name", "command"), leaves(chuisou, ""))
def test_each_command_has_an_example_and_its_options_are_documented(name, command):
    assert command.examples[0].startswith(f"chuisou {name}")
    assert f"`{name}" in (ROOT / "README.md").read_text(encoding="utf-8")
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    options = [each for each in command.params if isinstance(each, click.Option)]
    assert [
        each.opts
        for each in options
        if not any(opt in manual for opt in [*each.opts, *each.secondary_opts])
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_lead_somewhere(page):
    def sections(name):
        text = (page.parent / name if name else page).read_text(encoding="utf-8")
        headings = re.findall(r"(?m)^#+ (.*)", text.lower())
        return [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]

    links = re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8"))
    assert [(name, section) for name, section in links if section not in sections(name)] == []
