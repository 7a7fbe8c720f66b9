import ast
import ctypes
import plistlib
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from chuisou import cli
from chuisou.cli import language
from chuisou.messages import catalogue

SOURCES = sorted(Path(cli.__file__).parent.glob("*.py"))
VARIABLES = ("CHUISOU_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")

# What Chinese text has in Latin letters too: names, units, and what is typed as it is.
NAMES = """
chuisou jieba manufacturing whoosh tantivy auto focused relevance word rmm model simhash off on
refresh add site title zip en zh label group removed sites whole mm kg min rpm
Excel Word Lines Cookie Jaccard PostgreSQL OpenSearch kW kN
text json csv xlsx trec postgresql threshold
"""
TYPED = (
    r"`.*?`|'[a-z]+'|^ *chuisou .*|chuisou [ -~]+|--?[a-z][\w-]*"  # Commands and options
    r"|(?:https?|file):\S+|[\w/-]*[./|@][\w./|-]+"  # Addresses, files and choices
)

SUCCEEDING = [
    "search 数控车床 液压 --count-sites",
    "search 哪里有卖 车床 功率7kW以上 大于30 --one-per-site",
    "search 五花肉",
    "search 数控车订",
    "products 数控车床 功率7-15kW --limit 3",
    "products 数控车床 --compare --limit 9",
    "products 生产能力30t/h",
    "suppliers 车床 --limit 1",
    "suppliers 恐龙",
    "changes",
    "changes 车床 --since 7d --limit 2",
    "history 车床",
    "status",
    "explain 转载",
    "explain 菜谱",
    "export --products -o 产品.xlsx",
    "report -o 报告.html",
    "seeds",
    "reindex --threshold 0.002",
    "remove 菜谱",
    "topic learn 记录.jsonl 坏的.jsonl --keywords 车床 -o 主题.txt",
    "topic show --try 记录.jsonl",
    "dict mine",
    "dict train 语料.txt -o 模型",
    "segment 文稿.txt",
    "dedup 记录.jsonl",
    "similar 文稿.txt",
    "demo -w 演示",
]
FAILING = {
    "": 2,
    "搜索": 2,
    "serch": 2,
    "products": 2,
    "search": 2,
    "search 轴承 --limt 3": 2,
    "crawl --max-page 3": 2,
    "search 轴承 --limit": 2,
    "search 轴承 --limit 三": 2,
    "search 轴承 --page 0": 2,
    "search 轴承 --exact=是": 2,
    "search 轴承 --format 表格": 2,
    "search 轴承 -o 结果.xls": 2,
    "search 轴承 -w 没有": 1,
    "search 轴承 -o 没有/结果.csv": 1,
    "search --queries 文稿.txt --format trec": 1,
    "status 多余": 2,
    "dict train 语料.txt": 2,
    "crawl -w 新的": 2,
    "crawl 不是网址": 2,
    "crawl --delay -1": 2,
    "refresh --header 头": 2,
    "add 没有.pdf": 1,
    "explain 没有": 1,
    "picture 7": 1,
    "move": 1,
    "serve -w 没有": 1,
    "compare 没有.txt": 1,
    "changes --since 昨": 1,
    "products 车床 --sort 颜值": 1,
    "demo -w chuisou-workspace": 1,
}


def english_in(text):
    words = re.findall(
        r"\b[A-Za-z]*[a-z][A-Za-z]*\b", re.sub(TYPED, " ", text, flags=re.M | re.A), re.A
    )
    return {word for word in words if len(word) > 1} - {
        *NAMES.split(),
        "quotation",
    }  # A file's title.


def test_no_english_leaks_into_a_whole_job(job):
    assert {line: found for line, said in job[1].items() if (found := english_in(said))} == {}


@pytest.mark.parametrize("line", [*SUCCEEDING, *FAILING])
def test_no_english_leaks_into_a_command(stocked, run, line):
    said = run(f"--language zh {line}", FAILING.get(line, 0)).output
    assert said.strip()
    assert english_in(said) == set()


def test_those_lines_try_every_command(job, commands):
    lines = [*job[1], *SUCCEEDING, *FAILING]
    assert [name for name in commands if not any(it.startswith(name) for it in lines)] == []


def test_the_search_for_leaks_finds_english(stocked, run):
    assert {"Workspace", "kept"} <= english_in(run("status").output)


def test_no_english_leaks_into_help(run, commands):
    for name in ("", "topic", "dict", *commands):
        said = run(f"{name} --help --language zh").stdout
        prose = re.sub(r"(?m)^  (?:\w+ )?[a-z]+  ", "", said.partition("\n")[2])
        assert (name, english_in(prose)) == (name, set())


@pytest.mark.parametrize("line", FAILING)
def test_exit_codes_are_the_same_in_english(stocked, run, line):
    assert run(f"--language en {line}", FAILING[line]).stderr


def test_what_programs_read_is_the_same_in_both_languages(stocked, run):
    lines = [
        f"{line} --format {style}"
        for line in ("search 车床 液压", "products 车床 --compare", "suppliers 车床", "changes")
        for style in ("json", "csv")
    ]
    lines += [
        f"export {what} --format {style}"
        for what in ("--all", "--products")
        for style in ("jsonl", "csv")
    ]
    lines += [
        f"{it} --format json" for it in ("history 车床", "dedup 记录.jsonl", "similar 文稿.txt")
    ]
    for line in lines:
        english, chinese = (run(f"{line} --language {it}").stdout_bytes for it in ("en", "zh"))
        assert (line, english.count(b"\n") > 1, chinese) == (line, True, english)


@pytest.mark.parametrize("tongue", ["en", "zh"])
def test_everyday_output_has_no_jargon(job, stocked, run, commands, tongue):
    specialists = ("explain", "topic", "dict", "segment", "compare", "dedup", "similar")
    lines = ["--help", *(f"{name} --help" for name in commands), *SUCCEEDING[:-1], "add 记录.jsonl"]
    said = [
        run(f"{it} --language {tongue}").output for it in lines if not it.startswith(specialists)
    ]
    jargon = r"(?i)cosine|harvest|barren|exhausted|frontier|verdict|\br =|余弦|收获率|判定"
    assert re.findall(jargon, "\n".join([*said, *job[1].values()])) == []


def test_a_refresh_ends_with_one_summary(job):
    counts, summary, *changes, advice = job[1]["refresh --delay 0"].splitlines()
    assert counts.startswith("已抓取")
    assert re.fullmatch("新增 1，修改 \\d，下线 1：", summary)
    assert {line.split()[0] for line in changes} == {"新增", "修改", "下线"}
    assert "`chuisou changes`" in advice


def test_every_message_exists_and_gets_its_gaps():
    def keys(node):
        if isinstance(node, ast.IfExp):
            return keys(node.body) + keys(node.orelse)
        return [node.value] if isinstance(node, ast.Constant) else []

    uses = []
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "t":
            uses += [(node.attr, set())] * (
                node.attr not in vars(type(language.t)) | {"language": 0}
            )
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "t":
            uses += ((key, {it.arg for it in node.keywords}) for key in keys(node.args[0]))
    assert len(uses) > 200
    gaps = {key: set(re.findall(r"{(\w+)", getattr(catalogue("en"), key))) for key, _ in uses}
    assert [key for key, given in uses if not gaps[key] <= given] == []


def test_no_english_sentence_is_left_in_the_source():
    def texts(path):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {it.value for it in nodes if isinstance(it, ast.Expr)}
        examples = {
            each
            for it in nodes
            if isinstance(it, ast.Call) and ast.unparse(it.func) == "command"
            for each in it.args
        }
        strings = (it for it in nodes if isinstance(it, ast.Constant) and isinstance(it.value, str))
        return [it.value for it in strings if it not in docstrings | examples]

    found = {
        text
        for path in SOURCES
        if path.name != "click_words.py"  # It has Click's English, to know it by.
        for text in texts(path)
        if re.search(r"(?<![-\w])[A-Za-z]{2,} [a-z]{2,}|^[A-Z][a-z]+[.:]$", text)
        and not re.search(r"chuisou|[<{]|=\"", text)
    }
    assert found == {"bundled sample (model-labelled)"}  # A key in JSON.


def test_a_search_reads_neither_the_help_nor_the_errors(stocked):
    program = (
        "from chuisou import cli, messages; cli.chuisou.main(standalone_mode=False);"
        "print(messages.section.cache_info().currsize)"
    )
    line = [sys.executable, "-c", program, "search", "车床", "-w", stocked / "chuisou-workspace"]
    assert subprocess.check_output(line, timeout=120).split()[-1] == b"2"  # cli.toml and web.toml


@pytest.fixture
def speaks(monkeypatch):
    def chosen(*arguments, platform="linux", **variables):
        with monkeypatch.context() as patch:
            for name in VARIABLES:
                patch.setenv(name, variables.get(name, ""))
            patch.setattr(language, "sys", SimpleNamespace(platform=platform))
            patch.setattr(language.t, "catalogue", None)
            language.choose_language(arguments)
            return language.t.language

    return chosen


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "en"),
        ({"LANG": "zh_CN.GBK"}, "zh"),
        ({"LANG": "zh_TW.UTF-8"}, "zh"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "zh_CN", "LC_MESSAGES": "en_GB"}, "en"),
        ({"LC_MESSAGES": "en_GB", "LC_ALL": "zh_CN"}, "zh"),
        ({"LANG": "en_US", "LANGUAGE": "fr:zh_CN:en"}, "zh"),
        ({"LC_ALL": "C", "LANGUAGE": "zh", "LANG": "zh_CN"}, "en"),
        ({"LC_ALL": "C", "CHUISOU_LANGUAGE": "zh-CN"}, "zh"),
        ({"LANG": "zh_CN", "CHUISOU_LANGUAGE": "EN"}, "en"),
    ],
)
def test_the_environment_chooses(speaks, variables, expected):
    assert speaks(**variables) == expected


def test_the_last_option_wins_unless_it_is_a_query_word(speaks, run):
    assert speaks("search", "--language=zh", CHUISOU_LANGUAGE="en") == "zh"
    assert speaks("--language", "zh", "status", "--language", "en") == "en"
    assert speaks("search", "--", "--language", "zh") == "en"
    assert "'en', 'zh'" in run("status --language fr", 2).stderr


@pytest.mark.parametrize(("display", "expected"), [(0x0804, "zh"), (0x0404, "zh"), (0x0409, "en")])
def test_windows_gives_its_display_language(speaks, monkeypatch, display, expected):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: display)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    assert speaks(platform="win32") == expected


def test_macos_gives_its_preferred_languages(speaks, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert speaks(platform="darwin") == "en"
    (folder := tmp_path / "Library/Preferences").mkdir(parents=True)
    preferences = {"AppleLanguages": ["ja-JP", "zh-Hans-CN", "en-GB"]}
    (folder / ".GlobalPreferences.plist").write_bytes(
        plistlib.dumps(preferences, fmt=plistlib.FMT_BINARY)
    )
    assert speaks(platform="darwin") == "zh"
