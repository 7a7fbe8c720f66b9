"""What differs on Windows, simulated: Click's expansions, and code page 936."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from chuisou import Workspace, cli
from chuisou.cli import parameters


@pytest.fixture
def typed(monkeypatch, tmp_path, capsys):
    """Runs the arguments as cmd.exe passes them, with Click and us taking this for Windows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(parameters, "ON_WINDOWS", True)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["chuisou", *arguments])
        cli.chuisou.main(standalone_mode=False)
        return capsys.readouterr()

    return run


def test_file_names_are_expanded_and_queries_are_not(typed, monkeypatch, tmp_path):
    texts = {"轴承报价.txt": "深沟球轴承", "[新]车床.txt": "数控车床", "模具.html": "注塑模具"}
    for name, text in texts.items():
        Path(name).write_text(text, "utf-8")

    def stored():
        return {json.loads(line)["text"] for line in typed("export").out.splitlines()}

    typed("add", "[新]*.txt")
    assert stored() == {"数控车床"}
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    typed("add", "*.txt", "~/??.html")
    assert stored() == set(texts.values())
    found = json.loads(typed("search", "轴承*", "--format", "json").out)
    assert found["understood"]["words"] == "轴承*"
    typed("remove", "*.txt")
    assert stored() == {"注塑模具"}
    assert "*.pdf" in typed("add", "*.pdf").err


def test_a_cookie_is_taken_as_it_is(typed, monkeypatch):
    monkeypatch.setenv("b", "expanded")
    given = {}
    monkeypatch.setattr(Workspace, "crawl", lambda _, urls, **settings: given.update(settings))
    typed("crawl", "http://127.0.0.1/", "--cookie", "id=a$$b%b%")
    assert list(given["headers"].values()) == [{"Cookie": "id=a$$b%b%"}]


def test_redirected_csv_comes_with_advice_to_use_a_file(stocked, typed):
    assert "-o FILE.csv" in typed("suppliers", "车床", "--format", "csv").err
    assert "PowerShell" not in typed("suppliers", "车床", "-o", "供应商.csv").err


@pytest.fixture
def code_page_936(monkeypatch):
    """What Python takes for pipes and files on Chinese Windows."""
    monkeypatch.setenv("PYTHONIOENCODING", "cp936")
    monkeypatch.setenv("CHUISOU_LANGUAGE", "zh")


@pytest.mark.usefixtures("code_page_936")
def test_pipes_take_gbk_in_and_give_utf_8_out(chuisou):
    assert chuisou("segment", stdin="供应数控车床\r\n".encode("gbk")).stdout.split() == [
        "供应",
        "数控车床",
    ]
    # GBK has neither 𠮷 nor ³.
    chuisou("segment", "-o", "词.txt", stdin="𠮷 m³".encode())
    assert "".join((chuisou.folder / "词.txt").read_text("utf-8").split()) == "𠮷m³"
    assert "𠮷" in chuisou("status", "-w", "𠮷", status=1).stderr
    assert "用法" in chuisou("--help").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
@pytest.mark.usefixtures("code_page_936")
def test_a_console_is_read_in_its_own_encoding(chuisou):
    """Python gives and takes a Windows console's text as Unicode, whatever its code page."""
    keyboard, console = os.openpty()
    os.write(keyboard, "供应数控车床\n\x04".encode("gbk"))
    line, shown = chuisou.line("segment"), b""
    subprocess.run(line, stdin=console, stdout=console, stderr=console, check=True, timeout=120)
    os.close(console)
    with suppress(OSError), os.fdopen(keyboard, "rb", buffering=0) as screen:
        while more := screen.read(1000):
            shown += more
    assert "供应 数控车床".encode() in shown
